//! The rounds of a flat allgather, whatever the sizes and places of its blocks.

use std::cell::Cell;

use crate::prelude::*;

/// The output as it fills up. The players are the members, or the first of each share of them.
///
/// The first round sends this rank's block from the input, and copies it while that is in flight.
pub(super) struct Board<'a> {
    blocks: Blocks<'a>,
    shares: Shares,
    rank: usize,
    /// This rank's block, until it is in the output.
    unplaced: Cell<Option<Span>>,
}

/// A message out and a message in.
pub(super) struct Swap {
    pub to: usize,
    pub give: Bundle,
    pub from: usize,
    pub take: Bundle,
}

impl<'a> Board<'a> {
    /// Runs `rounds` among all members.
    pub fn play(b: &mut Builder, call: Call<'a>, rounds: impl FnOnce(&mut Builder, &Self)) {
        Self::play_among(b, call, b.size(), rounds);
    }

    /// Runs `rounds` among so many `players`. Each of the other members first hands its block to
    /// the player before it, and in the end gets the rest from there.
    pub fn play_among(
        b: &mut Builder,
        call: Call<'a>,
        players: usize,
        rounds: impl FnOnce(&mut Builder, &Self),
    ) {
        let (rank, size) = (b.rank(), b.size());
        let (blocks, shares) = (Blocks::of_output(b, call), Shares::new(size, players));
        let board = Self { blocks, shares, rank, unplaced: Cell::new(Some(call.input)) };
        let (player, line) = (shares.of(rank), Line::in_order(b));
        let around =
            |guest: usize| [0..guest, guest + 1..size].map(|at| Bundle::along(blocks, line, at));
        let (host, guests) = (shares.start(player), shares.members(player).skip(1));
        if rank != host {
            b.send(host, call.input);
            let arrivals = around(rank).map(|bundle| bundle.recv(b, host));
            return board.finish(b, arrivals);
        }
        if guests.len() > 0 {
            guests.clone().for_each(|guest| b.recv(guest, blocks.get(guest)));
            board.finish(b, []);
        }
        b.within(shares.count, player, |player| shares.start(player), |b| rounds(b, &board));
        board.finish(b, []);
        for guest in guests {
            around(guest).iter().for_each(|bundle| bundle.send(b, guest));
        }
    }

    /// The blocks of `count` players from `first` on, round the ring.
    pub fn run(&self, first: usize, count: usize) -> Bundle {
        let (players, size) = (self.shares.count, self.shares.start(self.shares.count));
        let (first, end) = (first % players, first % players + count);
        let start = self.shares.start(first);
        let end = end / players * size + self.shares.start(end % players);
        self.spaced(start, end - start, 1)
    }

    /// The blocks of `count` members from `first` on, `step` apart round the ring.
    pub fn spaced(&self, first: usize, count: usize, step: usize) -> Bundle {
        match self.unplaced.get() {
            Some(own) if (first, count) == (self.rank, 1) => own.into(),
            _ => Bundle::spaced(
                self.blocks,
                self.shares.start(self.shares.count),
                first,
                count,
                step,
            ),
        }
    }

    /// A swap with one `peer`, of `count` players' blocks each way.
    pub fn trade(&self, peer: usize, give: usize, take: usize, count: usize) -> Swap {
        Swap { to: peer, give: self.run(give, count), from: peer, take: self.run(take, count) }
    }

    /// A swap that passes one player's blocks on `to` a neighbour, and takes another's.
    pub fn pass(&self, [to, from]: [usize; 2], give: usize, take: usize) -> Swap {
        Swap { to, give: self.run(give, 1), from, take: self.run(take, 1) }
    }

    pub fn round(&self, b: &mut Builder, swaps: impl IntoIterator<Item = Swap>) {
        b.reusing_scratch(|b| {
            let start = |Swap { to, give, from, take }| {
                give.send(b, to);
                take.recv(b, from)
            };
            let arrivals: Vec<_> = swaps.into_iter().map(start).collect();
            self.finish(b, arrivals);
        });
    }

    fn finish(&self, b: &mut Builder, arrivals: impl IntoIterator<Item = Arrival>) {
        if let Some(own) = self.unplaced.take() {
            b.copy(own, self.blocks.get(self.rank));
        }
        b.wait();
        arrivals.into_iter().for_each(|arrival| arrival.open(b));
    }
}
