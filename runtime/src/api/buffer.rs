//! What collectives take as buffers.

use std::ops::Range;

use crate::SharedBuffer;

/// A send buffer: a slice, an array, a vector, a [`SharedBuffer`] or a number, owned or borrowed.
pub trait Input<T>: Send {
    /// The elements, or `None` for [`InPlace`].
    fn elements(&self) -> Option<&[T]>;
}

/// A receive buffer: a slice, an array, a vector, a [`SharedBuffer`] or a number, owned or borrowed.
pub trait Output<T>: Send {
    /// The elements, or `None` for [`InPlace`].
    fn elements_mut(&mut self) -> Option<&mut [T]>;
}

/// Stands for a buffer where MPI allows `MPI_IN_PLACE`: the rank's own data is in the other one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InPlace;

/// The ranges of blocks that have these `counts` and lie back to back.
///
/// ```
/// assert_eq!(collsel::packed([2, 0, 3]), [0..2, 2..2, 2..5]);
/// ```
pub fn packed(counts: impl IntoIterator<Item = usize>) -> Vec<Range<usize>> {
    back_to_back(counts).collect()
}

/// The ranges of [`packed`], one by one.
pub fn back_to_back(counts: impl IntoIterator<Item = usize>) -> impl Iterator<Item = Range<usize>> {
    let next =
        |end: &mut usize, count| Some(std::mem::replace(end, end.saturating_add(count))..*end);
    counts.into_iter().scan(0, next)
}

macro_rules! buffers {
    ($([$($generics:tt)*] $type:ty: $element:ty, |$this:ident| $shared:expr, $unique:expr;)*) => {$(
        impl<$($generics)*> Input<$element> for $type {
            #[inline]
            fn elements(&self) -> Option<&[$element]> {
                let $this = self;
                $shared
            }
        }

        impl<$($generics)*> Output<$element> for $type {
            #[inline]
            fn elements_mut(&mut self) -> Option<&mut [$element]> {
                let $this = self;
                $unique
            }
        }
    )*};
}

buffers! {
    [T] InPlace: T, |_this| None, None;
    [T: Send] [T]: T, |this| Some(this), Some(this);
    [T: Send, const N: usize] [T; N]: T, |this| Some(this), Some(this);
    [T: Send] Vec<T>: T, |this| Some(this), Some(this);
    [T: Send] Box<[T]>: T, |this| Some(this), Some(this);
    [T: Send] SharedBuffer<T>: T, |this| Some(this), Some(this);
}

macro_rules! numbers {
    ($($type:ty)*) => {
        buffers! {
            $([] $type: $type, |this| Some(std::slice::from_ref(this)), Some(std::slice::from_mut(this));)*
        }
    };
}

numbers!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64);
numbers!(half::f16 half::bf16 num_complex::Complex32 num_complex::Complex64);

impl<T, B: Input<T> + Sync + ?Sized> Input<T> for &B {
    #[inline]
    fn elements(&self) -> Option<&[T]> {
        (**self).elements()
    }
}

impl<T, B: Input<T> + ?Sized> Input<T> for &mut B {
    #[inline]
    fn elements(&self) -> Option<&[T]> {
        (**self).elements()
    }
}

impl<T, B: Output<T> + ?Sized> Output<T> for &mut B {
    #[inline]
    fn elements_mut(&mut self) -> Option<&mut [T]> {
        (**self).elements_mut()
    }
}
