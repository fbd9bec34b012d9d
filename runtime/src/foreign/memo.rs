//! Remembers what became of calls with even blocks of predefined types, so that the next one like
//! them needs no look at its types, its operation or the profile.

use std::cell::Cell;

use super::{Blocks, Data, ForeignCall};
use crate::engine::Slot;
use crate::op::Reduction;

const ENTRIES: usize = 32;

/// A call, less its addresses. The default signature is no call's.
#[derive(Clone, Copy, Default)]
pub struct Signature([u64; 5]);

/// How a call was made.
#[derive(Clone, Copy, Default)]
pub enum Verdict {
    /// By the MPI library, as the profile chose.
    #[default]
    Native,
    /// By a plan, which the cache may have dropped since, on an input and an output of these bytes.
    Planned(Slot, Reduction, [usize; 2]),
}

/// A direct-mapped table of verdicts.
#[derive(Default)]
pub struct Memo([(Cell<Signature>, Cell<Verdict>); ENTRIES]);

// SAFETY: the reductions are predefined ones, which point at constants.
unsafe impl Send for Memo {}

impl Signature {
    /// `None` if blocks vary, or a count is beyond an `int`.
    #[inline(always)]
    pub fn of(call: &ForeignCall) -> Option<Self> {
        let short = |count| i32::try_from(count).ok().map(|count| u64::from(count as u32));
        let describe = |data: Option<Data>| match data.map(|data| data.blocks) {
            None => Some([0; 3]),
            Some(Blocks::One(count, kind)) => Some([1, short(count)?, kind.0 as u64]),
            Some(Blocks::Each(count, kind)) => Some([2, short(count)?, kind.0 as u64]),
            Some(_) => None,
        };
        if call.collective.varies() {
            return None;
        }
        let [input_form, input_count, input_type] = describe(call.input)?;
        let [output_form, output_count, output_type] = describe(call.output)?;
        let form = (call.collective as u64 + 1) << 4 | input_form << 2 | output_form;
        Some(Self([
            u64::from(call.root as u32) << 32 | form,
            input_count << 32 | output_count,
            input_type,
            output_type,
            call.op.map_or(0, |op| op.0 as u64),
        ]))
    }

    #[inline(always)]
    fn index(&self) -> usize {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let [form, counts, input_type, output_type, op] = self.0;
        let mixed = (form ^ counts << 12).wrapping_add((input_type | output_type) ^ op << 1);
        (mixed.wrapping_mul(GOLDEN) >> (u64::BITS - ENTRIES.ilog2())) as usize
    }
}

impl Memo {
    #[inline(always)]
    pub fn get(&self, signature: &Signature) -> Option<Verdict> {
        let (kept, verdict) = &self.0[signature.index()];
        // Word by word, which keeps the signature in registers.
        kept.get().0.iter().zip(&signature.0).all(|(a, b)| a == b).then(|| verdict.get())
    }

    /// A derived type's handle may be reused for another, so the call's types must be predefined.
    pub fn insert(&self, signature: Signature, verdict: Verdict) {
        let entry = &self.0[signature.index()];
        entry.0.set(signature);
        entry.1.set(verdict);
    }

    pub fn clear(&self) {
        self.0.iter().for_each(|(signature, _)| signature.set(Signature::default()));
    }
}
