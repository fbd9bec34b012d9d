//! One call, checked against values that each rank works out for itself.

use std::fmt;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use collsel::op::Operation;
use collsel::{Communicator, Element};

use crate::Result;
use crate::call::Call;

/// The elements of guard on each side of a buffer.
const GUARD: usize = 64;

/// Fills guards, and outputs before the call.
const GUARD_BYTE: u8 = 0xa5;

/// What was wrong with a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symptom {
    WrongValue,
    Overrun,
    InputChanged,
    LeftEarly,
    BitsDiffer,
}

/// The elements and the operation of a case.
pub(super) struct Data<T, O> {
    /// Makes an element from random bits.
    pub element: fn(u64) -> T,
    pub op: O,
    /// What `op` should do.
    pub combine: fn(T, T) -> T,
}

impl Symptom {
    pub const ALL: [Self; 5] =
        [Self::WrongValue, Self::Overrun, Self::InputChanged, Self::LeftEarly, Self::BitsDiffer];
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::WrongValue => "got a wrong value",
            Self::Overrun => "had bytes written outside its buffers",
            Self::InputChanged => "had its input changed",
            Self::LeftEarly => "left before the late rank arrived",
            Self::BitsDiffer => "got other bits than another rank",
        })
    }
}

impl<T: Pod + Element, O: Operation<T>> Data<T, O> {
    /// Makes `call` with data that depend on `seed`, the rank and the index.
    pub fn check(&self, comm: &Communicator, call: Call, seed: u64) -> Result<Option<Symptom>> {
        self.judge(call, seed, |input, output| Ok(call.run(comm, input, output, &self.op)?))
    }

    fn judge(
        &self,
        call: Call,
        seed: u64,
        run: impl FnOnce(&[T], &mut [T]) -> Result<()>,
    ) -> Result<Option<Symptom>> {
        let element = |rank, index| (self.element)(bits(seed, rank, index));
        let lengths = call.lengths();
        let (mut input, mut output) = (guarded(lengths.input()), guarded(lengths.output()));
        let contribution = lengths.contribution_in(inside(&mut input), inside(&mut output));
        contribution.iter_mut().enumerate().for_each(|(i, own)| *own = element(call.rank, i));
        let input_before = input.clone();

        run(inside(&mut input), inside(&mut output))?;

        let expected = (0..lengths.result).filter_map(|index| {
            let (ranks, index) = call.sources(index);
            ranks.map(|rank| element(rank, index)).reduce(self.combine)
        });
        Ok(if !is_intact(&input) || !is_intact(&output) {
            Some(Symptom::Overrun)
        } else if !same_bits(&input, &input_before) {
            Some(Symptom::InputChanged)
        } else if !same_bits(&output[GUARD..][..lengths.result], &expected.collect::<Vec<_>>()) {
            Some(Symptom::WrongValue)
        } else {
            None
        })
    }
}

/// Random bits that every rank can compute for any other.
pub(super) fn bits(seed: u64, rank: usize, index: usize) -> u64 {
    let stir = |bits: u64, word: u64| {
        let product = (bits ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        product ^ (product >> 29)
    };
    [seed, rank as u64, index as u64, 0].into_iter().fold(0x5851_f42d_4c95_7f2d, stir)
}

fn guarded<T: Pod>(length: usize) -> Vec<T> {
    let mut buffer = vec![T::zeroed(); length + 2 * GUARD];
    cast_slice_mut(&mut buffer).fill(GUARD_BYTE);
    buffer
}

fn inside<T>(buffer: &mut [T]) -> &mut [T] {
    let end = buffer.len() - GUARD;
    &mut buffer[GUARD..end]
}

fn is_intact<T: Pod>(buffer: &[T]) -> bool {
    let guard = guarded::<T>(0);
    [&buffer[..GUARD], &buffer[buffer.len() - GUARD..]]
        .iter()
        .all(|end| same_bits(end, &guard[..GUARD]))
}

fn same_bits<T: Pod>(a: &[T], b: &[T]) -> bool {
    cast_slice::<T, u8>(a) == cast_slice::<T, u8>(b)
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective;

    use super::*;

    #[test]
    fn a_wrong_element_or_a_broken_guard_is_seen() {
        let data = Data { element: |bits| bits, op: collsel::op::Sum, combine: u64::wrapping_add };
        let collective = Collective::Allreduce;
        let call = Call { collective, count: 9, root: 0, in_place: false, rank: 0, ranks: 2 };
        let sum_first = |count| {
            let run = |input: &[u64], output: &mut [u64]| {
                (0..count).for_each(|i| output[i] = input[i].wrapping_add(bits(7, 1, i)));
                Ok(())
            };
            data.judge(call, 7, run).unwrap()
        };
        assert_eq!([sum_first(9), sum_first(8)], [None, Some(Symptom::WrongValue)]);
        for (index, intact) in [(GUARD - 1, false), (GUARD, true), (GUARD + 1, false)] {
            let mut buffer = guarded::<u16>(1);
            buffer[index] = 0;
            assert_eq!(is_intact(&buffer), intact);
        }
    }
}
