//! Which of collsel's algorithms are worth racing in a cell, and which are the same thing under
//! two names.

use std::cell::RefCell;

use collsel_algorithms::{
    Algorithm, Case, Collective, CopyMode, Layout, Operation, Protocol, Shape, Situation,
    Transport, catalog,
};
use collsel_profiles::{DeviceClass, Parameters, Rules, Table};
use rustc_hash::FxHashMap;

use super::prices::{Prices, case};
use super::{Candidate, SearchSpace, hash};
use crate::{Cell, Habit};

/// Below this, a system call costs more than the copy that it saves.
const MIN_SINGLE_COPY_BYTES: usize = 16 << 10;

/// The one smaller fragment that is tried. Below it, the copy loops cannot fetch far enough ahead.
const SMALL_FRAGMENT_BYTES: usize = 8 << 10;

/// How many ranks' schedules go into a fingerprint.
const FINGERPRINTED_RANKS: usize = 16;

/// The steps that one rank simulates in a survey, and the fewest and the most for one price. A million
/// take a few tenths of a second, and about 100 MiB.
const SURVEY_STEPS: usize = 1 << 23;
const LEAST_STEPS: usize = 1 << 11;
const MOST_STEPS: usize = 1 << 18;

/// Ties are broken at this size at most, since a price takes time for each segment.
const MOST_TIE_BYTES: usize = 1 << 20;

/// The ranks that are being tuned, as far as they decide what can be raced.
pub struct OwnSpace {
    /// Where they are.
    pub layout: Layout,
    /// The runtime's parameters.
    pub parameters: Parameters,
    /// Whether some ranks talk through shared memory.
    pub shared_memory: bool,
    /// Whether the kernel copies between them.
    pub single_copy: bool,
    /// Whether MPI's one-sided calls work between their nodes.
    pub one_sided: bool,
    /// Whether their calls can go to the MPI library.
    pub has_native: bool,
    /// The habits that visits take in turn.
    pub habits: Vec<Habit>,
    /// The rules that serve where no new one does: those of an earlier run, over these layers.
    pub incumbents: Option<(Rules, Table)>,
    prices: Prices,
    /// These are by algorithms without transport settings, and sizes.
    fingerprints: RefCell<FxHashMap<(Algorithm, usize), u64>>,
    losses: FxHashMap<(Algorithm, usize), f64>,
    prices_elsewhere: RefCell<FxHashMap<(Algorithm, usize), f64>>,
}

impl SearchSpace for OwnSpace {
    /// Native, where a profile may choose it.
    fn baseline(&self, collective: Collective) -> Candidate {
        let native = Algorithm::native(collective);
        if native.fits(&self.situation(collective)).is_ok() {
            native.into()
        } else {
            self.stand_in(collective)
        }
    }

    fn stand_in(&self, collective: Collective) -> Candidate {
        Algorithm::fallback(collective).into()
    }

    fn incumbent(&self, cell @ Cell { collective, bytes }: Cell) -> Option<Candidate> {
        let (earlier, table) = self.incumbents.as_ref()?;
        let rule =
            earlier.get(&collective).and_then(|rules| rules.iter().rfind(|it| it.from.0 <= bytes));
        let named = rule
            .map(|rule| Candidate::named(collective, &rule.algorithm))
            .filter(|it| self.runs(it, cell));
        named.or_else(|| {
            Some(
                table.choose(collective, bytes, &self.situation(collective)).ok()?.algorithm.into(),
            )
        })
    }

    fn habits(&self) -> &[Habit] {
        &self.habits
    }

    fn prepare(&mut self, cell: Cell) {
        let price = |it: &Algorithm| {
            self.prices.of(it, &self.layout, cell, LEAST_STEPS).map_or(0, f64::to_bits)
        };
        let words = Vec::from_iter(self.algorithms(cell).iter().flat_map(|it| [price(it), 0]));
        self.adopt(&[cell], &words);
    }

