//! MPI collectives, tuned for the machine at hand.
//!
//! A [`Communicator`] loads the profile that `collsel tune` wrote for this device, and runs the
//! algorithm that was fastest for each collective and size: over shared memory inside a node, and
//! over MPI between nodes.
//!
//! ```no_run
//! use collsel::{Communicator, op::Sum};
//!
//! # fn main() -> collsel::Result<()> {
//! let universe = collsel::mpi::initialize().unwrap();
//! let comm = Communicator::new(&universe.world())?;
//!
//! let (local, mut total) = (comm.rank() as f64, 0.0);
//! comm.allreduce(&local, &mut total, Sum)?;
//!
//! let mut gradients = vec![1.0_f32; 1 << 20];
//! comm.allreduce_in_place(&mut gradients, Sum)?;
//! # Ok(())
//! # }
//! ```
//!
//! - [`op`] has the reductions.
//! - [`call`] describes a collective, to start it without blocking or to repeat it.
//! - [`Communicator::allocate`] gives buffers that the ranks of a node read with no copy.
//! - [`rsmpi`] tunes a program that was written for rsmpi.
//! - [`testing`] runs your code on threads, with no launcher.

mod buffer;
mod cache_lines;
pub mod call;
mod communicator;
mod counters;
mod engine;
mod error;
pub mod foreign;
mod group;
mod network;
pub mod op;
mod options;
mod request;
pub mod rsmpi;
mod runtime;
mod setup;
mod shared_buffer;
mod shm;
mod tag;
pub mod testing;
mod trace;

pub use buffer::{Element, InPlace, Input, Output, packed};
pub use communicator::Communicator;
pub use counters::Counters;
pub use error::{Error, Result};
pub use network::mpi::mpi_library;
pub use options::Options;
pub use request::{Persistent, Request, Scope, wait_all, wait_any};
pub use runtime::Poller;
pub use setup::{Machine, detect_device};
pub use shared_buffer::SharedBuffer;
pub use shm::Probe;
pub use {
    bytemuck, collsel_algorithms as algorithms, collsel_profiles as profiles, half, mpi,
    num_complex,
};
