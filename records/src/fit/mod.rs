//! A profile from measurements that were taken earlier, by `tune` or by another benchmark.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use collsel_algorithms::{Collective, Shape};
use collsel_profiles::{Measured, Profile};
use collsel_search::{Criteria, SearchSpace, Standings};

use crate::folder::{Cause, INCIDENTS, Incident, device, layout_mut, splice, without_caps};
use crate::read::{RecordedVisit, Records};
use crate::{Candidate, Cell, Error, Habit, Observation, Result, Stage};

/// A series that does not number its visits is cut into this many, which show its noise.
const BATCHES: usize = 5;

/// The most sizes of one collective on one layout, the most cells, and the most pairs of a cell and
/// an algorithm. They bound the memory that a fit takes.
const MAX_SIZES: usize = 1000;
const MAX_CELLS: usize = 100_000;
const MAX_SERIES: usize = 1_000_000;

/// Why samples give no rule.
const LONELY: &str = "no launch timed two algorithms at one size";

/// A profile that was made from files.
#[derive(Clone, Debug)]
pub struct Fitted {
    /// The profile.
    pub profile: Profile,
    /// What was left out of it, and why.
    pub warnings: Vec<String>,
}

impl Fitted {
    /// Merges the measurements in `paths` and saves the profile, with a record of `command`.
    ///
    /// Candidates are compared only within a launch. Those that an incidents.csv beside a file
    /// shows to be wrong or to hang are left out.
    pub fn save(
        paths: &[PathBuf],
        output: &Path,
        criteria: Criteria,
        command: String,
    ) -> Result<Self> {
        Profile::OUTPUT.check(output)?;
        let mut fitted = Self::of(&Records::read_some(paths)?, paths, criteria)?;
        fitted.profile.measured.command = Some(command);
        fitted.profile.save(output).map_err(|error| Error::Failed(error.to_string()))?;
        Ok(fitted)
    }

    /// The profile for `records`, which were read from `paths`.
    pub fn of(records: &Records, paths: &[PathBuf], criteria: Criteria) -> Result<Self> {
        let mut warnings = records.warnings.clone();
        let incidents = culprits(records, paths, &mut warnings)?;
        check_limits(records)?;
        warnings.extend(incidents.iter().map(|it| format!("{it}, so no rule uses it")));
        let mut all: BTreeMap<(Shape, Collective), Vec<RecordedVisit>> = BTreeMap::new();
        for mut visit in records.visits().filter(|visit| visit.stage != Some(Stage::Parameters)) {
            let key = (visit.shape, visit.cell.collective);
            let is_struck = |name: usize| {
                incidents.iter().any(|it| {
                    (it.shape, it.cell.collective) == key && it.algorithm == records.names[name]
                })
            };
            if visit.series.first().is_some_and(|it| is_struck(it.0)) {
                visit.control_us.clear();
            }
            visit.series.retain(|it| !is_struck(it.0));
            all.entry(key).or_default().extend((visit.series.len() > 1).then_some(visit));
        }
        if all.values().all(Vec::is_empty) {
            return Err(Error::BadInput(format!(
                "nothing can be compared: {LONELY}. A file without a launch column is one launch; to \
                 compare times across files, put their rows into one"
            )));
        }
        let (mut profile, origin) = origin(records, paths, &mut warnings);
        for ((shape, collective), visits) in all {
            let why = if visits.is_empty() { LONELY } else { "the samples support none" };
            let findings = standings(records, visits, criteria)
                .map(|it| it.findings(collective))
                .unwrap_or_default();
            warnings.extend(
                findings.is_empty().then(|| format!("{collective} on {shape} has no rules: {why}")),
            );
            for finding in &findings {
                let layout = layout_mut(&mut profile, shape);
                if let (Some(own), true) =
                    (origin.layouts.iter().find(|it| it.shape == shape), layout.rules.is_empty())
                {
                    layout.parameters = without_caps(own.parameters.iter());
                }
                splice::adopt(layout, finding);
            }
        }
        Ok(Self { profile, warnings })
    }
}

/// A profile with no rules for the device of `records`, and the one that they were taken under, if
/// that lies beside their files.
fn origin(records: &Records, paths: &[PathBuf], warnings: &mut Vec<String>) -> (Profile, Profile) {
    let devices = BTreeSet::from_iter(records.launches.iter().flat_map(|it| it.device.as_deref()));
    let name = devices.first().copied().unwrap_or("fitted");
    let mut profile = Profile { device: name.into(), ..Profile::default() };
    if devices.len() > 1 {
        warnings.push(format!(
            "the samples come from several devices, so the profile matches any: {devices:?}"
        ));
        return (profile, Profile::default());
    }
    let beside =
        paths.iter().filter_map(|path| Profile::load(path.with_file_name(Profile::FILE_NAME)).ok());
    let mut beside = beside.filter(|it| !devices.is_empty() && it.device == name);
    let Some(origin) = beside.next() else {
        if let Some(matches) = device::patterns(name) {
            warnings.push(format!(
                "no {} of {name} lies beside the samples, so their parameters are not known",
                Profile::FILE_NAME
            ));
            profile.matches = matches;
        }
        return (profile, Profile::default());
    };
    (profile.matches, profile.parameters) =
        (origin.matches.clone(), without_caps(origin.parameters.iter()));
    profile.measured = Measured { date: None, ..origin.measured.clone() };
    if beside.any(|other| without_caps(other.parameters.iter()) != profile.parameters) {
        warnings.push(
            "the samples were taken under differing parameters; the profile has the first folder's"
                .into(),
        );
    }
    (profile, origin)
}

