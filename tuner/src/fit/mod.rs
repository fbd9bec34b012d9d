//! A profile from measurements that were taken earlier, by `tune` or by another benchmark.

#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};

use collsel_algorithms::{Bytes, Collective, Shape};
use collsel_profiles::{LayoutRules, Measured, Profile};

use crate::folder::{Cause, INCIDENTS, Incident};
use crate::judge::{Standings, VisitTimes};
use crate::records::{RecordedVisit, Records};
use crate::search_space::{Candidate, SearchSpace};
use crate::statistics::LogRatio;
use crate::{Cell, Error, Proximity, Result, Stage};

/// How much a log ratio is taken to vary where there are too few visits to tell. With this, one
/// visit must show a gain of 5% over the baseline. A search would ask for more samples instead, but
/// a fit has to make the best of what there is.
const PRIOR: f64 = 0.012;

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
    /// The profile, which matches every device.
    pub profile: Profile,
    /// What was left out of it, and why.
    pub warnings: Vec<String>,
}

impl Fitted {
    /// Merges the measurements in `paths` and saves the profile, with a record of `command`.
    ///
    /// Candidates are compared only within a launch. Those that an incidents.csv beside a file
    /// shows to be wrong or to hang are left out.
    pub fn save(paths: &[PathBuf], output: &Path, command: String) -> Result<Self> {
        Profile::OUTPUT.check(output)?;
        let mut fitted = fit(&read_samples(paths)?, paths)?;
        fitted.profile.measured = Measured { command: Some(command), ..Measured::default() };
        fitted.profile.save(output).map_err(|error| Error::Failed(error.to_string()))?;
        Ok(fitted)
    }
}

/// Reads measurement files, which must hold a sample between them.
pub(crate) fn read_samples(paths: &[PathBuf]) -> Result<Records> {
    let records = Records::read(paths)?;
    if records.launches.is_empty() {
        let files: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        return Err(Error::BadInput(format!(
            "{}: no samples under the header; `collsel tune` writes them to measurements.csv",
            files.join(", ")
        )));
    }
    Ok(records)
}

