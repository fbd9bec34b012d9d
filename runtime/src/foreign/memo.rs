//! Remembers calls for which the profile said `native`, so that the next costs next to nothing.

use std::cell::Cell;

use collsel_algorithms::Collective;
use mpi::ffi::MPI_Op;

use super::{Blocks, ForeignCall};

const SLOTS: usize = 32;

/// All that the choice depends on, in a call with even blocks: the collective and the count of a
/// block, the datatype, and the operation.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Signature([usize; 3]);

/// A direct-mapped set of signatures. The default signature is no call's.
#[derive(Default)]
pub struct Memo([Cell<Signature>; SLOTS]);

impl Signature {
    /// `None` if blocks vary. A derived type's handle may be reused for another, so only calls with
    /// predefined types are to be remembered.
    #[inline(always)]
    pub fn of(call: &ForeignCall) -> Option<Self> {
        let (count, datatype) = match call.input.or(call.output).map(|data| data.blocks) {
            _ if call.collective == Collective::Barrier => (0, 0),
            _ if call.collective.varies() => return None,
            Some(Blocks::One(count, datatype) | Blocks::Each(count, datatype)) => {
                (count, datatype.0 as usize)
            }
            _ => return None,
        };
        let op = call.op.map_or(0, |op: MPI_Op| op.0 as usize);
        Some(Self([(count as usize) << 8 | (call.collective as usize + 1), datatype, op]))
    }
}

impl Memo {
    #[inline(always)]
    pub fn holds(&self, signature: Signature) -> bool {
        self.slot(signature).get().0.iter().zip(signature.0).all(|(kept, word)| *kept == word)
    }

    pub fn insert(&self, signature: Signature) {
        self.slot(signature).set(signature);
    }

    pub fn clear(&self) {
        self.0.iter().for_each(|slot| slot.set(Signature::default()));
    }

    #[inline(always)]
    fn slot(&self, Signature([call, ..]): Signature) -> &Cell<Signature> {
        let mixed = (call as u32).wrapping_mul(0x9e37_79b9);
        &self.0[(mixed >> (u32::BITS - SLOTS.ilog2())) as usize]
    }
}
