//! Blocks that pass through other ranks on their way.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::buffers::blocks;
use crate::prelude::*;
use crate::relayed::{Label, Relayed};
use crate::{Layout, Rank};

/// Where the blocks are that this rank holds. It works on the whole communicator.
pub(crate) struct Transit<'a> {
    me: Rank,
    layout: &'a Layout,
    call: Call<'a>,
    input: Blocks<'a>,
    output: Blocks<'a>,
    relayed: &'a Relayed,
    arrived: FxHashMap<Label, Span>,
}

/// The blocks that leave for each peer in one round, and those that come from each.
#[derive(Default)]
pub(super) struct Round {
    sends: BTreeMap<Rank, Vec<Label>>,
    receives: BTreeMap<Rank, Vec<Label>>,
}

/// A rank's place in the layout.
#[derive(Clone, Copy)]
pub(crate) struct Address<'a> {
    pub rank: Rank,
    pub node: usize,
    /// Its index among `neighbours`.
    pub seat: usize,
    /// The ranks of its node.
    pub neighbours: &'a [Rank],
}

impl<'a> Transit<'a> {
    /// A whole alltoall in three rounds. Given a block's ends and size, `gateways` names the rank
    /// through which it leaves its node, and the one through which it enters the other.
    /// `relayed` has all the blocks of others for which that may be this rank.
    pub fn by_way_of(
        b: &mut Builder,
        call: Call,
        relayed: &Relayed,
        gateways: impl Fn(Address, Address, usize) -> [Rank; 2],
    ) {
        let (mut transit, layout, me) = (Transit::new(b, call, relayed), b.layout(), b.rank());
        let address = |rank| {
            let (node, seat) = layout.nodes_only().place(rank);
            Address { rank, node, seat, neighbours: layout.node_ranks(node) }
        };
        let own = b.others().flat_map(|peer| [(me, peer), (peer, me)]);
        let passing = relayed.labels().filter(|&(from, to)| from != to && from != me && to != me);
        let mut rounds: [Round; 3] = Default::default();
        for label @ (from, to) in own.chain(passing) {
            let [exit, entrance] = gateways(address(from), address(to), transit.bytes(label));
            for (round, hop) in rounds.iter_mut().zip([from, exit, entrance, to].windows(2)) {
                match (hop[0] == me, hop[1] == me) {
                    (true, false) => round.send(hop[1], [label]),
                    (false, true) => round.recv(hop[0], [label]),
                    _ => {}
                }
            }
        }
        rounds.into_iter().for_each(|round| transit.exchange(b, round));
        transit.close(b);
    }

    pub(super) fn new(b: &Builder<'a>, call: Call<'a>, relayed: &'a Relayed) -> Self {
        let [input, output] = blocks(b, call);
        Self {
            me: b.rank(),
            layout: b.layout(),
            call,
            input,
            output,
            relayed,
            arrived: FxHashMap::default(),
        }
    }

    /// Runs a round, with one message for each peer.
    pub(super) fn exchange(&mut self, b: &mut Builder, round: Round) {
        for (peer, labels) in self.messages(round.receives) {
            let bytes: Vec<usize> = labels.iter().map(|&label| self.bytes(label)).collect();
            let room = self.final_place(&labels).unwrap_or_else(|| b.scratch(bytes.iter().sum()));
            b.recv(peer, room);
            self.arrived.extend(labels.into_iter().zip(room.split(bytes.into_iter())));
        }
        for (peer, labels) in self.messages(round.sends) {
            let packed =
                Bundle::from_iter(labels.into_iter().map(|label| self.find(label))).pack(b);
            b.send(peer, packed);
        }
        b.wait();
    }

    /// Puts this rank's blocks in their places, once all have come.
    pub(super) fn close(self, b: &mut Builder) {
        let labels = (0..b.size()).map(|from| (from, self.me));
        let labels = labels.filter(|&label| self.bytes(label) > 0);
        let mut moves: Vec<(Span, Span)> =
            labels.map(|label| (self.find(label), self.output.get(label.0))).collect();
        moves.retain(|(block, place)| block != place);
        moves.sort_unstable_by_key(|(block, _)| (block.buffer as u8, block.offset));
        for run in
            moves.chunk_by(|(a, _), (b, _)| a.buffer == b.buffer && a.offset + a.bytes == b.offset)
        {
            let places: Bundle = run.iter().map(|&(_, place)| place).collect();
            let packed = Span { bytes: places.bytes(), ..run[0].0 };
            places.unpack(b, packed);
        }
    }

    /// The messages in the order of the ring, each with its blocks in the order that both ends use.
    fn messages(&self, mut by_peer: BTreeMap<Rank, Vec<Label>>) -> Vec<(Rank, Vec<Label>)> {
        for labels in by_peer.values_mut() {
            labels.retain(|&label| self.bytes(label) > 0);
            labels.sort_unstable();
        }
        by_peer.split_off(&self.me).into_iter().chain(by_peer).collect()
    }

    /// The part of the output that a message fills, if it can go straight there.
    fn final_place(&self, labels: &[Label]) -> Option<Span> {
        if self.call.input.meets(self.call.output) || labels.iter().any(|&(_, to)| to != self.me) {
            return None;
        }
        Bundle::from_iter(labels.iter().map(|&(from, _)| self.output.get(from))).whole()
    }

    fn find(&self, label: Label) -> Span {
        if label.0 == self.me { self.input.get(label.1) } else { self.arrived[&label] }
    }

    /// The size of a block. Where sizes vary, it must be this rank's own or one that it relays.
    /// This rank's own counts go first, so that no other's can take it outside its buffers.
    fn bytes(&self, label @ (from, to): Label) -> usize {
        let Call { input, send, recv, node_counts, .. } = self.call;
        let seat = |rank| self.layout.nodes_only().place(rank).1;
        if send.is_empty() {
            input.bytes / self.layout.size()
        } else if to == self.me {
            recv[from].bytes
        } else if from == self.me {
            send[to].bytes
        } else {
            node_counts[self.relayed.count_index(label, seat)]
        }
    }
}

impl Round {
    pub fn send(&mut self, to: Rank, labels: impl IntoIterator<Item = Label>) {
        self.sends.entry(to).or_default().extend(labels);
    }

    pub fn recv(&mut self, from: Rank, labels: impl IntoIterator<Item = Label>) {
        self.receives.entry(from).or_default().extend(labels);
    }
}
