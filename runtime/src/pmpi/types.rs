//! MPI's handles for the types and operations that it predefines.

use std::sync::LazyLock;

use mpi::ffi::{MPI_Datatype, MPI_Op};

use super::symbols::Predefined;
use super::{handles, returned};
use crate::op::{Builtin, Reduction, Scalar};

/// In the order of the handles in predefined.c.
const SCALARS: [Scalar; 12] = {
    use Scalar::*;
    [I8, I16, I32, I64, U8, U16, U32, U64, F32, F64, C32, C64]
};
const BUILTINS: [Builtin; 10] = {
    use Builtin::*;
    [Sum, Max, Min, Product, LogicalAnd, LogicalOr, LogicalXor, BitAnd, BitOr, BitXor]
};

/// A hash table: an entry is in its handle's slot, or in the next that was free.
struct Known([Option<(Predefined, Scalar)>; SLOTS]);

const SLOTS: usize = 256;

// SAFETY: the handles are constants, and are only compared.
unsafe impl Send for Known {}
// SAFETY: as above.
unsafe impl Sync for Known {}

/// The sizes of Fortran's types are the library's to say, so this needs MPI to be running.
static KNOWN: LazyLock<Known> = LazyLock::new(|| {
    let scalar = |entry: &Predefined| {
        let of_form = match entry.form {
            b's' => &SCALARS[..4],
            b'u' => &SCALARS[4..8],
            b'f' => &SCALARS[8..10],
            _ => &SCALARS[10..],
        };
        // SAFETY: the handle is predefined, and the call writes the size.
        let size = unsafe { returned(|size| checked!(PMPI_Type_size_x(entry.handle, size))) };
        Some((*entry, *of_form.iter().find(|scalar| scalar.bytes() == size as usize)?))
    };
    let present = handles().types.iter().filter(|it| it.handle != handles().datatype_null);
    let mut table = [None; SLOTS];
    for entry in present.filter_map(scalar) {
        let mut slots = (slot_of(entry.0.handle)..).map(|slot| slot % SLOTS);
        table[slots.find(|&slot| table[slot].is_none()).expect("an endless search")] = Some(entry);
    }
    Known(table)
});

impl Scalar {
    /// The type that `handle` names. C's `bool` is a byte that holds 0 or 1.
    #[inline]
    pub(crate) fn of(handle: MPI_Datatype) -> Option<Self> {
        known(handle).map(|&(_, scalar)| scalar)
    }

    /// The same, if MPI defines `operation` for it. Libraries refuse the other pairs, or give them
    /// meanings of their own, so those are theirs to apply.
    pub(crate) fn reduced_by(handle: MPI_Datatype, operation: Builtin) -> Option<Self> {
        use Builtin::*;
        let classes: &[u8] = match operation {
            Sum | Max | Min | Product => b"CN",
            LogicalAnd | LogicalOr | LogicalXor => b"CL",
            BitAnd | BitOr | BitXor => b"CNB",
        };
        known(handle).filter(|(entry, _)| classes.contains(&entry.class)).map(|&(_, scalar)| scalar)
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
        handles().scalars[SCALARS.iter().position(|&it| it == self).expect("all are listed")]
    }
}

impl Builtin {
    #[inline]
    pub(crate) fn of(handle: MPI_Op) -> Option<Self> {
        handles().operations.iter().position(|&it| it == handle).map(|index| BUILTINS[index])
    }

    #[inline]
    pub(crate) fn handle(self) -> MPI_Op {
        handles().operations[BUILTINS.iter().position(|&it| it == self).expect("all are listed")]
    }
}

/// The name of a predefined operation.
pub fn operation_name(op: MPI_Op) -> Option<&'static str> {
    const NAMES: [&str; 12] = [
        "MPI_SUM",
        "MPI_MAX",
        "MPI_MIN",
        "MPI_PROD",
        "MPI_LAND",
        "MPI_LOR",
        "MPI_LXOR",
        "MPI_BAND",
        "MPI_BOR",
        "MPI_BXOR",
        "MPI_MINLOC",
        "MPI_MAXLOC",
    ];
    let mut all = handles().operations.iter().chain(&handles().locations);
    all.position(|&it| it == op).map(|index| NAMES[index])
}

/// `MPI_MINLOC` or `MPI_MAXLOC` on packed pairs of `bytes`, if collsel has a kernel for it.
pub fn located(op: MPI_Op, datatype: MPI_Datatype, bytes: usize) -> Option<Reduction> {
    let is_max = handles().locations.iter().position(|&it| it == op)? == 1;
    let pair = handles().pairs.iter().find(|pair| pair.handle == datatype)?;
    Some(match (pair.form, pair.class, bytes) {
        (b'f', b'I', 12) => Reduction::packed_pairs::<f64, i32>(is_max),
        (b'f', b'I', 8) => Reduction::packed_pairs::<f32, i32>(is_max),
        (b'f', b'S', 16) => Reduction::packed_pairs::<f64, f64>(is_max),
        (b'f', b'S', 8) => Reduction::packed_pairs::<f32, f32>(is_max),
        (b's', b'I', 12) => Reduction::packed_pairs::<i64, i32>(is_max),
        (b's', b'I', 6) => Reduction::packed_pairs::<i16, i32>(is_max),
        (b's', _, 8) => Reduction::packed_pairs::<i32, i32>(is_max),
        _ => return None,
    })
}

#[inline]
fn known(handle: MPI_Datatype) -> Option<&'static (Predefined, Scalar)> {
    let (table, mut slot) = (&KNOWN.0, slot_of(handle));
    loop {
        match table[slot].as_ref()? {
            entry if entry.0.handle == handle => return Some(entry),
            _ => slot = (slot + 1) % SLOTS,
        }
    }
}

#[inline]
fn slot_of(handle: MPI_Datatype) -> usize {
    ((handle.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - SLOTS.ilog2())) as usize
}
