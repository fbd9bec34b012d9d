//! What a bench run found.

use collsel_algorithms::Algorithm;

use super::Loss;
use crate::statistics::geometric_mean;
use crate::{Cell, Proximity};

/// One cell's times. Each is the median over calls of the slowest rank's time.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The cell.
    pub cell: Cell,
    /// What collsel ran.
    pub algorithm: Algorithm,
    /// collsel's time.
    pub tuned_us: f64,
    /// The MPI library's time.
    pub native_us: f64,
    /// What a second profile ran, and its time.
    pub second: Option<(Algorithm, f64)>,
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
}

/// The cells that were measured in one state of the cores.
#[derive(Clone, Debug, PartialEq)]
pub struct Summary<'a> {
    /// The state.
    pub proximity: Proximity,
    /// How many cells there are.
    pub cells: usize,
    /// The geometric mean of their speed-ups.
    pub speedup: f64,
    /// The one with the least speed-up.
    pub worst: &'a Comparison,
}

impl Comparison {
    /// Native's time over collsel's.
    pub fn speedup(&self) -> f64 {
        self.native_us / self.tuned_us
    }
}

impl Comparisons {
    /// The geometric mean of collsel's time over the second profile's, if there is one.
    pub fn against_second(&self) -> Option<f64> {
        geometric_mean(self.cells.iter().filter_map(|it| Some(it.tuned_us / it.second.as_ref()?.1)))
    }

    /// One summary for each state that the cores were seen in.
    pub fn summaries(&self) -> Vec<Summary<'_>> {
        let summary = |proximity| {
            let cells = self.cells.iter().filter(move |cell| cell.proximity == proximity);
            Some(Summary {
                proximity,
                cells: cells.clone().count(),
                speedup: geometric_mean(cells.clone().map(Comparison::speedup))?,
                worst: cells.min_by(|a, b| a.speedup().total_cmp(&b.speedup()))?,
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
    fn near_and_far_are_summed_up_apart() {
        let cell = |(native_us, proximity)| Comparison {
            cell: SMALLEST,
            algorithm: Algorithm::fallback(SMALLEST.collective),
            tuned_us: 2.0,
            native_us,
            second: None,
            hop_ns: None,
            proximity,
        };
        let cells = [(16.0, Proximity::Near), (1.0, Proximity::Far), (4.0, Proximity::Near)];
        let found = Comparisons { cells: cells.map(cell).to_vec(), ..Comparisons::default() };
        let show = |s: &Summary| {
            format!("{} {} {:.2} {}", s.proximity, s.cells, s.speedup, s.worst.speedup())
        };
        let summaries: Vec<String> = found.summaries().iter().map(show).collect();
        assert_eq!(summaries, ["near 2 4.00 2", "far 1 0.50 0.5"]);
    }
}
