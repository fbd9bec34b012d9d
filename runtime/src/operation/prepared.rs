//! An operation that is ready to be posted.

use collsel_algorithms::{Algorithm, Extent, Problem};
use smallvec::SmallVec;

use super::implied::Implied;
use super::key::{Key, Words};
use crate::executor::{Bindings, Plan, Terms};

/// An operation with its algorithm chosen and its schedule lowered. It can be posted many times.
#[derive(Clone)]
pub struct Prepared {
    pub(super) words: Words,
    pub(super) blocks: SmallVec<[usize; 8]>,
    pub(super) method: Method,
    pub(super) problem: Problem,
    /// Its size in a trace.
    pub size_bytes: usize,
    pub(super) algorithm: Algorithm,
    pub(super) terms: Terms,
    /// For a call that is found by its signature.
    pub(super) implied: Implied,
    /// For a [template](super::template) that can serve calls.
    pub(super) bindings: Option<Bindings>,
}

// SAFETY: the reduction of `implied` is used only if it points at a constant, or at what that holds.
unsafe impl Send for Prepared {}
// SAFETY: as above.
unsafe impl Sync for Prepared {}

/// How a prepared operation is run.
#[derive(Clone)]
#[repr(u8)]
pub(super) enum Method {
    /// For a call from Rust, the plan moves the blocks that are too long for the library.
    Native(Option<Box<Plan>>),
    /// No rank has data. Libraries let a rank skip such a call, and programs do.
    Nothing,
    Direct(Plan),
    /// The plan exchanges counts inside the node. The call's own plan depends on them.
    AfterCountExchange(Plan),
}

impl Prepared {
    /// Whether this was prepared for `key`.
    #[inline(always)]
    pub(super) fn serves(&self, key: &Key<'_>) -> bool {
        // Word by word: a wider load of words that were just stored would stall.
        self.words.iter().zip(&key.words).all(|(a, b)| a == b)
            && (key.blocks.is_empty() || self.blocks.iter().eq(key.blocks))
    }

    #[inline]
    pub fn is_native(&self) -> bool {
        matches!(self.method, Method::Native(_))
    }

    /// About how much memory it holds.
    pub(super) fn bytes(&self) -> usize {
        let plan_bytes = match &self.method {
            Method::Native(rest) => rest.as_ref().map_or(0, |plan| plan.bytes()),
            Method::Nothing => 0,
            Method::Direct(plan) | Method::AfterCountExchange(plan) => plan.bytes(),
        };
        let problem_bytes = match &self.problem.extent {
            Extent::Even(_) => 0,
            Extent::Varying { send, recv, .. } => size_of_val(&**send) + size_of_val(&**recv),
        };
        let derived_bytes = self.implied.derived.as_ref().map_or(0, |it| it.bytes());
        size_of::<Self>() + plan_bytes + problem_bytes + derived_bytes + size_of_val(&*self.blocks)
    }

    #[cfg(test)]
    pub(super) fn native_for(key: &Key<'_>) -> Self {
        let barrier = collsel_algorithms::Collective::Barrier;
        Self {
            words: key.words,
            blocks: key.blocks.into(),
            method: Method::Native(None),
            problem: Problem::even(barrier, 0),
            size_bytes: 0,
            algorithm: Algorithm::native(barrier),
            terms: Terms::default(),
            implied: Implied {
                reduction: crate::op::Reduction::NONE,
                lengths: [0; 2],
                derived: None,
            },
            bindings: None,
        }
    }
}
