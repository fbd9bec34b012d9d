//! A node's shared memory, and where everything lies in it.
//!
//! Each rank has one area, which it allocates itself so that the pages are on its NUMA node:
//!
//! ```text
//! flags | ring from rank 0 | ring from rank 1 | ... | packet | packet | ...
//! ```

use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};

use collsel_profiles::Parameters;
use rustix::fs::{FallocateFlags, MemfdFlags, fallocate, ftruncate, memfd_create};
use rustix::mm::{Advice, MapFlags, ProtFlags, madvise, mmap, munmap};

use super::line::{LINE_BYTES, Line, WORD_BYTES};
use super::ring::Ring;
use super::stack::Packet;

/// The least that a ring message can carry, whatever `inline_bytes` says.
pub const MIN_INLINE_BYTES: usize = 256;

/// What a rank's rings may take together, unless `inline_bytes` needs more.
const RINGS_BYTES: usize = 1 << 20;
const MAX_RING_LINES: usize = 1024;
/// CPUs fetch lines in pairs, so words with different writers lie two lines apart.
const FLAG_BYTES: usize = 2 * LINE_BYTES;
const PAGE_BYTES: usize = 4096;

/// A word at the start of a rank's area.
#[derive(Clone, Copy)]
pub enum Flag {
    /// In the first area: a random number that proves that this is the node's segment.
    Identity,
    /// The top of the rank's pool.
    Pool,
    /// Not 0 once the rank has sent its last message.
    Left,
    /// In the first area: how much of the [heap](super::heap) has been taken.
    Heap,
    /// For measuring the hardware.
    Probe,
}

const FLAGS_BYTES: usize = (Flag::Probe as usize + 1) * FLAG_BYTES;

/// The sizes of a segment's parts, which follow from the rank count and the parameters.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    pub ranks: usize,
    pub packets_per_rank: usize,
    /// The most that one ring message carries.
    pub max_inline_bytes: usize,
    ring_capacity: usize,
    ring_lines: usize,
    packet_stride: usize,
}

impl Geometry {
    pub fn new(ranks: usize, parameters: &Parameters) -> Self {
        let max_inline_bytes = parameters.inline_bytes.max(MIN_INLINE_BYTES);
        let longest = lines_for(max_inline_bytes) as usize;
        let affordable = (RINGS_BYTES / LINE_BYTES / ranks).clamp(1, MAX_RING_LINES);
        let ring_capacity = (1 << affordable.ilog2()).max((2 * longest).next_power_of_two());
        Self {
            ranks,
            packets_per_rank: parameters.reserve_packets + parameters.pool_packets,
            max_inline_bytes,
            ring_capacity,
            ring_lines: ring_capacity + longest.next_multiple_of(2),
            packet_stride: FLAG_BYTES + parameters.packet_bytes.next_multiple_of(FLAG_BYTES),
        }
    }

    /// The size of one rank's area.
    pub fn area_bytes(&self) -> usize {
        self.packet_offset(self.packets_per_rank).next_multiple_of(PAGE_BYTES)
    }

    pub fn segment_bytes(&self) -> usize {
        self.ranks * self.area_bytes()
    }

    fn ring_offset(&self, from: usize) -> usize {
        FLAGS_BYTES + from * (FLAG_BYTES + self.ring_lines * LINE_BYTES)
    }

    fn packet_offset(&self, index: usize) -> usize {
        self.ring_offset(self.ranks) + index * self.packet_stride
    }
}

/// How many lines a ring message of `bytes` takes.
#[inline]
pub fn lines_for(bytes: usize) -> u32 {
    (WORD_BYTES + bytes).div_ceil(LINE_BYTES) as u32
}

/// A file with no name and no memory yet. `label` shows in the list of a process's mappings.
pub fn anonymous_file(label: &str, bytes: usize) -> io::Result<OwnedFd> {
    collsel_system::memory::check_file_size(bytes as u64)?;
    let file = memfd_create(label, MemfdFlags::CLOEXEC)?;
    ftruncate(&file, bytes as u64)?;
    Ok(file)
}

