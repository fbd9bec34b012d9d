//! The root sends every rank its block.

use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    idea: "the root sends to all at once",
    cost: Cost { rounds: "1", bytes: "m(p-1)" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    super::throttled::in_windows(b, call, b.size());
}
