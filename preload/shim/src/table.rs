//! Every MPI symbol that the shim exports.

use crate::narrow::Argument::{AtRoot, Count, EachPeer, EachRank, Other, Sent};
use crate::symbol::export;

/// Exports each function by its `MPI_` and `PMPI_` names. One with a list of arguments, less the
/// communicator, has a large-count form too.
macro_rules! functions {
    ($($name:ident $($arguments:expr)?;)*) => {$(
        functions!(@ stringify!($name) $(, $arguments)?);
        functions!(@ concat!("P", stringify!($name)) $(, $arguments)?);
    )*};
    (@ $name:expr $(, $arguments:expr)?) => {
        const _: () = {
            export!(PLAIN = $name, None);
            $(const _: () = { export!(LARGE = concat!($name, "_c"), Some((&PLAIN, &$arguments))); };)?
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

    MPI_Barrier;
    MPI_Bcast [Other, Count, Other, Other];
    MPI_Reduce [Other, Other, Count, Other, Other, Other];
    MPI_Allreduce [Other, Other, Count, Other, Other];
    MPI_Scan [Other, Other, Count, Other, Other];
    MPI_Exscan [Other, Other, Count, Other, Other];
    MPI_Reduce_scatter_block [Other, Other, Count, Other, Other];
    MPI_Reduce_scatter [Other, Other, EachRank, Other, Other];
    MPI_Allgather [Other, Count, Other, Other, Count, Other];
    MPI_Allgatherv [Other, Count, Other, Other, EachPeer, EachPeer, Other];
    MPI_Gather [Other, Count, Other, Other, Count, Other, Other];
    MPI_Gatherv [Other, Count, Other, Other, AtRoot, AtRoot, Other, Other];
    MPI_Scatter [Other, Count, Other, Other, Count, Other, Other];
    MPI_Scatterv [Other, AtRoot, AtRoot, Other, Other, Count, Other, Other];
    MPI_Alltoall [Other, Count, Other, Other, Count, Other];
    MPI_Alltoallv [Other, Sent, Sent, Other, Other, EachPeer, EachPeer, Other];
    MPI_Alltoallw [Other, Sent, Sent, Other, Other, EachPeer, EachPeer, Other];
}

// Fortran's bindings call the C functions. These only pass the call on: without them, a linker
// would drop `-lcollsel_preload` from a Fortran program as unused.
functions!(@ "mpi_init_");
functions!(@ "mpi_init_thread_");
functions!(@ "mpi_init_f08_");
functions!(@ "mpi_init_thread_f08_");
