//! Memory that one rank allocates by itself, and that the others of its node can map.
//!
//! It lies in the node's file, past the segment. A rank takes a stretch by advancing a counter there.
//! No stretch is taken twice, so a peer's mapping never comes to mean other memory.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::ptr::null_mut;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use collsel_system::{locked, memory};
use rustix::fs::{FallocateFlags, fallocate, fstat};
use rustix::mm::{self, Advice, MapFlags, ProtFlags};
use rustix::param::page_size;

use super::segment::{Flag, Segment};

/// The size of a huge page on x86-64, and on other CPUs with pages of 4 KiB.
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// This rank's way to its node's heap. Any thread may use it, with no hold on the engine.
pub struct Heap {
    file: OwnedFd,
    /// The file's device and inode, since a program may close a descriptor that is not its own.
    identity: (u64, u64),
    segment: Arc<Segment>,
    own: Arc<Own>,
}

/// This rank's allocations.
#[derive(Default)]
struct Own {
    /// Their stretches, by their addresses.
    stretches: Mutex<BTreeMap<usize, Stretch>>,
    count: AtomicUsize,
}

/// A part of the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Stretch {
    pub offset: usize,
    pub bytes: usize,
}

/// Whole pages that start zeroed. Dropping it frees them, whoever still maps them.
pub struct Allocation {
    mapping: Mapping,
    own: Arc<Own>,
}

/// A stretch in this rank's addresses.
pub struct Mapping {
    pub start: *mut u8,
    bytes: usize,
    /// The addresses that were taken, so that `start` could be aligned within them.
    reserved: *mut [u8],
}

// SAFETY: it belongs to no thread, and is reached only by its owner or while that lends it.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Heap {
    /// The heap in `file`, which `segment` is the start of.
    pub fn new(file: OwnedFd, segment: Arc<Segment>) -> Self {
        Self { identity: identity(&file).unwrap_or_default(), file, segment, own: Arc::default() }
    }

    /// At least `bytes`. If it `commits`, the pages are there at once, on this rank's NUMA node, and
    /// huge where the kernel will. Otherwise each comes with its first touch, as from `malloc`.
    pub fn allocate(&self, bytes: usize, commits: bool) -> io::Result<Allocation> {
        let bytes = bytes.max(1).next_multiple_of(page_size());
        let slack = alignment(bytes) - page_size();
        let taken = self.segment.flag(0, Flag::Heap).take(bytes + slack);
        let offset =
            (self.segment.geometry.segment_bytes() + taken).next_multiple_of(alignment(bytes));
        let stretch = Stretch { offset, bytes };
        memory::check_file_size((offset + bytes) as u64)?;
        let mapping = self.map(stretch, ProtFlags::READ | ProtFlags::WRITE)?;
        let start = mapping.start.cast();
        locked(&self.own.stretches).insert(mapping.start.addr(), stretch);
        self.own.count.fetch_add(1, Relaxed);
        let allocation = Allocation { mapping, own: self.own.clone() };
        // This also makes the file long enough. Unlike a new length, it cannot undo another rank's.
        let first = if commits { offset } else { offset + bytes - page_size() };
        fallocate(
            &self.file,
            FallocateFlags::empty(),
            first as u64,
            (offset + bytes - first) as u64,
        )?;
        // SAFETY: no piece of advice changes the contents. All only spare later calls page faults
        // and TLB misses, so a kernel may refuse them.
        unsafe {
            _ = mm::madvise(start, bytes, Advice::LinuxHugepage);
            if commits {
                _ = mm::madvise(start, bytes, Advice::LinuxPopulateWrite);
                #[cfg(target_env = "gnu")]
                libc::madvise(start, bytes, libc::MADV_COLLAPSE);
            }
        }
        Ok(allocation)
    }

    /// How many allocations this rank has.
    #[inline]
    pub fn allocations(&self) -> usize {
        self.own.count.load(Relaxed)
    }

    /// This rank's stretch that holds all of `data`, and where in it that starts.
    pub fn find(&self, data: Range<usize>) -> Option<(Stretch, usize)> {
        let stretches = locked(&self.own.stretches);
        let (&start, &stretch) = stretches.range(..=data.start).next_back()?;
        (data.end <= start + stretch.bytes).then_some((stretch, data.start - start))
    }

    /// Keeps this process's later writes to its allocations from all others.
    ///
    /// # Safety
    /// This is the child of a fork, which makes no further calls of collsel.
    pub unsafe fn make_private(&self) {
        // A thread that held the lock is gone, and will never release it.
        let Ok(stretches) = self.own.stretches.try_lock() else { return };
        for (&start, stretch) in
            stretches.iter().filter(|_| identity(&self.file) == Some(self.identity))
        {
            let (access, flags) = (
                ProtFlags::READ | ProtFlags::WRITE,
                MapFlags::PRIVATE | MapFlags::FIXED | MapFlags::NORESERVE,
            );
            let start = std::ptr::with_exposed_provenance_mut(start);
            // SAFETY: it replaces a mapping of the same bytes.
            _ = unsafe {
                mm::mmap(start, stretch.bytes, access, flags, &self.file, stretch.offset as u64)
            };
        }
    }

    /// Maps a stretch that some rank has taken.
    pub fn map(
        &self,
        Stretch { offset, bytes }: Stretch,
        access: ProtFlags,
    ) -> io::Result<Mapping> {
        if identity(&self.file) != Some(self.identity) {
            return Err(io::Error::other("the program has closed the node's file"));
        }
        let room = bytes + alignment(bytes) - page_size();
        // SAFETY: a new mapping, at an address that the kernel chooses, aliases nothing. The second
        // lies within it.
        unsafe {
            let taken =
                mm::mmap_anonymous(null_mut(), room, ProtFlags::empty(), MapFlags::PRIVATE)?;
            let start = taken.map_addr(|address| address.next_multiple_of(alignment(bytes)));
            let reserved = std::ptr::slice_from_raw_parts_mut(taken.cast(), room);
            let mapping = Mapping { start: start.cast(), bytes, reserved };
            let flags = MapFlags::SHARED | MapFlags::FIXED;
            mm::mmap(start, bytes, access, flags, &self.file, offset as u64)?;
            Ok(mapping)
        }
    }
}

