//! Context ids, and how the members of a new communicator agree on one.
//!
//! The members reduce their masks of free ids, pick the same id from the result, claim it, and
//! vote on whether every claim held. No lock is held while a rank that has not made the call yet
//! is waited for, so agreements may start in any order.
//!
//! When two agreements want one id, the senior waits for the junior's vote and the junior votes
//! no. Waits lead only from senior to junior, so they form no cycle; a failed try adds seniority,
//! so nobody starves.

use std::sync::{Arc, OnceLock};

use collsel_algorithms::{Algorithm, Collective, Problem};
use rustc_hash::FxHashMap;

use super::execution::Frame;
use super::{Arguments, Execution, Job, Plan, Progress, Resources, Wires};
use crate::group::Group;
use crate::op::{BitAnd, Operation};
use crate::tag::{Context, Tag};
use crate::{Error, Result};

/// The state of every context id on this rank.
pub struct Contexts {
    /// For each id, how many communicators and jobs use it.
    users: Box<[u32]>,
    claims: FxHashMap<Context, Seniority>,
}

/// An agreement's failed tries, and then its parent's context, which no other on this rank has.
type Seniority = (usize, Context);

impl Contexts {
    pub fn new(count: usize) -> Self {
        Self { users: vec![0; count].into(), claims: FxHashMap::default() }
    }

    pub fn hold(&mut self, context: Context) {
        self.users[context] += 1;
    }

    pub fn release(&mut self, context: Context) {
        self.users[context] -= 1;
    }

    /// Whether the claim holds, or `None` if the claimant has to wait.
    fn claim(&mut self, context: Context, seniority: Seniority) -> Option<bool> {
        match self.claims.get(&context) {
            _ if self.users[context] > 0 => Some(false),
            Some(other) => (*other > seniority).then_some(false),
            None => Some(self.claims.insert(context, seniority).is_none()),
        }
    }

    fn free_mask(&self) -> Vec<u8> {
        let byte =
            |users: &[u32]| users.iter().rfold(0, |byte, &users| byte << 1 | u8::from(users == 0));
        self.users.chunks(8).map(byte).collect()
    }
}

/// Where an agreement leaves its context, which it holds for the new communicator.
pub type Outcome = Arc<OnceLock<Result<Context>>>;

/// The job that finds a context for a group.
pub struct Agreement {
    group: Arc<Group>,
    parent: Context,
    failed_tries: usize,
    stage: Stage,
    outcome: Outcome,
}

enum Stage {
    Start,
    Masks(Conjunction),
    Claim(Context),
    Vote { context: Context, claimed: bool, votes: Conjunction },
}

impl Agreement {
    pub fn new(group: Arc<Group>, parent: Context, outcome: Outcome) -> Self {
        Self { group, parent, failed_tries: 0, stage: Stage::Start, outcome }
    }

    /// A free id of `mask`. Agreements that run together start their search far apart.
    fn pick(&self, mask: &[u8]) -> Option<Context> {
        let count = mask.len() * 8;
        let start = fastrand::Rng::with_seed((self.failed_tries * count + self.parent) as u64)
            .usize(..count);
        (start..count).chain(0..start).find(|id| mask[id / 8] >> (id % 8) & 1 != 0)
    }

    fn finish(&self, outcome: Result<Context>) -> Progress {
        self.outcome.get_or_init(|| outcome);
        Progress::Done
    }
}

impl Job for Agreement {
    fn poll(&mut self, Resources { wires, contexts, .. }: &mut Resources) -> Progress {
        let tag = Tag::agreement(self.parent);
        if let Stage::Masks(round) | Stage::Vote { votes: round, .. } = &mut self.stage {
            match round.step(wires) {
                Progress::Done => {}
                unfinished => return unfinished,
            }
        }
        self.stage = match &self.stage {
            Stage::Start => {
                Stage::Masks(Conjunction::new(contexts.free_mask(), &self.group, tag, wires))
            }
            Stage::Masks(masks) => match self.pick(&masks.bits) {
                Some(context) => Stage::Claim(context),
                None => return self.finish(Err(Error::ContextsExhausted(contexts.users.len()))),
            },
            &Stage::Claim(context) => {
                let Some(claimed) = contexts.claim(context, (self.failed_tries, self.parent))
                else {
                    return Progress::Idle;
                };
                Stage::Vote {
                    context,
                    claimed,
                    votes: Conjunction::new(vec![claimed.into()], &self.group, tag, wires),
                }
            }
            &Stage::Vote { context, claimed, ref votes } => {
                if claimed {
                    contexts.claims.remove(&context);
                }
                if votes.bits == [1] {
                    contexts.hold(context);
                    return self.finish(Ok(context));
                }
                self.failed_tries += 1;
                Stage::Start
            }
        };
        Progress::Moved
    }
}

/// A nonblocking allreduce with bitwise and, which no profile can steer.
struct Conjunction {
    bits: Vec<u8>,
    plan: Plan,
    execution: Execution,
    frame: Frame,
}

// SAFETY: the frame points only into the value's own heap memory, and at a constant.
unsafe impl Send for Conjunction {}

impl Conjunction {
    fn new(mut bits: Vec<u8>, group: &Group, tag: Tag, wires: &Wires) -> Self {
        let problem =
            Problem { in_place: true, ..Problem::even(Collective::Allreduce, bits.len()) };
        let plan = Plan::of(&Algorithm::fallback(Collective::Allreduce), &problem, group, wires);
        let reduction = Operation::<u8>::reduction(&BitAnd);
        let arguments =
            Arguments::new(problem, group.rank, std::ptr::null(), bits.as_mut_ptr(), reduction);
        let mut execution = Execution::default();
        let frame = execution.begin(&plan, &arguments, tag);
        Self { bits, plan, execution, frame }
    }

    fn step(&mut self, wires: &mut Wires) -> Progress {
        // SAFETY: `new` began the frame for this plan, on bits that live as long as it does.
        unsafe { self.execution.step(&self.plan, &self.frame, wires) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_senior_claim_waits_and_a_junior_one_fails() {
        let mut contexts = Contexts::new(16);
        contexts.hold(1);
        assert_eq!(contexts.claim(1, (9, 0)), Some(false));
        assert_eq!(contexts.claim(2, (0, 5)), Some(true));
        assert_eq!(contexts.claim(2, (0, 4)), Some(false));
        assert_eq!(contexts.claim(2, (1, 4)), None);
        assert_eq!(contexts.free_mask(), [0b1111_1101, 0xff], "a claimed id may yet be free");
    }
}
