//! `collsel export`.

use std::path::PathBuf;

use collsel_profiles::vendor::{self, Assumption, Export, Library, Target, Version};

use crate::failure::{Failure, Outcome};
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  mpirun -n 8 collsel tune --for-export -o tuned
  collsel export tuned --to openmpi -o site.rules

It prints the shell lines that switch the file on.")]
pub struct Args {
    /// A profile, or the folder that `collsel tune` wrote
    profile: PathBuf,
    /// The MPI library: openmpi, mpich or intelmpi
    #[arg(long, value_name = "LIBRARY")]
    to: Library,
    /// Take what is safe only under these: same-datatypes, commutative-ops, valid-arguments,
    /// unpadded-types
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    assume: Vec<Assumption>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The library's release, such as 5.0 [default: the profile's]
    #[arg(long, value_name = "VERSION")]
    mpi_version: Option<Version>,
    /// MPICH's shared library, whose tree is the start [default: the one that collsel runs on]
    #[arg(long, value_name = "FILE")]
    library: Option<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    Export::OUTPUT.check(&args.output)?;
    let target = Target {
        library: args.to,
        version: args.mpi_version,
        assumed: args.assume,
        shared_library: args.library.or_else(loaded_mpich),
    };
    let export = vendor::export(&args.profile, &target)?;
    for rule in &export.left_out {
        output::note("left out", rule);
    }
    if export.collectives == 0 {
        output::warn(format!("no rule is exported, so the file leaves {} as it is", args.to));
    }
    output::print(export.save(&args.output).map_err(Failure::work)?)
}

fn loaded_mpich() -> Option<PathBuf> {
    Library::identify(&collsel::mpi_library()).filter(|(library, _)| *library == Library::Mpich)?;
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    let mut paths = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    paths
        .find(|path| path.contains("/libmpi.so") || path.contains("/libmpich.so"))
        .map(PathBuf::from)
}
