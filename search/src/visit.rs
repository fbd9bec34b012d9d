//! What a search asks to have timed, and what it is told.

use std::{fmt, time::Duration};

use collsel_algorithms::{Algorithm, Name};
use serde::{Deserialize, Serialize};

use crate::model::typical;
use crate::{Candidate, Cell, spelling};

/// Cores are near when a cache line passes between them in less than this.
const NEAR_HOP_NS: f64 = 150.0;

/// In a visit that can be trusted, the control's two times are within this factor.
const MOST_CONTROL_RATIO: f64 = 1.5;

/// Another process that takes a core keeps it for longer than this.
const LEAST_SLICE_US: f64 = 100.0;

/// What a search is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Trying other values of the runtime's parameters.
    Parameters,
    /// Racing candidates.
    Racing,
    /// Timing two winners at sizes round their crossover.
    Bisecting,
    /// Timing the winners on fresh samples.
    Confirming,
}

/// How the calls of a visit are made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Habit {
    /// The input has just been written, and the ranks arrive together.
    #[default]
    Fresh,
    /// The buffers are in no cache.
    Cold,
    /// The call is started, and then waited for.
    Nonblocking,
    /// One rank arrives late, and the time runs from then.
    Late,
    /// The input is as it was in the last call.
    Warm,
    /// The ranks are dealt to the nodes the other way: round-robin, or else by slot.
    Dealt,
    /// They are a program's own.
    Program,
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
    /// The index of the control: a second entry of the first candidate.
    pub control: Option<usize>,
    /// How the calls are made.
    pub habit: Habit,
    /// Picks the root and the late rank. Visit 0 has root 0.
    pub number: usize,
    /// Picks the candidate that goes first.
    pub first: usize,
    /// How late a late rank is.
    pub lateness: Duration,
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
    /// For how long some rank waited for its core, over all blocks.
    pub waited: Duration,
    /// The indices of the candidates that have lost samples to that.
    pub preempted: Vec<usize>,
}

/// An undisturbed visit, as the model takes it.
#[derive(Clone, Debug, PartialEq)]
pub struct Observation {
    /// What it was made for.
    pub stage: Stage,
    /// The cell.
    pub cell: Cell,
    /// How the calls were made.
    pub habit: Habit,
    /// The state of the cores.
    pub proximity: Proximity,
    /// Each candidate's samples.
    pub series: Vec<(Candidate, Vec<f64>)>,
    /// Those of the first candidate's second entry.
    pub control_us: Vec<f64>,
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

impl Stage {
    /// Every stage, in order.
    pub const ALL: [Self; 4] = [Self::Parameters, Self::Racing, Self::Bisecting, Self::Confirming];

    /// The spelling in output and measurement files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Parameters => "parameters",
            Self::Racing => "racing",
            Self::Bisecting => "bisecting",
            Self::Confirming => "confirming",
        }
    }
}

impl Habit {
    /// Every habit, in the order in which visits take them.
    pub const ALL: [Self; 7] = [
        Self::Fresh,
        Self::Cold,
        Self::Nonblocking,
        Self::Late,
        Self::Warm,
        Self::Dealt,
        Self::Program,
    ];

    /// The spelling in measurement files.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fresh => "fresh",
            Self::Cold => "cold",
            Self::Nonblocking => "nonblocking",
            Self::Late => "late",
            Self::Warm => "warm",
            Self::Dealt => "dealt",
            Self::Program => "program",
        }
    }
}

impl Visit {
    /// The least visit: one sample of each candidate, with no control and no limit.
    pub fn new(cell: Cell, candidates: Vec<TimedCandidate>) -> Self {
        Self {
            cell,
            candidates,
            control: None,
            habit: Habit::Fresh,
            number: 0,
            first: 0,
            lateness: Duration::ZERO,
            rounds: 1,
            warm_up_calls: 1,
            timed_calls: 1,
            limit: Duration::MAX,
        }
    }

    /// The same, with its first candidate entered again at `index`.
    pub fn with_control(mut self, index: usize) -> Self {
        self.candidates.insert(index, self.candidates[0].clone());
        Self { control: Some(index), ..self }
    }