/// The profile for `records`, which were read from `paths`.
pub(crate) fn fit(records: &Records, paths: &[PathBuf]) -> Result<Fitted> {
    let mut warnings = records.warnings.clone();
    let incidents = culprits(records, paths, &mut warnings)?;
    let is_struck = |shape, collective, name: usize| {
        let is_it = |it: &Incident| (it.shape, it.cell.collective) == (shape, collective);
        incidents.iter().any(|it| is_it(it) && it.algorithm == records.names[name])
    };
    let visits = || {
        records.visits().filter(|visit| visit.stage != Some(Stage::Parameters)).map(|mut visit| {
            visit.series.retain(|&(name, _)| !is_struck(visit.shape, visit.cell.collective, name));
            visit
        })
    };
    check_limits(records)?;
    let spaces = spaces(records, visits());
    let mut standings: BTreeMap<_, _> =
        spaces.iter().map(|(&key, space)| (key, Standings::new(space, PRIOR))).collect();
    for visit in visits().filter(|visit| visit.series.len() > 1) {
        let key = (visit.shape, visit.cell.collective);
        let standings = standings.get_mut(&key).expect("a search space for each visit");
        standings.record(&visit_times(visit, &spaces[&key]));
    }

    let devices: BTreeSet<&str> =
        records.launches.iter().flat_map(|it| it.device.as_deref()).collect();
    let devices = Vec::from_iter(devices);
    let device = devices.first().map_or("fitted", |device| device).into();
    let mut fitted = Fitted { profile: Profile { device, ..Profile::default() }, warnings };
    fitted.warnings.extend(incidents.iter().map(|it| format!("{it}, so no rule uses it")));
    if devices.len() > 1 {
        fitted.warnings.push(format!("the samples come from several devices: {devices:?}"));
    }
    let mut layouts: BTreeMap<Shape, LayoutRules> = BTreeMap::new();
    for ((shape, collective), mut standings) in standings {
        standings.judge_all();
        let (mut picks, native) = (standings.picks(collective), Candidate::native(collective));
        for (pick, race) in picks.iter_mut().zip(standings.measured(collective)) {
            let ratio = race.compare(&pick.algorithm, &native, standings.space);
            pick.speedup = ratio.filter(|_| pick.algorithm != native).map(LogRatio::speedup);
        }
        let Some(mut rules) = standings.finding(&picks).map(|finding| finding.rules()) else {
            fitted.warnings.push(format!("{collective} on {shape} has no rules: {LONELY}"));
            continue;
        };
        rules[0].from = Bytes(0);
        layouts
            .entry(shape)
            .or_insert_with(|| LayoutRules::new(shape))
            .rules
            .insert(collective, rules);
    }
    if layouts.is_empty() {
        return Err(Error::BadInput(format!(
            "nothing can be compared: {LONELY}. A file without a launch column is one launch; to \
             compare times across files, put their rows into one"
        )));
    }
    fitted.profile.layouts = layouts.into_values().collect();
    Ok(fitted)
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

/// The algorithms that were recorded for one collective on one layout.
struct Recorded {
    /// By their indices among the records' names.
    candidates: BTreeMap<usize, Candidate>,
    baseline: Candidate,
}

impl SearchSpace for Recorded {
    fn baseline(&self, _: Collective) -> Candidate {
        self.baseline.clone()
    }

    fn candidates(&self, _: Cell, _: &dyn Fn() -> bool) -> Vec<(Candidate, f64)> {
        self.candidates.values().map(|candidate| (candidate.clone(), 0.0)).collect()
    }

    /// A size that was not measured goes to the algorithm whose crossover lies below it.
    fn runs(&self, _: &Candidate, _: Cell) -> bool {
        true
    }
}

/// The one to beat is `native` if it was raced, and otherwise the algorithm with most visits.
fn spaces(
    records: &Records,
    visits: impl Iterator<Item = RecordedVisit>,
) -> BTreeMap<(Shape, Collective), Recorded> {
    let mut counts: BTreeMap<_, BTreeMap<usize, usize>> = BTreeMap::new();
    for visit in visits.filter(|visit| !visit.series.is_empty()) {
        let counts = counts.entry((visit.shape, visit.cell.collective)).or_default();
        let is_race = visit.series.len() > 1 && visit.stage != Some(Stage::Confirming);
        for (name, _) in &visit.series {
            *counts.entry(*name).or_default() += usize::from(is_race);
        }
    }
    let space = |((shape, collective), counts): ((Shape, Collective), BTreeMap<usize, usize>)| {
        let named = |&name: &usize| (name, Candidate::named(collective, &records.names[name]));
        let candidates: BTreeMap<_, _> = counts.keys().map(named).collect();
        let claim =
            |&(name, &count): &(&usize, &usize)| (count > 0 && candidates[name].is_native(), count);
        let (baseline, _) = counts.iter().rev().max_by_key(claim).expect("a visit has a series");
        ((shape, collective), Recorded { baseline: candidates[baseline].clone(), candidates })
    };
    counts.into_iter().map(space).collect()
}

/// Another benchmark's series lose their first samples, which may have warmed up.
fn visit_times(visit: RecordedVisit, space: &Recorded) -> VisitTimes {
    let RecordedVisit { cell, is_numbered, stage, hop_ns, series, .. } = visit;
    let named = |(name, mut times_us): (usize, Vec<f64>)| {
        times_us.drain(..usize::from(!is_numbered && times_us.len() > 1));
        (space.candidates[&name].clone(), times_us)
    };
    let (candidates, times_us) = series.into_iter().map(named).unzip();
    VisitTimes {
        stage: stage.unwrap_or(Stage::Racing),
        cell,
        state: Proximity::of(hop_ns),
        candidates,
        times_us,
    }
}
