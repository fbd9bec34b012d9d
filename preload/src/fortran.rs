//! Fortran's entry points, where the MPI library's own bypass the C functions.
//!
//! Open MPI's all do. MPICH's call the C functions, except those of `mpi_f08` that take no buffer.
//! In every binding the arguments come by reference, and `mpi_f08` may leave out the error code.

use std::ffi::c_int;

use collsel::mpi::ffi;

use crate::collectives::{Buffer, Ints};
use crate::freeing::{MPI_Comm_disconnect, MPI_Comm_free};
use crate::handles::{Comm, Op, Type};
use crate::lifecycle::{MPI_Init, MPI_Init_thread};

/// An argument of a C function, made from the address that Fortran passes.
pub trait FromFortran {
    /// # Safety
    /// The address is that of such an argument.
    unsafe fn from_fortran(address: Buffer) -> Self;
}

macro_rules! conversions {
    ($($type:ty: |$address:ident| $value:expr,)*) => {$(
        impl FromFortran for $type {
            #[inline]
            #[allow(unused_unsafe)]
            unsafe fn from_fortran($address: Buffer) -> Self {
                // SAFETY: the caller vouches for the address.
                unsafe { $value }
            }
        }
    )*};
}

conversions! {
    c_int: |address| *address.cast(),
    Ints: |address| address.cast(),
    *mut c_int: |address| address.cast_mut().cast(),
    Comm: |address| ffi::RSMPI_Comm_f2c(*address.cast()).into(),
    Type: |address| ffi::RSMPI_Type_f2c(*address.cast()).into(),
    Op: |address| ffi::RSMPI_Op_f2c(*address.cast()).into(),
}

/// Defines the Fortran subroutine `$symbol` over a function with C's arguments.
macro_rules! export {
    ($symbol:expr, $function:ident($($argument:ident: $type:ty),*)) => {
        const _: () = {
            #[unsafe(export_name = $symbol)]
            unsafe extern "C" fn subroutine($($argument: $crate::collectives::Buffer,)* error: Option<&mut std::ffi::c_int>) {
                // SAFETY: the arguments are the program's, for this same function of MPI.
                let code = unsafe { $function($(<$type as $crate::fortran::FromFortran>::from_fortran($argument)),*) };
                error.into_iter().for_each(|error| *error = code);
            }
        };
    };
}

/// Under Open MPI, defines a subroutine by each name that compilers and bindings give it.
macro_rules! bind {
    ($name:literal; $($function:tt)*) => {
        #[cfg(open_mpi)]
        $crate::fortran::export!(concat!($name, "_"), $($function)*);
        #[cfg(open_mpi)]
        $crate::fortran::export!(concat!($name, "__"), $($function)*);
        #[cfg(open_mpi)]
        $crate::fortran::export!(concat!($name, "_f08_"), $($function)*);
    };
    (; $($function:tt)*) => {};
}

#[cfg_attr(not(open_mpi), expect(unused_imports))]
pub(crate) use {bind, export};

bind!("mpi_init"; init());
bind!("mpi_init_thread"; init_thread(required: c_int, provided: *mut c_int));
bind!("mpi_comm_free"; comm_free(comm: *mut c_int));
bind!("mpi_comm_disconnect"; comm_disconnect(comm: *mut c_int));

#[cfg(not(open_mpi))]
const _: () = {
    use crate::collectives::MPI_Barrier;
    export!("mpi_init_f08_", init());
    export!("mpi_init_thread_f08_", init_thread(required: c_int, provided: *mut c_int));
    export!("mpi_comm_free_f08_", comm_free(comm: *mut c_int));
    export!("mpi_comm_disconnect_f08_", comm_disconnect(comm: *mut c_int));
    export!("mpi_barrier_f08_", MPI_Barrier(comm: Comm));
};

unsafe fn init() -> c_int {
    // SAFETY: MPI allows null for the program's arguments.
    unsafe { MPI_Init(std::ptr::null_mut(), std::ptr::null_mut()) }
}

unsafe fn init_thread(required: c_int, provided: *mut c_int) -> c_int {
    // SAFETY: as above, and the caller vouches for `provided`.
    unsafe { MPI_Init_thread(std::ptr::null_mut(), std::ptr::null_mut(), required, provided) }
}

unsafe fn comm_free(comm: *mut c_int) -> c_int {
    // SAFETY: the argument is the program's.
    unsafe { change_handle(comm, MPI_Comm_free) }
}

unsafe fn comm_disconnect(comm: *mut c_int) -> c_int {
    // SAFETY: the argument is the program's.
    unsafe { change_handle(comm, MPI_Comm_disconnect) }
}

/// Lets a C `function` change the Fortran handle at `place`.
unsafe fn change_handle(
    place: *mut c_int,
    function: unsafe extern "C" fn(*mut ffi::MPI_Comm) -> c_int,
) -> c_int {
    // SAFETY: the caller vouches for `place`, and the function leaves a live or null handle.
    unsafe {
        let mut comm = ffi::RSMPI_Comm_f2c(*place);
        let code = function(&mut comm);
        *place = ffi::RSMPI_Comm_c2f(comm);
        code
    }
}

#[cfg(open_mpi)]
mod open_mpi {
    use collsel::foreign::IN_PLACE;

    use super::*;
    use crate::collectives::MPI_Alltoallw;

    // Fortran's `MPI_IN_PLACE` and `MPI_BOTTOM` are variables, known by their addresses.
    unsafe extern "C" {
        static mpi_fortran_in_place_: c_int;
        static mpi_fortran_bottom_: c_int;
    }

    conversions! {
        Buffer: |address| match address.cast() {
            marker if marker == &raw const mpi_fortran_in_place_ => IN_PLACE.cast_const(),
            marker if marker == &raw const mpi_fortran_bottom_ => std::ptr::null(),
            _ => address,
        },
    }

    bind!("mpi_alltoallw"; alltoallw(from: Buffer, sent: Ints, starts: Ints, send: Ints, to: Buffer, counts: Ints, places: Ints, kinds: Ints, comm: Comm));

    /// Converts the two arrays of datatypes.
    #[expect(clippy::too_many_arguments, reason = "they are MPI's")]
    unsafe fn alltoallw(
        from: Buffer,
        sent: Ints,
        starts: Ints,
        send: Ints,
        to: Buffer,
        counts: Ints,
        places: Ints,
        kinds: Ints,
        comm: Comm,
    ) -> c_int {
        let (mut is_inter, mut peers) = (0, 0);
        // SAFETY: the arguments are the program's, and an array that MPI reads has a type for each
        // peer. For a bad communicator there are none, and the last call reports it.
        unsafe {
            ffi::PMPI_Comm_test_inter(comm.raw(), &mut is_inter);
            (if is_inter == 0 { ffi::PMPI_Comm_size } else { ffi::PMPI_Comm_remote_size })(
                comm.raw(),
                &mut peers,
            );
            let convert = |types: Ints, count| {
                (0..count as usize)
                    .map(|peer| ffi::RSMPI_Type_f2c(*types.add(peer)))
                    .collect::<Vec<_>>()
            };
            let (send, kinds) =
                (convert(send, if from == IN_PLACE { 0 } else { peers }), convert(kinds, peers));
            MPI_Alltoallw(
                from,
                sent,
                starts,
                send.as_ptr(),
                to,
                counts,
                places,
                kinds.as_ptr(),
                comm,
            )
        }
    }
}
