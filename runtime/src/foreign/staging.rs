//! A caller's typed buffer, as the bytes that schedules move.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;

use super::{Blocks, Data};
use crate::network::mpi::Datatype;

/// A buffer that is used where it is if its type is plain, and through a packed copy otherwise.
pub struct Staged {
    address: *mut c_void,
    datatype: Datatype,
    bytes: usize,
    /// Where each rank's block lies in the bytes, if the blocks were placed.
    ranges: Vec<Range<usize>>,
    /// Each of those blocks' displacement from `address`, in bytes.
    displacements: Vec<isize>,
    packed: Vec<MaybeUninit<u8>>,
}

impl Staged {
    /// # Safety
    /// The datatype is committed.
    #[inline]
    pub unsafe fn new(
        Data { address, datatype, blocks }: Data<'_>,
        ranks: usize,
    ) -> Result<Self, String> {
        // SAFETY: the same contract.
        let datatype = unsafe { Datatype::new(datatype) };
        let mut staged = Self {
            address,
            datatype,
            bytes: 0,
            ranges: vec![],
            displacements: vec![],
            packed: vec![],
        };
        match blocks {
            Blocks::One(count) => staged.bytes = staged.bytes_of(count)?,
            Blocks::Each(count) => staged.bytes = staged.bytes_of(count)? * ranks,
            Blocks::Placed(counts, displacements) => staged.place(counts, displacements)?,
        }
        Ok(staged)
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
        self.datatype.is_plain
    }

    /// The bytes of a plain buffer.
    #[inline]
    pub fn start(&self) -> *mut u8 {
        self.address.cast()
    }

    /// The bytes of any buffer. They hold its data only if they are to be `read`.
    ///
    /// # Safety
    /// The buffer is as it was described.
    pub unsafe fn prepare(&mut self, read: bool) -> *mut u8 {
        if self.is_plain() {
            return self.start();
        }
        self.packed = Vec::with_capacity(self.bytes);
        if read {
            // SAFETY: the same contract.
            unsafe { self.convert(false) };
        }
        self.packed.as_mut_ptr().cast()
    }

    /// Puts what was written to the prepared bytes where the caller wants it.
    ///
    /// # Safety
    /// The buffer is as it was described, and all its blocks have been written.
    pub unsafe fn unpack(&mut self) {
        if !self.is_plain() {
            // SAFETY: the same contract.
            unsafe { self.convert(true) };
        }
    }

    unsafe fn convert(&mut self, unpack: bool) {
        let whole = self.ranges.is_empty().then_some((0..self.bytes, 0));
        let placed = self.ranges.iter().cloned().zip(self.displacements.iter().copied());
        for (range, displacement) in placed.chain(whole).filter(|(range, _)| !range.is_empty()) {
            let items = self.address.wrapping_byte_offset(displacement);
            let packed = self.packed.as_mut_ptr().cast::<u8>().wrapping_add(range.start);
            // SAFETY: the block is the caller's, and its range lies within the packed bytes.
            unsafe {
                self.datatype.convert(items, range.len() / self.datatype.size, packed, unpack)
            };
        }
    }

    fn place(&mut self, counts: &[c_int], displacements: &[c_int]) -> Result<(), String> {
        let lengths =
            counts.iter().map(|&count| self.bytes_of(count)).collect::<Result<Vec<_>, _>>()?;
        // An empty block's displacement may be anything.
        let displacement = |(&bytes, &items): (&usize, &c_int)| {
            if bytes == 0 { 0 } else { items as isize * self.datatype.extent }
        };
        self.displacements = lengths.iter().zip(displacements).map(displacement).collect();
        self.ranges = if self.is_plain() {
            let lowest = self.displacements.iter().fold(0, |lowest, &it| it.min(lowest));
            self.address = self.address.wrapping_byte_offset(lowest);
            let starts = self.displacements.iter().map(|it| it.abs_diff(lowest));
            starts.zip(lengths).map(|(start, bytes)| start..start + bytes).collect()
        } else {
            crate::packed(lengths)
        };
        self.bytes = self.ranges.iter().map(|range| range.end).max().unwrap_or(0);
        Ok(())
    }

    #[inline]
    fn bytes_of(&self, count: c_int) -> Result<usize, String> {
        let count = usize::try_from(count).map_err(|_| format!("the count {count} is negative"))?;
        Ok(count * self.datatype.size)
    }
}
