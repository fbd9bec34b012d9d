//! Pairs swap all that they hold, at distances 1, 2, 4, ... Ranks past a power of two fold in.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "swap all blocks held with a partner twice as far each round",
    cost: Cost { rounds: "lg p", bytes: "m(p-1)" },
    ..Entry::new("recursive_doubling", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    super::recursive_multiplying::exchange(b, call, 2);
}
