//! Reads and writes collsel's measurements, traces and tuning folders. It knows no MPI.
//!
//! - [`Records`] are the samples of some measurement files, and [`Fitted`] is a profile from them.
//! - A [`Folder`] is where a tuning run keeps its profile and its samples.
//!
//! docs/report.md gives the formats and their limits.

mod error;
mod fit;
mod folder;
mod read;

pub use error::{Error, Result};
pub use fit::Fitted;
pub use folder::{Cause, Earlier, Folder, Incident, Timeout, Watch, Watched};
pub use read::{Launch, RecordedVisit, Records, TraceRow, read_trace};

use collsel_search::{
    Candidate, Cell, Finding, Habit, Observation, Proximity, Samples, Stage, TimedCandidate, Visit,
};
