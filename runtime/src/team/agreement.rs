//! How the members of a new communicator agree on context ids.
//!
//! The members reduce their masks of free ids, pick the same ids from the result, claim them, and
//! vote on whether every claim held. No lock is held while a rank that has not made the call yet
//! is waited for, so agreements may start in any order.
//!
//! When two agreements want one id, the senior waits for the junior's vote and the junior votes
//! no. Waits lead only from senior to junior, so they form no cycle; a failed try adds seniority,
//! so nobody starves. In a job whose calls all block, no two run together, and none needs the vote.

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, OnceLock};

use super::Group;
use super::mask::MaskReduction;
use crate::progress::{Contexts, Driver, Job, Resources, Seniority};
use crate::transport::{Context, Progress, Tag};
use crate::{Error, Result};

/// One member's part in finding a context. Its caller does the communicating.
pub struct Agreement {
    is_first_member: bool,
    may_have_rivals: bool,
    wanted: usize,
    picked: Vec<Context>,
    seniority: Seniority,
    stage: Stage,
}

#[derive(Clone, Copy)]
enum Stage {
    Start,
    /// The masks, followed by the random number.
    Masks,
    Claim,
    Vote {
        claimed: bool,
    },
}

/// What an agreement needs next.
enum Need {
    /// The bitwise and of these bits and the other members'.
    And(Vec<u8>),
    /// Another try, once some other agreement has moved.
    Time,
    /// Nothing. It holds the contexts, of which there are none after a veto.
    Nothing(Result<Vec<Context>>),
}

impl Agreement {
    /// For up to `wanted` contexts. All members say the same of that, and of whether other
    /// agreements may run meanwhile.
    pub fn new(is_first_member: bool, may_have_rivals: bool, wanted: usize) -> Self {
        let (picked, stage) = (Vec::new(), Stage::Start);
        Self { is_first_member, may_have_rivals, wanted, picked, seniority: (0, 0), stage }
    }

    /// The first bits of a member that will not take part, where there are so many `contexts`.
    pub fn veto(contexts: usize) -> Vec<u8> {
        vec![0; contexts.div_ceil(8) + size_of::<u64>()]
    }

    /// Holds and gives the contexts, or none if a member has vetoed. `and` reduces over the members.
    pub fn reach<C>(
        mut self,
        driver: &Driver<C>,
        and: impl Fn(&mut [u8]) -> Result<()>,
    ) -> Result<Vec<Context>> {
        let mut answer = Vec::new();
        loop {
            let need = self.advance(&answer, &mut driver.acquire()?.resources.contexts);
            match need {
                Need::And(bits) => {
                    answer = bits;
                    and(&mut answer)?;
                }
                Need::Time => std::thread::yield_now(),
                Need::Nothing(contexts) => return contexts,
            }
        }
    }

    /// Goes on with the `answer` to the last [`Need::And`].
    fn advance(&mut self, answer: &[u8], contexts: &mut Contexts) -> Need {
        loop {
            match self.stage {
                Stage::Start => {
                    // Not the thread's generator, which a program may have seeded alike on all ranks.
                    let random = if self.is_first_member {
                        RandomState::new().hash_one(()).max(1)
                    } else {
                        u64::MAX
                    };
                    self.stage = Stage::Masks;
                    return Need::And([contexts.free_mask(), &random.to_ne_bytes()].concat());
                }
                Stage::Masks => {
                    let (mask, random) = answer.split_last_chunk().expect("a random number");
                    self.seniority.1 = u64::from_ne_bytes(*random);
                    // Agreements that run together start their search far apart.
                    let (count, start) =
                        (contexts.count(), self.seniority.1 as usize % contexts.count());
                    let is_free = |id: &Context| mask[id / 8] >> (id % 8) & 1 != 0;
                    let free = (start..count).chain(0..start).filter(is_free);
                    self.picked = free.take(self.wanted).collect();
                    match () {
                        // Only a veto makes the random number 0.
                        () if self.seniority.1 == 0 => return Need::Nothing(Ok(Vec::new())),
                        () if self.picked.is_empty() => {
                            return Need::Nothing(Err(Error::ContextsExhausted(count)));
                        }
                        () if self.may_have_rivals => self.stage = Stage::Claim,
                        () => return self.hold(contexts),
                    }
                }
                Stage::Claim => {
                    let Some(claimed) = contexts.claim(&self.picked, self.seniority) else {
                        return Need::Time;
                    };
                    self.stage = Stage::Vote { claimed };
                    return Need::And(vec![claimed.into()]);
                }
                Stage::Vote { claimed } => {
                    if claimed {
                        contexts.withdraw(&self.picked);
                    }
                    if answer == [1] {
                        return self.hold(contexts);
                    }
                    self.seniority.0 += 1;
                    self.stage = Stage::Start;
                }
            }
        }
    }

    fn hold(&mut self, contexts: &mut Contexts) -> Need {
        self.picked.iter().for_each(|&context| contexts.hold(context));
        Need::Nothing(Ok(std::mem::take(&mut self.picked)))
    }
}

/// Where an [`AgreementJob`] leaves its context.
pub type Outcome = Arc<OnceLock<Result<Context>>>;

/// An agreement among some ranks of a communicator, by a tag of that one.
pub struct AgreementJob {
    agreement: Agreement,
    group: Arc<Group>,
    tag: Tag,
    round: Option<MaskReduction>,
    outcome: Outcome,
}

impl AgreementJob {
    pub fn new(group: Arc<Group>, tag: Tag, may_have_rivals: bool, outcome: Outcome) -> Self {
        Self {
            agreement: Agreement::new(group.rank == 0, may_have_rivals, 1),
            group,
            tag,
            round: None,
            outcome,
        }
    }
}

impl Job for AgreementJob {
    fn stays_on_the_node(&self) -> bool {
        self.group.layout.shape().nodes == 1
    }

    fn poll(&mut self, Resources { transports, contexts, .. }: &mut Resources) -> Progress {
        match self.round.as_mut().map_or(Progress::Done, |round| round.step(transports)) {
            Progress::Done => {}
            unfinished => return unfinished,
        }
        let answer = self.round.take().map(|round| round.bits).unwrap_or_default();
        match self.agreement.advance(&answer, contexts) {
            Need::And(bits) => {
                self.round = Some(MaskReduction::start(bits, &self.group, self.tag, transports));
                Progress::Moved
            }
            Need::Time => Progress::Idle,
            Need::Nothing(outcome) => {
                self.outcome.get_or_init(|| outcome.map(|contexts| contexts[0]));
                Progress::Done
            }
        }
    }
}
