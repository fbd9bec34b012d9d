//! Runs a foreign call: as the last one like it if that is remembered, and staged otherwise.

use std::cell::Cell;
use std::time::Instant;

use collsel_algorithms::Collective;

use super::memo::{Memo, Signature, Verdict};
use super::staging::{Setting, Staged, is_missing, overlap};
use super::{Data, ForeignCall, Reason, with_stack};
use crate::call::{Description, Erased};
use crate::engine::Operands;
use crate::network::mpi::Leniency;
use crate::op::Reduction;
use crate::{Communicator, Result};

/// What a communicator keeps from one foreign call to the next.
#[derive(Default)]
pub struct Retained {
    pub memo: Memo,
    /// For the memory of their lists.
    buffers: Cell<Option<Box<[Staged; 2]>>>,
}

/// A call that is the MPI library's to make.
struct PassedOn {
    reason: Reason,
    /// Its size, if calls are traced.
    traced_bytes: usize,
}

impl Communicator {
    /// Runs `call`, or else calls `library`, which is to make it through the MPI library.
    ///
    /// # Safety
    /// The addresses, arrays and handles are as valid as the MPI library needs them.
    #[doc(hidden)]
    #[inline(always)]
    pub unsafe fn run_foreign(
        &self,
        call: ForeignCall,
        library: impl FnOnce(Reason),
    ) -> Result<()> {
        let call = call.as_seen_by(self.rank());
        match Signature::of(&call).and_then(|signature| self.foreign.memo.get(&signature)) {
            Some(Verdict::Native) => {
                library(Reason::Chosen);
                return Ok(());
            }
            Some(Verdict::Planned(slot, reduction, bytes)) => {
                let start = |data: Option<Data>| {
                    data.map_or(std::ptr::null_mut(), |data| data.address.cast::<u8>())
                };
                let (input, output) = (start(call.input), start(call.output));
                let operands = Operands { input, output, reduction };
                let is_odd = overlap([input, output], bytes)
                    || is_missing(input, bytes[0])
                    || is_missing(output, bytes[1]);
                // SAFETY: the plan was made for a call with the same signature.
                if !is_odd && unsafe { self.rerun(slot, &operands) } {
                    return Ok(());
                }
            }
            None => {}
        }
        // SAFETY: the same contract.
        let passed_on = with_stack(move || unsafe { self.run_anew(&call) })?;
        if let Some(PassedOn { reason, traced_bytes }) = passed_on {
            let started = self.runtime().traces.then(Instant::now);
            library(reason);
            started.inspect(|it| self.trace_native(call.collective, traced_bytes, it.elapsed()));
        }
        Ok(())
    }

    /// Runs any call, unless there is a reason not to.
    #[inline(never)]
    unsafe fn run_anew(&self, call: &ForeignCall) -> Result<Option<PassedOn>> {
        let mut buffers = self.foreign.buffers.take().unwrap_or_default();
        // SAFETY: the caller vouches for the call, and the buffers have been described by it.
        let outcome = unsafe {
            if self.stage(call, &mut buffers).is_some() {
                let traced_bytes = self.traced_bytes(call, &buffers);
                let reason = self.run_staged(call, &mut buffers);
                reason.map(|reason| reason.map(|reason| PassedOn { reason, traced_bytes }))
            } else {
                Ok(Some(PassedOn { reason: Reason::Invalid, traced_bytes: 0 }))
            }
        };
        buffers.iter_mut().for_each(Staged::clear);
        self.foreign.buffers.set(Some(buffers));
        outcome
    }

    /// Describes the call's input and output in `buffers`, unless an argument is invalid.
    unsafe fn stage(&self, call: &ForeignCall, buffers: &mut [Staged; 2]) -> Option<()> {
        let (rank, ranks) = (self.rank(), self.size());
        let admission = self.runtime().admission.expect("a runtime over MPI");
        let [reading, writing] = [false, true].map(|is_output| Setting {
            ranks,
            admission,
            leniency: Leniency::of(call.collective, is_output),
        });
        let [input, output] = buffers;
        call.is_well_formed(rank, ranks).then_some(())?;
        // MPI forbids three things that libraries let pass and programs do: blocks of the output
        // that overlap, an input inside the output, and room for more than is sent.
        // SAFETY: the caller vouches for the datatypes and arrays.
        unsafe {
            if let Some(data) = call.input {
                input.describe(data, reading)?;
            }
            if let Some(data) = call.output {
                output.describe(data.own_part(rank)?, writing)?;
                if output.has_overlapping_blocks() {
                    output.detach(data, writing)?;
                }
            }
            if let Some(data) = call.input {
                if input.overlaps(output) {
                    input.detach(data, reading)?;
                }
                if takes_less(call, output) {
                    output.limit_block(rank, input.block_bytes(rank));
                }
            }
        }
        Some(())
    }

    unsafe fn run_staged(
        &self,
        call: &ForeignCall,
        buffers: &mut [Staged; 2],
    ) -> Result<Option<Reason>> {
        let Some(reduction) = call.reduction() else { return Ok(Some(Reason::Reduction)) };
        let is_source = call.collective == Collective::Bcast && self.rank() == call.root as usize;
        // SAFETY: the call is described by its staged buffers, and the caller vouches for the
        // memory behind them.
        let slot = unsafe {
            if !buffers.iter().all(Staged::is_plain) {
                let planned = self.plan(&self.erase(call, reduction, buffers), None)?;
                if planned.is_native() {
                    return Ok(Some(Reason::Chosen));
                }
                buffers[0].prepare(true);
                buffers[1].prepare(planned.problem.in_place || is_source);
            }
            let slot = self.plan_and_run(&self.erase(call, reduction, buffers))?;
            if slot.is_some() && !is_source {
                buffers[1].convert(true);
            }
            slot
        };
        // A native call that is remembered is not timed, so it would be missing from a trace.
        if let Some(signature) = Signature::of(call)
            && call.has_predefined_types()
            && (slot.is_some() || !self.runtime().traces)
        {
            let planned =
                |slot| Verdict::Planned(slot, reduction.0, buffers.each_ref().map(Staged::bytes));
            let verdict = slot.map_or(Verdict::Native, planned);
            self.foreign.memo.insert(signature, verdict);
        }
        Ok(slot.is_none().then_some(Reason::Chosen))
    }

    fn traced_bytes(&self, call: &ForeignCall, buffers: &[Staged; 2]) -> usize {
        if !self.runtime().traces {
            return 0;
        }
        self.erase(call, (Reduction::NONE, 1), buffers).problem().map_or(0, |it| it.bytes())
    }

    fn erase<'a>(
        &self,
        call: &ForeignCall,
        (reduction, element_bytes): (Reduction, usize),
        [input, output]: &'a [Staged; 2],
    ) -> Erased<'a> {
        let source = if call.input.is_some() { input } else { output };
        Erased {
            description: Description {
                collective: call.collective,
                root: call.root as usize,
                rank: self.rank(),
                size: self.size(),
                unit_bytes: 1,
                unit: "bytes",
                element_bytes,
                input: call.input.map(|_| input.bytes()),
                output: call.output.map(|_| output.bytes()),
                blocks: [source.ranges(), output.ranges()],
            },
            operands: Operands { input: input.start(), output: output.start(), reduction },
            is_foreign: true,
            takes_less: takes_less(call, output),
        }
    }
}

/// Whether a block may arrive shorter than its room. No other rank knows that room, so no choice
/// depends on it. A packed copy would lose what lies in the rest.
fn takes_less(call: &ForeignCall, output: &Staged) -> bool {
    call.collective.has_private_counts() && output.is_plain()
}
