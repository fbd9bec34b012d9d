//! MPI's handles for the types and operations that it predefines.

use mpi::ffi::{self, MPI_Datatype, MPI_Op};

use crate::op::{Builtin, Scalar};

impl Scalar {
    /// The type that `handle` names. C's `bool` is a byte that holds 0 or 1.
    #[inline]
    pub(crate) fn of(handle: MPI_Datatype) -> Option<Self> {
        use Scalar::*;
        // SAFETY: the static is a constant.
        let is_bool = || handle == unsafe { ffi::RSMPI_C_BOOL };
        let all = [F64, I32, F32, I64, U64, U8, U32, I8, I16, U16, C64, C32];
        all.into_iter().find(|scalar| scalar.handle() == handle).or_else(|| is_bool().then_some(U8))
    }

    #[inline]
    pub(crate) fn bytes(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 | Self::C32 => 8,
            Self::C64 => 16,
        }
    }

    #[inline]
    pub(crate) fn handle(self) -> MPI_Datatype {
        // SAFETY: these statics are constants.
        unsafe {
            match self {
                Self::I8 => ffi::RSMPI_INT8_T,
                Self::I16 => ffi::RSMPI_INT16_T,
                Self::I32 => ffi::RSMPI_INT32_T,
                Self::I64 => ffi::RSMPI_INT64_T,
                Self::U8 => ffi::RSMPI_UINT8_T,
                Self::U16 => ffi::RSMPI_UINT16_T,
                Self::U32 => ffi::RSMPI_UINT32_T,
                Self::U64 => ffi::RSMPI_UINT64_T,
                Self::F32 => ffi::RSMPI_FLOAT,
                Self::F64 => ffi::RSMPI_DOUBLE,
                Self::C32 => ffi::RSMPI_FLOAT_COMPLEX,
                Self::C64 => ffi::RSMPI_DOUBLE_COMPLEX,
            }
        }
    }
}

impl Builtin {
    #[inline]
    pub(crate) fn of(handle: MPI_Op) -> Option<Self> {
        use Builtin::*;
        let all =
            [Sum, Max, Min, Product, LogicalAnd, LogicalOr, LogicalXor, BitAnd, BitOr, BitXor];
        all.into_iter().find(|operation| operation.handle() == handle)
    }

    #[inline]
    pub(crate) fn handle(self) -> MPI_Op {
        // SAFETY: these statics are constants.
        unsafe {
            match self {
                Self::Sum => ffi::RSMPI_SUM,
                Self::Product => ffi::RSMPI_PROD,
                Self::Min => ffi::RSMPI_MIN,
                Self::Max => ffi::RSMPI_MAX,
                Self::LogicalAnd => ffi::RSMPI_LAND,
                Self::LogicalOr => ffi::RSMPI_LOR,
                Self::LogicalXor => ffi::RSMPI_LXOR,
                Self::BitAnd => ffi::RSMPI_BAND,
                Self::BitOr => ffi::RSMPI_BOR,
                Self::BitXor => ffi::RSMPI_BXOR,
            }
        }
    }
}
