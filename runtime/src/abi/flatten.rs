//! From one of MPI's datatypes to its runs and strides.

use std::ffi::c_int;
use std::ops::Range;

use mpi::ffi::MPI_Datatype;
use smallvec::{SmallVec, smallvec};

use super::Count;
use super::contents::{Combiner, Contents};
use crate::datatype::TypeMap;
use crate::op::Scalar;
use crate::pmpi::{checked, returned};

unsafe extern "C" {
    safe static COLLSEL_ORDER_C: c_int;
    /// By blocks, cyclic, and the default block length.
    safe static COLLSEL_DISTRIBUTIONS: [c_int; 3];
}

/// A datatype, flattened.
#[derive(Clone, Default)]
pub struct Datatype {
    /// One item.
    pub map: TypeMap,
    /// The distance from one item to the next.
    pub extent: isize,
    /// Whether its handle means this type until the generation of types changes.
    pub lasts: bool,
}

impl Datatype {
    /// `None` unless it is one of those that collsel can reduce.
    #[inline]
    pub fn predefined(handle: MPI_Datatype) -> Option<Self> {
        Scalar::of(handle).map(Scalar::bytes).map(|bytes| Self {
            map: TypeMap::run(bytes),
            extent: bytes as isize,
            lasts: true,
        })
    }

    /// `count` consecutive items.
    #[inline]
    pub fn times(&self, count: usize) -> TypeMap {
        self.map.clone().repeated(count, self.extent)
    }

    /// # Safety
    /// `handle` is live.
    pub unsafe fn flatten(handle: MPI_Datatype) -> Self {
        // SAFETY: the caller's handle is live, so its parts are, and each call writes what it is asked for.
        Self::predefined(handle).unwrap_or_else(|| unsafe {
            let extent = returned(|extent| checked!(PMPI_Type_get_extent_x(handle, &mut 0, extent)))
                as isize;
            match Contents::of(handle) {
                Some(contents) => {
                    let map = super::with_stack(|| derived(handle, &contents));
                    Self { map, extent, lasts: false }
                }
                None => Self { map: named(handle), extent, lasts: true },
            }
        })
    }
}

/// A predefined type. Only a pair can have a gap, before its `int`.
unsafe fn named(handle: MPI_Datatype) -> TypeMap {
    // SAFETY: the caller's handle is live, and the call writes the size.
    let (bytes, reach) = unsafe {
        let bytes = returned(|size| checked!(PMPI_Type_size_x(handle, size))) as usize;
        (bytes, true_bounds(handle).len())
    };
    match bytes.checked_sub(size_of::<c_int>()) {
        Some(first) if reach > bytes => TypeMap::list([
            TypeMap::run(first),
            TypeMap::run(bytes - first).shifted((reach - bytes + first) as isize),
        ]),
        _ => TypeMap::run(bytes),
    }
}

/// From the lowest byte of a live type to just past its highest.
unsafe fn true_bounds(handle: MPI_Datatype) -> Range<isize> {
    let (mut start, mut extent) = (0, 0);
    // SAFETY: the caller's handle is live.
    unsafe { checked!(PMPI_Type_get_true_extent_x(handle, &mut start, &mut extent)) };
    start as isize..(start + extent) as isize
}

