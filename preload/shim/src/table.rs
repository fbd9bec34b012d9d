//! Every MPI symbol that the shim exports.

use crate::narrow::Argument::{AtRoot, Count, EachPeer, EachRank, Other, Sent};
use crate::narrow::Life;
use crate::symbol::{Substitute, export};

/// Exports each function by its `MPI_` and `PMPI_` names.
macro_rules! functions {
    ($($name:ident;)*) => {$(
        functions!(@ stringify!($name));
        functions!(@ concat!("P", stringify!($name)));
    )*};
    (@ $name:expr) => {
        const _: () = { export!(PLAIN = $name, None); };
    };
}

/// The same for each form of a collective. One with a list of arguments, up to the communicator, has
/// large-count forms too.
macro_rules! collectives {
    ($($name:ident $nonblocking:ident $($arguments:expr)?;)*) => {$(
        collectives!(@ "MPI", $name $nonblocking $($arguments)?);
        collectives!(@ "PMPI", $name $nonblocking $($arguments)?);
    )*};
    (@ $prefix:literal, $name:ident $nonblocking:ident $($arguments:expr)?) => {
        const _: () = {
            // Open MPI 4 has the persistent ones as an extension.
            export!(EXTENSION = concat!($prefix, "X_", stringify!($name), "_init"), None);
            collectives!(@form concat!($prefix, "_", stringify!($name)), None, Brief $($arguments)?);
            collectives!(@form concat!($prefix, "_", stringify!($nonblocking)), None, Lasting $($arguments)?);
            collectives!(
                @form concat!($prefix, "_", stringify!($name), "_init"),
                Some(Substitute::Same(&EXTENSION)), Lasting $($arguments)?
            );
        };
    };
    (@form $name:expr, $substitute:expr, $life:ident $($arguments:expr)?) => {
        const _: () = {
            export!(PLAIN = $name, $substitute);
            $(const _: () = {
                export!(LARGE = concat!($name, "_c"), Some(Substitute::Narrow(&PLAIN, &$arguments, Life::$life)));
            };)?
        };
    };
}

functions! {
    MPI_Init;
    MPI_Init_thread;
    MPI_Group_from_session_pset;

    MPI_Comm_dup;
    MPI_Comm_dup_with_info;
    MPI_Comm_create;
    MPI_Comm_split;
    MPI_Comm_split_type;
    MPI_Cart_create;
    MPI_Cart_sub;
    MPI_Graph_create;
    MPI_Dist_graph_create;
    MPI_Dist_graph_create_adjacent;
    MPI_Comm_free;
    MPI_Comm_disconnect;

    MPI_Start;
    MPI_Startall;
    MPI_Request_free;
    MPI_Cancel;
    MPI_Finalize;
    MPI_Op_free;
    MPI_Alloc_mem;
    MPI_Free_mem;

    MPI_Neighbor_allgather;
    MPI_Neighbor_allgatherv;
    MPI_Neighbor_alltoall;
    MPI_Neighbor_alltoallv;
    MPI_Neighbor_alltoallw;
    MPI_Ineighbor_allgather;
    MPI_Ineighbor_allgatherv;
    MPI_Ineighbor_alltoall;
    MPI_Ineighbor_alltoallv;
    MPI_Ineighbor_alltoallw;
}

collectives! {
    Barrier Ibarrier;
    Bcast Ibcast [Other, Count, Other, Other];
    Reduce Ireduce [Other, Other, Count, Other, Other, Other];
    Allreduce Iallreduce [Other, Other, Count, Other, Other];
    Scan Iscan [Other, Other, Count, Other, Other];
    Exscan Iexscan [Other, Other, Count, Other, Other];
    Reduce_scatter_block Ireduce_scatter_block [Other, Other, Count, Other, Other];
    Reduce_scatter Ireduce_scatter [Other, Other, EachRank, Other, Other];
    Allgather Iallgather [Other, Count, Other, Other, Count, Other];
    Allgatherv Iallgatherv [Other, Count, Other, Other, EachPeer, EachPeer, Other];
    Gather Igather [Other, Count, Other, Other, Count, Other, Other];
    Gatherv Igatherv [Other, Count, Other, Other, AtRoot, AtRoot, Other, Other];
    Scatter Iscatter [Other, Count, Other, Other, Count, Other, Other];
    Scatterv Iscatterv [Other, AtRoot, AtRoot, Other, Other, Count, Other, Other];
    Alltoall Ialltoall [Other, Count, Other, Other, Count, Other];
    Alltoallv Ialltoallv [Other, Sent, Sent, Other, Other, EachPeer, EachPeer, Other];
    Alltoallw Ialltoallw [Other, Sent, Sent, Other, Other, EachPeer, EachPeer, Other];
}

// Fortran's bindings call the C functions. These only pass the call on: without them, a linker
// would drop `-lcollsel_preload` from a Fortran program as unused.
functions!(@ "mpi_init_");
functions!(@ "mpi_init_thread_");
functions!(@ "mpi_init_f08_");
functions!(@ "mpi_init_thread_f08_");