    fn candidates(&self, cell: Cell) -> Vec<Candidate> {
        let algorithms = self.algorithms(cell);
        let with = |setting| algorithms.iter().map(move |it| it.with_transport(setting).into());
        self.transports(cell.bytes).into_iter().flat_map(with).collect()
    }

    fn runs(&self, candidate: &Candidate, cell: Cell) -> bool {
        candidate.own().is_some_and(|algorithm| self.serves(algorithm, cell))
    }

    fn fingerprint(&self, candidate: &Candidate, cell: Cell) -> u64 {
        let Some(algorithm) = candidate.own().filter(|own| !own.is_native()) else {
            return hash(candidate);
        };
        let Transport { copy, fragment_bytes, protocol } = algorithm.transport();
        let protocol = protocol.unwrap_or(self.parameters.network_protocol);
        let fragment_bytes = fragment_bytes.unwrap_or(self.parameters.fragment_bytes);
        let mut known = self.fingerprints.borrow_mut();
        let steps =
            known.entry(key(algorithm, cell)).or_insert_with_key(|it| self.hash_steps(&it.0, cell));
        hash((steps, copy, fragment_bytes.min(cell.bytes), protocol))
    }

    fn modelled_loss(&self, candidate: &Candidate, cell: Cell) -> Option<f64> {
        self.losses.get(&key(candidate.own()?, cell)).copied()
    }

    /// Those are the layouts of three and of four times the ranks: on more nodes, if it has several.
    fn price_elsewhere(&self, candidate: &Candidate, cell: Cell) -> f64 {
        let Some(algorithm) = candidate.own() else { return 0.0 };
        let (shape, cell) =
            (self.layout.shape(), Cell { bytes: cell.bytes.min(MOST_TIE_BYTES), ..cell });
        let price = |factor: usize| {
            let layout = Layout::uniform(match shape.nodes {
                1 => Shape { ranks_per_node: factor * shape.ranks_per_node, ..shape },
                nodes => Shape { nodes: factor * nodes, ..shape },
            });
            self.prices.of(algorithm, &layout, cell, LEAST_STEPS).map_or(f64::INFINITY, f64::ln)
        };
        *self
            .prices_elsewhere
            .borrow_mut()
            .entry(key(algorithm, cell))
            .or_insert_with(|| price(3).midpoint(price(4)))
    }
}

impl OwnSpace {
    /// Ranks that can use every transport inside a node, and make calls with every habit that their layout has.
    pub fn new(layout: Layout, parameters: Parameters, class: DeviceClass) -> Self {
        let Shape { nodes, ranks_per_node } = layout.shape();
        let applies = |&habit: &Habit| {
            habit < Habit::Dealt || (habit == Habit::Dealt && nodes.min(ranks_per_node) > 1)
        };
        Self {
            layout,
            parameters,
            shared_memory: ranks_per_node > 1,
            single_copy: true,
            one_sided: false,
            has_native: true,
            habits: Habit::ALL.into_iter().filter(applies).collect(),
            incumbents: None,
            prices: Prices::of_class(class),
            fingerprints: RefCell::default(),
            losses: FxHashMap::default(),
            prices_elsewhere: RefCell::default(),
        }
    }

    /// One of several `parts` of the work of planning `cells`, for as long as it `has_time`: two words
    /// for each algorithm in each cell, which are 0 where that is another part's.
    pub fn survey(
        &self,
        cells: &[Cell],
        part: usize,
        parts: usize,
        has_time: impl Fn() -> bool,
    ) -> Vec<u64> {
        let pairs = self.pairs(cells);
        let steps =
            (SURVEY_STEPS / pairs.len().div_ceil(parts).max(1)).clamp(LEAST_STEPS, MOST_STEPS);
        let words = |(index, (algorithm, cell)): (usize, (Algorithm, Cell))| {
            if index % parts != part || !has_time() {
                return [0; 2];
            }
            let price_us = self.prices.of(&algorithm, &self.layout, cell, steps);
            [price_us.map_or(0, f64::to_bits), self.hash_steps(&algorithm, cell)]
        };
        pairs.into_iter().enumerate().flat_map(words).collect()
    }

