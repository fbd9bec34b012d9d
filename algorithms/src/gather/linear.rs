//! Every rank sends its block straight to the root.

use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    idea: "the root receives from all at once",
    cost: Cost { rounds: "1", bytes: "m(p-1)" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    allgather::at_root(b, call.root, call.input, Blocks::of_output(b, call));
}
