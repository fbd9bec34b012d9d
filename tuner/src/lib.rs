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
//! What to time is for collsel-search to say. Nothing here prints.
//! docs/tuning.md describes the commands, and docs/method.md the method.

mod bench;
mod call;
mod error;
mod plan;
mod ranks;
mod report;
mod timer;
mod tune;
mod vendor;
mod verify;

pub use bench::{Bench, Comparison, Comparisons, Floor, Loss, Summary};
pub use collsel_records::{Cause, Fitted, Incident, Timeout};
pub use collsel_search::{
    Candidate, Cell, Criteria, Exclusions, Finding, Proximity, Sizes, Speedup, Stage, Winner,
};
pub use error::{Error, Result};
pub use plan::{Planned, Prediction};
pub use report::{Breach, DRIFT_OUTPUT, drift_page, report};
pub use timer::Disturbance;
pub use tune::{Budget, Launch, Omission, Progress, Purpose, Tune, Tuned, Tuning};
pub use verify::{Fault, Verdict, verify};

use call::collectives;
use collsel_search::{Samples, TimedCandidate, Visit};
use timer::Timer;
