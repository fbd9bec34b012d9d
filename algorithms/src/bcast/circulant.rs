//! Träff's broadcast on a circulant graph, in the fewest rounds possible for any number of ranks.
//!
//! In each round every rank sends one segment ahead and receives one from as far behind.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "round-optimal pipeline in which every rank forwards",
    parameters: &[Parameter::SEGMENT],
    cost: Cost { rounds: "n - 1 + lg p", bytes: "≤ m + m lg p / n" },
    races: &["segment=32KiB", "segment=128KiB"],
    ..Entry::new("circulant", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let segments = b.segments(call.output, arguments.segment_bytes());
    b.rooted_at(call.root, |b| {
        let Some(graph) = Circulant::new(b, segments.count()) else { return };
        let cycle = graph.cycle();
        let steady = 2..segments.full() / cycle;
        b.for_passes(segments, cycle, graph.cycles(), steady, |b, first| {
            for round in first.index()..first.index() + cycle {
                if let Some(segment) = graph.sent(round) {
                    b.send(b.after(graph.skip(round)), first.at(segment).of(call.output));
                }
                if let Some(segment) = graph.received(round) {
                    b.recv(b.before(graph.skip(round)), first.at(segment).of(call.output));
                }
                b.wait();
            }
        });
    });
}
