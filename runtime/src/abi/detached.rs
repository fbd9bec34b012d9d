//! Plain copies that stand in for buffers which collsel cannot use where they are.

use std::mem::MaybeUninit;
use std::ops::Range;

use mpi::ffi::MPI_Comm;

use super::buffer::Buffer;
use crate::datatype::TypeMap;
use crate::pmpi::copy_by_library;

/// A copy, and the buffer that it stands for.
pub struct Detached {
    address: *mut u8,
    map: TypeMap,
    /// The memory, which is reached only through `start`.
    _copy: Vec<MaybeUninit<u8>>,
    start: *mut u8,
    /// If only the library may touch the buffer: a communicator of this rank alone.
    by_library: Option<MPI_Comm>,
}

impl Detached {
    /// Makes `buffer` a plain copy with its blocks back to back, whose memory is not touched yet.
    pub fn new(buffer: &mut Buffer, by_library: Option<MPI_Comm>) -> Self {
        let run = |range: &Range<usize>| TypeMap::run(range.len()).shifted(range.start as isize);
        let map = buffer.map.take().unwrap_or_else(|| match buffer.ranges.is_empty() {
            true => TypeMap::run(buffer.bytes),
            false => TypeMap::list(buffer.ranges.iter().map(run)),
        });
        buffer.ranges.iter_mut().fold(0, |start, range| {
            *range = start..start + range.len();
            range.end
        });
        let mut copy = Vec::<MaybeUninit<u8>>::with_capacity(map.bytes());
        let start = copy.as_mut_ptr().cast();
        let address = std::mem::replace(&mut buffer.address, start);
        buffer.bytes = map.bytes();
        Self { address, map, _copy: copy, start, by_library }
    }

    /// Fills the copy from the buffer.
    ///
    /// # Safety
    /// The buffer is as it was described, and no call is using the copy.
    pub unsafe fn read(&self) {
        let whole = TypeMap::run(self.map.bytes());
        // SAFETY: the same contract, and the copy has room for the packed bytes.
        unsafe {
            match self.by_library {
                Some(alone) => {
                    copy_by_library([(self.address, &self.map), (self.start, &whole)], alone)
                }
                None => self.map.pack(self.address, 0, self.start, whole.bytes()),
            }
        }
    }

    /// Writes the copy back.
    ///
    /// # Safety
    /// As for [`Self::read`].
    pub unsafe fn write(&self) {
        let whole = TypeMap::run(self.map.bytes());
        // SAFETY: as above.
        unsafe {
            match self.by_library {
                Some(alone) => {
                    copy_by_library([(self.start, &whole), (self.address, &self.map)], alone)
                }
                None => self.map.unpack(self.address, 0, self.start, whole.bytes()),
            }
        }
    }
}
