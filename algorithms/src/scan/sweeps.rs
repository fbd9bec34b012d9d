//! Scans in two sweeps of a tree: totals go up, and prefixes come down.

use crate::layout::Hierarchy;
use crate::prelude::*;

/// A tree whose subtrees cover consecutive members, each with its top first.
#[derive(Default)]
pub(super) struct Sweeps {
    tree: Tree,
    /// Whether this member's subtree reaches the last rank, so that nobody needs its total.
    is_last: bool,
}

/// Sweeps binomial trees at the inner levels, and runs the exscan `network` at the outermost. If
/// the domains are not consecutive, every rank takes part in `network` instead.
pub(super) fn by_levels(
    b: &mut Builder,
    hierarchy: &Hierarchy,
    call: Call,
    inclusive: bool,
    arguments: &Arguments,
    segment_bytes: usize,
) {
    let (me, size) = (b.rank(), b.size());
    let teams = if hierarchy.is_consecutive() { hierarchy.teams(me, 0) } else { Vec::new() };
    let mut sweeps = Sweeps::default();
    for team in teams.iter().skip(1).rev().flatten() {
        let layer = Tree::in_team(b, team, |b| Tree::knomial(b, 0, 2));
        sweeps.tree.parent = layer.parent;
        sweeps.tree.batches.extend(layer.batches);
        sweeps.is_last = reaches_end(team.me, team.size())
            && hierarchy.stops_of(team, team.size() - 1).end == size;
    }
    b.for_segments(b.segments(call.input, segment_bytes), 0, |b, segment| {
        let call = segment.of_call(call);
        sweeps.run(b, call, inclusive, |b, total| {
            let is_direct = !inclusive && call.input != call.output;
            let prefix = if is_direct && me > 0 { call.output } else { b.scratch(total.bytes) };
            let network = |b: &mut Builder| {
                arguments.algorithm("network").run(b, Call::new(total, prefix, 0))
            };
            match teams.first() {
                Some(Some(team)) => b.within_team(team, network),
                _ => network(b),
            }
            (me > 0).then_some(prefix)
        });
    });
}

impl Sweeps {
    pub fn binomial(b: &Builder) -> Self {
        Self { tree: Tree::knomial(b, 0, 2), is_last: reaches_end(b.rank(), b.size()) }
    }

    /// Scans. At the top of a tree, `above` turns its total into the prefix of all earlier ranks.
    pub fn run(
        &self,
        b: &mut Builder,
        Call { input, output, .. }: Call,
        inclusive: bool,
        above: impl FnOnce(&mut Builder, Span) -> Option<Span>,
    ) {
        let children: Vec<usize> = self.tree.children().collect();
        // For each child, the sum over this subtree's members before it.
        let mut partials = vec![input];
        let mut total = input;
        for &child in &children[..children.len().saturating_sub(usize::from(self.is_last))] {
            let sum = b.scratch(input.bytes);
            b.recv_reduce(child, std::mem::replace(&mut total, sum), sum);
            b.wait();
            partials.push(sum);
        }

        let prefix = match self.tree.parent {
            None => above(b, total),
            Some(parent) => {
                if !self.is_last {
                    b.send(parent, total);
                }
                if total == output {
                    b.wait();
                }
                if inclusive && children.len() < 2 {
                    b.recv_reduce(parent, input, output);
                    b.wait();
                    return children.iter().for_each(|&child| b.send(child, output));
                }
                let is_free = !inclusive && (input != output || children.is_empty());
                let room = if is_free { output } else { b.scratch(input.bytes) };
                b.recv(parent, room);
                b.wait();
                Some(room)
            }
        };

        for (&child, &partial) in children.iter().zip(&partials).rev() {
            let sum = match prefix {
                Some(_) if partial == input && inclusive => output,
                Some(_) if partial == input => b.scratch(input.bytes),
                _ => partial,
            };
            prefix.into_iter().for_each(|prefix| b.reduce(prefix, partial, sum));
            b.send(child, sum);
        }
        match (prefix, inclusive) {
            (Some(prefix), true) if children.is_empty() => b.reduce(prefix, input, output),
            (Some(prefix), false) => b.copy(prefix, output),
            (None, true) => b.copy(input, output),
            _ => {}
        }
    }
}

/// Whether the binomial subtree of `member` holds the last of `size`.
fn reaches_end(member: usize, size: usize) -> bool {
    binomial_subtree(member, size).end == size
}
