//! MPI's handles for the types and operations that it predefines.

use std::sync::LazyLock;

use mpi::ffi::{self, MPI_Datatype, MPI_Op};

use super::Datatype;
use crate::op::{Builtin, Scalar};

/// An entry of the table in predefined.c, which ends with kind 0.
#[derive(Clone, Copy)]
#[repr(C)]
struct Predefined {
    handle: MPI_Datatype,
    kind: u8,
}

unsafe extern "C" {
    static COLLSEL_TYPES: Predefined;
}

struct Scalars(Vec<(MPI_Datatype, Scalar)>);

// SAFETY: the handles are constants, and are only compared.
unsafe impl Send for Scalars {}
// SAFETY: as above.
unsafe impl Sync for Scalars {}

/// The sizes of Fortran's types are the library's to say, so this needs MPI to be running.
static SCALARS: LazyLock<Scalars> = LazyLock::new(|| {
    use Scalar::*;
    let scalar = |Predefined { handle, kind }| {
        let of_kind: &[Scalar] = match kind {
            b's' => &[I8, I16, I32, I64],
            b'u' => &[U8, U16, U32, U64],
            b'f' => &[F32, F64],
            _ => &[C32, C64],
        };
        // SAFETY: the handle is predefined.
        let size = unsafe { Datatype::query(handle)? }.size;
        Some((handle, *of_kind.iter().find(|scalar| scalar.bytes() == size)?))
    };
    // SAFETY: the table is constant, and is read only up to its last entry.
    let table = (0..).map(|index| unsafe { *(&raw const COLLSEL_TYPES).add(index) });
    Scalars(table.take_while(|entry| entry.kind != 0).filter_map(scalar).collect())
});

impl Scalar {
    /// The type that `handle` names. C's `bool` is a byte that holds 0 or 1.
    #[inline]
    pub(crate) fn of(handle: MPI_Datatype) -> Option<Self> {
        SCALARS.0.iter().find(|(known, _)| *known == handle).map(|&(_, scalar)| scalar)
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
