//! Which of collsel's algorithms are worth racing in a cell, and which are the same thing under
//! two names.

use collsel_algorithms::{
    Algorithm, Case, Collective, CopyMode, Layout, Operation, Situation, Transport, catalog, cost,
};
use collsel_profiles::{DeviceClass, Parameters};

use super::course::{Candidate, Course};
use super::race::UNKNOWN_LOSS;
use crate::call::has_displacements;
use crate::grid::{Cell, ELEMENT_BYTES};

/// Below this, a system call costs more than the copy that it saves.
const MIN_SINGLE_COPY_BYTES: usize = 16 << 10;

/// The one smaller fragment that is tried. Below it, the copy loops cannot fetch far enough ahead.
const SMALL_FRAGMENT_BYTES: usize = 8 << 10;

/// A few gigabits a second, through the kernel. It only orders candidates, so it need not be close.
const ETHERNET: cost::Link = cost::Link { latency_us: 20.0, overhead_us: 5.0, us_per_byte: 3e-3 };

/// How far a transport setting queues behind its plain algorithm, as a log loss, on one node
/// and where the network sets the pace.
const SETTING_HANDICAP: (f64, f64) = (0.05, 0.5);

/// The ranks that are being tuned, as far as they decide what can be raced.
pub(crate) struct OwnCourse {
    pub layout: Layout,
    pub parameters: Parameters,
    pub class: DeviceClass,
    /// Whether some ranks talk through shared memory.
    pub shared_memory: bool,
    /// Whether the kernel copies between them.
    pub single_copy: bool,
}

impl Course for OwnCourse {
    /// Native, where a profile may choose it.
    fn baseline(&self, collective: Collective) -> Candidate {
        let native = Algorithm::native(collective);
        if self.admits(&native) { native.into() } else { self.stand_in(collective) }
    }

    fn stand_in(&self, collective: Collective) -> Candidate {
        Algorithm::fallback(collective).into()
    }

    fn candidates(&self, cell: Cell, has_time: &dyn Fn() -> bool) -> Vec<(Candidate, f64)> {
        let algorithms = self.algorithms(cell);
        let prices_us: Vec<f64> = (algorithms.iter().take_while(|_| has_time()))
            .map(|algorithm| self.estimate_us(algorithm, cell))
            .collect();
        let best_us = prices_us.iter().copied().fold(f64::INFINITY, f64::min);
        let losses = prices_us.iter().map(|price_us| (price_us / best_us).ln());
        let priced = algorithms.iter().zip(losses.chain(std::iter::repeat(UNKNOWN_LOSS)));
        (self.transports(cell.bytes).into_iter())
            .flat_map(|setting| {
                priced.clone().map(move |(a, loss)| (a.with_transport(setting).into(), loss))
            })
            .collect()
    }

    /// Every algorithm of the catalog serves every size.
    fn runs(&self, _: &Candidate, _: Cell) -> bool {
        true
    }

    fn same(&self, a: &Candidate, b: &Candidate, cell: Cell) -> bool {
        a.own().zip(b.own()).is_some_and(|(a, b)| self.same_steps(a, b, cell))
    }

    fn queues_behind(&self, candidate: &Candidate) -> Option<(Candidate, f64)> {
        let algorithm = candidate.own().filter(|own| own.transport() != Transport::default())?;
        let (one_node, network) = SETTING_HANDICAP;
        let handicap = if self.layout.shape().nodes == 1 { one_node } else { network };
        Some((algorithm.with_transport(Transport::default()).into(), handicap))
    }
}

impl OwnCourse {
    /// The catalog's candidates that fit, without transport settings.
    pub(super) fn algorithms(&self, cell: Cell) -> Vec<Algorithm> {
        let mut algorithms = catalog::candidates(cell.collective, &self.layout, cell.bytes);
        algorithms.retain(|algorithm| self.admits(algorithm));
        algorithms
    }

    /// The transport settings that can make a difference at this size, the default first.
    fn transports(&self, bytes: usize) -> Vec<Transport> {
        let mut transports = vec![Transport::default()];
        if !self.shared_memory {
            return transports;
        }
        if self.single_copy && bytes >= MIN_SINGLE_COPY_BYTES {
            let copies = [CopyMode::Get, CopyMode::Split, CopyMode::Put];
            transports.extend(copies.map(|copy| Transport { copy: Some(copy), ..transports[0] }));
        }
        if bytes > SMALL_FRAGMENT_BYTES && self.parameters.fragment_bytes > SMALL_FRAGMENT_BYTES {
            transports.push(Transport { copy: None, fragment_bytes: Some(SMALL_FRAGMENT_BYTES) });
        }
        transports
    }

    /// The cost model's guess.
    fn estimate_us(&self, algorithm: &Algorithm, cell: Cell) -> f64 {
        let mut model = cost::Model::default();
        if self.class == DeviceClass::Tcp {
            model.between_nodes = ETHERNET;
        }
        model.case_us(algorithm, &self.layout, &case(cell))
    }

    fn same_steps(&self, a: &Algorithm, b: &Algorithm, cell: Cell) -> bool {
        if a == b || a.is_native() || b.is_native() {
            return a == b;
        }
        let transport = |algorithm: &Algorithm| {
            let Transport { copy, fragment_bytes } = algorithm.transport();
            (copy, fragment_bytes.unwrap_or(self.parameters.fragment_bytes).min(cell.bytes))
        };
        if transport(a) != transport(b) {
            return false;
        }
        // Schedules that relay need the counts of whole nodes, which are dear to list.
        if a.relays() || b.relays() {
            return a.with_transport(b.transport()) == *b;
        }
        let (even, ranks) = (case(cell), self.layout.size());
        let skewed = cell.collective.varies().then_some(Case { skew: Some(1), ..even });
        [even].into_iter().chain(skewed).all(|case| {
            (0..ranks).all(|rank| {
                let problem = case.problem(ranks, rank);
                a.schedule(&self.layout, rank, &problem) == b.schedule(&self.layout, rank, &problem)
            })
        })
    }

    fn admits(&self, algorithm: &Algorithm) -> bool {
        let exact = !algorithm.collective().reduces();
        let situation = Situation {
            layout: &self.layout,
            operation: Operation { commutative: true, exact },
            reproducible: self.parameters.reproducible,
            native: !has_displacements(algorithm.collective()),
        };
        algorithm.fits(&situation).is_ok()
    }
}

fn case(Cell { collective, bytes }: Cell) -> Case {
    Case { element_bytes: ELEMENT_BYTES, ..Case::even(collective, bytes) }
}
