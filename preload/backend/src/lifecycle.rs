//! Starting with MPI, and finishing just before it.

use std::ffi::{c_char, c_int, c_void};

use collsel::abi::{COLLSEL_THREAD_MULTIPLE, handles, has_progress_hook, on_any_rank, with_stack};
use collsel::mpi::ffi::MPI_Comm;
use collsel::{Communicator, Error, Options, mpi_call};
use collsel_system::{is_switched_on, launcher, say};

use crate::attribute::Attribute;
use crate::communicators::Communicators;
use crate::job::Job;
use crate::passed::Passed;
use crate::summary::Summary;
use crate::{constructors, gpu, memory, persistent, roll_call};

/// Names the file of `collsel run --compare`.
const COMPARE: &str = "COLLSEL_COMPARE";

type Arguments = *mut *mut *mut c_char;

#[unsafe(export_name = "collsel_MPI_Init")]
unsafe extern "C" fn init(count: *mut c_int, arguments: Arguments) -> c_int {
    // SAFETY: the arguments are the program's.
    start(unsafe {
        match needs_threads() {
            true => mpi_call!(PMPI_Init_thread(count, arguments, COLLSEL_THREAD_MULTIPLE, &mut 0)),
            false => mpi_call!(PMPI_Init(count, arguments)),
        }
    })
}

#[unsafe(export_name = "collsel_MPI_Init_thread")]
unsafe extern "C" fn init_thread(
    count: *mut c_int,
    arguments: Arguments,
    required: c_int,
    provided: *mut c_int,
) -> c_int {
    let required = if needs_threads() { COLLSEL_THREAD_MULTIPLE } else { required };
    // SAFETY: the arguments are the program's.
    start(unsafe { mpi_call!(PMPI_Init_thread(count, arguments, required, provided)) })
}

/// Whether a progress thread is asked for that may have to call MPI.
fn needs_threads() -> bool {
    is_switched_on("COLLSEL_PROGRESS_THREAD")
        && !is_switched_on("COLLSEL_DISABLE")
        && has_progress_hook()
        && !launcher::has_one_node()
}

#[unsafe(export_name = "collsel_MPI_Finalize")]
unsafe extern "C" fn finalize() -> c_int {
    collsel::abi::prepare_to_finalize();
    // SAFETY: it is the program's call.
    unsafe { mpi_call!(PMPI_Finalize()) }
}

/// The variables that act even when the profile cannot be read. Rank 0's count for all.
#[derive(Clone, Copy)]
struct Switches {
    disable: bool,
    site: bool,
    summary: bool,
    run: bool,
    /// Whether calls are traced or compared, which needs a runtime even where all go to the library.
    observes: bool,
}

impl Switches {
    /// This process's, as a bit each.
    fn read() -> u8 {
        let names = [
            "COLLSEL_DISABLE",
            "COLLSEL_SITE",
            "COLLSEL_SUMMARY",
            "COLLSEL_RUN",
            "COLLSEL_TRACE",
            COMPARE,
        ];
        names.into_iter().rfold(0, |bits, name| bits << 1 | u8::from(is_switched_on(name)))
    }
}

impl From<u8> for Switches {
    fn from(bits: u8) -> Self {
        let [disable, site, summary, run, trace, compare] =
            std::array::from_fn(|bit| bits >> bit & 1 != 0);
        Self { disable, site, summary, run, observes: trace || compare }
    }
}

/// Sets collsel up if `code` says that MPI has started, and passes it on.
fn start(code: c_int) -> c_int {
    if code == 0 {
        // SAFETY: MPI has just been started.
        unsafe {
            with_stack(|| establish().install());
            // MPI deletes these attributes first thing in `MPI_Finalize`, in any language, and the
            // oldest last: so the program's own callbacks can still make collective calls.
            Attribute::new(finish).watch(handles().comm_self);
        }
    }
    code
}

/// Collective over the world, which MPI has just made.
unsafe fn establish() -> Job {
    let (mut rank, mut level) = (0, 0);
    // SAFETY: MPI is running. Below `MPI_THREAD_MULTIPLE`, the program's calls never overlap.
    let (switches, world) = unsafe {
        mpi_call!(PMPI_Comm_rank(handles().comm_world, &mut rank));
        mpi_call!(PMPI_Query_thread(&mut level));
        let switches = Switches::from(roll_call::hold(rank, Switches::read()));
        let options = if level == COLLSEL_THREAD_MULTIPLE {
            Options::new().threads()
        } else {
            Options::new().serialized()
        };
        let file = std::env::var(COMPARE).ok().filter(|_| is_switched_on(COMPARE));
        let world = match switches {
            Switches { disable: false, .. } => {
                load(options.for_abi(file), switches.site, rank == 0)
            }
            Switches { observes: true, .. } => {
                load(options.only_trace().for_abi(file), switches.site, rank == 0)
            }
            _ => Err(Passed::Disabled),
        };
        (switches, world)
    };
    let mut summary = (switches.summary || switches.run)
        .then(|| Summary::new(switches.summary, rank == 0, switches.disable));
    let communicators = world.and_then(|world| {
        let mut watches_gpus = false;
        if !switches.disable {
            summary.iter_mut().for_each(|summary| summary.profile = world.stack().describe());
            let has_gpu = !world.parameters().host_buffers && gpu::is_present();
            let flags = [has_gpu, has_gpu && gpu::is_runtime_loaded()];
            // SAFETY: the world is live.
            let [present, in_use] = unsafe { on_any_rank(handles().comm_world, flags) };
            watches_gpus = present;
            if in_use {
                (rank == 0).then(|| say(gpu::NOTICE));
                return Err(Passed::Gpu);
            }
            // A GPU's runtime may be asked to pin such memory, which not all can do for a file's.
            (!present).then(|| memory::open(&world));
        }
        Ok(Communicators::new(world, Attribute::new(constructors::deleted), watches_gpus))
    });
    Job { communicators, summary }
}

/// Collective: the world's communicator. Outside site mode, a failure ends the job.
unsafe fn load(options: Options, site: bool, speaks: bool) -> Result<Communicator, Passed> {
    // SAFETY: the world is live.
    let loaded = unsafe { Communicator::over_bound_library(handles().comm_world, options) };
    loaded.map_err(|error: Error| {
        match (speaks, site) {
            (true, true) => say(format_args!("warning: {error}; all calls go to the MPI library")),
            (true, false) => say(format_args!("error: {error}")),
            (false, _) => {}
        }
        if !site {
            // SAFETY: every rank has this error, and makes no further call.
            unsafe { mpi_call!(PMPI_Finalize()) };
            std::process::exit(if error.is_bad_input() { 2 } else { 1 });
        }
        Passed::BadProfile
    })
}

unsafe extern "C" fn finish(_: MPI_Comm, _: c_int, _: *mut c_void, _: *mut c_void) -> c_int {
    let Some(job) = Job::uninstall() else { return 0 };
    with_stack(|| {
        let all = job.communicators.as_ref().ok();
        let passed_over = all.map_or(0, Communicators::rules_passed_over);
        job.summary.iter().for_each(|summary| summary.report(passed_over > 0));
        persistent::close();
        memory::close();
        // SAFETY: during `MPI_Finalize`, no other thread uses what derives from the world.
        all.inspect(|all| unsafe { all.close() });
    });
    0
}
