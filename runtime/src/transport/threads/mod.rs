//! The network between threads. A message is copied when its send meets its receive.

mod world;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use collsel_algorithms::Rank;
use rustc_hash::{FxHashMap, FxHashSet};

pub use world::{Bystander, World};

use super::{Message, Network, Stall, Tag, Ticket, mismatch};

/// One rank's end.
pub struct Mailbox {
    pub world: Arc<World>,
    pub rank: Rank,
    pub node: usize,
    /// How many exchanges this rank has joined.
    pub rounds: usize,
}

/// Everything in flight.
#[derive(Default)]
pub struct Post {
    /// By sender, receiver and tag: either sends or receives, oldest first.
    waiting: FxHashMap<(Rank, Rank, u32), VecDeque<End>>,
    done: FxHashSet<Ticket>,
    next_ticket: Ticket,
    /// What each rank has given to each exchange.
    exchanges: Vec<Vec<Option<Vec<u8>>>>,
}

/// A send or a receive.
struct End {
    sends: bool,
    address: usize,
    bytes: usize,
    ticket: Ticket,
}

impl Mailbox {
    /// # Safety
    /// As for [`Network::start`].
    unsafe fn meet(
        &self,
        sends: bool,
        peer: Rank,
        tag: Tag,
        data: *const u8,
        bytes: usize,
    ) -> Ticket {
        let mut post = self.world.post();
        post.next_ticket += 1;
        let own = End { sends, address: data.expose_provenance(), bytes, ticket: post.next_ticket };
        let key = if sends { (self.rank, peer, tag.0) } else { (peer, self.rank, tag.0) };
        let queue = post.waiting.entry(key).or_default();
        if queue.front().is_none_or(|other| other.sends == sends) {
            queue.push_back(own);
            return post.next_ticket;
        }
        let other = queue.pop_front().expect("a front");
        if queue.is_empty() {
            post.waiting.remove(&key);
        }
        if other.bytes != bytes {
            mismatch(peer, bytes);
        }
        let (from, into) = if sends { (&own, &other) } else { (&other, &own) };
        let [from, into] =
            [from, into].map(|end| std::ptr::with_exposed_provenance_mut::<u8>(end.address));
        // SAFETY: both ends have this length, and stay valid until they are done or until every
        // rank has stopped.
        unsafe { std::ptr::copy_nonoverlapping(from, into, bytes) };
        post.done.extend([own.ticket, other.ticket]);
        own.ticket
    }

    /// Collective: every rank's `bytes`.
    fn exchange(&mut self, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        let round = self.rounds;
        self.rounds += 1;
        let mut post = self.world.post();
        if post.exchanges.len() == round {
            post.exchanges.push(vec![None; self.world.size]);
        }
        post.exchanges[round][self.rank] = Some(bytes);
        drop(post);
        loop {
            let post = self.world.post();
            if post.exchanges[round].iter().all(Option::is_some) {
                return post.exchanges[round].iter().flatten().cloned().collect();
            }
            drop(post);
            self.world.check();
            // Counted from the top, so that it differs from the engine's count.
            self.stalled(Stall { activity: !(round as u64), open_ended: false });
            std::thread::sleep(Duration::from_micros(200));
        }
    }
}

impl Network for Mailbox {
    fn rank(&self) -> Rank {
        self.rank
    }

    fn node(&self) -> usize {
        self.node
    }

    fn tag_upper_bound(&self) -> usize {
        i32::MAX as usize
    }

    fn gather(&mut self, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        let all = self.exchange(bytes);
        if self.rank == 0 { all } else { Vec::new() }
    }

    fn share_on_node(&mut self, bytes: Vec<u8>) -> Vec<Vec<u8>> {
        let node = self.node.to_ne_bytes();
        let all = self.exchange([&node[..], &bytes].concat());
        all.iter().filter_map(|it| Some(it.strip_prefix(&node)?.into())).collect()
    }

    fn broadcast(&mut self, bytes: Vec<u8>) -> Vec<u8> {
        self.exchange(bytes).swap_remove(0)
    }

    fn least(&mut self, value: i64) -> i64 {
        let all = self.exchange(value.to_ne_bytes().into());
        all.iter().map(|bytes| bytemuck::pod_read_unaligned(bytes)).fold(value, i64::min)
    }

    // Only calls in MPI's terms have typed buffers, so the bytes here are one run.
    unsafe fn start(&mut self, Message { sends, peer, tag, data, .. }: Message) -> Ticket {
        // SAFETY: the same contract.
        unsafe { self.meet(sends, peer, tag, data.0, data.1.bytes()) }
    }

    fn comms(&self) -> Option<super::Comms> {
        None
    }

    fn test(&mut self, ticket: Ticket) -> bool {
        self.world.post().done.remove(&ticket)
    }

    fn progress(&mut self) {
        self.world.check();
    }

    fn needs_polling(&self) -> bool {
        false
    }

    fn stalled(&mut self, stall: Stall) {
        self.world.stalled(self.rank, stall);
    }

    fn abort(&mut self) {
        self.world.stop(self.rank, true);
        self.world.await_all_stopped();
    }
}
