//! Pairwise exchange: in each round the ranks whose sum is that round's number swap blocks.
//!
//! A block leaves in the round in which its place is filled, so in place one spare block will do.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "swap blocks with one rank after another",
    cost: Cost { rounds: "≤ p", bytes: "m(p-1)" },
    ..Entry::new("pairwise", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let output = Blocks::even(b, call.output);
    let input = output.of(call.input);
    let spare = (call.input == call.output).then(|| b.scratch(input.get(0).bytes));
    for round in 0..b.size() {
        let peer = (round + b.size() - b.rank()) % b.size();
        if peer == b.rank() {
            b.copy(input.get(peer), output.get(peer));
        } else {
            let outgoing = spare.unwrap_or(input.get(peer));
            b.copy(input.get(peer), outgoing);
            b.send(peer, outgoing);
            b.recv(peer, output.get(peer));
            b.wait();
        }
    }
}
