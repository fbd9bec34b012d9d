//! The communicator: a group of ranks, a context, and the rules for its layout.

mod abi;
mod allocate;
mod blocking;
mod derive;
mod nonblocking;

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

use collsel_algorithms::{Algorithm, Collective, Layout, Problem, Rank};
use collsel_profiles::{Choice, Parameters, Stack};

use crate::bootstrap::establish;
use crate::op::{NoOperation, Operation, Sum};
use crate::operation::Endpoint;
use crate::pmpi::bind_linked;
use crate::transport::{Network, PointToPoint};
use crate::{Counters, Machine, Options, Probe, Result};

/// A group of ranks that call collectives together.
///
/// As in MPI, all ranks make the same calls in the same order. Dropping a rank's last communicator
/// is collective too, and must come before MPI is finalised; declaring the communicator after the
/// universe sees to that.
pub struct Communicator {
    pub(super) endpoint: Endpoint,
    machine: Arc<Machine>,
    /// The blocks of the last reduce_scatter, for their memory.
    ranges: Cell<Vec<Range<usize>>>,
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

    /// [`from_raw`](Self::from_raw), for the library that [`bind`](crate::abi::bind) has taken.
    ///
    /// # Safety
    /// `comm` is live.
    #[doc(hidden)]
    pub unsafe fn over_bound_library(comm: mpi::ffi::MPI_Comm, options: Options) -> Result<Self> {
        // SAFETY: the same contract.
        Self::over(Box::new(unsafe { PointToPoint::new(comm)? }), None, &options)
    }

    /// This rank's number, from 0.
    #[inline]
    pub fn rank(&self) -> Rank {
        self.endpoint.group.rank
    }

    /// How many ranks there are.
    #[inline]
    pub fn size(&self) -> usize {
        self.endpoint.group.members.len()
    }

    /// Where the ranks are.
    pub fn layout(&self) -> &Layout {
        &self.endpoint.group.layout
    }

    /// What the job runs on.
    pub fn machine(&self) -> &Machine {
        &self.machine
    }

    /// The layers of profiles that were loaded.
    pub fn stack(&self) -> &Stack {
        &self.endpoint.runtime.stack
    }

    /// The parameters for this layout. The transports use those of the first communicator.
    pub fn parameters(&self) -> &Parameters {
        self.endpoint.parameters()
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
        self.endpoint.force(collective, algorithm);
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
        self.endpoint.choose_for_rust(&problem, &reduction)
    }

    /// What the runtime has done so far on this rank.
    pub fn counters(&self) -> Counters {
        let mut guard = self.endpoint.runtime.driver.engine();
        let (engine, cache) = guard.split();
        let transport = engine.resources.transports.shm.as_ref().map(|shm| shm.counters());
        let (plans, rules_passed_over) = (cache.plans, cache.rules_passed_over);
        let mut counters = Counters { plans, rules_passed_over, ..transport.unwrap_or_default() };
        engine.resources.transports.network.count(&mut counters);
        counters
    }

    /// On the job's two lowest ranks of each node that has shared memory: a way to time the
    /// hardware between them. Keep one at a time.
    pub fn probe(&self) -> Option<Probe> {
        self.endpoint.runtime.driver.engine().resources.transports.shm.as_ref()?.probe()
    }

    pub(super) fn over(
        network: Box<dyn Network>,
        layout: Option<Layout>,
        options: &Options,
    ) -> Result<Self> {
        let (endpoint, machine) = establish(network, layout, options)?;
        Ok(Self::on(endpoint, Arc::new(machine)))
    }

    fn on(endpoint: Endpoint, machine: Arc<Machine>) -> Self {
        Self { endpoint, machine, ranges: Cell::default() }
    }
}

impl std::fmt::Debug for Communicator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Communicator(rank {} of {})", self.rank(), self.layout())
    }
}
