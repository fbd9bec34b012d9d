//! The `collsel` command: arguments, printing and exit statuses. The logic lives in the libraries.

mod commands;
mod criteria;
mod failure;
mod grid;
mod job;
mod output;
mod problems;
mod progress;
mod rules;
mod simgrid;
mod table;

use std::process::ExitCode;
use std::sync::LazyLock;

use clap::{CommandFactory, Parser, Subcommand};

use commands::{
    algorithms, bench, completions, diff, explain, export, fit, import, info, lint, merge, params,
    report, run, schedule, tune, verify,
};

/// Makes MPI collectives fast on the machine at hand.
#[derive(Parser)]
#[command(name = "collsel", version = VERSION.as_str(), after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

static VERSION: LazyLock<String> =
    LazyLock::new(|| format!("{} for {}", env!("CARGO_PKG_VERSION"), collsel::mpi_library()));

const AFTER_HELP: &str = "\
Example:
  mpirun -n 8 collsel tune -o tuned
  mpirun -n 8 collsel run --profile tuned -- ./app

Exit status: 0 fine, 1 the work or a check failed, 2 bad usage or input.";

#[derive(Subcommand)]
enum Command {
    /// Race the algorithms on these ranks and write a profile (under mpirun or srun)
    Tune(tune::Args),
    /// Time the tuned collectives beside the MPI library's (under mpirun or srun)
    Bench(bench::Args),
    /// Check every algorithm's results on these ranks (under mpirun or srun)
    Verify(verify::Args),
    /// Show the device, the layout and the profile that would load (under mpirun or srun)
    Info(info::Args),
    /// Run an unmodified program with tuned collectives (under mpirun or srun)
    Run(run::Args),
    /// Make a profile from measurements
    Fit(fit::Args),
    /// Write an HTML report on measurements and a profile
    Report(report::Args),
    /// Show what changed between two profiles, or two tuning folders
    Diff(diff::Args),
    /// Make one profile from several
    Merge(merge::Args),
    /// Show the rules in force on a layout, or the one that a call gets, with their layers
    Explain(explain::Args),
    /// Write a profile as an MPI library's own selection file
    Export(export::Args),
    /// Read an MPI library's selection file, or the output of OSU's or Intel's benchmarks
    Import(import::Args),
    /// Check a profile, a folder of them, or an MPI library's selection file
    Lint(lint::Args),
    /// List the catalog of algorithms
    Algorithms(algorithms::Args),
    /// Print an algorithm's steps on any layout, or write them as SimGrid traces
    Schedule(schedule::Args),
    /// List the parameters, with their defaults and variables
    Params(params::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

fn main() -> ExitCode {
    let outcome =
        Cli::try_parse().map_or_else(|error| job::refuse(&error), |cli| dispatch(cli.command));
    outcome.map_or_else(|failure| failure.report(), |()| ExitCode::SUCCESS)
}

fn dispatch(command: Command) -> failure::Outcome {
    match command {
        Command::Tune(args) => tune::run(args),
        Command::Bench(args) => bench::run(args),
        Command::Verify(args) => verify::run(args),
        Command::Info(args) => info::run(args),
        Command::Run(args) => run::run(args),
        Command::Fit(args) => fit::run(args),
        Command::Report(args) => report::run(args),
        Command::Diff(args) => diff::run(args),
        Command::Merge(args) => merge::run(args),
        Command::Import(args) => import::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Export(args) => export::run(args),
        Command::Lint(args) => lint::run(args),
        Command::Algorithms(args) => algorithms::run(args),
        Command::Schedule(args) => schedule::run(args),
        Command::Params(args) => params::run(args),
        Command::Completions(args) => completions::run(args, Cli::command()),
    }
}
