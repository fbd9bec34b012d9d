//! Running under `mpirun` or `srun`: only rank 0 speaks, and MPI is always finalised.

use std::path::Path;
use std::{env, panic, process};

use collsel::mpi::topology::SimpleCommunicator;
use collsel::mpi::traits::Communicator as _;
use collsel::{Communicator, Options, mpi};
use collsel_system::launcher::is_launched;
use collsel_system::loader::{self, Address};

use crate::failure::{Failure, Outcome};
use crate::output;

/// Runs `work` on this rank, between MPI's start and end.
pub fn run(work: impl FnOnce(&SimpleCommunicator) -> Outcome) -> Outcome {
    // Unwinding would finalise MPI on one rank, which waits for the others for ever.
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        print(info);
        process::abort();
    }));
    leave_the_preload_out();
    let universe = mpi::initialize().ok_or_else(|| Failure::work("MPI was already started"))?;
    let world = universe.world();
    // The message comes before the end of MPI: once any rank fails, a launcher may kill the rest.
    work(&world).map_err(|failure| {
        if world.rank() == 0 {
            failure.report();
        }
        failure.silent()
    })
}

/// Under a site's module, the preload library would serve the calls that are timed as `native`.
fn leave_the_preload_out() {
    if let Some(function) = loader::find_first(c"collsel_stand_aside") {
        // SAFETY: that is the function's type in the shim.
        let stand_aside = unsafe { std::mem::transmute::<Address, extern "C" fn()>(function) };
        stand_aside();
    }
}

/// Prints a usage error, or the help, once however many ranks there are.
pub fn refuse(error: &clap::Error) -> Outcome {
    if !is_launched() {
        error.exit();
    }
    run(|world| {
        let printed = if world.rank() == 0 { error.print() } else { Ok(()) };
        match error.use_stderr() {
            true => Err(Failure::bad_input(error).silent()),
            false => printed.map_err(Failure::work),
        }
    })
}

/// This command as it was typed, for a profile's record.
pub fn command_line() -> String {
    let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    format!("collsel {}", words.collect::<Vec<_>>().join(" "))
}

/// The tuned communicator, with the profile that `--profile` names, if any.
pub fn communicator(world: &SimpleCommunicator, profile: Option<&Path>) -> Outcome<Communicator> {
    let options =
        profile.into_iter().fold(Options::new().one_sided(), |options, path| options.profile(path));
    Ok(Communicator::with_options(world, options)?)
}

/// Warns, on rank 0, if times measured on these ranks mislead. `consequence` ends the sentence.
pub fn warn_if_oversubscribed(comm: &Communicator, consequence: &str) {
    if comm.rank() == 0 && comm.machine().oversubscribed {
        output::warn(format!(
            "oversubscribed: ranks outnumber their cores, so {consequence}; \
             launch at most one rank per core"
        ));
    }
}
