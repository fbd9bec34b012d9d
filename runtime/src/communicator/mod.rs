//! The communicator: a group of ranks, a context, and the rules for its layout.

mod allocate;
mod blocking;
mod derive;
mod dispatch;
mod nonblocking;
mod select;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use collsel_algorithms::{Algorithm, Collective, Layout, Problem, Rank};
use collsel_profiles::{Choice, Parameters, Stack, Table};

use crate::foreign::Retained;
use crate::group::Group;
use crate::network::Network;
use crate::network::mpi::{Mpi, bind_linked};
use crate::op::{NoOperation, Operation, Sum};
use crate::runtime::{Membership, Runtime};
use crate::setup::{Host, establish};
use crate::tag::Context;
use crate::{Counters, Machine, Options, Probe, Result};

/// A group of ranks that call collectives together.
///
/// As in MPI, all ranks make the same calls in the same order. Dropping a rank's last communicator
/// is collective too, and must come before MPI is finalised; declaring the communicator after the
/// universe sees to that.
pub struct Communicator {
    runtime: Arc<Runtime>,
    group: Arc<Group>,
    context: Context,
    /// The tag slot of the next call.
    slot: Cell<usize>,
    /// Keys the plan cache, and changes with the table.
    edition: Cell<u64>,
    table: RefCell<Arc<Table>>,
    /// The blocks of the last reduce_scatter, for their memory.
    ranges: Cell<Vec<Range<usize>>>,
    pub(crate) foreign: Retained,
    parameters: Parameters,
    /// Whether this is the group of the runtime's MPI communicator, which `native` needs.
    is_original: bool,
    membership: Arc<Membership>,
}

impl Communicator {
    /// Collective: sets collsel up on the ranks of `comm`, with this device's profile.
    ///
    /// Make one for the world, and derive others with [`dup`](Self::dup) and
    /// [`split`](Self::split): they are cheaper, and waiting on one moves the calls of all.
    pub fn new(comm: &impl mpi::traits::Communicator) -> Result<Self> {
        Self::with_options(comm, Options::new())
    }

    /// Collective: like [`new`](Self::new), with `options`.
    pub fn with_options(comm: &impl mpi::traits::Communicator, options: Options) -> Result<Self> {
        // SAFETY: rsmpi's communicator keeps its handle alive.
        unsafe { Self::from_raw(comm.as_raw(), options) }
    }

    /// Collective: like [`with_options`](Self::with_options), from a handle that stays the caller's.
    ///
    /// # Safety
    /// `comm` is live.
    #[inline]
    pub unsafe fn from_raw(comm: mpi::ffi::MPI_Comm, options: Options) -> Result<Self> {
        bind_linked();
        // SAFETY: the same contract.
        unsafe { Self::over_bound_library(comm, options) }
    }

    /// [`from_raw`](Self::from_raw), for the library that [`bind`](crate::foreign::bind) has taken.
    ///
    /// # Safety
    /// `comm` is live.
    #[doc(hidden)]
    pub unsafe fn over_bound_library(comm: mpi::ffi::MPI_Comm, options: Options) -> Result<Self> {
        // SAFETY: the same contract.
        let network = unsafe { Mpi::new(comm)? };
        let host = network.host();
        Self::over(Box::new(network), host, &options)
    }

    /// This rank's number, from 0.
    #[inline]
    pub fn rank(&self) -> Rank {
        self.group.rank
    }

    /// How many ranks there are.
    #[inline]
    pub fn size(&self) -> usize {
        self.group.members.len()
    }

    /// Where the ranks are.
    pub fn layout(&self) -> &Layout {
        &self.group.layout
    }

    /// What the job runs on.
    pub fn machine(&self) -> &Machine {
        &self.runtime.machine
    }

    /// The layers of profiles that were loaded.
    pub fn stack(&self) -> &Stack {
        &self.runtime.stack
    }

    /// The parameters for this layout. The transports use those of the first communicator.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// Forces `algorithm` for later calls of `collective`, or with `None` stops forcing it. This
    /// does not communicate, so every rank must do the same. A call that the algorithm cannot
    /// serve is an error.
    ///
    /// # Panics
    /// If the algorithm is for another collective.
    pub fn force(&self, collective: Collective, algorithm: Option<Algorithm>) {
        assert!(
            algorithm.as_ref().is_none_or(|it| it.collective() == collective),
            "not an algorithm for {collective}"
        );
        Arc::make_mut(&mut self.table.borrow_mut()).force(collective, algorithm);
        self.edition.set(next_edition());
        self.foreign.memo.clear();
    }

    /// What a call with blocks of `bytes` would run, and why. A reduction is taken to be a sum of
    /// `f64`.
    pub fn choice(&self, collective: Collective, bytes: usize) -> Result<Choice> {
        let reduction = if collective.reduces() {
            Operation::<f64>::reduction(&Sum)
        } else {
            Operation::<u8>::reduction(&NoOperation)
        };
        let problem = Problem::even(collective, bytes);
        self.choose(&problem, &reduction, false, &self.runtime.lock.acquire()?.resources.wires)
    }

    /// What the runtime has done so far on this rank.
    pub fn counters(&self) -> Counters {
        let engine = self.runtime.engine();
        let transport = engine.resources.wires.shm.as_ref().map(|shm| shm.counters());
        Counters { rules_passed_over: engine.rules_passed_over, ..transport.unwrap_or_default() }
    }

    /// On the job's two lowest ranks of each node that has shared memory: a way to time the
    /// hardware between them. Keep one at a time.
    pub fn probe(&self) -> Option<Probe> {
        self.runtime.engine().resources.wires.shm.as_ref()?.probe()
    }

    pub(crate) fn over(network: Box<dyn Network>, host: Host, options: &Options) -> Result<Self> {
        let (runtime, group) = establish(network, host, options)?;
        let table = Arc::new(runtime.stack.table(group.layout.shape()));
        let membership = Arc::new(Membership(Arc::new(runtime)));
        Ok(Self::assemble(membership, Arc::new(group), 0, table))
    }

    /// The communicator that takes over a hold on `context`.
    fn assemble(
        membership: Arc<Membership>,
        group: Arc<Group>,
        context: Context,
        table: Arc<Table>,
    ) -> Self {
        let runtime = membership.0.clone();
        Self {
            parameters: runtime.stack.parameters(group.layout.shape()),
            runtime,
            group,
            context,
            slot: Cell::new(0),
            edition: Cell::new(next_edition()),
            table: RefCell::new(table),
            ranges: Cell::default(),
            foreign: Retained::default(),
            is_original: context == 0,
            membership,
        }
    }
}

impl Drop for Communicator {
    fn drop(&mut self) {
        // Context 0 is never given out again, since it is the one that may call `native`.
        let mut engine = self.runtime.engine();
        if !self.is_original {
            engine.resources.contexts.release(self.context);
        }
    }
}

impl std::fmt::Debug for Communicator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Communicator(rank {} of {})", self.rank(), self.layout())
    }
}

fn next_edition() -> u64 {
    static EDITIONS: AtomicU64 = AtomicU64::new(0);
    EDITIONS.fetch_add(1, Relaxed)
}
