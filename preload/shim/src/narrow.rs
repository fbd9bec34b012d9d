//! The large-count collectives, for a library that has none.
//!
//! A program may test for them by a weak reference, as mpi4py's wheels do. The shim's symbols make
//! that test succeed, so it has to do what the program would have done: call the form with `int`s.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int};
use std::sync::{Mutex, OnceLock};

use collsel_system::locked;

use crate::definition;
use crate::symbol::{Symbol, UNKNOWN_CALLER, Words};

/// What an argument of a large-count function is.
#[derive(Clone, Copy)]
pub enum Argument {
    /// The same in both forms.
    Other,
    Count,
    /// An array with an element for each rank of the caller's own group.
    EachRank,
    /// An array with an element for each rank of the other group, which may be the same.
    EachPeer,
    /// Such an array, which is ignored in place.
    Sent,
    /// Such an array, which is ignored but at the root.
    AtRoot,
}

/// For how long a library may read a call's arrays.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Life {
    /// Until it returns.
    Brief,
    /// For as long as the program must leave its own as they are.
    Lasting,
}

/// `MPI_IN_PLACE` in Open MPI and in MPICH.
const IN_PLACE: [usize; 2] = [1, usize::MAX];
/// A count that makes the library report an error, in the place of one that does not fit.
const INVALID: c_int = -1;

/// Makes a large-count call by the `plain` function, unless no MPI library is loaded.
///
/// # Safety
/// `words` are valid for the function with these `arguments` and a communicator.
pub unsafe fn call(
    plain: &Symbol,
    arguments: &[Argument],
    life: Life,
    mut words: Words,
) -> Option<c_int> {
    let (comm, root) = (words[arguments.len()], words[arguments.len() - 1] as c_int);
    // SAFETY: the communicator is the caller's.
    let ask = |question| unsafe { ask(question, comm) };
    let (mut arrays, mut fits) = (Vec::new(), true);
    for (index, argument) in arguments.iter().enumerate() {
        let length = match argument {
            Argument::Other => continue,
            Argument::Count => {
                words[index] = c_int::try_from(words[index] as i64).unwrap_or(INVALID) as usize;
                continue;
            }
            _ if words[index] == 0 => continue,
            Argument::Sent if IN_PLACE.contains(&words[0]) => continue,
            Argument::EachRank => ask(&SIZE)?,
            // In the root's group of an inter-communicator, all give a negative root.
            Argument::AtRoot if root >= 0 && (ask(&IS_INTER)? != 0 || ask(&RANK)? != root) => {
                continue;
            }
            _ => ask(if ask(&IS_INTER)? == 0 { &SIZE } else { &REMOTE_SIZE })?,
        };
        // SAFETY: MPI reads this array, so it has that many elements.
        let wide =
            unsafe { std::slice::from_raw_parts(words[index] as *const i64, length as usize) };
        fits &= wide.iter().all(|&value| c_int::try_from(value).is_ok());
        arrays.push((index, Vec::from_iter(wide.iter().map(|&value| value as c_int))));
    }
    for (index, array) in &mut arrays {
        if !fits {
            array.fill(INVALID);
        }
        let kept = if life == Life::Lasting { keep(words[*index], array) } else { array.as_ptr() };
        words[*index] = kept as usize;
    }
    // SAFETY: the arguments are the caller's, in the other form.
    Some(unsafe { plain.call(words) })
}

/// A copy of `array` that lasts until the program's `original` holds other numbers.
fn keep(original: usize, array: &[c_int]) -> *const c_int {
    static KEPT: Mutex<BTreeMap<(usize, usize), Vec<c_int>>> = Mutex::new(BTreeMap::new());
    let mut all = locked(&KEPT);
    let kept = all.entry((original, array.len())).or_default();
    if kept != array {
        *kept = array.into();
    }
    kept.as_ptr()
}

/// A function of MPI that says something about a communicator, and its address once it is found.
struct Question(&'static CStr, OnceLock<usize>);

static RANK: Question = Question(c"PMPI_Comm_rank", OnceLock::new());
static SIZE: Question = Question(c"PMPI_Comm_size", OnceLock::new());
static REMOTE_SIZE: Question = Question(c"PMPI_Comm_remote_size", OnceLock::new());
static IS_INTER: Question = Question(c"PMPI_Comm_test_inter", OnceLock::new());

/// The answer, unless there is no library.
unsafe fn ask(Question(name, function): &Question, comm: usize) -> Option<c_int> {
    if function.get().is_none() {
        _ = function.set(definition::find(name, UNKNOWN_CALLER).0?.addr().get());
    }
    let mut answer = 0;
    // SAFETY: each of these functions takes a communicator, and writes an int.
    unsafe {
        type Function = unsafe extern "C" fn(usize, *mut c_int) -> c_int;
        std::mem::transmute::<usize, Function>(*function.get()?)(comm, &mut answer);
    }
    Some(answer)
}
