//! A call's buffers: where a rank's contribution lies, and where its result must appear.

use std::ops::Range;

use collsel_algorithms::{Collective, Rank};

use super::CallSpec;

/// How far apart the numbers of the elements for neighbouring ranks start; a prime.
const RECEIVER_STRIDE: usize = 1_000_003;

/// All that a rank needs to make a call and to check it, in elements.
#[derive(Clone, Debug)]
pub(crate) struct Arguments {
    pub call: CallSpec,
    /// The length of the input; `None` if it is in place.
    pub input: Option<usize>,
    /// The length of the output; `None` if it is in place.
    pub output: Option<usize>,
    /// The rank's contribution: in the input, or in the output if there is none.
    pub given: Vec<Piece>,
    /// What it must find in the output afterwards.
    pub expected: Vec<Piece>,
    /// The input's blocks, if it has one for each rank; in bytes for alltoallw.
    pub(super) send: Vec<Range<usize>>,
    /// The same for the output.
    pub(super) receive: Vec<Range<usize>>,
    /// The lengths of `send`.
    pub(super) counts: Vec<usize>,
}

/// Neighbouring elements that come from the same ranks.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    /// Where they lie.
    pub place: Range<usize>,
    /// The ranks whose contributions are combined in them, in order.
    pub ranks: Range<Rank>,
    /// The number that those ranks give the first element; the others count up from it.
    pub first: usize,
}

impl Arguments {
    /// The arguments of `call` for elements of `element_bytes`.
    pub fn new(call: CallSpec, element_bytes: usize) -> Self {
        use Collective::*;

        let CallSpec { collective, count, root, rank, ranks, .. } = call;
        let (has_all, own) = (!collective.is_rooted() || rank == root, call.count_of(rank));
        let in_place = call.in_place && has_all;
        let piece = |place, ranks, to: Rank| Piece { place, ranks, first: to * RECEIVER_STRIDE };
        let from = |source: Rank, place, to| piece(place, source..source + 1, to);
        let each = |blocks: &[Range<usize>], make: &dyn Fn(Rank, Range<usize>) -> Piece| {
            blocks.iter().cloned().enumerate().map(|(peer, block)| make(peer, block)).collect()
        };
        let outgoing = |blocks: &[Range<usize>]| each(blocks, &|to, block| from(rank, block, to));
        let owned = || if has_all { call.blocks(0, |owner| call.count_of(owner)) } else { vec![] };

        let (mut send, mut receive) = (Vec::new(), Vec::new());
        let (given, expected): (Vec<Piece>, Vec<Piece>) = match collective {
            Barrier => (vec![], vec![]),
            Bcast => {
                let all = vec![from(root, 0..count, 0)];
                (if has_all { all.clone() } else { vec![] }, all)
            }
            Reduce | Allreduce | Scan | Exscan => {
                let sources = match collective {
                    Scan => rank + 1,
                    Exscan => rank,
                    _ => ranks,
                };
                let result = (has_all && sources > 0).then(|| piece(0..count, 0..sources, 0));
                (vec![from(rank, 0..count, 0)], result.into_iter().collect())
            }
            Allgather | Allgatherv | Gather | Gatherv => {
                receive = owned();
                let place = if in_place { receive[rank].clone() } else { 0..own };
                (vec![from(rank, place, 0)], each(&receive, &|peer, block| from(peer, block, 0)))
            }
            Scatter | Scatterv => {
                send = owned();
                (outgoing(&send), if in_place { vec![] } else { vec![from(root, 0..own, rank)] })
            }
            ReduceScatter | ReduceScatterBlock => {
                send = owned();
                (outgoing(&send), vec![piece(0..own, 0..ranks, rank)])
            }
            Alltoall | Alltoallv | Alltoallw => {
                receive = call.blocks(0, |peer| call.count_between(peer, rank));
                send = match in_place {
                    true => receive.clone(),
                    false => call.blocks(1, |peer| call.count_between(rank, peer)),
                };
                (outgoing(&send), each(&receive, &|peer, block| from(peer, block, rank)))
            }
        };
        let end = |pieces: &[Piece]| pieces.iter().map(|piece| piece.place.end).max().unwrap_or(0);
        let (input, output) = match (collective, in_place) {
            (Scatter | Scatterv, true) => (Some(end(&given)), None),
            (Bcast, _) | (_, true) => (None, Some(end(&given).max(end(&expected)))),
            (Exscan, false) => (Some(count), Some(count)),
            (_, false) => (Some(end(&given)), Some(end(&expected))),
        };
        let counts = send.iter().map(Range::len).collect();
        if collective == Alltoallw {
            for block in send.iter_mut().chain(&mut receive) {
                *block = block.start * element_bytes..block.end * element_bytes;
            }
        }
        Self { call, input, output, given, expected, send, receive, counts }
    }

    /// Whether the output must stay as it was outside the [`expected`](Self::expected) pieces.
    pub fn keeps_the_rest(&self) -> bool {
        use Collective::*;
        !matches!(self.call.collective, Exscan | ReduceScatter | ReduceScatterBlock)
    }

    /// How much of the output, from its start, the call gives this rank.
    pub fn received(&self) -> usize {
        let CallSpec { collective, rank, root, .. } = self.call;
        let is_new = collective != Collective::Bcast || rank != root;
        self.expected.iter().filter(|_| is_new).map(|piece| piece.place.end).max().unwrap_or(0)
    }
}
