//! How the times of two sets of measurements differ, as before and after an upgrade.
//!
//! These are times from different launches, so nothing cancels as it does within a visit. They are
//! compared only where the visits were alike, and only large changes are believed.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::Path;

use collsel_algorithms::{Bytes, Collective, Name, Shape};
use collsel_profiles::Profile;
use collsel_search::{Estimate, Speedup, median};

use crate::benchmarks::mixed_statistics;
use crate::folder::MEASUREMENTS;
use crate::{Error, Habit, Proximity, Records, Result, Stage};

/// The share of comparisons of two like launches in which noise should flag no size at all.
const CONFIDENCE: f64 = 0.95;

/// The standard deviation of a log time where nothing has been timed twice, and as how many repeats
/// that counts.
const PRIOR_SPREAD: f64 = 0.05;
const PRIOR_WEIGHT: f64 = 30.0;

/// A profile, measurements, or a tuning folder with both.
#[derive(Debug)]
pub struct Snapshot {
    /// The rules.
    pub profile: Option<Profile>,
    /// The samples.
    pub records: Option<Records>,
}

/// What was timed on both sides.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Line {
    /// The MPI library's own call.
    Library,
    /// What each side's profile chooses.
    Tuned,
    /// One algorithm, where there are no profiles.
    Algorithm(Name),
}

/// Which way a time has surely moved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trend {
    /// It has risen.
    Slower,
    /// It has fallen.
    Faster,
}

/// The two times of one line at one size.
#[derive(Clone, Debug, PartialEq)]
pub struct Point {
    /// The block.
    pub bytes: usize,
    /// Before and after.
    pub times_us: [f64; 2],
    /// The second over the first.
    pub ratio: Speedup,
    /// `None` if the change is small, or may be noise.
    pub trend: Option<Trend>,
}

/// The times that two snapshots have in common.
#[derive(Debug, Default)]
pub struct Drift {
    /// Each line's points, by ascending size.
    pub lines: BTreeMap<(Collective, Shape, Line), Vec<Point>>,
    /// How many points both sides have, but never in visits that were alike.
    pub unlike: usize,
    /// What the first side timed, and nothing of which could be compared.
    pub uncompared: BTreeSet<(Collective, Shape)>,
}

/// One line's log times by size, and by what the visits had in common.
type Logs = BTreeMap<usize, BTreeMap<(Habit, Proximity), Vec<f64>>>;

impl Snapshot {
    /// Reads a folder, a file named `*.csv`, `*.tsv` or `*.txt` as measurements, or else a profile.
    pub fn open(path: &Path) -> Result<Self> {
        let extension = path.extension().unwrap_or_default();
        let is_table = ["csv", "tsv", "txt"].iter().any(|it| extension.eq_ignore_ascii_case(it));
        let (profile, table) = match path.is_dir() {
            true => {
                let table = Some(path.join(MEASUREMENTS)).filter(|it| it.exists());
                (Some(Profile::file(path)).filter(|it| it.exists() || table.is_none()), table)
            }
            false => ((!is_table).then(|| path.into()), is_table.then(|| path.into())),
        };
        let mut records = table.map(|table| Records::read(&[table])).transpose()?;
        if let Some(Records { launches, warnings, .. }) = &mut records
            && let Some(last) = launches.last()
            && launches.iter().any(|it| it.device != last.device)
        {
            let (path, device) = (path.display(), last.device.as_deref().unwrap_or_default());
            warnings.push(format!("{path}: of its devices only the last is compared, {device:?}"));
        }
        Ok(Self { profile: profile.map(Profile::load).transpose()?, records })
    }

    /// A folder that was tuned again on another device is judged by the last one.
    fn logs(&self, is_tuned: bool, minds_cores: bool) -> BTreeMap<(Collective, Shape, Line), Logs> {
        let mut all = BTreeMap::<_, Logs>::new();
        let Some(records) = &self.records else { return all };
        let device = |launch: usize| &records.launches[launch].device;
        let is_latest = |launch| device(launch) == device(records.launches.len() - 1);
        for visit in records
            .visits()
            .filter(|it| it.stage != Some(Stage::Parameters) && is_latest(it.launch))
        {
            let (shape, collective, bytes) = (visit.shape, visit.cell.collective, visit.cell.bytes);
            let rule =
                self.profile.as_ref().and_then(|it| it.rule(shape, collective, Bytes(bytes)));
            let alike = (visit.habit, Proximity::of(visit.hop_ns.filter(|_| minds_cores)));
            for (name, times_us) in &visit.series {
                let name = &records.names[*name];
                let lines = match (name.to_string() == "native", is_tuned) {
                    (true, _) => Some(Line::Library),
                    (false, true) => None,
                    (false, false) => Some(Line::Algorithm(name.clone())),
                };
                let is_chosen = is_tuned && rule.is_some_and(|rule| rule.algorithm == *name);
                // The samples of a numbered visit share its noise, so they count once.
                let times_us = if visit.is_numbered {
                    Vec::from_iter(median(times_us))
                } else {
                    times_us.clone()
                };
                for line in lines.into_iter().chain(is_chosen.then_some(Line::Tuned)) {
                    let sizes = all.entry((collective, shape, line)).or_default();
                    let logs = times_us.iter().filter(|&&time_us| time_us > 0.0).map(|it| it.ln());
                    sizes.entry(bytes).or_default().entry(alike).or_default().extend(logs);
                }
            }
        }
        all
    }
}

