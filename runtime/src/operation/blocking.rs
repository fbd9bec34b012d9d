//! The ways from a blocking call to its operation: by what it is known by, or by its description.

use std::sync::Arc;

use collsel_algorithms::Collective;

use super::cache::Cache;
use super::implied::{Derived, Implied, are_usable};
use super::key::{Call, Key, Signature, Words};
use super::{Endpoint, Prepared};
use crate::Result;
use crate::executor::Operands;
use crate::progress::Guard;

/// What became of a call in MPI's terms.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ran {
    Done,
    /// The rules chose `native`, which is the caller's to call. This is the size that they went by.
    ForTheLibrary(usize),
    /// Nothing: it has to be described in full.
    Unknown,
}

impl Endpoint {
    /// Runs a call from Rust to its end. While nothing else is in flight, one that was prepared
    /// before allocates nothing, unless its algorithm has to exchange counts.
    ///
    /// # Safety
    /// The operands are as the call describes them, and stay so until this returns.
    #[inline(always)]
    pub unsafe fn run(&self, call: Call<'_>) -> Result<()> {
        // SAFETY: the same contract.
        unsafe {
            if self.is_steered() { self.run_steered(&{ call }) } else { self.run_unsteered(call) }
        }
    }

    #[inline(never)]
    unsafe fn run_steered(&self, call: &Call<'_>) -> Result<()> {
        // SAFETY: the same contract.
        self.steer(call.description.collective, |_| unsafe { self.run_unsteered(*call) })
    }

    #[inline(always)]
    unsafe fn run_unsteered(&self, call: Call<'_>) -> Result<()> {
        let (words, is_even) =
            (call.words(self.cache_id.get()), !call.description.collective.varies());
        // SAFETY: the same contract.
        unsafe {
            if !is_even || self.run_even(&words, &{ call.operands }) != Ran::Done {
                self.prepare_and_run(&{ call })?;
            }
        }
        // Another rank may have started this call without blocking.
        self.tag.set(self.tag.get().next());
        Ok(())
    }

    /// Runs any call to its end, unless it is the library's.
    ///
    /// # Safety
    /// As for [`Self::run`].
    #[inline(never)]
    pub unsafe fn prepare_and_run(&self, call: &Call<'_>) -> Result<Ran> {
        // SAFETY: the same contract.
        unsafe { self.prepare_and_run_inline(call) }
    }

    /// The same, for a caller that knows its collective and has blocks to check in every call.
    ///
    /// # Safety
    /// As for [`Self::run`].
    #[inline(always)]
    pub unsafe fn prepare_and_run_inline(&self, call: &Call<'_>) -> Result<Ran> {
        self.size_up(call)?;
        let mut guard = self.runtime.driver.acquire()?;
        let (engine, cache) = guard.split();
        let prepared = self.look_up(call, cache, &engine.resources.transports)?;
        if prepared.is_native() && call.is_abi() {
            return Ok(Ran::ForTheLibrary(prepared.size_bytes));
        }
        let prepared = std::ptr::from_ref(prepared);
        // SAFETY: it was prepared for a call like this one, and stays in the cache while that is held.
        unsafe { self.execute_outlined(guard, prepared, &{ call.operands }) };
        Ok(Ran::Done)
    }

    /// Runs an operation to its end.
    ///
    /// # Safety
    /// It was prepared for the call of `operands`, which stay valid until this returns.
    pub unsafe fn run_prepared(&self, prepared: &Arc<Prepared>, operands: &Operands) -> Result<()> {
        // SAFETY: the same contract.
        unsafe { self.execute_outlined(self.runtime.driver.acquire()?, prepared, operands) };
        Ok(())
    }

    /// Runs a call that is like an earlier one, if its buffers can be used as that one's were.
    ///
    /// # Safety
    /// The buffers are as the signature says, and stay so until this returns.
    #[inline(always)]
    pub unsafe fn run_known(&self, signature: &Signature, buffers: [*mut u8; 2]) -> Ran {
        // SAFETY: the same contract.
        unsafe { self.run_by_key(&Key::even(signature.words(self.cache_id.get())), buffers) }
    }