    /// Takes in the bitwise or of all parts of a [`survey`](Self::survey).
    pub fn adopt(&mut self, cells: &[Cell], words: &[u64]) {
        let surveyed = Vec::from_iter(self.pairs(cells).into_iter().zip(words.chunks(2)));
        for all in surveyed.chunk_by(|a, b| a.0.1 == b.0.1) {
            let priced =
                all.iter().filter(|it| it.1[0] != 0).map(|it| (&it.0, f64::from_bits(it.1[0])));
            let best_us = priced.clone().map(|it| it.1).fold(f64::INFINITY, f64::min);
            self.losses.extend(
                priced.map(|((it, cell), price_us)| (key(it, *cell), (price_us / best_us).ln())),
            );
            let hashed = all.iter().filter(|it| it.1[1] != 0);
            self.fingerprints
                .get_mut()
                .extend(hashed.map(|((it, cell), words)| (key(it, *cell), words[1])));
        }
    }

    /// Each cell's algorithms, the smallest sizes first: they are the quickest to price.
    fn pairs(&self, cells: &[Cell]) -> Vec<(Algorithm, Cell)> {
        let mut cells = cells.to_vec();
        cells.sort_by_key(|cell| cell.bytes);
        cells
            .into_iter()
            .flat_map(|cell| self.algorithms(cell).into_iter().map(move |it| (it, cell)))
            .collect()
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
        if self.one_sided
            && self.layout.shape().nodes > 1
            && bytes >= self.parameters.one_sided_bytes
        {
            let others =
                Protocol::ALL.into_iter().filter(|&it| it != self.parameters.network_protocol);
            transports
                .extend(others.map(|it| Transport { protocol: Some(it), ..Transport::default() }));
        }
        if !self.shared_memory {
            return transports;
        }
        if self.single_copy && bytes >= MIN_SINGLE_COPY_BYTES {
            let copies = [CopyMode::Get, CopyMode::Split, CopyMode::Put];
            transports.extend(copies.map(|copy| Transport { copy: Some(copy), ..transports[0] }));
        }
        if bytes > SMALL_FRAGMENT_BYTES && self.parameters.fragment_bytes > SMALL_FRAGMENT_BYTES {
            transports
                .push(Transport { fragment_bytes: Some(SMALL_FRAGMENT_BYTES), ..transports[0] });
        }
        transports
    }

    fn hash_steps(&self, algorithm: &Algorithm, cell: Cell) -> u64 {
        // Schedules that relay need the counts of whole nodes, which are dear to list.
        // Nor can a running program wait for those of many ranks, where few names are alike anyway.
        if algorithm.relays()
            || (self.habits == [Habit::Program] && self.layout.size() > FINGERPRINTED_RANKS)
        {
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
        schedules.fold(0, |before, schedule| hash((before, schedule)))
    }

    /// Whether a rule that named `algorithm` would be followed in `cell`.
    fn serves(&self, algorithm: &Algorithm, cell: Cell) -> bool {
        let max_bytes = self.parameters.max_scratch_bytes;
        algorithm.fits(&self.situation(cell.collective)).is_ok()
            && algorithm.fits_scratch(&self.layout, cell.bytes, max_bytes).is_ok()
    }

    fn situation(&self, collective: Collective) -> Situation<'_> {
        Situation {
            layout: &self.layout,
            operation: Operation { commutative: true, exact: !collective.reduces() },
            reproducible: self.parameters.reproducible,
            native: self.has_native,
        }
    }
}

fn key(algorithm: &Algorithm, cell: Cell) -> (Algorithm, usize) {
    (algorithm.with_transport(Transport::default()), cell.bytes)
}
