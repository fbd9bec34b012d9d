//! Calls that are given in MPI's own terms: addresses, counts, datatypes and operation handles.
//!
//! Ranks may describe the same data with different datatypes, so the choice of algorithm looks at
//! bytes alone, and what is not plain bytes is packed.

mod staging;

use std::ffi::{c_int, c_void};

use collsel_algorithms::Collective;
use mpi::ffi::{MPI_Datatype, MPI_Op};

use crate::call::Description;
use crate::engine::{Arguments, Method};
use crate::op::{Builtin, Reduction, Scalar};
use crate::{Communicator, Error, Result};
use staging::Staged;

/// The arguments of one of MPI's collectives.
#[derive(Clone, Copy)]
pub struct ForeignCall<'a> {
    /// The collective.
    pub collective: Collective,
    /// The send buffer, unless it is in place.
    pub input: Option<Data<'a>>,
    /// The receive buffer, likewise; for bcast, the only one.
    pub output: Option<Data<'a>>,
    /// The operation of a reduction.
    pub op: Option<MPI_Op>,
    /// The root, or 0.
    pub root: c_int,
}

/// A buffer.
#[derive(Clone, Copy)]
pub struct Data<'a> {
    /// Its start.
    pub address: *mut c_void,
    /// The type of its items.
    pub datatype: MPI_Datatype,
    /// Its division into blocks.
    pub blocks: Blocks<'a>,
}

/// How a buffer is divided, in items.
#[derive(Clone, Copy)]
pub enum Blocks<'a> {
    /// It is one block of this count.
    One(c_int),
    /// It has a block of this count for each rank.
    Each(c_int),
    /// It has a block for each rank, with these counts and displacements.
    Placed(&'a [c_int], &'a [c_int]),
}

impl Communicator {
    /// Runs `call` and returns true, or returns false if the caller is to pass it on to the MPI
    /// library. Every rank gets the same answer.
    ///
    /// # Safety
    /// The call would be correct as a call of the MPI library.
    #[inline]
    pub(crate) unsafe fn run_foreign(&self, call: &ForeignCall<'_>) -> Result<bool> {
        let call = call.as_seen_by(self.rank());
        let Some((reduction, element_bytes)) = call.reduction() else { return Ok(false) };
        let invalid = |reason| Error::Argument { collective: call.collective, reason };
        // SAFETY: the caller vouches for the datatypes.
        let stage = |data: Option<Data<'_>>| {
            data.map(|data| unsafe { Staged::new(data, self.size()) }).transpose()
        };
        let (mut input, mut output) =
            (stage(call.input).map_err(invalid)?, stage(call.output).map_err(invalid)?);

        let ranges = |staged| Option::as_ref(staged).map_or(&[][..], Staged::ranges);
        let description = Description {
            collective: call.collective,
            root: call.root as usize,
            rank: self.rank(),
            size: self.size(),
            element_bytes: 1,
            input: input.as_ref().map(Staged::bytes),
            output: output.as_ref().map(Staged::bytes),
            blocks: [ranges(if input.is_some() { &input } else { &output }), ranges(&output)],
        };
        let problem = collsel_algorithms::Problem {
            element_bytes,
            ..description.problem().map_err(invalid)?
        };
        let is_source = problem.collective == Collective::Bcast && self.rank() == problem.root;
        let reads_output = problem.in_place || is_source;
        let start =
            |staged: &Option<Staged>| staged.as_ref().map_or(std::ptr::null_mut(), Staged::start);
        let arguments =
            Arguments::new(problem, self.rank(), start(&input), start(&output), reduction);
        let mut arguments = Arguments { is_foreign: true, ..arguments };

        // SAFETY: the staged buffers have the lengths and blocks that were checked, and the caller
        // vouches for the memory behind them.
        unsafe {
            if input.iter().chain(&output).all(Staged::is_plain) {
                return self.run(&arguments);
            }
            if matches!(self.plan(&arguments)?.method, Method::Native) {
                return Ok(false);
            }
            input.iter_mut().for_each(|input| arguments.input = input.prepare(true));
            output.iter_mut().for_each(|output| arguments.output = output.prepare(reads_output));
            self.run(&arguments)?;
            output.iter_mut().filter(|_| !is_source).for_each(|output| output.unpack());
        }
        Ok(true)
    }
}

impl ForeignCall<'_> {
    /// Without the buffer that MPI ignores on `rank`, whose description may be junk.
    #[inline]
    fn as_seen_by(mut self, rank: usize) -> Self {
        match self.collective {
            _ if rank == self.root as usize => {}
            Collective::Reduce | Collective::Gather | Collective::Gatherv => self.output = None,
            Collective::Scatter | Collective::Scatterv => self.input = None,
            _ => {}
        }
        self
    }

    /// The reduction and its element's size, unless only the MPI library knows them. MPI requires
    /// the ranks of a reduction to give the same type and operation.
    #[inline]
    fn reduction(&self) -> Option<(Reduction, usize)> {
        let Some(op) = self.op else { return Some((Reduction::NONE, 1)) };
        let scalar = Scalar::of(self.input.or(self.output)?.datatype)?;
        Some((Reduction::builtin(scalar, Builtin::of(op)?)?, scalar.bytes()))
    }
}
