//! `collsel report`.

use std::path::PathBuf;

use crate::failure::Outcome;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  collsel report tuned/measurements.csv --profile tuned -o report.html")]
pub struct Args {
    /// Tuning folders or their measurements, those of another benchmark, traces, and comparisons
    #[arg(required = true, value_name = "CSV")]
    measurements: Vec<PathBuf>,
    /// The profile whose rules are shown, or the folder that `collsel tune` wrote [default: those
    /// that `collsel fit` finds]
    #[arg(long, value_name = "PROFILE")]
    profile: Option<PathBuf>,
    /// The HTML file to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

pub fn run(args: Args) -> Outcome {
    let Args { measurements, profile, output } = args;
    collsel_tuner::report(&measurements, profile.as_deref(), &output)?
        .iter()
        .for_each(output::warn);
    Ok(())
}
