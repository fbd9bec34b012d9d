//! What the cost model says of a call on any number of ranks, for a bounded amount of work.

use collsel_algorithms::{Algorithm, Case, Layout, Operation, Situation, cost};
use collsel_profiles::DeviceClass;

use crate::{Cell, ELEMENT_BYTES};

/// A few gigabits a second, through the kernel. It only orders candidates, so it need not be close.
const ETHERNET: cost::Link = cost::Link { latency_us: 20.0, overhead_us: 5.0, us_per_byte: 3e-3 };

/// The nodes, and the ranks on each, that a simulation has at least.
const LEAST_CORNER: usize = 4;

/// A cost model.
#[derive(Clone, Copy, Debug)]
pub struct Prices(pub cost::Model);

impl Prices {
    pub(super) fn of_class(class: DeviceClass) -> Self {
        let model = cost::Model::default();
        Self(if class == DeviceClass::Tcp {
            cost::Model { between_nodes: ETHERNET, ..model }
        } else {
            model
        })
    }

    /// The time in microseconds, if the algorithm fits.
    ///
    /// It is simulated on the largest corner of the layout that takes about `most_steps`. From there it
    /// grows with the nodes, and with the ranks on each, as it did over their last doubling.
    pub fn of(
        &self,
        algorithm: &Algorithm,
        layout: &Layout,
        cell: Cell,
        most_steps: usize,
    ) -> Option<f64> {
        let fitting =
            |counts| Some(corner(layout, counts)).filter(|corner| fits(algorithm, corner));
        let whole = [layout.shape().nodes, layout.shape().ranks_per_node];
        let mut counts = whole.map(|count| count.min(LEAST_CORNER));
        // A doubling takes up to four times the steps.
        while counts != whole
            && fitting(counts).is_none_or(|it| 4 * steps(algorithm, &it, cell) <= most_steps)
        {
            let axis = usize::from(
                counts[0] == whole[0] || (counts[1] < counts[0] && counts[1] < whole[1]),
            );
            counts[axis] = whole[axis].min(2 * counts[axis]);
        }
        let time_us = |counts| Some(self.0.case_us(algorithm, &fitting(counts)?, &case(cell)));
        let corner_us = time_us(counts)?;
        let growth = |axis: usize| {
            let mut halved = counts;
            halved[axis] /= 2;
            let doublings = (whole[axis] as f64 / counts[axis] as f64).log2();
            let half_us = (doublings > 0.0).then(|| time_us(halved)).flatten();
            half_us.map_or(1.0, |half_us| (corner_us / half_us).powf(doublings))
        };
        Some(corner_us * growth(0) * growth(1))
    }
}

pub(super) fn case(Cell { collective, bytes }: Cell) -> Case {
    Case { element_bytes: ELEMENT_BYTES, ..Case::even(collective, bytes) }
}

/// The first ranks of the first nodes.
fn corner(layout: &Layout, [nodes, ranks_per_node]: [usize; 2]) -> Layout {
    let firsts = (0..nodes).flat_map(|node| layout.node_ranks(node).iter().take(ranks_per_node));
    let mut ranks = Vec::from_iter(firsts.copied());
    ranks.sort_unstable();
    layout.subset(&ranks)
}

fn fits(algorithm: &Algorithm, layout: &Layout) -> bool {
    algorithm
        .fits(&Situation { layout, operation: Operation::EXACT, reproducible: false, native: true })
        .is_ok()
}

/// About how many steps all ranks take, and how many counts they list.
fn steps(algorithm: &Algorithm, layout: &Layout, cell: Cell) -> usize {
    let ranks = layout.size();
    if algorithm.relays() {
        return ranks * ranks * layout.shape().ranks_per_node.ilog2().max(1) as usize;
    }
    let own = |rank| {
        let schedule = algorithm.schedule(layout, rank, &case(cell).problem(ranks, rank));
        schedule
            .strands
            .iter()
            .flat_map(|it| &it.phases)
            .map(|it| it.passes * it.steps.len())
            .sum::<usize>()
    };
    let listed = if cell.collective.varies() { ranks / 8 } else { 0 };
    own(0) * layout.shape().nodes + ranks * (own((ranks / 2 + 1).min(ranks - 1)).max(1) + listed)
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective::{Allgather, Allreduce, Bcast};

    use super::*;

    #[test]
    fn a_corner_foretells_the_whole_within_a_factor_of_two() {
        let (prices, layout) = (Prices::of_class(DeviceClass::Rdma), "16x32".parse().unwrap());
        for (collective, name, bytes) in [
            (Allreduce, "ring", 8),
            (Allreduce, "recursive_doubling", 1 << 16),
            (Allreduce, "rabenseifner", 1 << 20),
            (Bcast, "linear", 1 << 16),
            (Allgather, "ring", 1 << 10),
        ] {
            let (algorithm, cell) =
                (Algorithm::parse(collective, name).unwrap(), Cell { collective, bytes });
            let exact_us = prices.0.case_us(&algorithm, &layout, &case(cell));
            assert_eq!(prices.of(&algorithm, &layout, cell, usize::MAX), Some(exact_us));
            let foretold_us = prices.of(&algorithm, &layout, cell, 1 << 12).unwrap();
            assert!(
                (0.5..2.0).contains(&(foretold_us / exact_us)),
                "{name}: {foretold_us} {exact_us}"
            );
        }
    }
}
