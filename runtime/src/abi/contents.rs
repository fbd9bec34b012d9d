//! How a datatype was constructed.

use std::ffi::{CStr, c_int};
use std::sync::LazyLock;

use mpi::ffi::{MPI_Aint, MPI_Datatype};
use smallvec::{SmallVec, smallvec};

use super::Count;
use crate::op::Scalar;
use crate::pmpi::{check, checked, handles, library, returned};

/// A constructor of derived types, in the order of predefined.c.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Combiner {
    Dup,
    Contiguous,
    Vector,
    Hvector,
    Indexed,
    Hindexed,
    IndexedBlock,
    HindexedBlock,
    Struct,
    Subarray,
    Darray,
    Resized,
}

unsafe extern "C" {
    safe static COLLSEL_COMBINERS: [c_int; 12];
    safe static COLLSEL_OLD_COMBINERS: [c_int; 3];
}

type GetEnvelope = unsafe extern "C" fn(
    MPI_Datatype,
    &mut Count,
    &mut Count,
    &mut Count,
    &mut Count,
    *mut c_int,
) -> c_int;
type GetContents = unsafe extern "C" fn(
    MPI_Datatype,
    Count,
    Count,
    Count,
    Count,
    *mut c_int,
    *mut MPI_Aint,
    *mut Count,
    *mut MPI_Datatype,
) -> c_int;

/// The large-count forms, if the library has them. The others then refuse some types.
static LARGE: LazyLock<Option<(GetEnvelope, GetContents)>> = LazyLock::new(|| {
    let find = |name: &CStr| library().find(name);
    let found = (find(c"PMPI_Type_get_envelope_c")?, find(c"PMPI_Type_get_contents_c")?);
    // SAFETY: these are the functions' types in the MPI standard.
    Some(unsafe { (std::mem::transmute_copy(&found.0), std::mem::transmute_copy(&found.1)) })
});

/// The arguments of a derived type's constructor.
pub struct Contents {
    pub combiner: Combiner,
    /// Those that are numbers, in the order of the constructor's C binding.
    pub numbers: SmallVec<[Count; 8]>,
    pub types: SmallVec<[MPI_Datatype; 2]>,
}

impl Contents {
    /// `None` for a predefined type, which those of Fortran's kinds are too.
    ///
    /// # Safety
    /// `handle` is live.
    pub unsafe fn of(handle: MPI_Datatype) -> Option<Self> {
        // SAFETY: the same contract.
        let (combiner, lengths) = unsafe { envelope(handle)? };
        let [i, a, c, t] = lengths.map(|length| length as usize);
        let mut ints: SmallVec<[c_int; 8]> = smallvec![0; i];
        // The addresses, and then the large counts.
        let mut wide: SmallVec<[Count; 8]> = smallvec![0; a + c];
        let mut types: SmallVec<[_; 2]> = smallvec![handles().datatype_null; t];
        let (to_ints, to_wide, to_types) =
            (ints.as_mut_ptr(), wide.as_mut_ptr(), types.as_mut_ptr());
        // SAFETY: each array has the length that the envelope gives.
        unsafe {
            match (*LARGE, lengths) {
                (Some((_, get)), [i, addresses, c, t]) => check(
                    "PMPI_Type_get_contents_c",
                    get(
                        handle,
                        i,
                        addresses,
                        c,
                        t,
                        to_ints,
                        to_wide.cast(),
                        to_wide.add(a),
                        to_types,
                    ),
                ),
                (None, _) => {
                    checked!(PMPI_Type_get_contents(
                        handle,
                        i as c_int,
                        a as c_int,
                        t as c_int,
                        to_ints,
                        to_wide.cast(),
                        to_types
                    ));
                }
            }
        }
        // An array's sizes come among its `int`s. All other wide numbers come last.
        let (before, after) = ints.split_at(match combiner {
            Combiner::Subarray => 1,
            Combiner::Darray => 3,
            _ => i,
        });
        let widen = |int: &c_int| Count::from(*int);
        let numbers = before.iter().map(widen).chain(wide).chain(after.iter().map(widen)).collect();
        Some(Self { combiner, numbers, types })
    }
}

impl Drop for Contents {
    fn drop(&mut self) {
        for handle in self.types.iter_mut().filter(|handle| Scalar::of(**handle).is_none()) {
            // SAFETY: MPI gives a handle of our own for a part, unless it is predefined.
            unsafe { envelope(*handle).inspect(|_| checked!(PMPI_Type_free(handle))) };
        }
    }
}

/// A derived type's constructor, and how many `int`s, addresses, large counts and types it took.
unsafe fn envelope(handle: MPI_Datatype) -> Option<(Combiner, [Count; 4])> {
    use Combiner::*;
    const ALL: [Combiner; 15] = [
        Dup,
        Contiguous,
        Vector,
        Hvector,
        Indexed,
        Hindexed,
        IndexedBlock,
        HindexedBlock,
        Struct,
        Subarray,
        Darray,
        Resized,
        Hvector,
        Hindexed,
        Struct,
    ];
    let ([mut i, mut a, mut c, mut t], mut few) = ([0; 4], [0; 3]);
    // SAFETY: the caller's handle is live, and each call writes what it is asked for.
    let code = unsafe {
        returned(|it| match *LARGE {
            Some((get, _)) => {
                check("PMPI_Type_get_envelope_c", get(handle, &mut i, &mut a, &mut c, &mut t, it))
            }
            None => {
                checked!(PMPI_Type_get_envelope(handle, &mut few[0], &mut few[1], &mut few[2], it));
                [i, a, t] = few.map(Count::from);
            }
        })
    };
    let index =
        COLLSEL_COMBINERS.iter().chain(&COLLSEL_OLD_COMBINERS).position(|&known| known == code)?;
    Some((ALL[index], [i, a, c, t]))
}
