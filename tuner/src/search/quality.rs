//! A search against an exhaustive sweep, on machines drawn from a seed.

use collsel_algorithms::Collective::Allreduce;
use collsel_algorithms::Name;

use super::tests::{run, task};
use super::*;
use crate::Sizes;
use crate::fake::Fake;
use crate::statistics::{geometric_mean, median};

const ALGORITHMS: usize = 40;

/// Each algorithm has a latency and a time per byte. Three of them are best in turn; native and the
/// others are from 1.05 to 4 times slower than one of those. No cost model hints at which is which.
struct Machine {
    /// In microseconds.
    lines: Vec<(Name, f64, f64)>,
    crossovers_bytes: [f64; 2],
}

impl Machine {
    fn draw(seed: u64) -> Self {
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
        let line =
            |(name, (latency, per_byte)): (String, _)| (name.parse().unwrap(), latency, per_byte);
        Self { lines: names.zip(lines).map(line).collect(), crossovers_bytes }
    }

    fn time_us(&self, name: &Name, bytes: usize) -> Option<f64> {
        let (_, latency, per_byte) = self.lines.iter().find(|line| line.0 == *name)?;
        Some(latency + per_byte * bytes as f64)
    }
}

impl SearchSpace for Machine {
    fn baseline(&self, collective: Collective) -> Candidate {
        Candidate::native(collective)
    }

    fn candidates(&self, cell: Cell, _: &dyn Fn() -> bool) -> Vec<(Candidate, f64)> {
        let lines = self.lines[..ALGORITHMS].iter();
        lines.map(|line| (Candidate::Vendor(cell.collective, line.0.clone()), 0.0)).collect()
    }

    fn runs(&self, _: &Candidate, _: Cell) -> bool {
        true
    }
}

fn choice(outcome: &Outcome, bytes: usize) -> &Candidate {
    &outcome.findings[0]
        .winners
        .iter()
        .rfind(|winner| winner.from_bytes <= bytes)
        .unwrap()
        .algorithm
}

/// Prints the rows of results/tuner/simulated.csv.
#[test]
fn a_search_matches_an_exhaustive_sweep_in_a_seventh_of_its_time() {
    println!("seed,sweep_s,search_s,mean_loss,worst_crossover_error");
    let mut misses = Vec::new();
    for seed in 0..8 {
        let machine = Machine::draw(seed);
        let truth = |name: &Name, bytes, _| machine.time_us(name, bytes);
        let grid = Sizes::default().cells_in_steps(Allreduce, 2).into_iter();
        let goals = grid.map(|cell| (cell, Goal::default())).collect();
        let mut timer = Fake::by_name(seed, truth);
        let sweep =
            run(&mut timer, &machine, &Task { goals, is_exhaustive: true, ..task(&[], 1e4) });
        let sweep_s = timer.elapsed().as_secs_f64();
        let mut timer = Fake::by_name(seed + 100, truth);
        let found = run(&mut timer, &machine, &task(&[Allreduce], sweep_s / 7.0));
        let search_s = timer.elapsed().as_secs_f64();

        let loss = |bytes| {
            let candidates = [&found, &sweep].map(|outcome| choice(outcome, bytes).into()).into();
            let (cell, limit) = (Cell { collective: Allreduce, bytes }, Duration::MAX);
            let visit =
                Visit { cell, candidates, rounds: 40, warm_up_calls: 1, timed_calls: 5, limit };
            let fresh = timer.visit(&visit).unwrap().times_us;
            median(&fresh[0]).unwrap() / median(&fresh[1]).unwrap()
        };
        let off_grid = (0..18).flat_map(|octave| [20 << octave, 28 << octave]);
        let mean_loss = geometric_mean(off_grid.map(loss)).unwrap();
        let error = |true_bytes: f64| {
            let starts = found.findings[0].winners.iter().map(|winner| winner.from_bytes as f64);
            starts.map(|bytes| (bytes / true_bytes - 1.0).abs()).fold(f64::MAX, f64::min)
        };
        let worst_error = machine.crossovers_bytes.map(error).into_iter().fold(0.0, f64::max);
        println!("{seed},{sweep_s:.1},{search_s:.1},{mean_loss:.3},{worst_error:.3}");
        if search_s > sweep_s / 7.0 || mean_loss > 1.02 || worst_error > 0.125 {
            misses.push((seed, machine.crossovers_bytes, found));
        }
    }
    assert!(misses.is_empty(), "{misses:?}");
}
