//! A nonblocking allreduce with bitwise and, for ranks that have no context of their own yet.

use collsel_algorithms::{Algorithm, Collective, Problem};

use super::Group;
use crate::executor::{Execution, Frame, Operands, Plan, Terms};
use crate::op::{BitAnd, Operation};
use crate::transport::{Progress, Tag, Transports};

/// The allreduce, with its data. No profile can steer its algorithm.
pub struct MaskReduction {
    pub bits: Vec<u8>,
    plan: Plan,
    execution: Execution,
    frame: Frame,
}

// SAFETY: the frame points only into the value's own heap memory, and at a constant.
unsafe impl Send for MaskReduction {}

impl MaskReduction {
    /// Starts it among `group`, with a `tag` of their parent.
    pub fn start(mut bits: Vec<u8>, group: &Group, tag: Tag, transports: &Transports) -> Self {
        let problem =
            Problem { in_place: true, ..Problem::even(Collective::Allreduce, bits.len()) };
        let schedule = Algorithm::fallback(Collective::Allreduce).schedule(
            &group.layout,
            group.rank,
            &problem,
        );
        let plan =
            group.lower(&schedule, Terms { element_bytes: 1, ..Terms::default() }, transports);
        let operands = Operands::plain(
            std::ptr::null(),
            bits.as_mut_ptr(),
            Operation::<u8>::reduction(&BitAnd),
        );
        let mut execution = Execution::default();
        let frame = execution.begin(&plan, &operands, tag);
        Self { bits, plan, execution, frame }
    }

    pub fn step(&mut self, transports: &mut Transports) -> Progress {
        // SAFETY: the frame was begun for this plan, on bits that live as long as it does.
        unsafe { self.execution.step(&self.plan, &self.frame, transports) }
    }
}
