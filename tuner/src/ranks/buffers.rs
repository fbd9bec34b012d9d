//! The data of timed calls.

use std::hint::black_box;
use std::sync::atomic::{Ordering::SeqCst, fence};

use collsel_algorithms::Rank;

use crate::call::{Arguments, Piece};
use collsel_search::ELEMENT_BYTES;

const PAGE_BYTES: usize = 4096;
const LINE_BYTES: usize = 64;

/// Page-aligned buffers, which grow as needed and are kept, since fresh pages are dear.
///
/// An element is a weight for its rank times a factor for its index and the call's number. Both
/// are small whole numbers, so sums are exact in any order and cheap to predict for any rank count.
#[derive(Default)]
pub(super) struct Buffers {
    input: Pages,
    output: Pages,
    calls: u32,
}

#[derive(Default)]
struct Pages(Vec<f64>);

impl Buffers {
    /// Writes a new contribution, as a program would; an unchanged one would stay in the reader's
    /// cache and flatter shared memory.
    pub fn rewrite(&mut self, arguments: &Arguments) {
        self.calls = self.calls.wrapping_add(1);
        let (weight, calls) = (weight(arguments.call.rank), self.calls);
        let (input, output) = self.split(arguments);
        let buffer = if arguments.input.is_some() { input } else { output };
        for Piece { place, first, .. } in &arguments.given {
            for (index, element) in buffer[place.clone()].iter_mut().enumerate() {
                *element = weight * factor(first + index, calls);
            }
        }
    }

    /// Takes the buffers out of every cache.
    pub fn evict(&mut self, arguments: &Arguments) {
        let (input, output) = self.split(arguments);
        input
            .chunks(LINE_BYTES / ELEMENT_BYTES)
            .chain(output.chunks(LINE_BYTES / ELEMENT_BYTES))
            .for_each(flush);
        fence(SeqCst);
    }

    /// The input and the output, with the lengths that the call needs.
    pub fn split(&mut self, arguments: &Arguments) -> (&mut [f64], &mut [f64]) {
        let [input, output] = [arguments.input, arguments.output].map(Option::unwrap_or_default);
        (self.input.get(input), self.output.get(output))
    }

    /// Whether `run` turns a new contribution into the right result.
    pub fn check(
        &mut self,
        arguments: &Arguments,
        run: impl FnOnce(&[f64], &mut [f64]) -> collsel::Result<()>,
    ) -> collsel::Result<bool> {
        self.split(arguments).1.fill(f64::NAN);
        self.rewrite(arguments);
        let calls = self.calls;
        let (input, output) = self.split(arguments);
        run(input, output)?;
        Ok(arguments.expected.iter().all(|Piece { place, ranks, first }| {
            let weight: f64 = ranks.clone().map(weight).sum();
            let mut elements = output[place.clone()].iter().enumerate();
            elements.all(|(index, &element)| element == weight * factor(first + index, calls))
        }))
    }
}

impl Pages {
    fn get(&mut self, length: usize) -> &mut [f64] {
        let needed = length + PAGE_BYTES / ELEMENT_BYTES;
        if self.0.len() < needed {
            self.0 = vec![0.0; needed];
        }
        let start = self.0.as_ptr().addr().wrapping_neg() % PAGE_BYTES / ELEMENT_BYTES;
        &mut self.0[start..][..length]
    }
}

/// Loads from every cache line, as a program that used the result would.
#[inline(always)]
pub(super) fn read(result: &[f64]) {
    let lines = result.iter().step_by(LINE_BYTES / ELEMENT_BYTES);
    black_box(lines.fold(0, |bits, element| bits ^ element.to_bits()));
}

/// Writes a line back and drops it from the caches. Other CPUs keep it.
fn flush(_line: &[f64]) {
    // SAFETY: the line is mapped, and keeps its contents.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        std::arch::x86_64::_mm_clflush(_line.as_ptr().cast());
    }
    // SAFETY: as above, and Linux allows programs this instruction.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        std::arch::asm!("dc civac, {}", in(reg) _line.as_ptr());
    }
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

    use collsel_algorithms::Collective;

    use super::*;
    use crate::call::CallSpec;

    #[test]
    fn a_result_is_right_only_if_the_call_was_made() {
        testing::run("3", |comm| {
            let mut buffers = Buffers::default();
            for collective in Collective::ALL {
                let call = CallSpec::even(collective, 100, comm.rank(), comm.size());
                let arguments = Arguments::new(call, ELEMENT_BYTES);
                let made = buffers.check(&arguments, |input, output| {
                    assert_eq!((input.as_ptr().addr() | output.as_ptr().addr()) % PAGE_BYTES, 0);
                    arguments.run(comm, input, output, op::Sum)
                });
                assert!(made.unwrap(), "{collective}");
                let started = buffers.check(&arguments, |input, output| {
                    arguments.start_and_wait(comm, input, output)
                });
                assert!(started.unwrap(), "{collective}");
                let omitted = buffers.check(&arguments, |_, _| Ok(())).unwrap();
                assert_eq!(omitted, arguments.received() == 0, "{collective}");
            }
        });
    }
}
