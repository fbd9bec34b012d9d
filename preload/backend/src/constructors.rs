//! The calls that make and free communicators.
//!
//! All ranks of a parent make its children in one order, so each child gets its context there. No
//! later call has to be counted, which a rank that skips one would get wrong.

use std::ffi::{c_int, c_void};

use collsel::abi::{handles, with_stack};
use collsel::mpi::ffi::{MPI_Comm, MPI_Group, MPI_Info};
use collsel::mpi_call;

use crate::freeing;
use crate::job::Job;

type Ints = *const c_int;

macro_rules! constructors {
    ($($name:ident($($argument:ident: $type:ty),*) $is_duplicate:literal;)*) => {$(
        const _: () = {
            #[unsafe(export_name = concat!("collsel_", stringify!($name)))]
            unsafe extern "C" fn make(parent: MPI_Comm, $($argument: $type,)* child: *mut MPI_Comm) -> c_int {
                let library = crate::own!(stringify!($name), fn(MPI_Comm, $($type,)* *mut MPI_Comm));
                // SAFETY: the arguments are the program's, for this same function of MPI, which
                // writes the child if it succeeds.
                unsafe {
                    let code = library(parent, $($argument,)* child);
                    if let (0, Some(Job { communicators: Ok(all), .. })) = (code, Job::current()) {
                        with_stack(|| all.derive(parent, *child, $is_duplicate));
                    }
                    code
                }
            }
        };
    )*};
}

// Each with whether the child has its parent's ranks, in their order.
constructors! {
    MPI_Comm_dup() true;
    MPI_Comm_dup_with_info(info: MPI_Info) true;
    MPI_Comm_create(group: MPI_Group) false;
    MPI_Comm_split(color: c_int, key: c_int) false;
    MPI_Comm_split_type(kind: c_int, key: c_int, info: MPI_Info) false;
    MPI_Cart_create(dimensions: c_int, lengths: Ints, periods: Ints, reorder: c_int) false;
    MPI_Cart_sub(kept: Ints) false;
    MPI_Graph_create(nodes: c_int, index: Ints, edges: Ints, reorder: c_int) false;
    MPI_Dist_graph_create
        (nodes: c_int, from: Ints, degrees: Ints, to: Ints, weights: Ints, info: MPI_Info, reorder: c_int) false;
    MPI_Dist_graph_create_adjacent
        (ins: c_int, from: Ints, in_weights: Ints, outs: c_int, to: Ints, out_weights: Ints, info: MPI_Info, reorder: c_int) false;
}

#[unsafe(export_name = "collsel_MPI_Comm_free")]
unsafe extern "C" fn comm_free(place: *mut MPI_Comm) -> c_int {
    // SAFETY: the argument is the program's.
    unsafe { free(place, || mpi_call!(PMPI_Comm_free(place))) }
}

#[unsafe(export_name = "collsel_MPI_Comm_disconnect")]
unsafe extern "C" fn comm_disconnect(place: *mut MPI_Comm) -> c_int {
    // SAFETY: the argument is the program's.
    unsafe { free(place, || mpi_call!(PMPI_Comm_disconnect(place))) }
}

/// Forgets the communicator at `place`, and has the `library` free it.
unsafe fn free(place: *mut MPI_Comm, library: impl FnOnce() -> c_int) -> c_int {
    // None of these can be freed, and Open MPI 5 has no room to give them longer names.
    let predefined = [handles().comm_null, handles().comm_self, handles().comm_world];
    // SAFETY: the argument is the program's.
    unsafe {
        match (Job::current(), place.as_ref().filter(|comm| !predefined.contains(comm))) {
            (Some(Job { communicators: Ok(all), .. }), Some(&comm)) => {
                // Here all ranks do so at the same call, whatever the order and time of their callbacks.
                all.release(comm);
                freeing::free(place, library)
            }
            _ => library(),
        }
    }
}

/// The callback of the attribute by which communicators are watched.
pub unsafe extern "C" fn deleted(
    comm: MPI_Comm,
    _: c_int,
    _: *mut c_void,
    _: *mut c_void,
) -> c_int {
    if let Some(Job { communicators: Ok(all), .. }) = Job::current() {
        all.forget(comm);
    }
    0
}
