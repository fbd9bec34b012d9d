//! A collsel communicator for each of the program's, made when that is first used.

use std::cell::{Cell, UnsafeCell};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use collsel::abi::{Memory, handles, members_of, ranks_within, with_stack};
use collsel::algorithms::Collective;
use collsel::mpi::ffi::MPI_Comm;
use collsel::{Communicator, mpi_call};
use collsel_system::locked;
use rustc_hash::FxHashMap;

use crate::attribute::Attribute;
use crate::passed::Passed;
use crate::{freeing, gpu, sessions, shortcut};

const RECENT: usize = 4;

thread_local! {
    /// This thread's latest finds, newest first: the generation, the handle's key, and the entry.
    static FOUND: [Cell<(u64, usize, *const Entry)>; RECENT] = const { [const { Cell::new((0, 0, std::ptr::null())) }; RECENT] };
}

/// The program's communicators that collsel has met.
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
    /// Whether some rank has a GPU, whose runtime it may yet load.
    pub watches_gpus: bool,
}

/// MPI allows one collective at a time on a communicator, so one thread uses an entry at a time.
struct Entry {
    state: UnsafeCell<State>,
    /// A bit for each collective that needs a [detour](Communicators::detour). All do at first and
    /// beside a GPU; else those that always go to the library.
    detours: Cell<u32>,
    watch: gpu::Watch,
}

/// All ranks of a communicator have the same kind at the same call.
#[repr(u8)]
enum State {
    Served(Communicator),
    /// It has some ranks of its parent, and this offspring of that keeps a context for it.
    Reserved(Communicator),
    /// It has no context, so its ranks have to meet before it can be served.
    Orphan {
        rank: usize,
    },
    Passed(Passed),
}

// SAFETY: see `Entry`. The one exception, adopting by the world's, allows it.
unsafe impl Sync for Communicators {}

impl Entry {
    fn new(state: State) -> Self {
        Self { state: state.into(), detours: u32::MAX.into(), watch: Default::default() }
    }

    #[inline]
    fn state(&self) -> &State {
        // SAFETY: it is written only by its own communicator's call, or while no call uses it.
        unsafe { &*self.state.get() }
    }

    fn served(&self) -> Result<&Communicator, Passed> {
        match self.state() {
            State::Served(tuned) => Ok(tuned),
            State::Passed(why) => Err(*why),
            _ => Err(Passed::NotSetUp),
        }
    }

    /// Whether dropping it takes the engine.
    fn has_communicator(&self) -> bool {
        matches!(self.state(), State::Served(_) | State::Reserved(_))
    }
}

impl Communicators {
    /// The callback of `attribute` is to [forget](Self::forget) its communicator.
    pub fn new(world: Communicator, attribute: Attribute, watches_gpus: bool) -> Self {
        let (world, world_key) = (Entry::new(State::Served(world)), key(handles().comm_world));
        let (others, freed) = Default::default();
        Self { world, world_key, others, freed, generation: 1.into(), attribute, watches_gpus }
    }

    /// Collective over `comm`: what serves a call on it and where this rank's buffers may lie, or
    /// why the MPI library has to. `is_attended` says of a rank's call whether it may block, and
    /// every rank is sure to make it.
    ///
    /// # Safety
    /// `comm` is live or null, and stays so while the result is used.
    #[inline(always)]
    pub unsafe fn serving(
        &self,
        comm: MPI_Comm,
        collective: Collective,
        is_attended: impl Fn(usize) -> bool,
    ) -> Result<(&Communicator, Memory), Passed> {
        // SAFETY: the same contract.
        unsafe {
            let entry = self.entry(comm)?;
            match entry.state() {
                State::Served(tuned) if entry.detours.get() >> collective as u32 & 1 == 0 => {
                    Ok((tuned, Memory::Host))
                }
                // A copy, so that the other way need not put the arguments in memory.
                _ => self.detour(entry, comm, collective, &{ is_attended }),
            }
        }
    }

    /// Collective over `parent`: gives a context to the `child` that the library has just made
    /// from it, which may be null.
    ///
    /// # Safety
    /// Both are live.
    pub unsafe fn derive(&self, parent: MPI_Comm, child: MPI_Comm, is_duplicate: bool) {
        // SAFETY: the same contract. No other thread has the child yet.
        unsafe {
            let Ok(parent) = self.entry(parent).and_then(|it| self.set_up(it, parent, &|_| true))
            else {
                return;
            };
            self.tidy();
            let (Ok(offspring), Ok(entry)) = (parent.offspring(), self.entry(child)) else {
                return;
            };
            if matches!(entry.state(), State::Orphan { .. }) {
                let state = if is_duplicate { State::Served } else { State::Reserved };
                *entry.state.get() = state(offspring);
            }
        }
    }

    /// Forgets a communicator that the program is about to free. The attribute goes first, since MPICH
    /// reports only the oldest one's failure to be deleted.
    ///
    /// # Safety
    /// It is live.
    pub unsafe fn release(&self, comm: MPI_Comm) {
        let is_watched = locked(&self.others).contains_key(&key(comm));
        if is_watched {
            // SAFETY: the same contract.
            unsafe { self.attribute.unwatch(comm) };
        }
    }

