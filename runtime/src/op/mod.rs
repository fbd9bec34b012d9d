//! Reduction operations.
//!
//! | Operation | Types |
//! |---|---|
//! | [`Sum`], [`Product`] | integers (they wrap), floats and complex numbers |
//! | [`Min`], [`Max`] | integers and floats; a NaN wins |
//! | [`MinLocation`], [`MaxLocation`] | [`Located`] numbers |
//! | [`LogicalAnd`], [`LogicalOr`], [`LogicalXor`] | integers; 0 is false, and true is 1 |
//! | [`BitAnd`], [`BitOr`], [`BitXor`] | integers |
//! | [`commutative`], [`ordered`] | any [`Element`], with your closure |
//!
//! The floats are `f32`, `f64`, [`half::f16`] and [`half::bf16`]. Complex numbers are
//! [`num_complex`]'s, of `f32` or `f64`. A value with no other to be combined with, as on a single
//! rank, is copied as it is, also by the logical operations.

mod builtin;
mod kernel;
mod located;
mod narrow;

pub use builtin::*;
pub(crate) use kernel::{Builtin, Reduction, Scalar};
pub use located::{Located, MaxLocation, MinLocation};

use crate::Element;

/// An associative way to combine two `T`. The types of this module implement it, and so does
/// `&dyn Operation<T>`, for an operation that is chosen at run time.
pub trait Operation<T>: Sync + kernel::Sealed {
    /// The erased form, which is valid while `self` stays where it is.
    #[doc(hidden)]
    fn reduction(&self) -> Reduction;
}

impl<O: kernel::Sealed + ?Sized> kernel::Sealed for &O {}

impl<T, O: Operation<T> + ?Sized> Operation<T> for &O {
    #[inline]
    fn reduction(&self) -> Reduction {
        (**self).reduction()
    }
}

/// An operation whose operands may be taken in any order.
///
/// ```
/// use collsel::{op, testing};
///
/// let gcd = op::commutative(|mut a: u32, mut b: u32| {
///     while b != 0 {
///         (a, b) = (b, a % b);
///     }
///     a
/// });
/// testing::run("3", |comm| {
///     let mut value = [[12, 18, 30][comm.rank()]];
///     comm.allreduce_in_place(&mut value, &gcd).unwrap();
///     assert_eq!(value, [6]);
/// });
/// ```
pub fn commutative<T: Element, F: Fn(T, T) -> T + Sync>(combine: F) -> Closure<F> {
    Closure { combine, commutative: true }
}

/// An operation that gets the lower ranks' value on the left and the higher ranks' on the right.
///
/// ```
/// use collsel::{op, testing};
///
/// // Composes maps of the form x -> a * x + b.
/// let then = op::ordered(|[a, b]: [i64; 2], [c, d]: [i64; 2]| [c * a, c * b + d]);
/// testing::run("ABA", |comm| {
///     let mut map = [[2, comm.rank() as i64]];
///     comm.allreduce_in_place(&mut map, &then).unwrap();
///     assert_eq!(map, [[8, 4]]);
/// });
/// ```
pub fn ordered<T: Element, F: Fn(T, T) -> T + Sync>(combine: F) -> Closure<F> {
    Closure { combine, commutative: false }
}

/// A user's operation, made by [`commutative`] or [`ordered`].
///
/// The closure must not call collsel, and a panic in it ends the job.
#[derive(Clone, Copy, Debug)]
pub struct Closure<F> {
    combine: F,
    commutative: bool,
}

impl<F> kernel::Sealed for Closure<F> {}

impl<T: Element, F: Fn(T, T) -> T + Sync> Operation<T> for Closure<F> {
    #[inline]
    fn reduction(&self) -> Reduction {
        let traits = collsel_algorithms::Operation { commutative: self.commutative, exact: false };
        Reduction::new(&self.combine, traits, None)
    }
}

/// Stands in for the operation of a collective that only moves data. A program cannot make one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct NoOperation;

impl kernel::Sealed for NoOperation {}

impl<T> Operation<T> for NoOperation {
    #[inline]
    fn reduction(&self) -> Reduction {
        Reduction::NONE
    }
}