/// The wrong results and the hangs in the launches of `records`.
fn culprits(
    records: &Records,
    paths: &[PathBuf],
    warnings: &mut Vec<String>,
) -> Result<Vec<Incident>> {
    let mut incidents = Vec::new();
    for folder in paths.iter().filter_map(|path| path.parent()).collect::<BTreeSet<&Path>>() {
        incidents.extend(Incident::read_all(&folder.join(INCIDENTS), warnings)?);
    }
    let is_recorded = |launch: &str| records.launches.iter().any(|it| it.name == launch);
    incidents.retain(|incident| incident.cause != Cause::Died && is_recorded(&incident.launch));
    Ok(incidents)
}

fn check_limits(records: &Records) -> Result<()> {
    let (mut cells, mut series, mut sizes) = (HashSet::new(), HashSet::new(), HashMap::new());
    for RecordedVisit { shape, cell, series: own, .. } in records.visits() {
        let sizes = sizes.entry((shape, cell.collective)).or_insert(0);
        *sizes += usize::from(cells.insert((shape, cell)));
        series.extend(own.iter().map(|&(name, _)| (shape, cell, name)));
        let limits = [
            (*sizes, MAX_SIZES, "sizes of one collective on one layout"),
            (cells.len(), MAX_CELLS, "sizes, over all collectives and layouts"),
            (series.len(), MAX_SERIES, "pairs of a size and an algorithm"),
        ];
        if let Some((_, limit, what)) = limits.into_iter().find(|(count, limit, _)| count > limit) {
            return Err(Error::BadInput(format!(
                "the measurements have over {limit} {what}; fit a part of them at a time"
            )));
        }
    }
    Ok(())
}

/// What is known of the algorithms that were recorded for one collective on one layout.
struct Recorded {
    baseline: Candidate,
    habits: Vec<Habit>,
    /// A cell's first control is what ran there before.
    incumbents: BTreeMap<Cell, Candidate>,
}

impl SearchSpace for Recorded {
    fn baseline(&self, _: Collective) -> Candidate {
        self.baseline.clone()
    }

    fn incumbent(&self, cell: Cell) -> Option<Candidate> {
        self.incumbents.get(&cell).cloned()
    }

    fn habits(&self) -> &[Habit] {
        &self.habits
    }

    fn candidates(&self, _: Cell) -> Vec<Candidate> {
        Vec::new()
    }
}

/// The one to beat is `native` if it was raced, and otherwise the algorithm with most visits.
fn standings(
    records: &Records,
    visits: Vec<RecordedVisit>,
    criteria: Criteria,
) -> Option<Standings> {
    let (collective, mut counts) =
        (visits.first()?.cell.collective, BTreeMap::<usize, usize>::new());
    for visit in &visits {
        let is_race = usize::from(visit.stage != Some(Stage::Confirming));
        visit.series.iter().for_each(|it| *counts.entry(it.0).or_default() += is_race);
    }
    let named = |&name: &usize| (name, Candidate::named(collective, &records.names[name]));
    let candidates: BTreeMap<_, _> = counts.keys().map(named).collect();
    let (baseline, _) = counts
        .iter()
        .rev()
        .max_by_key(|&(name, &count)| (count > 0 && candidates[name].is_native(), count))?;
    let controlled = visits
        .iter()
        .rev()
        .filter(|it| !it.control_us.is_empty() && it.stage == Some(Stage::Racing));
    let space = Box::new(Recorded {
        baseline: candidates[baseline].clone(),
        habits: Vec::from_iter(BTreeSet::from_iter(visits.iter().map(|it| it.habit))),
        incumbents: controlled.map(|it| (it.cell, candidates[&it.series[0].0].clone())).collect(),
    });
    let mut standings = match visits.iter().any(|visit| visit.stage.is_some()) {
        true => Standings::new(space, criteria),
        false => Standings::foreign(space, criteria),
    };
    standings.replay(visits.into_iter().flat_map(|visit| {
        let is_numbered = visit.is_numbered;
        let visit = visit.observation(|name| candidates[&name].clone());
        if is_numbered { vec![visit] } else { batches(&visit) }
    }));
    Some(standings)
}

/// Each series loses its first sample, which may have warmed up.
fn batches(whole: &Observation) -> Vec<Observation> {
    let batch = |index: usize| {
        let part = |(candidate, times_us): &(Candidate, Vec<f64>)| {
            let times_us = &times_us[usize::from(times_us.len() > 1)..];
            let count = BATCHES.min(times_us.len());
            let [start, end] = [index, index + 1].map(|it| it * times_us.len() / count);
            (index < count).then(|| (candidate.clone(), times_us[start..end].to_vec()))
        };
        Observation {
            series: whole.series.iter().filter_map(part).collect(),
            control_us: Vec::new(),
            ..*whole
        }
    };
    (0..BATCHES).map(batch).take_while(|batch| batch.series.len() > 1).collect()
}
