//! Gathers level by level, runs an allgather among the outermost leaders, and broadcasts back in.
//!
//! Where domains do not hold consecutive ranks, all of that happens in scratch, in their order.

use crate::Algorithm;
use crate::layout::Hierarchy;
use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    family: Family::Hierarchical,
    idea: "gather outwards, allgather at the top, broadcast inwards",
    parameters: PARAMETERS,
    cost: Cost { rounds: "lg N + 2", bytes: "m(2p-c)" },
    races: &["", "network=circulant,release=binomial"],
    ..Entry::new("hierarchical", build)
};

pub(super) const PARAMETERS: &[Parameter] = &[
    Parameter::network(Collective::Allgatherv, "bruck"),
    Parameter::node(Collective::Bcast, "shared_tree")
        .called("release", "the broadcast at each level inside a node"),
];

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    by_levels(b, b.layout().every_level(), call, arguments);
}

pub(super) fn by_levels(b: &mut Builder, hierarchy: &Hierarchy, call: Call, arguments: &Arguments) {
    let teams = hierarchy.teams(b.rank(), 0);
    let Some((top, below)) = teams.split_first() else {
        return b.copy(call.input, Blocks::of_output(b, call).get(0));
    };
    let fan = Fan::of_teams(b, hierarchy, below, [2, usize::MAX]);
    let (row, arrival) = Row::of_output(b, call, fan.line);
    let gathered = fan.gather_in(b, call.input, &row);
    if let Some(team) = top {
        let shape = b.layout().shape();
        let are_nodes = team.spans_nodes && team.size() == shape.nodes;
        let equal =
            team.size() == b.size() || are_nodes && shape.nodes * shape.ranks_per_node == b.size();
        let (network, start) =
            (arguments.algorithm("network"), |at| hierarchy.first_stop(team, at));
        b.within_team(team, |b| row.spread(b, network, gathered, start, equal));
    }
    let between_nodes = Algorithm::fallback(Collective::Bcast);
    for team in below.iter().flatten() {
        let release =
            if team.spans_nodes { &between_nodes } else { arguments.algorithm("release") };
        b.within_team(team, |b| release.run(b, Call::bcast(row.whole, team.head)));
    }
    arrival.open(b);
}