impl Allocation {
    /// Its first byte.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.mapping.start
    }

    /// Its length.
    pub fn bytes(&self) -> usize {
        self.mapping.bytes
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        locked(&self.own.stretches).remove(&self.start().addr());
        self.own.count.fetch_sub(1, Relaxed);
        // SAFETY: a peer uses it only during a call, which borrows its owner. If the kernel refuses,
        // as it does for locked pages, they go with the file.
        _ = unsafe { mm::madvise(self.start().cast(), self.bytes(), Advice::LinuxRemove) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: these are the addresses that `map` took, and their users are gone.
        unsafe { mm::munmap(self.reserved.cast(), self.reserved.len()) }.expect("a whole mapping");
    }
}

fn alignment(bytes: usize) -> usize {
    if bytes >= HUGE_PAGE_BYTES { HUGE_PAGE_BYTES } else { page_size() }
}

fn identity(file: &OwnedFd) -> Option<(u64, u64)> {
    fstat(file).ok().map(|it| (it.st_dev, it.st_ino))
}

#[cfg(test)]
mod tests {
    use std::os::fd::AsFd;

    use super::super::segment::{Geometry, anonymous_file};
    use super::*;

    /// The heaps of both ranks of a node.
    fn pair() -> [Heap; 2] {
        let geometry = Geometry::new(2, &Default::default());
        let file = anonymous_file("test", geometry.segment_bytes()).unwrap();
        [0, 1].map(|rank| {
            let segment = Segment::map(file.as_fd(), geometry, rank).unwrap();
            Heap::new(file.try_clone().unwrap(), Arc::new(segment))
        })
    }

    #[test]
    fn only_whole_ranges_of_a_ranks_live_allocations_are_found() {
        let [first, second] = pair();
        let allocation = first.allocate(1, false).unwrap();
        let (start, end) = (allocation.start().addr(), allocation.start().addr() + page_size());
        assert_eq!(first.find(start + 3..end).map(|it| it.1), Some(3));
        assert_eq!([first.find(start - 1..start + 1), first.find(start..end + 1)], [None; 2]);
        assert_eq!(second.find(start..end), None);
        drop(allocation);
        assert_eq!((first.find(start..end), first.allocations()), (None, 0));
    }

    #[test]
    fn pages_come_as_asked_and_go_while_others_map_them() {
        let [first, second] = pair();
        let huge_pages = || fstat(&first.file).unwrap().st_blocks as usize * 512 / HUGE_PAGE_BYTES;
        let before = huge_pages();
        let _untouched = second.allocate(64 * HUGE_PAGE_BYTES, false).unwrap();
        let idle = huge_pages();
        let allocation = first.allocate(4 * HUGE_PAGE_BYTES, true).unwrap();
        let (stretch, _) =
            first.find(allocation.start().addr()..allocation.start().addr() + 1).unwrap();
        let seen = second.map(stretch, ProtFlags::READ).unwrap();
        // SAFETY: both mappings have this byte.
        unsafe {
            allocation.start().write_volatile(7);
            assert_eq!((seen.start.read_volatile(), huge_pages() - idle), (7, 4));
        }
        drop(allocation);
        assert!(idle <= before + 1 && huge_pages() == idle);
    }

    #[test]
    fn a_descriptor_that_means_another_file_is_left_alone() {
        let [mut heap, _] = pair();
        heap.file = anonymous_file("other", 0).unwrap();
        assert!(heap.allocate(1, true).is_err() && fstat(&heap.file).unwrap().st_size == 0);
    }
}
