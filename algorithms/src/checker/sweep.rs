//! The layouts and cases at which the whole catalog is proved. This serves the crate's tests and
//! its `prove` example, and is no part of the stable interface.
//!
//! Every variant meets every rank count in [`rank_counts`]. At each of them, an algorithm that
//! looks at placement meets every layout in [`layouts`]: up to 12 ranks with all its variants, and
//! above that with a seeded share in which each variant has at least two layouts. A flat variant is
//! blind to placement, and meets one layout.

use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{Claims, Duty, Fault, check, prove, run};
use crate::case::plan;
use crate::catalog::{Kind, Per, Value};
use crate::{Algorithm, Case, Collective, CountExchange, Family, Layout, Level, Rank, catalog};

/// Up to this many ranks, every count meets every one of several roots. Above, roots take turns.
const CROSSED_ROOTS_RANKS: usize = 8;

/// Up to this many ranks, every variant that looks at placement meets every layout.
const CROSSED_LAYOUTS_RANKS: usize = 12;

/// Up to this many ranks, every count is proved in place and not, even and skewed.
const CROSSED_FORMS_RANKS: usize = 33;

/// Stands in for the segment of an algorithm that has none.
const UNSEGMENTED_BYTES: usize = 1024;

/// How many of its smallest segments a nested algorithm's larger one may hold and still be filled.
const MOST_SEGMENTS: usize = 64;

/// One variant on one layout that it fits.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The variant.
    pub algorithm: Algorithm,
    /// The layout.
    pub layout: Layout,
}

/// 1 to 33, 64 and 127.
pub fn rank_counts() -> impl Iterator<Item = usize> {
    (1..=33).chain([64, 127])
}

/// Placements of `ranks` ranks: one node, a node each, blocks, round-robin, uneven, ABBA, and two
/// deep topologies, the one regular and the other scattered.
pub fn layouts(ranks: usize) -> Vec<Layout> {
    let mut random = Rng::with_seed(ranks as u64);
    let divisors: Vec<_> = (2..ranks).filter(|divisor| ranks.is_multiple_of(*divisor)).collect();
    let mut divisor = || random.choice(&divisors).copied().unwrap_or(3);
    let (block, stride) = (divisor(), divisor());
    let placements: [&dyn Fn(Rank) -> usize; 6] = [
        &|_| 0,
        &|rank| rank,
        &|rank| rank / block,
        &|rank| rank % stride,
        &|rank| (ranks - 1 - rank).isqrt(),
        &|rank| rank.div_ceil(2) % 2,
    ];
    let mut seen = FxHashSet::default();
    let mut layouts: Vec<_> = placements
        .iter()
        .map(|node_of| Layout::from_nodes(&(0..ranks).map(node_of).collect::<Vec<_>>()))
        .filter(|layout| {
            let leader = |rank| layout.node_ranks(layout.node_of(rank))[0];
            seen.insert((0..ranks).map(leader).collect::<Vec<_>>())
        })
        .collect();

    let deep = |label: &mut dyn FnMut(u32, u64) -> u64| {
        let levels = [Level::Group, Level::Node, Level::Package, Level::Numa, Level::L3];
        let labels =
            |(level, depth)| (level, (0..ranks as u64).map(|rank| label(depth, rank)).collect());
        Layout::new(&levels.into_iter().zip(1..).map(labels).collect::<Vec<_>>())
    };
    if ranks > 2 {
        layouts.push(deep(&mut |depth, rank| (rank << depth) / ranks as u64));
        let paths: Vec<_> = (0..ranks).map(|_| random.u64(..32)).collect();
        layouts.push(deep(&mut |depth, rank| paths[rank as usize] >> (5 - depth)));
    }
    layouts
}

/// Everything to prove of a collective at one rank count.
pub fn subjects(collective: Collective, ranks: usize) -> Vec<Subject> {
    let mut subjects = Vec::new();
    for (index, layout) in layouts(ranks).into_iter().enumerate() {
        let mut variants = catalog::variants(collective, &layout);
        variants.retain(|algorithm| Claims::of(algorithm, &layout).is_some());
        let subject = |algorithm| (index, Subject { algorithm, layout: layout.clone() });
        subjects.extend(variants.into_iter().map(subject));
    }
    Rng::with_seed(ranks as u64).shuffle(&mut subjects);
    let (mut by_variant, mut by_entry) = (FxHashMap::default(), FxHashMap::default());
    subjects.retain(|(layout, Subject { algorithm, .. })| {
        let layouts_met = by_variant.entry(algorithm.clone()).or_insert(0_usize);
        let variants_met = by_entry.entry((algorithm.entry().name, *layout)).or_insert(0_usize);
        let wanted = *layouts_met == 0
            || algorithm.family() != Family::Flat
                && (ranks <= CROSSED_LAYOUTS_RANKS || *layouts_met < 2 || *variants_met < 2);
        if wanted {
            *layouts_met += 1;
            *variants_met += 1;
        }
        wanted
    });
    subjects.into_iter().map(|(_, subject)| subject).collect()
}

