//! The 17 collectives in all their forms, each described for the runtime.

use std::ffi::{c_int, c_void};

use collsel::abi::Blocks::{self, Each, Mixed, One, OwnOf, Packed, Placed};
use collsel::abi::{AbiCall, Data, IN_PLACE};
use collsel::algorithms::Collective::{self, *};
use collsel::algorithms::Form;
use collsel::mpi::ffi::{MPI_Comm, MPI_Datatype as Type, MPI_Info, MPI_Op as Op, MPI_Request};

use crate::job::Job;
use crate::shortcut::{self, Reach};

type Buffer = *const c_void;

/// Defines each collective twice: with `int` for `Count`, and by its `_c` names with `MPI_Count`.
macro_rules! collectives {
    ($($collective:ident $name:ident $nonblocking:ident $arguments:tt => $call:expr;)*) => {$(
        const _: () = {
            type Count = c_int;
            forms!($collective $name $nonblocking "", $arguments => $call);
            // Open MPI 4 has the persistent ones as an extension.
            #[cfg(open_mpi)]
            persistent!(concat!("MPIX_", stringify!($name), "_init"), $collective, $arguments => $call);
        };
        const _: () = {
            type Count = collsel::abi::Count;
            forms!($collective $name $nonblocking "_c", $arguments => $call);
        };
    )*};
}

