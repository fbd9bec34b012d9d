//! What a call is known by, so that the next one like it needs no look at its types, its operation
//! or the rules.

use mpi::ffi::MPI_Datatype;
use smallvec::SmallVec;

use super::{AbiCall, Array, Blocks, Data, element};
use crate::op::Scalar;
use crate::operation::{Signature, is_missing};

/// The contents of a call's arrays.
pub type Arrays = SmallVec<[usize; 24]>;

impl AbiCall {
    /// The call less its addresses and arrays; `None` if a count is beyond an `int`.
    #[inline(always)]
    pub(super) fn signature(&self) -> Option<Signature> {
        let short = |count| i32::try_from(count).ok().map(|count| u64::from(count as u32));
        let describe = |data: Option<Data>| match data.map(|data| data.blocks) {
            None => Some([0; 3]),
            Some(Blocks::One(count, kind)) => Some([1, short(count)?, kind.0 as u64]),
            Some(Blocks::Each(count, kind)) => Some([2, short(count)?, kind.0 as u64]),
            Some(Blocks::Placed(.., kind)) => Some([3, 0, kind.0 as u64]),
            Some(Blocks::Mixed(..)) => Some([3, 0, 0]),
            Some(Blocks::Packed(..) | Blocks::OwnOf(..)) => None,
        };
        let [input_form, input_count, input_type] = describe(self.input)?;
        let [output_form, output_count, output_type] = describe(self.output)?;
        // A reduction has one type, which leaves a word for its operation.
        let [first, second] =
            self.op.map_or([input_type, output_type], |op| [input_type | output_type, op.0 as u64]);
        Some(Signature {
            form: ((self.collective as u64) << 4 | input_form << 2 | output_form) as u16,
            words: [
                u64::from(self.root as u32),
                input_count << 32 | output_count,
                first ^ second << 1,
                second,
            ],
        })
    }

    /// The rest of the signature, unless an array is missing.
    ///
    /// # Safety
    /// Any other has an element for each of `ranks`.
    #[inline(always)]
    pub(super) unsafe fn arrays(&self, ranks: usize, all: &mut Arrays) -> Option<()> {
        let mut add = |counts: Array, places: Array, types: Option<*const MPI_Datatype>| {
            (0..ranks).try_for_each(|rank| {
                // SAFETY: the same contract.
                let (count, place, kind) = unsafe {
                    let kind = types.map_or(Some(0), |it| Some(element(it, rank)?.0 as usize));
                    (counts.get(rank)?, places.get(rank)?, kind?)
                };
                all.extend_from_slice(&[count as usize, place as usize, kind]);
                Some(())
            })
        };
        for data in [self.input, self.output] {
            match data.map(|data| data.blocks) {
                Some(Blocks::Placed(counts, places, _)) => add(counts, places, None)?,
                Some(Blocks::Mixed(counts, places, types)) => add(counts, places, Some(types))?,
                _ => {}
            }
        }
        Some(())
    }

    /// The longest block, if each buffer has one predefined type and the call is surely valid. A call
    /// that the library refuses is never counted, since other ranks need not make it.
    ///
    /// # Safety
    /// An array is null, or has an element for each of `ranks`.
    #[inline(always)]
    pub(super) unsafe fn longest_plain_bytes(&self, rank: usize, ranks: usize) -> Option<usize> {
        self.is_well_formed(rank, ranks).then_some(())?;
        let longest = |data: Option<Data>| {
            let Some(Data { address, blocks }) = data else { return Some(0) };
            let (count, kind) = match blocks {
                Blocks::One(count, kind) => (count as usize, kind),
                // SAFETY: the same contract.
                Blocks::Placed(counts, places, kind) => unsafe {
                    let longer = |most: usize, rank| Some(most.max(counts.get(rank)? as usize));
                    places.get(0).and((0..ranks).try_fold(0, longer)).zip(Some(kind))?
                },
                _ => return None,
            };
            // A negative count has become a huge one.
            let bytes = count.checked_mul(Scalar::of(kind)?.bytes())?;
            (bytes <= isize::MAX as usize && !is_missing(address.cast(), bytes)).then_some(bytes)
        };
        Some(longest(self.input)?.max(longest(self.output)?))
    }

    /// Whether each buffer has one type, and that is predefined.
    #[inline(always)]
    pub(super) fn has_predefined_types(&self) -> bool {
        #[inline(always)]
        fn is_predefined(data: Option<Data>) -> bool {
            use Blocks::*;
            match data.map(|data| data.blocks) {
                None => true,
                Some(One(_, it) | Each(_, it) | Packed(_, it) | OwnOf(_, it) | Placed(.., it)) => {
                    Scalar::of(it).is_some()
                }
                Some(Mixed(..)) => false,
            }
        }
        is_predefined(self.input) && is_predefined(self.output)
    }
}
