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

// Each of these imports only from those after it: see docs/architecture.md.
mod api;

pub mod abi;

mod bootstrap;

mod operation;

mod team;

mod progress;

mod executor;

mod transport;

mod native;

mod pmpi;

pub mod op;

mod cache_lines;
mod counters;
mod datatype;
mod element;
mod error;
mod threads;

pub use api::buffer::{InPlace, Input, Output, packed};
pub use api::communicator::Communicator;
pub use api::request::{Persistent, Request, Scope, wait_all, wait_any};
pub use api::shared_buffer::SharedBuffer;
pub use api::{call, rsmpi, testing};
pub use bootstrap::{Machine, Options, detect_device};
pub use counters::Counters;
pub use element::Element;
pub use error::{Error, Result};
pub use pmpi::mpi_library;
pub use progress::Poller;
pub use transport::shm::Probe;
pub use {
    bytemuck, collsel_algorithms as algorithms, collsel_profiles as profiles, half, mpi,
    num_complex,
};
