//! Which of collsel's algorithms are worth racing in a cell, and which are the same thing under
//! two names.

use std::cell::RefCell;
use std::collections::HashMap;

use collsel_algorithms::{
    Algorithm, Case, Collective, CopyMode, Family, Layout, Operation, Situation, Transport,
    catalog, cost,
};
use collsel_profiles::{DeviceClass, Parameters};

use super::{Candidate, HOPELESS_LOSS, SearchSpace, UNKNOWN_LOSS, hash};
use crate::grid::{Cell, ELEMENT_BYTES};

/// Below this, a system call costs more than the copy that it saves.
const MIN_SINGLE_COPY_BYTES: usize = 16 << 10;

/// The one smaller fragment that is tried. Below it, the copy loops cannot fetch far enough ahead.
const SMALL_FRAGMENT_BYTES: usize = 8 << 10;

/// A few gigabits a second, through the kernel. It only orders candidates, so it need not be close.
const ETHERNET: cost::Link = cost::Link { latency_us: 20.0, overhead_us: 5.0, us_per_byte: 3e-3 };

/// How far a transport setting queues behind its plain algorithm, as a log loss, on one node
/// and where the network sets the pace, so that only a leader's settings are tried.
const SETTING_HANDICAP: (f64, f64) = (0.05, HOPELESS_LOSS);

/// A profile knows only a layout's shape, and the next job may deal its ranks to the nodes
/// round-robin. An algorithm that is blind to placement is charged this share of what the cost model
/// says that it would lose there, as a log ratio.
const ROUND_ROBIN_SHARE: f64 = 0.25;

/// Between nodes a transport setting seldom matters, and so could win by luck alone. It is charged
/// this log ratio.
const SETTING_CHARGE: f64 = 0.03;

/// On one node, pieces shorter than a packet gain a little on near cores and lose about a quarter on
/// far ones, which a run may never see. They are charged a third of that.
const SHORT_PIECE_CHARGE: f64 = 0.08;

/// How many ranks' schedules go into a fingerprint.
const FINGERPRINTED_RANKS: usize = 16;

/// The most nodes, and ranks on each, that the cost model simulates.
const PRICED: usize = 12;

/// The ranks that are being tuned, as far as they decide what can be raced.
pub(crate) struct OwnSpace {
    pub layout: Layout,
    pub parameters: Parameters,
    pub class: DeviceClass,
    /// Whether some ranks talk through shared memory.
    pub shared_memory: bool,
    /// Whether the kernel copies between them.
    pub single_copy: bool,
    fingerprints: RefCell<HashMap<(Algorithm, usize), u64>>,
    handicaps: RefCell<HashMap<(Algorithm, usize), f64>>,
}

impl SearchSpace for OwnSpace {
    /// Native, where a profile may choose it.
    fn baseline(&self, collective: Collective) -> Candidate {
        let native = Algorithm::native(collective);
        if self.admits(&native, &self.layout) { native.into() } else { self.stand_in(collective) }
    }

    fn stand_in(&self, collective: Collective) -> Candidate {
        Algorithm::fallback(collective).into()
    }

    fn candidates(&self, cell: Cell, has_time: &dyn Fn() -> bool) -> Vec<(Candidate, f64)> {
        let algorithms = self.algorithms(cell);
        let corner = self.corner();
        let price_us = |algorithm| has_time().then(|| self.price_us(algorithm, &corner, cell))?;
        let prices_us: Vec<Option<f64>> = algorithms.iter().map(price_us).collect();
        let best_us = prices_us.iter().flatten().copied().fold(f64::INFINITY, f64::min);
        let loss = |price_us: &Option<f64>| price_us.map_or(UNKNOWN_LOSS, |us| (us / best_us).ln());
        let priced = algorithms.iter().zip(prices_us.iter().map(loss));
        (self.transports(cell.bytes).into_iter())
            .flat_map(|setting| {
                priced.clone().map(move |(a, loss)| (a.with_transport(setting).into(), loss))
            })
            .collect()
    }

    fn runs(&self, candidate: &Candidate, cell: Cell) -> bool {
        candidate.own().is_some_and(|algorithm| self.serves(algorithm, cell))
    }

    fn fingerprint(&self, candidate: &Candidate, cell: Cell) -> u64 {
        let Some(algorithm) = candidate.own().filter(|own| !own.is_native()) else {
            return hash(candidate);
        };
        let Transport { copy, fragment_bytes } = algorithm.transport();
        let fragment_bytes = fragment_bytes.unwrap_or(self.parameters.fragment_bytes);
        let mut known = self.fingerprints.borrow_mut();
        let steps = (known.entry((algorithm.with_transport(Transport::default()), cell.bytes)))
            .or_insert_with_key(|(plain, _)| self.hash_steps(plain, cell));
        hash((steps, copy, fragment_bytes.min(cell.bytes)))
    }

    fn handicap(&self, candidate: &Candidate, cell: Cell) -> f64 {
        let shape = self.layout.shape();
        let Some(own) = candidate.own().filter(|_| shape.ranks_per_node > 1) else { return 0.0 };
        if shape.nodes == 1 {
            return if self.cuts_short(own, cell) { SHORT_PIECE_CHARGE } else { 0.0 };
        }
        let plain = own.with_transport(Transport::default());
        let setting = if plain == *own { 0.0 } else { SETTING_CHARGE };
        if plain.family() != Family::Flat {
            return setting;
        }
        let mut known = self.handicaps.borrow_mut();
        let placement = known.entry((plain, cell.bytes)).or_insert_with_key(|(plain, _)| {
            ROUND_ROBIN_SHARE * self.round_robin_loss(plain, cell).unwrap_or(0.0)
        });
        setting + *placement
    }

