//! The algorithms whose stated cost is logarithmic in the number of ranks.

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::catalog::{Entry, entries};
use collsel_algorithms::{Algorithm, Case, Layout, Problem, Rank, Schedule};

use crate::formula::evaluate;

/// The ranks on each node, which stay as many while nodes are added.
pub const RANKS_PER_NODE: usize = 32;

/// A schedule with more steps than this has some for every rank or node.
pub const FEW_STEPS: usize = 500;

/// Each of them that spans nodes, with its defaults. Where blocks vary, the call itself lists
/// every rank, so those collectives have none.
pub fn algorithms() -> impl Iterator<Item = Algorithm> {
    Collective::ALL.into_iter().filter(|each| !each.varies()).flat_map(|collective| {
        let chosen = entries(collective)[1..].iter().filter(move |e| is_logarithmic(collective, e));
        chosen.map(move |entry| Algorithm::parse(collective, entry.name).unwrap())
    })
}

/// Of a few ranks in different roles, the one with the most steps, and its problem.
pub fn busiest(algorithm: &Algorithm, layout: &Layout) -> (Rank, Problem) {
    let size = layout.size();
    // No block is empty, which would spare its messages.
    let case = Case { element_bytes: 8, ..Case::even(algorithm.collective(), 8 << 20) };
    let ranks = [0, 1, size / 2, size - RANKS_PER_NODE, size - 1];
    let problems = ranks.into_iter().map(|rank| (rank, case.problem(size, rank)));
    problems.max_by_key(|(rank, each)| steps(&algorithm.schedule(layout, *rank, each))).unwrap()
}

/// How many steps are written down.
pub fn steps(schedule: &Schedule) -> usize {
    schedule.strands.iter().flat_map(|strand| &strand.phases).map(|phase| phase.steps.len()).sum()
}

fn is_logarithmic(collective: Collective, entry: &Entry) -> bool {
    let growth = |formula: &str| {
        let [few, many] = [1 << 10, 1 << 20].map(|p| {
            let c = RANKS_PER_NODE;
            let letters = [('p', p), ('N', p / c), ('c', c), ('m', 1), ('n', 1), ('k', 2)];
            evaluate(formula.trim_start_matches('≤'), &letters)
        });
        many / few.max(1.0)
    };
    // Squaring the ranks about doubles a logarithm. Rounds that do not grow at all hold a message
    // for every rank, and bytes must grow wherever each rank has a block.
    let rounds = growth(entry.cost.rounds);
    let has_vector = matches!(collective, Bcast | Reduce | Allreduce | Scan | Exscan);
    !entry.restrictions.one_node
        && (rounds > 1.0 && rounds < 4.0)
        && (!has_vector || growth(entry.cost.bytes) < 4.0)
}
