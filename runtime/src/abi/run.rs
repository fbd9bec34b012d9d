//! Runs a call in MPI's terms: as the last one like it if that is known, and described in full otherwise.

use std::ptr::{from_ref, null};
use std::time::Instant;

use super::admission::Admission;
use super::buffer::{Buffer, Reader, is_missing, overlap};
use super::{AbiCall, Data, Reason, with_stack};
use crate::Result;
use crate::executor::Operands;
use crate::op::Reduction;
use crate::operation::{Call, Description, Endpoint, Origin, Ran, Signature, overlapping};

/// Why a call is the MPI library's to make, and its size for a trace.
type PassedOn = (Reason, usize);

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
        let (input, output) = (&mut Buffer::default(), &mut Buffer::default());
        // SAFETY: the caller vouches for the call.
        unsafe {
            if self.describe(endpoint, input, output).is_none() {
                return Ok(Some((Reason::Invalid, 0)));
            }
            // MPI forbids these two, but libraries let them pass and programs do them.
            let tangles = [input.overlaps(output), overlapping(&output.ranges).is_some()];
            if tangles != [false; 2] {
                return self.run_detached(endpoint, [input, output], tangles);
            }
            let signature = self.signature().filter(|_| self.has_predefined_types());
            self.run_on(endpoint, [input, output], signature, |call| endpoint.prepare_and_run(call))
        }
    }

    /// Runs a call with copies in the place of an input that lies in the output, or of an output
    /// whose blocks overlap.
    #[cold]
    unsafe fn run_detached(
        &self,
        endpoint: &Endpoint,
        [input, output]: [&mut Buffer; 2],
        tangles: [bool; 2],
    ) -> Result<Option<PassedOn>> {
        let mut copies = [tangles[0].then(|| input.detach()), tangles[1].then(|| output.detach())];
        // SAFETY: the caller vouches for the buffers that the copies stand for.
        unsafe {
            self.run_on(endpoint, [input, output], None, |call| {
                let is_ours = !endpoint.prepare(call)?.is_native();
                copies.iter_mut().flatten().filter(|_| is_ours).for_each(|copy| copy.read());
                let ran = endpoint.prepare_and_run(call)?;
                copies[1].iter_mut().filter(|_| is_ours).for_each(|copy| copy.write());
                Ok(ran)
            })
        }
    }

    /// Has `run` make the call of these buffers, unless only the library knows its reduction.
    #[inline(always)]
    fn run_on(
        &self,
        endpoint: &Endpoint,
        [input, output]: [&mut Buffer; 2],
        signature: Option<Signature>,
        run: impl FnOnce(&Call<'_>) -> Result<Ran>,
    ) -> Result<Option<PassedOn>> {
        let (rank, typed) = (endpoint.group.rank, [input.map.is_some(), output.map.is_some()]);
        // Nor does MPI allow room for more than is sent. No other rank knows of that room, so no
        // choice depends on it.
        let takes_less = self.collective.has_private_counts() && !typed[1];
        if takes_less && self.input.is_some() {
            output.limit_block(rank, input.block_bytes(rank));
        }
        let maps = [&input.map, &output.map].map(|it| it.as_ref().map_or(null(), from_ref));
        let known = self.reduction();
        let (reduction, element_bytes) = known.unwrap_or((Reduction::NONE, 1));
        let sent = if self.input.is_some() { &input.ranges } else { &output.ranges };
        let call = Call {
            description: Description {
                collective: self.collective,
                root: self.root as usize,
                rank,
                size: endpoint.group.members.len(),
                unit_bytes: 1,
                unit: "bytes",
                element_bytes,
                input: self.input.map(|_| input.bytes),
                output: self.output.map(|_| output.bytes),
                blocks: [sent, &output.ranges],
            },
            operands: Operands {
                input: input.address,
                output: output.address,
                reduction,
                maps: &maps,
            },
            origin: Origin::Abi { typed, takes_less, signature },
        };
        if known.is_none() {
            let traced = endpoint.runtime.trace.as_ref().and_then(|_| call.problem().ok());
            return Ok(Some((Reason::Reduction, traced.map_or(0, |problem| problem.bytes()))));
        }
        Ok(match run(&call)? {
            Ran::ForTheLibrary(bytes) => Some((Reason::Chosen, bytes)),
            _ => None,
        })
    }

    /// Makes empty buffers stand for the call's, unless an argument is invalid.
    #[inline(always)]
    unsafe fn describe(
        &self,
        endpoint: &Endpoint,
        input: &mut Buffer,
        output: &mut Buffer,
    ) -> Option<()> {
        let (rank, ranks) = (endpoint.group.rank, endpoint.group.members.len());
        let admission = Admission::new(endpoint.runtime.comm.expect("a runtime over MPI"));
        let reader =
            |is_output| Reader { rank, ranks, admission, side: (self.collective, is_output) };
        self.is_well_formed(rank, ranks).then_some(())?;
        // SAFETY: the caller vouches for the datatypes and arrays.
        unsafe {
            self.input.as_ref().map_or(Some(()), |data| input.describe(data, &reader(false)))?;
            self.output.as_ref().map_or(Some(()), |data| output.describe(data, &reader(true)))
        }
    }
}

/// Whether plain buffers of these lengths can be used as they are.
#[inline(always)]
fn are_apart([input, output]: [*mut u8; 2], bytes: [usize; 2]) -> bool {
    !(overlap([input, output], bytes)
        || is_missing(input, bytes[0])
        || is_missing(output, bytes[1]))
}
