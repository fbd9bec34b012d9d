//! The second stage of a search: two winners meet at sizes ever nearer to their crossover.

use super::{Search, Stage};
use crate::grid::round_sizes;
use crate::judge::{Evidence, Pick, runs};
use crate::search_space::Candidate;
use crate::{Cell, Result};

/// The share of the budget at which bisecting ends.
const BISECT_END: f64 = 0.88;

/// A visit's share of the time assumes this many more passes.
const PASSES_AHEAD: f64 = 8.0;

/// The most passes, and so visits for one crossover.
const MAX_PASSES: usize = 32;

impl Search<'_, '_> {
    pub(super) fn bisect(&mut self) -> Result<()> {
        let picks: Vec<Vec<Pick>> =
            self.collectives().into_iter().map(|one| self.standings.picks(one)).collect();
        let runs: Vec<Vec<&[Pick]>> = picks.iter().map(|picks| runs(picks).collect()).collect();
        for _ in 0..MAX_PASSES {
            let start = self.timer.elapsed();
            let pairs = runs.iter().flat_map(|runs| runs.windows(2));
            let (cells, duels): (Vec<Cell>, Vec<_>) =
                pairs.filter_map(|pair| self.next_duel(pair[0], pair[1])).unzip();
            let share = self.left(BISECT_END).div_f64(PASSES_AHEAD * self.total_weight(&cells));
            let mut visited = false;
            for (cell, pair) in cells.into_iter().zip(duels) {
                let allowance = self.allowance(cell, share.mul_f64(self.weight(cell)), BISECT_END);
                if allowance.suffices() && !pair.iter().any(|it| self.standings.is_struck(it)) {
                    let times = self.time(Stage::Bisecting, cell, pair.into(), allowance)?;
                    self.record(times);
                    visited = true;
                }
            }
            if !visited {
                break;
            }
            self.end_pass(start, BISECT_END)?;
        }
        Ok(())
    }

    /// Where a visit would narrow the crossover most; `None` once no round size is left in doubt.
    ///
    /// That is the best guess, until it has been visited; then the least visited of the sizes
    /// halfway from there to either end of the interval, and itself.
    fn next_duel(&self, below: &[Pick], above: &[Pick]) -> Option<(Cell, [Candidate; 2])> {
        let pair = [below[0].algorithm.clone(), above[0].algorithm.clone()];
        let (collective, space) = (pair[0].collective(), self.standings.space);
        let crossover = self.standings.crossover(below, above);
        let low = below[below.len() - 1].bytes.max(*crossover.interval_bytes.start());
        let high = above[0].bytes.min(*crossover.interval_bytes.end());
        let sizes: Vec<usize> = round_sizes(low, high - 1)
            .filter(|&bytes| pair.iter().all(|it| space.runs(it, Cell { collective, bytes })))
            .collect();
        let last = sizes.len().checked_sub(1)?;
        let guess = sizes.partition_point(|&bytes| bytes < crossover.bytes).min(last);
        let visits = |&bytes: &usize| self.standings.duel(&pair, bytes).map_or(0, Evidence::visits);
        let choices = [guess, guess / 2, (guess + last).div_ceil(2)].map(|index| sizes[index]);
        let bytes = choices.into_iter().min_by_key(visits)?;
        Some((Cell { collective, bytes }, pair))
    }
}
