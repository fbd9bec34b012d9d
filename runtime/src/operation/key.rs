//! A call without its types, and what the plan cache knows it by.

use std::ops::Range;

use collsel_algorithms::Problem;

use super::check::{Description, Lists};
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

/// A call under one table of rules. Only a call that passed its checks is ever prepared, so one with
/// even blocks and a known key needs none.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub words: Words,
    /// What the plan takes from blocks that vary.
    pub blocks: &'a [usize],
}

/// All that the checks, the choice and the plan depend on, but for blocks that vary.
pub type Words = [u64; 5];

impl Signature {
    #[inline(always)]
    pub(super) fn words(&self, cache_id: u64) -> Words {
        let [a, b, c, d] = self.words;
        [cache_id << 17 | 1 << 16 | u64::from(self.form), a, b, c, d]
    }
}

impl Call<'_> {
    /// Checks the arguments against each other.
    pub fn problem(&self) -> Result<Problem> {
        self.description.problem().map_err(|reason| self.refusal(reason))
    }

    /// The same for blocks that vary, which it gives: see [`Description::lists`].
    #[inline(always)]
    pub(super) fn lists<'b>(&'b self, own: &'b mut Range<usize>) -> Result<Lists<'b>> {
        if !self.description.collective.varies() {
            return Ok(Lists::default());
        }
        self.description.lists(own).map_err(|reason| self.refusal(reason))
    }

    /// The longest of this rank's blocks, where they vary.
    pub(super) fn longest_block_bytes(&self) -> Result<usize> {
        let longest = self.lists(&mut (0..0))?.into_iter().flatten().map(Range::len).max();
        Ok(longest.unwrap_or(0) * self.description.unit_bytes)
    }

    #[inline(always)]
    pub(super) fn is_abi(&self) -> bool {
        matches!(self.origin, Origin::Abi { .. })
    }

    #[inline(always)]
    fn refusal(&self, reason: String) -> Error {
        Error::Argument { collective: self.description.collective, reason }
    }

    #[inline(always)]
    pub(super) fn words(&self, cache_id: u64) -> Words {
        let (description, reduction) = (&self.description, &self.operands.reduction);
        let abi = match self.origin {
            Origin::Rust => [false; 4],
            Origin::Abi { signature: Some(signature), .. } => return signature.words(cache_id),
            Origin::Abi { typed: [input, output], takes_less, .. } => {
                [true, input, output, takes_less]
            }
        };
        let flags =
            [reduction.traits.commutative, reduction.traits.exact, reduction.native.is_some()];
        let bits = |bits: u64, flag: bool| bits << 1 | u64::from(flag);
        let kind =
            abi.into_iter().fold(flags.into_iter().fold(description.collective as u64, bits), bits);
        let length = |buffer: Option<usize>| match buffer {
            None => u64::MAX,
            Some(_) if description.collective.varies() => 0,
            Some(length) => length as u64,
        };
        [
            cache_id << 17 | kind,
            description.root as u64,
            length(description.input),
            length(description.output),
            description.element_bytes as u64,
        ]
    }
}

impl Key<'_> {
    #[inline(always)]
    pub fn even(words: Words) -> Self {
        Self { words, blocks: &[] }
    }

    #[inline(always)]
    pub fn hash(&self) -> u64 {
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let [kind, a, b, c, _] = self.words;
        let hash = kind.rotate_left(34) ^ a.rotate_left(24) ^ b.wrapping_add(c << 1);
        let mix =
            |hash: u64, word: &usize| (hash.rotate_left(23) ^ *word as u64).wrapping_mul(GOLDEN);
        self.blocks.iter().fold(hash.wrapping_mul(GOLDEN), mix)
    }
}
