//! The root serves a few ranks at a time, which bounds what is in flight.

use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    idea: "the root sends to k ranks at a time",
    parameters: &[Parameter::count("window", 1, "how many ranks the root serves at once")],
    cost: Cost { rounds: "ceil((p-1)/k)", bytes: "m(p-1)" },
    races: &["", "window=4"],
    ..Entry::new("throttled", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    in_windows(b, call, arguments.number("window"));
}

pub(super) fn in_windows(b: &mut Builder, call: Call, window: usize) {
    if b.rank() != call.root {
        return b.recv(call.root, call.output);
    }
    let blocks = Blocks::of_input(b, call);
    for (index, member) in b.others().enumerate() {
        if index.is_multiple_of(window) {
            b.wait();
        }
        b.send(member, blocks.get(member));
    }
    b.copy(blocks.get(call.root), call.output);
}
