//! A caller's buffer, as the bytes that schedules move.

use std::ops::Range;

use mpi::ffi::MPI_Datatype;
use smallvec::SmallVec;

use super::admission::{Admission, Side};
use super::flatten::Datatype;
use super::{Array, Blocks, Data, element};
use crate::datatype::TypeMap;
use crate::op::Scalar;
use crate::operation::{is_missing, overlap};

/// A buffer. It is *plain* if each block is one run, and else *typed*: its bytes are then the packed
/// ones of its map. Either is used where it is, unless it has been [detached](super::detached).
#[derive(Default)]
pub struct Buffer {
    pub address: *mut u8,
    pub bytes: usize,
    /// Where each rank's block lies in the bytes, if blocks vary.
    pub ranges: SmallVec<[Range<usize>; 4]>,
    pub map: Option<TypeMap>,
    /// Whether it has a derived type whose handle may be reused unnoticed.
    pub has_passing_type: bool,
}

/// What the description of a buffer depends on, besides the buffer.
#[derive(Clone, Copy)]
pub struct Reader {
    pub rank: usize,
    pub ranks: usize,
    pub admission: Admission,
    pub side: Side,
}

impl Buffer {
    /// Makes an empty one stand for `data`. `None` if the library would refuse a count, a datatype
    /// or the address.
    ///
    /// # Safety
    /// The library could take or refuse the datatypes, and the arrays have an element for each rank.
    #[inline(always)]
    pub unsafe fn describe(&mut self, data: &Data, reader: &Reader) -> Option<()> {
        self.address = data.address.cast();
        // SAFETY: the same contract.
        unsafe {
            let (count, handle, copies) = match data.blocks {
                Blocks::One(count, handle) => (count, handle, 1),
                Blocks::Each(count, handle) => (count, handle, reader.ranks),
                Blocks::OwnOf(counts, handle) => (counts.get(reader.rank)?, handle, 1),
                blocks => return self.describe_blocks(&blocks, reader),
            };
            let count = usize::try_from(count).ok()?;
            match Scalar::of(handle) {
                Some(scalar) => self.cover(TypeMap::run(scalar.bytes() * count * copies)),
                None => self.describe_items(handle, count * copies, reader),
            }
        }
    }

