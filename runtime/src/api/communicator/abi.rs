//! What the preload library and rsmpi's traits need: calls and communicators in MPI's terms.

use std::sync::Arc;

use collsel_algorithms::Collective;
use mpi::ffi::{MPI_Comm, MPI_Request};

use super::Communicator;
use crate::Result;
use crate::abi::{AbiCall, Heap, Memory, PersistentCall, Reason};
use crate::pmpi::bitwise_and;
use crate::team::{Agreement, Members};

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
        unsafe {
            match self.endpoint.is_steered() {
                // A copy, so that the other way need not put the arguments in memory.
                #[allow(clippy::redundant_closure)]
                true => self.run_steered(
                    #[inline(always)]
                    move || call(),
                    Memory::Host,
                    library,
                ),
                false => AbiCall::run(call, &self.endpoint, library),
            }
        }
    }

    /// The same, for buffers that only the library may touch.
    ///
    /// # Safety
    /// As for that.
    pub unsafe fn run_staged(&self, call: &AbiCall, library: impl FnOnce(Reason)) -> Result<()> {
        // SAFETY: the same contract.
        unsafe {
            match self.endpoint.is_steered() {
                true => self.run_steered(|| *call, Memory::Any, library),
                false => call.run_in(&self.endpoint, Memory::Any, library),
            }
        }
    }

    #[inline(never)]
    unsafe fn run_steered(
        &self,
        call: impl Fn() -> AbiCall + Copy,
        memory: Memory,
        library: impl FnOnce(Reason),
    ) -> Result<()> {
        self.endpoint.steer(call().collective, |timed| {
            let library = |reason| {
                let mut library = Some(library);
                timed(&mut || library.take().into_iter().for_each(|library| library(reason)));
            };
            // SAFETY: the contract of the two above.
            unsafe {
                match memory {
                    Memory::Host => AbiCall::run(call, &self.endpoint, library),
                    Memory::Any => call().run_in(&self.endpoint, memory, library),
                }
            }
        })
    }

    /// Starts `call` and gives its request, or else calls `library`, which is to start it.
    ///
    /// # Safety
    /// As for [`Self::run_abi`], until the request ends.
    #[inline]
    pub unsafe fn start_abi(
        &self,
        call: &AbiCall,
        memory: Memory,
        library: impl FnOnce(Reason),
    ) -> Result<Option<MPI_Request>> {
        // SAFETY: the same contract.
        unsafe { call.start(&self.endpoint, memory, library) }
    }

    /// Collective: makes `call` persistent and gives its request, or else calls `library`.
    ///
    /// # Safety
    /// As for [`Self::run_abi`].
    pub unsafe fn persist_abi(
        &self,
        call: &AbiCall,
        memory: Memory,
        library: impl FnOnce(Reason),
    ) -> Result<Option<(PersistentCall, MPI_Request)>> {
        // SAFETY: the same contract.
        unsafe { call.persist(&self.endpoint, memory, library) }
    }

    /// The size below which the calls of `collective` are all the library's, and are not observed.
    /// With `None`, that holds for every size.
    pub fn first_own_bytes(&self, collective: Collective) -> Option<usize> {
        self.endpoint.first_own_bytes(collective)
    }

    /// The memory that this rank can allocate for its node's other ranks to read in place.
    pub fn heap(&self) -> Option<Arc<Heap>> {
        self.runtime().heap.clone()
    }

    /// Whether calls are recorded.
    pub fn is_traced(&self) -> bool {
        self.endpoint.runtime.trace.is_some()
    }

    /// Collective: whether `flag` is set on some rank. No profile steers this, and no trace sees it.
    pub fn on_any_rank(&self, flag: bool) -> Result<bool> {
        let mut unset = [u8::from(!flag)];
        self.endpoint.confer(&mut unset).map(|()| unset == [0])
    }

    /// Collective over `comm` alone: a communicator that shares this one's runtime, for `members` of
    /// it, unless some rank [declines](Self::decline). Another thread may be using `self` meanwhile.
    ///
    /// # Safety
    /// `comm` is live and has those ranks, and a blocking collective may be called on it.
    pub unsafe fn adopt(&self, comm: MPI_Comm, members: Members) -> Result<Option<Self>> {
        let (blueprint, runtime) = (self.endpoint.subset(members), self.runtime());
        let agreement = Agreement::new(blueprint.group().rank == 0, runtime.nonblocking, 1);
        let contexts = agreement.reach(&runtime.driver, |bits| {
            // SAFETY: the same contract.
            unsafe { bitwise_and(comm, bits) };
            Ok(())
        })?;
        Ok(contexts.first().map(|&it| Self::on(blueprint.build(it), self.machine.clone())))
    }

    /// Answers the other ranks' [`adopt`](Self::adopt), without a touch of the engine.
    ///
    /// # Safety
    /// As for that.
    pub unsafe fn decline(&self, comm: MPI_Comm) {
        // SAFETY: the same contract.
        unsafe { bitwise_and(comm, &mut Agreement::veto(self.runtime().contexts)) };
    }

    /// Collective: a duplicate, for which most calls send nothing.
    pub fn offspring(&self) -> Result<Self> {
        let context = self.endpoint.take_context()?;
        Ok(Self::on(self.endpoint.duplicate().build(context), self.machine.clone()))
    }

    /// What takes the place of an unused [offspring](Self::offspring), for some of its ranks. These
    /// `members` are numbered as in the runtime.
    pub fn narrowed(&self, members: Members) -> Self {
        self.runtime().driver.engine().resources.contexts.hold(self.endpoint.context);
        Self::on(self.endpoint.subset(members).build(self.endpoint.context), self.machine.clone())
    }
}
