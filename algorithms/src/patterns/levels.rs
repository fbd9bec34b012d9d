//! Collectives composed level by level. Each team of leaders runs a nested algorithm.

use super::{Delivery, Tree};
use crate::builder::Builder;
use crate::call::Call;
use crate::catalog::Arguments;
use crate::layout::{Hierarchy, Team};
use crate::schedule::Span;
use crate::{Algorithm, Collective};

/// One team's part in a composed collective.
struct Stage<'a> {
    team: Team<'a>,
    algorithm: &'a Algorithm,
    call: Call<'static>,
}

/// Arrives level by level, runs `network` at the top, and releases level by level.
pub(crate) fn barrier(b: &mut Builder, hierarchy: &Hierarchy, arguments: &Arguments) {
    let teams = hierarchy.teams(b.rank(), 0);
    let (top, below) = split_top(&teams);
    let trees: Vec<Tree> = (below.iter().flatten())
        .map(|team| Tree::in_team(b, team, |b| Tree::knomial(b, team.head, arguments.radix())))
        .collect();
    trees.iter().rev().for_each(|tree| tree.arrive(b));
    if let Some(team) = top {
        b.within_team(&team, |b| arguments.algorithm("network").run(b, Call::BARRIER));
    }
    trees.iter().for_each(|tree| tree.release(b, Delivery::Shared));
}

/// Broadcasts from the outermost level in.
pub(crate) fn bcast(
    b: &mut Builder,
    hierarchy: &Hierarchy,
    call: Call,
    arguments: &Arguments,
    segment_bytes: usize,
) {
    let teams = hierarchy.teams(b.rank(), call.root);
    let algorithms = ["network", "node"].map(|key| arguments.algorithm(key));
    run(b, call, segment_bytes, &inwards(&teams, call.output, algorithms));
}

/// Reduces from the innermost level out.
pub(crate) fn reduce(
    b: &mut Builder,
    hierarchy: &Hierarchy,
    call: Call,
    arguments: &Arguments,
    segment_bytes: usize,
) {
    let teams = hierarchy.teams(b.rank(), call.root);
    let algorithms = ["network", "node"].map(|key| arguments.algorithm(key));
    let work = if heads_any(&teams) { call.workspace(b) } else { call.output };
    run(b, call, segment_bytes, &outwards(&teams, call.input, work, algorithms));
}

/// Reduces outwards with `node`, runs `network` at the top, and broadcasts inwards with `release`.
/// Between the nodes of a group, both ways are binomial trees.
pub(crate) fn allreduce(
    b: &mut Builder,
    hierarchy: &Hierarchy,
    call: Call,
    arguments: &Arguments,
    segment_bytes: usize,
) {
    let teams = hierarchy.teams(b.rank(), 0);
    let (top, below) = split_top(&teams);
    let [up, down] = [Collective::Reduce, Collective::Bcast].map(Algorithm::fallback);
    let so_far = if heads_any(below) { call.output } else { call.input };

    let mut stages = outwards(below, call.input, call.output, [&up, arguments.algorithm("node")]);
    let (algorithm, at_top) = (arguments.algorithm("network"), Call::new(so_far, call.output, 0));
    stages.push(top.map(|team| Stage { team, algorithm, call: at_top }));
    stages.extend(inwards(below, call.output, [&down, arguments.algorithm("release")]));
    run(b, call, segment_bytes, &stages);
}

/// The outermost team and the rest. The ranks of a lone, undivided node count among the rest.
fn split_top<'t, 'a>(teams: &'t [Option<Team<'a>>]) -> (Option<Team<'a>>, &'t [Option<Team<'a>>]) {
    match teams {
        [Some(only)] if !only.spans_nodes => (None, teams),
        [top, below @ ..] => (*top, below),
        [] => (None, teams),
    }
}

fn heads_any(teams: &[Option<Team>]) -> bool {
    teams.iter().flatten().any(|team| team.me == team.head)
}

fn inwards<'a>(
    teams: &[Option<Team<'a>>],
    data: Span,
    algorithms: [&'a Algorithm; 2],
) -> Vec<Option<Stage<'a>>> {
    teams.iter().map(|team| team.map(|team| Stage::new(team, algorithms, data, data))).collect()
}

fn outwards<'a>(
    teams: &[Option<Team<'a>>],
    mut so_far: Span,
    work: Span,
    algorithms: [&'a Algorithm; 2],
) -> Vec<Option<Stage<'a>>> {
    let mut stage = |team| Stage::new(team, algorithms, std::mem::replace(&mut so_far, work), work);
    teams.iter().rev().map(|team| team.map(&mut stage)).collect()
}

fn run(b: &mut Builder, whole: Call, segment_bytes: usize, stages: &[Option<Stage>]) {
    if b.size() == 1 {
        return b.copy(whole.input, whole.output);
    }
    b.pipeline(b.segments(whole.input, segment_bytes), stages, |b, stage, segment| {
        b.within_team(&stage.team, |b| stage.algorithm.run(b, segment.of_call(stage.call)));
    });
}

impl<'a> Stage<'a> {
    fn new(team: Team<'a>, [network, node]: [&'a Algorithm; 2], input: Span, output: Span) -> Self {
        let algorithm = if team.spans_nodes { network } else { node };
        Self { team, algorithm, call: Call::new(input, output, team.head) }
    }
}
