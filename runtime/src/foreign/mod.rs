//! For bindings to other languages: calls in MPI's own terms, on MPI's own communicators.
//!
//! Ranks may describe the same data with different datatypes, so the choice of algorithm looks at
//! bytes alone, and what is not plain bytes is packed.

mod staging;

use std::ffi::{c_int, c_void};
use std::time::Instant;

use collsel_algorithms::Collective;
use mpi::ffi::{MPI_Datatype, MPI_Op};

use crate::call::{Description, Erased};
use crate::engine::{Method, Operands};
pub use crate::network::mpi::{IN_PLACE, check_family};
use crate::op::{Builtin, Reduction, Scalar};
use crate::{Communicator, Result};
use staging::Staged;

/// The arguments of one of MPI's collectives.
#[derive(Clone, Copy, Debug)]
pub struct ForeignCall {
    /// The collective.
    pub collective: Collective,
    /// The send buffer, unless it is in place.
    pub input: Option<Data>,
    /// The receive buffer, unless it is in place; for bcast, the only one.
    pub output: Option<Data>,
    /// The operation of a reduction.
    pub op: Option<MPI_Op>,
    /// The root, or 0.
    pub root: c_int,
}

/// A buffer.
#[derive(Clone, Copy, Debug)]
pub struct Data {
    /// Its start.
    pub address: *mut c_void,
    /// Its items.
    pub blocks: Blocks,
}

/// The items of a buffer. An array has an element for each rank.
#[derive(Clone, Copy, Debug)]
pub enum Blocks {
    /// One block of this count.
    One(c_int, MPI_Datatype),
    /// A block of this count for each rank.
    Each(c_int, MPI_Datatype),
    /// Blocks of these counts, back to back.
    Packed(*const c_int, MPI_Datatype),
    /// This rank's block of those.
    OwnOf(*const c_int, MPI_Datatype),
    /// Blocks of these counts, at these displacements in items.
    Placed(*const c_int, *const c_int, MPI_Datatype),
    /// Blocks of these counts and types, at these displacements in bytes.
    Mixed(*const c_int, *const c_int, *const MPI_Datatype),
}

/// Why a call went to the MPI library. Every rank of a correct call has the same reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The profile chose `native`.
    Chosen,
    /// It reduces by a user's operation, or a type that collsel has no kernel for.
    Reduction,
    /// An argument is one that the library reports as an error.
    Invalid,
}

/// Whether the launcher calls this process rank 0, or says nothing: for messages that
/// should come once although MPI cannot be asked.
pub fn is_first_rank() -> bool {
    let names = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"];
    names.iter().find_map(std::env::var_os).is_none_or(|rank| rank == "0")
}

impl Communicator {
    /// Runs `call`, or else calls `library`, which is to make it through the MPI library.
    ///
    /// # Safety
    /// The addresses, arrays and handles are as valid as the MPI library needs them.
    #[inline(always)]
    pub unsafe fn run_foreign(
        &self,
        call: ForeignCall,
        library: impl FnOnce(Reason),
    ) -> Result<()> {
        let call = call.as_seen_by(self.rank());
        // SAFETY: the caller vouches for the datatypes and arrays.
        let (mut input, mut output) = unsafe { (self.stage(call.input), self.stage(call.output)) };
        let (Some(input), Some(output), true) =
            (&mut input, &mut output, (call.root as usize) < self.size())
        else {
            library(Reason::Invalid);
            return Ok(());
        };
        let reason = match call.reduction() {
            // SAFETY: the same contract.
            Some(reduction) if unsafe { self.run_staged(&call, reduction, input, output)? } => {
                return Ok(());
            }
            Some(_) => Reason::Chosen,
            None => Reason::Reduction,
        };
        let started = self.runtime().traces.then(Instant::now);
        library(reason);
        if let Some(started) = started {
            let problem = self.erase(&call, (Reduction::NONE, 1), input, output).problem();
            self.trace_native(
                call.collective,
                problem.map_or(0, |it| it.bytes()),
                started.elapsed(),
            );
        }
        Ok(())
    }

    /// `None` if the buffer's description is invalid.
    #[inline(always)]
    unsafe fn stage(&self, data: Option<Data>) -> Option<Option<Staged>> {
        let Some(data) = data else { return Some(None) };
        // SAFETY: the caller vouches for the datatypes and arrays.
        unsafe { Staged::new(data.own_part(self.rank())?, self.size()) }.map(Some)
    }

