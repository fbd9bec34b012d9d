//! A call in MPI's terms that holds all that it needs, and so can outlast the function that began it.

use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;

use collsel_algorithms::{Collective, Form};

use super::buffer::Buffer;
use super::detached::Detached;
use super::run::{PassedOn, tangles};
use super::{AbiCall, Memory, Reason, with_stack};
use crate::Result;
use crate::executor::Operands;
use crate::operation::{Derived, Endpoint, Prepared, TYPE_GENERATION};
use crate::pmpi::Hold;

/// An operation with its operands.
pub struct AbiOperation {
    pub prepared: Arc<Prepared>,
    pub operands: Operands,
    /// What the operands point at.
    derived: Option<Arc<Derived>>,
    /// Those that stand in for the input and for the output, and whether the call writes the latter.
    copies: Option<Box<([Option<Detached>; 2], bool)>>,
}

// SAFETY: the program lends the buffers to whichever thread moves the call.
unsafe impl Send for AbiOperation {}
// SAFETY: as above, and only one run is in flight at a time.
unsafe impl Sync for AbiOperation {}

/// The safety of these is that of [`AbiCall::run`].
impl AbiCall {
    /// Runs a call whose buffers may have to be copied, or else has the `library` make it.
    pub(crate) unsafe fn run_in(
        &self,
        endpoint: &Endpoint,
        memory: Memory,
        library: impl FnOnce(Reason),
    ) -> Result<()> {
        // SAFETY: see above.
        if let Some(passed_on) = unsafe { self.run_operation(endpoint, memory)? } {
            self.pass_on(endpoint, Form::Blocking, passed_on, library);
        }
        Ok(())
    }

    #[cold]
    pub(super) unsafe fn run_operation(
        &self,
        endpoint: &Endpoint,
        memory: Memory,
    ) -> Result<Option<PassedOn>> {
        // SAFETY: see above.
        with_stack(|| unsafe {
            let operation = match self.operation(endpoint, Form::Blocking, memory)? {
                Ok(operation) => operation,
                Err(passed_on) => return Ok(Some(passed_on)),
            };
            operation.begin();
            endpoint.run_prepared(&operation.prepared, &operation.operands)?;
            operation.end();
            Ok(None)
        })
    }

    /// The call's operation, unless it is the library's to make. Unless the `form` is nonblocking,
    /// this is collective.
    #[inline]
    pub(super) unsafe fn operation(
        &self,
        endpoint: &Endpoint,
        form: Form,
        memory: Memory,
    ) -> Result<Result<AbiOperation, PassedOn>> {
        let call = self.as_seen_by(endpoint.group.rank);
        let signature = call.signature().filter(|_| !call.collective.varies());
        // SAFETY: see above.
        let operation = unsafe {
            let known = signature.filter(|_| memory == Memory::Host);
            match known.and_then(|signature| endpoint.recall(&signature, call.addresses())) {
                Some((prepared, operands, derived)) => {
                    Some(AbiOperation { prepared, operands, derived, copies: None })
                }
                None => with_stack(|| {
                    call.new_operation(endpoint, form, memory, self.writes(endpoint))
                })?,
            }
        };
        Ok(match operation {
            None => Err((Reason::Invalid, 0)),
            Some(it) if it.prepared.is_native() => Err((Reason::Chosen, it.prepared.size_bytes)),
            Some(operation) => Ok(operation),
        })
    }

    /// `None` if an argument is invalid.
    unsafe fn new_operation(
        &self,
        endpoint: &Endpoint,
        form: Form,
        memory: Memory,
        writes: bool,
    ) -> Result<Option<AbiOperation>> {
        let (input, output) = (&mut Buffer::default(), &mut Buffer::default());
        let generation = TYPE_GENERATION.load(Acquire);
        // SAFETY: see above.
        let Some(reducer) = (unsafe { self.describe(endpoint, input, output) }) else {
            return Ok(None);
        };
        let by_library = (memory == Memory::Any).then(|| endpoint.runtime.alone());
        let detaches =
            tangles([input, output]).map(|is_tangled| is_tangled || by_library.is_some());
        let copies = (detaches != [false; 2]).then(|| {
            let detach = |buffer, wanted: bool| wanted.then(|| Detached::new(buffer, by_library));
            Box::new(([detach(input, detaches[0]), detach(output, detaches[1])], writes))
        });
        let signature = self.signature().filter(|_| !self.collective.varies() && copies.is_none());
        let (direct, alias) = self.keys(signature, [input, output], &reducer);
        self.trim(endpoint, input, output);
        let mut call = self.call(endpoint, [input, output], &reducer, direct);
        let derived =
            direct.is_none().then(|| Arc::new(self.derived([input, output], &reducer, generation)));
        if let Some(derived) = &derived {
            call.operands.maps = &derived.maps;
            alias.map_or(Ok(()), |alias| {
                endpoint.remember(&call, (&alias, &[]), || derived.clone())
            })?;
        }
        if form != Form::Nonblocking {
            endpoint.size_up(&call)?;
        }
        let (prepared, operands) = (endpoint.prepare(&call)?, call.operands);
        Ok(Some(AbiOperation { prepared, operands, derived, copies }))
    }

    /// Whether this rank's output is more than a source, which may be a constant.
    fn writes(&self, endpoint: &Endpoint) -> bool {
        match self.collective {
            Collective::Bcast => endpoint.group.rank != self.root as usize,
            Collective::Exscan => endpoint.group.rank != 0,
            _ => true,
        }
    }
}

/// The safety of these is that of the call that it was made for.
impl AbiOperation {
    /// Comes before each run.
    #[inline]
    pub unsafe fn begin(&self) {
        // SAFETY: see above.
        self.copies.iter().flat_map(|it| it.0.iter().flatten()).for_each(|it| unsafe { it.read() });
    }

    /// Comes after each run.
    #[inline]
    pub unsafe fn end(&self) {
        if let Some(([_, Some(output)], true)) = self.copies.as_deref() {
            // SAFETY: see above.
            unsafe { output.write() };
        }
    }

    /// Keeps alive the handles that a run passes to the library. The program has not freed them yet.
    #[inline]
    pub unsafe fn hold(&self) -> Option<Hold> {
        // SAFETY: see above.
        Some(unsafe { self.derived.as_ref()?.reduction.as_ref()?.hold() })
    }
}
