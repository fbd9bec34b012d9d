//! Makes sure that every rank has collsel, before anything waits for that.
//!
//! A rank that lacks it goes on with the program, and must not take collsel's messages for the
//! program's. No receive and no blocking collective matches those of a nonblocking collective.

use std::ffi::c_int;
use std::time::{Duration, Instant};

use collsel::abi::{IN_PLACE, handles};
use collsel::mpi::ffi::{MPI_Errhandler, MPI_Request};
use collsel::mpi_call;
use collsel_system::{say, say_last};

const TIMEOUT_VARIABLE: &str = "COLLSEL_START_TIMEOUT";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// A longer gap between two polls is a suspended job, and counts as this.
const LONGEST_GAP: Duration = Duration::from_secs(1);
/// MPICH's world starts with no error handler, and its duplicates then follow whichever it gets
/// later. There, a call that fails ends the job with the library's message.
const HANDLER_CAN_BE_RESTORED: bool = collsel::abi::IS_OPEN_MPI;
const GREETING: &str = concat!("collsel ", env!("CARGO_PKG_VERSION"));

/// Collective over the world: rank 0's `news`. It ends the job if some rank does not answer.
///
/// # Safety
/// MPI has just been started.
pub unsafe fn hold(rank: c_int, news: u8) -> u8 {
    let mut words = [0; 32];
    words[1..=GREETING.len()].copy_from_slice(GREETING.as_bytes());
    words[0] = if rank == 0 { news } else { u8::MAX };
    let (own, world) = (words, handles().comm_world);
    // Higher ranks wait a little longer, so that few speak before the job has ended.
    let timeout = timeout().saturating_add(Duration::from_secs((rank + 1).ilog2().into()));
    let mut request = handles().request_null;
    // SAFETY: the buffer has this count, and the job ends unless each call is done.
    unsafe {
        let handler = HANDLER_CAN_BE_RESTORED.then(|| swap_handler(handles().errors_return));
        // Empty messages come first. If they meet the program's, it is this rank that gets the error.
        let (data, (byte, and)) = (words.as_mut_ptr().cast(), collsel::abi::bytes_and());
        let all_answer = mpi_call!(PMPI_Ibarrier(world, &mut request)) == 0
            && ends_within(&mut request, timeout)
            && mpi_call!(PMPI_Iallreduce(
                IN_PLACE,
                data,
                own.len() as c_int,
                byte,
                and,
                world,
                &mut request
            )) == 0
            && ends_within(&mut request, timeout)
            && words[1..] == own[1..];
        if !all_answer {
            say_last(format_args!(
                "error: some rank runs without the preload library, or without a back end for its \
                 MPI, or with another release: it has not answered rank {rank}. Give the library to \
                 every program on every node, or to none. If ranks are only slow to start, raise \
                 {TIMEOUT_VARIABLE}, in seconds"
            ));
            mpi_call!(PMPI_Abort(world, 2));
            std::process::exit(2);
        }
        if let Some(mut handler) = handler {
            mpi_call!(PMPI_Errhandler_free(&mut swap_handler(handler)));
            mpi_call!(PMPI_Errhandler_free(&mut handler));
        }
    }
    words[0]
}

/// Gives the world `handler`, and returns the one that it had. MPI is running.
unsafe fn swap_handler(handler: MPI_Errhandler) -> MPI_Errhandler {
    let mut earlier = handler;
    // SAFETY: the world and the handler are live.
    unsafe {
        mpi_call!(PMPI_Comm_get_errhandler(handles().comm_world, &mut earlier));
        mpi_call!(PMPI_Comm_set_errhandler(handles().comm_world, handler));
    }
    earlier
}

fn timeout() -> Duration {
    let text = std::env::var(TIMEOUT_VARIABLE).unwrap_or_default();
    match text.trim().parse() {
        Ok(seconds @ 1..) => Duration::from_secs(seconds),
        _ => {
            if !text.trim().is_empty() && collsel_system::launcher::is_first_rank() {
                say(format_args!(
                    "warning: ignoring {TIMEOUT_VARIABLE}={text:?}; give whole seconds, from 1"
                ));
            }
            DEFAULT_TIMEOUT
        }
    }
}

/// Whether `request` ends well, and in time.
unsafe fn ends_within(request: &mut MPI_Request, timeout: Duration) -> bool {
    let (mut waited, mut done) = (Duration::ZERO, 0);
    while waited < timeout {
        let before = Instant::now();
        // SAFETY: the caller's request is live.
        let code = unsafe { mpi_call!(PMPI_Test(request, &mut done, handles().status_ignore)) };
        if code != 0 || done != 0 {
            return code == 0;
        }
        std::thread::yield_now();
        waited += before.elapsed().min(LONGEST_GAP);
    }
    false
}
