//! Has the library call collsel whenever it makes progress, in whatever call the program waits.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::mem::transmute_copy;
use std::sync::LazyLock;

use mpi::ffi::MPI_Request;

use super::{check, handles, library};

/// Whether a hook stays attached, whatever it wants.
pub const IS_FOR_EVER: bool = cfg!(open_mpi);

/// What the library calls.
pub trait Hook {
    /// Takes a turn, and says whether it wants another, as it must if that [is for ever](IS_FOR_EVER).
    fn turn() -> bool;
}

/// The library's functions.
struct Offer {
    /// Open MPI's `opal_progress_register`, or MPICH's `MPIX_Async_start`.
    register: unsafe extern "C" fn(extern "C" fn() -> c_int, *mut c_void, c_int) -> c_int,
    /// MPICH's `MPIX_Request_is_complete`. Its hooks must not poll, as a test of any other would.
    is_complete: Option<unsafe extern "C" fn(MPI_Request) -> c_int>,
}

static OFFER: LazyLock<Option<Offer>> = LazyLock::new(|| {
    let find = |name| library().find_beneath(name);
    let (register, is_complete) = match cfg!(open_mpi) {
        true => (find(c"opal_progress_register")?, None),
        false => (find(c"PMPIX_Async_start")?, Some(find(c"PMPIX_Request_is_complete")?)),
    };
    // SAFETY: both that register take the callback first, and a callee ignores arguments beyond its
    // own. The other has this type.
    Some(unsafe {
        Offer { register: transmute_copy(&register), is_complete: transmute_copy(&is_complete) }
    })
});

thread_local! {
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

/// Whether the library offers that.
#[inline]
pub fn is_offered() -> bool {
    OFFER.is_some()
}

/// Whether this thread may make a call that has the library make progress.
#[inline]
pub fn may_poll() -> bool {
    cfg!(open_mpi) || !IS_INSIDE.get()
}

/// Whether this thread may test `request`, which is live or null.
#[inline]
pub(super) unsafe fn may_test(request: MPI_Request) -> bool {
    let ask = || OFFER.as_ref()?.is_complete.filter(|_| request != handles().request_null);
    // SAFETY: the same contract.
    may_poll() || ask().is_none_or(|ask| unsafe { ask(request) } != 0)
}

/// Has `H` called until it wants no more.
///
/// # Safety
/// The library [offers](is_offered) that and is running, and this thread is not inside a hook.
pub unsafe fn attach<H: Hook>() {
    /// `MPIX_STREAM_NULL`.
    const NO_STREAM: c_int = 0x3c00_0000;

    /// Open MPI takes the result for a count of events, and MPICH takes 1 for `MPIX_ASYNC_DONE`.
    extern "C" fn call<H: Hook>() -> c_int {
        if cfg!(open_mpi) {
            return c_int::from(!H::turn());
        }
        let (was_inside, wants_more) = (IS_INSIDE.replace(true), H::turn());
        IS_INSIDE.set(was_inside);
        c_int::from(!wants_more)
    }

    let register = OFFER.as_ref().expect("an offer").register;
    // SAFETY: the same contract.
    check("hooking into progress", unsafe { register(call::<H>, std::ptr::null_mut(), NO_STREAM) });
}
