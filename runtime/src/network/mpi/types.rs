//! MPI's handles for the types and operations that it predefines.

use mpi::ffi::{self, MPI_Datatype, MPI_Op};

use crate::op::{Builtin, Scalar};

impl Scalar {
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
            }
        }
    }
}

impl Builtin {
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
