//! How a datatype was constructed.

use std::ffi::{CStr, c_int};
use std::sync::LazyLock;

use mpi::ffi::{MPI_Aint, MPI_Datatype};

use super::{check, library, returned};

unsafe extern "C" {
    safe static COLLSEL_COMBINER_NAMED: c_int;
    safe static COLLSEL_COMBINER_DUP: c_int;
    safe static COLLSEL_COMBINER_CONTIGUOUS: c_int;
    safe static COLLSEL_COMBINERS_OF_FORTRAN: [c_int; 3];
}

type Count = i64;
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
    &mut c_int,
    &mut MPI_Aint,
    &mut Count,
    *mut MPI_Datatype,
) -> c_int;

/// The large-count forms, if the library has them. The others then refuse some types.
static LARGE: LazyLock<Option<(GetEnvelope, GetContents)>> = LazyLock::new(|| {
    let find = |name: &CStr| library().find(name);
    let found = (find(c"PMPI_Type_get_envelope_c")?, find(c"PMPI_Type_get_contents_c")?);
    // SAFETY: these are the functions' types in the MPI standard.
    Some(unsafe { (std::mem::transmute_copy(&found.0), std::mem::transmute_copy(&found.1)) })
});

/// A constructor, and how many `int`s and large counts it took.
struct Envelope {
    combiner: c_int,
    integers: Count,
    large_counts: Count,
}

/// Whether a type is a predefined one, or a run of one. Other types may have no gaps and still
/// list their parts in another order than memory.
///
/// # Safety
/// `handle` is live.
pub unsafe fn is_in_order(handle: MPI_Datatype) -> bool {
    let (mut current, mut is_ours) = (handle, false);
    // SAFETY: the same contract. MPI gives a handle of our own for a part, unless it is predefined.
    unsafe {
        loop {
            let envelope = Envelope::of(current);
            if envelope.is_predefined() {
                return true;
            }
            let part = envelope.is_run().then(|| envelope.part_of(current));
            if is_ours {
                checked!(PMPI_Type_free(&mut current));
            }
            let Some(part) = part else { return false };
            (current, is_ours) = (part, true);
        }
    }
}

/// The safety of these is that of [`is_in_order`].
impl Envelope {
    unsafe fn of(handle: MPI_Datatype) -> Self {
        let (mut integers, mut large_counts, mut few) = (0, 0, 0);
        // SAFETY: see above; each call writes what it is asked for.
        let combiner = unsafe {
            returned(|it| match *LARGE {
                Some((get, _)) => check(
                    "PMPI_Type_get_envelope_c",
                    get(handle, &mut integers, &mut 0, &mut large_counts, &mut 0, it),
                ),
                None => checked!(PMPI_Type_get_envelope(handle, &mut few, &mut 0, &mut 0, it)),
            })
        };
        Self { combiner, integers: integers.max(few.into()), large_counts }
    }

    fn is_predefined(&self) -> bool {
        self.combiner == COLLSEL_COMBINER_NAMED
            || COLLSEL_COMBINERS_OF_FORTRAN.contains(&self.combiner)
    }

    fn is_run(&self) -> bool {
        self.combiner == COLLSEL_COMBINER_DUP || self.combiner == COLLSEL_COMBINER_CONTIGUOUS
    }

    /// The type that `handle`, which has this envelope, is a run of.
    unsafe fn part_of(&self, handle: MPI_Datatype) -> MPI_Datatype {
        let Self { integers, large_counts, .. } = *self;
        // SAFETY: see above; a run has one type, and at most one number.
        unsafe {
            returned(|part| match *LARGE {
                Some((_, get)) => check(
                    "PMPI_Type_get_contents_c",
                    get(handle, integers, 0, large_counts, 1, &mut 0, &mut 0, &mut 0, part),
                ),
                None => checked!(PMPI_Type_get_contents(
                    handle,
                    integers as c_int,
                    0,
                    1,
                    &mut 0,
                    &mut 0,
                    part
                )),
            })
        }
    }
}