/// This process's mapping of the segment.
///
/// The `'static` references that it hands out last only as long as it does. They never leave the
/// `shm` module, whose types keep the segment next to them.
pub struct Segment {
    base: *mut u8,
    pub geometry: Geometry,
    /// Where each packet's link word lies; its data follows.
    packet_offsets: Box<[usize]>,
}

// SAFETY: the mapping belongs to no thread, and is shared only through atomic protocols.
unsafe impl Send for Segment {}
// SAFETY: as above.
unsafe impl Sync for Segment {}

impl Segment {
    /// Maps `file`, and allocates the area of `rank`: a lack of memory is then an error here,
    /// rather than a signal at the first touch.
    pub fn map(file: BorrowedFd<'_>, geometry: Geometry, rank: usize) -> io::Result<Self> {
        let (area, bytes) = (geometry.area_bytes(), geometry.segment_bytes());
        if rustix::fs::fstat(file)?.st_size != bytes as i64 {
            return Err(io::Error::other("the segment has the wrong size"));
        }
        fallocate(file, FallocateFlags::empty(), (rank * area) as u64, area as u64)?;
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new mapping, at an address that the kernel chooses, aliases nothing.
        let base = unsafe { mmap(std::ptr::null_mut(), bytes, access, MapFlags::SHARED, file, 0)? };
        let packets_of = |owner: usize| {
            (0..geometry.packets_per_rank).map(move |i| owner * area + geometry.packet_offset(i))
        };
        let packet_offsets = (0..geometry.ranks).flat_map(packets_of).collect();
        Ok(Self { base: base.cast(), geometry, packet_offsets })
    }

    pub fn flag(&self, rank: usize, flag: Flag) -> &'static Line {
        &self.lines(rank * self.geometry.area_bytes() + flag as usize * FLAG_BYTES, 1)[0]
    }

    pub fn ring(&self, from: usize, to: usize) -> Ring<Line> {
        let start = to * self.geometry.area_bytes() + self.geometry.ring_offset(from);
        Ring {
            capacity: self.geometry.ring_capacity as u32,
            receipt: &self.lines(start, 1)[0],
            lines: self.lines(start + FLAG_BYTES, self.geometry.ring_lines),
        }
    }

    /// The word that chains `packet` into a pool.
    pub fn link(&self, packet: Packet) -> &'static Line {
        &self.lines(self.packet_offsets[packet as usize], 1)[0]
    }

    /// The start of the `packet_bytes` that `packet` holds.
    #[inline]
    pub fn data(&self, packet: Packet) -> *mut u8 {
        self.base.wrapping_add(self.packet_offsets[packet as usize] + FLAG_BYTES)
    }

    /// Maps the pages of the first `packets` of `rank` now. Else each would cost its first writer
    /// a page fault, which takes as long as ten short calls.
    pub fn populate(&self, rank: usize, packets: usize) {
        let [start, end] = [0, packets]
            .map(|it| rank * self.geometry.area_bytes() + self.geometry.packet_offset(it));
        let start = start - start % rustix::param::page_size();
        // SAFETY: the pages are in the mapping. The advice changes no contents, so a kernel may refuse it.
        _ = unsafe {
            madvise(self.base.add(start).cast(), end - start, Advice::LinuxPopulateWrite)
        };
    }

    fn lines(&self, offset: usize, count: usize) -> &'static [Line] {
        assert!(offset + count * LINE_BYTES <= self.geometry.segment_bytes());
        // SAFETY: the lines are in the mapping, every offset is a multiple of a line, and any
        // bytes make a valid line. The type's doc covers the lifetime.
        unsafe { std::slice::from_raw_parts(self.base.add(offset).cast(), count) }
    }
}

impl Drop for Segment {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `map` made, and its users are dropped with it.
        unsafe { munmap(self.base.cast(), self.geometry.segment_bytes()) }
            .expect("a whole mapping");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_takes_under_4_mib_by_default() {
        for ranks in 2..=256 {
            assert!(Geometry::new(ranks, &Parameters::default()).area_bytes() < 4 << 20, "{ranks}");
        }
    }
}
