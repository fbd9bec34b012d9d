//! The 17 collectives and their large-count forms, each described for the runtime.

use std::ffi::{c_int, c_void};

use collsel::abi::Blocks::{self, Each, Mixed, One, OwnOf, Packed, Placed};
use collsel::abi::{AbiCall, Data, IN_PLACE};
use collsel::algorithms::Collective::{self, *};
use collsel::mpi::ffi::{MPI_Comm, MPI_Datatype as Type, MPI_Op as Op};

use crate::job::Job;

type Buffer = *const c_void;

/// Defines each function twice: with `int` for `Count`, and by its `_c` name with `MPI_Count`.
macro_rules! collectives {
    ($($name:ident $arguments:tt => $call:expr;)*) => {$(
        const _: () = {
            type Count = c_int;
            collective!(stringify!($name), $arguments => $call);
        };
        const _: () = {
            type Count = collsel::abi::Count;
            collective!(concat!(stringify!($name), "_c"), $arguments => $call);
        };
    )*};
}

macro_rules! collective {
    ($name:expr, ($($argument:ident: $type:ty),*) => $call:expr) => {
        #[unsafe(export_name = concat!("collsel_", $name))]
        #[allow(clippy::useless_conversion, reason = "only a large count has the runtime's type")]
        unsafe extern "C" fn intercept($($argument: $type,)* comm: MPI_Comm) -> c_int {
            let library = move || {
                let function = crate::own!($name, fn($($type,)* MPI_Comm));
                // SAFETY: the arguments are the program's, for this same function of MPI.
                unsafe { function($($argument,)* comm) }
            };
            match Job::current() {
                // SAFETY: as above.
                Some(job) => unsafe { job.intercept(comm, #[inline(always)] move || $call, library) },
                None => library(),
            }
        }
    };
}

collective!("MPI_Barrier", () => AbiCall::new(Barrier, None, None));

collectives! {
    MPI_Bcast(data: Buffer, count: Count, kind: Type, root: c_int)
        => AbiCall { root, ..AbiCall::new(Bcast, None, Data::at(data, One(count.into(), kind))) };

    MPI_Reduce(from: Buffer, to: Buffer, count: Count, kind: Type, op: Op, root: c_int)
        => AbiCall { root, ..reduces(Reduce, from, to, [One(count.into(), kind); 2], op) };

    MPI_Allreduce(from: Buffer, to: Buffer, count: Count, kind: Type, op: Op)
        => reduces(Allreduce, from, to, [One(count.into(), kind); 2], op);

    MPI_Scan(from: Buffer, to: Buffer, count: Count, kind: Type, op: Op)
        => reduces(Scan, from, to, [One(count.into(), kind); 2], op);

    MPI_Exscan(from: Buffer, to: Buffer, count: Count, kind: Type, op: Op)
        => reduces(Exscan, from, to, [One(count.into(), kind); 2], op);

    MPI_Reduce_scatter_block
        (from: Buffer, to: Buffer, count: Count, kind: Type, op: Op)
        => reduces(ReduceScatterBlock, from, to, [Each(count.into(), kind), One(count.into(), kind)], op);

    MPI_Reduce_scatter
        (from: Buffer, to: Buffer, counts: *const Count, kind: Type, op: Op)
        => reduces(ReduceScatter, from, to, [Packed(counts.into(), kind), OwnOf(counts.into(), kind)], op);

    MPI_Allgather
        (from: Buffer, sent: Count, send: Type, to: Buffer, count: Count, kind: Type)
        => moves(Allgather, (from, One(sent.into(), send)), (to, Each(count.into(), kind)), 0);

    MPI_Allgatherv
        (from: Buffer, sent: Count, send: Type, to: Buffer, counts: *const Count, places: *const Count, kind: Type)
        => moves(Allgatherv, (from, One(sent.into(), send)), (to, Placed(counts.into(), places.into(), kind)), 0);

    MPI_Gather
        (from: Buffer, sent: Count, send: Type, to: Buffer, count: Count, kind: Type, root: c_int)
        => moves(Gather, (from, One(sent.into(), send)), (to, Each(count.into(), kind)), root);

    MPI_Gatherv
        (from: Buffer, sent: Count, send: Type, to: Buffer, counts: *const Count, places: *const Count, kind: Type, root: c_int)
        => moves(Gatherv, (from, One(sent.into(), send)), (to, Placed(counts.into(), places.into(), kind)), root);

    MPI_Scatter
        (from: Buffer, sent: Count, send: Type, to: Buffer, count: Count, kind: Type, root: c_int)
        => moves(Scatter, (from, Each(sent.into(), send)), (to, One(count.into(), kind)), root);

    MPI_Scatterv
        (from: Buffer, sent: *const Count, starts: *const Count, send: Type, to: Buffer, count: Count, kind: Type, root: c_int)
        => moves(Scatterv, (from, Placed(sent.into(), starts.into(), send)), (to, One(count.into(), kind)), root);

    MPI_Alltoall
        (from: Buffer, sent: Count, send: Type, to: Buffer, count: Count, kind: Type)
        => moves(Alltoall, (from, Each(sent.into(), send)), (to, Each(count.into(), kind)), 0);

    MPI_Alltoallv
        (from: Buffer, sent: *const Count, starts: *const Count, send: Type, to: Buffer, counts: *const Count, places: *const Count, kind: Type)
        => moves(Alltoallv, (from, Placed(sent.into(), starts.into(), send)), (to, Placed(counts.into(), places.into(), kind)), 0);

    MPI_Alltoallw
        (from: Buffer, sent: *const Count, starts: *const Count, send: *const Type,
            to: Buffer, counts: *const Count, places: *const Count, kinds: *const Type)
        => moves(Alltoallw, (from, Mixed(sent.into(), starts.into(), send)), (to, Mixed(counts.into(), places.into(), kinds)), 0);
}

#[inline(always)]
fn moves(
    collective: Collective,
    from: (Buffer, Blocks),
    to: (Buffer, Blocks),
    root: c_int,
) -> AbiCall {
    AbiCall { root, ..AbiCall::new(collective, Data::at(from.0, from.1), Data::at(to.0, to.1)) }
}

/// In place, the output holds the whole input.
#[inline(always)]
fn reduces(
    collective: Collective,
    from: Buffer,
    to: Buffer,
    [input, output]: [Blocks; 2],
    op: Op,
) -> AbiCall {
    let output = if from == IN_PLACE { input } else { output };
    AbiCall { op: Some(op), ..moves(collective, (from, input), (to, output), 0) }
}
