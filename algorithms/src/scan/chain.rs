//! The prefix passes from each rank to the next, which adds its own vector. Segments pipeline it.

use crate::prelude::*;

pub(super) const fn entry<const INCLUSIVE: bool>() -> Entry {
    Entry {
        idea: "pass the prefix from rank to rank",
        restrictions: Restrictions::order(Order::Ranks),
        parameters: &[Parameter::SEGMENT],
        cost: Cost { rounds: "p + n - 2", bytes: "m" },
        races: &["", "segment=32KiB", "segment=256KiB"],
        ..Entry::new("chain", build::<INCLUSIVE>)
    }
}

fn build<const INCLUSIVE: bool>(b: &mut Builder, call: Call, arguments: &Arguments) {
    let (me, is_last) = (b.rank(), b.rank() + 1 == b.size());
    let Call { input, output, .. } = call;
    if me == 0 {
        b.for_segments(b.segments(input, arguments.segment_bytes()), 0, |b, segment| {
            if !is_last {
                b.send(1, segment.of(input));
            }
            if INCLUSIVE {
                b.copy(segment.of(input), segment.of(output));
            }
        });
        return;
    }
    let onward = match (INCLUSIVE, is_last) {
        (_, true) => Span::EMPTY,
        (true, false) => output,
        (false, false) => b.scratch(input.bytes),
    };
    // In place, an exscan's prefix lands on its operand, which must move first.
    let operand = if !INCLUSIVE && !is_last && input == output { onward } else { input };
    let lag = usize::from(!is_last);
    b.for_segments(b.segments(input, arguments.segment_bytes()), lag, |b, segment| {
        b.send(b.after(1), segment.behind(lag).of(onward));
        if INCLUSIVE {
            b.recv_reduce(me - 1, segment.of(input), segment.of(output));
        } else {
            b.copy(segment.of(input), segment.of(operand));
            b.recv(me - 1, segment.of(output));
            b.wait();
            b.reduce(segment.of(output), segment.of(operand), segment.of(onward));
        }
    });
}
