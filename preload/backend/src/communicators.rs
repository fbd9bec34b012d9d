//! A collsel communicator for each of the program's, made at its first collective.

use std::cell::{Cell, UnsafeCell};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use collsel::foreign::{bitwise_and, handles, ranks_within, with_stack};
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
}

/// MPI allows one collective at a time on a communicator, so one thread uses an entry at a time.
struct Entry {
    /// Only [`Communicators::close`] writes it.
    tuned: UnsafeCell<Result<Communicator, Passed>>,
    met_gpu: Cell<bool>,
}

// SAFETY: see `Entry`. The one exception, `adopt` on the world's, allows it.
unsafe impl Sync for Communicators {}

impl Entry {
    fn new(tuned: Result<Communicator, Passed>) -> Self {
        Self { tuned: tuned.into(), met_gpu: false.into() }
    }

    #[inline]
    fn tuned(&self) -> Result<&Communicator, Passed> {
        // SAFETY: it is written only while no call uses it.
        unsafe { &*self.tuned.get() }.as_ref().map_err(|why| *why)
    }
}

impl Communicators {
    /// The callback of `attribute` is to [forget](Self::forget) its communicator.
    pub fn new(world: Communicator, attribute: Attribute) -> Self {
        let (world, world_key) = (Entry::new(Ok(world)), key(handles().comm_world));
        let (others, freed) = Default::default();
        Self { world, world_key, others, freed, generation: 1.into(), attribute }
    }

    /// Collective over `comm`: what serves it, or why the MPI library has to.
    ///
    /// # Safety
    /// `comm` is live or null, and stays so while the result is used.
    #[inline]
    pub unsafe fn serving(
        &self,
        comm: MPI_Comm,
        watches_gpus: bool,
    ) -> Result<&Communicator, Passed> {
        // SAFETY: the same contract.
        let entry =
            if key(comm) == self.world_key { &self.world } else { unsafe { self.entry(comm)? } };
        let tuned = entry.tuned()?;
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
        if entry.tuned().is_ok() {
            locked(&self.freed).push(*entry);
        }
    }

    /// How often this rank's choice passed over a rule, on any communicator.
    pub fn rules_passed_over(&self) -> u64 {
        self.world.tuned().map_or(0, |world| world.counters().rules_passed_over)
    }

    /// Collective over the world: drops all of collsel's communicators.
    ///
    /// # Safety
    /// No call on one of them is under way.
    pub unsafe fn close(&self) {
        drop(std::mem::take(&mut *locked(&self.freed)));
        let others = locked(&self.others);
        let served = others.values().map(|entry| &**entry).filter(|entry| entry.tuned().is_ok());
        // SAFETY: the same contract.
        let take = |entry: &Entry| unsafe { entry.tuned.get().replace(Err(Passed::Freed)) };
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

    /// Collective over `comm`, unless the program has freed it.
    #[cold]
    unsafe fn add(&self, comm: MPI_Comm) -> Result<*const Entry, Passed> {
        // SAFETY: the caller's communicator is live, unless it is null.
        let tuned = unsafe {
            if comm == handles().comm_null {
                return Err(Passed::Invalid);
            }
            if freeing::is_freed(comm) {
                return Err(Passed::Freed);
            }
            self.attribute.watch(comm);
            self.adopt(comm)
        };
        Ok(&raw const **locked(&self.others)
            .entry(key(comm))
            .or_insert(Box::new(Entry::new(tuned))))
    }

    unsafe fn adopt(&self, comm: MPI_Comm) -> Result<Communicator, Passed> {
        let (mut size, mut is_inter) = (0, 0);
        // SAFETY: the caller's communicator is live, and it is in a blocking collective on it.
        unsafe {
            mpi_call!(PMPI_Comm_size(comm, &mut size));
            mpi_call!(PMPI_Comm_test_inter(comm, &mut is_inter));
            if size == 1 && is_inter == 0 {
                return Err(Passed::OneRank);
            }
            let ranks = ranks_within(comm, handles().comm_world).ok_or(Passed::Outsiders)?;
            if on_any_rank(comm, [sessions::are_in_use()]) == [true] {
                return Err(Passed::Session);
            }
            // They are dropped with the list unlocked, since that takes the engine.
            let freed = std::mem::take(&mut *locked(&self.freed));
            drop(freed);
            self.world.tuned()?.adopt(comm, &ranks).map_err(|_| Passed::NoContext)
        }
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