    /// The same, for a call whose `arrays` belong to its signature.
    ///
    /// # Safety
    /// As for [`Self::run_known`].
    #[inline(never)]
    pub unsafe fn run_known_arrays(
        &self,
        collective: Collective,
        (signature, arrays): (&Signature, &[usize]),
        buffers: [*mut u8; 2],
    ) -> Ran {
        let key = Key { words: signature.words(self.id_for(collective)), blocks: arrays };
        // SAFETY: the same contract, and an entry stays while the engine is held.
        unsafe {
            let Some(sizing) = self.sizing(collective) else {
                return self.run_by_key(&key, buffers);
            };
            let found = self.find(&key).filter(|_| !sizing.get().is_due());
            let Some(bytes) = found.map(|(_held, it)| Arc::as_ref(&*it).size_bytes) else {
                return Ran::Unknown;
            };
            let ran = self.run_by_key(&key, buffers);
            sizing.update(|it| if ran == Ran::Unknown { it } else { it.after(bytes) });
            ran
        }
    }

    /// The operation of a call that is like an earlier one, its operands, and what those point at.
    ///
    /// # Safety
    /// The signature's handles are live.
    #[inline]
    pub unsafe fn recall(
        &self,
        signature: &Signature,
        buffers @ [input, output]: [*mut u8; 2],
    ) -> Option<(Arc<Prepared>, Operands, Option<Arc<Derived>>)> {
        let (_held, prepared) = self.find(&Key::even(signature.words(self.cache_id.get())))?;
        // SAFETY: the same contract, and an entry stays while the engine is held.
        unsafe {
            let prepared = &*prepared;
            let Implied { reduction, lengths, ref derived } = prepared.implied;
            let operands = match derived {
                Some(derived) => derived.operands(buffers, reduction)?,
                None if are_usable(buffers, lengths) => Operands::plain(input, output, reduction),
                None => return None,
            };
            Some((prepared.clone(), operands, derived.clone()))
        }
    }
}

/// The safety of these is that of the functions above.
impl Endpoint {
    #[inline(never)]
    unsafe fn run_even(&self, words: &Words, operands: &Operands) -> Ran {
        let Some((guard, prepared)) = self.find(&Key::even(*words)) else {
            return Ran::Unknown;
        };
        // SAFETY: see above.
        unsafe { self.execute(guard, prepared, operands) };
        Ran::Done
    }

    #[inline(always)]
    unsafe fn run_by_key(&self, key: &Key<'_>, buffers @ [input, output]: [*mut u8; 2]) -> Ran {
        let Some((guard, prepared)) = self.find(key) else { return Ran::Unknown };
        // SAFETY: see above, and `find`.
        unsafe {
            let known: &Prepared = &*prepared;
            let Implied { reduction, lengths, ref derived } = known.implied;
            if let Some(derived) = derived {
                return self.run_derived(guard, prepared, derived, buffers);
            } else if known.is_native() {
                return Ran::ForTheLibrary(known.size_bytes);
            } else if !are_usable(buffers, lengths) {
                return Ran::Unknown;
            }
            self.execute(guard, prepared, &Operands::plain(input, output, reduction));
        }
        Ran::Done
    }

    #[inline(never)]
    unsafe fn run_derived(
        &self,
        guard: Guard<'_, Cache>,
        prepared: *const Arc<Prepared>,
        derived: &Derived,
        buffers: [*mut u8; 2],
    ) -> Ran {
        // SAFETY: see above. What the operands point at lives as long as the operation does.
        unsafe {
            let known: &Prepared = &*prepared;
            let Some(operands) = derived.operands(buffers, known.implied.reduction) else {
                return Ran::Unknown;
            };
            if known.is_native() {
                return Ran::ForTheLibrary(known.size_bytes);
            }
            self.execute_outlined(guard, prepared, &operands);
        }
        Ran::Done
    }

    /// The engine, and an entry that stays in the cache while that is held. An error is left for
    /// [`Self::prepare_and_run`] to report.
    #[inline(always)]
    fn find(&self, key: &Key<'_>) -> Option<(Guard<'_, Cache>, *const Arc<Prepared>)> {
        let mut guard = self.runtime.driver.acquire().ok()?;
        let prepared = std::ptr::from_ref(guard.split().1.find(key)?);
        Some((guard, prepared))
    }
}
