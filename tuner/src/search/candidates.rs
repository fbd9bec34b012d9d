//! What is worth racing in a cell, and which candidates are the same thing under two names.

use collsel_algorithms::{
    Algorithm, Case, Collective, CopyMode, Layout, Operation, Situation, Transport, catalog, cost,
};
use collsel_profiles::{DeviceClass, Parameters};

use crate::call::has_displacements;
use crate::grid::{Cell, ELEMENT_BYTES};

/// Below this, a system call costs more than the copy that it saves.
const MIN_SINGLE_COPY_BYTES: usize = 16 << 10;

/// The one smaller fragment that is tried. Below it, the copy loops cannot fetch far enough ahead.
const SMALL_FRAGMENT_BYTES: usize = 8 << 10;

/// A few gigabits a second, through the kernel. It only orders candidates, so it need not be close.
const ETHERNET: cost::Link = cost::Link { latency_us: 20.0, overhead_us: 5.0, us_per_byte: 3e-3 };

/// The ranks that are being tuned, as far as they decide what can be raced.
pub(crate) struct Course {
    pub layout: Layout,
    pub parameters: Parameters,
    pub class: DeviceClass,
    /// Whether some ranks talk through shared memory.
    pub shared_memory: bool,
    /// Whether the kernel copies between them.
    pub single_copy: bool,
}

impl Course {
    /// The algorithm to beat: native, where a profile may choose it.
    pub(super) fn baseline(&self, collective: Collective) -> Algorithm {
        Some(Algorithm::native(collective))
            .filter(|native| self.admits(native))
            .unwrap_or_else(|| Algorithm::fallback(collective))
    }

    /// The catalog's candidates that fit, without transport settings.
    pub(super) fn algorithms(&self, cell: Cell) -> Vec<Algorithm> {
        let mut algorithms = catalog::candidates(cell.collective, &self.layout, cell.bytes);
        algorithms.retain(|algorithm| self.admits(algorithm));
        algorithms
    }

    /// The transport settings that can make a difference at this size, the default first.
    pub(super) fn transports(&self, bytes: usize) -> Vec<Transport> {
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
    pub(super) fn estimate_us(&self, algorithm: &Algorithm, cell: Cell) -> f64 {
        let mut model = cost::Model::default();
        if self.class == DeviceClass::Tcp {
            model.between_nodes = ETHERNET;
        }
        model.case_us(algorithm, &self.layout, &case(cell))
    }

    /// Whether two algorithms make every rank do the same in this cell.
    pub(super) fn same(&self, a: &Algorithm, b: &Algorithm, cell: Cell) -> bool {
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
