//! The element types and operations that are checked.

use std::rc::Rc;

use bytemuck::Pod;
use collsel::half::{bf16, f16};
use collsel::num_complex::Complex;
use collsel::op::{self, Located, Operation};
use collsel::{Communicator, Element};

use super::case::{Data, Symptom};
use crate::Result;
use crate::call::CallSpec;

type Check = dyn Fn(&Communicator, CallSpec, u64) -> Result<Option<Symptom>>;

/// An element type with an operation.
#[derive(Clone)]
pub(super) struct Kind {
    pub name: String,
    /// Makes a call with the data of a seed.
    pub check: Rc<Check>,
}

impl Kind {
    /// A kind for any collective.
    fn new<T: Pod + Element>(
        name: &str,
        element: fn(u64) -> T,
        op: Box<dyn Operation<T>>,
        combine: fn(T, T) -> T,
    ) -> Self {
        let check = move |comm: &Communicator, call, seed| {
            Data { element, op: &*op, combine }.check(comm, call, seed)
        };
        Self { name: name.into(), check: Rc::new(check) }
    }

    /// A kind for allreduce alone.
    #[inline(never)]
    fn for_allreduce<T: Element + PartialEq>(
        name: &str,
        element: fn(u64) -> T,
        op: Box<dyn Operation<T>>,
        combine: fn(T, T) -> T,
    ) -> Self {
        let check = move |comm: &Communicator, call: CallSpec, seed| {
            Data { element, op: &*op, combine }.check_allreduce(comm, call.count, seed)
        };
        Self { name: name.into(), check: Rc::new(check) }
    }

    /// What every algorithm can do.
    pub fn integers() -> Self {
        Self::new("i32 Sum", |bits| bits as i32, Box::new(op::Sum), i32::wrapping_add)
    }

    /// The product of 2x2 matrices modulo a prime, which shows operands that are out of order.
    pub fn matrices() -> Self {
        const PRIME: u64 = 65_521;
        fn multiply([a, b, c, d]: [u16; 4], [e, f, g, h]: [u16; 4]) -> [u16; 4] {
            [[a, e, b, g], [a, f, b, h], [c, e, d, g], [c, f, d, h]]
                .map(|factors| factors.map(u64::from))
                .map(|[w, x, y, z]| ((w * x + y * z) % PRIME) as u16)
        }
        let element = |bits: u64| [0, 16, 32, 48].map(|shift| ((bits >> shift) % PRIME) as u16);
        Self::new("matrix product", element, Box::new(op::ordered(multiply)), multiply)
    }

    /// Every built-in operation on every type that has it, and a commutative closure; for allreduce.
    pub fn all() -> Vec<Self> {
        let mut kinds = Vec::new();
        macro_rules! add {
            ($type:ty, $element:expr, $($op:ident => $combine:expr,)*) => {$(
                let name = concat!(stringify!($type), " ", stringify!($op));
                kinds.push(Self::for_allreduce::<$type>(name, $element, Box::new(op::$op), $combine));
            )*};
        }
        macro_rules! integers {
            ($($type:ty),*) => {$(
                // Odd, so that a product of many does not become 0.
                add!($type, |bits| wide(bits) as $type | 1, Product => <$type>::wrapping_mul,);
                add!($type, |bits| wide(bits) as $type,
                    Sum => <$type>::wrapping_add,
                    Min => Ord::min,
                    Max => Ord::max,
                    BitAnd => |a, b| a & b,
                    BitOr => |a, b| a | b,
                    BitXor => |a, b| a ^ b,
                );
                add!($type, |bits| (bits % 3) as $type * 6,
                    LogicalAnd => |a, b| (a != 0 && b != 0).into(),
                    LogicalOr => |a, b| (a != 0 || b != 0).into(),
                    LogicalXor => |a, b| ((a != 0) != (b != 0)).into(),
                );
            )*};
        }
        // The values are such that no order of evaluation rounds.
        macro_rules! floats {
            ($($type:ty),*) => {$(
                add!($type, |bits| [1.0, -1.0, 2.0, -0.5][bits as usize % 4], Product => |a, b| a * b,);
                add!($type, |bits| (bits % 200) as $type - 99.5,
                    Sum => |a, b| a + b,
                    Min => <$type>::min,
                    Max => <$type>::max,
                );
            )*};
        }
        // Few terms are not 0, so that sums over a thousand ranks stay within eight bits.
        macro_rules! narrow_floats {
            ($($type:ty),*) => {$(
                add!($type, |bits| <$type>::from_f32([1.0, -1.0][bits as usize % 2]), Product => |a, b| a * b,);
                add!($type, |bits| <$type>::from_f32([1.0, -1.0, 2.0, -2.0, 0.0][(bits as usize % 8).min(4)]),
                    Sum => |a, b| a + b,
                    Min => <$type>::min,
                    Max => <$type>::max,
                );
            )*};
        }
        // Powers of i, times 1 + i or a half of it.
        macro_rules! complex {
            ($($type:ty),*) => {$(
                add!($type, |bits| <$type>::i().powu(bits as u32 % 4)
                        * <$type>::new(1.0, 1.0).scale([1.0, 0.5][bits as usize / 4 % 2]),
                    Sum => |a, b| a + b,
                    Product => |a, b| a * b,
                );
            )*};
        }
        // Few values, so that ties are common.
        macro_rules! located {
            ($($type:ty),*) => {$(
                add!(Located<$type>, |bits| Located { value: (bits % 3) as $type, location: (bits >> 32) as i32 },
                    MinLocation => |a, b| if (b.value, b.location) < (a.value, a.location) { b } else { a },
                    MaxLocation => |a, b| if (a.value, b.location) < (b.value, a.location) { b } else { a },
                );
            )*};
        }
        integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);
        floats!(f32, f64);
        narrow_floats!(f16, bf16);
        complex!(Complex<f32>, Complex<f64>);
        located!(i32, f64);
        let add = |a: [u8; 3], b: [u8; 3]| [0, 1, 2].map(|i| a[i].wrapping_add(b[i]));
        let element = |bits: u64| [0, 8, 16].map(|shift| (bits >> shift) as u8);
        kinds.push(Self::for_allreduce(
            "3-byte closure",
            element,
            Box::new(op::commutative(add)),
            add,
        ));
        kinds
    }
}

/// Bits for the widest integers.
fn wide(bits: u64) -> u128 {
    u128::from(bits.rotate_left(17)) << 64 | u128::from(bits)
}
