//! `collsel fit`.

use std::path::PathBuf;

use collsel_tuner::Fitted;

use crate::criteria::CriteriaArgs;
use crate::failure::Outcome;
use crate::table::FormatArg;
use crate::{job, output, rules};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  collsel fit monday/measurements.csv friday/measurements.csv -o site.yaml

A file needs the columns collective,nodes,ranks_per_node,bytes,algorithm,time_us, and one row for
each sample. Algorithms are compared only within a launch: a file, or a value of its launch column.")]
pub struct Args {
    /// Measurements, from `collsel tune` or from another benchmark
    #[arg(value_name = "CSV", required = true)]
    files: Vec<PathBuf>,
    /// The profile to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    table: FormatArg,
    #[command(flatten)]
    criteria: CriteriaArgs,
}

pub fn run(args: Args) -> Outcome {
    let Fitted { profile, warnings } =
        Fitted::save(&args.files, &args.output, args.criteria.into(), job::command_line())?;
    warnings.iter().for_each(output::warn);
    let lists = profile.layouts.into_iter().flat_map(|layout| {
        layout.rules.into_iter().map(move |(collective, rules)| (layout.shape, collective, rules))
    });
    rules::print(lists, args.table.format)
}
