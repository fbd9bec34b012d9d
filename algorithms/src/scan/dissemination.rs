//! The scan of Hillis and Steele: each round adds the sum that ends 1, 2, 4, ... ranks back. It does
//! one reduction in a round. An exscan first moves every vector on by one rank.

use crate::prelude::*;

pub(super) const fn entry<const INCLUSIVE: bool>() -> Entry {
    Entry {
        idea: "add the partial sums of the ranks 1, 2, 4, ... behind",
        restrictions: Restrictions::order(Order::Ranks),
        cost: if INCLUSIVE {
            Cost { rounds: "lg p", bytes: "m lg p" }
        } else {
            Cost { rounds: "lg p + 1", bytes: "m(lg p + 1)" }
        },
        ..Entry::new("dissemination", build::<INCLUSIVE>)
    }
}

fn build<const INCLUSIVE: bool>(b: &mut Builder, call: Call, _: &Arguments) {
    if INCLUSIVE {
        return double(b, call.input, call.output);
    }
    let (me, size) = (b.rank(), b.size());
    let sends = me + 1 < size;
    if sends {
        b.send(me + 1, call.input);
    }
    if me > 0 {
        let is_busy = sends && call.input == call.output;
        let shifted =
            if me > 1 && sends || is_busy { b.scratch(call.input.bytes) } else { call.output };
        b.recv(me - 1, shifted);
        b.wait();
        b.within(size - 1, me - 1, |member| member + 1, |b| double(b, shifted, call.output));
    }
}

/// The inclusive scan. Sums alternate between `output` and a spare, since one that is being sent
/// cannot change.
fn double(b: &mut Builder, input: Span, output: Span) {
    let (me, size) = (b.rank(), b.size());
    let (mut so_far, mut spare) = (input, None);
    for distance in powers(2, size) {
        let sends = me + distance < size;
        if sends {
            b.send(me + distance, so_far);
        }
        if me >= distance {
            let swaps_after =
                powers(2, (me + 1).min(size - me)).filter(|&later| later > distance).count();
            let into_spare =
                if so_far == output { sends } else { so_far == input && swaps_after % 2 == 1 };
            let sum = match into_spare {
                true => *spare.get_or_insert_with(|| b.scratch(input.bytes)),
                false => output,
            };
            b.recv_reduce(me - distance, std::mem::replace(&mut so_far, sum), sum);
        } else if so_far != output {
            b.copy(std::mem::replace(&mut so_far, output), output);
        }
        b.wait();
    }
    b.copy(so_far, output);
}