    /// Runs the call and returns true, unless the choice is `native`.
    #[inline(always)]
    unsafe fn run_staged(
        &self,
        call: &ForeignCall,
        reduction: (Reduction, usize),
        input: &mut Option<Staged>,
        output: &mut Option<Staged>,
    ) -> Result<bool> {
        // SAFETY: the call is described by its staged buffers, and the caller vouches for the
        // memory behind them.
        unsafe {
            if input.iter().chain(&*output).all(Staged::is_plain) {
                return self.run(&self.erase(call, reduction, input, output));
            }
            let planned = self.plan(&self.erase(call, reduction, input, output), None)?;
            if matches!(planned.method, Method::Native) {
                return Ok(false);
            }
            let is_source =
                call.collective == Collective::Bcast && self.rank() == planned.problem.root;
            input.iter_mut().for_each(|input| input.prepare(true));
            output
                .iter_mut()
                .for_each(|output| output.prepare(planned.problem.in_place || is_source));
            self.run(&self.erase(call, reduction, input, output))?;
            output.iter_mut().filter(|_| !is_source).for_each(|output| output.convert(true));
        }
        Ok(true)
    }

    #[inline(always)]
    fn erase<'a>(
        &self,
        call: &ForeignCall,
        (reduction, element_bytes): (Reduction, usize),
        input: &'a Option<Staged>,
        output: &'a Option<Staged>,
    ) -> Erased<'a> {
        let (input, output) = (input.as_ref(), output.as_ref());
        let start = |staged: Option<&Staged>| staged.map_or(std::ptr::null_mut(), Staged::start);
        Erased {
            description: Description {
                collective: call.collective,
                root: call.root as usize,
                rank: self.rank(),
                size: self.size(),
                unit_bytes: 1,
                element_bytes,
                input: input.map(Staged::bytes),
                output: output.map(Staged::bytes),
                blocks: [input.or(output), output]
                    .map(|staged| staged.map_or(&[][..], Staged::ranges)),
            },
            operands: Operands { input: start(input), output: start(output), reduction },
            is_foreign: true,
        }
    }
}

impl ForeignCall {
    /// A call with no operation and no root.
    #[inline]
    pub fn new(collective: Collective, input: Option<Data>, output: Option<Data>) -> Self {
        Self { collective, input, output, op: None, root: 0 }
    }

    /// Without the buffer that MPI ignores on `rank`, whose description may be junk.
    #[inline]
    fn as_seen_by(mut self, rank: usize) -> Self {
        match self.collective {
            _ if rank == self.root as usize => {}
            Collective::Reduce | Collective::Gather | Collective::Gatherv => self.output = None,
            Collective::Scatter | Collective::Scatterv => self.input = None,
            _ => {}
        }
        // MPI forbids one buffer as both, but Open MPI lets some of these pass, as if in place.
        let is_aliased =
            self.input.zip(self.output).is_some_and(|(from, to)| from.address == to.address);
        if is_aliased
            && matches!(
                self.collective,
                Collective::Reduce | Collective::Allreduce | Collective::Scan | Collective::Exscan
            )
        {
            self.input = None;
        }
        self
    }

    /// The reduction and its element's size, unless only the MPI library knows them. MPI requires
    /// the ranks of a reduction to give the same type and operation.
    #[inline]
    fn reduction(&self) -> Option<(Reduction, usize)> {
        let Some(op) = self.op else { return Some((Reduction::NONE, 1)) };
        let (Blocks::One(_, datatype) | Blocks::Each(_, datatype) | Blocks::Packed(_, datatype)) =
            self.input.or(self.output)?.blocks
        else {
            return None;
        };
        let scalar = Scalar::of(datatype)?;
        Some((Reduction::builtin(scalar, Builtin::of(op)?)?, scalar.bytes()))
    }
}

impl Data {
    /// The buffer at `address`, unless that is `MPI_IN_PLACE`.
    #[inline]
    pub fn at(address: *const c_void, blocks: Blocks) -> Option<Self> {
        (address != IN_PLACE).then_some(Self { address: address.cast_mut(), blocks })
    }

    /// With [`Blocks::OwnOf`] looked up for `rank`, unless its array is null.
    #[inline]
    unsafe fn own_part(self, rank: usize) -> Option<Self> {
        let Blocks::OwnOf(counts, datatype) = self.blocks else { return Some(self) };
        // SAFETY: the caller vouches that an array has an element for each rank.
        let count = (!counts.is_null()).then(|| unsafe { *counts.add(rank) })?;
        Some(Self { blocks: Blocks::One(count, datatype), ..self })
    }
}
