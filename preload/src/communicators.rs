//! A collsel communicator for each of the program's, made at its first collective.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use collsel::Communicator;
use collsel::mpi::ffi::{self, MPI_Comm};
use rustc_hash::FxHashMap;

use crate::attribute::Attribute;
use crate::handles::key;
use crate::job::{Job, Passed};
use crate::{freeing, gpu, locked};

const RECENT: usize = 4;

thread_local! {
    /// This thread's latest finds, newest first: the generation, the handle's key, and the entry.
    static FOUND: [Cell<(u64, usize, *const Entry)>; RECENT] = const { [const { Cell::new((0, 0, std::ptr::null())) }; RECENT] };
}

/// The program's communicators that have made a collective call.
pub struct Communicators {
    world: Entry,
    others: Mutex<FxHashMap<usize, Box<Entry>>>,
    /// Those of freed communicators. MPI may free one late, from within a call that collsel makes
    /// while it holds its engine, so they are dropped at the next chance instead.
    freed: Mutex<Vec<Entry>>,
    /// Grows whenever one is freed, since MPI may give its handle to another.
    generation: AtomicU64,
    /// Reports those that are freed by the `PMPI_` name, as tools do.
    attribute: Attribute,
}

/// MPI allows one collective at a time on a communicator, so one thread uses an entry at a time.
struct Entry {
    tuned: Result<Communicator, Passed>,
    met_gpu: Cell<bool>,
}

// SAFETY: see `Entry`. The one exception, `adopt` on the world's, allows it.
unsafe impl Sync for Communicators {}

impl Communicators {
    pub fn new(world: Communicator) -> Self {
        let world = Entry { tuned: Ok(world), met_gpu: false.into() };
        let (others, freed) = Default::default();
        Self { world, others, freed, generation: 1.into(), attribute: Attribute::new(deleted) }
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
        // SAFETY: the static is a constant, and the contract is the same.
        let entry =
            unsafe { if comm == ffi::RSMPI_COMM_WORLD { &self.world } else { self.entry(comm)? } };
        let tuned = entry.tuned.as_ref().map_err(|why| *why)?;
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
        locked(&self.freed).push(*entry);
    }

    /// How often this rank's choice passed over a rule, on any communicator.
    pub fn rules_passed_over(&self) -> u64 {
        self.world.tuned.as_ref().map_or(0, |world| world.counters().rules_passed_over)
    }

    unsafe fn entry(&self, comm: MPI_Comm) -> Result<&Entry, Passed> {
        let wanted = (self.generation.load(Ordering::Acquire), key(comm));
        // SAFETY: the static is a constant. An entry is boxed and lives until its communicator is
        // freed, which starts a new generation.
        unsafe {
            if comm == ffi::RSMPI_COMM_NULL {
                return Err(Passed::Invalid);
            }
            FOUND.with(|found| {
                if let Some((.., entry)) =
                    found.iter().map(Cell::get).find(|it| (it.0, it.1) == wanted)
                {
                    return Ok(&*entry);
                }
                let known = locked(&self.others).get(&key(comm)).map(|entry| &raw const **entry);
                let entry = known.map_or_else(|| self.add(comm), Ok)?;
                found.iter().fold((wanted.0, wanted.1, entry), |newer, place| place.replace(newer));
                Ok(&*entry)
            })
        }
    }

    /// Collective over `comm`, unless the program has freed it.
    #[cold]
    unsafe fn add(&self, comm: MPI_Comm) -> Result<*const Entry, Passed> {
        // SAFETY: the caller's communicator is live.
        if unsafe { freeing::is_freed(comm) } {
            return Err(Passed::Freed);
        }
        // They are dropped with the list unlocked, since that takes the engine.
        let freed = std::mem::take(&mut *locked(&self.freed));
        drop(freed);
        let (world, mut size, mut is_inter) =
            (self.world.tuned.as_ref().expect("the world's"), 0, 0);
        // SAFETY: the caller's communicator is live.
        let tuned = unsafe {
            self.attribute.watch(comm);
            ffi::PMPI_Comm_size(comm, &mut size);
            ffi::PMPI_Comm_test_inter(comm, &mut is_inter);
            match (size > 1 || is_inter != 0).then(|| world.adopt(ffi::RSMPI_COMM_WORLD, comm)) {
                None => Err(Passed::OneRank),
                Some(None) => Err(Passed::Outsiders),
                Some(Some(adopted)) => adopted.map_err(|_| Passed::NoContext),
            }
        };
        let entry = Box::new(Entry { tuned, met_gpu: false.into() });
        Ok(&raw const **locked(&self.others).entry(key(comm)).or_insert(entry))
    }
}

unsafe extern "C" fn deleted(comm: MPI_Comm, _: c_int, _: *mut c_void, _: *mut c_void) -> c_int {
    if let Some(Job { communicators: Ok(all), .. }) = Job::current() {
        all.forget(comm);
    }
    0
}