    /// The candidates' indices, block by block. Each round starts with another candidate.
    pub fn turns(&self) -> impl Iterator<Item = usize> {
        let (count, rounds) = (self.candidates.len(), self.first..self.first + self.rounds);
        rounds.flat_map(move |round| (0..count).map(move |turn| (round + turn) % count))
    }
}

impl Samples {
    /// None yet, for the candidates of `visit`.
    pub fn of(visit: &Visit) -> Self {
        Self { times_us: vec![Vec::new(); visit.candidates.len()], ..Self::default() }
    }

    /// Adds a candidate's block, in which some rank `waited` for its core. A time that this may
    /// account for a tenth of is left out, since it measures the scheduler.
    pub fn add_block(
        &mut self,
        index: usize,
        times_us: impl Iterator<Item = f64>,
        waited: Duration,
    ) {
        let suspect_us = LEAST_SLICE_US..10.0 * waited.as_secs_f64() * 1e6;
        for time_us in times_us {
            match suspect_us.contains(&time_us) {
                true => self.preempted.push(index),
                false => self.times_us[index].push(time_us),
            }
        }
        self.waited += waited;
    }

    /// Whether the visit cannot be trusted: an entry of the control has lost all its samples, or
    /// the two disagree.
    pub fn is_disturbed(&self, visit: &Visit) -> bool {
        let discord = |control: usize| {
            Some((typical(&self.times_us[0])? / typical(&self.times_us[control])?).ln().abs())
        };
        let is_lost =
            |index: usize| self.times_us[index].is_empty() && self.preempted.contains(&index);
        visit.control.into_iter().chain([0]).any(is_lost)
            || visit.control.and_then(discord).is_some_and(|it| it > MOST_CONTROL_RATIO.ln())
    }

    /// The state of the cores.
    pub fn proximity(&self) -> Proximity {
        Proximity::of(self.hop_ns)
    }
}

impl Observation {
    /// What a visit shows, unless it was disturbed.
    pub fn new(stage: Stage, visit: &Visit, samples: &Samples) -> Option<Self> {
        let Visit { cell, habit, control, .. } = *visit;
        let entries = visit.candidates.iter().zip(&samples.times_us).enumerate();
        let series =
            entries.filter(|(index, _)| Some(*index) != control).map(|(_, (it, times_us))| {
                let candidate = match it {
                    TimedCandidate::Forced(algorithm) => algorithm.clone().into(),
                    other => Candidate::named(cell.collective, &other.name()),
                };
                (candidate, times_us.clone())
            });
        let control_us = control.map(|index| samples.times_us[index].clone()).unwrap_or_default();
        let (proximity, series) = (samples.proximity(), series.collect());
        (!samples.is_disturbed(visit)).then_some(Self {
            stage,
            cell,
            habit,
            proximity,
            series,
            control_us,
        })
    }
}

impl TimedCandidate {
    /// Its spelling in the measurements.
    pub fn name(&self) -> Name {
        self.to_string().parse().expect("a well-formed name")
    }
}

impl Proximity {
    /// The state in which a hop takes this long.
    pub fn of(hop_ns: Option<f64>) -> Self {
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

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective;

    use super::*;

    #[test]
    fn a_lost_core_or_a_control_that_disagrees_disturbs_a_visit() {
        let cell = Cell { collective: Collective::Barrier, bytes: 0 };
        let visit =
            Visit::new(cell, vec![TimedCandidate::Native, TimedCandidate::Tuned]).with_control(2);
        let is_disturbed = |blocks: [[f64; 2]; 3], waited_us| {
            let mut samples = Samples::of(&visit);
            for (index, block) in blocks.into_iter().enumerate() {
                samples.add_block(index, block.into_iter(), Duration::from_micros(waited_us));
            }
            samples.is_disturbed(&visit)
        };
        let yields = [[3000.0; 2], [0.5; 2], [3000.0; 2]];
        assert!(is_disturbed(yields, 6000) && !is_disturbed(yields, 20));
        assert!(!is_disturbed([[1.0, 3000.0], [0.5; 2], [1.1; 2]], 3000));
        assert!(is_disturbed([[1.0; 2], [0.5; 2], [2.0; 2]], 0));
    }
}
