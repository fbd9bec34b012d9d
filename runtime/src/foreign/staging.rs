//! A caller's typed buffer, as the bytes that schedules move.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;

use mpi::ffi::MPI_Datatype;

use super::{Blocks, Count, Data, element};
use crate::buffer::back_to_back;
use crate::call::overlapping;
use crate::network::mpi::{Admission, Datatype, Leniency};

/// A buffer that is used where it is if its types are plain, and through a packed copy otherwise.
#[derive(Default)]
pub struct Staged {
    address: *mut c_void,
    bytes: usize,
    /// Where each rank's block lies in the bytes, if blocks vary.
    ranges: Vec<Range<usize>>,
    /// What has to be packed, in order; nothing if the buffer is plain.
    pieces: Vec<Piece>,
    packed: Vec<MaybeUninit<u8>>,
    /// Whether it is packed even if its types are plain.
    is_detached: bool,
}

// SAFETY: between calls it is cleared, and points at nothing but its own memory.
unsafe impl Send for Staged {}

/// Consecutive items of one type.
#[derive(Clone, Copy)]
struct Piece {
    /// The bytes from the buffer's address to the first item.
    displacement: isize,
    count: usize,
    datatype: Datatype,
}

/// What the description of a buffer depends on, besides the buffer.
#[derive(Clone, Copy)]
pub struct Setting {
    pub ranks: usize,
    pub admission: Admission,
    pub leniency: Leniency,
}

impl Staged {
    /// Makes a cleared buffer stand for `data`. `None` if the library would refuse a count, a
    /// datatype or the address.
    ///
    /// # Safety
    /// The library could take or refuse the datatypes, and the arrays have an element for each rank.
    pub unsafe fn describe(
        &mut self,
        Data { address, blocks }: Data,
        setting: Setting,
    ) -> Option<()> {
        self.address = address;
        // SAFETY: the same contract.
        unsafe {
            match blocks {
                Blocks::One(count, datatype) => self.cover(Piece::new(count, datatype, setting)?),
                Blocks::Each(count, datatype) => {
                    let one = Piece::new(count, datatype, setting)?;
                    self.cover(Piece { count: one.count * setting.ranks, ..one });
                }
                _ => {
                    Piece::list(blocks, setting, &mut self.pieces)?;
                    self.place();
                }
            }
        }
        (!self.is_plain() || !is_missing(self.start(), self.bytes)).then_some(())
    }

    /// Has a plain buffer go through a packed copy after all.
    ///
    /// # Safety
    /// It was described as `data`.
    pub unsafe fn detach(&mut self, data: Data, setting: Setting) -> Option<()> {
        self.clear();
        self.is_detached = true;
        // SAFETY: the same contract.
        unsafe { self.describe(data, setting) }
    }

    /// Whether some of its blocks share a byte.
    pub fn has_overlapping_blocks(&self) -> bool {
        overlapping(&self.ranges).is_some()
    }

    /// Shortens the block of `rank`, or the only one, to at most `bytes`.
    pub fn limit_block(&mut self, rank: usize, bytes: usize) {
        match self.ranges.get_mut(rank) {
            Some(block) => block.end = block.end.min(block.start + bytes),
            None => self.bytes = self.bytes.min(bytes),
        }
    }

    /// The length of the block of `rank`, or of the only one.
    pub fn block_bytes(&self, rank: usize) -> usize {
        self.ranges.get(rank).map_or(self.bytes, Range::len)
    }

    /// Whether two plain buffers reach into each other.
    pub fn overlaps(&self, other: &Self) -> bool {
        let (starts, bytes) = ([self.start(), other.start()], [self.bytes, other.bytes]);
        self.is_plain() && other.is_plain() && overlap(starts, bytes)
    }

    /// Makes it stand for no buffer. The lists keep their memory for the next call.
    pub fn clear(&mut self) {
        (self.address, self.bytes, self.packed) = (std::ptr::null_mut(), 0, Vec::new());
        self.is_detached = false;
        self.ranges.clear();
        self.pieces.clear();
    }

    #[inline]
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    #[inline]
    pub fn ranges(&self) -> &[Range<usize>] {
        &self.ranges
    }

    #[inline]
    pub fn is_plain(&self) -> bool {
        self.pieces.is_empty()
    }

