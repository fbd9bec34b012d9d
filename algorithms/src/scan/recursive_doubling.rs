//! Recursive doubling: aligned groups of 1, 2, 4, ... ranks swap their totals, and the upper group
//! adds the lower's to its prefixes. A total is formed only where a later rank will need it.

use crate::prelude::*;

pub(super) const fn entry<const INCLUSIVE: bool>() -> Entry {
    Entry {
        idea: "swap the totals of groups of 1, 2, 4, ... ranks",
        parameters: &[Parameter::SEGMENT],
        cost: Cost { rounds: "≤ n lg p", bytes: "m lg p" },
        races: &["", "segment=64KiB"],
        ..Entry::new("recursive_doubling", build::<INCLUSIVE>)
    }
}

fn build<const INCLUSIVE: bool>(b: &mut Builder, call: Call, arguments: &Arguments) {
    b.for_segments(b.segments(call.input, arguments.segment_bytes()), 0, |b, segment| {
        double(b, segment.of_call(call), INCLUSIVE);
    });
}

fn double(b: &mut Builder, Call { input, output, .. }: Call, inclusive: bool) {
    let (me, size) = (b.rank(), b.size());
    let (mut prefix, mut total) = (inclusive.then_some(input), input);
    let mut spares = Vec::new();
    // Two spares take turns, since a total that is being sent cannot change.
    let mut spare_beside = |b: &mut Builder, busy: Span| {
        spares.iter().copied().find(|&spare| spare != busy).unwrap_or_else(|| {
            spares.push(b.scratch(input.bytes));
            spares[spares.len() - 1]
        })
    };
    for width in powers(2, size).filter(|width| me ^ width < size) {
        let peer = me ^ width;
        let needs_total = |member| member + 2 * width < size;
        let sends = me < peer || needs_total(peer);
        if sends {
            b.send(peer, total);
        }
        if me < peer {
            if needs_total(me) {
                let sum = spare_beside(b, total);
                b.recv_reduce(peer, std::mem::replace(&mut total, sum), sum);
            } else if let Some(own) = prefix.filter(|_| total != output) {
                b.copy(own, output);
                prefix = Some(output);
            }
            b.wait();
            continue;
        }
        let is_total = prefix == Some(total);
        let is_busy = sends && total == output;
        match prefix {
            None if !is_busy => {
                b.recv(peer, output);
                b.wait();
                if needs_total(me) {
                    let sum = spare_beside(b, Span::EMPTY);
                    b.reduce(output, std::mem::replace(&mut total, sum), sum);
                }
            }
            Some(own) if !is_busy && (is_total || !needs_total(me)) => {
                b.recv_reduce(peer, own, output);
                b.wait();
                total = output;
            }
            _ => {
                let theirs = spare_beside(b, total);
                b.recv(peer, theirs);
                b.wait();
                if needs_total(me) && !is_total {
                    let sum = spare_beside(b, theirs);
                    b.reduce(theirs, std::mem::replace(&mut total, sum), sum);
                }
                match prefix {
                    Some(own) => b.reduce(theirs, own, output),
                    None => b.copy(theirs, output),
                }
            }
        }
        prefix = Some(output);
    }
    prefix.into_iter().for_each(|prefix| b.copy(prefix, output));
}
