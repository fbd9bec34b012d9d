//! The blocking collectives.

use std::ops::Range;

use collsel_algorithms::Rank;

use super::Communicator;
use crate::api::buffer::back_to_back;
use crate::call::{self, Call};
use crate::op::Operation;
use crate::{Element, InPlace, Input, Output, Result};

/// Blocking collectives.
///
/// Lengths come from the buffers, and lengths that do not fit together are an
/// [`Error::Argument`](crate::Error::Argument). A buffer or a list of blocks that only the root
/// uses is ignored elsewhere, and may be empty. Blocks are ranges of elements, one for each rank.
impl Communicator {
    /// Returns once every rank has called it.
    #[inline]
    pub fn barrier(&self) -> Result<()> {
        self.call(call::barrier())
    }

    /// Copies the root's `data` to every other rank's.
    ///
    /// ```
    /// collsel::testing::run("2+1", |comm| {
    ///     let mut seed = if comm.rank() == 2 { 42_u64 } else { 0 };
    ///     comm.bcast(&mut seed, 2).unwrap();
    ///     assert_eq!(seed, 42);
    /// });
    /// ```
    #[inline]
    pub fn bcast<T: Element>(&self, data: impl Output<T>, root: Rank) -> Result<()> {
        self.call(call::bcast(data, root))
    }