    /// Retires the entry of `comm`, if it has one.
    pub fn forget(&self, comm: MPI_Comm) {
        let Some(entry) = locked(&self.others).remove(&key(comm)) else { return };
        shortcut::close(comm);
        self.generation.fetch_add(1, Ordering::AcqRel);
        if entry.has_communicator() {
            locked(&self.freed).push(*entry);
        }
    }

    /// How often this rank's choice passed over a rule, on any communicator.
    pub fn rules_passed_over(&self) -> u64 {
        self.world.served().map_or(0, |world| world.counters().rules_passed_over)
    }

    /// Collective over the world: drops all of collsel's communicators.
    ///
    /// # Safety
    /// No call on one of them is under way.
    pub unsafe fn close(&self) {
        self.tidy();
        let others = locked(&self.others);
        let served = others.values().map(|entry| &**entry).filter(|entry| entry.has_communicator());
        // SAFETY: the same contract.
        let take =
            |entry: &Entry| unsafe { entry.state.get().replace(State::Passed(Passed::Freed)) };
        let all = Vec::from_iter(served.chain([&self.world]).map(take));
        // The last one communicates, and MPI may call back meanwhile.
        drop((others, all));
    }

    /// The way of a communicator's first call, and of those that cannot simply be served.
    #[inline(never)]
    unsafe fn detour<'a>(
        &self,
        entry: &'a Entry,
        comm: MPI_Comm,
        collective: Collective,
        is_attended: &dyn Fn(usize) -> bool,
    ) -> Result<(&'a Communicator, Memory), Passed> {
        // SAFETY: the entry is that of the caller's live communicator.
        let tuned = unsafe { self.set_up(entry, comm, is_attended)? };
        let is_native = |it| tuned.first_own_bytes(it).is_none();
        if entry.detours.get() == u32::MAX && !self.watches_gpus {
            let natives = Collective::ALL.into_iter().filter(|&it| is_native(it));
            entry.detours.set(natives.fold(0, |bits, it| bits | 1 << it as u32));
        }
        match () {
            () if is_native(collective) => Err(Passed::Chosen),
            () if !self.watches_gpus => Ok((tuned, Memory::Host)),
            () if entry.watch.steps_aside(tuned, is_attended(tuned.rank())) => Err(Passed::Gpu),
            () => Ok((tuned, gpu::memory())),
        }
    }

    #[inline(always)]
    unsafe fn entry(&self, comm: MPI_Comm) -> Result<&Entry, Passed> {
        if key(comm) == self.world_key {
            return Ok(&self.world);
        }
        // SAFETY: the caller's communicator is live or null.
        unsafe { self.other_entry(comm) }
    }

    unsafe fn other_entry(&self, comm: MPI_Comm) -> Result<&Entry, Passed> {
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
        let state = match (is_inter, size) {
            (0, 1) => State::Passed(Passed::OneRank),
            (0, _) => State::Orphan { rank: rank as usize },
            _ => State::Passed(Passed::Outsiders),
        };
        Ok(&raw const **locked(&self.others)
            .entry(key(comm))
            .or_insert(Box::new(Entry::new(state))))
    }

    /// What serves `comm`, which is made if it can be. For an orphan, that is collective.
    unsafe fn set_up<'a>(
        &self,
        entry: &'a Entry,
        comm: MPI_Comm,
        is_attended: &dyn Fn(usize) -> bool,
    ) -> Result<&'a Communicator, Passed> {
        match entry.state() {
            State::Reserved(_) => {}
            State::Orphan { rank } if is_attended(*rank) => {}
            _ => return entry.served(),
        }
        // SAFETY: the entry is this call's, and the communicator is live.
        with_stack(|| unsafe {
            let served = match entry.state() {
                State::Reserved(offspring) => {
                    members_of(comm).map(|it| offspring.narrowed(it)).ok_or(Passed::Outsiders)
                }
                _ => self.adopt(comm),
            };
            *entry.state.get() = served.map_or_else(State::Passed, State::Served);
        });
        entry.served()
    }

    unsafe fn adopt(&self, comm: MPI_Comm) -> Result<Communicator, Passed> {
        // SAFETY: as above, and the caller is in a blocking collective on it.
        unsafe {
            if sessions::are_in_use() {
                // Open MPI refuses to compare a session's communicator with the world.
                ranks_within(comm, handles().comm_world).ok_or(Passed::Outsiders)?;
                self.world.served()?.decline(comm);
                return Err(Passed::Session);
            }
            let members = members_of(comm).ok_or(Passed::Outsiders)?;
            self.tidy();
            let adopted = self.world.served()?.adopt(comm, members);
            adopted.map_err(|_| Passed::NoContext)?.ok_or(Passed::Session)
        }
    }

    /// Drops what has been freed. The caller may take the engine.
    fn tidy(&self) {
        // The list is unlocked first.
        let freed = std::mem::take(&mut *locked(&self.freed));
        drop(freed);
    }
}

/// A number that equal handles, and only they, have in common.
#[inline]
pub fn key(comm: MPI_Comm) -> usize {
    comm.0 as usize
}
