//! Reads and writes collsel's measurements, traces and tuning folders. It knows no MPI.
//!
//! - [`Records`] are the samples of some measurement files, and [`Fitted`] is a profile from them.
//! - A [`Folder`] is where a tuning run keeps its profile and its samples. Running programs add to
//!   one through a [`Logbook`].
//! - [`Benchmarked`] is what OSU's or Intel's benchmarks printed, and [`Drift`] is how the times of two
//!   [`Snapshot`]s differ.
//! - A [`Tally`] is what a rank counts while collsel is compared with the library.
//!
//! docs/measurements.md gives the formats and their limits.

mod benchmarks;
mod comparison;
mod drift;
mod error;
mod fit;
mod folder;
mod read;

pub use benchmarks::{Benchmarked, Provenance, Statistic};
pub use comparison::{ComparedRow, Counts, Side, Tally, Verdict, read_comparison};
pub use drift::{Drift, Line, Point, Snapshot, Trend};
pub use error::{Error, Result};
pub use fit::Fitted;
pub use folder::{
    Cause, Earlier, Folder, Incident, Logbook, MEASUREMENTS, Timeout, Watch, Watched,
};
pub use read::{FileKind, Launch, RecordedVisit, Records, TraceRow, read_trace};

use collsel_search::{
    Candidate, Cell, Finding, Habit, Observation, Proximity, Samples, Stage, TimedCandidate, Visit,
};
