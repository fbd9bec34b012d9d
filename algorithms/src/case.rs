//! One call of a collective, as all its ranks see it.

use std::fmt;

use fastrand::Rng;

use crate::{Algorithm, Block, Collective, CountExchange, Extent, Layout, Problem, Rank, Schedule};

/// A recipe for every rank's [`Problem`], so that they agree as MPI requires.
///
/// ```
/// use collsel_algorithms::{Case, Collective, Extent};
///
/// let case = Case { skew: Some(7), ..Case::even(Collective::Alltoallv, 64) };
/// let Extent::Varying { send, .. } = case.problem(4, 1).extent else { unreachable!() };
/// let Extent::Varying { recv, .. } = case.problem(4, 2).extent else { unreachable!() };
/// // What rank 1 sends to rank 2 is what rank 2 receives from rank 1.
/// assert_eq!(send[2].bytes, recv[1].bytes);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    /// The collective.
    pub collective: Collective,
    /// The size of a block, or about the mean where skewed. Rounded down to whole elements.
    pub bytes: usize,
    /// The unit in which blocks are sized and placed; at least 1.
    pub element_bytes: usize,
    /// The root, where the collective has one.
    pub root: Rank,
    /// Whether every rank that may pass `MPI_IN_PLACE` does.
    pub in_place: bool,
    /// A seed for uneven blocks, where the collective allows them. A quarter are empty, a few are
    /// large, and each rank lays them out in an order of its own, with gaps.
    pub skew: Option<u64>,
}

impl Case {
    /// A call with even blocks of `bytes`, bytes as elements, root 0, not in place.
    pub fn even(collective: Collective, bytes: usize) -> Self {
        Self { collective, bytes, element_bytes: 1, root: 0, in_place: false, skew: None }
    }

    /// The problem of one rank of `ranks`, without `node_counts`.
    pub fn problem(&self, ranks: usize, rank: Rank) -> Problem {
        let collective = self.collective;
        let rooted = collective.is_rooted();
        let may_be_in_place = !matches!(collective, Collective::Barrier | Collective::Bcast)
            && (!rooted || rank == self.root);
        Problem {
            collective,
            extent: self.extent(ranks, rank),
            element_bytes: if collective.reduces() { self.element_bytes } else { 1 },
            root: if rooted { self.root } else { 0 },
            in_place: self.in_place && may_be_in_place,
        }
    }

    /// Every rank's problem, without `node_counts`.
    pub fn problems(&self, ranks: usize) -> Vec<Problem> {
        (0..ranks).map(|rank| self.problem(ranks, rank)).collect()
    }

    /// Every rank's problem as `algorithm` needs it: with `node_counts` if it relays.
    pub fn problems_for(&self, algorithm: &Algorithm, layout: &Layout) -> Vec<Problem> {
        let mut problems = self.problems(layout.size());
        if algorithm.relays() {
            for rank in 0..layout.size() {
                let counts = CountExchange { algorithm, layout, rank }.incoming(&problems);
                if let Extent::Varying { node_counts, .. } = &mut problems[rank].extent {
                    *node_counts = counts;
                }
            }
        }
        problems
    }

    /// Every rank's schedule. The algorithm must fit the layout, and not be `native`.
    pub fn schedules(&self, algorithm: &Algorithm, layout: &Layout) -> Vec<Schedule> {
        plan(algorithm, layout, &self.problems_for(algorithm, layout))
    }

    fn extent(&self, ranks: usize, rank: Rank) -> Extent {
        use Collective::*;
        let owned = |owner| self.block_bytes(owner, owner);
        let own = || vec![Block { offset: 0, bytes: owned(rank) }];
        let each = || self.place(ranks, rank, owned);
        let at_root = || if rank == self.root { each() } else { Vec::new() };
        let (send, recv) = match self.collective {
            Barrier => return Extent::Even(0),
            Allgatherv => (own(), each()),
            Gatherv => (own(), at_root()),
            Scatterv => (at_root(), own()),
            ReduceScatter => (Self { skew: None, ..*self }.place(ranks, rank, owned), own()),
            Alltoallv | Alltoallw if self.in_place => {
                let both = self
                    .place(ranks, rank, |peer| self.block_bytes(rank.min(peer), rank.max(peer)));
                (both.clone(), both)
            }
            Alltoallv | Alltoallw => (
                self.place(ranks, ranks + rank, |peer| self.block_bytes(rank, peer)),
                self.place(ranks, rank, |peer| self.block_bytes(peer, rank)),
            ),
            _ => return Extent::Even(self.bytes - self.bytes % self.element_bytes),
        };
        Extent::Varying { send, recv, node_counts: Vec::new() }
    }

    fn block_bytes(&self, from: Rank, to: Rank) -> usize {
        let mean = self.bytes / self.element_bytes;
        let count = self.random((from, Some(to))).map_or(mean, |mut random| match random.u8(..8) {
            0 | 1 => 0,
            2 => 3 * mean,
            _ => random.usize(mean.div_ceil(2)..=mean + mean / 2),
        });
        count * self.element_bytes
    }

    /// Lays out one block for each rank. Buffers with different numbers are shuffled differently.
    fn place(&self, ranks: usize, buffer: usize, bytes: impl Fn(Rank) -> usize) -> Vec<Block> {
        let mut random = self.random((buffer, None));
        let mut order: Vec<Rank> = (0..ranks).collect();
        if let Some(random) = &mut random {
            random.shuffle(&mut order);
        }
        let mut blocks = vec![Block::default(); ranks];
        let mut offset = 0;
        for rank in order {
            offset += random.as_mut().map_or(0, |random| random.usize(..3)) * self.element_bytes;
            blocks[rank] = Block { offset, bytes: bytes(rank) };
            offset += blocks[rank].bytes;
        }
        blocks
    }

    fn random(&self, subject: (usize, Option<usize>)) -> Option<Rng> {
        use std::hash::BuildHasher;
        self.skew.map(|seed| Rng::with_seed(rustc_hash::FxBuildHasher.hash_one((seed, subject))))
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} bytes", self.collective, self.bytes)?;
        if self.element_bytes > 1 {
            write!(f, " in elements of {}", self.element_bytes)?;
        }
        if self.collective.is_rooted() {
            write!(f, ", root {}", self.root)?;
        }
        if self.in_place {
            write!(f, ", in place")?;
        }
        self.skew.map_or(Ok(()), |seed| write!(f, ", skewed with seed {seed}"))
    }
}

/// Each rank's schedule for its problem.
pub(crate) fn plan(algorithm: &Algorithm, layout: &Layout, problems: &[Problem]) -> Vec<Schedule> {
    let schedule = |(rank, problem)| algorithm.schedule(layout, rank, problem);
    problems.iter().enumerate().map(schedule).collect()
}
