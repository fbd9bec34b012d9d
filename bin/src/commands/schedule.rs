//! `collsel schedule`.

use std::path::PathBuf;

use collsel_algorithms::cost::Model;
use collsel_algorithms::{Algorithm, Bytes, Case, Collective, Layout, Operation, Rank};
use collsel_algorithms::{Schedule, Situation, simgrid_traces};

use crate::failure::{Failure, Outcome};
use crate::{output, simgrid};

const MAX_RANKS: usize = 1 << 20;
/// Where blocks vary, every rank has a list of them.
const MAX_VARYING_RANKS: usize = 1 << 10;
const MAX_BYTES: usize = 1 << 40;
const MAX_STEPS: usize = 1 << 23;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  collsel schedule -c allreduce -a 'ring(segment=1KiB)' --layout 3+1 --bytes 64KiB --ranks 0,3
  collsel schedule -c bcast -a smp --layout 128x8 --bytes 1MiB --simgrid traces
  smpirun -np 1024 -platform platform.xml -hostfile hosts -replay traces/list.txt

Limits: 1048576 ranks (1024 where blocks vary), blocks of 1TiB, and 8388608 steps in all. In a
trace, every pass of a loop counts.")]
pub struct Args {
    /// The collective, such as allreduce
    #[arg(short, long)]
    collective: Collective,
    /// The algorithm, such as 'chain(segment=32KiB)'; `collsel algorithms` lists them
    #[arg(short, long, value_name = "NAME")]
    algorithm: String,
    /// Nodes x ranks per node (4x2), the ranks on each node (3+1), or each rank's node (ABBA)
    #[arg(short, long)]
    layout: Layout,
    /// One rank's block, such as 4096 or 64KiB
    #[arg(long, value_name = "SIZE", default_value = "1KiB", allow_negative_numbers = true)]
    bytes: Bytes,
    /// The unit that a reduction cannot split
    #[arg(long, value_name = "SIZE", default_value = "1")]
    element_bytes: Bytes,
    /// The root, where the collective has one [default: 0]
    #[arg(long, value_name = "RANK")]
    root: Option<Rank>,
    /// Pass MPI_IN_PLACE on every rank that may
    #[arg(long)]
    in_place: bool,
    /// Make the blocks uneven, from this seed, where the collective allows it
    #[arg(long, value_name = "SEED")]
    skew: Option<u64>,
    /// The ranks to print, separated by commas [default: all]
    #[arg(long, alias = "rank", value_name = "LIST", value_delimiter = ',')]
    ranks: Vec<Rank>,
    /// Instead of printing, write a SimGrid trace for each rank, and list.txt, into this folder
    #[arg(long, value_name = "FOLDER", conflicts_with = "ranks")]
    simgrid: Option<PathBuf>,
}

pub fn run(args: Args) -> Outcome {
    let (algorithm, case) = (args.algorithm()?, args.case()?);
    let layout = &args.layout;
    let ranks = if args.ranks.is_empty() { (0..layout.size()).collect() } else { args.ranks };
    let schedules = plan(&algorithm, layout, case, &ranks, args.simgrid.is_some())?;
    if let Some(folder) = &args.simgrid {
        let traces = simgrid_traces(&Model::default(), layout, &schedules);
        return simgrid::save(folder, &traces);
    }
    output::print(format!("{case}, by {algorithm} on {layout}\n"))?;
    ranks.iter().zip(&schedules).try_for_each(|(&rank, schedule)| {
        output::print(format!("\nrank {rank}, on node {}\n{schedule}", layout.node_of(rank)))
    })
}

impl Args {
    fn algorithm(&self) -> Outcome<Algorithm> {
        let refuse = |fault: String| Failure::bad_input(format!("--algorithm: {fault}"));
        let algorithm = Algorithm::parse(self.collective, &self.algorithm)
            .map_err(|error| refuse(error.to_string()))?;
        if algorithm.is_native() {
            return Err(refuse("native has no schedule; see `collsel algorithms`".to_owned()));
        }
        let (layout, operation) = (&self.layout, Operation::EXACT);
        let situation = Situation { layout, operation, reproducible: false, native: false };
        algorithm.fits(&situation).map_err(|why| refuse(format!("{algorithm} is unfit: {why}")))?;
        Ok(algorithm)
    }

    fn case(&self) -> Outcome<Case> {
        let Self { collective, bytes: Bytes(bytes), in_place, skew, .. } = *self;
        let (Bytes(element_bytes), size) = (self.element_bytes, self.layout.size());
        let most = if collective.varies() { MAX_VARYING_RANKS } else { MAX_RANKS };
        let stranger = |option, ranks: &[Rank]| {
            let rank = ranks.iter().find(|&&rank| rank >= size)?;
            Some(format!("{option}: the layout has no rank {rank}; use 0 to {}", size - 1))
        };
        let fault = if size > most {
            format!("--layout: {size} ranks are too many for {collective}; use at most {most}")
        } else if bytes > MAX_BYTES {
            format!("--bytes: {} is too large; use at most 1TiB", self.bytes)
        } else if !(1..=MAX_BYTES).contains(&element_bytes) || bytes % element_bytes != 0 {
            format!("--element-bytes: {element_bytes} does not fit; use a divisor of {bytes}")
        } else if self.root.is_some() && !collective.is_rooted() {
            format!("--root: {collective} has no root; leave it out")
        } else if skew.is_some() && !collective.varies() {
            format!("--skew: the blocks of {collective} are always even; leave it out")
        } else if in_place && matches!(collective, Collective::Barrier | Collective::Bcast) {
            format!("--in-place: {collective} has no such form; leave it out")
        } else if let Some(fault) =
            stranger("--root", self.root.as_slice()).or_else(|| stranger("--ranks", &self.ranks))
        {
            fault
        } else {
            let bytes = if collective == Collective::Barrier { 0 } else { bytes };
            let root = self.root.unwrap_or(0);
            return Ok(Case { collective, bytes, element_bytes, root, in_place, skew });
        };
        Err(Failure::bad_input(fault))
    }
}

/// The schedules of `ranks`, unless they have too many steps, as written or `unrolled`.
fn plan(
    algorithm: &Algorithm,
    layout: &Layout,
    case: Case,
    ranks: &[Rank],
    unrolled: bool,
) -> Outcome<Vec<Schedule>> {
    let relayed = algorithm.relays().then(|| case.problems_for(algorithm, layout));
    let mut steps = 0;
    let plan_one = |&rank: &Rank| {
        let schedule = match &relayed {
            Some(problems) => algorithm.schedule(layout, rank, &problems[rank]),
            None => algorithm.schedule(layout, rank, &case.problem(layout.size(), rank)),
        };
        for phase in schedule.strands.iter().flat_map(|strand| &strand.phases) {
            steps += phase.steps.len().saturating_mul(if unrolled { phase.passes } else { 1 });
            if steps > MAX_STEPS {
                return Err(Failure::bad_input(format!(
                    "{algorithm} takes more than {MAX_STEPS} steps here; \
                     use fewer ranks or longer segments"
                )));
            }
        }
        Ok(schedule)
    };
    ranks.iter().map(plan_one).collect()
}
