//! A call without its types, and what the plan cache knows it by.

use std::ops::Range;

use collsel_algorithms::Problem;

use super::Description;
use crate::executor::Operands;
use crate::{Error, Result};

/// A call that is yet to be checked. A program has one copy of all that follows, whatever its types.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub description: Description<'a>,
    pub operands: Operands,
    pub origin: Origin,
}

/// The front end that a call came by.
#[derive(Clone, Copy)]
pub enum Origin {
    Rust,
    /// In MPI's terms, so that its caller can pass it on to the library.
    Abi {
        /// Whether the input and the output are typed buffers.
        typed: [bool; 2],
        /// Whether a block that is shorter than its room is no error.
        takes_less: bool,
        /// What a later call like it can be found by, without being described.
        signature: Option<Signature>,
    },
}

/// The arguments of a call as its front end has them, if they say all that the plan depends on.
#[derive(Clone, Copy)]
pub struct Signature {
    pub form: u16,
    pub words: [u64; 4],
}

/// A call as it was made, under one table of rules. Only a call that passed its checks is ever
/// prepared, so one with a known key needs none.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub words: [u64; 5],
    /// The blocks of the input and of the output, if they vary.
    pub blocks: Option<[&'a [Range<usize>]; 2]>,
}

impl Signature {
    #[inline(always)]
    pub(super) fn key(&self, cache_id: u64) -> Key<'static> {
        let [a, b, c, d] = self.words;
        Key { words: [cache_id << 17 | 1 << 16 | u64::from(self.form), a, b, c, d], blocks: None }
    }
}

impl<'a> Call<'a> {
    /// Checks the arguments against each other.
    pub fn problem(&self) -> Result<Problem> {
        let collective = self.description.collective;
        self.description.problem().map_err(|reason| Error::Argument { collective, reason })
    }

    /// All that the checks, the choice and the plan depend on.
    #[inline(always)]
    pub(super) fn key(&self, cache_id: u64) -> Key<'a> {
        let (description, reduction) = (&self.description, &self.operands.reduction);
        let abi = match self.origin {
            Origin::Rust => [false; 4],
            Origin::Abi { signature: Some(signature), .. } => return signature.key(cache_id),
            Origin::Abi { typed: [input, output], takes_less, .. } => {
                [true, input, output, takes_less]
            }
        };
        let flags =
            [reduction.traits.commutative, reduction.traits.exact, reduction.native.is_some()];
        let bits = |bits: u64, flag: bool| bits << 1 | u64::from(flag);
        let kind =
            abi.into_iter().fold(flags.into_iter().fold(description.collective as u64, bits), bits);
        let length = |buffer: Option<usize>| buffer.map_or(u64::MAX, |length| length as u64);
        let words = [
            cache_id << 17 | kind,
            description.root as u64,
            length(description.input),
            length(description.output),
            description.element_bytes as u64,
        ];
        let is_ignored = description.collective.is_rooted() && description.rank != description.root;
        let blocks = if is_ignored { Default::default() } else { description.blocks };
        Key { words, blocks: description.collective.varies().then_some(blocks) }
    }
}

impl Key<'_> {
    #[inline(always)]
    pub fn hash(&self) -> u64 {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let [kind, a, b, c, _] = self.words;
        let mut hash = (kind.rotate_left(34) ^ a.rotate_left(24) ^ b.wrapping_add(c << 1))
            .wrapping_mul(GOLDEN);
        for block in self.blocks.into_iter().flatten().flatten() {
            hash = (hash.rotate_left(23) ^ (block.start ^ block.end << 29) as u64)
                .wrapping_mul(GOLDEN);
        }
        hash
    }
}
