//! The MPI library's own collectives.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;

use collsel_algorithms::{Collective, Extent, Problem, Rank};
use mpi::ffi::{MPI_Comm, MPI_Request};

use super::{IN_PLACE, int};
use crate::engine::Operands;
use crate::op::{Builtin, Scalar};

/// What must outlive a native call, besides the caller's buffers.
#[derive(Default)]
pub struct Kept {
    counts: Vec<c_int>,
    input: Vec<MaybeUninit<u8>>,
}

/// Makes the call as `rank` of `comm`: the nonblocking one if there is a `request` to fill.
///
/// # Safety
/// As for [`Network::native`](crate::network::Network::native). The call has some data, since an
/// empty slice's address can equal `MPI_IN_PLACE`.
pub unsafe fn call(
    (comm, rank): (MPI_Comm, Rank),
    problem: &Problem,
    largest_bytes: usize,
    operands: &Operands,
    request: Option<&mut MPI_Request>,
) -> Kept {
    use Collective::*;

    let (scalar, op) = operands.reduction.native.unwrap_or((Scalar::U8, Builtin::Sum));
    let (kind, op, root) = (scalar.handle(), op.handle(), int(problem.root));
    let count = int(problem.bytes() / problem.element_bytes);
    let (mut input, mut output) =
        (operands.input.cast::<c_void>(), operands.output.cast::<c_void>());
    let mut kept = Kept::default();

    if let Extent::Varying { send, recv, .. } = &problem.extent {
        kept.counts = send.iter().map(|block| int(block.bytes / problem.element_bytes)).collect();
        if recv[0].bytes == 0 && !problem.in_place {
            output = kept.counts.as_mut_ptr().cast();
        }
    }
    match problem.collective {
        // Libraries complain of some addresses even where they are to be ignored.
        Reduce | Gather if rank != problem.root => output = std::ptr::null_mut(),
        Scatter if rank != problem.root => input = std::ptr::null(),
        _ if !problem.in_place => {}
        Scatter => output = IN_PLACE,
        // MPICH 4.0 crashes on some of these in place, so they get a copy of their input.
        Reduce | ReduceScatter | ReduceScatterBlock => {
            // SAFETY: in place, the output buffer holds the whole input.
            kept.input =
                unsafe { std::slice::from_raw_parts(output.cast(), largest_bytes) }.to_vec();
            input = kept.input.as_ptr().cast();
        }
        _ => input = IN_PLACE,
    }

    macro_rules! either {
        ($blocking:ident, $polled:ident $(, $argument:expr)*) => {
            match request {
                None => checked!($blocking($($argument,)* comm)),
                Some(request) => checked!($polled($($argument,)* comm, request)),
            }
        };
    }
    // SAFETY: the caller vouches that the buffers hold what the problem says.
    unsafe {
        match problem.collective {
            Barrier => either!(PMPI_Barrier, PMPI_Ibarrier),
            Bcast => either!(PMPI_Bcast, PMPI_Ibcast, output, count, kind, root),
            Reduce => either!(PMPI_Reduce, PMPI_Ireduce, input, output, count, kind, op, root),
            Allreduce => either!(PMPI_Allreduce, PMPI_Iallreduce, input, output, count, kind, op),
            Scan => either!(PMPI_Scan, PMPI_Iscan, input, output, count, kind, op),
            Exscan => either!(PMPI_Exscan, PMPI_Iexscan, input, output, count, kind, op),
            Allgather => {
                either!(PMPI_Allgather, PMPI_Iallgather, input, count, kind, output, count, kind)
            }
            Alltoall => {
                either!(PMPI_Alltoall, PMPI_Ialltoall, input, count, kind, output, count, kind)
            }
            Gather => {
                either!(PMPI_Gather, PMPI_Igather, input, count, kind, output, count, kind, root)
            }
            Scatter => {
                either!(PMPI_Scatter, PMPI_Iscatter, input, count, kind, output, count, kind, root)
            }
            ReduceScatterBlock => {
                either!(
                    PMPI_Reduce_scatter_block,
                    PMPI_Ireduce_scatter_block,
                    input,
                    output,
                    count,
                    kind,
                    op
                )
            }
            ReduceScatter => {
                let counts = kept.counts.as_ptr();
                either!(PMPI_Reduce_scatter, PMPI_Ireduce_scatter, input, output, counts, kind, op)
            }
            Allgatherv | Alltoallv | Alltoallw | Gatherv | Scatterv => {
                unreachable!("native does not fit a call with private displacements")
            }
        }
    }
    kept
}
