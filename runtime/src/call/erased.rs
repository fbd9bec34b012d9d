//! A call without its types, so that a program has one copy of all that follows.

use collsel_algorithms::Problem;

use super::Description;
use crate::engine::{Key, Operands};
use crate::{Error, Result};

/// A call that is yet to be checked.
#[derive(Clone, Copy)]
pub struct Erased<'a> {
    pub description: Description<'a>,
    pub operands: Operands,
    /// Whether the call came in MPI's terms, so that its caller can pass it on to the library.
    pub is_foreign: bool,
    /// Whether a block that is shorter than its room is no error.
    pub takes_less: bool,
}

impl<'a> Erased<'a> {
    /// Checks the arguments against each other.
    pub fn problem(&self) -> Result<Problem> {
        let collective = self.description.collective;
        self.description.problem().map_err(|reason| Error::Argument { collective, reason })
    }

    /// All that the checks, the choice and the plan depend on.
    #[inline(always)]
    pub fn key(&self, edition: u64) -> Key<'a> {
        let (description, reduction) = (&self.description, &self.operands.reduction);
        let flags = [
            reduction.traits.commutative,
            reduction.traits.exact,
            reduction.native.is_some(),
            self.is_foreign,
            self.takes_less,
        ];
        let kind = flags
            .into_iter()
            .fold(description.collective as u64, |bits, flag| bits << 1 | u64::from(flag));
        let length = |buffer: Option<usize>| buffer.map_or(u64::MAX, |length| length as u64);
        let words = [
            edition << 16 | kind,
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
