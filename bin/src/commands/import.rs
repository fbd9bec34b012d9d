//! `collsel import`.

use std::path::PathBuf;

use clap::value_parser;
use collsel_algorithms::{Name, Shape};
use collsel_profiles::Profile;
use collsel_profiles::vendor::{self, Import};
use collsel_records::{Benchmarked, Provenance, Statistic};

use crate::failure::{Failure, Outcome};
use crate::{job, output, problems};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  collsel import site.rules -o site.yaml
  collsel import osu_bcast.*.out --algorithm native --nodes 4 --ranks-per-node 64 -o native.csv

A selection file is Open MPI's, as text or JSON, or MPICH's JSON. It gives a profile for `collsel
export`. Benchmarks give measurements for `collsel fit`, `report` and `diff`.")]
pub struct Args {
    /// One selection file, or outputs of the OSU or Intel MPI benchmarks
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// The profile, or the measurements, to write
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    #[command(flatten)]
    benchmark: Option<Benchmark>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "For benchmarks")]
#[group(requires_all = ["algorithm", "nodes", "ranks_per_node"])]
struct Benchmark {
    /// What ran: native for the library's default, or a name such as openmpi.ring
    #[arg(long, value_name = "NAME", required = false)]
    algorithm: Name,
    /// The nodes that it ran on
    #[arg(long, value_name = "N", required = false, value_parser = value_parser!(u32).range(1..))]
    nodes: u32,
    /// The ranks on each
    #[arg(long, value_name = "N", required = false, value_parser = value_parser!(u32).range(1..))]
    ranks_per_node: u32,
    /// A name for the machine and the library, by which `report` keeps files apart
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// Take the mean over the ranks, even where the output has the slowest rank's time
    #[arg(long)]
    avg: bool,
}

pub fn run(Args { files, output, benchmark }: Args) -> Outcome {
    let Some(Benchmark { algorithm, nodes, ranks_per_node, device, avg }) = benchmark else {
        return rules(&files, output);
    };
    let shape = Shape { nodes: nodes as usize, ranks_per_node: ranks_per_node as usize };
    if nodes.checked_mul(ranks_per_node).is_none_or(|ranks| i32::try_from(ranks).is_err()) {
        return Err(Failure::bad_input(format!(
            "layout {shape} has more ranks than MPI can count"
        )));
    }
    Benchmarked::OUTPUT.check(&output)?;
    let statistic = if avg { Statistic::Avg } else { Statistic::Max };
    let benchmarked =
        Benchmarked::read(&files, Provenance { algorithm, shape, device, statistic })?;
    benchmarked.warnings.iter().for_each(output::warn);
    benchmarked.save(&output)?;
    output::note("took", benchmarked.statistic());
    Ok(())
}

fn rules(files: &[PathBuf], output: PathBuf) -> Outcome {
    if let Some(file) = files.iter().find(|file| Benchmarked::is_output(file)) {
        return Err(Failure::bad_input(format!(
            "{}: this is a benchmark's output; say what ran with --algorithm, --nodes and --ranks-per-node",
            file.display()
        )));
    }
    let [file] = files else {
        return Err(Failure::bad_input(
            "import one selection file at a time, and join the profiles with `collsel merge`",
        ));
    };
    Profile::OUTPUT.check(&output)?;
    let Import { library, mut profile, assumptions, left_out } = vendor::import(file)?;
    for (problem, repeats) in problems::grouped(&left_out) {
        output::note("left out", format!("{problem}{repeats}"));
    }
    if profile.rules.is_empty() && profile.layouts.is_empty() {
        return Err(Failure::bad_input(format!(
            "{}: it has no rule that a profile can hold",
            file.display()
        )));
    }
    profile.measured.command = Some(job::command_line());
    profile.save(&output).map_err(Failure::work)?;
    let names = Vec::from_iter(assumptions.iter().map(|it| it.name())).join(",");
    let assume = if names.is_empty() { "" } else { " --assume " };
    let export = format!("collsel export --to {}{assume}{names}", library.name());
    let but = if left_out.is_empty() { "" } else { ", but not what is left out above" };
    output::note(
        "wrote",
        format!("{}; `{export}` gives back these choices{but}", output.display()),
    );
    Ok(())
}
