//! A binomial gather to rank 0, and a broadcast of all the blocks.

use crate::prelude::*;

pub(super) const ENTRY: Entry = Entry {
    idea: "gather to one rank, then broadcast",
    parameters: &[Parameter::network(Collective::Bcast, "binomial")
        .called("bcast", "the algorithm that hands the blocks out")],
    cost: Cost { rounds: "2 lg p", bytes: "m p lg p" },
    ..Entry::new("gather_bcast", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let fan = Fan::knomial(b, 0, 2);
    let (row, arrival) = Row::of_output(b, call, fan.line);
    let gathered = fan.gather_in(b, call.input, &row);
    if b.size() == 1 {
        b.copy(gathered, row.whole);
    }
    arguments.algorithm("bcast").run(b, Call::bcast(row.whole, 0));
    arrival.open(b);
}
