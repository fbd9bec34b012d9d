//! Follows who is known to have entered a barrier.
//!
//! News travels only from a sender to its receivers, since a send may be buffered.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::{Fault, FaultKind};
use crate::Rank;
use crate::schedule::{Event, Step};
use crate::walk::{At, Walk};

pub(super) struct Arrivals {
    ranks: usize,
    /// By runner: the ranks that it knows to have entered.
    known: Vec<News>,
    /// By runner: what it will know when its round ends.
    incoming: Vec<News>,
    signals: FxHashMap<(Rank, Event), VecDeque<News>>,
}

/// For each rank, whether it has entered.
type News = Vec<bool>;

impl Arrivals {
    pub fn new(walk: &Walk, ranks: usize) -> Self {
        let known: Vec<_> = walk.ranks().map(|rank| only(rank, ranks)).collect();
        Self { ranks, incoming: known.clone(), known, signals: FxHashMap::default() }
    }

    pub fn step(&mut self, at: &At, message: Option<(&At, &[At])>) {
        let known = &mut self.known[at.runner];
        match *at.step {
            Step::Wait => learn(known, &self.incoming[at.runner]),
            Step::Signal(event) => {
                self.signals.entry((at.rank, event)).or_default().push_back(known.clone());
            }
            Step::Await(event) => {
                let signal = self.signals.get_mut(&(at.rank, event)).and_then(VecDeque::pop_front);
                learn(known, &signal.expect("the walk saw a signal"));
            }
            _ => {}
        }
        // The sender is still in the round of its send, so it knows what it knew then.
        if let Some((send, receives)) = message {
            for receive in receives {
                learn(&mut self.incoming[receive.runner], &self.known[send.runner]);
            }
        }
    }

    pub fn check(&self, walk: &Walk) -> Result<(), Fault> {
        let mut by_rank: Vec<_> = (0..self.ranks).map(|rank| only(rank, self.ranks)).collect();
        for (rank, known) in walk.ranks().zip(&self.known) {
            learn(&mut by_rank[rank], known);
        }
        for (rank, known) in by_rank.iter().enumerate() {
            if let Some(late) = known.iter().position(|entered| !entered) {
                let detail = format!("may leave the barrier before rank {late} has entered");
                return Err(FaultKind::EarlyExit.of(rank, detail));
            }
        }
        Ok(())
    }
}

fn only(rank: Rank, ranks: usize) -> News {
    (0..ranks).map(|other| other == rank).collect()
}

fn learn(known: &mut News, news: &News) {
    known.iter_mut().zip(news).for_each(|(known, news)| *known |= news);
}
