//! How good the search is on simulated machines with heavy-tailed noise. It prints CSV.
//!
//! `simulated lines` has made-up algorithms. `simulated cluster [NODESxRANKS]` has the catalog's, with the cost
//! model as the machine: on other links than the search believes in, and with each algorithm off by up to a third.

use std::collections::{BTreeSet, HashMap};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::time::{Duration, Instant};

use collsel_algorithms::{Algorithm, Collective, Layout, Transport, cost};
use collsel_profiles::{DeviceClass, Parameters};
use collsel_search::simulation::{Lines, Machine, choice};
use collsel_search::*;

fn main() {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|it| it != "--bench"));
    match arguments.first().map(String::as_str) {
        Some("cluster") => cluster(arguments.get(1).map_or("64x128", String::as_str)),
        _ => lines(),
    }
}

fn task(cells: impl IntoIterator<Item = Cell>, budget_s: f64) -> Task {
    let goals = cells.into_iter().map(|cell| (cell, Goal::default())).collect();
    Task { goals, window: Duration::ZERO..Duration::from_secs_f64(budget_s), ..Task::default() }
}

/// The losses are against the truth, at sizes off the grids.
fn lines() {
    const SEEDS: u64 = 100;
    let grid = |step| Sizes::default().cells_in_steps(Collective::Allreduce, step);
    println!("run,load,seconds,mean_loss,worst_loss,crossovers,crossovers_held,gains,gains_held");
    let mut sweeps_s = Vec::new();
    for (run, share, load) in [
        ("exhaustive", 0.0, 0.0),
        ("1/20", 0.05, 0.0),
        ("1/7", 1.0 / 7.0, 0.0),
        ("1/7", 1.0 / 7.0, 0.3),
    ] {
        let (mut seconds, mut losses, mut held) = (0.0, Vec::new(), [Vec::new(), Vec::new()]);
        for seed in 0..SEEDS {
            let lines = Lines::draw(seed);
            let task = match share {
                0.0 => Task { is_exhaustive: true, ..task(grid(2), 1e4) },
                _ => task(grid(4), share * sweeps_s[seed as usize]),
            };
            let (mut machine, mut search) =
                (lines.machine(seed), Search::new(Box::new(lines.clone()), task));
            machine.load = load;
            let mut sizes = BTreeSet::new();
            while let Some((step, _)) = machine.step(&mut search) {
                if let Step::Time(Stage::Racing, visit) = step {
                    sizes.insert(visit.cell.bytes);
                }
            }
            let findings = search.findings();
            sweeps_s.extend((share == 0.0).then_some(machine.now.as_secs_f64()));
            seconds += machine.now.as_secs_f64() / SEEDS as f64;
            losses.extend(
                (0..18)
                    .flat_map(|octave| [20 << octave, 28 << octave])
                    .map(|it| lines.loss(&findings, it)),
            );
            held.iter_mut()
                .zip(lines.coverage(&findings, &Vec::from_iter(sizes)))
                .for_each(|it| it.0.extend(it.1));
        }
        let share = |all: &[bool]| {
            format!(
                "{},{:.3}",
                all.len(),
                all.iter().filter(|&&it| it).count() as f64 / all.len() as f64
            )
        };
        println!(
            "{run},{load},{seconds:.1},{},{},{}",
            summary(&losses),
            share(&held[0]),
            share(&held[1])
        );
    }
}

fn summary(losses: &[f64]) -> String {
    let mean = geometric_mean(losses.iter().copied()).unwrap_or(f64::NAN);
    format!("{mean:.3},{:.3}", losses.iter().copied().fold(0.0, f64::max))
}