macro_rules! forms {
    ($collective:ident $name:ident $nonblocking:ident $suffix:literal, $arguments:tt => $call:expr) => {
        export!(concat!("MPI_", stringify!($name), $suffix), Blocking $collective, $arguments (), $call =>
            |job, comm, library| job.run(comm, #[inline(always)] move || $call, library));
        export!(concat!("MPI_", stringify!($nonblocking), $suffix), Nonblocking $collective,
            $arguments (request: *mut MPI_Request), $call =>
            |job, comm, library| job.start(Form::Nonblocking, comm, &$call, request, &library));
        persistent!(concat!("MPI_", stringify!($name), "_init", $suffix), $collective, $arguments => $call);
    };
}

macro_rules! persistent {
    ($name:expr, $collective:ident, $arguments:tt => $call:expr) => {
        export!($name, Persistent $collective, $arguments (info: MPI_Info, request: *mut MPI_Request), $call =>
            |job, comm, library| job.start(Form::Persistent, comm, &$call, request, &library));
    };
}

/// Exports one function. It has no frame of its own, so that a shortcut is a comparison and a jump.
macro_rules! export {
    ($name:expr, $form:ident $collective:ident, ($($argument:ident: $type:ty),*) ($($last:ident: $last_type:ty),*),
        $call:expr => |$job:ident, $comm:ident, $library:ident| $serve:expr) => {
        const _: () = {
            #[unsafe(export_name = concat!("collsel_", $name))]
            unsafe extern "C" fn enter($($argument: $type,)* comm: MPI_Comm, $($last: $last_type),*) -> c_int {
                // SAFETY: the arguments are the program's, for this same function of MPI.
                unsafe {
                    match shortcut::reach(Form::$form, $collective, comm) {
                        Reach::All => pass($($argument,)* comm, $($last),*),
                        Reach::Below(_) if Form::$form == Form::Blocking => sift($($argument,)* comm, $($last),*),
                        _ => serve($($argument,)* comm, $($last),*),
                    }
                }
            }

            #[inline(never)]
            #[allow(clippy::useless_conversion, reason = "only a large count has the runtime's type")]
            unsafe extern "C" fn sift($($argument: $type,)* comm: MPI_Comm, $($last: $last_type),*) -> c_int {
                // SAFETY: as above.
                unsafe {
                    match (shortcut::reach(Form::$form, $collective, comm), $call.plain_bytes()) {
                        (Reach::Below(end), Some(bytes)) if bytes < end => pass($($argument,)* comm, $($last),*),
                        _ => serve($($argument,)* comm, $($last),*),
                    }
                }
            }

            #[inline(never)]
            unsafe extern "C" fn pass($($argument: $type,)* comm: MPI_Comm, $($last: $last_type),*) -> c_int {
                let function = crate::own!($name, fn($($type,)* MPI_Comm $(, $last_type)*));
                // SAFETY: as above.
                unsafe { function($($argument,)* comm, $($last),*) }
            }

            #[inline(never)]
            #[allow(clippy::useless_conversion, reason = "only a large count has the runtime's type")]
            unsafe extern "C" fn serve($($argument: $type,)* $comm: MPI_Comm, $($last: $last_type),*) -> c_int {
                // SAFETY: as above.
                unsafe {
                    let $library = move || pass($($argument,)* $comm, $($last),*);
                    let Some($job) = Job::current() else { return $library() };
                    $serve
                }
            }
        };
    };
}

forms!(Barrier Barrier Ibarrier "", () => AbiCall::new(Barrier, None, None));
#[cfg(open_mpi)]
persistent!("MPIX_Barrier_init", Barrier, () => AbiCall::new(Barrier, None, None));

collectives! {
    Bcast Bcast Ibcast(data: Buffer, count: Count, kind: Type, root: c_int)
        => AbiCall { root, ..AbiCall::new(Bcast, None, Data::at(data, One(count.into(), kind))) };

    Reduce Reduce Ireduce(from: Buffer, to: Buffer, count: Count, kind: Type, op: Op, root: c_int)
        => AbiCall { root, ..reduces(Reduce, from, to, [One(count.into(), kind); 2], op) };

    Allreduce Allreduce Iallreduce(from: Buffer, to: Buffer, count: Count, kind: Type, op: Op)
        => reduces(Allreduce, from, to, [One(count.into(), kind); 2], op);

    Scan Scan Iscan(from: Buffer, to: Buffer, count: Count, kind: Type, op: Op)
        => reduces(Scan, from, to, [One(count.into(), kind); 2], op);

    Exscan Exscan Iexscan(from: Buffer, to: Buffer, count: Count, kind: Type, op: Op)
        => reduces(Exscan, from, to, [One(count.into(), kind); 2], op);

    ReduceScatterBlock Reduce_scatter_block Ireduce_scatter_block
        (from: Buffer, to: Buffer, count: Count, kind: Type, op: Op)
        => reduces(ReduceScatterBlock, from, to, [Each(count.into(), kind), One(count.into(), kind)], op);

    ReduceScatter Reduce_scatter Ireduce_scatter
        (from: Buffer, to: Buffer, counts: *const Count, kind: Type, op: Op)
        => reduces(ReduceScatter, from, to, [Packed(counts.into(), kind), OwnOf(counts.into(), kind)], op);

    Allgather Allgather Iallgather
        (from: Buffer, sent: Count, send: Type, to: Buffer, count: Count, kind: Type)
        => moves(Allgather, (from, One(sent.into(), send)), (to, Each(count.into(), kind)), 0);

    Allgatherv Allgatherv Iallgatherv
        (from: Buffer, sent: Count, send: Type, to: Buffer, counts: *const Count, places: *const Count, kind: Type)
        => moves(Allgatherv, (from, One(sent.into(), send)), (to, Placed(counts.into(), places.into(), kind)), 0);

    Gather Gather Igather
        (from: Buffer, sent: Count, send: Type, to: Buffer, count: Count, kind: Type, root: c_int)
        => moves(Gather, (from, One(sent.into(), send)), (to, Each(count.into(), kind)), root);

    Gatherv Gatherv Igatherv
        (from: Buffer, sent: Count, send: Type, to: Buffer, counts: *const Count, places: *const Count, kind: Type, root: c_int)
        => moves(Gatherv, (from, One(sent.into(), send)), (to, Placed(counts.into(), places.into(), kind)), root);

    Scatter Scatter Iscatter
        (from: Buffer, sent: Count, send: Type, to: Buffer, count: Count, kind: Type, root: c_int)
        => moves(Scatter, (from, Each(sent.into(), send)), (to, One(count.into(), kind)), root);

    Scatterv Scatterv Iscatterv
        (from: Buffer, sent: *const Count, starts: *const Count, send: Type, to: Buffer, count: Count, kind: Type, root: c_int)
        => moves(Scatterv, (from, Placed(sent.into(), starts.into(), send)), (to, One(count.into(), kind)), root);

    Alltoall Alltoall Ialltoall
        (from: Buffer, sent: Count, send: Type, to: Buffer, count: Count, kind: Type)
        => moves(Alltoall, (from, Each(sent.into(), send)), (to, Each(count.into(), kind)), 0);

    Alltoallv Alltoallv Ialltoallv
        (from: Buffer, sent: *const Count, starts: *const Count, send: Type, to: Buffer, counts: *const Count, places: *const Count, kind: Type)
        => moves(Alltoallv, (from, Placed(sent.into(), starts.into(), send)), (to, Placed(counts.into(), places.into(), kind)), 0);

    Alltoallw Alltoallw Ialltoallw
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
