//! The smaller layouts that a job's ranks can form.

use collsel_algorithms::{Layout, Rank, Shape};
use collsel_profiles::Profile;

/// The ranks of `job` that form `shape`, in order, if it has enough. They include rank 0, and are
/// spread evenly over each node's packages and caches.
pub(crate) fn members(job: &Layout, shape: Shape) -> Option<Vec<Rank>> {
    if shape == job.shape() {
        return Some((0..job.size()).collect());
    }
    let nodes = job.tour().chunk_by(|&a, &b| job.node_of(a) == job.node_of(b));
    let large = nodes.filter(|ranks| ranks.len() >= shape.ranks_per_node).take(shape.nodes);
    let spread = |ranks: &[Rank]| -> Vec<Rank> {
        (0..shape.ranks_per_node).map(|i| ranks[i * ranks.len() / shape.ranks_per_node]).collect()
    };
    let mut members: Vec<Rank> = large.flat_map(spread).collect();
    members.sort_unstable();
    let is_whole = members.len() == shape.nodes * shape.ranks_per_node;
    (is_whole && members.len() > 1 && members[0] == 0).then_some(members)
}

/// The job's own layout, then each time the one that is farthest from those before it, until every
/// smaller layout is within reach of one. At least one is not a power of two, where that can be.
pub(super) fn standard(job: &Layout) -> Vec<Shape> {
    let whole = job.shape();
    let row = |nodes| {
        axis(whole.ranks_per_node).map(move |ranks_per_node| Shape { nodes, ranks_per_node })
    };
    let mut rest: Vec<Shape> = axis(whole.nodes).flat_map(row).skip(1).collect();
    rest.retain(|&shape| members(job, shape).is_some());
    let mut chosen = vec![whole];
    let is_odd = |shape: &Shape| !(shape.nodes * shape.ranks_per_node).is_power_of_two();
    loop {
        let gap = |shape: &Shape| chosen.iter().map(|it| it.ratio(*shape)).fold(f64::MAX, f64::min);
        // Of equals, this takes the last, and so the largest.
        let farthest = rest.iter().rev().max_by(|a, b| gap(a).total_cmp(&gap(b)));
        let odd = || rest.iter().find(|shape| is_odd(shape) && !chosen.iter().any(is_odd));
        match farthest.filter(|shape| gap(shape) >= Profile::REACH).or_else(odd) {
            Some(&shape) => chosen.push(shape),
            None => return chosen,
        }
    }
}

/// From `count` down to 1, with powers of two and three times such powers in turn.
fn axis(count: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(count), |&count| match count {
        ..=1 => None,
        2..=4 => Some(count - 1),
        _ if count.is_power_of_two() => Some(count / 8 * 3),
        _ => Some(1 << (count / 3).max(2).ilog2()),
    })
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Level;

    use super::*;

    fn standard_of(job: &str) -> Vec<Shape> {
        standard(&job.parse().unwrap())
    }

    #[test]
    fn small_jobs_get_few_layouts() {
        let names = |job| standard_of(job).iter().map(Shape::to_string).collect::<Vec<_>>();
        assert_eq!(names("1x2"), ["1x2"]);
        assert_eq!(names("4x2"), ["4x2", "1x2", "2x1", "3x2"]);
    }

    #[test]
    fn every_smaller_layout_is_near_a_measured_one() {
        let chosen = standard_of("64x128");
        assert!(chosen.len() <= 24, "{chosen:?}");
        for (nodes, ranks_per_node) in (1..=64).flat_map(|n| (1..=128).map(move |r| (n, r))).skip(1)
        {
            let shape = Shape { nodes, ranks_per_node };
            assert!(chosen.iter().any(|it| it.ratio(shape) <= Profile::REACH), "{shape}");
        }
    }

    #[test]
    fn fewer_ranks_are_spread_over_the_packages_however_ranks_are_dealt() {
        for (packages, expected) in [([0, 0, 1, 1], [0, 2]), ([0, 1, 0, 1], [0, 1])] {
            let job = Layout::new(&[(Level::Node, vec![0; 4]), (Level::Package, packages.into())]);
            assert_eq!(members(&job, "1x2".parse().unwrap()).unwrap(), expected);
        }
    }

    #[test]
    fn a_layout_needs_enough_ranks_on_enough_nodes() {
        let of = |job: &str, shape: &str| members(&job.parse().unwrap(), shape.parse().unwrap());
        assert_eq!(of("ABCABC", "2x2").unwrap(), [0, 1, 3, 4]);
        assert_eq!(of("2+1+2", "2x2").unwrap(), [0, 1, 3, 4]);
        assert_eq!([of("2x2", "3x1"), of("2x2", "1x3"), of("2x2", "1x1")], [None, None, None]);
    }
}
