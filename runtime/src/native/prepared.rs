//! One of collsel's problems, as a call of the library.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use collsel_algorithms::{Collective, Extent, Problem, Rank};
use mpi::ffi::{MPI_Comm, MPI_Request};

use super::NativeCall;
use crate::op::{Builtin, Scalar};
use crate::pmpi::{IN_PLACE, handles, int, test};

/// A call that the library has been given, and what must outlive it besides the caller's buffers.
pub struct Started {
    request: MPI_Request,
    _kept: (Vec<c_int>, Vec<MaybeUninit<u8>>),
}

/// The longest buffer of any of `size` ranks; `None` where other ranks have displacements that this
/// one does not know, so that no rank can tell that all fit MPI's `int`.
pub fn largest_buffer_bytes(problem: &Problem, size: usize) -> Option<usize> {
    use Collective::*;
    match (problem.collective, &problem.extent) {
        (Allgatherv | Alltoallv | Alltoallw | Gatherv | Scatterv, _) => None,
        (_, Extent::Varying { send, .. }) => Some(send.iter().map(|block| block.bytes).sum()),
        (Bcast | Reduce | Allreduce | Scan | Exscan, Extent::Even(bytes)) => Some(*bytes),
        (_, Extent::Even(bytes)) => Some(bytes.saturating_mul(size)),
    }
}

impl Started {
    /// Makes the call as `rank` of the `size` in `comm`: its nonblocking form if it is `polled`.
    ///
    /// # Safety
    /// The problem has a [largest buffer](largest_buffer_bytes), which fits an `int`. The buffers
    /// are its own, and stay valid until the call is done.
    pub unsafe fn new(
        (comm, rank, size): (MPI_Comm, Rank, usize),
        problem: &Problem,
        (input, output): (*const u8, *mut u8),
        reduction: Option<(Scalar, Builtin)>,
        polled: bool,
    ) -> Self {
        use Collective::*;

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
                return Self { request, _kept: (counts, copy) };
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
        Self { request, _kept: (counts, copy) }
    }

    /// Whether it is done.
    pub fn test(&mut self) -> bool {
        // SAFETY: the request is live or null.
        unsafe { test(&mut self.request).is_some() }
    }
}
