//! Which algorithm a call gets, and its plan.

use std::sync::Arc;
use std::time::Duration;

use collsel_algorithms::{Algorithm, Collective, Problem, Situation};
use collsel_profiles::Choice;

use super::Communicator;
use crate::Result;
use crate::call::Erased;
use crate::engine::{Engine, Method, Planned, Slot, Wires};
use crate::network::largest_buffer_bytes;
use crate::op::Reduction;

impl Communicator {
    /// Checks a call, and gives its plan: `kept` if that serves, else from the cache if it is there.
    pub(crate) fn plan(
        &self,
        call: &Erased<'_>,
        kept: Option<&Arc<Planned>>,
    ) -> Result<Arc<Planned>> {
        if let Some(kept) = kept.filter(|kept| kept.serves(&call.key(self.edition.get()))) {
            return Ok(kept.clone());
        }
        let mut engine = self.runtime.lock.acquire()?;
        let slot = self.look_up(call, &mut engine)?;
        Ok(engine.cache[slot].clone())
    }

    /// Adds to the trace a call that its caller passed on to the MPI library.
    pub(crate) fn trace_native(&self, collective: Collective, bytes: usize, time: Duration) {
        if let Some(trace) = &mut self.runtime.engine().resources.trace
            && self.rank() == 0
        {
            trace.record(&Algorithm::native(collective), self.layout().shape(), bytes, time);
        }
    }

    /// Where the cache has a call's plan. A call that is not there yet is checked and planned.
    pub(super) fn look_up(&self, call: &Erased<'_>, engine: &mut Engine) -> Result<Slot> {
        let key = call.key(self.edition.get());
        if let Some(slot) = engine.cache.find(&key) {
            return Ok(slot);
        }
        let (problem, wires) = (call.problem()?, &engine.resources.wires);
        let choice = self.choose(&problem, &call.operands.reduction, call.is_foreign, wires)?;
        engine.rules_passed_over += choice.passed_over.len() as u64;
        let mut planned = Planned::new(&key, problem, choice.algorithm, &self.group, wires);
        // Where nothing is relayed, each message is one block.
        if let (Method::Direct(plan), true) = (&mut planned.method, call.takes_less) {
            plan.take_less(wires.max_message_bytes);
        }
        Ok(engine.cache.insert(&key, planned))
    }

    /// Everything that this looks at is the same on every rank.
    pub(super) fn choose(
        &self,
        problem: &Problem,
        reduction: &Reduction,
        is_foreign: bool,
        wires: &Wires,
    ) -> Result<Choice> {
        let can_call_library = self.is_original
            && wires.network.has_native()
            && (reduction.native.is_some() || !problem.collective.reduces())
            && largest_buffer_bytes(problem, self.size())
                .is_some_and(|bytes| bytes <= wires.max_message_bytes);
        let situation = Situation {
            layout: &self.group.layout,
            operation: reduction.traits,
            reproducible: self.parameters.reproducible,
            native: is_foreign || can_call_library,
        };
        Ok(self.table.borrow().choose(problem.collective, problem.bytes(), &situation)?)
    }
}
