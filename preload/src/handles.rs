//! MPI's handles, as the program passes them.
//!
//! Each is as wide as a pointer. That holds the handle of either family, so calls can be passed on
//! unharmed even in a program of the family that this library was not built for.

use collsel::mpi::ffi::{MPI_Comm, MPI_Datatype, MPI_Op};

const _: () =
    assert!(cfg!(target_endian = "little"), "a narrow handle is a wide one's first bytes");

macro_rules! handles {
    ($($name:ident: $raw:ident,)*) => {$(
        #[doc = concat!("An `", stringify!($raw), "`.")]
        #[derive(Clone, Copy)]
        #[repr(transparent)]
        pub struct $name(usize);

        impl $name {
            #[inline]
            pub fn raw(self) -> $raw {
                // SAFETY: the handle is no wider than `self`, and any bits are valid for it.
                unsafe { std::mem::transmute_copy(&self) }
            }
        }

        impl From<$raw> for $name {
            #[inline]
            fn from(raw: $raw) -> Self {
                Self(raw.0 as usize)
            }
        }
    )*};
}

handles! {
    Comm: MPI_Comm,
    Type: MPI_Datatype,
    Op: MPI_Op,
}

/// A number that equal handles, and only they, have in common.
#[inline]
pub fn key(comm: MPI_Comm) -> usize {
    Comm::from(comm).0
}
