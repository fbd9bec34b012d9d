//! Which peers hold packets that are to come back, so that nobody has to look at all of them.

use std::collections::VecDeque;

/// The holders, in the order in which to ask them. Some may have read them all already.
pub struct Holders {
    order: VecDeque<usize>,
    is_listed: Box<[bool]>,
    /// Whether a search for a packet has failed since the last fragment was sent.
    pub is_searched: bool,
}

impl Holders {
    pub fn new(ranks: usize) -> Self {
        let (order, is_listed) = (VecDeque::with_capacity(ranks), vec![false; ranks].into());
        Self { order, is_listed, is_searched: false }
    }

    /// Puts `peer` last, unless it is listed.
    pub fn add(&mut self, peer: usize) {
        if !std::mem::replace(&mut self.is_listed[peer], true) {
            self.order.push_back(peer);
        }
    }

    pub fn take_oldest(&mut self) -> Option<usize> {
        self.order.pop_front().inspect(|&peer| self.is_listed[peer] = false)
    }
}
