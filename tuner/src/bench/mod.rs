//! The tuned collectives against the MPI library's, side by side in one launch.

mod check;
mod results;

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use collsel::mpi::topology::SimpleCommunicator;
use collsel::{Communicator, Options};
use collsel_algorithms::{Algorithm, Collective, Name};

pub use check::Loss;
pub use results::{Comparison, Comparisons, Floor, Summary};

use crate::grid::ELEMENT_BYTES;
use crate::plan::{Room, too_large};
use crate::ranks::Rig;
use crate::statistics::median;
use crate::{Cell, Error, Result, Sizes, TimedCandidate, Timer, Visit, collectives, ranks};

/// By default a cell gets about this long, within these numbers of samples.
const CELL_TIME: Duration = Duration::from_millis(150);
const MIN_ITERATIONS: usize = 12;
const MAX_ITERATIONS: usize = 400;

/// The samples of a block, at most, and the blocks of a candidate, at least.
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
    /// The samples for each candidate in a cell; by default, fewer for longer calls.
    pub iterations: Option<usize>,
    /// The calls that are dropped at the start of each block; by default a quarter as many as are
    /// timed. There is always one.
    pub warm_up_calls: Option<usize>,
    /// What to time instead of the profile's choices.
    pub algorithm: Option<Name>,
    /// The most memory for one rank's calls; by default, a share of the node's.
    pub memory_bytes: Option<usize>,
    /// Whether to time again the cells that collsel seems to lose, until that is certain or not.
    pub checks: bool,
}

impl Bench {
    /// Times `comm`, and `second` beside it; both were made from `world`. Collective; only rank 0
    /// hears of progress (the cells done, all cells, the next cell), and only it gets the result.
    pub fn run(
        &self,
        world: &SimpleCommunicator,
        comm: &Communicator,
        second: Option<&Communicator>,
        mut progress: impl FnMut(usize, usize, Cell),
    ) -> Result<Option<Comparisons>> {
        let control = &ranks::control(world, "bench")?;
        let room = Room::agree(control, self.memory_bytes)?;
        let all = self.force(comm)?.into_iter().flat_map(|collective| self.sizes.cells(collective));
        let (cells, skipped): (Vec<Cell>, _) = all.partition(|&cell| room.holds(cell, comm.size()));
        if cells.is_empty() {
            return Err(too_large(skipped[0], room));
        }
        let choose = |cell: Cell| {
            let choice = |comm: &Communicator| comm.choice(cell.collective, cell.bytes);
            let second = second.map(choice).transpose()?.map(|choice| choice.algorithm);
            Ok(Match { cell, algorithm: choice(comm)?.algorithm, second })
        };
        let matches = cells.into_iter().map(choose).collect::<Result<Vec<_>>>()?;
        let has_probe = control.machine().shared_memory && control.probe().is_some();
        let (options, stop) = (&Options::new(), &AtomicBool::new(false));
        let (mpi_t, watch) = (None, None);
        let rig = Rig { world, control, subject: comm, second, options, mpi_t, watch, stop };
        ranks::lead(rig, Instant::now(), |timer| {
            let mut found = Comparisons { skipped, ..Comparisons::default() };
            let mut suspects = Vec::new();
            for (done, one) in matches.iter().enumerate() {
                progress(done, matches.len(), one.cell);
                let visit = self.pilot(timer, one, has_probe)?;
                let (row, exchange_us) = one.compare(timer, &visit)?;
                if let Some(exchange_us) = exchange_us {
                    found.floor = Some(Floor { allreduce: row.clone(), exchange_us });
                }
                if self.checks && check::is_suspect(&row, comm.parameters().reproducible) {
                    suspects.push((row.algorithm.clone(), visit));
                }
                found.cells.push(row);
            }
            found.losses = check::losses(timer, suspects)?;
            Ok(found)
        })
    }

    /// The collectives to time, each with `algorithm` forced on it.
    fn force(&self, comm: &Communicator) -> Result<Vec<Collective>> {
        let resolve =
            |collective| self.algorithm.as_ref().map(|n| Algorithm::resolve(collective, n));
        let mut collectives = collectives(&self.collectives);
        let has_it = |&collective: &Collective| resolve(collective).is_none_or(|it| it.is_ok());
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

    /// Checks the candidates' results, and returns the visit that compares them.
    fn pilot(&self, timer: &mut dyn Timer, one: &Match, has_probe: bool) -> Result<Visit> {
        let cell = one.cell;
        let ours = match self.algorithm {
            Some(_) => TimedCandidate::Forced(one.algorithm.clone()),
            None => TimedCandidate::Tuned,
        };
        let mut candidates = vec![ours, TimedCandidate::Native];
        candidates.extend(one.second.as_ref().map(|_| TimedCandidate::SecondProfile));
        candidates.extend((has_probe && cell == SMALLEST).then_some(TimedCandidate::Exchange));
        let limit = Duration::MAX;
        let pilot = Visit { cell, candidates, rounds: 1, warm_up_calls: 1, timed_calls: 1, limit };
        let samples = timer.visit(&pilot)?;
        if let Some(&index) = samples.wrong.first() {
            let who = [Some(&one.algorithm), None, one.second.as_ref()][index];
            let who = who.map_or("the MPI library".into(), Algorithm::to_string);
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
        Ok(Visit { rounds, warm_up_calls, timed_calls, ..pilot })
    }
}

/// A cell, and what each profile chooses there.
struct Match {
    cell: Cell,
    algorithm: Algorithm,
    second: Option<Algorithm>,
}

impl Match {
    /// Also returns the time of a bare exchange, if the visit has one.
    fn compare(&self, timer: &mut dyn Timer, visit: &Visit) -> Result<(Comparison, Option<f64>)> {
        let samples = timer.visit(visit)?;
        let medians_us: Vec<f64> = samples.times_us.iter().filter_map(|t| median(t)).collect();
        let comparison = Comparison {
            cell: self.cell,
            algorithm: self.algorithm.clone(),
            tuned_us: medians_us[0],
            native_us: medians_us[1],
            second: self.second.clone().map(|second| (second, medians_us[2])),
            hop_ns: samples.hop_ns,
            proximity: samples.proximity(),
        };
        let exchange = visit.candidates.iter().position(|it| *it == TimedCandidate::Exchange);
        Ok((comparison, exchange.map(|index| medians_us[index])))
    }
}
