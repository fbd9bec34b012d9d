//! What a bench run found.

use collsel_algorithms::Algorithm;

use super::Loss;
use crate::{Cell, Disturbance, Proximity, Speedup};

/// One cell's times. Each is the median over calls of the slowest rank's time, in the visits that
/// were not disturbed.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The cell.
    pub cell: Cell,
    /// What collsel ran.
    pub algorithm: Algorithm,
    /// collsel's time.
    pub tuned_us: Option<f64>,
    /// The MPI library's time.
    pub native_us: Option<f64>,
    /// The second over the first; `None` if too many visits were disturbed.
    pub speedup: Option<Speedup>,
    /// What a second profile ran, its time, and that over collsel's.
    pub second: Option<(Algorithm, Option<f64>, Option<Speedup>)>,
    /// The longer of the hops before and after the cell, where there is one to measure.
    pub hop_ns: Option<f64>,
    /// The state of the cores.
    pub proximity: Proximity,
}

/// The 8-byte allreduce beside the least that two ranks can do, timed in the same visit.
#[derive(Clone, Debug, PartialEq)]
pub struct Floor {
    /// The allreduce.
    pub allreduce: Comparison,
    /// Two ranks each write one cache line and await the other's.
    pub exchange_us: f64,
}

/// The results of a bench run.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Comparisons {
    /// In the order measured.
    pub cells: Vec<Comparison>,
    /// If the 8-byte allreduce was measured, on ranks that share memory.
    pub floor: Option<Floor>,
    /// The cells whose buffers would be too large.
    pub skipped: Vec<Cell>,
    /// What a check found.
    pub losses: Vec<Loss>,
    /// What the run lost to other work.
    pub disturbance: Disturbance,
}

/// The cells that were measured in one state of the cores.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary {
    /// The state.
    pub proximity: Proximity,
    /// How many cells there are.
    pub cells: usize,
    /// The geometric mean of their speed-ups.
    pub speedup: Speedup,
    /// The one with the least speed-up.
    pub worst: (Cell, Speedup),
}

impl Comparisons {
    /// The geometric mean of collsel's time over the second profile's, if there is one.
    pub fn against_second(&self) -> Option<Speedup> {
        let mean =
            Speedup::mean(self.cells.iter().filter_map(|it| Some((1.0, it.second.as_ref()?.2?))))?;
        Some(Speedup { factor: mean.factor.recip(), ..mean })
    }

    /// One summary for each state that the cores were seen in.
    pub fn summaries(&self) -> Vec<Summary> {
        let summary = |proximity| {
            let cells = self.cells.iter().filter(move |cell| cell.proximity == proximity);
            let cells = cells.filter_map(|it| Some((it.cell, it.speedup?)));
            Some(Summary {
                proximity,
                cells: cells.clone().count(),
                speedup: Speedup::mean(cells.clone().map(|it| (1.0, it.1)))?,
                worst: cells.min_by(|a, b| a.1.factor.total_cmp(&b.1.factor))?,
            })
        };
        [Proximity::Near, Proximity::Far, Proximity::Unknown]
            .into_iter()
            .filter_map(summary)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::SMALLEST;

    #[test]
    fn near_and_far_are_summed_up_apart_and_without_the_disturbed() {
        let cell = |(factor, proximity): (Option<f64>, _)| Comparison {
            cell: SMALLEST,
            algorithm: Algorithm::fallback(SMALLEST.collective),
            tuned_us: Some(2.0),
            native_us: Some(70.0),
            speedup: factor.map(|factor| Speedup { factor, margin: 0.1 }),
            second: None,
            hop_ns: None,
            proximity,
        };
        let cells = [
            (Some(8.0), Proximity::Near),
            (Some(0.5), Proximity::Far),
            (Some(2.0), Proximity::Near),
            (None, Proximity::Far),
        ];
        let found = Comparisons { cells: cells.map(cell).to_vec(), ..Comparisons::default() };
        let show =
            |s: &Summary| format!("{} {} {} {}", s.proximity, s.cells, s.speedup, s.worst.1.factor);
        let summaries: Vec<String> = found.summaries().iter().map(show).collect();
        assert_eq!(summaries, ["near 2 4.00x (3.73 to 4.29) 2", "far 1 0.50x (0.45 to 0.55) 0.5"]);
    }
}
