//! Races collective algorithms on real ranks, checks their results and writes profiles.
//!
//! - [`Tuning`] searches for each size's best algorithm within a budget, and saves a profile. It
//!   races collsel's algorithms or, for export, the MPI library's.
//! - [`Bench`] times the tuned collectives against the MPI library's.
//! - [`verify()`] checks every algorithm's results.
//!
//! Rank 0 takes every decision and sends the others one order at a time, so ranks cannot disagree.
//! It times through one trait, behind which tests put a seeded fake. Nothing here prints.
//! docs/tuning.md describes the method.

mod bench;
mod call;
mod error;
mod folder;
mod grid;
mod ranks;
#[allow(dead_code, unused_imports)]
mod records;
mod report;
mod search;
mod statistics;
mod timer;
mod tune;
mod vendor;
mod verify;

pub use bench::{Bench, Comparison, Comparisons, Floor, Summary};
pub use error::{Error, Result};
pub use grid::{Cell, Sizes};
pub use report::report;
pub use search::{Candidate, Finding, Outcome, Stage, Winner};
pub use timer::Proximity;
pub use tune::{Budget, Purpose, Tune, Tuned, Tuning};
pub use verify::{Fault, Verdict, verify};

use call::collectives;
use timer::{Contestant, Samples, Timer, Visit};