unsafe fn derived(handle: MPI_Datatype, contents: &Contents) -> TypeMap {
    use Combiner::*;

    let Contents { combiner, numbers, types } = contents;
    let Some(&first) = types.first() else { return TypeMap::default() };
    // SAFETY: the parts are live for as long as their contents are.
    let (old, flatten) = unsafe { (Datatype::flatten(first), |handle| Datatype::flatten(handle)) };
    let (count, at) =
        (|index: usize| numbers[index] as usize, |index: usize| numbers[index] as isize);
    let unit = if matches!(combiner, Vector | Indexed | IndexedBlock) { old.extent } else { 1 };
    let blocks = || 0..count(0);
    match combiner {
        Dup | Resized => old.map,
        Contiguous => old.times(count(0)),
        Vector | Hvector => {
            let map = old.times(count(1)).repeated(count(0), at(2) * unit);
            // Open MPI takes a stride of -1 byte to mean that there are no gaps.
            // SAFETY: the caller's handle is live.
            let is_misread = at(2) * unit == -1 && unsafe { true_bounds(handle) } != map.reach();
            if is_misread { old.times(count(0) * count(1)) } else { map }
        }
        Indexed | Hindexed => TypeMap::list(
            blocks().map(|i| old.times(count(1 + i)).shifted(at(1 + count(0) + i) * unit)),
        ),
        IndexedBlock | HindexedBlock => {
            TypeMap::list(blocks().map(|i| old.times(count(1)).shifted(at(2 + i) * unit)))
        }
        Struct => {
            let mut known: SmallVec<[_; 4]> = smallvec![(first, old)];
            TypeMap::list(blocks().map(|i| {
                let mut recent = known.iter().rev().take(known.inline_size());
                let found = recent.find(|(handle, _)| *handle == types[i]).map(|it| it.1.clone());
                let part = found.unwrap_or_else(|| {
                    known.push((types[i], flatten(types[i])));
                    known[known.len() - 1].1.clone()
                });
                part.times(count(1 + i)).shifted(at(1 + count(0) + i))
            }))
        }
        Subarray => {
            let n = count(0);
            array(old, &numbers[1..][..n], numbers[1 + 3 * n], |dimension, row| {
                row.times(count(1 + n + dimension)).shifted(at(1 + 2 * n + dimension) * row.extent)
            })
        }
        Darray => {
            let n = count(2);
            let [sizes, spreads, lengths, grid] =
                std::array::from_fn(|list| &numbers[3 + list * n..][..n]);
            array(old, sizes, numbers[3 + 4 * n], |dimension, row| {
                // The grid's ranks are in C's order, whatever the array's is.
                let member =
                    numbers[1] / grid[dimension + 1..].iter().product::<Count>() % grid[dimension];
                share(
                    row,
                    sizes[dimension],
                    [spreads[dimension], lengths[dimension]],
                    member,
                    grid[dimension],
                )
            })
        }
    }
}

/// A part of an array of `element`s. `select` takes a dimension's part, given the type of one index.
fn array(
    element: Datatype,
    sizes: &[Count],
    order: Count,
    select: impl Fn(usize, &Datatype) -> TypeMap,
) -> TypeMap {
    let innermost_first =
        |step| if order == COLLSEL_ORDER_C.into() { sizes.len() - 1 - step } else { step };
    let widen = |row: Datatype, dimension| Datatype {
        map: select(dimension, &row),
        extent: row.extent * sizes[dimension] as isize,
        lasts: false,
    };
    (0..sizes.len()).map(innermost_first).fold(element, widen).map
}

/// What `member` of `members` gets of `size` rows, which are dealt out in blocks.
fn share(
    row: &Datatype,
    size: Count,
    [spread, length]: [Count; 2],
    member: Count,
    members: Count,
) -> TypeMap {
    let [by_blocks, cyclic, default] = COLLSEL_DISTRIBUTIONS.map(Count::from);
    let (length, member, members) = match () {
        () if spread != by_blocks && spread != cyclic => (size, 0, 1),
        () if length != default => (length, member, members),
        () if spread == cyclic => (1, member, members),
        () => ((size + members - 1) / members, member, members),
    };
    let (start, cycle) = (member * length, (members * length).max(1));
    let whole = ((size - start).max(0) + cycle - length) / cycle;
    let last = start + whole * cycle;
    let rows = |count: Count, from: Count| {
        row.times(count.max(0) as usize).shifted(from as isize * row.extent)
    };
    TypeMap::list([
        rows(length, start).repeated(whole as usize, cycle as isize * row.extent),
        rows(size - last, last),
    ])
}
