//! Minimum and maximum with location.

use super::Operation;
use super::kernel::{Reduction, Sealed};

/// A value with the place that it came from, laid out like MPI's `MPI_DOUBLE_INT` and its kin.
///
/// ```
/// use collsel::op::{Located, MaxLocation};
///
/// collsel::testing::run("4", |comm| {
///     let value = [0.5, 2.0, 2.0, 1.0][comm.rank()];
///     let mut peak = [Located { value, location: comm.rank() as i32 }];
///     comm.allreduce_in_place(&mut peak, MaxLocation).unwrap();
///     assert_eq!(peak, [Located { value: 2.0, location: 1 }]);
/// });
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Located<T, L = i32> {
    /// What is compared.
    pub value: T,
    /// A rank or an index. Of equal values, the one with the least location wins.
    pub location: L,
}

// SAFETY: zeros are valid for both fields.
unsafe impl<T: bytemuck::Zeroable, L: bytemuck::Zeroable> bytemuck::Zeroable for Located<T, L> {}
// SAFETY: any bytes are valid for both fields, and this trait allows padding.
unsafe impl<T: bytemuck::AnyBitPattern, L: bytemuck::AnyBitPattern> bytemuck::AnyBitPattern
    for Located<T, L>
{
}

/// The least value with its location. A NaN wins.
#[derive(Clone, Copy, Debug)]
pub struct MinLocation;

/// The greatest value with its location. A NaN wins.
#[derive(Clone, Copy, Debug)]
pub struct MaxLocation;

/// Equal values with one location may still differ in their bits, as zeros do.
const TRAITS: collsel_algorithms::Operation =
    collsel_algorithms::Operation { commutative: true, exact: false };

macro_rules! implement {
    ($($name:ident => $beats:ident,)*) => {$(
        impl Sealed for $name {}

        impl<T: PartialOrd + crate::Element, L: Ord + crate::Element> Operation<Located<T, L>> for $name {
            #[inline]
            fn reduction(&self) -> Reduction {
                Reduction::new(&|a: Located<T, L>, b| better(a, b, T::$beats), TRAITS, None)
            }
        }
    )*};
}

implement! {
    MinLocation => lt,
    MaxLocation => gt,
}

/// A pair as it travels, without its padding, which may hold other data in the program's buffer.
#[derive(Clone, Copy)]
#[repr(C, packed)]
struct Packed<T, L>(T, L);

impl Reduction {
    /// `MPI_MAXLOC` or `MPI_MINLOC`, on packed pairs.
    pub(crate) fn packed_pairs<T: PartialOrd + Copy, L: PartialOrd + Copy>(is_max: bool) -> Self {
        #[inline(always)]
        fn pick<T: PartialOrd + Copy, L: PartialOrd + Copy>(
            pairs: [Packed<T, L>; 2],
            beats: impl Fn(&T, &T) -> bool,
        ) -> Packed<T, L> {
            let [a, b] = pairs.map(|Packed(value, location)| Located { value, location });
            let Located { value, location } = better(a, b, beats);
            Packed(value, location)
        }
        match is_max {
            true => Self::new(&|a: Packed<T, L>, b| pick([a, b], T::gt), TRAITS, None),
            false => Self::new(&|a: Packed<T, L>, b| pick([a, b], T::lt), TRAITS, None),
        }
    }
}

#[inline]
fn better<T: PartialOrd, L: PartialOrd>(
    a: Located<T, L>,
    b: Located<T, L>,
    beats: impl Fn(&T, &T) -> bool,
) -> Located<T, L> {
    let is_nan = |value: &T| value.partial_cmp(value).is_none();
    let wins = |one: &T, other: &T| beats(one, other) | (is_nan(one) & !is_nan(other));
    let second = wins(&b.value, &a.value) | (!wins(&a.value, &b.value) & (b.location < a.location));
    if second { b } else { a }
}
