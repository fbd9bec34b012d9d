//! Context ids, and how the members of a new communicator agree on one.
//!
//! The members reduce their masks of free ids, pick the same id from the result, claim it, and
//! vote on whether every claim held. No lock is held while a rank that has not made the call yet
//! is waited for, so agreements may start in any order.
//!
//! When two agreements want one id, the senior waits for the junior's vote and the junior votes
//! no. Waits lead only from senior to junior, so they form no cycle; a failed try adds seniority,
//! so nobody starves.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::conjunction::{Carrier, Conjunction};
use super::{Job, Progress, Resources};
use crate::tag::Context;
use crate::{Error, Result};

/// The state of every context id on this rank.
pub struct Contexts {
    /// For each id, how many communicators and jobs use it.
    users: Box<[u32]>,
    claims: FxHashMap<Context, Seniority>,
}

/// An agreement's failed tries, and then a random number that its first member drew.
type Seniority = (usize, u64);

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
    carrier: Carrier,
    is_first_member: bool,
    seniority: Seniority,
    stage: Stage,
    outcome: Outcome,
}

enum Stage {
    Start,
    /// The masks, followed by the random number.
    Masks(Conjunction),
    Claim(Context),
    Vote {
        context: Context,
        claimed: bool,
        votes: Conjunction,
    },
}

impl Agreement {
    pub fn new(carrier: Carrier, is_first_member: bool, outcome: Outcome) -> Self {
        Self { carrier, is_first_member, seniority: (0, 0), stage: Stage::Start, outcome }
    }

    fn finish(&self, outcome: Result<Context>) -> Progress {
        self.outcome.get_or_init(|| outcome);
        Progress::Done
    }
}

impl Job for Agreement {
    fn poll(&mut self, Resources { wires, contexts, .. }: &mut Resources) -> Progress {
        if let Stage::Masks(round) | Stage::Vote { votes: round, .. } = &mut self.stage {
            match round.step(wires) {
                Progress::Done => {}
                unfinished => return unfinished,
            }
        }
        self.stage = match &self.stage {
            Stage::Start => {
                // Not the thread's generator, which a program may have seeded alike on all ranks.
                let random =
                    if self.is_first_member { RandomState::new().hash_one(()) } else { u64::MAX };
                let bits = [contexts.free_mask(), random.to_ne_bytes().into()].concat();
                Stage::Masks(Conjunction::start(bits, &self.carrier, wires))
            }
            Stage::Masks(masks) => {
                let (mask, random) = masks.bits.split_last_chunk().expect("a random number");
                self.seniority.1 = u64::from_ne_bytes(*random);
                // Agreements that run together start their search far apart.
                let (count, start) =
                    (contexts.users.len(), self.seniority.1 as usize % contexts.users.len());
                match (start..count).chain(0..start).find(|id| mask[id / 8] >> (id % 8) & 1 != 0) {
                    Some(context) => Stage::Claim(context),
                    None => return self.finish(Err(Error::ContextsExhausted(count))),
                }
            }
            &Stage::Claim(context) => {
                let Some(claimed) = contexts.claim(context, self.seniority) else {
                    return Progress::Idle;
                };
                let votes = Conjunction::start(vec![claimed.into()], &self.carrier, wires);
                Stage::Vote { context, claimed, votes }
            }
            &Stage::Vote { context, claimed, ref votes } => {
                if claimed {
                    contexts.claims.remove(&context);
                }
                if votes.bits == [1] {
                    contexts.hold(context);
                    return self.finish(Ok(context));
                }
                self.seniority.0 += 1;
                Stage::Start
            }
        };
        Progress::Moved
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
