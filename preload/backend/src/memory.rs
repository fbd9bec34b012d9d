//! `MPI_Alloc_mem`, from memory that the node's other ranks can read in place.
//!
//! A program has to ask for that, since shared memory is not quite `malloc`'s: see docs/preload.md.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::sync::{Arc, Mutex};

use collsel::Communicator;
use collsel::abi::{Allocation, Heap, handles};
use collsel::mpi::ffi::{MPI_Aint, MPI_Info};
use collsel_system::{locked, memory};

/// Each takes one of the process's mappings, of which the kernel allows about 65,000.
const MOST_ALLOCATIONS: usize = 4096;
/// Freed memory is kept up to this, as `malloc` does, since new pages cost more than any call gains.
const MOST_SPARE_BYTES: usize = 64 << 20;

static POOL: Mutex<Pool> =
    Mutex::new(Pool { source: None, live: BTreeMap::new(), spare: Vec::new() });

struct Pool {
    /// The heap, and the sizes that it serves.
    source: Option<(Arc<Heap>, std::ops::RangeInclusive<usize>)>,
    /// By their addresses.
    live: BTreeMap<usize, Allocation>,
    /// The oldest first.
    spare: Vec<Allocation>,
}

/// Serves later calls from the heap of `world`, if the parameters say so.
pub fn open(world: &Communicator) {
    if !world.parameters().share_alloc_mem {
        return;
    }
    let sizes = world.parameters().direct_read_bytes..=memory::lazy_bytes();
    locked(&POOL).source = world.heap().map(|heap| (heap, sizes));
    // SAFETY: the back end is never unloaded.
    unsafe { libc::pthread_atfork(None, None, Some(forked)) };
}

/// A child's writes must not reach its parent.
unsafe extern "C" fn forked() {
    if let Ok(Pool { source: Some((heap, _)), .. }) = POOL.try_lock().as_deref() {
        // SAFETY: MPI allows a child no calls.
        unsafe { heap.make_private() };
    }
}

/// Leaves later calls to the library. What the program still has stays.
pub fn close() {
    let pool = &mut *locked(&POOL);
    (pool.source, pool.spare) = (None, Vec::new());
}

impl Pool {
    fn allocate(&mut self, bytes: usize) -> Option<*mut u8> {
        let (heap, sizes) = self.source.as_ref()?;
        (sizes.contains(&bytes) && self.live.len() < MOST_ALLOCATIONS).then_some(())?;
        let fits = |spare: &Allocation| (bytes..bytes + bytes / 2).contains(&spare.bytes());
        let allocation = match self.spare.iter().rposition(fits) {
            Some(index) => self.spare.remove(index),
            // Pages that are never touched cost nothing, and let a longer one use it again.
            None => heap.allocate(bytes + bytes / 8, false).ok()?,
        };
        Some(self.live.entry(allocation.start().addr()).or_insert(allocation).start())
    }

    fn free(&mut self, address: usize) -> Option<()> {
        let allocation = self.live.remove(&address)?;
        self.spare.extend(Some(allocation).filter(|it| it.bytes() <= MOST_SPARE_BYTES));
        while self.spare.iter().map(Allocation::bytes).sum::<usize>() > MOST_SPARE_BYTES {
            self.spare.remove(0);
        }
        Some(())
    }
}

#[unsafe(export_name = "collsel_MPI_Alloc_mem")]
unsafe extern "C" fn allocate(bytes: MPI_Aint, info: MPI_Info, start: *mut *mut u8) -> c_int {
    // Hints may ask for memory that only the library has.
    let is_plain = info == handles().info_null && !start.is_null();
    let made =
        usize::try_from(bytes).ok().filter(|_| is_plain).and_then(|it| locked(&POOL).allocate(it));
    let library = crate::own!("MPI_Alloc_mem", fn(MPI_Aint, MPI_Info, *mut *mut u8));
    // SAFETY: the arguments are the program's, for this same function of MPI.
    unsafe { made.map(|made| *start = made).map_or_else(|| library(bytes, info, start), |()| 0) }
}

#[unsafe(export_name = "collsel_MPI_Free_mem")]
unsafe extern "C" fn free(start: *mut c_void) -> c_int {
    let freed = locked(&POOL).free(start.addr());
    let library = crate::own!("MPI_Free_mem", fn(*mut c_void));
    // SAFETY: as above.
    freed.map_or_else(|| unsafe { library(start) }, |()| 0)
}
