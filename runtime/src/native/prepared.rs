//! One of collsel's problems, as a call of the library.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use collsel_algorithms::{Block, Collective, Extent, Problem, Rank};
use mpi::ffi::{MPI_Comm, MPI_Datatype, MPI_Request};

use super::NativeCall;
use super::blocks::{Placed, only, share_bytes};
use crate::op::{Builtin, Scalar};
use crate::pmpi::{IN_PLACE, handles, int, test};

/// A call that the library has been given, and what must outlive it besides the caller's buffers.
pub struct Started {
    request: MPI_Request,
    /// The input and the output, where they have displacements.
    placed: Option<Box<([Placed; 2], Vec<MPI_Datatype>)>>,
    _kept: (Vec<c_int>, Vec<MaybeUninit<u8>>),
}

/// The longest buffer that any of `size` ranks gives the library, unless the counts are private.
pub fn largest_buffer_bytes(problem: &Problem, size: usize) -> Option<usize> {
    use Collective::*;
    let total = |blocks: &[Block]| Some(blocks.iter().map(|block| block.bytes).sum());
    match (problem.collective, &problem.extent) {
        (Alltoallv | Alltoallw | Gatherv | Scatterv, _) => None,
        (Allgatherv, Extent::Varying { recv, .. }) => total(recv),
        (_, Extent::Varying { send, .. }) => total(send),
        (Bcast | Reduce | Allreduce | Scan | Exscan, Extent::Even(bytes)) => Some(*bytes),
        (_, Extent::Even(bytes)) => Some(bytes.saturating_mul(size)),
    }
}

impl Started {
    /// Makes the call as `rank` of the `size` in `comm`: its nonblocking form if it is `polled`. It
    /// leaves out the blocks that are [too long](super::too_long) for `limit_bytes`.
    ///
    /// # Safety
    /// The problem's [largest buffer](largest_buffer_bytes) is within the limit, which fits an
    /// `int`. The buffers are its own, and stay valid until the call is done.
    pub unsafe fn new(
        place @ (comm, rank, size): (MPI_Comm, Rank, usize),
        problem: &Problem,
        buffers @ (input, output): (*const u8, *mut u8),
        reduction: Option<(Scalar, Builtin)>,
        limit_bytes: usize,
        polled: bool,
    ) -> Self {
        use Collective::*;

        if problem.collective.varies() && problem.collective != ReduceScatter {
            // SAFETY: the same contract.
            return unsafe {
                Self::with_displacements(place, problem, buffers, limit_bytes, polled)
            };
        }
        let (mut request, mut counts, mut copy) = (handles().request_null, Vec::new(), Vec::new());
        let largest_bytes = largest_buffer_bytes(problem, size).expect("a call that native fits");
        let (scalar, op) = reduction.unwrap_or((Scalar::U8, Builtin::Sum));
        let (mut input, mut output) = (input.cast::<c_void>(), output.cast::<c_void>());
        if let Extent::Varying { send, recv, .. } = &problem.extent {
            counts.extend(send.iter().map(|block| int(block.bytes / problem.element_bytes)));
            if recv[0].bytes == 0 && !problem.in_place {
                output = counts.as_mut_ptr().cast();
            }
        }
        match problem.collective {
            // An empty slice's address can equal `MPI_IN_PLACE`.
            collective if largest_bytes == 0 && collective != Barrier => {
                return Self { request, placed: None, _kept: (counts, copy) };
            }
            // Libraries complain of some addresses even where they are to be ignored.
            Reduce | Gather if rank != problem.root => output = std::ptr::null_mut(),
            Scatter if rank != problem.root => input = std::ptr::null(),
            _ if !problem.in_place => {}
            Scatter => output = IN_PLACE,
            // MPICH 4.0 crashes on some of these in place, so they get a copy of their input.
            Reduce | ReduceScatter | ReduceScatterBlock => {
                // SAFETY: in place, the output buffer holds the whole input.
                copy = unsafe { std::slice::from_raw_parts(output.cast(), largest_bytes) }.to_vec();
                input = copy.as_ptr().cast();
            }
            _ => input = IN_PLACE,
        }
        let call = NativeCall {
            collective: problem.collective,
            count: int(problem.bytes() / problem.element_bytes),
            datatype: scalar.handle(),
            op: op.handle(),
            root: int(problem.root),
            send: [&counts, &[]],
            receive: [&[], &[]],
            datatypes: &[],
        };
        // SAFETY: the caller vouches that the buffers hold what the problem says.
        unsafe { call.make(input, output, comm, polled.then_some(&mut request)) };
        Self { request, placed: None, _kept: (counts, copy) }
    }

    /// Whether it is done. It is not asked again once it is.
    pub fn test(&mut self) -> bool {
        // SAFETY: the request is live or null, and the output stays valid until the call is done.
        unsafe {
            let is_done = test(&mut self.request).is_some();
            if let Some(placed) = self.placed.as_mut().filter(|_| is_done) {
                placed.0[1].transfer(true);
            }
            is_done
        }
    }

    /// MPI wants all ranks in place or none, so one that is gives the library a copy of its input.
    unsafe fn with_displacements(
        (comm, rank, size): (MPI_Comm, Rank, usize),
        problem: &Problem,
        (input, output): (*const u8, *mut u8),
        limit_bytes: usize,
        polled: bool,
    ) -> Self {
        let Extent::Varying { send, recv, .. } = &problem.extent else { unreachable!("even") };
        let (collective, share_bytes) =
            (problem.collective, share_bytes(problem, size, limit_bytes));
        let [mut send, mut recv] =
            [send, recv].map(|list| only(list, |bytes| bytes <= share_bytes));
        let mut sent = (input.cast_mut(), limit_bytes);
        match collective {
            _ if !problem.in_place => {}
            Collective::Scatterv => (send[rank], recv[0]) = Default::default(),
            Collective::Allgatherv | Collective::Gatherv => {
                (send[0], sent) = (recv[rank], (output, 0))
            }
            _ => sent = (output, 0),
        }
        let mut from = Placed::new(sent.0, send, sent.1);
        let to = Placed::new(output, recv, limit_bytes);
        let (byte, mut request) = (Scalar::U8.handle(), handles().request_null);
        let datatypes = vec![byte; if collective == Collective::Alltoallw { size } else { 0 }];
        let own = if collective == Collective::Scatterv { &to } else { &from };
        let count = own.counts[0];
        // SAFETY: the caller vouches that the buffers hold what the problem says.
        unsafe {
            from.transfer(false);
            let [send, receive] = [&from, &to].map(|it| [&*it.counts, &*it.displacements]);
            let (op, root) = (handles().op_null, int(problem.root));
            NativeCall {
                collective,
                count,
                datatype: byte,
                op,
                root,
                send,
                receive,
                datatypes: &datatypes,
            }
            .make(
                from.address.cast(),
                to.address.cast(),
                comm,
                polled.then_some(&mut request),
            );
        }
        Self { request, placed: Some(Box::new(([from, to], datatypes))), _kept: Default::default() }
    }
}
