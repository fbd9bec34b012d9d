//! What the communicators that derive from one MPI communicator share, and how they finish.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use collsel_algorithms::Collective;
use collsel_profiles::{Parameters, Stack, Table};
use collsel_system::locked;
use mpi::ffi::MPI_Comm;
use rustc_hash::FxHashMap;

use super::cache::Cache;
use super::sizing::{MOST_THRESHOLDS, SIZED};
use super::steering::Experiment;
use super::trace::Trace;
use crate::progress::{Callers, Driver, Engine, Helper, WaitPolicy};
use crate::team::{Group, Members};
use crate::transport::Comms;
use crate::transport::shm::Heap;

/// What set-up hands over.
pub struct Settled {
    pub engine: Engine,
    pub callers: Callers,
    pub policy: WaitPolicy,
    pub helper: Option<Helper>,
    pub world: Group,
    pub stack: Stack,
    pub trace: Option<Trace>,
    pub experiment: Option<Experiment>,
    /// Whether its calls come in MPI's terms, so that the library can make any of them.
    pub has_abi: bool,
    /// Whether some rank declared nonblocking calls or threads, so that no call may block in MPI.
    pub nonblocking: bool,
}

/// The engine, and everything that was settled at set-up.
pub struct Runtime {
    pub driver: Driver<Cache>,
    pub stack: Stack,
    pub trace: Option<Trace>,
    pub experiment: Option<Experiment>,
    pub has_abi: bool,
    pub nonblocking: bool,
    /// How many contexts there are.
    pub contexts: usize,
    /// Present over MPI.
    pub comms: Option<Comms>,
    /// Present where this rank shares memory.
    pub heap: Option<Arc<Heap>>,
    pub world: Arc<Setting>,
    /// Those of the other groups, and the number at which the unused ones are next dropped.
    settings: Mutex<(FxHashMap<Members, Arc<Setting>>, usize)>,
}

// SAFETY: the handles are constants, and MPI is called from another thread only if its level allows.
unsafe impl Send for Runtime {}
// SAFETY: as above.
unsafe impl Sync for Runtime {}

/// What all communicators with the same members share.
pub struct Setting {
    pub group: Arc<Group>,
    pub parameters: Parameters,
    pub rules: Arc<Rules>,
}

/// A table, for one group. Communicators with the same one share their plans.
pub struct Rules {
    /// Keys the plan cache.
    pub id: u64,
    pub table: Table,
    /// For each collective with private counts, the sizes above 0 at which its rule may change.
    pub thresholds: [Box<[usize]>; SIZED.len()],
    /// For each collective, the first size whose strongest rule is not `native`.
    pub first_own_bytes: [Option<usize>; Collective::ALL.len()],
}

impl Runtime {
    pub fn new(
        Settled {
            engine,
            callers,
            policy,
            helper,
            world,
            stack,
            trace,
            experiment,
            has_abi,
            nonblocking,
        }: Settled,
    ) -> Self {
        let (comms, contexts) =
            (engine.resources.transports.network.comms(), engine.resources.contexts.count());
        let (world, settings) = (Arc::new(Setting::new(world, &stack)), Mutex::default());
        let heap = engine.resources.transports.shm.as_ref().map(|shm| shm.heap.clone());
        let driver = Driver::new(engine, Cache::new(), callers, policy, helper);
        Self {
            driver,
            stack,
            trace,
            experiment,
            has_abi,
            nonblocking,
            contexts,
            comms,
            heap,
            world,
            settings,
        }
    }

    /// The private communicator of this rank alone, for a runtime over MPI.
    #[inline]
    pub fn alone(&self) -> MPI_Comm {
        self.comms.expect("a runtime over MPI").alone
    }

    /// The setting for some ranks of the runtime, this one among them.
    pub fn setting(&self, members: Members) -> Arc<Setting> {
        /// A program that makes and frees the same few communicators finds them again.
        const SPARE: usize = 16;
        if members == self.world.group.members {
            return self.world.clone();
        }
        let (known, limit) = &mut *locked(&self.settings);
        if known.len() > *limit + SPARE {
            known.retain(|_, setting| Arc::strong_count(setting) > 1);
            *limit = 2 * known.len();
        }
        let make = |members: &Members| {
            Arc::new(Setting::new(self.world.group.subset(members.clone()), &self.stack))
        };
        known.entry(members).or_insert_with_key(make).clone()
    }
}

impl Setting {
    fn new(group: Group, stack: &Stack) -> Self {
        let shape = group.layout.shape();
        Self {
            group: Arc::new(group),
            parameters: stack.parameters(shape),
            rules: Rules::new(stack.table(shape)),
        }
    }
}

impl Rules {
    pub fn new(table: Table) -> Arc<Self> {
        let thresholds = SIZED.map(|it| table.thresholds(it).take(MOST_THRESHOLDS).collect());
        let first_own_bytes = Collective::ALL.map(|it| table.first_own_bytes(it));
        Arc::new(Self { id: new_id(), table, thresholds, first_own_bytes })
    }
}

/// A number that keys no plans yet, and nor does its successor.
pub fn new_id() -> u64 {
    static IDS: AtomicU64 = AtomicU64::new(0);
    IDS.fetch_add(2, Relaxed)
}

/// Shared by a runtime's communicators. When the last of them goes, the rank leaves.
pub struct Membership(pub Arc<Runtime>);

impl Drop for Membership {
    fn drop(&mut self) {
        let Runtime { driver, trace, experiment, world, .. } = &*self.0;
        driver.helper.iter().for_each(Helper::stop);
        if !driver.engine().resources.transports.network.is_open() || std::thread::panicking() {
            return;
        }
        // Once its calls are done, no rank reads this one's private memory. What it has put in
        // shared memory stays for as long as any rank maps it, so the barrier is not needed for
        // safety: it only keeps early ranks from competing with late ones' last calls.
        driver.wait(Engine::is_idle);
        // Tasks may still await their requests.
        driver.help();
        let transports = &mut driver.engine().resources.transports;
        transports.shm.take().iter().for_each(|shm| shm.leave());
        let network = &mut *transports.network;
        trace.iter().for_each(|trace| trace.finish(network));
        experiment.iter().for_each(|experiment| experiment.finish(network));
        if world.parameters.teardown_barrier {
            network.least(0);
        }
        network.close();
    }
}
