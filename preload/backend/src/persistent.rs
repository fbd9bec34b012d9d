//! The requests of persistent collectives, and the calls that start and free requests and operations.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use collsel::abi::{PersistentCall, handles, postpones_free, with_stack};
use collsel::mpi::ffi::{MPI_Op, MPI_Request};
use collsel::mpi_call;
use collsel_system::locked;

const BUCKETS: usize = 1024;

static CALLS: Mutex<BTreeMap<usize, Arc<Call>>> = Mutex::new(BTreeMap::new());
/// How many of those have each hash. It spares the program's other requests the lock.
static COUNTS: [AtomicU32; BUCKETS] = [const { AtomicU32::new(0) }; BUCKETS];

struct Call(PersistentCall);

// SAFETY: MPI lets one thread at a time use a request.
unsafe impl Sync for Call {}

/// Has `call` started and freed with `request`, and gives that back.
pub fn keep(call: PersistentCall, request: MPI_Request) -> MPI_Request {
    locked(&CALLS).insert(request.0 as usize, Arc::new(Call(call)));
    count(request).fetch_add(1, Relaxed);
    request
}

/// Drops those that the program has not freed.
pub fn close() {
    let all = std::mem::take(&mut *locked(&CALLS));
    drop(all);
}

#[inline]
fn count(request: MPI_Request) -> &'static AtomicU32 {
    let hash = (request.0 as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    &COUNTS[(hash >> (u64::BITS - BUCKETS.ilog2())) as usize]
}

#[inline]
fn may_be_kept(request: &MPI_Request) -> bool {
    count(*request).load(Relaxed) > 0
}

/// Starts the collectives of `requests`, which the library has started if `code` says so.
#[inline(never)]
unsafe fn start_kept(code: c_int, requests: &[MPI_Request]) -> c_int {
    for request in requests.iter().filter(|it| code == 0 && may_be_kept(it)) {
        let Some(call) = locked(&CALLS).get(&(request.0 as usize)).cloned() else { continue };
        // SAFETY: the request has just been started, so the program lends the buffers.
        with_stack(|| unsafe { call.0.start(*request) })
            .expect("the preload lets any thread make calls");
    }
    code
}

#[unsafe(export_name = "collsel_MPI_Start")]
unsafe extern "C" fn start(request: *mut MPI_Request) -> c_int {
    // SAFETY: the argument is the program's.
    unsafe {
        match request.as_ref().copied().filter(may_be_kept) {
            None => mpi_call!(PMPI_Start(request)),
            Some(handle) => start_kept(mpi_call!(PMPI_Start(request)), &[handle]),
        }
    }
}

#[unsafe(export_name = "collsel_MPI_Startall")]
unsafe extern "C" fn start_all(count: c_int, requests: *mut MPI_Request) -> c_int {
    // SAFETY: the arguments are the program's, and the library has checked them if it succeeds.
    unsafe {
        match mpi_call!(PMPI_Startall(count, requests)) {
            0 if count > 0 => start_kept(0, std::slice::from_raw_parts(requests, count as usize)),
            code => code,
        }
    }
}

#[unsafe(export_name = "collsel_MPI_Request_free")]
unsafe extern "C" fn free_request(request: *mut MPI_Request) -> c_int {
    // SAFETY: the argument is the program's.
    unsafe {
        if let Some(handle) = request.as_ref().copied().filter(may_be_kept) {
            let call = locked(&CALLS).remove(&(handle.0 as usize));
            count(handle).fetch_sub(call.is_some().into(), Relaxed);
        }
        mpi_call!(PMPI_Request_free(request))
    }
}

/// The request of a collective is a receive, which the library would cancel with the call under way.
#[unsafe(export_name = "collsel_MPI_Cancel")]
unsafe extern "C" fn cancel(request: *mut MPI_Request) -> c_int {
    let library = crate::own!("MPI_Cancel", fn(*mut MPI_Request));
    // SAFETY: the argument is the program's.
    unsafe {
        match request.as_ref().is_some_and(|&it| collsel::abi::is_in_flight(it)) {
            true => 0,
            false => library(request),
        }
    }
}

#[unsafe(export_name = "collsel_MPI_Op_free")]
unsafe extern "C" fn free_operation(op: *mut MPI_Op) -> c_int {
    // SAFETY: the argument is the program's.
    unsafe {
        let Some(held) = op.as_mut().filter(|op| postpones_free(**op)) else {
            return mpi_call!(PMPI_Op_free(op));
        };
        *held = handles().op_null;
    }
    0
}
