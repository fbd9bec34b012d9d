//! Which algorithm a call gets, and its plan.

use std::ops::Range;
use std::sync::Arc;

use collsel_algorithms::{Algorithm, Collective, CountExchange, Extent, Problem, Situation};
use collsel_profiles::Choice;
use smallvec::SmallVec;

use super::Endpoint;
use super::cache::Cache;
use super::key::{Call, Key, Origin};
use crate::Result;
use crate::executor::{Plan, Terms};
use crate::native::largest_buffer_bytes;
use crate::op::Reduction;
use crate::team::Group;
use crate::transport::Transports;

/// An operation with its algorithm chosen and its schedule lowered. It can be posted many times.
pub struct Prepared {
    words: [u64; 5],
    /// The blocks of the input and then of the output, and how many are the input's.
    blocks: (SmallVec<[Range<usize>; 4]>, usize),
    pub(super) method: Method,
    pub(super) problem: Problem,
    pub(super) algorithm: Algorithm,
    pub(super) terms: Terms,
    /// For a call that is found by its signature: its reduction, and the bytes of its two buffers.
    pub(super) implied: (Reduction, [usize; 2]),
}

// SAFETY: `implied` is used only for predefined reductions, which point at constants.
unsafe impl Send for Prepared {}
// SAFETY: as above.
unsafe impl Sync for Prepared {}

/// How a prepared operation is run.
pub(super) enum Method {
    Native,
    /// It has no data, and takes no tag: libraries let a rank skip such a call, and programs do.
    Nothing,
    Direct(Plan),
    /// The plan exchanges counts inside the node. The call's own plan depends on them.
    AfterCountExchange(Plan),
}

impl Prepared {
    /// Whether this was prepared for `key`.
    #[inline(always)]
    pub(super) fn serves(&self, key: &Key<'_>) -> bool {
        let has = |[input, output]: [&[Range<usize>]; 2]| {
            self.blocks.0.split_at(self.blocks.1) == (input, output)
        };
        // Word by word: a wider load of words that were just stored would stall.
        self.words.iter().zip(&key.words).all(|(a, b)| a == b) && key.blocks.is_none_or(has)
    }

    pub fn is_native(&self) -> bool {
        matches!(self.method, Method::Native)
    }

    /// About how much memory it holds. The problem has the blocks once more.
    pub(super) fn bytes(&self) -> usize {
        let plan_bytes = match &self.method {
            Method::Native | Method::Nothing => 0,
            Method::Direct(plan) | Method::AfterCountExchange(plan) => plan.bytes(),
        };
        let lists = 1 + usize::from(self.problem.collective.varies());
        size_of::<Self>() + plan_bytes + lists * size_of_val(&*self.blocks.0)
    }

    fn keep(blocks: Option<[&[Range<usize>]; 2]>) -> (SmallVec<[Range<usize>; 4]>, usize) {
        let [input, output] = blocks.unwrap_or_default();
        (input.iter().chain(output).cloned().collect(), input.len())
    }

    #[cfg(test)]
    pub(super) fn native_for(key: &Key<'_>) -> Self {
        let barrier = Collective::Barrier;
        Self {
            words: key.words,
            blocks: Self::keep(key.blocks),
            method: Method::Native,
            problem: Problem::even(barrier, 0),
            algorithm: Algorithm::native(barrier),
            terms: Terms::default(),
            implied: (Reduction::NONE, [0; 2]),
        }
    }
}

/// This rank's part in solving `problem` with `algorithm`.
pub(super) fn plan(
    algorithm: &Algorithm,
    problem: &Problem,
    terms: Terms,
    group: &Group,
    transports: &Transports,
) -> Plan {
    group.lower(&algorithm.schedule(&group.layout, group.rank, problem), terms, transports)
}

/// This rank's part in the exchange that comes before an `algorithm` that relays.
pub(super) fn count_exchange<'a>(algorithm: &'a Algorithm, group: &'a Group) -> CountExchange<'a> {
    CountExchange { algorithm, layout: &group.layout, rank: group.rank }
}

impl Endpoint {
    /// Checks a call, and gives its operation: `kept` if that serves, else from the cache if it is there.
    pub fn prepare(&self, call: &Call<'_>, kept: Option<&Arc<Prepared>>) -> Result<Arc<Prepared>> {
        if let Some(kept) = kept.filter(|kept| kept.serves(&call.key(self.cache_id.get()))) {
            return Ok(kept.clone());
        }
        let mut guard = self.runtime.driver.acquire()?;
        let (engine, cache) = guard.split();
        self.look_up(call, cache, &engine.resources.transports)
    }

    /// What a problem gets. Everything that this looks at is the same on every rank.
    pub fn choose(
        &self,
        problem: &Problem,
        reduction: &Reduction,
        origin: Origin,
    ) -> Result<Choice> {
        let (group, runtime) = (&self.group, &self.runtime);
        let fits_an_int = |bytes| bytes <= runtime.world.parameters.max_message_bytes;
        let native = matches!(origin, Origin::Abi { .. })
            || self.context() == Some(0)
                && runtime.comm.is_some()
                && (reduction.native.is_some() || !problem.collective.reduces())
                && largest_buffer_bytes(problem, group.members.len()).is_some_and(fits_an_int);
        let reproducible = self.parameters().reproducible;
        let situation =
            Situation { layout: &group.layout, operation: reduction.traits, reproducible, native };
        Ok(self.rules.borrow().table.choose(problem.collective, problem.bytes(), &situation)?)
    }

    /// A call that is not in the cache yet is checked and prepared.
    pub(super) fn look_up(
        &self,
        call: &Call<'_>,
        cache: &mut Cache,
        transports: &Transports,
    ) -> Result<Arc<Prepared>> {
        let key = call.key(self.cache_id.get());
        if let Some(prepared) = cache.find(&key) {
            return Ok(prepared.clone());
        }
        let (problem, group) = (call.problem()?, &*self.group);
        let algorithm = if self.context().is_some() {
            let choice = self.choose(&problem, &call.operands.reduction, call.origin)?;
            cache.rules_passed_over += choice.passed_over.len() as u64;
            choice.algorithm
        } else {
            Algorithm::native(problem.collective)
        };
        let mut terms = Terms {
            transport: algorithm.transport(),
            element_bytes: problem.element_bytes,
            ..Terms::default()
        };
        if let Origin::Abi { typed, takes_less, .. } = call.origin {
            // Where nothing is relayed, each message is one block.
            (terms.typed, terms.takes_less) = (typed, takes_less && !algorithm.relays());
        }
        let method = if algorithm.is_native() {
            Method::Native
        } else if problem.extent == Extent::Even(0) && problem.collective != Collective::Barrier {
            Method::Nothing
        } else if algorithm.relays() {
            let schedule = count_exchange(&algorithm, group).schedule();
            let bytes = Terms { element_bytes: 1, ..Terms::default() };
            Method::AfterCountExchange(group.lower(&schedule, bytes, transports))
        } else {
            Method::Direct(plan(&algorithm, &problem, terms, group, transports))
        };
        let lengths =
            [call.description.input, call.description.output].map(|length| length.unwrap_or(0));
        let (blocks, implied) = (Prepared::keep(key.blocks), (call.operands.reduction, lengths));
        let prepared = Arc::new(Prepared {
            words: key.words,
            blocks,
            method,
            problem,
            algorithm,
            terms,
            implied,
        });
        cache.insert(&key, prepared.clone());
        Ok(prepared)
    }
}
