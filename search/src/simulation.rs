//! Machines whose true times are known, to show how good a search is.

use std::time::Duration;

use collsel_algorithms::Collective::Allreduce;
use collsel_algorithms::Name;

use crate::{
    Candidate, Cell, Finding, Habit, Outcome, Proximity, Samples, Search, SearchSpace, Step,
};
use crate::{TimedCandidate, Visit};

/// What the harness adds to each call.
const OVERHEAD_US: f64 = 5.0;

/// One call in this many stalls. The factor has a Pareto distribution with no finite variance, but
/// no stall lasts over a second.
const STALL_ODDS: u8 = 10;
const STALL_SHAPE: f64 = 1.2;
const MAX_STALL_US: f64 = 1e6;

/// How long another process keeps a core.
const SLICE_US: f64 = 3000.0;

/// The true time in microseconds of a candidate in a visit; `None` for a wrong result.
type Truth<'a> = Box<dyn Fn(&TimedCandidate, &Visit, Proximity) -> Option<f64> + 'a>;

/// Known times under seeded heavy-tailed noise, and a clock that only visits and rests move.
pub struct Machine<'a> {
    truth: Truth<'a>,
    random: fastrand::Rng,
    /// The clock.
    pub now: Duration,
    /// The chance that a block loses its core for every call, whatever its candidate.
    pub load: f64,
}

impl<'a> Machine<'a> {
    /// A quiet one.
    pub fn new(
        seed: u64,
        truth: impl Fn(&TimedCandidate, &Visit, Proximity) -> Option<f64> + 'a,
    ) -> Self {
        Self {
            truth: Box::new(truth),
            random: fastrand::Rng::with_seed(seed),
            now: Duration::ZERO,
            load: 0.0,
        }
    }

    /// Does all that `search` asks.
    pub fn run(&mut self, search: &mut Search) -> Outcome {
        while self.step(search).is_some() {}
        search.outcome()
    }

    /// Does the next thing that `search` asks, and returns it with its samples.
    pub fn step(&mut self, search: &mut Search) -> Option<(Step, Samples)> {
        let (step, mut samples) = (search.ask(self.now)?, Samples::default());
        match &step {
            Step::Rest(pause) => self.now += *pause,
            Step::Time(_, visit) => {
                samples = self.visit(visit);
                search.tell(visit, &samples, self.now);
            }
        }
        Some((step, samples))
    }

    /// Times a visit. The cores are far apart for one second in three.
    pub fn visit(&mut self, visit: &Visit) -> Samples {
        let start = self.now;
        let hop_ns = Some(if start.as_secs() % 3 == 1 { 280.0 } else { 70.0 });
        let (mut samples, slowdown) = (Samples { hop_ns, ..Samples::of(visit) }, self.jitter(0.3));
        for index in visit.turns() {
            let Some(true_us) = (self.truth)(&visit.candidates[index], visit, samples.proximity())
            else {
                samples.wrong.extend((!samples.wrong.contains(&index)).then_some(index));
                continue;
            };
            let lost_us = if self.random.f64() < self.load { SLICE_US } else { 0.0 };
            let block_us = true_us * slowdown * self.jitter(0.03);
            let calls = 0..visit.warm_up_calls + visit.timed_calls;
            let time_us = |_| {
                (block_us * self.stall()).min(block_us + MAX_STALL_US) * self.jitter(0.05) + lost_us
            };
            let times_us = Vec::from_iter(calls.map(time_us));
            let late_us =
                if visit.habit == Habit::Late { visit.lateness.as_secs_f64() * 1e6 } else { 0.0 };
            self.now += Duration::from_secs_f64(
                times_us.iter().map(|it| it + late_us + OVERHEAD_US).sum::<f64>() / 1e6,
            );
            let waited = Duration::from_secs_f64(lost_us * times_us.len() as f64 / 1e6);
            samples.add_block(index, times_us.into_iter().skip(visit.warm_up_calls), waited);
            if self.now - start > visit.limit {
                break;
            }
        }
        samples
    }

    fn stall(&mut self) -> f64 {
        match self.random.u8(..STALL_ODDS) {
            0 => (1.0 - self.random.f64()).powf(-1.0 / STALL_SHAPE),
            _ => 1.0,
        }
    }

    /// A factor near 1.
    fn jitter(&mut self, spread: f64) -> f64 {
        (spread * 2.0 * (self.random.f64() + self.random.f64() + self.random.f64() - 1.5)).exp()
    }
}

/// Forty allreduces that each have a latency and a time per byte, and differ by habit.
///
/// Three of them are best in turn. Native and the others are from 1.05 to 4 times slower than one of
/// those, and no cost model hints at which is which.
#[derive(Clone)]
pub struct Lines(Vec<Line>);

#[derive(Clone)]
struct Line {
    name: Name,
    latency_us: f64,
    us_per_byte: f64,
    /// A log factor for each habit. They sum to 0.
    by_habit: [f64; HABITS],
}

const HABITS: usize = 5;

