//! The memory behind one collective allocation on one node.
//!
//! It is an anonymous file, which every rank maps whole. A rank can write only the header and its
//! own area:
//!
//! ```text
//! header | area of the first rank | area of the second | ...
//! ```

use std::io;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::os::unix::fs::FileExt;
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use rustix::fs::{FallocateFlags, fallocate, fstat};
use rustix::mm::{self, Advice, MapFlags, MprotectFlags, ProtFlags};
use rustix::param::page_size;

use super::segment::anonymous_file;

/// The size of a huge page on x86-64, and on other CPUs with pages of 4 KiB.
const HUGE_PAGE_BYTES: usize = 2 << 20;

/// Where the ranks' areas lie in an arena.
pub struct Areas(Box<[Range<usize>]>);

/// This rank's mapping of an arena.
pub struct Arena {
    /// The same on all of its ranks, and different from every other arena's.
    pub id: u64,
    base: *mut u8,
    bytes: usize,
    /// The addresses that were taken, so that `base` could be aligned within them.
    reserved: *mut [u8],
    own: Range<usize>,
}

/// The right to use this rank's area. Dropping it frees the pages, whoever still maps them.
pub struct Lease(Arc<Arena>);

#[repr(C)]
struct Header {
    id: AtomicU64,
    /// How many ranks have not dropped their lease.
    leases: AtomicU64,
}

// SAFETY: the mapping belongs to no thread. The header is atomic, and an area is reached only
// through its lease, or while its owner lends it.
unsafe impl Send for Arena {}
// SAFETY: as above.
unsafe impl Sync for Arena {}

impl Areas {
    /// Whole pages for buffers of these sizes. The gaps that align large ones take no memory.
    pub fn new(sizes_bytes: impl Iterator<Item = usize>) -> Self {
        let next = |end: &mut usize, bytes: usize| {
            let alignment = if bytes >= HUGE_PAGE_BYTES { HUGE_PAGE_BYTES } else { page_size() };
            let start = end.next_multiple_of(alignment);
            *end = start + bytes.max(1).next_multiple_of(page_size());
            Some(start..*end)
        };
        Self(sizes_bytes.scan(page_size(), next).collect())
    }

    /// Makes the file of the arena `id`, with no memory yet for the areas.
    pub fn create(&self, id: u64) -> io::Result<OwnedFd> {
        let file = std::fs::File::from(anonymous_file("collsel-buffers", self.file_bytes())?);
        file.write_all_at(bytemuck::bytes_of(&[id, self.0.len() as u64]), 0)?;
        Ok(file.into())
    }

    fn file_bytes(&self) -> usize {
        self.0.last().map_or(0, |area| area.end)
    }
}

impl Arena {
    /// Maps `file`, which must be the arena `id`, and allocates area number `index`: that puts it
    /// on this rank's NUMA node, and spares a later access the SIGBUS of a page that is missing.
    pub fn map(file: &OwnedFd, id: u64, areas: &Areas, index: usize) -> io::Result<Self> {
        let (bytes, own) = (areas.file_bytes(), areas.0[index].clone());
        if fstat(file)?.st_size != bytes as i64 {
            return Err(io::Error::other("the arena has the wrong size"));
        }
        let room = bytes + HUGE_PAGE_BYTES;
        // SAFETY: a new mapping, at an address that the kernel chooses, aliases nothing.
        let start: *mut u8 =
            unsafe { mm::mmap_anonymous(null_mut(), room, ProtFlags::empty(), MapFlags::PRIVATE)? }
                .cast();
        let base = start.map_addr(|address| address.next_multiple_of(HUGE_PAGE_BYTES));
        let reserved = std::ptr::slice_from_raw_parts_mut(start, room);
        let arena = Self { id, base, bytes, reserved, own };
        let (area, area_bytes) = (arena.area().start.cast(), arena.own.len());
        let writable = MprotectFlags::READ | MprotectFlags::WRITE;
        // SAFETY: all of this lies in the reserved addresses, which nothing else uses.
        unsafe {
            let flags = MapFlags::SHARED | MapFlags::FIXED;
            mm::mmap(base.cast(), bytes, ProtFlags::READ, flags, file, 0)?;
            mm::mprotect(base.cast(), page_size(), writable)?;
            mm::mprotect(area, area_bytes, writable)?;
        }
        if arena.header().id.load(Relaxed) != id {
            return Err(io::Error::other("the arena is not this job's"));
        }
        fallocate(file, FallocateFlags::empty(), arena.own.start as u64, area_bytes as u64)?;
        // SAFETY: neither piece of advice changes the contents. Both only spare later calls page
        // faults and TLB misses, so a kernel may refuse them.
        unsafe {
            _ = mm::madvise(area, area_bytes, Advice::LinuxPopulateWrite);
            #[cfg(target_env = "gnu")]
            libc::madvise(area, area_bytes, libc::MADV_COLLAPSE);
        }
        Ok(arena)
    }