/// The loss is against the truly best algorithm of each cell.
fn cluster(shape: &str) {
    /// What a rank of 1 GiB may have in one buffer.
    const ROOM_BYTES: usize = 256 << 20;
    /// The ranks whose part of the survey is done at once, so that it has fewer steps for each price than a job's.
    const PARTS: usize = 32;
    const BUDGET_S: f64 = 600.0;
    let layout: Layout = shape.parse().expect("a layout such as 64x128");
    let new_space = || OwnSpace::new(layout.clone(), Parameters::default(), DeviceClass::Rdma);
    let has_blocks = |it| {
        !matches!(
            it,
            Collective::Bcast
                | Collective::Reduce
                | Collective::Allreduce
                | Collective::Scan
                | Collective::Exscan
        )
    };
    let mut cells =
        Vec::from_iter(Collective::ALL.into_iter().flat_map(|it| Sizes::default().cells(it)));
    cells.retain(|cell| {
        cell.bytes * if has_blocks(cell.collective) { layout.size() } else { 1 } <= ROOM_BYTES
    });

    let started = Instant::now();
    let (mut space, mut words) = (new_space(), new_space().survey(&cells, 0, usize::MAX, || false));
    for part in 0..PARTS {
        words
            .iter_mut()
            .zip(space.survey(&cells, part, PARTS, || true))
            .for_each(|it| *it.0 |= it.1);
    }
    let (survey_s, prices) = (started.elapsed().as_secs_f64(), words.len() / 2);

    space.adopt(&cells, &words);
    let truth = Truth::new(&space);
    let best_us = |&cell: &Cell| {
        let all = space.candidates(cell).into_iter().chain([Candidate::native(cell.collective)]);
        all.map(|it| truth.time_us(it.own().expect("the catalog's"), cell)).fold(f64::MAX, f64::min)
    };
    let best_us = Vec::from_iter(cells.iter().map(best_us));
    println!(
        "layout,seed,cells,prices,survey_cpu_s,simulated_s,search_cpu_s,visits,cells_without_rule,mean_loss,worst_loss,native_loss,peak_mib"
    );
    for seed in 0..3 {
        let mut space = new_space();
        space.adopt(&cells, &words);
        let mut machine = Machine::new(seed, |candidate, visit, _| {
            let own = Candidate::named(visit.cell.collective, &candidate.name());
            Some(truth.time_us(own.own()?, visit.cell))
        });
        let (mut search, mut thinking, mut visits) =
            (Search::new(Box::new(space), task(cells.clone(), BUDGET_S)), Duration::ZERO, 0);
        loop {
            // The ranks wait while the search thinks, so that counts against the budget.
            let (started, priced) = (Instant::now(), truth.spent.get());
            let Some((step, _)) = machine.step(&mut search) else { break };
            let took = started.elapsed().saturating_sub(truth.spent.get() - priced);
            (thinking, machine.now) = (thinking + took, machine.now + took);
            visits += usize::from(matches!(step, Step::Time(..)));
        }
        let outcome = search.outcome();
        let losses = |findings: &[Finding]| {
            let loss = |(&cell, best_us): (&Cell, &f64)| {
                truth.time_us(choice(findings, cell).own().expect("the catalog's"), cell) / best_us
            };
            Vec::from_iter(cells.iter().zip(&best_us).map(loss))
        };
        println!(
            "{shape},{seed},{},{prices},{survey_s:.0},{:.0},{:.1},{visits},{},{},{:.2},{}",
            cells.len(),
            machine.now.as_secs_f64(),
            thinking.as_secs_f64(),
            outcome.unmeasured.len() + outcome.unsupported.len(),
            summary(&losses(&outcome.findings)),
            geometric_mean(losses(&[])).unwrap_or(f64::NAN),
            peak_mib(),
        );
    }
}

/// The simulated cluster's true times. Its library has one good flat algorithm for each collective.
struct Truth<'a> {
    space: &'a OwnSpace,
    prices: Prices,
    known: std::cell::RefCell<HashMap<(Algorithm, usize), f64>>,
    spent: std::cell::Cell<Duration>,
}

impl<'a> Truth<'a> {
    fn new(space: &'a OwnSpace) -> Self {
        let model = cost::Model {
            inside_node: cost::Link { latency_us: 0.25, overhead_us: 0.05, us_per_byte: 2e-4 },
            between_nodes: cost::Link { latency_us: 1.0, overhead_us: 0.5, us_per_byte: 4e-5 },
            ..cost::Model::default()
        };
        Self { space, prices: Prices(model), known: Default::default(), spent: Default::default() }
    }

    fn time_us(&self, algorithm: &Algorithm, cell: Cell) -> f64 {
        const STEPS: usize = 1 << 15;
        let plain = match algorithm.is_native() {
            true => Algorithm::fallback(cell.collective),
            false => algorithm.with_transport(Transport::default()),
        };
        let started = Instant::now();
        let price = |(plain, _): &(Algorithm, usize)| {
            // Names that take the same steps take the same time.
            let print = |it: &Algorithm| self.space.fingerprint(&it.clone().into(), cell);
            let first =
                self.space.algorithms(cell).into_iter().find(|it| print(it) == print(plain));
            let draw = BuildHasherDefault::<DefaultHasher>::default()
                .hash_one(first.as_ref().unwrap_or(plain).name().head());
            let factor = (4.0_f64 / 3.0).powf(2.0 * draw as f64 / u64::MAX as f64 - 1.0);
            factor * self.prices.of(plain, &self.space.layout, cell, STEPS).expect("it fits")
        };
        let time_us = *self.known.borrow_mut().entry((plain, cell.bytes)).or_insert_with_key(price);
        self.spent.set(self.spent.get() + started.elapsed());
        time_us * if algorithm.is_native() { 1.2 } else { 1.0 }
    }
}

fn peak_mib() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").expect("Linux");
    let kib = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse().ok());
    kib.unwrap_or(0_usize) >> 10
}
