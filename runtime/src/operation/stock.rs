//! Contexts that a communicator's ranks have agreed on ahead of time, for those made from it.

use super::Endpoint;
use crate::Result;
use crate::team::Agreement;
use crate::transport::Context;

/// The most that one agreement gives.
const MOST_CONTEXTS: usize = 64;

/// The same on every rank, which holds each of these contexts.
#[derive(Default)]
pub struct Stock {
    pub contexts: Vec<Context>,
    /// No more are agreed on than have been taken, so that few lie idle.
    taken: usize,
}

impl Endpoint {
    /// Collective: a hold on a context that no member uses. Most calls send nothing.
    pub fn take_context(&self) -> Result<Context> {
        let Stock { contexts, taken } = &mut *self.stock.borrow_mut();
        if contexts.is_empty() {
            let wanted = (*taken).clamp(1, MOST_CONTEXTS);
            let agreement = Agreement::new(self.group.rank == 0, self.runtime.nonblocking, wanted);
            *contexts = agreement.reach(&self.runtime.driver, |bits| self.confer(bits))?;
        }
        *taken += 1;
        Ok(contexts.pop().expect("no member has a veto"))
    }
}
