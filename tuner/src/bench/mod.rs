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

use crate::plan::{Room, too_large};
use crate::ranks::Rig;
use crate::{
    Cell, Criteria, Disturbance, Error, Proximity, Result, Samples, Sizes, TimedCandidate, Timer,
    Visit, collectives, ranks,
};
use collsel_search::ELEMENT_BYTES;
use collsel_search::{Estimate, median};

/// By default a cell gets about this long, within these numbers of samples.
const CELL_TIME: Duration = Duration::from_millis(150);
const MIN_ITERATIONS: usize = 12;
const MAX_ITERATIONS: usize = 400;

/// The samples of a block, at most.
const BLOCK_CALLS: usize = 10;

/// The visits that share a cell's samples, and how many attempts each may take on average.
const VISITS: usize = 6;
const ATTEMPTS: usize = 3;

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
                let (row, exchange_us) = one.compare(timer, &visit, &mut found.disturbance)?;
                if let Some(exchange_us) = exchange_us.filter(|_| row.speedup.is_some()) {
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

    /// Checks the candidates' results, and returns a visit that compares them.
    fn pilot(&self, timer: &mut dyn Timer, one: &Match, has_probe: bool) -> Result<Visit> {
        let cell = one.cell;
        let ours = match self.algorithm {
            Some(_) => TimedCandidate::Forced(one.algorithm.clone()),
            None => TimedCandidate::Tuned,
        };
        let mut candidates = vec![ours, TimedCandidate::Native];
        candidates.extend(one.second.as_ref().map(|_| TimedCandidate::SecondProfile));
        candidates.extend((has_probe && cell == SMALLEST).then_some(TimedCandidate::Exchange));
        let pilot = Visit::new(cell, candidates);
        let samples = timer.visit(&pilot)?;
        if let Some(&index) = samples.wrong.first() {
            let who = [Some(&one.algorithm), None, one.second.as_ref()][index];
            let who = who.map_or("the MPI library".into(), Algorithm::to_string);
            return Err(Error::Failed(format!(
                "{cell}: {who} gave a wrong result; `collsel verify` shows the cases that fail"
            )));
        }
        let turn_us =
            samples.times_us.iter().flatten().sum::<f64>() + samples.waited.as_secs_f64() * 1e6;
        let affordable = (CELL_TIME.as_micros() as f64 / turn_us) as usize;
        let iterations =
            self.iterations.unwrap_or(affordable.clamp(MIN_ITERATIONS, MAX_ITERATIONS));
        let timed_calls = (iterations / VISITS).clamp(1, BLOCK_CALLS);
        let warm_up_calls = self.warm_up_calls.unwrap_or(timed_calls.div_ceil(4)).max(1);
        let rounds = iterations.div_ceil(timed_calls * VISITS).max(1);
        let last = pilot.candidates.len();
        Ok(Visit { rounds, warm_up_calls, timed_calls, ..pilot }.with_control(last))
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
    fn compare(
        &self,
        timer: &mut dyn Timer,
        visit: &Visit,
        disturbance: &mut Disturbance,
    ) -> Result<(Comparison, Option<f64>)> {
        let mut kept = Vec::new();
        for attempt in 0..VISITS * ATTEMPTS {
            let samples = disturbance.time(timer, &Visit { first: attempt, ..visit.clone() })?;
            let is_whole =
                !samples.is_disturbed(visit) && samples.times_us.iter().all(|it| !it.is_empty());
            kept.extend(is_whole.then_some(samples));
            if kept.len() == VISITS {
                break;
            }
        }
        let time_us = |index: usize| {
            median(&Vec::from_iter(kept.iter().flat_map(|it| it.times_us[index].clone())))
        };
        let ratio = |index: usize| {
            let ratio =
                |it: &Samples| Some((median(&it.times_us[0])? / median(&it.times_us[index])?).ln());
            let ratios = Vec::from_iter(kept.iter().filter_map(ratio));
            let estimate = Estimate::of(&ratios).filter(|_| 2 * kept.len() >= VISITS)?;
            Some(
                Estimate { centre: (time_us(0)? / time_us(index)?).ln(), ..estimate }
                    .speedup(Criteria::default().confidence),
            )
        };
        let hop_ns = kept.iter().filter_map(|it| it.hop_ns).reduce(f64::max);
        let comparison = Comparison {
            cell: self.cell,
            algorithm: self.algorithm.clone(),
            tuned_us: time_us(0),
            native_us: time_us(1),
            speedup: ratio(1),
            second: self.second.clone().map(|second| (second, time_us(2), ratio(2))),
            hop_ns,
            proximity: Proximity::of(hop_ns),
        };
        let exchange = visit.candidates.iter().position(|it| *it == TimedCandidate::Exchange);
        Ok((comparison, exchange.and_then(time_us)))
    }
}
