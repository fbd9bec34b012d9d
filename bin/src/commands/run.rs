//! `collsel run`: starts an unmodified program with the preload library.

use std::ffi::OsString;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use collsel_profiles::Places;
use collsel_system::launcher::{is_first_on_node, is_first_rank};
use elf::ElfStream;
use elf::abi::{PT_DYNAMIC, PT_INTERP};
use elf::endian::AnyEndian;
use rustix::fs::{MemfdFlags, memfd_create};

use crate::failure::{Failure, Outcome};
use crate::output;

const LIBRARY: &str = "libcollsel_preload.so";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mpirun -n 8 collsel run --learn tuned -- ./app input.dat
  mpirun -n 8 collsel run --profile tuned --compare gain.csv -- ./app input.dat
  mpirun -n 8 collsel run --profile tuned --summary -- ./app input.dat")]
pub struct Args {
    /// A profile or a folder of them, or layers of them, as in app+site [default: COLLSEL_PROFILE, else the shipped defaults]
    #[arg(long, value_name = "PATH")]
    profile: Option<PathBuf>,
    /// The preload library [default: beside this program, else in ../lib]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
    /// At the end, show the profile, the time in collectives, and why calls went to MPI
    #[arg(long)]
    summary: bool,
    /// Send every call to the MPI library, as a baseline
    #[arg(long)]
    native: bool,
    /// Tune on the program's own calls, and keep the profile and the samples in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["native", "compare"])]
    learn: Option<PathBuf>,
    /// Take turns with the MPI library, write the times to this CSV file, and print the gain
    #[arg(long, value_name = "FILE")]
    compare: Option<PathBuf>,
    /// The program or script, and its arguments
    #[arg(required = true, trailing_var_arg = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

pub fn run(args: Args) -> Outcome {
    let mut command = prepare(&args).map_err(once_a_node)?;
    let marker = memfd_create("collsel-run", MemfdFlags::empty()).map_err(Failure::work)?;
    let error = command
        .env("COLLSEL_RUN", format!("/proc/{}/fd/{}", std::process::id(), marker.as_raw_fd()))
        .exec();
    Err(once_a_node(Failure::bad_input(format!(
        "cannot run {}: {error}",
        args.command[0].display()
    ))))
}

fn prepare(args: &Args) -> Outcome<Command> {
    let library = find_library(args.library.as_deref())?;
    let program = which::which(&args.command[0]).map_err(|_| {
        Failure::bad_input(format!(
            "cannot find a program {}; give its path, and check that it is executable",
            args.command[0].display()
        ))
    })?;
    check_linkage(&program, &library)?;

    let mut command = Command::new(&args.command[0]);
    // Tools that are preloaded already stay first, so that they see calls before collsel does.
    let mut preload = std::env::var_os("LD_PRELOAD").unwrap_or_default();
    if !preload.is_empty() {
        preload.push(":");
    }
    preload.push(library);
    command.args(&args.command[1..]).env("LD_PRELOAD", preload);
    // For a program with its own `__asan_default_options`, which hides the shim's. Later options win.
    let mut sanitizer = OsString::from("verify_asan_link_order=0:");
    sanitizer.extend(std::env::var_os("ASAN_OPTIONS"));
    command.env("ASAN_OPTIONS", sanitizer);
    // The program may change its folder before it starts MPI.
    for (name, path) in [
        ("COLLSEL_PROFILE", args.profile.as_deref().map(|it| Places::parse(it).absolute())),
        ("COLLSEL_LEARN", args.learn.as_deref().map(std::path::absolute)),
        ("COLLSEL_COMPARE", args.compare.as_deref().map(std::path::absolute)),
    ] {
        command.envs(path.transpose().map_err(Failure::bad_input)?.map(|path| (name, path)));
    }
    command.envs(args.summary.then_some(("COLLSEL_SUMMARY", "1")));
    command.envs(args.native.then_some(("COLLSEL_DISABLE", "1")));
    Ok(command)
}

fn find_library(named: Option<&Path>) -> Outcome<PathBuf> {
    let own = std::env::current_exe().map_err(Failure::work)?;
    let places = named.map_or_else(
        || vec![own.with_file_name(LIBRARY), own.with_file_name("../lib").join(LIBRARY)],
        |path| vec![path.into()],
    );
    // The file may be a link, whose own folder has the back end that comes first.
    let resolve = |place: &PathBuf| {
        let place = std::path::absolute(place).ok().filter(|it| it.is_file())?;
        Some(place.parent()?.canonicalize().ok()?.join(place.file_name()?))
    };
    let Some(found) = places.iter().find_map(resolve) else {
        let places: Vec<_> = places.iter().map(|place| place.display().to_string()).collect();
        return Err(Failure::bad_input(format!(
            "no preload library at {}; `cargo install` installs none, so run `make build` in \
             collsel's source with the mpicc of {}, then copy {LIBRARY} and libcollsel_backend.so there, \
             or name the first with --library",
            places.join(" or "),
            collsel::mpi_library()
        )));
    };
    if found.to_string_lossy().contains([' ', ':']) {
        return Err(Failure::bad_input(format!(
            "LD_PRELOAD cannot hold the space or colon in {}; move the library",
            found.display()
        )));
    }
    Ok(found)
}

/// Refuses a library that the loader would pass over, and warns of a program that has no loader.
fn check_linkage(program: &Path, library: &Path) -> Outcome {
    if header_types(library).is_none_or(|types| !types.contains(&PT_DYNAMIC)) {
        return Err(Failure::bad_input(format!("{} is not a shared library", library.display())));
    }
    if header_types(program).is_some_and(|types| !types.contains(&PT_INTERP)) && is_first_rank() {
        let program = program.display();
        output::warn(format!("{program} is linked statically, so nothing will be intercepted"));
    }
    Ok(())
}

/// The types of an ELF file's program headers, or `None` for any other file.
fn header_types(path: &Path) -> Option<Vec<u32>> {
    let file = ElfStream::<AnyEndian, _>::open_stream(std::fs::File::open(path).ok()?).ok()?;
    Some(file.segments().iter().map(|header| header.p_type).collect())
}

/// MPI is the program's to start, so the ranks cannot confer. A file may be missing on one node
/// alone, so each node's first rank speaks.
fn once_a_node(failure: Failure) -> Failure {
    if is_first_on_node() { failure } else { failure.silent() }
}
