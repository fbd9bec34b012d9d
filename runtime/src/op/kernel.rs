//! The vectorised loop behind every reduction.

use collsel_algorithms::Operation;
use collsel_algorithms::schedule::Side;

use crate::cache_lines::{self, AHEAD_BYTES, will_read};

/// Keeps [`super::Operation`] to this crate, whose kernels the executor trusts.
pub trait Sealed {}

/// An operation on one element type, with the type erased.
#[derive(Clone, Copy, Debug)]
pub struct Reduction {
    kernel: Kernel,
    combine: *const (),
    /// What an algorithm may assume about it.
    pub(crate) traits: Operation,
    /// MPI's names for the type and the operation, where the library can be trusted with them.
    pub(crate) native: Option<(Scalar, Builtin)>,
    /// Whether the MPI library applies it.
    pub(crate) calls_mpi: bool,
}

type Kernel = unsafe fn(*const (), *const u8, *const u8, *mut u8, usize);

/// An element type that MPI predefines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scalar {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F32,
    F64,
    /// A complex number of two `f32`.
    C32,
    /// A complex number of two `f64`.
    C64,
}

/// An operation that MPI predefines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    Sum,
    Product,
    Min,
    Max,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
    BitAnd,
    BitOr,
    BitXor,
}

impl Reduction {
    /// For a collective that reduces nothing.
    pub(crate) const NONE: Self = Self {
        kernel: |_, _, _, _, _| unreachable!("a schedule reduces in a collective that does not"),
        combine: std::ptr::null(),
        traits: Operation::EXACT,
        native: None,
        calls_mpi: false,
    };

    /// Erases `combine`, which must outlive every use of the result.
    #[inline]
    pub(crate) fn new<T: Copy, F: Fn(T, T) -> T>(
        combine: &F,
        traits: Operation,
        native: Option<(Scalar, Builtin)>,
    ) -> Self {
        let combine = std::ptr::from_ref(combine).cast();
        Self { kernel: dispatch::<T, F>, combine, traits, native, calls_mpi: false }
    }

    /// A `kernel` that calls MPI, has the contract of [`Self::apply`], and is given `state` first.
    pub(crate) fn with_kernel(kernel: Kernel, state: *const (), traits: Operation) -> Self {
        Self { kernel, combine: state, traits, native: None, calls_mpi: true }
    }

    /// Sets `into` to `left` ∘ `right`, element by element.
    ///
    /// # Safety
    /// The operation is alive. Each pointer is valid for `bytes`, at any alignment, and the two
    /// operands hold elements. `into` equals an operand or overlaps neither.
    #[inline]
    pub(crate) unsafe fn apply(
        &self,
        left: *const u8,
        right: *const u8,
        into: *mut u8,
        bytes: usize,
    ) {
        // SAFETY: `new` paired the kernel with its closure; the caller vouches for the rest.
        unsafe { (self.kernel)(self.combine, left, right, into, bytes) }
    }

    /// [`Self::apply`], with `incoming` on the given `side` of `own`.
    ///
    /// # Safety
    /// The same.
    #[inline]
    pub(crate) unsafe fn apply_on(
        &self,
        side: Side,
        incoming: *const u8,
        own: *const u8,
        into: *mut u8,
        bytes: usize,
    ) {
        let (left, right) = if side == Side::Left { (incoming, own) } else { (own, incoming) };
        // SAFETY: the same contract.
        unsafe { self.apply(left, right, into, bytes) }
    }
}

/// Picks the instruction set of the CPU that this rank runs on. Every choice gives the same bits.
unsafe fn dispatch<T: Copy, F: Fn(T, T) -> T>(
    combine: *const (),
    left: *const u8,
    right: *const u8,
    into: *mut u8,
    bytes: usize,
) {
    let count = bytes / size_of::<T>();
    let arrays = Arrays { left: left.cast(), right: right.cast(), into: into.cast() };
    // SAFETY: the contract is that of `Reduction::apply`, and each instruction set is detected
    // before it is used.
    unsafe {
        let combine = &*combine.cast::<F>();
        if count == 1 {
            return arrays.batch::<1>(combine, 0);
        }
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") {
            return arrays.all_avx2(combine, count);
        }
        arrays.all(combine, count);
    }
}

/// The three arrays of a reduction. Its methods have the contract of [`Reduction::apply`].
#[derive(Clone, Copy)]
struct Arrays<T> {
    left: *const T,
    right: *const T,
    into: *mut T,
}

impl<T: Copy> Arrays<T> {
    #[cfg(target_arch = "x86_64")]
    #[target_feature(enable = "avx2")]
    unsafe fn all_avx2(self, combine: &impl Fn(T, T) -> T, count: usize) {
        // SAFETY: the same contract.
        unsafe { self.all(combine, count) }
    }

    #[inline(always)]
    unsafe fn all(self, combine: &impl Fn(T, T) -> T, count: usize) {
        // SAFETY: the same contract.
        unsafe {
            match size_of::<T>() {
                1 => self.batches::<64>(combine, count),
                2 => self.batches::<32>(combine, count),
                4 => self.batches::<16>(combine, count),
                8 => self.batches::<8>(combine, count),
                16 => self.batches::<4>(combine, count),
                _ => self.batches::<1>(combine, count),
            }
        }
    }

    #[inline(always)]
    unsafe fn batches<const N: usize>(self, combine: &impl Fn(T, T) -> T, count: usize) {
        // One of the operands is often a packet that another core has just written.
        let (operands, bytes) =
            ([self.left, self.right].map(<*const T>::cast::<u8>), count * size_of::<T>());
        if bytes >= AHEAD_BYTES {
            operands
                .iter()
                .for_each(|operand| cache_lines::for_each(*operand, AHEAD_BYTES, will_read));
        }
        // SAFETY: the batches and the rest cover exactly `count` elements.
        unsafe {
            for batch in 0..count / N {
                let ahead = batch * size_of::<[T; N]>() + AHEAD_BYTES;
                if ahead < bytes {
                    operands.iter().for_each(|operand| will_read(operand.add(ahead)));
                }
                self.batch::<N>(combine, batch * N);
            }
            for at in count / N * N..count {
                self.batch::<1>(combine, at);
            }
        }
    }

    /// Loads a whole batch before it stores any of it. The compiler can then vectorise although
    /// `into` may be an operand, where a plain loop would fall back to one element at a time.
    #[inline(always)]
    unsafe fn batch<const N: usize>(self, combine: &impl Fn(T, T) -> T, at: usize) {
        // SAFETY: the caller keeps `at + N` within the arrays.
        unsafe {
            let mut left = self.left.add(at).cast::<[T; N]>().read_unaligned();
            let right = self.right.add(at).cast::<[T; N]>().read_unaligned();
            for i in 0..N {
                left[i] = combine(left[i], right[i]);
            }
            self.into.add(at).cast::<[T; N]>().write_unaligned(left);
        }
    }
}
