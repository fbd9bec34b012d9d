//! A collsel communicator for each of the program's, made once that is used enough.

use std::cell::{Cell, UnsafeCell};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use collsel::abi::{AbiCall, bitwise_and, handles, members_of, ranks_within, with_stack};
use collsel::mpi::ffi::MPI_Comm;
use collsel::{Communicator, mpi_call};
use rustc_hash::FxHashMap;

use crate::attribute::Attribute;
use crate::passed::Passed;
use crate::{freeing, gpu, locked, sessions};

const RECENT: usize = 4;

thread_local! {
    /// This thread's latest finds, newest first: the generation, the handle's key, and the entry.
    static FOUND: [Cell<(u64, usize, *const Entry)>; RECENT] = const { [const { Cell::new((0, 0, std::ptr::null())) }; RECENT] };
}

/// The program's communicators that have made a collective call.
pub struct Communicators {
    world: Entry,
    world_key: usize,
    others: Mutex<FxHashMap<usize, Box<Entry>>>,
    /// Those of freed communicators. MPI may free one late, from within a call that collsel makes
    /// while it holds its engine, so they are dropped at the next chance instead.
    freed: Mutex<Vec<Entry>>,
    /// Grows whenever one is freed, since MPI may give its handle to another.
    generation: AtomicU64,
    /// Reports those that are freed past the shim.
    attribute: Attribute,
    /// How many calls a communicator leaves to the library, unless one has blocks of this many bytes.
    deferral: (usize, usize),
}

/// MPI allows one collective at a time on a communicator, so one thread uses an entry at a time.
struct Entry {
    state: UnsafeCell<State>,
    met_gpu: Cell<bool>,
}

/// All ranks of a communicator have the same kind, since they count the same calls.
#[repr(u8)]
enum State {
    Served(Communicator),
    /// It has cost no communication yet. The observer is there only for a trace.
    Deferred {
        calls: usize,
        rank: usize,
        size: usize,
        observer: Option<Communicator>,
    },
    Passed(Passed),
}

// SAFETY: see `Entry`. The one exception, adopting by the world's, allows it.
unsafe impl Sync for Communicators {}

impl Entry {
    fn new(state: State) -> Self {
        Self { state: state.into(), met_gpu: false.into() }
    }

    #[inline]
    fn state(&self) -> &State {
        // SAFETY: it is written only by its own communicator's call, or while no call uses it.
        unsafe { &*self.state.get() }
    }

    /// Whether dropping it takes the engine.
    fn has_communicator(&self) -> bool {
        matches!(self.state(), State::Served(_) | State::Deferred { observer: Some(_), .. })
    }
}

impl Communicators {
    /// The callback of `attribute` is to [forget](Self::forget) its communicator.
    pub fn new(world: Communicator, attribute: Attribute) -> Self {
        let parameters = world.parameters();
        // Those are promises about every call.
        let is_bound = parameters.reproducible || world.stack().forces_algorithms();
        let deferral =
            (if is_bound { 0 } else { parameters.deferred_calls }, parameters.packet_bytes);
        let (world, world_key) = (Entry::new(State::Served(world)), key(handles().comm_world));
        let (others, freed) = Default::default();
        Self { world, world_key, others, freed, generation: 1.into(), attribute, deferral }
    }

    /// Collective over `comm`: what serves `call` on it, or why the MPI library has to.
    ///
    /// # Safety
    /// `comm` is live or null, and stays so while the result is used.
    #[inline(always)]
    pub unsafe fn serving(
        &self,
        comm: MPI_Comm,
        call: impl Fn() -> AbiCall,
        watches_gpus: bool,
    ) -> Result<&Communicator, Passed> {
        let entry = match key(comm) == self.world_key {
            true => &self.world,
            // SAFETY: the same contract.
            false => unsafe { self.entry(comm)? },
        };
        let tuned = match entry.state() {
            State::Served(tuned) => tuned,
            State::Passed(why) => return Err(*why),
            // SAFETY: the same contract.
            State::Deferred { .. } => match unsafe { self.count_call(entry, comm, &call()) } {
                State::Served(tuned) => tuned,
                State::Deferred { observer, .. } => {
                    return observer.as_ref().ok_or(Passed::Deferred);
                }
                State::Passed(why) => return Err(*why),
            },
        };
        if watches_gpus && (entry.met_gpu.get() || gpu::has_appeared(tuned)) {
            entry.met_gpu.set(true);
            return Err(Passed::Gpu);
        }
        Ok(tuned)
    }

    /// Retires the entry of `comm`, if it has one.
    pub fn forget(&self, comm: MPI_Comm) {
        let Some(entry) = locked(&self.others).remove(&key(comm)) else { return };
        self.generation.fetch_add(1, Ordering::AcqRel);
        if entry.has_communicator() {
            locked(&self.freed).push(*entry);
        }
    }

    /// How often this rank's choice passed over a rule, on any communicator.
    pub fn rules_passed_over(&self) -> u64 {
        self.world().map_or(0, |world| world.counters().rules_passed_over)
    }

    /// Collective over the world: drops all of collsel's communicators.
    ///
    /// # Safety
    /// No call on one of them is under way.
    pub unsafe fn close(&self) {
        drop(std::mem::take(&mut *locked(&self.freed)));
        let others = locked(&self.others);
        let served = others.values().map(|entry| &**entry).filter(|entry| entry.has_communicator());
        // SAFETY: the same contract.
        let take =
            |entry: &Entry| unsafe { entry.state.get().replace(State::Passed(Passed::Freed)) };
        let all = Vec::from_iter(served.chain([&self.world]).map(take));
        // The last one communicates, and MPI may call back meanwhile.
        drop((others, all));
    }

