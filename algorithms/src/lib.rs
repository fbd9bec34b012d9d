//! Collective algorithms as data.
//!
//! An algorithm is a pure function from a layout, a rank and a [`Problem`] to that rank's
//! [`Schedule`]. The runtime executes the schedule, the checker proves it, and the cost model
//! prices it. Nothing here knows about MPI, clocks or files. Start at [`Algorithm`].
//!
//! Three words are used throughout:
//! - a **block** is the part of a buffer that belongs to one rank;
//! - a **segment** is a part of a message that a pipeline moves in one step;
//! - a **packet** is the runtime's unit of shared memory, which schedules never see.
#![forbid(unsafe_code)]

mod algorithm;
mod allgather;
mod allreduce;
mod alltoall;
mod alltoallv;
mod barrier;
mod bcast;
mod builder;
mod bytes;
mod call;
mod case;
pub mod catalog;
pub mod checker;
mod collective;
pub mod cost;
mod count_exchange;
mod gather;
mod gatherv;
mod layout;
mod name;
mod patterns;
mod prelude;
mod print;
mod problem;
mod reduce;
mod reduce_scatter;
mod relayed;
mod scan;
mod scatter;
mod scatterv;
pub mod schedule;
mod scratch;
mod situation;
mod suggest;
mod transfer;
mod transport;
mod walk;

pub use algorithm::Algorithm;
pub use bytes::{Bytes, SizeError};
pub use case::Case;
pub use catalog::Family;
pub use collective::{Collective, Form};
pub use count_exchange::CountExchange;
pub use layout::{Layout, LayoutError, Level, Shape};
pub use name::{Name, NameError};
pub use print::simgrid_traces;
pub use problem::{Block, Extent, Problem};
pub use schedule::Schedule;
pub use situation::{Operation, Restrictions, Situation, Unfit};
pub use suggest::{UnknownWord, suggest};
pub use transport::{CopyMode, Protocol, Transport};

/// A process's position in a communicator, from 0.
pub type Rank = usize;
