//! Träff's circulant broadcast run backwards, in the fewest rounds possible for any number of ranks.
//!
//! The segments are numbered backwards too, so that the vector is still worked through in order.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "round-optimal pipeline in which every rank reduces",
    restrictions: Restrictions::order(Order::Shuffled),
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "n - 1 + lg p", bytes: "≤ m + m lg p / n" },
    races: &["segment=32KiB", "segment=128KiB"],
    ..Entry::new("circulant", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let segments = b.segments(call.input, arguments.segment_bytes());
    b.rooted_at(call.root, |b| {
        let Some(graph) = Circulant::new(b, segments.count()) else {
            return b.copy(call.input, call.output);
        };
        let (cycle, work) = (graph.cycle(), call.workspace(b));
        let steady = 1..segments.full().saturating_sub(1) / cycle;
        b.for_passes(segments, cycle, graph.cycles(), steady, |b, first| {
            let end = graph.cycles() * cycle - first.index();
            for round in (end - cycle..end).rev() {
                let of = |whole, segment| first.at(segments.count() - 1 - segment).of(whole);
                let so_far = |segment| {
                    of(
                        if graph.sends_from(round + 1, segment) { work } else { call.input },
                        segment,
                    )
                };
                if let Some(segment) = graph.received(round) {
                    b.send(b.before(graph.skip(round)), so_far(segment));
                }
                if let Some(segment) = graph.sent(round) {
                    b.recv_reduce(b.after(graph.skip(round)), so_far(segment), of(work, segment));
                }
                b.wait();
            }
        });
    });
}
