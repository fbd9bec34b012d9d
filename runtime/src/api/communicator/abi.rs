//! What the preload library and rsmpi's traits need: calls and communicators in MPI's terms.

use mpi::ffi::MPI_Comm;

use super::Communicator;
use crate::Result;
use crate::abi::{AbiCall, Reason};
use crate::pmpi::bitwise_and;
use crate::team::{Agreement, Members, Need};

/// All but `run_abi` may be called while another thread uses `self`.
#[doc(hidden)]
impl Communicator {
    /// Runs what `call` gives, or else calls `library`, which is to make it through the MPI library.
    ///
    /// # Safety
    /// The addresses, arrays and handles are as valid as the MPI library needs them.
    #[inline(always)]
    pub unsafe fn run_abi(
        &self,
        call: impl Fn() -> AbiCall + Copy,
        library: impl FnOnce(Reason),
    ) -> Result<()> {
        // SAFETY: the same contract.
        unsafe { AbiCall::run(call, &self.endpoint, library) }
    }

    /// Collective over `comm` alone: a communicator that shares this one's runtime, for `members` of
    /// it, unless some rank [declines](Self::decline).
    ///
    /// # Safety
    /// `comm` is live and has those ranks, and a blocking collective may be called on it.
    pub unsafe fn adopt(&self, comm: MPI_Comm, members: Members) -> Result<Option<Self>> {
        let (blueprint, runtime) = (self.endpoint.subset(members), self.runtime());
        let mut agreement = Agreement::new(blueprint.group().rank == 0, runtime.nonblocking);
        let mut answer = Vec::new();
        while !Agreement::is_vetoed(&answer) {
            let need =
                agreement.advance(&answer, &mut runtime.driver.acquire()?.resources.contexts);
            match need {
                Need::And(bits) => {
                    answer = bits;
                    // SAFETY: the same contract.
                    unsafe { bitwise_and(comm, &mut answer) };
                }
                Need::Time => std::thread::yield_now(),
                Need::Nothing(context) => {
                    let endpoint = blueprint.build(Some(context?));
                    return Ok(Some(Self::on(endpoint, self.machine.clone())));
                }
            }
        }
        Ok(None)
    }

    /// Answers the other ranks' [`adopt`](Self::adopt), without a touch of the engine.
    ///
    /// # Safety
    /// As for that.
    pub unsafe fn decline(&self, comm: MPI_Comm) {
        // SAFETY: the same contract.
        unsafe { bitwise_and(comm, &mut Agreement::veto(self.runtime().contexts)) };
    }

    /// Whether calls are recorded.
    pub fn is_traced(&self) -> bool {
        self.endpoint.runtime.trace.is_some()
    }

    /// A communicator for `members` that has no context, and so passes every call on.
    pub fn observer(&self, members: Members) -> Self {
        Self::on(self.endpoint.subset(members).build(None), self.machine.clone())
    }
}
