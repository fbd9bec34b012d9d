//! All that the tuner knows about each collective: its buffers, its result, and how to call it.
//!
//! To tune, bench and verify another collective, add it to `KNOWN` and to each `match` here.

use std::ffi::c_int;
use std::ops::Range;
use std::time::{Duration, Instant};

use collsel::mpi::{ffi, topology::SimpleCommunicator, traits::AsRaw};
use collsel::op::Operation;
use collsel::{Communicator, Element, InPlace};
use collsel_algorithms::Collective::{self, Allreduce, Barrier, Bcast, Reduce};
use collsel_algorithms::Rank;

use crate::{Error, Result};

const KNOWN: [Collective; 4] = [Barrier, Bcast, Reduce, Allreduce];

/// The collectives that `asked` names, each once and in MPI's order; all that can be measured and
/// verified if it is empty.
pub fn collectives(asked: &[Collective]) -> Result<Vec<Collective>> {
    if let Some(unknown) = asked.iter().find(|collective| !KNOWN.contains(collective)) {
        let known = KNOWN.map(Collective::name).join(", ");
        return Err(Error::BadInput(format!("{unknown} is not supported; choose from {known}")));
    }
    Ok(KNOWN.into_iter().filter(|known| asked.is_empty() || asked.contains(known)).collect())
}

/// One rank's view of one call.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Call {
    pub collective: Collective,
    /// The elements in a block.
    pub count: usize,
    pub root: Rank,
    pub in_place: bool,
    pub rank: Rank,
    pub ranks: usize,
}

/// A rank's buffers, in elements.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lengths {
    /// What the rank contributes.
    pub contribution: usize,
    /// What it must find at the start of the output afterwards.
    pub result: usize,
    /// Whether the contribution lies at the start of the output, and the input is empty.
    pub shared: bool,
}

impl Call {
    pub fn has_in_place(collective: Collective) -> bool {
        !matches!(collective, Barrier | Bcast)
    }

    pub fn lengths(&self) -> Lengths {
        let (count, is_root) = (self.count, self.rank == self.root);
        let at_root = if is_root { count } else { 0 };
        let (contribution, result, shared) = match self.collective {
            Barrier => (0, 0, false),
            Bcast => (at_root, count, true),
            Reduce => (count, at_root, self.in_place && is_root),
            Allreduce => (count, count, self.in_place),
            other => unknown(other),
        };
        Lengths { contribution, result, shared }
    }

    /// Whether the call gives this rank any data that it did not have.
    pub fn receives(&self) -> bool {
        self.lengths().result > 0 && !(self.collective == Bcast && self.rank == self.root)
    }

    /// The ranks whose contributions make up element `index` of the result, in order, and the
    /// index of the element that each of them gives.
    pub fn sources(&self, index: usize) -> (Range<Rank>, usize) {
        match self.collective {
            Bcast => (self.root..self.root + 1, index),
            Reduce | Allreduce => (0..self.ranks, index),
            other => unknown(other),
        }
    }

    /// Makes the call through collsel.
    #[inline]
    pub fn run<T: Element>(
        &self,
        comm: &Communicator,
        input: &[T],
        output: &mut [T],
        op: impl Operation<T>,
    ) -> collsel::Result<()> {
        let root = self.root;
        match (self.collective, self.in_place) {
            (Barrier, _) => comm.barrier(),
            (Bcast, _) => comm.bcast(output, root),
            (Reduce, true) if self.rank == root => comm.reduce(InPlace, output, op, root),
            (Reduce, _) => comm.reduce(input, output, op, root),
            (Allreduce, true) => comm.allreduce(InPlace, output, op),
            (Allreduce, false) => comm.allreduce(input, output, op),
            (other, _) => unknown(other),
        }
    }

    /// Makes the MPI library's call directly, as a sum that is not in place.
    ///
    /// # Safety
    /// The buffers have the [`lengths`](Self::lengths) of this call, whose count fits an `int`.
    #[inline]
    pub unsafe fn run_native(&self, world: &SimpleCommunicator, input: &[f64], output: &mut [f64]) {
        let (input, output) = (input.as_ptr().cast(), output.as_mut_ptr().cast());
        let (count, root, world) = (self.count as c_int, self.root as c_int, world.as_raw());
        // SAFETY: the caller vouches for the buffers, and the handles are live. The communicator
        // has MPI's default error handler, so a call that fails does not return.
        unsafe {
            let (double, sum) = (ffi::RSMPI_DOUBLE, ffi::RSMPI_SUM);
            match self.collective {
                Barrier => ffi::MPI_Barrier(world),
                Bcast => ffi::MPI_Bcast(output, count, double, root, world),
                Reduce => ffi::MPI_Reduce(input, output, count, double, sum, root, world),
                Allreduce => ffi::MPI_Allreduce(input, output, count, double, sum, world),
                other => unknown(other),
            };
        }
    }
}

impl Lengths {
    pub fn input(self) -> usize {
        if self.shared { 0 } else { self.contribution }
    }

    pub fn output(self) -> usize {
        if self.shared { self.contribution.max(self.result) } else { self.result }
    }

    /// The part of the two buffers that holds the contribution.
    pub fn contribution_in<'a, T>(self, input: &'a mut [T], output: &'a mut [T]) -> &'a mut [T] {
        let buffer = if self.shared { output } else { input };
        &mut buffer[..self.contribution]
    }
}

/// Whether `barrier` held this rank back while one rank came `delay` late.
///
/// No rank leaves `meet` before all have entered it, so the late rank's sleep starts after every
/// rank's stopwatch. That needs no common clock, and a busy machine cannot fail a right barrier.
pub(crate) fn holds_back(
    meet: impl FnOnce() -> Result<()>,
    barrier: impl FnOnce() -> Result<()>,
    is_late: bool,
    delay: Duration,
) -> Result<bool> {
    let start = Instant::now();
    meet()?;
    if is_late {
        // With room for clocks that run at different rates.
        std::thread::sleep(delay.mul_f64(1.1));
    }
    barrier()?;
    Ok(start.elapsed() >= delay)
}

#[cold]
fn unknown(collective: Collective) -> ! {
    unreachable!("`collectives` lets no {collective} with data through")
}
