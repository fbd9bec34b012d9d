//! Where one algorithm overtakes another, and how sure that is.
//!
//! A change of protocol makes times jump, so the interval assumes no curve: it only asks that the
//! first algorithm is ahead at every size below the crossover, and the second from there on. Within
//! the interval, the best guess is where a straight line through the ratios meets zero.

use std::ops::RangeInclusive;

use super::Estimate;
use crate::grid::round_sizes;

/// The time of the algorithm for larger sizes over that of the one for smaller sizes, at a size.
pub(crate) type Point = (usize, Estimate);

/// A crossover between two measured sizes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Crossover {
    /// The best guess: a round size above the lower of the two, up to the higher.
    pub bytes: usize,
    /// From the last size at which the first algorithm is surely ahead, to the first at which the
    /// second is.
    pub interval_bytes: RangeInclusive<usize>,
}

impl Crossover {
    /// The crossover that `points` show in the `gap` between two sizes with different winners.
    /// The points are in order of size, and may reach beyond the gap.
    pub fn estimate(points: &[Point], gap: RangeInclusive<usize>, confidence: f64) -> Self {
        let (low, high) = gap.into_inner();
        let mut sizes: Vec<usize> = points.iter().map(|point| point.0).chain([low, high]).collect();
        sizes.sort_unstable();
        sizes.dedup();

        // How strongly the points speak against a crossover just below each size, as a sum of squares.
        // One point that is just sure gives 1.
        let against = |ratio: Estimate, sign: f64| {
            (sign * ratio.centre / ratio.margin(confidence).max(f64::EPSILON)).max(0.0).powi(2)
        };
        let mut doubt: f64 = points.iter().map(|point| against(point.1, 1.0)).sum();
        let mut rest = points.iter().peekable();
        let mut slots = Vec::new();
        for pair in sizes.windows(2) {
            while let Some((_, ratio)) = rest.next_if(|point| point.0 < pair[1]) {
                doubt += against(*ratio, -1.0) - against(*ratio, 1.0);
            }
            slots.push((pair[0], pair[1], doubt));
        }
        let inside = (0..slots.len()).filter(|&it| low <= slots[it].0 && slots[it].1 <= high);
        let best = inside
            .min_by(|&a, &b| slots[a].2.total_cmp(&slots[b].2))
            .expect("the gap holds a slot");
        let is_plausible = |slot: &&(usize, usize, f64)| slot.2 <= slots[best].2 + 1.0;
        let first =
            slots[..=best].iter().rev().take_while(is_plausible).last().unwrap_or(&slots[best]);
        let last = slots[best..].iter().take_while(is_plausible).last().unwrap_or(&slots[best]);
        let interval_bytes = first.0..=last.1;
        let (above, up_to) = (low.max(*interval_bytes.start()), high.min(*interval_bytes.end()));
        let middle = zero(points.iter().filter(|point| interval_bytes.contains(&point.0)))
            .unwrap_or((above.max(1) as f64 * up_to as f64).sqrt());
        let distance = |bytes: &usize| (*bytes as f64 / middle).ln().abs();
        let nearest = round_sizes(above, up_to).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        Self { bytes: nearest.unwrap_or(up_to), interval_bytes }
    }
}

/// The size at which the least-squares line through `points`, over the log of size, falls to zero.
fn zero<'a>(points: impl Iterator<Item = &'a Point> + Clone) -> Option<f64> {
    let mean = |value: &dyn Fn(f64, f64) -> f64| {
        let weight = |ratio: &Estimate| ratio.error.max(f64::EPSILON).powi(-2);
        let term =
            |(bytes, ratio): &Point| weight(ratio) * value((*bytes as f64).ln(), ratio.centre);
        points.clone().map(term).sum::<f64>() / points.clone().map(|it| weight(&it.1)).sum::<f64>()
    };
    let (size, ratio) = (mean(&|x, _| x), mean(&|_, y| y));
    let slope = mean(&|x, y| (x - size) * (y - ratio)) / mean(&|x, _| (x - size).powi(2));
    Some((size - ratio / slope).exp()).filter(|bytes| slope < 0.0 && bytes.is_normal())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn estimate(points: &[(usize, f64)], gap: RangeInclusive<usize>) -> (usize, [usize; 2]) {
        let point = |&(bytes, centre)| (bytes, Estimate { centre, error: 0.02, freedom: 30.0 });
        let found = Crossover::estimate(&points.iter().map(point).collect::<Vec<_>>(), gap, 0.95);
        (found.bytes, found.interval_bytes.into_inner().into())
    }

    #[test]
    fn a_jump_is_pinned_between_its_neighbours() {
        let points = [(1024, 0.5), (2048, 0.5), (2304, -0.3), (4096, -0.3)];
        assert_eq!(estimate(&points, 1024..=4096), (2304, [2048, 2304]));
    }

    #[test]
    fn sizes_that_tie_widen_the_interval_even_beyond_the_gap() {
        let points = [(256, 0.3), (1024, 0.01), (2048, -0.01), (4096, -0.2), (16384, -0.4)];
        assert_eq!(estimate(&points, 1024..=4096), (1408, [256, 4096]));
    }

    #[test]
    fn without_points_the_gap_is_halved() {
        assert_eq!(estimate(&[], 1024..=4096), (2048, [1024, 4096]));
        assert_eq!(estimate(&[], 0..=4), (4, [0, 4]));
    }
}
