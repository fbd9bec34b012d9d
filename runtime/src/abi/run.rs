//! Runs a call in MPI's terms: as the last one like it if that is known, and described in full otherwise.

use std::ptr::{from_ref, null, null_mut};
use std::sync::atomic::Ordering::Acquire;
use std::time::Instant;

use super::admission::Admission;
use super::buffer::{Buffer, Reader};
use super::signature::Arrays;
use super::{AbiCall, Data, Reason, with_stack};
use crate::Result;
use crate::executor::Operands;
use crate::op::Reduction;
use crate::operation::{
    Call, Derived, Description, Endpoint, Origin, Ran, Signature, TYPE_GENERATION, overlapping,
};

/// Why a call is the MPI library's to make, and its size for a trace.
type PassedOn = (Reason, usize);

impl AbiCall {
    /// Runs the call that `describe` gives, or else calls `library`, which is to make it through the
    /// MPI library. Each caller gets code of its own, for its one collective.
    ///
    /// # Safety
    /// The addresses, arrays and handles are as valid as the MPI library needs them.
    #[inline(always)]
    pub(crate) unsafe fn run(
        describe: impl Fn() -> Self + Copy,
        endpoint: &Endpoint,
        library: impl FnOnce(Reason),
    ) -> Result<()> {
        let call = describe().as_seen_by(endpoint.group.rank);
        let ran = match call.signature() {
            // SAFETY: the same contract.
            Some(signature) if !call.collective.varies() => unsafe {
                endpoint.run_known(&signature, call.addresses())
            },
            _ => Ran::Unknown,
        };
        let outcome = match ran {
            Ran::Unknown => with_stack(
                #[inline(always)]
                move || {
                    // SAFETY: the same contract.
                    unsafe { describe().as_seen_by(endpoint.group.rank).run_in_full(endpoint) }
                },
            )?,
            ran => passed_on(ran),
        };
        let Some((reason, bytes)) = outcome else { return Ok(()) };
        let started = endpoint.runtime.trace.is_some().then(Instant::now);
        library(reason);
        started.inspect(|it| endpoint.trace_native(call.collective, bytes, it.elapsed()));
        Ok(())
    }

    /// Runs any call, unless there is a reason not to. What is not inlined gets copies, so that the
    /// compiler can keep the call's constants in sight.
    #[inline(always)]
    unsafe fn run_in_full(&self, endpoint: &Endpoint) -> Result<Option<PassedOn>> {
        let (input, output) = (&mut Buffer::default(), &mut Buffer::default());
        let (varies, is_predefined) = (self.collective.varies(), self.has_predefined_types());
        // Blocks of a predefined type have a better way to their plan, which needs no repeats.
        let signature = self.signature().filter(|_| !(varies && is_predefined));
        let (generation, mut arrays) = (TYPE_GENERATION.load(Acquire), Arrays::new());
        // SAFETY: the caller vouches for the call.
        unsafe {
            if let Some(signature) = signature.as_ref().filter(|_| varies)
                && self.arrays(endpoint.group.members.len(), &mut arrays).is_some()
                && let ran @ (Ran::Done | Ran::ForTheLibrary(_)) =
                    endpoint.run_known_arrays((signature, &arrays), self.addresses())
            {
                return Ok(passed_on(ran));
            }
            if self.describe(endpoint, input, output).is_none() {
                return Ok(Some((Reason::Invalid, 0)));
            }
            // MPI forbids these two, but libraries let them pass and programs do them.
            let tangles = [input.overlaps(output), overlapping(&output.ranges).is_some()];
            if tangles != [false; 2] {
                return { *self }.run_detached(endpoint, [input, output], tangles);
            }
            let types_last = !(input.has_passing_type || output.has_passing_type);
            let (direct, alias) = match is_predefined {
                true => (signature, None),
                false => (None, signature.filter(|_| types_last)),
            };
            self.run_on(
                endpoint,
                [input, output],
                direct,
                #[inline(always)]
                |call, buffers| {
                    if let Some(signature) = &alias {
                        let addresses = self.addresses();
                        let derived = move || derived(addresses, buffers, generation);
                        endpoint.remember(&{ *call }, (signature, &arrays), derived)?;
                    }
                    match varies {
                        true => endpoint.prepare_and_run_inline(call),
                        false => endpoint.prepare_and_run(&{ *call }),
                    }
                },
            )
        }
    }

    #[inline(always)]
    fn addresses(&self) -> [*mut u8; 2] {
        let start = |data: Option<Data>| data.map_or(null_mut(), |data| data.address.cast());
        [start(self.input), start(self.output)]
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
            self.run_on(endpoint, [input, output], None, |call, _| {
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
        run: impl FnOnce(&Call<'_>, [&Buffer; 2]) -> Result<Ran>,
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
            let traced = endpoint.runtime.trace.as_ref().and_then(|_| { call }.problem().ok());
            return Ok(Some((Reason::Reduction, traced.map_or(0, |problem| problem.bytes()))));
        }
        run(&call, [input, output]).map(passed_on)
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
            if let Some(data) = &self.input {
                input.describe(data, &reader(false))?;
            }
            if let Some(data) = &self.output {
                output.describe(data, &reader(true))?;
            }
        }
        Some(())
    }
}

#[inline(always)]
fn passed_on(ran: Ran) -> Option<PassedOn> {
    if let Ran::ForTheLibrary(bytes) = ran { Some((Reason::Chosen, bytes)) } else { None }
}

/// The `buffers`, relative to the caller's `addresses` for them.
fn derived(addresses: [*mut u8; 2], buffers: [&Buffer; 2], generation: u64) -> Derived {
    let offset = |side: usize, to: *mut u8| to.addr().wrapping_sub(addresses[side].addr()) as isize;
    let reach = |side: usize| {
        let (lowest, bytes) = buffers[side].reach();
        offset(side, lowest)..offset(side, lowest) + bytes as isize
    };
    Derived {
        generation,
        shifts: [0, 1].map(|side| offset(side, buffers[side].address)),
        reaches: [0, 1].map(reach),
        maps: buffers.map(|buffer| buffer.map.clone().unwrap_or_default()),
    }
}
