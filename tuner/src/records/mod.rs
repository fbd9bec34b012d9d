//! Reading CSV: measurements and traces. docs/report.md gives the formats and their limits.

mod damage;
mod intake;
mod lines;
mod table;
#[cfg(test)]
mod tests;
mod trace;
mod values;

use std::path::PathBuf;

use collsel_algorithms::{Name, Shape};

use crate::{Cell, Result, Stage};
pub(crate) use damage::{Journal, begins_a_row, is_cut_short};
use intake::{Intake, Limits};
pub(crate) use table::{Format, Table};
pub(crate) use trace::{TraceRow, read_trace};

/// The columns of a measurement file, as `tune` writes them.
pub(crate) const COLUMNS: [&str; 11] = [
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
];

/// The samples of some measurement files, grouped into visits.
#[derive(Debug, PartialEq)]
pub(crate) struct Records {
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
pub(crate) struct Launch {
    /// The `launch` column, or else the file's name as it was given.
    pub name: String,
    pub device: Option<String>,
}

/// Samples of one cell that were taken together.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RecordedVisit {
    pub shape: Shape,
    pub cell: Cell,
    /// An index into [`Records::launches`].
    pub launch: usize,
    /// Whether the rows have a `visit`. If not, these are all of the launch's samples of the cell.
    pub is_numbered: bool,
    /// The stage, if it is a known one and all the rows agree on it.
    pub stage: Option<Stage>,
    /// That of the first row.
    pub hop_ns: Option<f64>,
    /// For each algorithm, its index into [`Records::names`] and its times in microseconds.
    pub series: Vec<(usize, Vec<f64>)>,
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Sample {
    name: u32,
    time_us: f32,
}

impl Records {
    /// Reads the files, in time linear in their size. A file with only a header adds nothing.
    pub fn read(paths: &[PathBuf]) -> Result<Self> {
        Intake::read(paths, Limits::STATED)
    }

    /// Every visit, in order of first appearance; so are its series.
    pub fn visits(&self) -> impl Iterator<Item = RecordedVisit> {
        // Each name's place among the series of the visit at hand.
        let mut places = vec![None; self.names.len()];
        let mut start = 0;
        self.visits.iter().zip(&self.ends).map(move |((key, conditions), &end)| {
            let mut series = Vec::new();
            for sample in &self.samples[start..end as usize] {
                let name = sample.name as usize;
                let place = *places[name].get_or_insert_with(|| {
                    series.push((name, Vec::new()));
                    series.len() - 1
                });
                series[place].1.push(f64::from(sample.time_us));
            }
            series.iter().for_each(|&(name, _)| places[name] = None);
            start = end as usize;
            RecordedVisit {
                shape: key.shape,
                cell: key.cell,
                launch: key.launch,
                is_numbered: key.number.is_some(),
                stage: conditions.stage,
                hop_ns: conditions.hop_ns.map(f64::from),
                series,
            }
        })
    }
}
