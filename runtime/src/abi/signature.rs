//! What a call with even blocks of predefined types is known by, so that the next one like it needs
//! no look at its types, its operation or the rules.

use super::{AbiCall, Blocks, Data};
use crate::op::Scalar;
use crate::operation::Signature;

impl AbiCall {
    /// The call less its addresses; `None` if blocks vary, or a count is beyond an `int`.
    #[inline(always)]
    pub(super) fn signature(&self) -> Option<Signature> {
        let short = |count| i32::try_from(count).ok().map(|count| u64::from(count as u32));
        let describe = |data: Option<Data>| match data.map(|data| data.blocks) {
            None => Some([0; 3]),
            Some(Blocks::One(count, kind)) => Some([1, short(count)?, kind.0 as u64]),
            Some(Blocks::Each(count, kind)) => Some([2, short(count)?, kind.0 as u64]),
            Some(_) => None,
        };
        if self.collective.varies() {
            return None;
        }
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

    /// Whether its signature will always mean this call: a derived type's handle may be reused.
    pub(super) fn has_predefined_types(&self) -> bool {
        self.input.iter().chain(&self.output).all(|data| match data.blocks {
            Blocks::One(_, datatype) | Blocks::Each(_, datatype) => Scalar::of(datatype).is_some(),
            _ => false,
        })
    }
}
