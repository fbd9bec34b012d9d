//! Runs a call in MPI's terms: as the last one like it if that is known, and described in full otherwise.

use std::ptr::{from_ref, null, null_mut};
use std::sync::atomic::Ordering::Acquire;
use std::time::Instant;

use collsel_algorithms::Form;

use super::admission::Admission;
use super::buffer::{Buffer, Reader};
use super::reducer::Reducer;
use super::signature::Arrays;
use super::{AbiCall, Data, Memory, Reason, with_stack};
use crate::Result;
use crate::executor::Operands;
use crate::operation::{
    Call, Derived, Description, Endpoint, Origin, Ran, Signature, TYPE_GENERATION, overlapping,
};

/// Why a call is the MPI library's to make, and its size for a trace.
pub type PassedOn = (Reason, usize);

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
            // SAFETY: the same contract.
            _ if call.collective.has_private_counts() => unsafe {
                { call }.count_in_native(endpoint)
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
        if let Some(passed_on) = outcome {
            call.pass_on(endpoint, Form::Blocking, passed_on, library);
        }
        Ok(())
    }

    /// Leaves a call to the library without describing it, if the ranks have settled on that.
    #[inline(always)]
    unsafe fn count_in_native(self, endpoint: &Endpoint) -> Ran {
        let (rank, ranks) = (endpoint.group.rank, endpoint.group.members.len());
        // SAFETY: the caller vouches for the arrays.
        let longest_bytes = move || unsafe {
            self.longest_plain_bytes(rank, ranks).inspect(|_| {
                let empty = Buffer::default;
                debug_assert!(self.describe(endpoint, &mut empty(), &mut empty()).is_some());
            })
        };
        endpoint
            .count_in_native(self.collective, longest_bytes)
            .map_or(Ran::Unknown, Ran::ForTheLibrary)
    }

    /// Has the `library` make the call, and traces that.
    #[inline(always)]
    pub(super) fn pass_on(
        &self,
        endpoint: &Endpoint,
        form: Form,
        (reason, bytes): PassedOn,
        library: impl FnOnce(Reason),
    ) {
        let (collective, started) =
            (self.collective, endpoint.runtime.trace.is_some().then(Instant::now));
        library(reason);
        matches!(reason, Reason::Chosen).then(|| endpoint.last_bytes.set(bytes));
        if let Some(started) = started {
            endpoint.trace_native(collective, form, bytes, started.elapsed());
        }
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
                && let ran @ (Ran::Done | Ran::ForTheLibrary(_)) = endpoint.run_known_arrays(
                    self.collective,
                    (signature, &arrays),
                    self.addresses(),
                )
            {
                return Ok(passed_on(ran));
            }
            let Some(reducer) = self.describe(endpoint, input, output) else {
                return Ok(Some((Reason::Invalid, 0)));
            };
            if tangles([input, output]) != [false; 2] {
                return { *self }.run_operation(endpoint, Memory::Host);
            }
            let (direct, alias) = self.keys(signature, [input, output], &reducer);
            let maps = (input.map.is_some() || output.map.is_some())
                .then(|| [&input.map, &output.map].map(|map| map.clone().unwrap_or_default()));
            self.trim(endpoint, input, output);
            let mut call = self.call(endpoint, [input, output], &reducer, direct);
            call.operands.maps = maps.as_ref().map_or(null(), from_ref);
            if let Some(signature) = &alias {
                let (this, buffers, reducer) = (*self, [&*input, &*output], &reducer);
                let derived = move || this.derived(buffers, reducer, generation).into();
                endpoint.remember(&{ call }, (signature, &arrays), derived)?;
            }
            match varies {
                true => endpoint.prepare_and_run_inline(&call),
                false => endpoint.prepare_and_run(&{ call }),
            }
            .map(passed_on)
        }
    }

    #[inline(always)]
    pub(super) fn addresses(&self) -> [*mut u8; 2] {
        let start = |data: Option<Data>| data.map_or(null_mut(), |data| data.address.cast());
        [start(self.input), start(self.output)]
    }

    /// The `signature` as the key of the call's plan, if it says all that the call depends on; or
    /// else as that of an alias, if it will go on meaning the same.
    #[inline(always)]
    pub(super) fn keys(
        &self,
        signature: Option<Signature>,
        [input, output]: [&Buffer; 2],
        reducer: &Reducer,
    ) -> (Option<Signature>, Option<Signature>) {
        match self.has_predefined_types() && reducer.library.is_none() {
            true => (signature, None),
            false => {
                (None, signature.filter(|_| !(input.has_passing_type || output.has_passing_type)))
            }
        }
    }

    /// MPI does not allow room for more than is sent, but libraries do. No other rank knows of that
    /// room, so no choice depends on it.
    #[inline(always)]
    fn takes_less(&self, output: &Buffer) -> bool {
        self.collective.has_private_counts() && output.map.is_none()
    }

    /// Takes such room from this rank's own block.
    #[inline(always)]
    pub(super) fn trim(&self, endpoint: &Endpoint, input: &Buffer, output: &mut Buffer) {
        if self.takes_less(output) && self.input.is_some() {
            output.limit_block(endpoint.group.rank, input.block_bytes(endpoint.group.rank));
        }
    }

    /// The call of these buffers, which lacks only their maps.
    #[inline(always)]
    pub(super) fn call<'a>(
        &self,
        endpoint: &Endpoint,
        [input, output]: [&'a Buffer; 2],
        reducer: &Reducer,
        signature: Option<Signature>,
    ) -> Call<'a> {
        let sent = if self.input.is_some() { &input.ranges } else { &output.ranges };
        let typed = [input.map.is_some(), output.map.is_some()];
        Call {
            description: Description {
                collective: self.collective,
                root: self.root as usize,
                rank: endpoint.group.rank,
                size: endpoint.group.members.len(),
                unit_bytes: 1,
                unit: "bytes",
                element_bytes: reducer.element_bytes,
                input: self.input.map(|_| input.bytes),
                output: self.output.map(|_| output.bytes),
                blocks: [sent, &output.ranges],
            },
            operands: Operands::plain(input.address, output.address, reducer.reduction),
            origin: Origin::Abi { typed, takes_less: self.takes_less(output), signature },
        }
    }

    /// Makes empty buffers stand for the call's, and gives its reducer, unless an argument is invalid.
    #[inline(always)]
    pub(super) unsafe fn describe(
        &self,
        endpoint: &Endpoint,
        input: &mut Buffer,
        output: &mut Buffer,
    ) -> Option<Reducer> {
        let (rank, ranks) = (endpoint.group.rank, endpoint.group.members.len());
        let admission = Admission::new(endpoint.runtime.alone());
        let reader =
            |is_output| Reader { rank, ranks, admission, side: (self.collective, is_output) };
        self.is_well_formed(rank, ranks).then_some(())?;
        // SAFETY: the caller vouches for the handles and arrays.
        unsafe {
            if let Some(data) = &self.input {
                input.describe(data, &reader(false))?;
            }
            if let Some(data) = &self.output {
                output.describe(data, &reader(true))?;
            }
            self.reducer(rank, admission)
        }
    }

    /// The `buffers`, relative to the call's addresses for them.
    pub(super) fn derived(
        &self,
        buffers: [&Buffer; 2],
        reducer: &Reducer,
        generation: u64,
    ) -> Derived {
        let addresses = self.addresses();
        let offset =
            |side: usize, to: *mut u8| to.addr().wrapping_sub(addresses[side].addr()) as isize;
        let reach = |side: usize| {
            let (lowest, bytes) = buffers[side].reach();
            offset(side, lowest)..offset(side, lowest) + bytes as isize
        };
        Derived {
            generation,
            shifts: [0, 1].map(|side| offset(side, buffers[side].address)),
            reaches: [0, 1].map(reach),
            maps: buffers.map(|buffer| buffer.map.clone().unwrap_or_default()),
            reduction: reducer.library.clone(),
        }
    }
}

/// Whether the input lies in the output, and whether blocks of the output overlap. MPI forbids both,
/// but libraries let them pass and programs do them.
#[inline(always)]
pub fn tangles([input, output]: [&Buffer; 2]) -> [bool; 2] {
    [input.overlaps(output), overlapping(&output.ranges).is_some()]
}

#[inline(always)]
fn passed_on(ran: Ran) -> Option<PassedOn> {
    if let Ran::ForTheLibrary(bytes) = ran { Some((Reason::Chosen, bytes)) } else { None }
}
