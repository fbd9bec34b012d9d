//! Reading CSV: measurements and traces.

mod damage;
mod intake;
mod kind;
mod lines;
mod table;
#[cfg(test)]
mod tests;
mod trace;
mod values;

use std::path::PathBuf;

use collsel_algorithms::{Name, Shape};
use indexmap::IndexSet;

use crate::benchmarks::mixed_statistics;
use crate::{Candidate, Cell, Error, Habit, Observation, Proximity, Result, Stage, Statistic};
pub(crate) use damage::{Journal, begins_a_row, is_cut_short};
use intake::{Intake, Limits};
pub use kind::FileKind;
pub(crate) use lines::Lines;
pub(crate) use table::{Format, Table};
pub use trace::{TraceRow, read_trace};

/// The columns of a measurement file, as `tune` writes them.
pub(crate) const COLUMNS: [&str; 12] = [
    "collective",
    "nodes",
    "ranks_per_node",
    "bytes",
    "algorithm",
    "time_us",
    "device",
    "launch",
    "visit",
    "stage",
    "hop_ns",
    "habit",
];

/// How many of them the first version of the format has.
pub(crate) const FIRST_COLUMNS: usize = 11;

/// In the place of a stage, these mark the rows of the control's second entry, and of a visit that
/// was set aside.
pub(crate) const CONTROL: &str = "control";
pub(crate) const DISTURBED: &str = "disturbed";

/// The most devices that are told apart.
const MAX_DEVICES: usize = 20;

/// The samples of some measurement files, grouped into visits.
#[derive(Debug, PartialEq)]
pub struct Records {
    /// Every algorithm, in order of first appearance. The catalog need not know it.
    pub names: Vec<Name>,
    /// Every launch, in order of first appearance.
    pub launches: Vec<Launch>,
    /// What was left out, and why.
    pub warnings: Vec<String>,
    visits: Vec<(VisitKey, Conditions)>,
    /// Visit after visit, each in the order of the files.
    samples: Vec<Sample>,
    /// Where each visit's samples end.
    ends: Vec<u32>,
}

/// One run of a benchmark on one device. Times from different launches are not comparable.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Launch {
    /// The `launch` column, or else the file's name as it was given.
    pub name: String,
    /// The `device` column.
    pub device: Option<String>,
}

/// Samples of one cell that were taken together.
#[derive(Clone, Debug, PartialEq)]
pub struct RecordedVisit {
    /// The layout.
    pub shape: Shape,
    /// The cell.
    pub cell: Cell,
    /// An index into [`Records::launches`].
    pub launch: usize,
    /// Whether the rows have a `visit`. If not, these are all of the launch's samples of the cell.
    pub is_numbered: bool,
    /// The stage, if it is a known one and all the rows agree on it.
    pub stage: Option<Stage>,
    /// That of the first row.
    pub hop_ns: Option<f64>,
    /// That of the first row, or else the plain one.
    pub habit: Habit,
    /// For each algorithm, its index into [`Records::names`] and its times in microseconds.
    pub series: Vec<(usize, Vec<f64>)>,
    /// The times of the first algorithm's second entry.
    pub control_us: Vec<f64>,
}

