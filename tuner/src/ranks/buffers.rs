//! The data of timed calls.

use std::hint::black_box;

use collsel_algorithms::Rank;

use crate::call::Call;
use crate::grid::ELEMENT_BYTES;

const PAGE_BYTES: usize = 4096;
const LINE_BYTES: usize = 64;

/// Page-aligned buffers for one call.
///
/// An element is a weight for its rank times a factor for its index and the call's number. Both
/// are small whole numbers, so sums are exact in any order and cheap to predict for any rank count.
pub(super) struct Buffers {
    call: Call,
    input: Pages,
    output: Pages,
    calls: u32,
}

struct Pages {
    storage: Vec<f64>,
    start: usize,
    length: usize,
}

impl Buffers {
    pub fn new(call: Call) -> Self {
        let lengths = call.lengths();
        let (input, output) = (Pages::new(lengths.input()), Pages::new(lengths.output()));
        Self { call, input, output, calls: 0 }
    }

    /// Writes a new contribution, as a program would; an unchanged one would stay in the reader's
    /// cache and flatter shared memory.
    pub fn rewrite(&mut self) {
        self.calls += 1;
        let (weight, calls, lengths) = (weight(self.call.rank), self.calls, self.call.lengths());
        let contribution = lengths.contribution_in(self.input.get(), self.output.get());
        for (index, element) in contribution.iter_mut().enumerate() {
            *element = weight * factor(index, calls);
        }
    }

    /// The input and the output, with the lengths that the call needs.
    pub fn split(&mut self) -> (&[f64], &mut [f64]) {
        (self.input.get(), self.output.get())
    }

    /// Whether the output holds the result for the last contribution. An older result differs
    /// from it in every element.
    pub fn is_right(&mut self) -> bool {
        let mut below = vec![0.0];
        (0..self.call.ranks).for_each(|rank| below.push(below[rank] + weight(rank)));
        let result = &self.output.get()[..self.call.lengths().result];
        result.iter().enumerate().all(|(index, &element)| {
            let (ranks, index) = self.call.sources(index);
            element == (below[ranks.end] - below[ranks.start]) * factor(index, self.calls)
        })
    }
}

impl Pages {
    fn new(length: usize) -> Self {
        let storage = vec![0.0; length + PAGE_BYTES / ELEMENT_BYTES];
        let start = storage.as_ptr().addr().wrapping_neg() % PAGE_BYTES / ELEMENT_BYTES;
        Self { storage, start, length }
    }

    fn get(&mut self) -> &mut [f64] {
        &mut self.storage[self.start..][..self.length]
    }
}

/// Loads from every cache line, as a program that used the result would.
#[inline(always)]
pub(super) fn read(result: &[f64]) {
    let lines = result.iter().step_by(LINE_BYTES / ELEMENT_BYTES);
    black_box(lines.fold(0, |bits, element| bits ^ element.to_bits()));
}

fn weight(rank: Rank) -> f64 {
    (1 + (rank % 1021).pow(2) % 1021) as f64
}

#[inline]
fn factor(index: usize, calls: u32) -> f64 {
    f64::from(((index as u32).wrapping_add(calls) & 0xff_ffff) as i32 + 1)
}

#[cfg(test)]
mod tests {
    use collsel::{op, testing};

    use super::*;

    #[test]
    fn a_result_is_right_only_for_the_latest_contribution() {
        testing::run("3", |comm| {
            for &collective in &crate::collectives(&[]).unwrap()[1..] {
                let (rank, ranks) = (comm.rank(), comm.size());
                let call = Call { collective, count: 100, root: 0, in_place: false, rank, ranks };
                let mut buffers = Buffers::new(call);
                buffers.rewrite();
                let (input, output) = buffers.split();
                assert_eq!((input.as_ptr().addr() | output.as_ptr().addr()) % PAGE_BYTES, 0);
                call.run(comm, input, output, op::Sum).unwrap();
                assert!(buffers.is_right(), "{collective}");
                buffers.rewrite();
                assert_eq!(buffers.is_right(), !call.receives(), "{collective}");
            }
        });
    }
}