impl Drift {
    /// A change counts if it is sure, and over the log ratio `least`.
    pub fn between(before: &Snapshot, after: &Snapshot, least: f64) -> Result<Self> {
        let sides = [before, after];
        let is_tuned = sides.iter().all(|side| side.profile.is_some());
        let has_hops = |it: &Records| it.visits().any(|visit| visit.hop_ns.is_some());
        if !is_tuned && sides.iter().any(|side| side.records.is_none()) {
            return Err(Error::BadInput(
                "a profile cannot be compared with measurements; name two of one kind, or tuning folders".into(),
            ));
        }
        let is_mean = |side: &Snapshot| side.records.as_ref().map(Records::has_means_over_ranks);
        if is_mean(before).zip(is_mean(after)).is_some_and(|(before, after)| before != after) {
            return Err(mixed_statistics());
        }
        let minds_cores = sides.iter().all(|side| side.records.as_ref().is_some_and(has_hops));
        let [before, after] = sides.map(|side| side.logs(is_tuned, minds_cores));
        let (mut drift, mut estimates) = (Self::default(), Vec::new());
        for (key, old) in &before {
            let Some(new) = after.get(key) else { continue };
            let noise = noise([old, new]);
            for (&bytes, old) in old {
                let Some(new) = new.get(&bytes) else { continue };
                let shared = old.iter().filter_map(|(alike, old)| Some([old, new.get(alike)?]));
                match compare(&Vec::from_iter(shared), noise) {
                    Some((level, ratio)) => estimates.push((key, bytes, level, ratio)),
                    None => drift.unlike += 1,
                }
            }
        }
        let confidence = 1.0 - (1.0 - CONFIDENCE) / estimates.len() as f64;
        for (key, bytes, level, ratio) in estimates {
            let is_sure = ratio.centre.abs() > least.max(ratio.margin(confidence));
            drift.lines.entry(key.clone()).or_default().push(Point {
                bytes,
                times_us: [level, level + ratio.centre].map(f64::exp),
                ratio: ratio.times(-1.0).speedup(confidence),
                trend: is_sure.then_some(if ratio.centre > 0.0 {
                    Trend::Slower
                } else {
                    Trend::Faster
                }),
            });
        }
        drift.uncompared =
            &BTreeSet::from_iter(before.keys().map(|key| (key.0, key.1))) - &drift.places();
        Ok(drift)
    }

    /// How many points have this trend.
    pub fn count(&self, trend: Option<Trend>) -> usize {
        self.lines.values().flatten().filter(|point| point.trend == trend).count()
    }

    /// The collectives and layouts that have a line.
    pub fn places(&self) -> BTreeSet<(Collective, Shape)> {
        self.lines.keys().map(|key| (key.0, key.1)).collect()
    }
}

/// The standard deviation of one log time of a line, pooled over its sizes and both sides.
fn noise(sides: [&Logs; 2]) -> Estimate {
    let (mut squares, mut repeats) = (0.0, 0.0);
    for logs in sides.into_iter().flat_map(Logs::values).flat_map(BTreeMap::values) {
        let mean = logs.iter().sum::<f64>() / logs.len() as f64;
        squares += logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>();
        repeats += logs.len().saturating_sub(1) as f64;
    }
    let variance = if repeats > 0.0 { squares / repeats } else { PRIOR_SPREAD.powi(2) };
    let weight = if variance <= PRIOR_SPREAD.powi(2) { PRIOR_WEIGHT } else { 0.0 };
    let error = ((squares + weight * PRIOR_SPREAD.powi(2)) / (repeats + weight)).sqrt();
    Estimate { centre: 0.0, error, freedom: repeats + weight }
}

/// The first side's log time and the log ratio, as means over the kinds of visit that both have.
fn compare(shared: &[[&Vec<f64>; 2]], noise: Estimate) -> Option<(f64, Estimate)> {
    let (mut levels, mut spread) = ([0.0; 2], 0.0);
    for (side, logs) in shared.iter().flat_map(|pair| pair.iter().enumerate()) {
        levels[side] += median(logs)? / shared.len() as f64;
        spread += 1.0 / logs.len() as f64;
    }
    let error = noise.error * spread.sqrt() / shared.len() as f64;
    (!shared.is_empty())
        .then_some((levels[0], Estimate { centre: levels[1] - levels[0], error, ..noise }))
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Library => f.pad("library"),
            Self::Tuned => f.pad("tuned"),
            Self::Algorithm(name) => name.fmt(f),
        }
    }
}

impl fmt::Display for Trend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(if *self == Self::Slower { "slower" } else { "faster" })
    }
}