/// What the rows of one visit have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct VisitKey {
    shape: Shape,
    cell: Cell,
    launch: usize,
    number: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Conditions {
    stage: Option<Stage>,
    hop_ns: Option<f32>,
    habit: Habit,
    /// Whether a row outside the control has been seen, so that `stage` is known.
    has_stage: bool,
    is_disturbed: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sample {
    name: u16,
    is_control: bool,
    time_us: f32,
}

impl Records {
    /// Reads the files, in time linear in their size. A file with only a header adds nothing.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        let records = Intake::read(paths, Limits::STATED)?;
        let has_maxima = records.launches.iter().any(|it| it.name == Statistic::Max.launch());
        if has_maxima && records.has_means_over_ranks() {
            return Err(mixed_statistics());
        }
        Ok(records)
    }

    pub(crate) fn has_means_over_ranks(&self) -> bool {
        self.launches.iter().any(|it| it.name == Statistic::Avg.launch())
    }

    /// The same for files that must hold a sample between them.
    pub fn read_some(paths: &[PathBuf]) -> Result<Self> {
        let records = Self::read(paths)?;
        if records.launches.is_empty() {
            let files: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
            return Err(Error::BadInput(format!(
                "{}: no samples under the header; `collsel tune` writes them to measurements.csv",
                files.join(", ")
            )));
        }
        Ok(records)
    }

    /// The records of each device, in order of first appearance. Their times are not comparable.
    pub fn by_device(&self) -> Result<Vec<(Option<&str>, Self)>> {
        let devices = IndexSet::<_>::from_iter(self.launches.iter().map(|it| it.device.as_deref()));
        if devices.len() > MAX_DEVICES {
            let limit = format!("the samples are of more than {MAX_DEVICES} devices");
            return Err(Error::BadInput(limit + "; give fewer measurements"));
        }
        let part = |_| Self {
            names: self.names.clone(),
            launches: Vec::new(),
            warnings: Vec::new(),
            visits: Vec::new(),
            samples: Vec::new(),
            ends: Vec::new(),
        };
        let (mut parts, mut start) = (Vec::from_iter(devices.iter().map(part)), 0);
        // Each launch's part, and its index there.
        let places = Vec::from_iter(self.launches.iter().map(|launch| {
            let part = devices.get_index_of(&launch.device.as_deref()).expect("a launch's device");
            parts[part].launches.push(launch.clone());
            (part, parts[part].launches.len() - 1)
        }));
        for (&(key, conditions), &end) in self.visits.iter().zip(&self.ends) {
            let (part, launch) = places[key.launch];
            let part = &mut parts[part];
            part.visits.push((VisitKey { launch, ..key }, conditions));
            part.samples.extend(&self.samples[start..end as usize]);
            part.ends.push(part.samples.len() as u32);
            start = end as usize;
        }
        Ok(devices.into_iter().zip(parts).collect())
    }

    /// Every visit that was not set aside, in order of first appearance. So are its series, but that
    /// the control's comes first.
    pub fn visits(&self) -> impl Iterator<Item = RecordedVisit> {
        // Each name's place among the series of the visit at hand.
        let mut places = vec![None; self.names.len()];
        let mut start = 0;
        self.visits.iter().zip(&self.ends).filter_map(move |((key, conditions), &end)| {
            let (mut series, samples) = (Vec::new(), &self.samples[start..end as usize]);
            for sample in samples.iter().filter(|sample| !sample.is_control) {
                let name = sample.name as usize;
                let place = *places[name].get_or_insert_with(|| {
                    series.push((name, Vec::new()));
                    series.len() - 1
                });
                series[place].1.push(f64::from(sample.time_us));
            }
            let twin = samples.iter().filter(|it| it.is_control);
            let place = twin.clone().next().and_then(|it| places[usize::from(it.name)]);
            let control_us =
                twin.filter(|_| place.is_some()).map(|it| f64::from(it.time_us)).collect();
            place.inspect(|&place| series[..=place].rotate_right(1));
            series.iter().for_each(|&(name, _)| places[name] = None);
            start = end as usize;
            (!conditions.is_disturbed).then_some(RecordedVisit {
                shape: key.shape,
                cell: key.cell,
                launch: key.launch,
                is_numbered: key.number.is_some(),
                stage: conditions.stage,
                hop_ns: conditions.hop_ns.map(f64::from),
                habit: conditions.habit,
                series,
                control_us,
            })
        })
    }
}

impl RecordedVisit {
    /// The visit as the model takes it. `candidate` gives that of an index into the names.
    pub(crate) fn observation(self, candidate: impl Fn(usize) -> Candidate) -> Observation {
        let Self { cell, stage, hop_ns, habit, series, control_us, .. } = self;
        let series =
            series.into_iter().map(|(name, times_us)| (candidate(name), times_us)).collect();
        let (stage, proximity) = (stage.unwrap_or(Stage::Racing), Proximity::of(hop_ns));
        Observation { stage, cell, habit, proximity, series, control_us }
    }
}
