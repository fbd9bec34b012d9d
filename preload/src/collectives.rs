//! The 17 collectives, each described for the runtime.

use std::ffi::{c_int, c_void};

use collsel::algorithms::Collective::{self, *};
use collsel::foreign::Blocks::{self, Each, Mixed, One, OwnOf, Packed, Placed};
use collsel::foreign::{Data, ForeignCall, IN_PLACE};
use collsel::mpi::ffi::MPI_Datatype;

use crate::fortran::bind;
use crate::handles::{Comm, Op, Type};
use crate::job::Job;

pub type Buffer = *const c_void;
pub type Ints = *const c_int;

macro_rules! collectives {
    ($($name:ident $library:ident $($fortran:literal)? ($($argument:ident: $type:ty),*) => $call:expr;)*) => {$(
        /// # Safety
        /// As the MPI standard says.
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $name($($argument: $type,)* comm: Comm) -> c_int {
            unsafe extern "C" {
                fn $library($($argument: $type,)* comm: Comm) -> c_int;
            }
            // SAFETY: the arguments are the program's, for this same function of MPI.
            unsafe {
                let library = move || $library($($argument,)* comm);
                match Job::current() {
                    Some(job) => job.intercept(comm.raw(), $call, library),
                    None => library(),
                }
            }
        }

        bind!($($fortran)?; $name($($argument: $type,)* comm: Comm));
    )*};
}

collectives! {
    MPI_Barrier PMPI_Barrier "mpi_barrier" () => ForeignCall::new(Barrier, None, None);

    MPI_Bcast PMPI_Bcast "mpi_bcast" (data: Buffer, count: c_int, kind: Type, root: c_int)
        => ForeignCall { root, ..ForeignCall::new(Bcast, None, Data::at(data, One(count, kind.raw()))) };

    MPI_Reduce PMPI_Reduce "mpi_reduce" (from: Buffer, to: Buffer, count: c_int, kind: Type, op: Op, root: c_int)
        => ForeignCall { root, ..reduces(Reduce, from, to, [One(count, kind.raw()); 2], op) };

    MPI_Allreduce PMPI_Allreduce "mpi_allreduce" (from: Buffer, to: Buffer, count: c_int, kind: Type, op: Op)
        => reduces(Allreduce, from, to, [One(count, kind.raw()); 2], op);

    MPI_Scan PMPI_Scan "mpi_scan" (from: Buffer, to: Buffer, count: c_int, kind: Type, op: Op)
        => reduces(Scan, from, to, [One(count, kind.raw()); 2], op);

    MPI_Exscan PMPI_Exscan "mpi_exscan" (from: Buffer, to: Buffer, count: c_int, kind: Type, op: Op)
        => reduces(Exscan, from, to, [One(count, kind.raw()); 2], op);

    MPI_Reduce_scatter_block PMPI_Reduce_scatter_block "mpi_reduce_scatter_block"
        (from: Buffer, to: Buffer, count: c_int, kind: Type, op: Op)
        => reduces(ReduceScatterBlock, from, to, [Each(count, kind.raw()), One(count, kind.raw())], op);

    MPI_Reduce_scatter PMPI_Reduce_scatter "mpi_reduce_scatter"
        (from: Buffer, to: Buffer, counts: Ints, kind: Type, op: Op)
        => reduces(ReduceScatter, from, to, [Packed(counts, kind.raw()), OwnOf(counts, kind.raw())], op);

    MPI_Allgather PMPI_Allgather "mpi_allgather"
        (from: Buffer, sent: c_int, send: Type, to: Buffer, count: c_int, kind: Type)
        => moves(Allgather, (from, One(sent, send.raw())), (to, Each(count, kind.raw())), 0);

    MPI_Allgatherv PMPI_Allgatherv "mpi_allgatherv"
        (from: Buffer, sent: c_int, send: Type, to: Buffer, counts: Ints, places: Ints, kind: Type)
        => moves(Allgatherv, (from, One(sent, send.raw())), (to, Placed(counts, places, kind.raw())), 0);

    MPI_Gather PMPI_Gather "mpi_gather"
        (from: Buffer, sent: c_int, send: Type, to: Buffer, count: c_int, kind: Type, root: c_int)
        => moves(Gather, (from, One(sent, send.raw())), (to, Each(count, kind.raw())), root);

    MPI_Gatherv PMPI_Gatherv "mpi_gatherv"
        (from: Buffer, sent: c_int, send: Type, to: Buffer, counts: Ints, places: Ints, kind: Type, root: c_int)
        => moves(Gatherv, (from, One(sent, send.raw())), (to, Placed(counts, places, kind.raw())), root);

    MPI_Scatter PMPI_Scatter "mpi_scatter"
        (from: Buffer, sent: c_int, send: Type, to: Buffer, count: c_int, kind: Type, root: c_int)
        => moves(Scatter, (from, Each(sent, send.raw())), (to, One(count, kind.raw())), root);

    MPI_Scatterv PMPI_Scatterv "mpi_scatterv"
        (from: Buffer, sent: Ints, starts: Ints, send: Type, to: Buffer, count: c_int, kind: Type, root: c_int)
        => moves(Scatterv, (from, Placed(sent, starts, send.raw())), (to, One(count, kind.raw())), root);

    MPI_Alltoall PMPI_Alltoall "mpi_alltoall"
        (from: Buffer, sent: c_int, send: Type, to: Buffer, count: c_int, kind: Type)
        => moves(Alltoall, (from, Each(sent, send.raw())), (to, Each(count, kind.raw())), 0);

    MPI_Alltoallv PMPI_Alltoallv "mpi_alltoallv"
        (from: Buffer, sent: Ints, starts: Ints, send: Type, to: Buffer, counts: Ints, places: Ints, kind: Type)
        => moves(Alltoallv, (from, Placed(sent, starts, send.raw())), (to, Placed(counts, places, kind.raw())), 0);

    MPI_Alltoallw PMPI_Alltoallw
        (from: Buffer, sent: Ints, starts: Ints, send: *const MPI_Datatype,
            to: Buffer, counts: Ints, places: Ints, kinds: *const MPI_Datatype)
        => moves(Alltoallw, (from, Mixed(sent, starts, send)), (to, Mixed(counts, places, kinds)), 0);
}

#[inline(always)]
fn moves(
    collective: Collective,
    from: (Buffer, Blocks),
    to: (Buffer, Blocks),
    root: c_int,
) -> ForeignCall {
    ForeignCall {
        root,
        ..ForeignCall::new(collective, Data::at(from.0, from.1), Data::at(to.0, to.1))
    }
}

/// In place, the output holds the whole input.
#[inline(always)]
fn reduces(
    collective: Collective,
    from: Buffer,
    to: Buffer,
    [input, output]: [Blocks; 2],
    op: Op,
) -> ForeignCall {
    let output = if from == IN_PLACE { input } else { output };
    ForeignCall { op: Some(op.raw()), ..moves(collective, (from, input), (to, output), 0) }
}
