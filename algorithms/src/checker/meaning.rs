//! What MPI says of each collective: what a rank starts with, and what it must end with.
//!
//! A byte of a contribution is known by its rank and its **position**: its offset in the buffer
//! that the rank would send from if it were not in place.

use std::ops::Range;

use super::ranges::{Ranges, Region};
use crate::schedule::Buffer;
use crate::{Block, Collective, CountExchange, Extent, Problem, Rank};

/// One rank's part in a call.
pub(super) struct Duty {
    pub input_bytes: usize,
    pub output_bytes: usize,
    /// `None` where there is no operation.
    pub element_bytes: Option<usize>,
    /// Where the rank's contribution lies, each part with its position.
    pub given: Vec<(Region, usize)>,
    pub wanted: Vec<Wanted>,
    /// The bytes of the output that may be written, even for a while: those that are wanted.
    pub writable: Ranges<()>,
}

/// Bytes of the output that must hold the reduction, over `ranks`, of the bytes from `position` on.
pub(super) struct Wanted {
    pub region: Region,
    pub ranks: Range<Rank>,
    pub position: usize,
}

impl Duty {
    pub fn of(problems: &[Problem], rank: Rank) -> Self {
        let problem = &problems[rank];
        let mut duty = Self::new(given(problems, rank), wanted(problems, rank));
        duty.element_bytes = problem.collective.reduces().then_some(problem.element_bytes);
        duty
    }

    /// The duty of a rank in a count exchange: to get the record that each rank of its node has
    /// for it.
    pub fn of_count_exchange(exchange: CountExchange) -> Self {
        let (_, seat) = exchange.layout.nodes_only().place(exchange.rank);
        let record = |(&rank, place): (&Rank, Block)| Wanted {
            region: output(place),
            ranks: rank..rank + 1,
            position: CountExchange { rank, ..exchange }.sent()[seat].offset,
        };
        let own = |it: Block| (Region::new(Buffer::Input, it.offset, it.bytes), it.offset);
        let wanted = exchange.neighbours().iter().zip(exchange.received()).map(record);
        Self::new(exchange.sent().into_iter().map(own).collect(), wanted.collect())
    }

    fn new(given: Vec<(Region, usize)>, wanted: Vec<Wanted>) -> Self {
        let mut writable = Ranges::default();
        wanted.iter().for_each(|wanted| writable.set(wanted.region, ()));
        let size = |buffer| {
            let regions =
                given.iter().map(|part| part.0).chain(wanted.iter().map(|part| part.region));
            regions.filter(|region| region.buffer == buffer).map(|region| region.end).max()
        };
        Self {
            input_bytes: size(Buffer::Input).unwrap_or(0),
            output_bytes: size(Buffer::Output).unwrap_or(0),
            element_bytes: None,
            given,
            wanted,
            writable,
        }
    }
}

fn given(problems: &[Problem], rank: Rank) -> Vec<(Region, usize)> {
    use Collective::*;
    let problem = &problems[rank];
    let home = if problem.in_place { Buffer::Output } else { Buffer::Input };
    let part =
        |buffer, block: Block| (Region::new(buffer, block.offset, block.bytes), block.offset);
    let each = |buffer| (0..problems.len()).map(|to| part(buffer, sent(problem, to))).collect();
    match problem.collective {
        Barrier => Vec::new(),
        Bcast | Scatter | Scatterv if rank != problem.root => Vec::new(),
        Bcast => vec![part(Buffer::Output, sent(problem, 0))],
        Scatter | Scatterv => each(Buffer::Input),
        Allgather | Allgatherv | Gather | Gatherv if problem.in_place => {
            vec![(output(received(problem, rank)), 0)]
        }
        Allgather | Allgatherv | Gather | Gatherv | Reduce | Allreduce | Scan | Exscan => {
            vec![part(home, sent(problem, 0))]
        }
        Alltoall | Alltoallv | Alltoallw | ReduceScatter | ReduceScatterBlock => each(home),
    }
}

fn wanted(problems: &[Problem], rank: Rank) -> Vec<Wanted> {
    use Collective::*;
    let problem = &problems[rank];
    let (root, everyone) = (problem.root, 0..problems.len());
    let whole =
        |ranks, position| vec![Wanted { region: output(received(problem, 0)), ranks, position }];
    let from_each = |position: &dyn Fn(Rank) -> usize| {
        let block = |from| Wanted {
            region: output(received(problem, from)),
            ranks: from..from + 1,
            position: position(from),
        };
        (0..problems.len()).map(block).collect()
    };
    match problem.collective {
        Barrier => Vec::new(),
        Bcast if rank == root => Vec::new(),
        Reduce | Gather | Gatherv if rank != root => Vec::new(),
        Scatter | Scatterv if problem.in_place => Vec::new(),
        Exscan if rank == 0 => Vec::new(),
        Bcast => whole(root..root + 1, 0),
        Scatter | Scatterv => whole(root..root + 1, sent(&problems[root], rank).offset),
        Reduce | Allreduce => whole(everyone, 0),
        ReduceScatter | ReduceScatterBlock => whole(everyone, sent(problem, rank).offset),
        Scan => whole(0..rank + 1, 0),
        Exscan => whole(0..rank, 0),
        Allgather | Allgatherv | Gather | Gatherv => from_each(&|_| 0),
        Alltoall | Alltoallv | Alltoallw => from_each(&|from| sent(&problems[from], rank).offset),
    }
}

fn sent(problem: &Problem, index: usize) -> Block {
    match &problem.extent {
        Extent::Even(bytes) => Block { offset: index * bytes, bytes: *bytes },
        Extent::Varying { send, .. } => send[index],
    }
}

fn received(problem: &Problem, index: usize) -> Block {
    match &problem.extent {
        Extent::Even(_) => sent(problem, index),
        Extent::Varying { recv, .. } => recv[index],
    }
}

fn output(block: Block) -> Region {
    Region::new(Buffer::Output, block.offset, block.bytes)
}
