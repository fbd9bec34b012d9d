//! Runs a foreign call: where it lies if its types are predefined, and staged otherwise.

use std::ops::Range;
use std::time::Instant;

use collsel_algorithms::Collective;

use super::memo::Signature;
use super::staging::Staged;
use super::{Blocks, Data, ForeignCall, Reason};
use crate::call::{Description, Erased};
use crate::engine::{Method, Operands};
use crate::op::{Reduction, Scalar};
use crate::{Communicator, Result};

/// A buffer as bytes.
#[derive(Clone, Copy)]
struct View<'a> {
    start: *mut u8,
    bytes: usize,
    ranges: &'a [Range<usize>],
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
        let signature = Signature::of(&call);
        if signature.is_some_and(|signature| self.passed_on.holds(signature)) {
            library(Reason::Chosen);
            return Ok(());
        }
        let traces = self.runtime().traces;
        let mut bytes = 0;
        // SAFETY: the same contract. A plain view has the length that its count and type give.
        let reason = unsafe {
            match (self.plain_views(&call).filter(|_| !traces), call.reduction()) {
                (Some(views), Some(reduction)) => (!self
                    .run(&self.erase(&call, reduction, views))?)
                .then(|| {
                    signature.into_iter().for_each(|signature| self.passed_on.insert(signature));
                    Reason::Chosen
                }),
                _ => self.run_staged(&call, &mut bytes)?,
            }
        };
        if let Some(reason) = reason {
            let started = traces.then(Instant::now);
            library(reason);
            started.inspect(|started| self.trace_native(call.collective, bytes, started.elapsed()));
        }
        Ok(())
    }

    /// The input and the output of a valid call with even blocks of predefined types.
    #[inline(always)]
    fn plain_views(&self, call: &ForeignCall) -> Option<[Option<View<'static>>; 2]> {
        (self.has_rank(call.root) && !call.collective.varies()).then_some(())?;
        Some([self.plain_view(call.input)?, self.plain_view(call.output)?])
    }

    #[inline(always)]
    fn plain_view(&self, data: Option<Data>) -> Option<Option<View<'static>>> {
        let Some(Data { address, blocks }) = data else { return Some(None) };
        let (blocks, count, datatype) = match blocks {
            Blocks::One(count, datatype) => (1, count, datatype),
            Blocks::Each(count, datatype) => (self.size(), count, datatype),
            _ => return None,
        };
        let bytes = blocks * usize::try_from(count).ok()? * Scalar::of(datatype)?.bytes();
        Some(Some(View { start: address.cast(), bytes, ranges: &[] }))
    }

    /// Runs any call, unless there is a reason not to. For the trace, it notes the size in `bytes`.
    #[inline(never)]
    unsafe fn run_staged(&self, call: &ForeignCall, bytes: &mut usize) -> Result<Option<Reason>> {
        // SAFETY: the caller vouches for the datatypes and arrays.
        let stage = |data: Data| unsafe { Staged::new(data.own_part(self.rank())?, self.size()) };
        let [input, output] = [call.input, call.output]
            .map(|data| data.map_or(Some(None), |data| stage(data).map(Some)));
        let (Some(mut input), Some(mut output), true) = (input, output, self.has_rank(call.root))
        else {
            return Ok(Some(Reason::Invalid));
        };
        if self.runtime().traces {
            let problem = self.erase(call, (Reduction::NONE, 1), views(&input, &output)).problem();
            *bytes = problem.map_or(0, |problem| problem.bytes());
        }
        let Some(reduction) = call.reduction() else { return Ok(Some(Reason::Reduction)) };
        let is_source = call.collective == Collective::Bcast && self.rank() == call.root as usize;
        // SAFETY: the call is described by its staged buffers, and the caller vouches for the
        // memory behind them.
        unsafe {
            if !input.iter().chain(&output).all(Staged::is_plain) {
                let planned =
                    self.plan(&self.erase(call, reduction, views(&input, &output)), None)?;
                if matches!(planned.method, Method::Native) {
                    return Ok(Some(Reason::Chosen));
                }
                input.iter_mut().for_each(|input| input.prepare(true));
                output
                    .iter_mut()
                    .for_each(|output| output.prepare(planned.problem.in_place || is_source));
            }
            if !self.run(&self.erase(call, reduction, views(&input, &output)))? {
                return Ok(Some(Reason::Chosen));
            }
            output.iter_mut().filter(|_| !is_source).for_each(|output| output.convert(true));
        }
        Ok(None)
    }

    #[inline(always)]
    fn has_rank(&self, root: i32) -> bool {
        (root as usize) < self.size()
    }

    #[inline(always)]
    fn erase<'a>(
        &self,
        call: &ForeignCall,
        (reduction, element_bytes): (Reduction, usize),
        [input, output]: [Option<View<'a>>; 2],
    ) -> Erased<'a> {
        let start = |view: Option<View<'a>>| view.map_or(std::ptr::null_mut(), |view| view.start);
        let ranges = |view: Option<View<'a>>| view.map_or(&[][..], |view| view.ranges);
        Erased {
            description: Description {
                collective: call.collective,
                root: call.root as usize,
                rank: self.rank(),
                size: self.size(),
                unit_bytes: 1,
                element_bytes,
                input: input.map(|view| view.bytes),
                output: output.map(|view| view.bytes),
                blocks: [ranges(input.or(output)), ranges(output)],
            },
            operands: Operands { input: start(input), output: start(output), reduction },
            is_foreign: true,
        }
    }
}

fn views<'a>(input: &'a Option<Staged>, output: &'a Option<Staged>) -> [Option<View<'a>>; 2] {
    let view = |staged: &'a Staged| View {
        start: staged.start(),
        bytes: staged.bytes(),
        ranges: staged.ranges(),
    };
    [input.as_ref().map(view), output.as_ref().map(view)]
}
