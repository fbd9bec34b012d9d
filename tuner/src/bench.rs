//! The tuned collectives against the MPI library's, side by side in one launch.

use std::time::{Duration, Instant};

use collsel::Communicator;
use collsel::mpi::topology::SimpleCommunicator;
use collsel_algorithms::{Algorithm, Collective, Name};

use crate::call::has_displacements;
use crate::grid::ELEMENT_BYTES;
use crate::statistics::{geometric_mean, median};
use crate::{Cell, Contestant, Error, Proximity, Result, Sizes, Timer, Visit, collectives, ranks};

/// By default a cell gets about this long, within these numbers of samples.
const CELL_TIME: Duration = Duration::from_millis(150);
const MIN_ITERATIONS: usize = 12;
const MAX_ITERATIONS: usize = 400;

/// The samples of a block, at most, and the blocks of a contestant, at least.
const BLOCK_CALLS: usize = 10;
const MIN_ROUNDS: usize = 4;

/// The cell that is held against a bare exchange.
const SMALLEST: Cell = Cell { collective: Collective::Allreduce, bytes: ELEMENT_BYTES };

/// What to compare.
#[derive(Clone, Debug)]
pub struct Bench {
    /// The collectives; if empty, all of them, or all that have `algorithm`.
    pub collectives: Vec<Collective>,
    /// The sizes.
    pub sizes: Sizes,
    /// The samples for each contestant in a cell; by default, fewer for longer calls.
    pub iterations: Option<usize>,
    /// The calls that are dropped at the start of each block; by default a quarter as many as are
    /// timed. There is always one.
    pub warm_up_calls: Option<usize>,
    /// What to time instead of the profile's choices.
    pub algorithm: Option<Name>,
}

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

impl Bench {
    /// Times `comm`, which was made from `world`. Collective; only rank 0 hears of progress (the
    /// cells done, all cells, the next cell), and only it gets the result.
    pub fn run(
        &self,
        world: &SimpleCommunicator,
        comm: &Communicator,
        mut progress: impl FnMut(usize, usize, Cell),
    ) -> Result<Option<Comparisons>> {
        let control = ranks::control(world, "bench")?;
        let (grids, skipped) =
            ranks::Room::agree(&control)?.grids(&self.force(comm)?, self.sizes)?;
        let choose = |cell: Cell| Ok((cell, comm.choice(cell.collective, cell.bytes)?.algorithm));
        let cells = grids.concat().into_iter().map(choose).collect::<Result<Vec<_>>>()?;
        let has_probe = control.machine().shared_memory && control.probe().is_some();
        ranks::lead(world, &control, comm, None, Instant::now(), |timer| {
            let mut found = Comparisons { skipped, ..Comparisons::default() };
            for (done, (cell, algorithm)) in cells.iter().enumerate() {
                progress(done, cells.len(), *cell);
                let (row, exchange_us) = self.compare(timer, *cell, algorithm, has_probe)?;
                if let Some(exchange_us) = exchange_us {
                    found.floor = Some(Floor { allreduce: row.clone(), exchange_us });
                }
                found.cells.push(row);
            }
            Ok(found)
        })
    }

    /// The collectives to time, each with `algorithm` forced on it.
    fn force(&self, comm: &Communicator) -> Result<Vec<Collective>> {
        let resolve =
            |collective| self.algorithm.as_ref().map(|n| Algorithm::resolve(collective, n));
        let mut collectives = collectives(&self.collectives);
        let has_it = |&collective: &Collective| match resolve(collective) {
            Some(Ok(algorithm)) => !(algorithm.is_native() && has_displacements(collective)),
            Some(Err(_)) => false,
            None => true,
        };
        if self.collectives.is_empty() {
            collectives.retain(has_it);
        }
        if let (Some(name), []) = (&self.algorithm, &collectives[..]) {
            return Err(Error::BadInput(format!(
                "--algorithm: no collective has {name}; -c with one collective says why, \
                 and `collsel algorithms` lists them"
            )));
        }
        for &collective in &collectives {
            let refuse = |error| Error::BadInput(format!("--algorithm: {error}"));
            comm.force(collective, resolve(collective).transpose().map_err(refuse)?);
        }
        Ok(collectives)
    }

    /// Also returns the time of a bare exchange, in the cell that has one.
    fn compare(
        &self,
        timer: &mut dyn Timer,
        cell: Cell,
        algorithm: &Algorithm,
        has_probe: bool,
    ) -> Result<(Comparison, Option<f64>)> {
        let ours = match self.algorithm {
            Some(_) => Contestant::Forced(algorithm.clone()),
            None => Contestant::Tuned,
        };
        let mut contestants = vec![ours, Contestant::Native];
        contestants.extend((has_probe && cell == SMALLEST).then_some(Contestant::Exchange));
        let limit = Duration::MAX;
        let pilot = Visit { cell, contestants, rounds: 1, warm_up_calls: 1, timed_calls: 1, limit };
        let samples = timer.visit(&pilot)?;
        if let Some(&index) = samples.wrong.first() {
            let who = if index == 0 { algorithm.to_string() } else { "the MPI library".into() };
            return Err(Error::Failed(format!(
                "{cell}: {who} gave a wrong result; `collsel verify` shows the cases that fail"
            )));
        }
        let turn_us: f64 = samples.times_us.iter().flatten().sum();
        let affordable = (CELL_TIME.as_micros() as f64 / turn_us) as usize;
        let iterations =
            self.iterations.unwrap_or(affordable.clamp(MIN_ITERATIONS, MAX_ITERATIONS));
        let timed_calls = (iterations / MIN_ROUNDS).clamp(1, BLOCK_CALLS);
        let warm_up_calls = self.warm_up_calls.unwrap_or(timed_calls.div_ceil(4)).max(1);
        let rounds = iterations.div_ceil(timed_calls).max(1);

        let samples = timer.visit(&Visit { rounds, warm_up_calls, timed_calls, ..pilot })?;
        let medians_us: Vec<f64> = samples.times_us.iter().filter_map(|t| median(t)).collect();
        let comparison = Comparison {
            cell,
            algorithm: algorithm.clone(),
            tuned_us: medians_us[0],
            native_us: medians_us[1],
            hop_ns: samples.hop_ns,
            proximity: samples.proximity(),
        };
        Ok((comparison, medians_us.get(2).copied()))
    }
}

impl Comparison {
    /// Native's time over collsel's.
    pub fn speedup(&self) -> f64 {
        self.native_us / self.tuned_us
    }
}

impl Comparisons {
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

    #[test]
    fn near_and_far_are_summed_up_apart() {
        let cell = |(native_us, proximity)| Comparison {
            cell: SMALLEST,
            algorithm: Algorithm::fallback(SMALLEST.collective),
            tuned_us: 2.0,
            native_us,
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
