//! Collective algorithms as data.
//!
//! An algorithm is a pure function from a layout, a rank and a [`Problem`] to that rank's
//! [`Schedule`]. The runtime executes the schedule, the checker proves it, and the cost model
//! prices it. Nothing here knows about MPI, clocks or files.
//!
//! Three words are used throughout:
//! - a **block** is the part of a buffer that belongs to one rank;
//! - a **segment** is a part of a message that a pipeline moves in one step;
//! - a **packet** is the runtime's unit of shared memory, which schedules never see.
#![forbid(unsafe_code)]

mod collective;
mod problem;
pub mod schedule;

pub use collective::Collective;
pub use problem::{Block, Extent, Problem};
pub use schedule::Schedule;

/// A process's position in a communicator, from 0.
pub type Rank = usize;