    fn queues_behind(&self, candidate: &Candidate) -> Option<(Candidate, f64)> {
        let algorithm = candidate.own().filter(|own| own.transport() != Transport::default())?;
        let (one_node, network) = SETTING_HANDICAP;
        let handicap = if self.layout.shape().nodes == 1 { one_node } else { network };
        Some((algorithm.with_transport(Transport::default()).into(), handicap))
    }
}

impl OwnSpace {
    /// Ranks that can use every transport.
    pub fn new(layout: Layout, parameters: Parameters, class: DeviceClass) -> Self {
        let shared_memory = layout.shape().ranks_per_node > 1;
        let (fingerprints, handicaps) = Default::default();
        Self {
            layout,
            parameters,
            class,
            shared_memory,
            single_copy: true,
            fingerprints,
            handicaps,
        }
    }

    /// The ranks of `comm`.
    pub fn of(comm: &collsel::Communicator) -> Self {
        let machine = comm.machine();
        let all = Self::new(comm.layout().clone(), comm.parameters().clone(), machine.device.class);
        Self { shared_memory: machine.shared_memory, single_copy: machine.single_copy, ..all }
    }

    /// The catalog's candidates that fit, without transport settings.
    pub fn algorithms(&self, cell: Cell) -> Vec<Algorithm> {
        let mut algorithms = catalog::candidates(cell.collective, &self.layout, cell.bytes);
        algorithms.retain(|algorithm| self.serves(algorithm, cell));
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

    /// Whether `algorithm` cuts a message into more pieces than the packets do.
    fn cuts_short(&self, algorithm: &Algorithm, cell: Cell) -> bool {
        let Parameters { packet_bytes, fragment_bytes, .. } = self.parameters;
        let whole_bytes = cell.bytes.min(packet_bytes).min(fragment_bytes);
        let pieces = [algorithm.segment_bytes(), algorithm.transport().fragment_bytes];
        self.shared_memory && pieces.into_iter().flatten().any(|bytes| bytes < whole_bytes)
    }

    /// The cost model's guess, if the algorithm fits `layout`.
    fn price_us(&self, algorithm: &Algorithm, layout: &Layout, cell: Cell) -> Option<f64> {
        let mut model = cost::Model::default();
        if self.class == DeviceClass::Tcp {
            model.between_nodes = ETHERNET;
        }
        self.admits(algorithm, layout).then(|| model.case_us(algorithm, layout, &case(cell)))
    }

    fn round_robin_loss(&self, algorithm: &Algorithm, cell: Cell) -> Option<f64> {
        let corner = self.corner();
        let nodes: Vec<usize> =
            (0..corner.size()).map(|rank| rank % corner.shape().nodes).collect();
        let dealt_us = self.price_us(algorithm, &Layout::from_nodes(&nodes), cell)?;
        Some((dealt_us / self.price_us(algorithm, &corner, cell)?).ln().max(0.0))
    }

    /// The first few ranks of the first few nodes, since a simulation of all may take minutes.
    fn corner(&self) -> Layout {
        let nodes = 0..self.layout.shape().nodes.min(PRICED);
        let firsts = nodes.flat_map(|node| self.layout.node_ranks(node).iter().take(PRICED));
        let mut ranks: Vec<_> = firsts.copied().collect();
        ranks.sort_unstable();
        self.layout.subset(&ranks)
    }

    fn hash_steps(&self, algorithm: &Algorithm, cell: Cell) -> u64 {
        // Schedules that relay need the counts of whole nodes, which are dear to list.
        if algorithm.relays() {
            return hash(algorithm);
        }
        let (even, ranks) = (case(cell), self.layout.size());
        let skewed = cell.collective.varies().then_some(Case { skew: Some(1), ..even });
        // An odd stride meets leaders and others alike.
        let sample = (0..ranks).step_by(ranks.div_ceil(FINGERPRINTED_RANKS) | 1);
        let schedules = [even].into_iter().chain(skewed).flat_map(|case| {
            let schedule =
                move |rank| algorithm.schedule(&self.layout, rank, &case.problem(ranks, rank));
            sample.clone().map(schedule)
        });
        hash(schedules.collect::<Vec<_>>())
    }

    /// Whether a rule that named `algorithm` would be followed in `cell`.
    fn serves(&self, algorithm: &Algorithm, cell: Cell) -> bool {
        let max_bytes = self.parameters.max_scratch_bytes;
        self.admits(algorithm, &self.layout)
            && algorithm.fits_scratch(&self.layout, cell.bytes, max_bytes).is_ok()
    }

    fn admits(&self, algorithm: &Algorithm, layout: &Layout) -> bool {
        let exact = !algorithm.collective().reduces();
        let situation = Situation {
            layout,
            operation: Operation { commutative: true, exact },
            reproducible: self.parameters.reproducible,
            native: true,
        };
        algorithm.fits(&situation).is_ok()
    }
}

fn case(Cell { collective, bytes }: Cell) -> Case {
    Case { element_bytes: ELEMENT_BYTES, ..Case::even(collective, bytes) }
}
