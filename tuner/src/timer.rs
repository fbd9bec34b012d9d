//! The one way to time anything. Search and statistics see nothing else of the ranks.

use std::{fmt, time::Duration};

use collsel_algorithms::{Algorithm, Name};
use serde::{Deserialize, Serialize};

use crate::{Cell, Result, spelling};

/// Cores are near when a cache line passes between them in less than this.
const NEAR_HOP_NS: f64 = 150.0;

/// Something that can time collectives.
pub trait Timer {
    /// How long the run has lasted, set-up included.
    fn elapsed(&self) -> Duration;

    /// Lets time pass, so that the next samples do not share the last ones' slowdown.
    fn rest(&mut self, duration: Duration);

    /// Whether the run was asked to end.
    fn is_stopped(&self) -> bool;

    /// Times a visit. A candidate's result is checked before it is first timed in a cell.
    fn visit(&mut self, visit: &Visit) -> Result<Samples>;
}

/// A candidate as the ranks run it. Beside what a rule can name, profiles and settings are timed.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum TimedCandidate {
    /// The MPI library's call, made directly.
    Native,
    /// Whatever the profile chooses.
    Tuned,
    /// Whatever a second profile chooses.
    SecondProfile,
    /// The collective's fallback algorithm, on a runtime in which a parameter has this value.
    Setting(String, String),
    /// One algorithm, through collsel.
    Forced(#[serde(with = "spelling::algorithm")] Algorithm),
    /// The MPI library's call, made directly, with one of its algorithms switched on.
    Vendor(#[serde(with = "spelling")] Name),
    /// No collective: two ranks of each node write a cache line and await each other's.
    Exchange,
}

/// One stay at a cell: in each round, every candidate makes a short block of calls.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Visit {
    /// The cell.
    pub cell: Cell,
    /// Who takes turns.
    pub candidates: Vec<TimedCandidate>,
    /// How many blocks each candidate gets.
    pub rounds: usize,
    /// The calls at the start of a block that are not samples; at least 1.
    pub warm_up_calls: usize,
    /// The calls that follow them.
    pub timed_calls: usize,
    /// No block starts after the visit has lasted this long.
    pub limit: Duration,
}

/// What a visit found.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Samples {
    /// For each candidate, the slowest rank's time for each call. Empty for one whose result was
    /// wrong, or whose turn never came.
    pub times_us: Vec<Vec<f64>>,
    /// The indices of the candidates whose result was wrong.
    pub wrong: Vec<usize>,
    /// A cache line's trip between two ranks: the longer of the times before and after the visit.
    /// `None` unless two ranks share memory and each has a core.
    pub hop_ns: Option<f64>,
}

/// How close the ranks' cores were during a visit. Virtual CPUs move, and winners move with them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proximity {
    /// The hop was under 150 ns, before and after.
    Near,
    /// It was not.
    Far,
    /// There was no hop to measure.
    Unknown,
}

impl Visit {
    /// The candidates' indices, block by block. Each round starts with another candidate.
    pub fn turns(&self) -> impl Iterator<Item = usize> {
        let count = self.candidates.len();
        (0..self.rounds).flat_map(move |round| (0..count).map(move |turn| (round + turn) % count))
    }
}

impl Samples {
    /// The state of the cores.
    pub fn proximity(&self) -> Proximity {
        Proximity::of(self.hop_ns)
    }
}

impl TimedCandidate {
    /// Its spelling in the measurements.
    pub fn name(&self) -> Name {
        self.to_string().parse().expect("a well-formed name")
    }
}

impl Proximity {
    pub(crate) fn of(hop_ns: Option<f64>) -> Self {
        match hop_ns {
            Some(hop_ns) if hop_ns < NEAR_HOP_NS => Self::Near,
            Some(_) => Self::Far,
            None => Self::Unknown,
        }
    }
}

impl fmt::Display for TimedCandidate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Native => f.write_str("native"),
            Self::Tuned => f.write_str("tuned"),
            Self::SecondProfile => f.write_str("second_profile"),
            Self::Setting(name, value) => write!(f, "setting({name}={value})"),
            Self::Forced(algorithm) => algorithm.fmt(f),
            Self::Vendor(name) => name.fmt(f),
            Self::Exchange => f.write_str("exchange"),
        }
    }
}

impl fmt::Display for Proximity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Near => "near",
            Self::Far => "far",
            Self::Unknown => "unknown",
        })
    }
}
