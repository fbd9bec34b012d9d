//! MPI's predefined operations, on Rust's number types.

use half::{bf16, f16};
use num_complex::Complex;

use super::Operation;
use super::kernel::{Builtin, Reduction, Scalar, Sealed};
use super::narrow::Narrow;

macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug)]
        pub struct $name;

        impl Sealed for $name {}
    )*};
}

operations! {
    /// Addition. Integers wrap.
    Sum,
    /// Multiplication. Integers wrap.
    Product,
    /// The least value.
    Min,
    /// The greatest value.
    Max,
    /// 1 where no value is 0, else 0.
    LogicalAnd,
    /// 1 where some value is not 0, else 0.
    LogicalOr,
    /// 1 where an odd number of values are not 0, else 0.
    LogicalXor,
    /// Bitwise and.
    BitAnd,
    /// Bitwise or.
    BitOr,
    /// Bitwise exclusive or.
    BitXor,
}

macro_rules! implement {
    ($type:ty, $scalar:expr, exact: $exact:literal, $($name:ident => $combine:expr,)*) => {$(
        impl Operation<$type> for $name {
            #[inline]
            fn reduction(&self) -> Reduction {
                let traits = collsel_algorithms::Operation { commutative: true, exact: $exact };
                Reduction::new::<$type, _>(&$combine, traits, native($scalar, Builtin::$name))
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty => $scalar:expr,)*) => {$(
        implement! { $type, $scalar, exact: true,
            Sum => <$type>::wrapping_add,
            Product => <$type>::wrapping_mul,
            Min => <$type>::min,
            Max => <$type>::max,
            LogicalAnd => |a, b| ((a != 0) & (b != 0)).into(),
            LogicalOr => |a, b| ((a != 0) | (b != 0)).into(),
            LogicalXor => |a, b| ((a != 0) ^ (b != 0)).into(),
            BitAnd => |a, b| a & b,
            BitOr => |a, b| a | b,
            BitXor => |a, b| a ^ b,
        }
    )*};
}

macro_rules! floats {
    ($($type:ty => $scalar:expr,)*) => {$(
        implement! { $type, $scalar, exact: false,
            Sum => |a, b| a + b,
            Product => |a, b| a * b,
            Min => |a: $type, b: $type| if (b < a) | b.is_nan() { b } else { a },
            Max => |a: $type, b: $type| if (b > a) | b.is_nan() { b } else { a },
        }
    )*};
}

macro_rules! narrow_floats {
    ($($type:ty),*) => {$(
        implement! { $type, None, exact: false,
            Sum => |a: $type, b: $type| Narrow::narrow(a.widen() + b.widen()),
            Product => |a: $type, b: $type| Narrow::narrow(a.widen() * b.widen()),
            Min => |a: $type, b: $type| if (b.widen() < a.widen()) | b.is_nan() { b } else { a },
            Max => |a: $type, b: $type| if (b.widen() > a.widen()) | b.is_nan() { b } else { a },
        }
    )*};
}

narrow_floats!(f16, bf16);

implement! { Complex<f32>, Some(Scalar::C32), exact: false,
    Sum => |a, b| a + b,
    Product => |a, b| a * b,
}

implement! { Complex<f64>, Some(Scalar::C64), exact: false,
    Sum => |a, b| a + b,
    Product => |a, b| a * b,
}

integers! {
    i8 => Some(Scalar::I8),
    i16 => Some(Scalar::I16),
    i32 => Some(Scalar::I32),
    i64 => Some(Scalar::I64),
    i128 => None,
    isize => (isize::BITS == 64).then_some(Scalar::I64),
    u8 => Some(Scalar::U8),
    u16 => Some(Scalar::U16),
    u32 => Some(Scalar::U32),
    u64 => Some(Scalar::U64),
    u128 => None,
    usize => (usize::BITS == 64).then_some(Scalar::U64),
}

floats! {
    f32 => Some(Scalar::F32),
    f64 => Some(Scalar::F64),
}

impl Reduction {
    /// The reduction that MPI knows by these names, if it defines the one on the other.
    #[inline]
    pub(crate) fn builtin(scalar: Scalar, operation: Builtin) -> Option<Self> {
        macro_rules! on {
            ($type:ty, integer) => {
                on!($type, Sum Product Min Max LogicalAnd LogicalOr LogicalXor BitAnd BitOr BitXor)
            };
            ($type:ty, $($name:ident)*) => {{
                $(if operation == Builtin::$name {
                    return Some(Operation::<$type>::reduction(&$name));
                })*
                None
            }};
        }
        match scalar {
            Scalar::I8 => on!(i8, integer),
            Scalar::I16 => on!(i16, integer),
            Scalar::I32 => on!(i32, integer),
            Scalar::I64 => on!(i64, integer),
            Scalar::U8 => on!(u8, integer),
            Scalar::U16 => on!(u16, integer),
            Scalar::U32 => on!(u32, integer),
            Scalar::U64 => on!(u64, integer),
            Scalar::F32 => on!(f32, Sum Product Min Max),
            Scalar::F64 => on!(f64, Sum Product Min Max),
            Scalar::C32 => on!(Complex<f32>, Sum Product),
            Scalar::C64 => on!(Complex<f64>, Sum Product),
        }
    }
}

/// The pair as MPI knows it, unless some library's answer differs from ours: MPICH 4.0 compares
/// unsigned values as signed, Open MPI's vector code saturates narrow sums, and MPI leaves open
/// what a NaN does to a minimum.
#[inline]
fn native(scalar: Option<Scalar>, operation: Builtin) -> Option<(Scalar, Builtin)> {
    use {Builtin::*, Scalar::*};
    match (scalar?, operation) {
        (U8 | U16 | U32 | U64 | F32 | F64, Min | Max) | (I8 | I16 | U8 | U16, Sum) => None,
        pair => Some(pair),
    }
}
