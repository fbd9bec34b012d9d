//! Which algorithm a call gets, and its plan.

use std::sync::Arc;
use std::time::Duration;

use collsel_algorithms::{Algorithm, Collective, Problem, Situation};
use collsel_profiles::Choice;

use super::Communicator;
use crate::Result;
use crate::call::Erased;
use crate::engine::{Cache, Engine, Planned, Wires};
use crate::network::largest_buffer_bytes;
use crate::op::Reduction;

impl Communicator {
    /// Checks a call, and gives its plan: `kept` if that serves, else from the cache if it is there.
    pub(crate) fn plan(
        &self,
        call: &Erased<'_>,
        kept: Option<&Arc<Planned>>,
    ) -> Result<Arc<Planned>> {
        if let Some(kept) = kept
            && kept.serves(&call.key(self.edition.get()), Some(&call.problem()?))
        {
            return Ok(kept.clone());
        }
        let Engine { cache, resources, rules_passed_over, .. } =
            &mut *self.runtime.lock.acquire()?;
        self.look_up(call, cache, &resources.wires, rules_passed_over).cloned()
    }

    /// Adds to the trace a call that its caller passed on to the MPI library.
    pub(crate) fn trace_native(&self, collective: Collective, bytes: usize, time: Duration) {
        if let Some(trace) = &mut self.runtime.engine().resources.trace
            && self.rank() == 0
        {
            trace.record(&Algorithm::native(collective), self.layout().shape(), bytes, time);
        }
    }

    #[inline(never)]
    pub(super) fn look_up<'a>(
        &self,
        call: &Erased<'_>,
        cache: &'a mut Cache,
        wires: &Wires,
        rules_passed_over: &mut u64,
    ) -> Result<&'a Arc<Planned>> {
        let (key, problem) = (call.key(self.edition.get()), call.problem()?);
        if cache.find(&key, Some(&problem)).is_some() {
            return Ok(cache.find(&key, Some(&problem)).expect("just found"));
        }
        let choice = self.choose(&problem, &call.operands.reduction, call.is_foreign, wires)?;
        *rules_passed_over += choice.passed_over.len() as u64;
        Ok(cache.insert(Planned::new(key, problem, choice.algorithm, &self.group, wires)))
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
