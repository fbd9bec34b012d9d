//! Decides which collective algorithms to time next, and which rules the times support.
//!
//! A [`Search`] is asked for a [`Visit`], and told its [`Samples`]. It knows no MPI, no clock and no
//! file, so the same search serves `collsel tune`, a running program and a [`simulation`].
//! [`Standings`] is the part that judges, and takes recorded visits too. docs/method.md has the model.

mod grid;
mod model;
mod search;
pub mod simulation;
mod space;
mod spelling;
mod visit;

pub use grid::{Cell, ELEMENT_BYTES, Sizes};
pub use model::{
    Criteria, Estimate, Finding, Race, Speedup, Standings, Winner, geometric_mean, median,
};
pub use search::{Costs, Goal, Outcome, Search, Step, Task};
pub use space::{Candidate, Exclusions, OwnSpace, Prices, SearchSpace};
pub use visit::{Habit, Observation, Proximity, Samples, Stage, TimedCandidate, Visit};

/// Text that does not say what it should. The message has the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct ParseError(String);
