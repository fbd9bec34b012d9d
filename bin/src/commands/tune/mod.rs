//! `collsel tune`.

mod plan;
mod summary;

use std::env;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use collsel_algorithms::Shape;
use collsel_profiles::vendor::Assumption;
use collsel_tuner::{Budget, Exclusions, Incident, Launch, Purpose, Timeout, Tune, Tuning};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::criteria::CriteriaArgs;
use crate::failure::{Failure, Outcome};
use crate::grid::Grid;
use crate::progress::Progress;
use crate::table::FormatArg;
use crate::{job, output};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  mpirun -n 8 collsel tune -c bcast,allreduce -m 8:2M --budget 40s -o tuned
  mpirun -n 8 collsel tune --workload trace.csv -o tuned
  mpirun -n 8 collsel tune --for-export --assume same-datatypes -o vendor
  collsel tune --dry-run 64x128 --budget 20min

Launch it as you launch your program, with nothing else running. A profile that is already in the
folder keeps its other collectives and layouts. Parameters that COLLSEL_* variables set are used
and recorded in the profile; COLLSEL_PROFILE and forced algorithms are ignored.")]
pub struct Args {
    #[command(flatten)]
    grid: Grid,
    /// The layouts, as nodes x ranks per node: 64x128,8x16 [default: the job's and smaller ones]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    layouts: Vec<Shape>,
    /// The most time to take, everything included
    #[arg(long, value_name = "TIME", default_value = "45s", allow_hyphen_values = true)]
    budget: Budget,
    /// Spend the budget where these COLLSEL_TRACE files spent their time, and predict the saving
    #[arg(long, value_name = "TRACE", num_args = 1..)]
    workload: Vec<PathBuf>,
    /// Go on with the folder's last run, without the candidates that hung or crashed
    #[arg(long)]
    resume: bool,
    /// Never run these algorithms, such as ring,bcast:chain
    #[arg(long, value_name = "LIST")]
    exclude: Vec<Exclusions>,
    /// End the job if one call takes longer than this
    #[arg(long, value_name = "TIME", default_value = "30s", allow_hyphen_values = true)]
    timeout: Budget,
    /// Show the plan for this allocation, without MPI [default: the largest of --layouts]
    #[arg(long, value_name = "NODESxRANKS")]
    dry_run: Option<Option<Shape>>,
    /// Time every candidate equally, at sizes in steps of 2x; it needs a far larger budget
    #[arg(long, conflicts_with = "workload")]
    exhaustive: bool,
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
    /// The folder for profile.yaml, measurements.csv and report.html
    #[arg(short, long, value_name = "DIR", required_unless_present = "dry_run")]
    output: Option<PathBuf>,
    #[command(flatten)]
    table: FormatArg,
    #[command(flatten)]
    criteria: CriteriaArgs,
}

pub fn run(args: Args) -> Outcome {
    let (started, Budget(budget), format) = (Instant::now(), args.budget, args.table.format);
    let tune = Tune {
        memory_bytes: args.grid.memory_bytes(),
        collectives: args.grid.selection.collectives,
        sizes: args.grid.sizes,
        layouts: args.layouts,
        workload: args.workload,
        exclusions: args.exclude.into_iter().collect(),
        purpose: match args.for_export {
            true => Purpose::Export { assumed: args.assume },
            false => Purpose::Runtime { reproducible: args.reproducible },
        },
        is_exhaustive: args.exhaustive,
        criteria: args.criteria.into(),
        budget: args.budget,
    };
    let (None, Some(folder)) = (args.dry_run, args.output) else {
        return plan::print(&tune, args.dry_run.flatten(), format);
    };
    for (name, value) in Purpose::export_environment().filter(|_| args.for_export) {
        // SAFETY: the process has one thread until MPI starts.
        unsafe { env::set_var(name, value) };
    }
    job::run(|world| {
        let stop = Arc::default();
        for signal in [SIGTERM, SIGINT] {
            signal_hook::flag::register(signal, Arc::clone(&stop)).map_err(Failure::work)?;
        }
        let launch = Launch {
            folder,
            resumes: args.resume,
            command: job::command_line(),
            started,
            timeout: Timeout { limit: args.timeout.0, give_up },
            stop: &stop,
        };
        let tuning = Tuning::prepare(world, tune.clone(), launch)?;
        job::warn_if_oversubscribed(tuning.communicator(), "the profile is marked as unreliable");
        if tuning.communicator().rank() == 0 {
            for (collective, why) in tuning.left_out() {
                output::warn(format!("{collective} is left out: {why}"));
            }
        }
        let mut progress = Progress::new("tune");
        let tuned = tuning.run(&mut move |shape, stage, cell| {
            let (stage, left) =
                (stage.name(), budget.saturating_sub(started.elapsed()).as_secs_f64());
            let message = format_args!("at most {left:.0} s left, {stage} {cell} on {shape}");
            progress.update(started.elapsed().div_duration_f64(budget), message);
        })?;
        tuned.map_or(Ok(()), |tuned| {
            summary::print(&tuned, &tune.purpose, args.resume, started, format)
        })
    })
}

/// The launcher ends the other ranks.
fn give_up(incident: &Incident) -> ! {
    let remedy = "add --resume to go on without it, or raise --timeout";
    output::note("error", format!("{incident}; {remedy}"));
    signal_hook::low_level::exit(1)
}
