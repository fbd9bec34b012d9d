//! Starting with MPI, and finishing just before it.

use std::ffi::{c_char, c_int, c_void};

use collsel::foreign::{IN_PLACE, check_family};
use collsel::mpi::ffi;
use collsel::{Communicator, Error, Options};

use crate::attribute::Attribute;
use crate::communicators::Communicators;
use crate::gpu;
use crate::job::{Job, Passed};
use crate::summary::Summary;

/// # Safety
/// As the MPI standard says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MPI_Init(count: *mut c_int, arguments: *mut *mut *mut c_char) -> c_int {
    // SAFETY: the arguments are the program's.
    start(|| unsafe { ffi::PMPI_Init(count, arguments) })
}

/// # Safety
/// As the MPI standard says.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn MPI_Init_thread(
    count: *mut c_int,
    arguments: *mut *mut *mut c_char,
    required: c_int,
    provided: *mut c_int,
) -> c_int {
    // SAFETY: the arguments are the program's.
    start(|| unsafe { ffi::PMPI_Init_thread(count, arguments, required, provided) })
}

/// The variables that act even when the profile cannot be read. Rank 0's count for all.
#[derive(Clone, Copy)]
struct Switches {
    disable: bool,
    site: bool,
    summary: bool,
    run: bool,
}

impl Switches {
    fn read() -> [u8; 4] {
        let is_on = |name| {
            std::env::var(name).is_ok_and(|value| {
                !["", "0", "false", "no", "off"].contains(&&*value.trim().to_lowercase())
            })
        };
        ["COLLSEL_DISABLE", "COLLSEL_SITE", "COLLSEL_SUMMARY", "COLLSEL_RUN"]
            .map(|name| is_on(name).into())
    }
}

impl From<[u8; 4]> for Switches {
    fn from(bytes: [u8; 4]) -> Self {
        let [disable, site, summary, run] = bytes.map(|byte| byte != 0);
        Self { disable, site, summary, run }
    }
}

fn start(initialise: impl FnOnce() -> c_int) -> c_int {
    crate::unused::note_use();
    let mut bytes = Switches::read();
    if let Err(error) = check_family() {
        // No handle of ours means anything to this library, so the ranks cannot confer.
        let own = Switches::from(bytes);
        if !own.disable && collsel::foreign::is_first_rank() {
            eprintln!("collsel: {}: {error}", if own.site { "warning" } else { "error" });
        }
        return if own.disable || own.site { initialise() } else { std::process::exit(2) };
    }
    let code = initialise();
    if code == 0 {
        // SAFETY: MPI is running, its errors are still fatal, and the statics are constants.
        unsafe {
            ffi::PMPI_Bcast(
                bytes.as_mut_ptr().cast(),
                bytes.len() as c_int,
                ffi::RSMPI_UINT8_T,
                0,
                ffi::RSMPI_COMM_WORLD,
            );
            establish(bytes.into()).install();
            // MPI deletes these attributes first thing in `MPI_Finalize`, in any language, and the
            // oldest last: so the program's own callbacks can still make collective calls.
            Attribute::new(finish).watch(ffi::RSMPI_COMM_SELF);
        }
    }
    code
}

/// Collective over the world, which MPI has just made.
unsafe fn establish(switches: Switches) -> Job {
    let (mut rank, mut level) = (0, 0);
    // SAFETY: MPI is running. Below `MPI_THREAD_MULTIPLE`, the program's calls never overlap.
    let world = unsafe {
        ffi::PMPI_Comm_rank(ffi::RSMPI_COMM_WORLD, &mut rank);
        ffi::PMPI_Query_thread(&mut level);
        let options = if level == ffi::RSMPI_THREAD_MULTIPLE {
            Options::new().threads()
        } else {
            Options::new().serialized()
        };
        if switches.disable {
            Err(Passed::Disabled)
        } else {
            load(options, switches.site, rank == 0)
        }
    };
    let notify = |notice: &str| (rank == 0).then(|| eprintln!("collsel: {notice}"));
    let mut summary =
        (switches.summary || switches.run).then(|| Summary::new(switches.summary, rank == 0));
    let mut watches_gpus = false;
    let communicators = world.and_then(|world| {
        summary.iter_mut().for_each(|summary| summary.profile = world.stack().describe());
        let has_gpu = !world.parameters().host_buffers && gpu::is_present();
        let [present, in_use] = on_any_rank([has_gpu, has_gpu && gpu::is_runtime_loaded()]);
        watches_gpus = present;
        if in_use {
            notify(gpu::NOTICE);
            return Err(Passed::Gpu);
        }
        Ok(Communicators::new(world))
    });
    Job { communicators, summary, watches_gpus }
}

/// Collective: the world's communicator. Outside site mode, a failure ends the job.
unsafe fn load(options: Options, site: bool, speaks: bool) -> Result<Communicator, Passed> {
    // SAFETY: the world is live.
    let loaded = unsafe { Communicator::from_raw(ffi::RSMPI_COMM_WORLD, options) };
    loaded.map_err(|error: Error| {
        match (speaks, site) {
            (true, true) => eprintln!("collsel: warning: {error}; all calls go to the MPI library"),
            (true, false) => eprintln!("collsel: error: {error}"),
            (false, _) => {}
        }
        if !site {
            // SAFETY: every rank has this error, and makes no further call.
            unsafe { ffi::PMPI_Finalize() };
            std::process::exit(if error.is_bad_input() { 2 } else { 1 });
        }
        Passed::BadProfile
    })
}

/// Collective over the world: whether each flag is set on some rank.
pub fn on_any_rank<const N: usize>(flags: [bool; N]) -> [bool; N] {
    let mut ints = flags.map(c_int::from);
    // SAFETY: MPI is running, the buffer has this count, and the statics are constants.
    unsafe {
        ffi::PMPI_Allreduce(
            IN_PLACE,
            ints.as_mut_ptr().cast(),
            N as c_int,
            ffi::RSMPI_INT32_T,
            ffi::RSMPI_MAX,
            ffi::RSMPI_COMM_WORLD,
        )
    };
    ints.map(|flag| flag != 0)
}

unsafe extern "C" fn finish(_: ffi::MPI_Comm, _: c_int, _: *mut c_void, _: *mut c_void) -> c_int {
    // SAFETY: no other thread is in MPI during `MPI_Finalize`.
    if let Some(job) = unsafe { Job::uninstall() } {
        let passed_over = job.communicators.as_ref().map_or(0, Communicators::rules_passed_over);
        job.summary.iter().for_each(|summary| summary.report(passed_over > 0));
    }
    0
}