    /// Combines all ranks' `input`, element by element, into the root's `output`.
    ///
    /// With [`InPlace`] as its input, any rank contributes its `output`; only the root's changes.
    ///
    /// ```
    /// use collsel::op::Max;
    ///
    /// let peaks = collsel::testing::run("3", |comm| {
    ///     let mut peak = 0;
    ///     comm.reduce(10 * comm.rank(), &mut peak, Max, 0).unwrap();
    ///     peak
    /// });
    /// assert_eq!(peaks, [20, 0, 0]);
    /// ```
    #[inline]
    pub fn reduce<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        op: impl Operation<T>,
        root: Rank,
    ) -> Result<()> {
        self.call(call::reduce(input, output, op, root))
    }

    /// Combines all ranks' `input`, element by element, into every rank's `output`. Unless the
    /// choice is `native`, every rank gets the same bits.
    ///
    /// ```
    /// use collsel::op::Sum;
    ///
    /// collsel::testing::run("2+2", |comm| {
    ///     let mut totals = [0.0; 2];
    ///     comm.allreduce([1.0, comm.rank() as f64], &mut totals, Sum).unwrap();
    ///     assert_eq!(totals, [4.0, 6.0]);
    /// });
    /// ```
    #[inline]
    pub fn allreduce<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        op: impl Operation<T>,
    ) -> Result<()> {
        self.call(call::allreduce(input, output, op))
    }

    /// [`allreduce`](Self::allreduce) with [`InPlace`] as its input.
    #[inline]
    pub fn allreduce_in_place<T: Element>(
        &self,
        data: impl Output<T>,
        op: impl Operation<T>,
    ) -> Result<()> {
        self.allreduce(InPlace, data, op)
    }

    /// Combines the inputs of this rank and all lower ones. The input may be [`InPlace`].
    #[inline]
    pub fn scan<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        op: impl Operation<T>,
    ) -> Result<()> {
        self.call(call::scan(input, output, op))
    }

    /// Combines the inputs of all lower ranks. As in MPI, the output of rank 0 means nothing. The
    /// input may be [`InPlace`].
    #[inline]
    pub fn exscan<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        op: impl Operation<T>,
    ) -> Result<()> {
        self.call(call::exscan(input, output, op))
    }

    /// Combines all ranks' inputs, which have a block for each rank, and gives each its block.
    ///
    /// [`InPlace`] takes the input from `output`, and leaves the result at its start.
    #[inline]
    pub fn reduce_scatter_block<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        op: impl Operation<T>,
    ) -> Result<()> {
        self.call(call::reduce_scatter_block(input, output, op))
    }

    /// [`reduce_scatter_block`](Self::reduce_scatter_block) with blocks of `counts` elements.
    pub fn reduce_scatter<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        op: impl Operation<T>,
        counts: &[usize],
    ) -> Result<()> {
        let mut ranges = self.ranges.take();
        ranges.clear();
        ranges.extend(back_to_back(counts.iter().copied()));
        let outcome = self.call_on(call::reduce_scatter(input, output, op, &[]), [&ranges, &[]]);
        self.ranges.set(ranges);
        outcome
    }

    /// Collects all ranks' `input` in every rank's `output`, in rank order.
    ///
    /// With [`InPlace`] as the input, this rank's block is already in the output.
    #[inline]
    pub fn allgather<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
    ) -> Result<()> {
        self.call(call::allgather(input, output))
    }

    /// [`allgather`](Self::allgather) into the given `blocks` of the output.
    pub fn allgatherv<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        blocks: &[Range<usize>],
    ) -> Result<()> {
        self.call_on(call::allgatherv(input, output, &[]), [&[], blocks])
    }

    /// Sends block `j` of rank `i`'s input to block `i` of rank `j`'s output.
    ///
    /// With [`InPlace`] as the input, the blocks are sent from the output.
    #[inline]
    pub fn alltoall<T: Element>(&self, input: impl Input<T>, output: impl Output<T>) -> Result<()> {
        self.call(call::alltoall(input, output))
    }

    /// [`alltoall`](Self::alltoall) from the blocks `send` to the blocks `receive`. In place,
    /// `send` is ignored.
    pub fn alltoallv<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        send: &[Range<usize>],
        receive: &[Range<usize>],
    ) -> Result<()> {
        self.call_on(call::alltoallv(input, output, &[], &[]), [send, receive])
    }

    /// [`alltoallv`](Self::alltoallv) for blocks of different types, given as bytes. It has rules
    /// of its own in a profile.
    pub fn alltoallw(
        &self,
        input: impl Input<u8>,
        output: impl Output<u8>,
        send: &[Range<usize>],
        receive: &[Range<usize>],
    ) -> Result<()> {
        self.call_on(call::alltoallw(input, output, &[], &[]), [send, receive])
    }

    /// Collects all ranks' `input` in the root's `output`, in rank order.
    ///
    /// With [`InPlace`] as the root's input, its block is already in the output.
    #[inline]
    pub fn gather<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        root: Rank,
    ) -> Result<()> {
        self.call(call::gather(input, output, root))
    }

    /// [`gather`](Self::gather) into the given `blocks` of the root's output.
    pub fn gatherv<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        blocks: &[Range<usize>],
        root: Rank,
    ) -> Result<()> {
        self.call_on(call::gatherv(input, output, &[], root), [&[], blocks])
    }

    /// Gives each rank its block of the root's `input`.
    ///
    /// With [`InPlace`] as the root's output, its block stays in the input.
    #[inline]
    pub fn scatter<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        root: Rank,
    ) -> Result<()> {
        self.call(call::scatter(input, output, root))
    }

    /// [`scatter`](Self::scatter) from the given `blocks` of the root's input.
    pub fn scatterv<T: Element>(
        &self,
        input: impl Input<T>,
        output: impl Output<T>,
        blocks: &[Range<usize>],
        root: Rank,
    ) -> Result<()> {
        self.call_on(call::scatterv(input, output, &[], root), [blocks, &[]])
    }

    #[inline(always)]
    fn call<T: Element>(
        &self,
        call: Call<T, impl Input<T>, impl Output<T>, impl Operation<T>>,
    ) -> Result<()> {
        self.call_on(call, [&[], &[]])
    }

    /// Runs `call` on `blocks` of its input and output, which it would otherwise have to own.
    #[inline(always)]
    fn call_on<T: Element>(
        &self,
        mut call: Call<T, impl Input<T>, impl Output<T>, impl Operation<T>>,
        blocks: [&[Range<usize>]; 2],
    ) -> Result<()> {
        let mut erased = call.erase(&self.endpoint.group);
        erased.description.blocks = blocks;
        // SAFETY: the call is left alone until this returns.
        unsafe { self.endpoint.run(erased) }
    }
}
