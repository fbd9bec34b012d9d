//! The MPI library's own collectives, for the runtime and the tuner.

mod blocks;
mod prepared;

use std::ffi::{c_int, c_void};

use collsel_algorithms::Collective::{self, *};
use mpi::ffi::{MPI_Comm, MPI_Datatype, MPI_Op, MPI_Request};

pub use blocks::too_long;
pub use prepared::{Started, largest_buffer_bytes};

use crate::pmpi::checked;

/// A collective on items of one type, less its buffers.
#[derive(Clone, Copy)]
pub struct NativeCall<'a> {
    /// The collective.
    pub collective: Collective,
    /// The items in this rank's own block.
    pub count: c_int,
    /// Their type.
    pub datatype: MPI_Datatype,
    /// The operation of a reduction.
    pub op: MPI_Op,
    /// The root, if it has one.
    pub root: c_int,
    /// The counts and the displacements of the input, where they vary.
    pub send: [&'a [c_int]; 2],
    /// Those of the output.
    pub receive: [&'a [c_int]; 2],
    /// For alltoallw, the type once for each rank.
    pub datatypes: &'a [MPI_Datatype],
}

impl NativeCall<'_> {
    /// Makes the call: the nonblocking one if there is a `request` to fill.
    ///
    /// # Safety
    /// As the MPI standard says. A library is bound.
    #[inline]
    pub unsafe fn make(
        &self,
        from: *const c_void,
        to: *mut c_void,
        comm: MPI_Comm,
        request: Option<&mut MPI_Request>,
    ) {
        let Self { count: n, datatype: t, op, root, .. } = *self;
        let ([sent, sent_at], [got, got_at]) =
            (self.send.map(<[_]>::as_ptr), self.receive.map(<[_]>::as_ptr));
        let types = self.datatypes.as_ptr();
        macro_rules! calls {
            ($($collective:ident $blocking:ident $polled:ident($($argument:ident),*);)*) => {
                match (self.collective, request) {$(
                    ($collective, None) => checked!($blocking($($argument,)* comm)),
                    ($collective, Some(request)) => checked!($polled($($argument,)* comm, request)),
                )*}
            };
        }
        // SAFETY: the same contract.
        unsafe {
            calls! {
                Barrier PMPI_Barrier PMPI_Ibarrier();
                Bcast PMPI_Bcast PMPI_Ibcast(to, n, t, root);
                Reduce PMPI_Reduce PMPI_Ireduce(from, to, n, t, op, root);
                Allreduce PMPI_Allreduce PMPI_Iallreduce(from, to, n, t, op);
                Scan PMPI_Scan PMPI_Iscan(from, to, n, t, op);
                Exscan PMPI_Exscan PMPI_Iexscan(from, to, n, t, op);
                ReduceScatter PMPI_Reduce_scatter PMPI_Ireduce_scatter(from, to, sent, t, op);
                ReduceScatterBlock PMPI_Reduce_scatter_block PMPI_Ireduce_scatter_block(from, to, n, t, op);
                Allgather PMPI_Allgather PMPI_Iallgather(from, n, t, to, n, t);
                Allgatherv PMPI_Allgatherv PMPI_Iallgatherv(from, n, t, to, got, got_at, t);
                Alltoall PMPI_Alltoall PMPI_Ialltoall(from, n, t, to, n, t);
                Alltoallv PMPI_Alltoallv PMPI_Ialltoallv(from, sent, sent_at, t, to, got, got_at, t);
                Alltoallw PMPI_Alltoallw PMPI_Ialltoallw(from, sent, sent_at, types, to, got, got_at, types);
                Gather PMPI_Gather PMPI_Igather(from, n, t, to, n, t, root);
                Gatherv PMPI_Gatherv PMPI_Igatherv(from, n, t, to, got, got_at, t, root);
                Scatter PMPI_Scatter PMPI_Iscatter(from, n, t, to, n, t, root);
                Scatterv PMPI_Scatterv PMPI_Iscatterv(from, sent, sent_at, t, to, n, t, root);
            }
        }
    }
}
