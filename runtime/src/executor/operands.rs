//! What a call works on, with its types erased.

use crate::datatype::TypeMap;
use crate::op::Reduction;

/// One rank's buffers and operation. A buffer that the call does not use may be anything.
#[derive(Clone, Copy)]
pub struct Operands {
    pub input: *const u8,
    pub output: *mut u8,
    pub reduction: Reduction,
    /// Where the bytes of the input and of the output lie. Only a plan for a typed one looks.
    pub maps: *const [TypeMap; 2],
}

impl Operands {
    /// Buffers that are plain bytes.
    #[inline(always)]
    pub fn plain(input: *const u8, output: *mut u8, reduction: Reduction) -> Self {
        Self { input, output, reduction, maps: std::ptr::null() }
    }
}
