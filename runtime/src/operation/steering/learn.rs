//! Each rank's part in learning: it runs a class of calls as the communicator's rank 0 has ordered.

use collsel_algorithms::{Algorithm, Collective};
use serde::{Deserialize, Serialize};

use super::learner::Account;
use super::stopwatch::{Span, Stopwatch, now_ns};
use super::{Class, Endpoint, Kind, Steering, without_traps};
use crate::Result;
use crate::op::Max;
use crate::transport::{decode, encode};

/// What is done with the next calls of a class. An algorithm that is `None` is the rules' choice.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Order {
    /// What runs at first, and for how many calls.
    pub standing: Option<String>,
    pub quiet_calls: u64,
    /// Then each of these runs for a block of calls, which are timed.
    pub turns: Vec<Option<String>>,
    pub block_calls: usize,
    /// A block whose first call takes longer than this ends there.
    pub cutoff_ns: Option<i64>,
}

/// Where one class stands on one communicator.
pub(super) struct Trial {
    class: Class,
    order: Order,
    /// The spans of each turn so far, as far as the ranks have conferred on them.
    turns: Vec<Vec<i64>>,
    /// The calls of each turn so far.
    counts: Vec<usize>,
    stopwatch: Stopwatch,
    /// This rank's longest block, over the timed calls.
    longest_bytes: usize,
    /// On rank 0.
    account: Account,
}

impl Order {
    /// After some calls as they are, a look at how long those take.
    pub fn look(standing: Option<String>, quiet_calls: u64) -> Self {
        Self {
            turns: vec![standing.clone()],
            standing,
            quiet_calls,
            block_calls: 3,
            cutoff_ns: None,
        }
    }
}

/// Counts a call. It is all that a call costs while nothing is being timed.
#[inline]
pub(super) fn count(
    endpoint: &Endpoint,
    steering: &Steering,
    (collective, bytes): (Collective, usize),
    span: Span,
) -> Result<()> {
    /// A class with fewer calls than this never has its ranks confer.
    const FIRST_CALLS: u64 = 5;
    let (class, trials) = (
        Class::of(collective, endpoint.ruling_bytes(collective, bytes)),
        &mut *steering.trials.borrow_mut(),
    );
    let index = trials.iter().position(|trial| trial.class == class).unwrap_or_else(|| {
        let (turns, counts, stopwatch, account) = Default::default();
        trials.push(Trial {
            class,
            order: Order::look(None, FIRST_CALLS),
            turns,
            counts,
            stopwatch,
            longest_bytes: 0,
            account,
        });
        trials.len() - 1
    });
    let trial = &mut trials[index];
    if trial.order.quiet_calls > 1 {
        trial.order.quiet_calls -= 1;
        trial.account.calls += 1;
        return Ok(());
    }
    trial.advance(endpoint, steering, bytes, span)?;
    let timed = trials.iter().filter(|trial| trial.order.quiet_calls == 0);
    steering.timed.set(timed.fold(0, |bits, trial| bits | 1 << trial.class.collective as u32));
    Ok(())
}

impl Trial {
    #[inline(never)]
    fn advance(
        &mut self,
        endpoint: &Endpoint,
        steering: &Steering,
        bytes: usize,
        span: Span,
    ) -> Result<()> {
        self.account.calls += 1;
        let Some(calls) = self.counts.last_mut() else {
            self.order.quiet_calls = 0;
            return without_traps(|| {
                self.stopwatch.start(endpoint).and_then(|()| self.next_turn(endpoint, steering))
            });
        };
        *calls += 1;
        let calls = *calls;
        self.stopwatch.spans.push(span);
        self.longest_bytes = self.longest_bytes.max(bytes);
        let cutoff_ns = self.order.cutoff_ns.filter(|_| calls == 1);
        if cutoff_ns.is_none() && calls < self.order.block_calls {
            return Ok(());
        }
        without_traps(|| {
            let is_cut = match cutoff_ns {
                Some(cutoff_ns) => self
                    .confer(endpoint)
                    .map(|()| self.turns[self.turns.len() - 1][0] > cutoff_ns)?,
                None => false,
            };
            if is_cut || calls == self.order.block_calls {
                self.next_turn(endpoint, steering)
            } else {
                Ok(())
            }
        })
    }

    fn next_turn(&mut self, endpoint: &Endpoint, steering: &Steering) -> Result<()> {
        let started_ns = now_ns();
        let name = match self.order.turns.get(self.counts.len()) {
            Some(name) => {
                self.counts.push(0);
                name.clone()
            }
            None => self.next_order(endpoint)?,
        };
        let parse = |name: String| {
            Algorithm::parse(self.class.collective, &name).expect("rank 0 has spelt it")
        };
        endpoint.switch(steering, self.class, name.map(parse).as_ref())?;
        // Before a conference, most of the time goes to waiting for late ranks, as it would in the next call.
        self.account.spent_ns += if self.counts.is_empty() { 0 } else { now_ns() - started_ns };
        Ok(())
    }

    /// Collective: tells rank 0 the times, and takes its next order. Gives what runs until then.
    fn next_order(&mut self, endpoint: &Endpoint) -> Result<Option<String>> {
        self.confer(endpoint)?;
        let (started_ns, mut bytes) = (now_ns(), [self.class.bytes as u64]);
        if self.class.collective.has_private_counts() {
            bytes = [std::mem::take(&mut self.longest_bytes) as u64];
            endpoint.confer_with(&mut bytes, Max)?;
        }
        let (turns, mut text) = (std::mem::take(&mut self.turns), Vec::new());
        self.counts.clear();
        if let (Kind::Learn(learner), 0) = (&endpoint.experiment().kind, endpoint.group.rank) {
            let class = Class::of(self.class.collective, bytes[0] as usize);
            text = encode(&learner.decide(endpoint, class, &mut self.account, &turns));
        }
        let mut length = [text.len() as u64];
        endpoint.confer_with(&mut length, Max)?;
        text.resize(length[0] as usize, 0);
        endpoint.confer_with(&mut text, Max)?;
        self.order = decode(&text);
        self.account.spent_ns += now_ns() - started_ns;
        Ok(self.order.standing.clone())
    }

    /// Collective: adds the calls since the last conference to their turns.
    fn confer(&mut self, endpoint: &Endpoint) -> Result<()> {
        let mut spans = self.stopwatch.read(endpoint)?.into_iter().map(|[_, all]| all.ns().max(1));
        self.turns.resize(self.counts.len(), Vec::new());
        for (turn, &calls) in self.turns.iter_mut().zip(&self.counts) {
            turn.extend(spans.by_ref().take(calls - turn.len()));
        }
        Ok(())
    }
}
