//! `collsel tune`.

use std::env;
use std::path::PathBuf;
use std::time::Instant;

use collsel_algorithms::{Bytes, Collective, Shape};
use collsel_profiles::vendor::Assumption;
use collsel_tuner::{Budget, Candidate, Cell, Purpose, Sizes, Tune, Tuned, Tuning};

use crate::failure::{Failure, Outcome};
use crate::progress::Progress;
use crate::table::{Format, FormatArg, Table};
use crate::{job, output};

/// Why cells are skipped.
pub const TOO_LARGE: &str = "skipped, since the buffers would not fit memory or MPI's int";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mpirun -n 8 collsel tune -c bcast,allreduce -m 8:2M --budget 40s -o tuned
  mpirun -n 8 collsel tune --for-export --assume same-datatypes -o vendor

Launch it as you launch your program, with nothing else running. A profile that is already in the
folder keeps its other collectives and layouts. Parameters that COLLSEL_* variables set are used
and recorded in the profile; COLLSEL_PROFILE and forced algorithms are ignored.")]
pub struct Args {
    #[command(flatten)]
    grid: Grid,
    /// The most time to take, everything included
    #[arg(long, value_name = "TIME", default_value = "45s", allow_hyphen_values = true)]
    budget: Budget,
    /// Choose only among reductions that give reproducible bits, and mark the profile so
    #[arg(long)]
    reproducible: bool,
    /// Race the MPI library's own algorithms instead, for `collsel export`
    #[arg(long, conflicts_with = "reproducible")]
    for_export: bool,
    /// Also race what is safe only under these: same-datatypes, commutative-ops, valid-arguments,
    /// unpadded-types
    #[arg(long, value_name = "LIST", value_delimiter = ',', requires = "for_export")]
    assume: Vec<Assumption>,
    /// The folder for profile.yaml and measurements.csv
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    table: FormatArg,
}

/// The cells that `tune` and `bench` measure.
#[derive(clap::Args)]
pub struct Grid {
    #[command(flatten)]
    pub selection: Selection,
    /// The sizes, in steps of 4x, or one size
    #[arg(short = 'm', long, value_name = "MIN:MAX", default_value = "8:8MiB")]
    pub sizes: Sizes,
}

/// The collectives that a command covers.
#[derive(clap::Args)]
pub struct Selection {
    /// The collectives, such as bcast,allreduce [default: all]
    #[arg(short, long, alias = "collective", value_name = "LIST", value_delimiter = ',')]
    pub collectives: Vec<Collective>,
}

pub fn run(args: Args) -> Outcome {
    let (started, Budget(budget)) = (Instant::now(), args.budget);
    let words = env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let purpose = match args.for_export {
        true => Purpose::Export { assumed: args.assume },
        false => Purpose::Runtime { reproducible: args.reproducible },
    };
    if args.for_export {
        let (name, value) = Purpose::EXPORT_ENVIRONMENT;
        // SAFETY: the process has one thread until MPI starts.
        unsafe { env::set_var(name, value) };
    }
    let request = Tune {
        collectives: args.grid.selection.collectives,
        sizes: args.grid.sizes,
        purpose: purpose.clone(),
        started,
        budget: args.budget,
        folder: args.output,
        command: format!("collsel {}", words.collect::<Vec<_>>().join(" ")),
    };
    job::run(|world| {
        let tuning = Tuning::prepare(world, request)?;
        let shape = tuning.communicator().layout().shape();
        job::warn_if_oversubscribed(tuning.communicator(), "the profile is marked as unreliable");
        if tuning.communicator().rank() == 0 {
            for (collective, why) in tuning.left_out() {
                output::warn(format!("{collective} is left out: {why}"));
            }
        }
        let mut progress = Progress::new("tune");
        let tuned = tuning.run(move |stage, cell| {
            let (stage, left) = (stage.name(), budget.saturating_sub(started.elapsed()));
            let message = format_args!("at most {:.0} s left, {stage} {cell}", left.as_secs_f64());
            progress.update(started.elapsed().div_duration_f64(budget), message);
        })?;
        tuned.map_or(Ok(()), |tuned| report(&tuned, &purpose, shape, started, args.table.format))
    })
}

fn report(
    tuned: &Tuned,
    purpose: &Purpose,
    shape: Shape,
    started: Instant,
    format: Format,
) -> Outcome {
    let Tuned { outcome, profile } = tuned;
    let columns = ["collective", "nodes", "ranks_per_node", "from_bytes", "algorithm", "speedup"];
    let mut table = Table::new(&columns);
    for finding in &outcome.findings {
        for winner in &finding.winners {
            table.row([
                finding.collective.to_string(),
                shape.nodes.to_string(),
                shape.ranks_per_node.to_string(),
                size(if finding.has_one_rule { 0 } else { winner.from_bytes }, format),
                winner.algorithm.to_string(),
                winner.speedup.map_or_else(String::new, |speedup| format!("{speedup:.2}")),
            ]);
        }
    }
    table.print(format)?;
    warn_of(&outcome.unmeasured, "not measured, for want of a larger --budget");
    warn_of(&outcome.skipped, TOO_LARGE);
    for (cell, algorithm) in &outcome.wrong {
        output::warn(format!("{cell}: {algorithm} gave a wrong result, so no new rule uses it"));
    }
    let seconds = started.elapsed().as_secs_f64();
    let folder = profile.parent().unwrap_or(profile).display();
    let wrote = format!("wrote {} after {seconds:.1} s", profile.display());
    let next = match purpose {
        Purpose::Runtime { .. } => format!("programs load it with COLLSEL_PROFILE={folder}"),
        Purpose::Export { assumed } => {
            let names: Vec<_> = assumed.iter().map(|assumption| assumption.name()).collect();
            let flag = if names.is_empty() { "" } else { " with --assume " };
            format!("give it to `collsel export`{flag}{}", names.join(","))
        }
    };
    output::note("tune", format!("{wrote}; {next}"));
    let is_ours = |wrong: &Candidate| wrong.own().is_some_and(|own| !own.is_native());
    if outcome.wrong.iter().any(|(_, wrong)| is_ours(wrong)) {
        return Err(Failure::work("collsel gave wrong results; `collsel verify` shows the cases"));
    }
    Ok(())
}

/// Lists the cells that were left out, if there are any.
pub fn warn_of(cells: &[Cell], reason: &str) {
    if !cells.is_empty() {
        let cells: Vec<_> = cells.iter().map(ToString::to_string).collect();
        output::warn(format!("{reason}: {}", cells.join(", ")));
    }
}

/// A size with its unit for people, and in bytes for programs.
pub fn size(bytes: usize, format: Format) -> String {
    match format {
        Format::Text => Bytes(bytes).to_string(),
        Format::Csv => bytes.to_string(),
    }
}
