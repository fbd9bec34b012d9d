//! A reduce to rank 0 and a bcast from it, pipelined when segmented.
//!
//! It keeps whatever order the reduce keeps, so by default it serves every call.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "reduce to one rank, then broadcast",
    parameters: &[
        Parameter::network(Collective::Reduce, "binomial").called("reduce", "the way up"),
        Parameter::network(Collective::Bcast, "binomial").called("bcast", "the way down"),
        Parameter::SEGMENT,
    ],
    cost: Cost { rounds: "(n+1) lg p", bytes: "m lg p" },
    races: &["", "segment=32KiB", "reduce=knomial,bcast=knomial"],
    ..Entry::new("reduce_bcast", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let stages = ["reduce", "bcast"].map(|key| Some(arguments.algorithm(key)));
    let segments = b.segments(call.input, arguments.segment_bytes());
    b.pipeline(segments, &stages, |b, algorithm, segment| algorithm.run(b, segment.of_call(call)));
}
