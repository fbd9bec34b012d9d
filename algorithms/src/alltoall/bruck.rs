//! The index algorithm of Bruck, Ho, Kipnis, Upfal and Weathersby (1997), with any radix.
//!
//! Slot `i` holds a block that has `i` ranks to travel. It covers one digit of `i` in each round,
//! in one message with all the slots that share that digit.

use super::runs::Runs;
use crate::prelude::*;
use crate::schedule::Strided;

pub(super) const ENTRY: Entry = Entry {
    idea: "blocks travel together, one digit of their distance at a time",
    parameters: &[Parameter::radix(2)],
    cost: Cost { rounds: "log p", bytes: "m p (k-1)/k log p" },
    races: &["", "radix=4", "radix=8"],
    ..Entry::new("bruck", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (me, size, radix) = (b.rank(), b.size(), arguments.radix());
    let block_bytes = call.input.bytes / size;
    if block_bytes == 0 {
        return;
    }
    let input = Blocks::even(b, call.input);
    let slots = input.of(b.scratch(call.input.bytes));
    b.copy(input.range(me..size), slots.range(0..size - me));
    b.copy(input.range(0..me), slots.range(size - me..size));

    for power in powers(radix, size) {
        b.reusing_scratch(|b| {
            let mut arrivals = Vec::new();
            for distance in (power..size.min(power * radix)).step_by(power) {
                let run_bytes = power * block_bytes;
                let within = slots.range(distance..size);
                let runs = Runs { within, run_bytes, period_bytes: run_bytes * radix };
                let [outgoing, incoming] = [runs.bytes(); 2].map(|bytes| b.scratch(bytes));
                runs.pack(b, outgoing);
                b.send(b.after(distance), outgoing);
                b.recv(b.before(distance), incoming);
                arrivals.push((runs, incoming));
            }
            b.wait();
            arrivals.into_iter().for_each(|(runs, incoming)| runs.unpack(b, incoming));
        });
    }

    // Slot i now holds the block from i ranks back.
    let (output, stride) = (input.of(call.output), block_bytes as isize);
    let backwards = |count| Strided { count, from_stride: stride, into_stride: -stride };
    b.copy_strided(slots.get(0), output.get(me), backwards(me + 1));
    b.copy_strided(slots.get(b.after(1)), output.get(size - 1), backwards(size - 1 - me));
}
