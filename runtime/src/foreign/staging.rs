//! A caller's typed buffer, as the bytes that schedules move.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::slice::from_raw_parts;

use mpi::ffi::MPI_Datatype;

use super::{Blocks, Data};
use crate::network::mpi::Datatype;

/// A buffer that is used where it is if its types are plain, and through a packed copy otherwise.
pub struct Staged {
    address: *mut c_void,
    bytes: usize,
    /// Where each rank's block lies in the bytes, if blocks vary.
    ranges: Vec<Range<usize>>,
    /// What has to be packed, in order; nothing if the buffer is plain.
    pieces: Vec<Piece>,
    packed: Vec<MaybeUninit<u8>>,
}

/// Consecutive items of one type.
#[derive(Clone, Copy)]
struct Piece {
    /// The bytes from the buffer's address to the first item.
    displacement: isize,
    count: usize,
    datatype: Datatype,
}

impl Staged {
    /// `None` if a count is negative or a datatype is null.
    ///
    /// # Safety
    /// The datatypes are committed, and the arrays have an element for each of `ranks`.
    #[inline]
    pub unsafe fn new(Data { address, blocks }: Data, ranks: usize) -> Option<Self> {
        let mut staged = Self { address, bytes: 0, ranges: vec![], pieces: vec![], packed: vec![] };
        // SAFETY: the same contract.
        unsafe {
            let whole = match blocks {
                Blocks::One(count, datatype) => Piece::new(count, datatype)?,
                Blocks::Each(count, datatype) => Piece::new(count, datatype)
                    .map(|one| Piece { count: one.count * ranks, ..one })?,
                _ => return Some(staged.place(Piece::list(blocks, ranks)?)),
            };
            staged.bytes = whole.bytes();
            staged.pieces.extend((!whole.datatype.is_plain).then_some(whole));
        }
        Some(staged)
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

    fn place(mut self, pieces: Vec<Piece>) -> Self {
        if pieces.iter().all(|piece| piece.datatype.is_plain) {
            // An empty block's displacement may be anything.
            let start = |piece: &Piece| (piece.bytes() > 0).then_some(piece.displacement);
            let lowest = pieces.iter().filter_map(start).min().unwrap_or(0);
            self.address = self.address.wrapping_byte_offset(lowest);
            let mut end = 0;
            self.ranges.extend(pieces.iter().map(|piece| {
                let start = start(piece).map_or(end, |start| start.abs_diff(lowest));
                end = start + piece.bytes();
                start..end
            }));
        } else {
            self.ranges = crate::packed(pieces.iter().map(Piece::bytes));
            self.pieces = pieces;
        }
        self.bytes = self.ranges.iter().map(|range| range.end).max().unwrap_or(0);
        self
    }
}

/// The safety of these is that of [`Staged::new`].
impl Piece {
    #[inline]
    unsafe fn new(count: c_int, handle: MPI_Datatype) -> Option<Self> {
        let datatype = match count {
            // The type of no items is never looked at, and may be anything.
            0 => Datatype::bytes(),
            // SAFETY: see above.
            _ => unsafe { Datatype::new(handle)? },
        };
        Some(Self { displacement: 0, count: count.try_into().ok()?, datatype })
    }

    /// One piece for each rank.
    unsafe fn list(blocks: Blocks, ranks: usize) -> Option<Vec<Self>> {
        // SAFETY: see above.
        unsafe {
            let each = |array: *const c_int| {
                (!array.is_null()).then(|| from_raw_parts(array, ranks).iter().copied())
            };
            match blocks {
                Blocks::Packed(counts, handle) => {
                    let mut end = 0;
                    let next = |count| {
                        let piece = Self { displacement: end, ..Self::new(count, handle)? };
                        end += piece.count as isize * piece.datatype.extent;
                        Some(piece)
                    };
                    each(counts)?.map(next).collect()
                }
                Blocks::Placed(counts, displacements, handle) => {
                    let place = |(count, items)| {
                        Self::new(count, handle).map(|it| Self {
                            displacement: items as isize * it.datatype.extent,
                            ..it
                        })
                    };
                    each(counts)?.zip(each(displacements)?).map(place).collect()
                }
                Blocks::Mixed(counts, displacements, handles) if !handles.is_null() => {
                    let place = |((count, bytes), &handle)| {
                        Some(Self { displacement: bytes as isize, ..Self::new(count, handle)? })
                    };
                    each(counts)?
                        .zip(each(displacements)?)
                        .zip(from_raw_parts(handles, ranks))
                        .map(place)
                        .collect()
                }
                _ => None,
            }
        }
    }

    #[inline]
    fn bytes(&self) -> usize {
        self.count * self.datatype.size
    }
}
