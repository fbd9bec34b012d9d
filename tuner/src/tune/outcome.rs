//! What a tuning run tells its caller.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use collsel_algorithms::Shape;
use collsel_profiles::Settings;

use crate::{Breach, Cell, Disturbance, Finding, Incident, Prediction};

/// A finished run.
#[derive(Clone, Debug, Default)]
pub struct Tuned {
    /// The rules found on each layout.
    pub findings: BTreeMap<Shape, Vec<Finding>>,
    /// The runtime's parameters for which a better value was found.
    pub settings: Settings,
    /// The cells that have no new rule.
    pub omissions: Vec<(Shape, Omission, Vec<Cell>)>,
    /// Why candidates were ruled out, in this launch or in those that it resumed.
    pub incidents: Vec<Incident>,
    /// For a resumed run, the layouts that an earlier launch finished; `None` if there was no run
    /// to go on with.
    pub finished_before: Option<Vec<Shape>>,
    /// The damaged lines of the folder's files, which were left out.
    pub warnings: BTreeSet<String>,
    /// What the run lost to other work.
    pub disturbance: Disturbance,
    /// The settings of the MPI library that changed what `native` ran.
    pub native: Option<String>,
    /// The guidelines that the MPI library breaks, the worst first.
    pub breaches: Vec<Breach>,
    /// For a workload.
    pub prediction: Option<Prediction>,
    /// Whether it was asked to stop before its end.
    pub was_stopped: bool,
    /// The profile that it wrote.
    pub profile: PathBuf,
}

/// Why cells got no rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omission {
    /// The budget did not reach them.
    Time,
    /// Their visits support none.
    Evidence,
    /// Neither `native` nor the algorithm that stands in for it may run.
    Baseline,
    /// Their buffers would not fit memory, or MPI's `int`.
    Memory,
}
