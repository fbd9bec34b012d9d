//! One call, checked against values that each rank works out for itself.

use std::fmt;

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use collsel::op::Operation;
use collsel::{Communicator, Element};

use crate::Result;
use crate::call::{Arguments, CallSpec, Piece, bits};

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
pub(super) struct Data<'a, T> {
    /// Makes an element from random bits.
    pub element: fn(u64) -> T,
    pub op: &'a dyn Operation<T>,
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
            Self::Overrun => "had bytes written outside its blocks",
            Self::InputChanged => "had its input changed",
            Self::LeftEarly => "left before the late rank arrived",
            Self::BitsDiffer => "got other bits than another rank",
        })
    }
}

impl<T: Pod + Element> Data<'_, T> {
    /// Makes `call` with data that depend on `seed`, the rank and the index.
    pub fn check(&self, comm: &Communicator, call: CallSpec, seed: u64) -> Result<Option<Symptom>> {
        let arguments = Arguments::new(call, size_of::<T>());
        self.judge(&arguments, seed, |input, output| {
            Ok(arguments.run(comm, input, output, self.op)?)
        })
    }

    fn judge(
        &self,
        arguments: &Arguments,
        seed: u64,
        run: impl FnOnce(&[T], &mut [T]) -> Result<()>,
    ) -> Result<Option<Symptom>> {
        let [mut input, mut output] =
            [arguments.input, arguments.output].map(|length| guarded(length.unwrap_or(0)));
        let source = if arguments.input.is_some() { &mut input } else { &mut output };
        self.write(&arguments.given, seed, inside(source));
        let (input_before, mut expected) = (input.clone(), output.clone());
        self.write(&arguments.expected, seed, inside(&mut expected));

        run(inside(&mut input), inside(&mut output))?;

        let is_right = |Piece { place, .. }: &Piece| {
            same_bits(&output[GUARD..][place.clone()], &expected[GUARD..][place.clone()])
        };
        Ok(if !is_intact(&input) || !is_intact(&output) {
            Some(Symptom::Overrun)
        } else if !same_bits(&input, &input_before) {
            Some(Symptom::InputChanged)
        } else if !arguments.expected.iter().all(is_right) {
            Some(Symptom::WrongValue)
        } else {
            (arguments.keeps_the_rest() && !same_bits(&output, &expected))
                .then_some(Symptom::Overrun)
        })
    }

    fn write(&self, pieces: &[Piece], seed: u64, buffer: &mut [T]) {
        for Piece { place, ranks, first } in pieces {
            for rank in ranks.clone() {
                for (index, slot) in buffer[place.clone()].iter_mut().enumerate() {
                    let element = (self.element)(bits(seed, rank, first + index));
                    *slot =
                        if rank == ranks.start { element } else { (self.combine)(*slot, element) };
                }
            }
        }
    }
}

impl<T: Element + PartialEq> Data<'_, T> {
    /// Makes an allreduce of `count` elements, which is all that a further type has to compile.
    pub fn check_allreduce(
        &self,
        comm: &Communicator,
        count: usize,
        seed: u64,
    ) -> Result<Option<Symptom>> {
        let element = |rank, index| (self.element)(bits(seed, rank, index));
        let input: Vec<T> = (0..count).map(|index| element(comm.rank(), index)).collect();
        let mut output = vec![T::zeroed(); count];
        comm.allreduce(&input[..], &mut output[..], self.op)?;
        let expected =
            |index| (0..comm.size()).map(|rank| element(rank, index)).reduce(self.combine);
        let is_right = (0..count).all(|index| Some(output[index]) == expected(index));
        Ok((!is_right).then_some(Symptom::WrongValue))
    }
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
    fn a_write_between_blocks_is_seen() {
        let data = Data { element: |_| 1, op: &collsel::op::Sum, combine: u8::wrapping_add };
        let call = CallSpec { shuffled: true, ..CallSpec::even(Collective::Gatherv, 5, 0, 8) };
        let fill_all = |_: &[u8], output: &mut [u8]| {
            output.fill(1);
            Ok(())
        };
        assert_eq!(
            data.judge(&Arguments::new(call, 1), 7, fill_all).unwrap(),
            Some(Symptom::Overrun)
        );
    }

    #[test]
    fn a_wrong_element_or_a_broken_guard_is_seen() {
        let data = Data { element: |bits| bits, op: &collsel::op::Sum, combine: u64::wrapping_add };
        let arguments = Arguments::new(CallSpec::even(Collective::Allreduce, 9, 0, 2), 8);
        let sum_first = |count| {
            let run = |input: &[u64], output: &mut [u64]| {
                (0..count).for_each(|i| output[i] = input[i].wrapping_add(bits(7, 1, i)));
                Ok(())
            };
            data.judge(&arguments, 7, run).unwrap()
        };
        assert_eq!([sum_first(9), sum_first(8)], [None, Some(Symptom::WrongValue)]);
        for (index, intact) in [(GUARD - 1, false), (GUARD, true), (GUARD + 1, false)] {
            let mut buffer = guarded::<u16>(1);
            buffer[index] = 0;
            assert_eq!(is_intact(&buffer), intact);
        }
    }
}
