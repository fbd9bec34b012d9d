//! Each rank sends to the ranks after it and receives from those before it, a window at a time, so
//! that no rank is everybody's target at once.

use super::buffers::{blocks, set_aside};
use crate::prelude::*;

pub(crate) const ENTRY: Entry = Entry {
    idea: "send ahead and receive from behind, k ranks at a time",
    parameters: &[Parameter::count("window", 4, "how many ranks are sent to at once")],
    cost: Cost { rounds: "ceil((p-1)/k)", bytes: "m(p-1)" },
    races: &["", "window=1", "window=16"],
    ..Entry::new("scattered", build)
};

fn build(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (me, size, window) = (b.rank(), b.size(), arguments.number("window"));
    let [input, output] = blocks(b, call);
    let mut outgoing: Vec<Span> = (0..size).map(|peer| input.get(peer)).collect();
    for first in (1..size.max(2)).step_by(window) {
        let distances = first..size.min(first + window);
        // In place, a block must make way if its place is filled before it has gone.
        for distance in distances.clone().filter(|distance| size - distance >= first) {
            let peer = b.before(distance);
            outgoing[peer] = set_aside(b, outgoing[peer], output.get(peer));
        }
        for distance in distances {
            b.send(b.after(distance), outgoing[b.after(distance)]);
            b.recv(b.before(distance), output.get(b.before(distance)));
        }
        if first == 1 {
            b.copy(input.get(me), output.get(me));
        }
        b.wait();
    }
}