    /// Whether the two may reach into each other.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.bytes > 0 && other.bytes > 0 && {
            let ((a, a_bytes), (b, b_bytes)) = (self.reach(), other.reach());
            overlap([a, b], [a_bytes, b_bytes])
        }
    }

    /// Shortens the block of `rank`, or the only one, to at most `bytes`.
    #[inline]
    pub fn limit_block(&mut self, rank: usize, bytes: usize) {
        match self.ranges.get_mut(rank) {
            Some(block) => block.end = block.end.min(block.start + bytes),
            None => self.bytes = self.bytes.min(bytes),
        }
    }

    /// The length of the block of `rank`, or of the only one.
    #[inline]
    pub fn block_bytes(&self, rank: usize) -> usize {
        self.ranges.get(rank).map_or(self.bytes, Range::len)
    }

    /// Its lowest address, and the bytes from there to its highest.
    #[inline]
    pub fn reach(&self) -> (*mut u8, usize) {
        let reach = self.map.as_ref().map_or(0..self.bytes as isize, TypeMap::reach);
        (self.address.wrapping_offset(reach.start), reach.len())
    }

    #[inline(always)]
    fn cover(&mut self, whole: TypeMap) -> Option<()> {
        self.bytes = whole.bytes();
        match whole.run_start() {
            Some(start) => self.address = self.address.wrapping_offset(start),
            None => self.map = Some(whole),
        }
        (self.map.is_some() || !is_missing(self.address, self.bytes)).then_some(())
    }

    /// The safety of these is that of [`Self::describe`].
    #[inline(never)]
    unsafe fn describe_items(
        &mut self,
        handle: MPI_Datatype,
        count: usize,
        reader: &Reader,
    ) -> Option<()> {
        // SAFETY: see above.
        let datatype = unsafe { reader.admission.admit(handle, count, reader.side)? };
        self.has_passing_type = !datatype.lasts;
        self.cover(datatype.map.repeated(count, datatype.extent))
    }

    #[inline(never)]
    unsafe fn describe_blocks(&mut self, blocks: &Blocks, reader: &Reader) -> Option<()> {
        // SAFETY: see above.
        unsafe {
            // The usual case has a loop of its own.
            if let &Blocks::Placed(Array::Ints(counts), Array::Ints(places), handle) = blocks
                && let Some(item_bytes) = Scalar::of(handle).map(Scalar::bytes)
                && !(counts.is_null() || places.is_null())
            {
                return self.place(reader.ranks, |rank| {
                    let count = usize::try_from(*counts.add(rank)).ok()?;
                    Some((*places.add(rank) as isize * item_bytes as isize, count * item_bytes))
                });
            }
            self.describe_any_blocks(blocks, reader)
        }
    }

    #[inline(never)]
    unsafe fn describe_any_blocks(&mut self, blocks: &Blocks, reader: &Reader) -> Option<()> {
        let mut maps = SmallVec::new();
        // SAFETY: see above.
        self.has_passing_type = !unsafe { list_blocks(blocks, reader, &mut maps)? };
        // Schedules reduce across packed blocks, so no gap may lie between those.
        let is_seamless = || {
            let reaches = maps.iter().filter(|map| map.bytes() > 0).map(TypeMap::reach);
            reaches.is_sorted_by(|earlier, later| earlier.end == later.start)
        };
        if maps.iter().all(|map| map.run_start().is_some())
            && (!matches!(blocks, Blocks::Packed(..)) || is_seamless())
        {
            return self
                .place(maps.len(), |rank| Some((maps[rank].run_start()?, maps[rank].bytes())));
        }
        let next =
            |end: &mut usize, map: &TypeMap| Some(std::mem::replace(end, *end + map.bytes())..*end);
        self.ranges.extend(maps.iter().scan(0, next));
        self.cover(TypeMap::list(maps.drain(..)))
    }

    /// Makes this plain, with the start and the length that `block` gives for each rank.
    #[inline]
    fn place(
        &mut self,
        ranks: usize,
        block: impl Fn(usize) -> Option<(isize, usize)>,
    ) -> Option<()> {
        let mut lowest = isize::MAX;
        for rank in 0..ranks {
            let (start, bytes) = block(rank)?;
            lowest = if bytes > 0 { lowest.min(start) } else { lowest };
        }
        let (mut end, mut last_end) = (0, 0);
        self.ranges.extend((0..ranks).map(|rank| {
            let (start, bytes) = block(rank).unwrap_or_default();
            // An empty block's displacement may be anything.
            let start = if bytes > 0 { start.abs_diff(lowest) } else { end };
            end = start + bytes;
            last_end = last_end.max(end);
            start..end
        }));
        self.bytes = last_end;
        self.address = self.address.wrapping_offset(if self.bytes > 0 { lowest } else { 0 });
        (!is_missing(self.address, self.bytes)).then_some(())
    }
}

/// Adds the map of each rank's block, and says whether all the types last. The safety is that of [`Buffer::describe`].
#[inline]
unsafe fn list_blocks(
    &blocks: &Blocks,
    reader: &Reader,
    maps: &mut SmallVec<[TypeMap; 4]>,
) -> Option<bool> {
    let (counts, places): (Array, _) = match blocks {
        Blocks::Packed(counts, _) => (counts, None),
        Blocks::Placed(counts, places, _) | Blocks::Mixed(counts, places, _) => {
            (counts, Some(places))
        }
        _ => return None,
    };
    let (mut items, mut all_last, mut last) = (0, true, None::<(_, Datatype)>);
    maps.reserve(reader.ranks);
    for rank in 0..reader.ranks {
        // SAFETY: see above.
        unsafe {
            let (handle, is_mixed) = match blocks {
                Blocks::Mixed(.., handles) => (element(handles, rank)?, true),
                Blocks::Packed(_, handle) | Blocks::Placed(.., handle) => (handle, false),
                _ => return None,
            };
            let (count, place) =
                (counts.get(rank)?, places.map_or(Some(items), |places| places.get(rank))?);
            items += count;
            let count = usize::try_from(count).ok()?;
            // The library is asked again only when the type changes. That of no items may be unknown.
            if last.as_ref().is_none_or(|(known, _)| *known != handle) {
                let datatype = reader.admission.admit(handle, count, reader.side)?;
                all_last &= datatype.lasts;
                last = (count > 0).then_some((handle, datatype));
            }
            let block = |(_, datatype): &(_, Datatype)| {
                let unit = if is_mixed { 1 } else { datatype.extent };
                datatype.times(count).shifted((place as isize).wrapping_mul(unit))
            };
            maps.push(last.as_ref().filter(|_| count > 0).map(block).unwrap_or_default());
        }
    }
    Some(all_last)
}