    /// The bytes, once they are prepared.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        if self.is_plain() { self.address.cast() } else { self.packed.as_ptr().cast_mut().cast() }
    }

    /// Makes room for the bytes, which hold the buffer's data only if they are to be `read`.
    ///
    /// # Safety
    /// The buffer is as it was described.
    pub unsafe fn prepare(&mut self, read: bool) {
        self.packed = Vec::with_capacity(if self.is_plain() { 0 } else { self.bytes });
        if read {
            // SAFETY: the same contract.
            unsafe { self.convert(false) };
        }
    }

    /// Copies between the caller's buffer and the prepared bytes: back, if it is to `unpack`.
    ///
    /// # Safety
    /// The buffer is as it was described, and has been prepared.
    pub unsafe fn convert(&mut self, unpack: bool) {
        let mut packed = self.packed.as_mut_ptr().cast::<u8>();
        for piece in &self.pieces {
            let items = self.address.wrapping_byte_offset(piece.displacement);
            // SAFETY: the piece is the caller's, and the packed bytes hold all pieces in order.
            unsafe { piece.datatype.convert(items, piece.count, packed, unpack) };
            packed = packed.wrapping_add(piece.bytes());
        }
    }

    /// Takes the length of a buffer that is one piece.
    fn cover(&mut self, whole: Piece) {
        self.bytes = whole.bytes();
        self.pieces.extend((self.is_detached || !whole.datatype.is_plain).then_some(whole));
    }

    /// Gives each piece its range: where it lies if all are plain, and back to back otherwise.
    fn place(&mut self) {
        if !self.is_detached && self.pieces.iter().all(|piece| piece.datatype.is_plain) {
            // An empty block's displacement may be anything.
            let start = |piece: &Piece| (piece.bytes() > 0).then_some(piece.displacement);
            let lowest = self.pieces.iter().filter_map(start).min().unwrap_or(0);
            self.address = self.address.wrapping_byte_offset(lowest);
            let mut end = 0;
            self.ranges.extend(self.pieces.drain(..).map(|piece| {
                let start = start(&piece).map_or(end, |start| start.abs_diff(lowest));
                end = start + piece.bytes();
                start..end
            }));
        } else {
            self.ranges.extend(back_to_back(self.pieces.iter().map(Piece::bytes)));
        }
        self.bytes = self.ranges.iter().map(|range| range.end).max().unwrap_or(0);
    }
}

/// Whether two stretches of memory share a byte.
#[inline(always)]
pub fn overlap([a, b]: [*mut u8; 2], [a_bytes, b_bytes]: [usize; 2]) -> bool {
    a.addr().wrapping_sub(b.addr()) < b_bytes || b.addr().wrapping_sub(a.addr()) < a_bytes
}

/// Whether a plain buffer has data but no address.
#[inline(always)]
pub fn is_missing(start: *mut u8, bytes: usize) -> bool {
    start.is_null() && bytes > 0
}

/// The safety of these is that of [`Staged::describe`].
impl Piece {
    #[inline]
    unsafe fn new(count: Count, handle: MPI_Datatype, setting: Setting) -> Option<Self> {
        let count = count.try_into().ok()?;
        // SAFETY: see above.
        let datatype = unsafe { setting.admission.admit(handle, count, setting.leniency)? };
        let datatype = if count == 0 { Datatype::bytes() } else { datatype };
        Some(Self { displacement: 0, count, datatype })
    }

    /// Adds one piece for each rank to `pieces`.
    unsafe fn list(blocks: Blocks, setting: Setting, pieces: &mut Vec<Self>) -> Option<()> {
        // The library is asked again only when the type changes.
        let (mut end, mut last) = (0, None);
        let mut new = |count: Count, handle| {
            let piece = match last {
                Some((known, piece)) if known == handle && count > 0 => {
                    Self { count: count as usize, ..piece }
                }
                Some((known, _)) if known == handle && count == 0 => {
                    Self { displacement: 0, count: 0, datatype: Datatype::bytes() }
                }
                // SAFETY: see above.
                _ => unsafe { Self::new(count, handle, setting)? },
            };
            last = if count > 0 { Some((handle, piece)) } else { last };
            Some(piece)
        };
        for rank in 0..setting.ranks {
            // SAFETY: see above.
            let piece = unsafe {
                match blocks {
                    Blocks::Packed(counts, handle) => {
                        Self { displacement: end, ..new(counts.get(rank)?, handle)? }
                    }
                    Blocks::Placed(counts, displacements, handle) => {
                        let piece = new(counts.get(rank)?, handle)?;
                        let items = displacements.get(rank)? as isize;
                        Self { displacement: items.wrapping_mul(piece.datatype.extent), ..piece }
                    }
                    Blocks::Mixed(counts, displacements, handles) => Self {
                        displacement: displacements.get(rank)? as isize,
                        ..new(counts.get(rank)?, element(handles, rank)?)?
                    },
                    _ => return None,
                }
            };
            end += piece.count as isize * piece.datatype.extent;
            pieces.push(piece);
        }
        Some(())
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.count * self.datatype.size
    }
}
