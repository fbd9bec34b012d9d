//! Runs a call in MPI's terms: as the last one like it if that is known, and described in full otherwise.

use std::time::Instant;

use super::admission::{Admission, Leniency};
use super::buffer::{Buffer, Detached, Reader, is_missing, overlap};
use super::{AbiCall, Data, Reason, with_stack};
use crate::Result;
use crate::executor::Operands;
use crate::op::Reduction;
use crate::operation::{Call, Description, Endpoint, Origin, Ran, overlapping};

/// Why a call is the MPI library's to make, and its size for a trace.
type PassedOn = (Reason, usize);

/// A call's input and output, and the copies that stand in for them.
#[derive(Default)]
struct Buffers {
    input: Buffer,
    output: Buffer,
    detached: [Option<Detached>; 2],
    takes_less: bool,
}

impl AbiCall {
    /// Runs this, or else calls `library`, which is to make it through the MPI library.
    ///
    /// # Safety
    /// The addresses, arrays and handles are as valid as the MPI library needs them.
    #[inline(always)]
    pub(crate) unsafe fn run(
        self,
        endpoint: &Endpoint,
        library: impl FnOnce(Reason),
    ) -> Result<()> {
        let call = self.as_seen_by(endpoint.group.rank);
        let start = |data: Option<Data>| {
            data.map_or(std::ptr::null_mut(), |data| data.address.cast::<u8>())
        };
        // SAFETY: the same contract.
        let ran = call.signature().map_or(Ran::Unknown, |signature| unsafe {
            endpoint.run_known(&signature, [start(call.input), start(call.output)], are_apart)
        });
        let (reason, bytes) = match ran {
            Ran::Done => return Ok(()),
            Ran::ForTheLibrary(bytes) => (Reason::Chosen, bytes),
            // SAFETY: the same contract.
            Ran::Unknown => match with_stack(move || unsafe { call.run_in_full(endpoint) })? {
                None => return Ok(()),
                Some(passed_on) => passed_on,
            },
        };
        let started = endpoint.runtime.trace.is_some().then(Instant::now);
        library(if endpoint.context().is_some() { reason } else { Reason::Deferred });
        started.inspect(|it| endpoint.trace_native(self.collective, bytes, it.elapsed()));
        Ok(())
    }

    /// Runs any call, unless there is a reason not to.
    #[inline(never)]
    unsafe fn run_in_full(&self, endpoint: &Endpoint) -> Result<Option<PassedOn>> {
        let mut buffers = Buffers::default();
        // SAFETY: the caller vouches for the call.
        if unsafe { buffers.describe(self, endpoint) }.is_none() {
            return Ok(Some((Reason::Invalid, 0)));
        }
        let Buffers { input, output, detached, takes_less } = &mut buffers;
        let typed = [input.map.is_some(), output.map.is_some()];
        let maps = (typed != [false; 2])
            .then(|| [&mut input.map, &mut output.map].map(|it| it.take().unwrap_or_default()));
        let is_detached = detached.iter().any(Option::is_some);
        let signature = self.signature().filter(|_| !is_detached && self.has_predefined_types());
        let known = self.reduction();
        let (reduction, element_bytes) = known.unwrap_or((Reduction::NONE, 1));
        let call = Call {
            description: Description {
                collective: self.collective,
                root: self.root as usize,
                rank: endpoint.group.rank,
                size: endpoint.group.members.len(),
                unit_bytes: 1,
                unit: "bytes",
                element_bytes,
                input: self.input.map(|_| input.bytes),
                output: self.output.map(|_| output.bytes),
                blocks: [
                    if self.input.is_some() { &input.ranges } else { &output.ranges },
                    &output.ranges,
                ],
            },
            operands: Operands {
                input: input.address,
                output: output.address,
                reduction,
                maps: maps.as_ref().map_or(std::ptr::null(), std::ptr::from_ref),
            },
            origin: Origin::Abi { typed, takes_less: *takes_less, signature },
        };
        if known.is_none() {
            let traced = endpoint.runtime.trace.as_ref().and_then(|_| call.problem().ok());
            return Ok(Some((Reason::Reduction, traced.map_or(0, |problem| problem.bytes()))));
        }
        // SAFETY: the call is described by its buffers, and the caller vouches for the memory behind them.
        unsafe {
            if is_detached && !endpoint.prepare(&call, None)?.is_native() {
                detached.iter_mut().flatten().for_each(|copy| copy.read());
            }
            if let Ran::ForTheLibrary(bytes) = endpoint.prepare_and_run(&call)? {
                return Ok(Some((Reason::Chosen, bytes)));
            }
            detached[1].iter_mut().for_each(|copy| copy.write());
        }
        Ok(None)
    }
}

impl Buffers {
    /// Describes those of `call`, unless an argument is invalid.
    #[inline]
    unsafe fn describe(&mut self, call: &AbiCall, endpoint: &Endpoint) -> Option<()> {
        let (rank, ranks) = (endpoint.group.rank, endpoint.group.members.len());
        let admission = Admission::new(endpoint.runtime.comm.expect("a runtime over MPI"));
        let reader = |is_output| Reader {
            ranks,
            admission,
            leniency: Leniency::of(call.collective, is_output),
        };
        let Self { input, output, detached, takes_less } = self;
        call.is_well_formed(rank, ranks).then_some(())?;
        // SAFETY: the caller vouches for the datatypes and arrays.
        unsafe {
            call.input.map_or(Some(()), |data| input.describe(data, reader(false)))?;
            call.output
                .map_or(Some(()), |data| output.describe(data.own_part(rank)?, reader(true)))?;
        }
        // MPI forbids three things that libraries let pass and programs do: an input inside the
        // output, blocks of the output that overlap, and room for more than is sent.
        detached[0] = input.overlaps(output).then(|| input.detach());
        detached[1] = overlapping(&output.ranges).is_some().then(|| output.detach());
        // No other rank knows that room, so no choice depends on it.
        *takes_less = call.collective.has_private_counts() && output.map.is_none();
        if *takes_less && call.input.is_some() {
            output.limit_block(rank, input.block_bytes(rank));
        }
        Some(())
    }
}

/// Whether plain buffers of these lengths can be used as they are.
#[inline(always)]
fn are_apart([input, output]: [*mut u8; 2], bytes: [usize; 2]) -> bool {
    !(overlap([input, output], bytes)
        || is_missing(input, bytes[0])
        || is_missing(output, bytes[1]))
}
