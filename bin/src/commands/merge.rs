//! `collsel merge`.

use std::path::PathBuf;

use collsel_profiles::{Devices, Profile};

use crate::failure::{Failure, Outcome};
use crate::{job, output};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  collsel merge small-jobs large-jobs -o site.yaml

The later profile wins where both have a rule, or set a parameter. To lay one profile over another
for a single job, there is no need to merge: use --profile app+site.")]
pub struct Args {
    /// Profiles, or folders that `collsel tune` wrote
    #[arg(value_name = "PROFILE", required = true)]
    profiles: Vec<PathBuf>,
    /// The profile to write; it may be one of them
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Merge profiles of different devices too; the result is for the last one
    #[arg(long)]
    across_devices: bool,
}

pub fn run(args: Args) -> Outcome {
    let file = Profile::file(&args.output);
    Profile::OUTPUT.check(&file)?;
    let devices = if args.across_devices { Devices::Any } else { Devices::Same };
    let mut merged = collsel_profiles::merge(&args.profiles, devices)?;
    merged.measured.command = Some(job::command_line());
    merged.save(&file).map_err(Failure::work)?;
    output::note("wrote", file.display());
    Ok(())
}
