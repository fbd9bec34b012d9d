//! A nonblocking allreduce with bitwise and, for ranks that have no context of their own yet.

use std::sync::Arc;

use collsel_algorithms::{Algorithm, Collective, Problem};
use mpi::ffi::MPI_Comm;

use super::execution::Frame;
use super::{Execution, Operands, Plan, Progress, Wires};
use crate::group::Group;
use crate::network::mpi::BitwiseAnd;
use crate::op::{BitAnd, Operation};
use crate::tag::Tag;

/// How the ranks reach each other.
pub enum Carrier {
    /// By a tag of their parent, and an algorithm that no profile can steer.
    Parent(Arc<Group>, Tag),
    /// By their MPI communicator, which outlives the agreement.
    Mpi(MPI_Comm),
}

// SAFETY: the runtime calls MPI from another thread only if its thread level allows that.
unsafe impl Send for Carrier {}

/// The allreduce, with its data.
pub struct Conjunction {
    pub bits: Vec<u8>,
    flight: Flight,
}

enum Flight {
    Scheduled(Plan, Execution, Frame),
    Mpi(BitwiseAnd),
}

// SAFETY: the flight points only into the value's own heap memory, and at a constant.
unsafe impl Send for Conjunction {}

impl Conjunction {
    pub fn start(mut bits: Vec<u8>, carrier: &Carrier, wires: &Wires) -> Self {
        let flight = match carrier {
            // SAFETY: the bits are read only once `step` has found the call done.
            Carrier::Mpi(comm) => Flight::Mpi(unsafe { BitwiseAnd::start(*comm, &mut bits) }),
            Carrier::Parent(group, tag) => {
                let problem =
                    Problem { in_place: true, ..Problem::even(Collective::Allreduce, bits.len()) };
                let plan =
                    Plan::of(&Algorithm::fallback(Collective::Allreduce), &problem, group, wires);
                let reduction = Operation::<u8>::reduction(&BitAnd);
                let operands =
                    Operands { input: std::ptr::null(), output: bits.as_mut_ptr(), reduction };
                let mut execution = Execution::default();
                let frame = execution.begin(&plan, &operands, *tag);
                Flight::Scheduled(plan, execution, frame)
            }
        };
        Self { bits, flight }
    }

    pub fn step(&mut self, wires: &mut Wires) -> Progress {
        match &mut self.flight {
            // SAFETY: the frame was begun for this plan, on bits that live as long as it does.
            Flight::Scheduled(plan, execution, frame) => unsafe {
                execution.step(plan, frame, wires)
            },
            Flight::Mpi(request) => {
                if request.test() {
                    Progress::Done
                } else {
                    Progress::Idle
                }
            }
        }
    }
}
