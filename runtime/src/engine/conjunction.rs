//! A nonblocking allreduce with bitwise and, for ranks that have no context of their own yet.

use collsel_algorithms::{Algorithm, Collective, Problem};

use super::execution::Frame;
use super::{Execution, Operands, Plan, Progress, Wires};
use crate::group::Group;
use crate::op::{BitAnd, Operation};
use crate::tag::Tag;

/// The allreduce, with its data. No profile can steer its algorithm.
pub struct Conjunction {
    pub bits: Vec<u8>,
    plan: Plan,
    execution: Execution,
    frame: Frame,
}

// SAFETY: the frame points only into the value's own heap memory, and at a constant.
unsafe impl Send for Conjunction {}

impl Conjunction {
    /// Starts it among `group`, with a `tag` of their parent.
    pub fn start(mut bits: Vec<u8>, group: &Group, tag: Tag, wires: &Wires) -> Self {
        let problem =
            Problem { in_place: true, ..Problem::even(Collective::Allreduce, bits.len()) };
        let plan = Plan::of(&Algorithm::fallback(Collective::Allreduce), &problem, group, wires);
        let reduction = Operation::<u8>::reduction(&BitAnd);
        let operands = Operands { input: std::ptr::null(), output: bits.as_mut_ptr(), reduction };
        let mut execution = Execution::default();
        let frame = execution.begin(&plan, &operands, tag);
        Self { bits, plan, execution, frame }
    }

    pub fn step(&mut self, wires: &mut Wires) -> Progress {
        // SAFETY: the frame was begun for this plan, on bits that live as long as it does.
        unsafe { self.execution.step(&self.plan, &self.frame, wires) }
    }
}