impl Lines {
    /// Drawn from a seed.
    pub fn draw(seed: u64) -> Self {
        const ALGORITHMS: usize = 40;
        let mut random = fastrand::Rng::with_seed(seed);
        let crossovers_bytes = [2e3, 1e5].map(|bytes| bytes * 4_f64.powf(random.f64()));
        let mut lines = vec![(20.0, 40.0 / crossovers_bytes[0])];
        for bytes in crossovers_bytes {
            let (latency, per_byte) = lines[lines.len() - 1];
            lines.push((latency + per_byte * bytes * 0.7, per_byte * 0.3));
        }
        while lines.len() <= ALGORITHMS {
            let (latency, per_byte) = lines[random.usize(..3)];
            let factor = 1.05 * (4.0 / 1.05_f64).powf(random.f64());
            lines.push((latency * factor, per_byte * factor));
        }
        random.shuffle(&mut lines[..ALGORITHMS]);
        let names = (0..ALGORITHMS).map(|index| format!("a{index}")).chain(["native".into()]);
        let line = |(name, (latency_us, us_per_byte)): (String, _)| {
            let draws = [(); HABITS].map(|()| 0.3 * random.f64());
            let by_habit = draws.map(|it| it - draws.iter().sum::<f64>() / HABITS as f64);
            Line { name: name.parse().expect("a plain name"), latency_us, us_per_byte, by_habit }
        };
        Self(names.zip(lines).map(line).collect())
    }

    /// A machine with these times.
    pub fn machine(&self, seed: u64) -> Machine<'_> {
        Machine::new(seed, |candidate, visit, _| {
            let name = candidate.name();
            Some(
                self.time_us(&name, visit.cell.bytes)
                    * self.line(&name).by_habit[visit.habit as usize].exp(),
            )
        })
    }

    /// The true time of an algorithm: the geometric mean over the habits.
    pub fn time_us(&self, name: &Name, bytes: usize) -> f64 {
        self.line(name).latency_us + self.line(name).us_per_byte * bytes as f64
    }

    /// The true time of what `findings` choose, over that of the best algorithm.
    pub fn loss(&self, findings: &[Finding], bytes: usize) -> f64 {
        let best_us =
            self.0.iter().map(|line| self.time_us(&line.name, bytes)).fold(f64::MAX, f64::min);
        let chosen = choice(findings, Cell { collective: Allreduce, bytes });
        self.time_us(&chosen.name(), bytes) / best_us
    }

    /// For each crossover of `findings`, whether its interval holds the size at which the two
    /// algorithms truly tie, if there is one; and for each gain, whether its interval holds the true mean over `sizes`.
    pub fn coverage(&self, findings: &[Finding], sizes: &[usize]) -> [Vec<bool>; 2] {
        let (mut crossovers, mut gains) = (Vec::new(), Vec::new());
        let ratio = |a: &Candidate, b: &Candidate, bytes| {
            self.time_us(&a.name(), bytes) / self.time_us(&b.name(), bytes)
        };
        for pair in findings.iter().flat_map(|finding| finding.winners.windows(2)) {
            let ends = pair[1].crossover_bytes.clone().expect("a crossover").into_inner();
            let holds = |low, high| {
                [low, high].map(|bytes| ratio(&pair[0].algorithm, &pair[1].algorithm, bytes) < 1.0)
                    == [true, false]
            };
            crossovers
                .extend(holds(sizes[0], sizes[sizes.len() - 1]).then(|| holds(ends.0, ends.1)));
        }
        for winner in findings.iter().flat_map(|finding| &finding.winners) {
            let serves = |&&bytes: &&usize| {
                winner_at(findings, Cell { collective: Allreduce, bytes }) == Some(winner)
            };
            let own = sizes
                .iter()
                .filter(serves)
                .map(|&it| ratio(&Candidate::native(Allreduce), &winner.algorithm, it));
            let pair = winner.speedup.and_then(|it| it.interval()).zip(crate::geometric_mean(own));
            gains.extend(pair.map(|([low, high], truth)| (low..=high).contains(&truth)));
        }
        [crossovers, gains]
    }

    fn line(&self, name: &Name) -> &Line {
        self.0.iter().find(|line| line.name == *name).expect("one of its algorithms")
    }
}

impl SearchSpace for Lines {
    fn habits(&self) -> &[Habit] {
        &Habit::ALL[..HABITS]
    }

    fn candidates(&self, cell: Cell) -> Vec<Candidate> {
        self.0.iter().map(|line| Candidate::named(cell.collective, &line.name)).collect()
    }
}

/// What runs in a cell under `findings`, over a layer that says `native`.
pub fn choice(findings: &[Finding], cell: Cell) -> Candidate {
    winner_at(findings, cell)
        .map_or_else(|| Candidate::native(cell.collective), |it| it.algorithm.clone())
}

fn winner_at(findings: &[Finding], cell: Cell) -> Option<&crate::Winner> {
    let reaches =
        |it: &&Finding| it.is_open_ended || it.end_bytes.is_none_or(|end| cell.bytes < end);
    let mut own = findings.iter().filter(|it| it.collective == cell.collective).filter(reaches);
    own.find_map(|finding| finding.winners.iter().rfind(|winner| winner.from_bytes <= cell.bytes))
}
