//! `collsel run`: starts an unmodified program with the preload library.

use std::ffi::OsString;
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use collsel::foreign::{is_first_on_node, is_first_rank};
use elf::ElfStream;
use elf::endian::AnyEndian;
use rustix::fs::{MemfdFlags, memfd_create};

use crate::failure::{Failure, Outcome};
use crate::output;

const LIBRARY: &str = "libcollsel_preload.so";

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  mpirun -n 8 collsel run --profile tuned --summary -- ./app input.dat"
)]
pub struct Args {
    /// A profile, or a folder of them [default: COLLSEL_PROFILE, else the shipped defaults]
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
    if let Some(profile) = &args.profile {
        // The program may change its folder before it starts MPI.
        command.env("COLLSEL_PROFILE", std::path::absolute(profile).map_err(Failure::bad_input)?);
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
    let Some(found) =
        places.iter().find_map(|place| place.canonicalize().ok().filter(|it| it.is_file()))
    else {
        let places: Vec<_> = places.iter().map(|place| place.display().to_string()).collect();
        return Err(Failure::bad_input(format!(
            "no preload library at {}; `cargo install` installs none, so run `make build` in \
             collsel's source with the mpicc of {}, then copy {LIBRARY} there or name it with \
             --library",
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

/// Refuses a program of the other MPI family. A script, or a program that loads MPI later, is
/// checked by the library when MPI starts.
fn check_linkage(program: &Path, library: &Path) -> Outcome {
    let Some(ours) = needed(library) else {
        return Err(Failure::bad_input(format!("{} is not a shared library", library.display())));
    };
    let Some(theirs) = needed(program) else { return Ok(()) };
    if theirs.is_empty() && is_first_rank() {
        let program = program.display();
        output::warn(format!("{program} is linked statically, so nothing will be intercepted"));
    }
    match (family(&ours), family(&theirs)) {
        (Some(ours), Some(theirs)) if ours != theirs => Err(Failure::bad_input(format!(
            "{} uses {theirs}, but {} was built for {ours}; build another with `make build \
             MPICC=/path/to/its/mpicc`",
            program.display(),
            library.display()
        ))),
        _ => Ok(()),
    }
}

/// The libraries that an ELF file names, or `None` for any other file.
fn needed(path: &Path) -> Option<Vec<String>> {
    let mut file = ElfStream::<AnyEndian, _>::open_stream(std::fs::File::open(path).ok()?).ok()?;
    let entries = file.dynamic().ok()?.into_iter().flatten();
    let offsets: Vec<_> = entries
        .filter(|entry| entry.d_tag == elf::abi::DT_NEEDED)
        .map(|entry| entry.d_val() as usize)
        .collect();
    let Some((_, names)) = file.dynamic_symbol_table().ok()? else { return Some(Vec::new()) };
    offsets.into_iter().map(|offset| names.get(offset).ok().map(String::from)).collect()
}

/// The family of the MPI library, or of one of its bindings, among the sonames in `libraries`.
fn family(libraries: &[String]) -> Option<&'static str> {
    libraries.iter().find_map(|name| match name.strip_prefix("libmpi")?.rsplit_once(".so.")? {
        (_, "40") => Some("Open MPI"),
        // MVAPICH 4 has version 0, as many an unrelated library does.
        (_, "12") | ("" | "cxx" | "fort", "0") => Some("the MPICH family"),
        _ => None,
    })
}

/// MPI is the program's to start, so the ranks cannot confer. A file may be missing on one node
/// alone, so each node's first rank speaks.
fn once_a_node(failure: Failure) -> Failure {
    if is_first_on_node() { failure } else { failure.silent() }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_family_is_known_by_its_sonames() {
        let (open_mpi, mpich) = (Some("Open MPI"), Some("the MPICH family"));
        for (soname, expected) in [
            ("libmpi.so.40", open_mpi),
            ("libmpi_mpifh.so.40", open_mpi),
            ("libmpi.so.12", mpich),
            ("libmpichfort.so.12", mpich),
            ("libmpi.so.0", mpich),
            ("libmpifort.so.0", mpich),
            ("libmpiP.so.0", None),
            ("libpng.so.12", None),
        ] {
            assert_eq!(super::family(&["libc.so.6".into(), soname.into()]), expected, "{soname}");
        }
    }
}
