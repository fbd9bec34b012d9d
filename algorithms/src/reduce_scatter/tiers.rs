//! A reduce-scatter composed level by level.

use std::ops::Range;

use crate::layout::Hierarchy;
use crate::prelude::*;
use crate::{Algorithm, Block};

/// Reduces outwards with `node`, runs `network` at the top, and scatters inwards. The top takes the
/// blocks in the order of the tour, in which those of every domain lie together.
pub(super) fn reduce_scatter(
    b: &mut Builder,
    hierarchy: &Hierarchy,
    call: Call,
    arguments: &Arguments,
) {
    let teams = hierarchy.teams(b.rank(), 0);
    let Some((top, below)) = teams.split_first() else {
        return b.copy(call.input, call.output);
    };
    let (input, tour) = (Blocks::of_input(b, call), hierarchy.tour());
    let leads = below.iter().flatten().any(|team| team.me == 0);
    let work = if leads { b.scratch(call.input.bytes) } else { Span::EMPTY };
    let between_nodes = Algorithm::fallback(Collective::Reduce);
    let mut sums = call.input;
    for team in below.iter().rev().flatten() {
        let algorithm = if team.spans_nodes { &between_nodes } else { arguments.algorithm("node") };
        let step = Call::new(std::mem::replace(&mut sums, work), work, 0);
        b.within_team(team, |b| b.reusing_scratch(|b| algorithm.run(b, step)));
    }

    let bytes = |stops: Range<usize>| match call.send {
        [] => stops.len() * input.get(0).bytes,
        list => stops.map(|stop| list[tour.rank_at(stop)].bytes).sum(),
    };
    let room = |b: &mut Builder, stops: Range<usize>| match stops.len() {
        1 => call.output,
        _ => b.scratch(bytes(stops)),
    };
    if let Some(team) = top {
        if !hierarchy.is_consecutive() {
            sums = Bundle::along(input.of(sums), Line::Toured(tour), 0..b.size()).pack(b);
        }
        let shape = b.layout().shape();
        let is_even = call.send.is_empty()
            && team.spans_nodes
            && team.size() == shape.nodes
            && b.size() == shape.nodes * shape.ranks_per_node;
        let listed = if is_even { 0 } else { team.size() };
        let shares =
            Block::back_to_back((0..listed).map(|member| bytes(hierarchy.stops_of(team, member))));
        let results = room(b, hierarchy.stops_of(team, team.me));
        let step =
            Call { send: &shares, ..Call::new(std::mem::replace(&mut sums, results), results, 0) };
        b.within_team(team, |b| arguments.algorithm("network").run(b, step));
    }

    for team in below.iter().flatten() {
        if team.me == 0 {
            let lengths = (0..team.size()).map(|member| bytes(hierarchy.stops_of(team, member)));
            let shares: Vec<Span> = sums.split(lengths).collect();
            (1..team.size()).for_each(|member| b.send(team.rank(member), shares[member]));
            sums = shares[0];
        } else {
            sums = room(b, hierarchy.stops_of(team, team.me));
            b.recv(team.rank(0), sums);
            b.wait();
        }
    }
    b.copy(sums, call.output);
}
