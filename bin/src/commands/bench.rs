//! `collsel bench`.

use std::path::PathBuf;

use clap::builder::RangedU64ValueParser;
use collsel_algorithms::Name;
use collsel_tuner::{Bench, Comparison, Comparisons, Floor, Loss, Proximity};

use crate::failure::{Failure, Outcome};
use crate::grid::{Grid, TOO_LARGE, warn_of};
use crate::progress::Progress;
use crate::table::{Format, FormatArg, Table};
use crate::{job, output};

const MAX_CALLS: u64 = 1_000_000;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mpirun -n 8 collsel bench --profile tuned -c allreduce -m 8:64KiB
  mpirun -n 8 collsel bench --profile tuned/profile.yaml --check

A time is the median, over calls, of the slowest rank's time; speedup is native_us / tuned_us.
The table goes to stdout, and the summary to stderr.")]
pub struct Args {
    #[command(flatten)]
    grid: Grid,
    /// Timed calls for each side of a cell [default: 12 to 400, fewer for longer calls]
    #[arg(short, long, value_name = "N", value_parser = calls())]
    iterations: Option<usize>,
    /// Calls that are dropped before each block of up to 10 timed ones [default: 1 to 3]
    #[arg(short = 'x', long, value_name = "N", value_parser = calls())]
    warm_up: Option<usize>,
    /// A profile, or a search path of folders [default: $COLLSEL_PROFILE]
    #[arg(long, value_name = "PATH")]
    profile: Option<PathBuf>,
    /// Time this algorithm instead of the profile's choices
    #[arg(long, value_name = "NAME")]
    algorithm: Option<Name>,
    /// Time this second profile too, in the same launch
    #[arg(long, value_name = "PATH")]
    against: Option<PathBuf>,
    /// Exit with 1 if collsel loses to the MPI library anywhere, beyond the noise
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: Args) -> Outcome {
    let bench = Bench {
        memory_bytes: args.grid.memory_bytes(),
        checks: args.check,
        collectives: args.grid.selection.collectives,
        sizes: args.grid.sizes.unwrap_or_default(),
        iterations: args.iterations,
        warm_up_calls: args.warm_up,
        algorithm: args.algorithm,
    };
    job::run(|world| {
        let comm = job::communicator(world, args.profile.as_deref())?;
        // The shipped defaults would pass the check in the place of the profile that is meant.
        if args.check && comm.stack().profile().is_none() && !comm.stack().warnings().is_empty() {
            return Err(Failure::work(
                "--check: no profile loaded; to check one that does not match, name its file",
            ));
        }
        let second = args.against.as_deref().map(|path| job::communicator(world, Some(path)));
        let (second, mut progress) = (second.transpose()?, Progress::new("bench"));
        let count = move |done, all, cell| progress.count(done, all, cell);
        let found = bench.run(world, &comm, second.as_ref(), count)?;
        let Some(found) = found else { return Ok(()) };
        table(&found, comm.machine().oversubscribed, args.output.format)?;
        if bench.algorithm.is_none() {
            output::note("profile", comm.stack().describe());
        }
        summarise(&found);
        warn_of(&found.skipped, TOO_LARGE);
        job::warn_if_oversubscribed(&comm, "these times show behaviour, not speed");
        let disturbed =
            Vec::from_iter(found.cells.iter().filter(|it| it.speedup.is_none()).map(|it| it.cell));
        warn_of(&disturbed, "too disturbed for a speed-up");
        if found.disturbance.is_serious() {
            output::warn(found.disturbance);
        }
        if disturbed.len() == found.cells.len() {
            return Err(Failure::work("no cell could be measured"));
        }
        if bench.checks { verdict(&found.losses) } else { Ok(()) }
    })
}

fn verdict(losses: &[Loss]) -> Outcome {
    for Loss { cell, algorithm, slowdown } in losses {
        output::note("check", format!("{cell}: {algorithm} takes {slowdown} native's time"));
    }
    if !losses.is_empty() {
        return Err(Failure::work("collsel loses to the MPI library; tune again on these ranks"));
    }
    output::note("check", "collsel loses nowhere beyond the noise");
    Ok(())
}

fn calls() -> RangedU64ValueParser<usize> {
    (1..=MAX_CALLS).into()
}

fn table(found: &Comparisons, oversubscribed: bool, format: Format) -> Outcome {
    let mut columns = vec![
        "collective",
        "bytes",
        "algorithm",
        "tuned_us",
        "native_us",
        "hop_ns",
        "speedup",
        "cores",
    ];
    if found.cells.iter().any(|row| row.second.is_some()) {
        columns.extend(["against_algorithm", "against_us"]);
    }
    columns.extend(["speedup_min", "speedup_max"]);
    let mut table = Table::new(&columns);
    let number =
        |value: Option<f64>, digits| value.map_or_else(String::new, |it| format!("{it:.digits$}"));
    for row in &found.cells {
        let second =
            row.second.iter().flat_map(|(it, time_us, _)| [it.to_string(), number(*time_us, 3)]);
        let ends =
            [0, 1].map(|end| number(row.speedup.and_then(|it| Some(it.interval()?[end])), 2));
        let cells = [
            row.cell.collective.to_string(),
            format.size(row.cell.bytes),
            row.algorithm.to_string(),
            number(row.tuned_us, 3),
            number(row.native_us, 3),
            number(row.hop_ns, 0),
            number(row.speedup.map(|it| it.factor), 2),
            if oversubscribed { "oversubscribed".into() } else { row.proximity.to_string() },
        ];
        table.row(cells.into_iter().chain(second).chain(ends));
    }
    table.print(format)
}

fn summarise(found: &Comparisons) {
    output::note("statistic", "the median, over calls, of the slowest rank's time");
    for summary in found.summaries() {
        let label = match summary.proximity {
            Proximity::Unknown => "all cells".into(),
            state => format!("{state} cores"),
        };
        let (speedup, cells, worst) = (summary.speedup, summary.cells, summary.worst);
        let mean = format!("{speedup} native (geometric mean of {cells})");
        output::note(&label, format!("{mean}; worst {}, {}", worst.1, worst.0));
    }
    if let Some(ratio) = found.against_second() {
        output::note("against", format!("{ratio} the second profile's time (geometric mean)"));
    }
    if let Some(Floor { allreduce: Comparison { tuned_us: Some(tuned_us), .. }, exchange_us }) =
        &found.floor
    {
        let exchange = format!("a bare exchange of one cache line takes {exchange_us:.3} us");
        output::note("8-byte allreduce", format!("{tuned_us:.3} us; {exchange}"));
    }
}