impl Subject {
    /// The cases for this subject: counts of 0, 1, p-1, p+1 and several segments plus one, over
    /// several roots, in place and not, even and skewed. They are the same in every run.
    pub fn cases(&self) -> Vec<Case> {
        let (collective, ranks) = (self.algorithm.collective(), self.layout.size());
        if collective == Collective::Barrier {
            return vec![Case::even(collective, 0)];
        }
        let names = (self.algorithm.to_string(), self.layout.to_string());
        let mut random = Rng::with_seed(FxBuildHasher.hash_one(names));
        // Twelve divides no power of two, so it catches segments that are cut in bytes.
        let element_bytes = if collective.reduces() { [4, 8, 12][random.usize(..3)] } else { 1 };
        let of_count =
            |count| Case { element_bytes, ..Case::even(collective, count * element_bytes) };

        let several_segments = self.several_segments_bytes().div_ceil(element_bytes).max(3);
        let counts = distinct(vec![0, 1, ranks - 1, ranks + 1, several_segments + 1]);
        let mut roots = distinct(vec![0, 1 % ranks, ranks / 2, ranks - 1, random.usize(..ranks)]);
        roots.retain(|&root| root == 0 || collective.is_rooted());
        let mut forms = vec![(false, false), (true, false), (false, true), (true, true)];
        forms.retain(|&(in_place, skewed)| {
            (!in_place || collective != Collective::Bcast) && (!skewed || collective.varies())
        });
        random.shuffle(&mut roots);
        random.shuffle(&mut forms);

        let roots_at_once = if ranks <= CROSSED_ROOTS_RANKS { roots.len() } else { 1 };
        let forms_at_once = if ranks <= CROSSED_FORMS_RANKS { forms.len() } else { 1 };
        let (mut roots, mut forms) = (roots.iter().cycle(), forms.iter().cycle());
        let mut cases = Vec::new();
        for count in counts {
            for &(in_place, skewed) in forms.by_ref().take(forms_at_once) {
                for &root in roots.by_ref().take(roots_at_once) {
                    let skew = skewed.then(|| random.u16(..).into());
                    cases.push(Case { root, in_place, skew, ..of_count(count) });
                }
            }
        }
        cases
    }

    /// Proves one case, with its count exchange; if it is in place and has no root, also with only
    /// some ranks in place, which MPI forbids and collsel allows. A panic in the algorithm is a
    /// failure like any other.
    ///
    /// # Errors
    /// The first fault found, with all that it takes to find it again.
    pub fn prove(&self, case: &Case) -> Result<(), String> {
        let all = || {
            if self.algorithm.relays() {
                self.prove_count_exchange()
                    .map_err(|fault| format!("in the count exchange, {fault}"))?;
            }
            prove(&self.algorithm, &self.layout, case).map_err(|fault| fault.to_string())?;
            let can_mix = case.in_place && !case.collective.is_rooted() && self.layout.size() > 1;
            if can_mix { self.prove_partly_in_place(case) } else { Ok(()) }
        };
        catch_unwind(AssertUnwindSafe(all))
            .unwrap_or_else(|_| Err("it panicked".to_owned()))
            .map_err(|reason| format!("{} on {}, {case}: {reason}", self.algorithm, self.layout))
    }

    /// Proves that the count exchange takes each record to its rank.
    fn prove_count_exchange(&self) -> Result<(), Fault> {
        let Self { algorithm, layout } = self;
        let exchanges = (0..layout.size()).map(|rank| CountExchange { algorithm, layout, rank });
        let (duties, schedules): (Vec<_>, Vec<_>) =
            exchanges.map(|each| (Duty::of_count_exchange(each), each.schedule())).unzip();
        run(&duties, &schedules, false)?.check_results(Claims::default())
    }

    /// Proves a case in which a seeded half of the ranks have an input buffer after all.
    fn prove_partly_in_place(&self, case: &Case) -> Result<(), String> {
        let Self { algorithm, layout } = self;
        let mut random = Rng::with_seed(FxBuildHasher.hash_one(case));
        let apart = random.choose_multiple(0..layout.size(), layout.size() / 2);
        let mut problems = case.problems_for(algorithm, layout);
        apart.iter().for_each(|&rank| problems[rank].in_place = false);
        let claims = Claims::of(algorithm, layout).expect("a subject fits its layout");
        check(&problems, &plan(algorithm, layout, &problems), claims)
            .map_err(|fault| format!("with ranks {apart:?} not in place, {fault}"))
    }

    /// Three segments' worth of bytes. Of nested segments the largest counts, unless it would take
    /// a great many of the smallest.
    fn several_segments_bytes(&self) -> usize {
        let sizes = segment_sizes(&self.algorithm, &self.layout, 1);
        let smallest = sizes.iter().copied().min().unwrap_or(UNSEGMENTED_BYTES);
        let comparable = sizes.into_iter().filter(|size| size / smallest <= MOST_SEGMENTS);
        3 * comparable.max().unwrap_or(smallest)
    }
}

/// For each segment size in a name, the length of a message that gives each of its `shares` one
/// segment. A nested algorithm may see only one leader's share.
fn segment_sizes(algorithm: &Algorithm, layout: &Layout, shares: usize) -> Vec<usize> {
    let leaders = layout.shape().ranks_per_node.min(4);
    let mut sizes = Vec::new();
    for (parameter, value) in algorithm.arguments().iter() {
        match (parameter.kind, value) {
            (_, Value::Size(0) | Value::Count(_)) => {}
            (Kind::Segment(Per::Rank), Value::Size(size)) => sizes.push(size * layout.size()),
            (Kind::Segment(Per::Node), Value::Size(size)) => {
                sizes.push(size * layout.shape().nodes)
            }
            (_, Value::Size(size)) => sizes.push(size * shares),
            (_, Value::Algorithm(inner)) => sizes.extend(segment_sizes(&inner, layout, leaders)),
        }
    }
    if algorithm.entry().parameters.iter().any(|parameter| parameter.name == "window") {
        sizes.iter_mut().for_each(|size| *size *= algorithm.arguments().number("window"));
    }
    sizes
}

fn distinct(mut values: Vec<usize>) -> Vec<usize> {
    values.sort_unstable();
    values.dedup();
    values
}