    /// The addresses of this rank's area, which starts zeroed and on a page.
    pub fn area(&self) -> Range<*mut u8> {
        self.base.wrapping_add(self.own.start)..self.base.wrapping_add(self.own.end)
    }

    /// Where `bytes` at `data` lie in the arena, if they are all in this rank's area.
    pub fn offset_of(&self, data: *const u8, bytes: usize) -> Option<usize> {
        let offset = data.addr().wrapping_sub(self.base.addr());
        (self.own.contains(&offset) && bytes <= self.own.end - offset).then_some(offset)
    }

    /// This rank's address for `bytes` at `offset`, if the arena has them.
    pub fn address_of(&self, offset: usize, bytes: usize) -> Option<*const u8> {
        (offset.checked_add(bytes)? <= self.bytes)
            .then(|| self.base.wrapping_add(offset).cast_const())
    }

    /// Whether some rank still has its lease.
    pub fn is_in_use(&self) -> bool {
        self.header().leases.load(Acquire) != 0
    }

    fn header(&self) -> &Header {
        // SAFETY: the mapping starts with the header, for which any bytes are valid.
        unsafe { &*self.base.cast() }
    }
}

impl Drop for Arena {
    fn drop(&mut self) {
        // SAFETY: these are the addresses that `map` took, and the lease keeps the arena alive.
        unsafe { mm::munmap(self.reserved.cast(), self.reserved.len()) }.expect("a whole mapping");
    }
}

impl Lease {
    /// # Safety
    /// `arena` has no other lease, and never had one.
    pub unsafe fn new(arena: Arc<Arena>) -> Self {
        Self(arena)
    }

    /// The start of the area.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.0.base.wrapping_add(self.0.own.start)
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // SAFETY: a peer reads the area only during a call, which borrows the lease's owner. If the
        // kernel refuses, as it does for locked pages, they go with the last mapping.
        _ = unsafe { mm::madvise(self.start().cast(), self.0.own.len(), Advice::LinuxRemove) };
        self.0.header().leases.fetch_sub(1, Release);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Both ranks' mappings of one arena, and its file.
    fn pair(sizes_bytes: [usize; 2]) -> ([Arc<Arena>; 2], OwnedFd) {
        let areas = Areas::new(sizes_bytes.into_iter());
        let file = areas.create(7).unwrap();
        ([0, 1].map(|index| Arc::new(Arena::map(&file, 7, &areas, index).unwrap())), file)
    }

    #[test]
    fn only_whole_ranges_of_the_own_area_have_an_offset() {
        let ([first, second], _) = pair([page_size(), 1]);
        let Range { start, end } = first.area();
        assert_eq!(first.offset_of(start, page_size()), Some(page_size()));
        assert_eq!(first.offset_of(start.wrapping_add(1), page_size()), None);
        assert_eq!(first.offset_of(start.wrapping_sub(1), 2), None);
        assert_eq!(first.offset_of(end, 1), None);
        assert_eq!(second.address_of(2 * page_size(), page_size() + 1), None);
    }

    #[test]
    fn a_dropped_lease_frees_its_pages_while_others_map_them() {
        let (arenas, file) = pair([HUGE_PAGE_BYTES, 2 * HUGE_PAGE_BYTES]);
        let huge_pages = || fstat(&file).unwrap().st_blocks as usize * 512 / HUGE_PAGE_BYTES;
        // SAFETY: each arena gets one lease.
        let [first, second] = arenas.clone().map(|arena| unsafe { Lease::new(arena) });
        let before = huge_pages();
        drop(second);
        assert_eq!((before - huge_pages(), arenas[1].is_in_use()), (2, true));
        drop(first);
        assert_eq!((before - huge_pages(), arenas[1].is_in_use()), (3, false));
    }

    #[test]
    fn another_file_is_refused() {
        let areas = Areas::new([10, 10].into_iter());
        let file = areas.create(7).unwrap();
        assert!(Arena::map(&file, 8, &areas, 0).is_err());
        assert!(Arena::map(&file, 7, &Areas::new([10].into_iter()), 0).is_err());
    }
}
