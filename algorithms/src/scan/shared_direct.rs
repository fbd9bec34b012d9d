//! Every rank writes its vector to shared memory once, and reduces the earlier ones itself.

use crate::prelude::*;

pub(super) const fn entry<const INCLUSIVE: bool>() -> Entry {
    Entry {
        family: Family::Smp,
        idea: "multicast the input to the later ranks, and reduce the earlier ones' in rank order",
        restrictions: Restrictions::NONE.on_one_node(),
        cost: Cost { rounds: "1", bytes: "m(p-1)" },
        extra_vectors: |ranks, _, _| ranks,
        short_only: true,
        ..Entry::new("shared_direct", build::<INCLUSIVE>)
    }
}

fn build<const INCLUSIVE: bool>(b: &mut Builder, call: Call, _: &Arguments) {
    let (me, size) = (b.rank(), b.size());
    b.multicast(me + 1..size, call.input);
    let is_busy = me + 1 < size && call.input == call.output;
    if INCLUSIVE {
        return b.within(
            me + 1,
            me,
            |member| member,
            |b| match me {
                0 => b.copy(call.input, call.output),
                _ => combine(b, call.input, call.output),
            },
        );
    }
    let mut operands = Vec::new();
    for member in 0..me {
        let room = if member == 0 && !is_busy { call.output } else { b.scratch(call.input.bytes) };
        b.recv(member, room);
        operands.push(room);
    }
    b.wait();
    for width in powers(2, me) {
        for left in (0..me - width).step_by(2 * width) {
            let sum = if left == 0 { call.output } else { operands[left] };
            b.reduce(operands[left], operands[left + width], sum);
            operands[left] = sum;
        }
    }
    operands.first().into_iter().for_each(|&prefix| b.copy(prefix, call.output));
}
