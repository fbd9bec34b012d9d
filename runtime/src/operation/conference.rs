//! How a communicator's ranks settle something between the program's calls.

use collsel_algorithms::{Algorithm, Collective};

use super::key::{Call, Key, Origin};
use super::{Description, Endpoint};
use crate::Result;
use crate::executor::Operands;
use crate::op::{BitAnd, Operation};

/// Sets the keys of these calls apart, as an element's size that none has.
const CONFERENCE: u64 = 1 << 62;

impl Endpoint {
    /// Collective: the bitwise and of every rank's `bits`.
    pub fn confer(&self, bits: &mut [u8]) -> Result<()> {
        self.confer_with(bits, BitAnd)
    }

    /// Collective: an allreduce in place. No profile steers it, and no trace sees it.
    pub fn confer_with<T>(&self, data: &mut [T], op: impl Operation<T>) -> Result<()> {
        let reduction = op.reduction();
        let call = Call {
            description: Description {
                collective: Collective::Allreduce,
                root: 0,
                rank: self.group.rank,
                size: self.group.members.len(),
                unit_bytes: 1,
                unit: "bytes",
                element_bytes: size_of::<T>(),
                input: None,
                output: Some(size_of_val(data)),
                blocks: Default::default(),
            },
            operands: Operands::plain(std::ptr::null(), data.as_mut_ptr().cast(), reduction),
            origin: Origin::Rust,
        };
        let mut key = Key::even(call.words(self.cache_id.get()));
        key.words[4] |= CONFERENCE;
        let mut guard = self.runtime.driver.acquire()?;
        let (engine, cache) = guard.split();
        let prepared = std::ptr::from_ref(cache.find_or(&key, |_| {
            let (algorithm, transports) =
                (Algorithm::fallback(Collective::Allreduce), &engine.resources.transports);
            Ok(self.prepare_problem(&key, &call, call.problem()?, algorithm, transports))
        })?);
        // SAFETY: it was prepared for this call, and stays in the cache while that is held.
        unsafe { self.execute_unobserved(guard, prepared, &call.operands) };
        Ok(())
    }
}
