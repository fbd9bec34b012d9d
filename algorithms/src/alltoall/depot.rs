//! Blocks that pass through other ranks on their way.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::buffers::blocks;
use crate::prelude::*;
use crate::{Layout, Rank};

/// Where the blocks are that this rank holds. It works on the whole communicator.
pub(crate) struct Depot<'a> {
    me: Rank,
    layout: &'a Layout,
    call: Call<'a>,
    input: Blocks<'a>,
    output: Blocks<'a>,
    arrived: FxHashMap<Label, Span>,
}

/// A block's source and destination.
pub(super) type Label = (Rank, Rank);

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

impl<'a> Depot<'a> {
    /// A whole alltoall in three rounds. Given a block's ends and size, `gateways` names the rank
    /// through which it leaves its node, and the one through which it enters the other.
    pub fn by_way_of(
        b: &mut Builder,
        call: Call,
        gateways: impl Fn(Address, Address, usize) -> [Rank; 2],
    ) {
        let (mut depot, layout, me) = (Depot::new(b, call), b.layout(), b.rank());
        let address = |rank| {
            let (node, seat) = layout.nodes_only().place(rank);
            Address { rank, node, seat, neighbours: layout.node_ranks(node) }
        };
        let home = address(me);
        let everyone: Vec<Rank> = (0..b.size()).collect();
        let mut rounds: [Round; 3] = Default::default();
        for from in (0..b.size()).map(address) {
            let known = if from.node == home.node { &everyone } else { home.neighbours };
            for &to in known.iter().filter(|&&to| to != from.rank) {
                let label = (from.rank, to);
                let [exit, entrance] = gateways(from, address(to), depot.bytes(label));
                for (round, hop) in
                    rounds.iter_mut().zip([from.rank, exit, entrance, to].windows(2))
                {
                    match (hop[0] == me, hop[1] == me) {
                        (true, false) => round.send(hop[1], [label]),
                        (false, true) => round.recv(hop[0], [label]),
                        _ => {}
                    }
                }
            }
        }
        rounds.into_iter().for_each(|round| depot.exchange(b, round));
        depot.close(b);
    }

    pub(super) fn new(b: &Builder<'a>, call: Call<'a>) -> Self {
        let [input, output] = blocks(b, call);
        Self {
            me: b.rank(),
            layout: b.layout(),
            call,
            input,
            output,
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

    /// The size of a block. Where sizes vary, one of its ends must be on this node.
    fn bytes(&self, (from, to): Label) -> usize {
        let size = self.layout.size();
        if self.call.send.is_empty() {
            return self.call.input.bytes / size;
        }
        let [(from_node, from_seat), (_, to_seat)] =
            [from, to].map(|rank| self.layout.nodes_only().place(rank));
        match from_node == self.layout.node_of(self.me) {
            true => self.call.node_counts[2 * from_seat * size + to],
            false => self.call.node_counts[(2 * to_seat + 1) * size + from],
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

/// Every block from one of `sources` to one of `destinations`.
pub(super) fn between(sources: &[Rank], destinations: &[Rank]) -> impl Iterator<Item = Label> {
    sources.iter().flat_map(move |&from| destinations.iter().map(move |&to| (from, to)))
}
