//! A call without its types, so that a program has one copy of all that follows.

use collsel_algorithms::Problem;

use super::Description;
use crate::engine::{Key, Operands};
use crate::{Error, Result};

/// A call that is yet to be checked.
pub struct Erased<'a> {
    pub description: Description<'a>,
    pub operands: Operands,
    /// Whether the call came in MPI's terms, so that its caller can pass it on to the library.
    pub is_foreign: bool,
}

impl Erased<'_> {
    /// Checks the arguments against each other.
    pub fn problem(&self) -> Result<Problem> {
        let collective = self.description.collective;
        self.description.problem().map_err(|reason| Error::Argument { collective, reason })
    }

    /// All that the checks, the choice and the plan depend on, except blocks that vary.
    #[inline]
    pub fn key(&self, edition: u64) -> Key {
        let (description, reduction) = (&self.description, &self.operands.reduction);
        let flags = [
            reduction.traits.commutative,
            reduction.traits.exact,
            reduction.native.is_some(),
            self.is_foreign,
        ];
        let kind = flags
            .into_iter()
            .fold(description.collective as u64, |bits, flag| bits << 1 | u64::from(flag));
        let length = |buffer: Option<usize>| buffer.map_or(u64::MAX, |length| length as u64);
        Key([
            edition << 16 | kind,
            description.root as u64,
            length(description.input),
            length(description.output),
            description.element_bytes as u64,
        ])
    }
}
