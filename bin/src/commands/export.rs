//! `collsel export`.

use std::path::PathBuf;

use collsel_profiles::vendor::{self, Assumption, Export, Library, Target, Version};
use collsel_system::loader::Object;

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
    /// The MPI library: openmpi, mpich, ucc or intelmpi
    #[arg(long, value_name = "LIBRARY")]
    to: Library,
    /// Take what is safe only under these: same-datatypes, commutative-ops, valid-arguments,
    /// unpadded-types
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    assume: Vec<Assumption>,
    /// The file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// The library's release, such as 5.0; Open MPI 6.0 gets JSON [default: the profile's]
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
        let (library, name) = (args.to, args.to.name());
        let remedy = match library {
            Library::IntelMpi => format!("write rules that name its algorithms, such as {name}.3"),
            Library::Ucc => "run `collsel tune --for-export` with UCC switched on".into(),
            _ => format!("run `collsel tune --for-export` under {library}"),
        };
        let assume = if export.left_out.iter().any(|it| it.message().contains("--assume")) {
            ", or add --assume as above"
        } else {
            ""
        };
        let profile = args.profile.display();
        return Err(Failure::bad_input(format!(
            "{profile}: nothing to export to {library}; {remedy}{assume}"
        )));
    }
    output::print(export.save(&args.output).map_err(Failure::work)?)
}

/// Whatever its file is called, as on a Cray.
fn loaded_mpich() -> Option<PathBuf> {
    Object::all()
        .into_iter()
        .find(|it| it.definition(c"MPIR_Dup_fn").is_some())
        .map(|it| it.path().into())
}
