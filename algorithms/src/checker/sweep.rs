//! The layouts and cases at which the whole catalog is proved.
//!
//! Every variant meets every rank count in [`rank_counts`]. A variant that looks at placement meets
//! every layout in [`layouts`]; a flat one meets one of them for each rank count.

use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use fastrand::Rng;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::{Claims, prove};
use crate::{Algorithm, Case, Collective, Family, Layout, Level, Rank, catalog};

/// Up to this many ranks, every count meets every one of several roots. Above, roots take turns.
const CROSSED_ROOTS_RANKS: usize = 8;

/// Up to this many ranks, every count is proved in place and not, even and skewed.
const CROSSED_FORMS_RANKS: usize = 33;

/// The count at which to give up looking for a loop over segments.
const LONGEST_COUNT: usize = 1 << 18;

/// One variant on one layout that it fits.
#[derive(Clone, Debug)]
pub struct Subject {
    /// The variant.
    pub algorithm: Algorithm,
    /// The layout.
    pub layout: Arc<Layout>,
}

/// A case in which a subject is wrong.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{} on {}, {case}: {reason}", subject.algorithm, subject.layout)]
pub struct Failure {
    /// The variant and the layout.
    pub subject: Subject,
    /// The case.
    pub case: Case,
    /// The text of the fault, or word of a panic.
    pub reason: String,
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
    for layout in layouts(ranks).into_iter().map(Arc::new) {
        let mut variants = catalog::variants(collective, &layout);
        variants.retain(|algorithm| Claims::of(algorithm, &layout).is_some());
        subjects.extend(
            variants.into_iter().map(|algorithm| Subject { algorithm, layout: layout.clone() }),
        );
    }
    Rng::with_seed(ranks as u64).shuffle(&mut subjects);
    let mut flat = FxHashSet::default();
    subjects.retain(|Subject { algorithm, .. }| {
        algorithm.family() != Family::Flat || flat.insert(algorithm.clone())
    });
    subjects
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

        let counts =
            distinct(vec![0, 1, ranks - 1, ranks + 1, self.several_segments(of_count) + 1]);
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

    /// Proves one case. A panic in the algorithm is a failure like any other.
    ///
    /// # Errors
    /// The first fault found, with all that it takes to find it again.
    pub fn prove(&self, case: &Case) -> Result<(), Box<Failure>> {
        let reason =
            match catch_unwind(AssertUnwindSafe(|| prove(&self.algorithm, &self.layout, case))) {
                Ok(Ok(())) => return Ok(()),
                Ok(Err(fault)) => fault.to_string(),
                Err(_) => "it panicked".to_owned(),
            };
        Err(Box::new(Failure { subject: self.clone(), case: *case, reason }))
    }

    /// A count at which the algorithm cuts its messages into several segments, whatever their size
    /// is: the first power of two at which a loop has three passes or the steps have multiplied.
    fn several_segments(&self, of_count: impl Fn(usize) -> Case) -> usize {
        let ranks = self.layout.size();
        let steps_and_passes = |count| {
            let problems = of_count(count).problems_for(&self.algorithm, &self.layout);
            let schedules = [0, ranks - 1]
                .map(|rank| self.algorithm.schedule(&self.layout, rank, &problems[rank]));
            let phases =
                schedules.iter().flat_map(|each| &each.strands).flat_map(|each| &each.phases);
            phases.fold((0, 0), |(steps, passes), phase| {
                (steps + phase.steps.len() * phase.passes, phase.passes.max(passes))
            })
        };
        // A panic is left for `prove` to report.
        let search = AssertUnwindSafe(|| {
            let (usual_steps, _) = steps_and_passes(ranks + 1);
            (2..LONGEST_COUNT.ilog2()).map(|power| 1 << power).find(|&count| {
                let (steps, passes) = steps_and_passes(count);
                passes >= 3 || steps > 3 * usual_steps
            })
        });
        catch_unwind(search).ok().flatten().unwrap_or(LONGEST_COUNT)
    }
}

fn distinct(mut values: Vec<usize>) -> Vec<usize> {
    values.sort_unstable();
    values.dedup();
    values
}
