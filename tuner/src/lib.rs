//! Races collective algorithms on real ranks, checks their results and writes profiles.
//!
//! - [`Tuning`] searches for each size's best algorithm within a budget, and saves a profile. It
//!   races collsel's algorithms or, for export, the MPI library's.
//! - [`Fitted`] is a profile from measurements that were taken earlier.
//! - [`Bench`] times the tuned collectives against the MPI library's.
//! - [`verify()`] checks every algorithm's results.
//! - [`report()`] shows a profile beside its measurements, as one HTML file.
//!
//! Rank 0 takes every decision and sends the others one order at a time, so ranks cannot disagree.
//! It times through one trait, behind which tests put a seeded fake. Nothing here prints.
//! docs/tuning.md describes the commands, and docs/method.md the method.

mod bench;
mod call;
mod error;
#[cfg(test)]
mod fake;
mod fit;
mod folder;
mod grid;
mod judge;
mod plan;
mod ranks;
mod records;
mod report;
mod search;
mod search_space;
mod spelling;
mod statistics;
mod timer;
mod tune;
mod vendor;
mod verify;

pub use bench::{Bench, Comparison, Comparisons, Floor, Loss, Summary};
pub use error::{Error, Result};
pub use fit::Fitted;
pub use folder::{Cause, Incident, Timeout};
pub use grid::{Cell, Sizes};
pub use judge::{Finding, Winner};
pub use plan::{Planned, Prediction};
pub use report::report;
pub use search::Stage;
pub use search_space::{Candidate, Exclusions};
pub use timer::Proximity;
pub use tune::{Budget, Launch, Omission, Progress, Purpose, Tune, Tuned, Tuning};
pub use verify::{Fault, Verdict, verify};

use call::collectives;
use timer::{Samples, TimedCandidate, Timer, Visit};
