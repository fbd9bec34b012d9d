//! Every transfer is posted at once. With `copy=get`, each rank reads its blocks out of the others.

use super::buffers::{blocks, swap};
use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    idea: "send to all and receive from all at once",
    cost: Cost { rounds: "1", bytes: "m(p-1)" },
    ..Entry::new("linear", build)
};

fn build(b: &mut Builder, call: Call, _: &Arguments) {
    let [input, output] = blocks(b, call);
    b.others().for_each(|peer| swap(b, peer, [input, output]));
    b.copy(input.get(b.rank()), output.get(b.rank()));
}
