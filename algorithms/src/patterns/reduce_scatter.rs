//! Phases that leave each member with the reduction of everybody's block for it.
//!
//! They need a commutative operation; [`Butterfly`](super::Butterfly) does not. `result` is this
//! member's block of the input, or overlaps none of it.

use super::{Blocks, skips};
use crate::builder::Builder;
use crate::schedule::Span;

/// Each block goes round the ring and collects the operands, by way of `work`.
pub(crate) fn ring(b: &mut Builder, input: Blocks, work: Blocks, result: Span) {
    let mut so_far = input.get(b.before(1));
    for round in 1..b.size() {
        let block = b.before(round + 1);
        let sum = if block == b.rank() { result } else { work.get(block) };
        b.send(b.after(1), so_far);
        b.recv_reduce(b.before(1), input.get(block), sum);
        b.wait();
        so_far = sum;
    }
    b.copy(so_far, result);
}

/// Each block goes straight to its owner.
pub(crate) fn pairwise(b: &mut Builder, input: Blocks, result: Span) {
    let mut so_far = input.get(b.rank());
    for distance in 1..b.size() {
        b.send(b.after(distance), input.get(b.after(distance)));
        b.recv_reduce(b.before(distance), so_far, result);
        b.wait();
        so_far = result;
    }
    b.copy(so_far, result);
}

/// Träff's halving for any number of members: each round hands on the farther half of the blocks
/// that are left. The result is this member's block of `work`.
pub(crate) fn circulant(b: &mut Builder, input: Blocks, work: Blocks) {
    let mut so_far = input;
    for pair in skips(b.size()).windows(2).rev() {
        let (skip, count) = (pair[0], pair[1] - pair[0]);
        for part in so_far.wrapped(b, b.after(skip), count) {
            b.send(b.after(skip), part);
        }
        let [operands, sums] = [so_far, work].map(|blocks| blocks.wrapped(b, b.rank(), count));
        for (operand, sum) in operands.into_iter().zip(sums) {
            b.recv_reduce(b.before(skip), operand, sum);
        }
        if count < skip {
            b.copy(so_far.get(b.after(count)), work.get(b.after(count)));
        }
        b.wait();
        so_far = work;
    }
    b.copy(so_far.get(b.rank()), work.get(b.rank()));
}
