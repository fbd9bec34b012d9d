//! Reducing operands that all arrive at once.

use crate::builder::Builder;
use crate::schedule::Span;

/// Ends a round by receiving an operand from every other member, and reduces them and `own` in
/// the canonical order. `own` may be in flight; `into` is `own` or does not overlap it.
pub(crate) fn combine(b: &mut Builder, own: Span, into: Span) {
    let (me, neighbour) = (b.rank(), b.rank() ^ 1);
    let mut operands = vec![Some(own); b.size()];
    for member in b.others() {
        if member == neighbour && own != into {
            b.recv_reduce(member, own, into);
            (operands[me], operands[member]) = (Some(into), None);
        } else {
            let room = b.scratch(own.bytes);
            b.recv(member, room);
            operands[member] = Some(room);
        }
    }
    b.wait();

    while operands.len() > 1 {
        let is_last = operands.len() == 2;
        let pairs = operands.chunks(2).map(|pair| match *pair {
            [Some(left), Some(right)] => {
                let sum = if is_last || right == into { into } else { left };
                b.reduce(left, right, sum);
                Some(sum)
            }
            _ => pair.iter().find_map(|&alone| alone),
        });
        operands = pairs.collect();
    }
    operands.into_iter().flatten().for_each(|result| b.copy(result, into));
}
