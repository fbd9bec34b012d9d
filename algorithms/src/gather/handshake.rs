//! The root calls each rank before it sends, so that no block arrives unexpected.

use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    idea: "the root asks k ranks at a time for their blocks",
    parameters: &[Parameter::count("window", 1, "how many ranks the root serves at once")],
    cost: Cost { rounds: "2 ceil((p-1)/k)", bytes: "m(p-1)" },
    races: &["", "window=4"],
    ..Entry::new("handshake", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    if b.rank() == call.root {
        let blocks = Blocks::of_output(b, call);
        let senders: Vec<_> = b.others().filter(|&member| blocks.get(member).bytes > 0).collect();
        for window in senders.chunks(arguments.number("window")) {
            b.wait();
            for &member in window {
                b.recv(member, blocks.get(member));
                b.notify([member]);
            }
        }
        b.copy(call.input, blocks.get(call.root));
    } else if call.input.bytes > 0 {
        b.expect([call.root]);
        b.wait();
        b.send(call.root, call.input);
    }
}