    unsafe fn entry(&self, comm: MPI_Comm) -> Result<&Entry, Passed> {
        let wanted = (self.generation.load(Ordering::Acquire), key(comm));
        // SAFETY: an entry is boxed and lives until its communicator is freed, which starts a new
        // generation.
        unsafe {
            FOUND.with(|found| {
                if let Some((.., entry)) =
                    found.iter().map(Cell::get).find(|it| (it.0, it.1) == wanted)
                {
                    return Ok(&*entry);
                }
                let known = locked(&self.others).get(&key(comm)).map(|entry| &raw const **entry);
                let entry = known.map_or_else(|| with_stack(|| self.add(comm)), Ok)?;
                found.iter().fold((wanted.0, wanted.1, entry), |newer, place| place.replace(newer));
                Ok(&*entry)
            })
        }
    }

    #[cold]
    unsafe fn add(&self, comm: MPI_Comm) -> Result<*const Entry, Passed> {
        let (mut rank, mut size, mut is_inter) = (0, 0, 0);
        // SAFETY: the caller's communicator is live, unless it is null or the library refuses it.
        unsafe {
            if comm == handles().comm_null
                || mpi_call!(PMPI_Comm_test_inter(comm, &mut is_inter)) != 0
            {
                return Err(Passed::Invalid);
            }
            if freeing::is_freed(comm) {
                return Err(Passed::Freed);
            }
            self.attribute.watch(comm);
            mpi_call!(PMPI_Comm_rank(comm, &mut rank));
            mpi_call!(PMPI_Comm_size(comm, &mut size));
        }
        let (rank, size) = (rank as usize, size as usize);
        let state = match (is_inter, size) {
            (0, 1) => State::Passed(Passed::OneRank),
            (0, _) => {
                // A session's thread may not touch the engine.
                let world = (!sessions::are_in_use()).then(|| self.tidy_world().ok()).flatten();
                let observer = world.filter(|world| world.is_traced()).and_then(|world| {
                    // SAFETY: as above.
                    Some(world.observer(unsafe { members_of(comm, size)? }))
                });
                State::Deferred { calls: 0, rank, size, observer }
            }
            _ => State::Passed(Passed::Outsiders),
        };
        Ok(&raw const **locked(&self.others)
            .entry(key(comm))
            .or_insert(Box::new(Entry::new(state))))
    }

    /// Collective over `comm`, whose `entry` is deferred: sets it up if `call` makes that worth it.
    #[cold]
    unsafe fn count_call<'a>(&self, entry: &'a Entry, comm: MPI_Comm, call: &AbiCall) -> &'a State {
        // SAFETY: the entry is this call's, the communicator is live, and the caller is in a
        // blocking collective on it.
        unsafe {
            let State::Deferred { calls, rank, size, .. } = &mut *entry.state.get() else {
                return entry.state();
            };
            let bytes = call.even_bytes(*rank);
            // Some ranks may skip a call with no data.
            *calls += usize::from(bytes != Some(0));
            // The library adds in another order, and one sum must not have two results.
            let needs_one_order = *size > 2 && bytes != Some(0) && call.rounds();
            if *calls > self.deferral.0 || bytes >= Some(self.deferral.1) || needs_one_order {
                let size = *size;
                with_stack(|| {
                    *entry.state.get() =
                        self.adopt(comm, size).map_or_else(State::Passed, State::Served)
                });
            }
        }
        entry.state()
    }

    unsafe fn adopt(&self, comm: MPI_Comm, size: usize) -> Result<Communicator, Passed> {
        // SAFETY: as above.
        unsafe {
            if sessions::are_in_use() {
                // Open MPI refuses to compare a session's communicator with the world.
                ranks_within(comm, handles().comm_world).ok_or(Passed::Outsiders)?;
                self.world()?.decline(comm);
                return Err(Passed::Session);
            }
            let members = members_of(comm, size).ok_or(Passed::Outsiders)?;
            let adopted = self.tidy_world()?.adopt(comm, members);
            adopted.map_err(|_| Passed::NoContext)?.ok_or(Passed::Session)
        }
    }

    fn world(&self) -> Result<&Communicator, Passed> {
        if let State::Served(world) = self.world.state() { Ok(world) } else { Err(Passed::Freed) }
    }

    /// The same, for a caller that may take the engine, and so can drop what has been freed.
    fn tidy_world(&self) -> Result<&Communicator, Passed> {
        // The list is unlocked first.
        let freed = std::mem::take(&mut *locked(&self.freed));
        drop(freed);
        self.world()
    }
}

/// Collective: whether each flag is set on some rank.
///
/// # Safety
/// `comm` is live.
pub unsafe fn on_any_rank<const N: usize>(comm: MPI_Comm, flags: [bool; N]) -> [bool; N] {
    let mut unset = flags.map(|flag| u8::from(!flag));
    // SAFETY: the same contract.
    unsafe { bitwise_and(comm, &mut unset) };
    unset.map(|unset| unset == 0)
}

/// A number that equal handles, and only they, have in common.
#[inline]
fn key(comm: MPI_Comm) -> usize {
    comm.0 as usize
}
