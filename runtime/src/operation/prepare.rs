//! Which algorithm a call gets, and its plan.

use std::ops::Range;
use std::sync::Arc;

use collsel_algorithms::{Algorithm, Collective, CountExchange, Problem, Situation};
use collsel_profiles::Choice;
use smallvec::SmallVec;

use super::cache::Cache;
use super::check::Lists;
use super::implied::{Derived, Implied};
use super::key::{Call, Key, Origin, Signature};
use super::prepared::Method;
use super::{Endpoint, Prepared};
use crate::Result;
use crate::executor::{Plan, Terms};
use crate::native::{largest_buffer_bytes, too_long};
use crate::op::Reduction;
use crate::team::Group;
use crate::transport::Transports;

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
    /// Checks a call, and gives its operation.
    pub fn prepare(&self, call: &Call<'_>) -> Result<Arc<Prepared>> {
        let mut guard = self.runtime.driver.acquire()?;
        let (engine, cache) = guard.split();
        self.look_up(call, cache, &engine.resources.transports).cloned()
    }

    /// The same, for a caller that keeps the operation. It gets back what it has `kept` if that serves.
    pub fn prepare_to_keep(
        &self,
        call: &Call<'_>,
        kept: Option<&Arc<Prepared>>,
    ) -> Result<Arc<Prepared>> {
        let blocks = exact(call.lists(&mut (0..0))?);
        let key =
            Key { words: call.words(self.id_for(call.description.collective)), blocks: &blocks };
        if let Some(kept) = kept.filter(|kept| kept.serves(&key) && !self.is_steered()) {
            return Ok(kept.clone());
        }
        let mut guard = self.runtime.driver.acquire()?;
        let (engine, cache) = guard.split();
        self.look_up_by(&key, call, cache, &engine.resources.transports).cloned()
    }

    /// If `call` has been made before, lets the next one like it be found by its signature.
    pub fn remember(
        &self,
        call: &Call<'_>,
        (signature, arrays): (&Signature, &[usize]),
        derived: impl FnOnce() -> Arc<Derived>,
    ) -> Result<()> {
        let (cache_id, blocks) =
            (self.id_for(call.description.collective), exact(call.lists(&mut (0..0))?));
        let mut guard = self.runtime.driver.acquire()?;
        let cache = guard.split().1;
        if let Some(known) = cache.find(&Key { words: call.words(cache_id), blocks: &blocks }) {
            let (key, mut alias) =
                (Key { words: signature.words(cache_id), blocks: arrays }, (**known).clone());
            (alias.words, alias.blocks) = (key.words, arrays.into());
            alias.implied.reduction = call.operands.reduction;
            alias.implied.derived = Some(derived());
            cache.replace(&key, alias);
        }
        Ok(())
    }

    /// What a problem from Rust gets.
    pub fn choose_for_rust(&self, problem: &Problem, reduction: &Reduction) -> Result<Choice> {
        let native = self.library_takes(problem, reduction);
        self.choose(problem.collective, problem.bytes(), reduction, native)
    }

    /// Everything that this looks at is the same on every rank.
    fn choose(
        &self,
        collective: Collective,
        size_bytes: usize,
        reduction: &Reduction,
        native: bool,
    ) -> Result<Choice> {
        Ok(self.rules.borrow().table.choose(
            collective,
            size_bytes,
            &self.situation(reduction, native),
        )?)
    }

    fn situation(&self, reduction: &Reduction, native: bool) -> Situation<'_> {
        let (layout, reproducible) = (&self.group.layout, self.parameters().reproducible);
        Situation { layout, operation: reduction.traits, reproducible, native }
    }

    /// Whether a call from Rust can be made on the runtime's own MPI communicator.
    fn library_takes(&self, problem: &Problem, reduction: &Reduction) -> bool {
        let bytes = largest_buffer_bytes(problem, self.group.members.len());
        self.may_call_the_library()
            && (reduction.native.is_some() || !problem.collective.reduces())
            && bytes.is_none_or(|bytes| bytes <= self.runtime.world.parameters.max_message_bytes)
    }

    pub(super) fn may_call_the_library(&self) -> bool {
        self.context == 0 && self.runtime.comms.is_some()
    }

    /// The call's entry in the cache, which is made if there is none.
    #[inline(always)]
    pub(super) fn look_up<'c>(
        &self,
        call: &Call<'_>,
        cache: &'c mut Cache,
        transports: &Transports,
    ) -> Result<&'c Arc<Prepared>> {
        let (words, own) = (call.words(self.id_for(call.description.collective)), &mut (0..0));
        if !call.description.collective.varies() {
            return self.look_up_by(&Key::even(words), &{ *call }, cache, transports);
        }
        let lists = call.lists(own)?;
        match self.bind_template(call, words, lists, cache, transports)?.map(std::ptr::from_ref) {
            // SAFETY: it is borrowed from `cache`, which only the other arm needs again.
            Some(bound) => Ok(unsafe { &*bound }),
            None => self.look_up_exactly(&{ *call }, lists, cache, transports),
        }
    }

    #[inline(never)]
    fn look_up_exactly<'c>(
        &self,
        call: &Call<'_>,
        lists: Lists<'_>,
        cache: &'c mut Cache,
        transports: &Transports,
    ) -> Result<&'c Arc<Prepared>> {
        let key = Key {
            words: call.words(self.id_for(call.description.collective)),
            blocks: &exact(lists),
        };
        self.look_up_by(&key, call, cache, transports)
    }

    #[inline(always)]
    fn look_up_by<'c>(
        &self,
        key: &Key<'_>,
        call: &Call<'_>,
        cache: &'c mut Cache,
        transports: &Transports,
    ) -> Result<&'c Arc<Prepared>> {
        Ok(cache.find_or(key, |cache| self.prepare_anew(key, call, cache, transports))?)
    }

    fn prepare_anew(
        &self,
        key: &Key<'_>,
        call: &Call<'_>,
        cache: &mut Cache,
        transports: &Transports,
    ) -> Result<Prepared> {
        let (problem, reduction) = (call.problem()?, &call.operands.reduction);
        let native = call.is_abi() || self.library_takes(&problem, reduction);
        let algorithm = self.algorithm(call, problem.bytes(), native, cache)?;
        Ok(self.prepare_problem(key, call, problem, algorithm, transports))
    }

    /// A call's algorithm. The rules that it passes over are counted.
    pub(super) fn algorithm(
        &self,
        call: &Call<'_>,
        size_bytes: usize,
        native: bool,
        cache: &mut Cache,
    ) -> Result<Algorithm> {
        let collective = call.description.collective;
        let size_bytes = self.ruling_bytes(collective, size_bytes);
        let (situation, most) =
            (self.situation(&call.operands.reduction, native), self.parameters().max_scratch_bytes);
        if let Some(algorithm) = self
            .steering
            .as_ref()
            .and_then(|it| it.choice(collective, size_bytes, &situation, most))
        {
            return Ok(algorithm);
        }
        let choice = self.choose(collective, size_bytes, &call.operands.reduction, native)?;
        cache.rules_passed_over += choice.passed_over.len() as u64;
        Ok(choice.algorithm)
    }

    pub(super) fn prepare_problem(
        &self,
        key: &Key<'_>,
        call: &Call<'_>,
        problem: Problem,
        algorithm: Algorithm,
        transports: &Transports,
    ) -> Prepared {
        let mut terms = Terms {
            transport: algorithm.transport(),
            element_bytes: problem.element_bytes,
            has_private_counts: problem.collective.has_private_counts(),
            ..Terms::default()
        };
        if let Origin::Abi { typed, takes_less, .. } = call.origin {
            // Where nothing is relayed, each message is one block.
            (terms.typed, terms.takes_less) = (typed, takes_less && !algorithm.relays());
        }
        let group = &*self.group;
        let method = if algorithm.is_native() {
            let limit_bytes = transports.max_message_bytes;
            let rest =
                (!call.is_abi()).then(|| too_long(&problem, group.members.len(), limit_bytes));
            Method::Native(rest.flatten().map(|rest| {
                let linear = Algorithm::parse(problem.collective, "linear").expect("an entry");
                Box::new(plan(&linear, &rest, terms, group, transports))
            }))
        } else if problem.is_known_to_be_empty() {
            Method::Nothing
        } else if algorithm.relays() {
            let schedule = count_exchange(&algorithm, group).schedule();
            let bytes = Terms { element_bytes: 1, ..Terms::default() };
            Method::AfterCountExchange(group.lower(&schedule, bytes, transports))
        } else {
            Method::Direct(plan(&algorithm, &problem, terms, group, transports))
        };
        self.steering.iter().for_each(|steering| steering.note_plan());
        let lengths =
            [call.description.input, call.description.output].map(|length| length.unwrap_or(0));
        Prepared {
            words: key.words,
            blocks: SmallVec::from_slice(key.blocks),
            method,
            size_bytes: problem.bytes(),
            problem,
            algorithm,
            terms,
            implied: Implied { reduction: call.operands.reduction, lengths, derived: None },
            bindings: None,
        }
    }
}

/// The key of exactly these blocks.
fn exact(lists: Lists<'_>) -> SmallVec<[usize; 16]> {
    let mut key = SmallVec::with_capacity(2 * (lists[0].len() + lists[1].len()));
    for list in lists {
        list.iter().for_each(|&Range { start, end }| key.extend_from_slice(&[start, end]));
    }
    key
}
