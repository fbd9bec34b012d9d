//! Watches the ranks of a test for failure and deadlock.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Condvar, Mutex, MutexGuard};

use collsel_algorithms::Rank;
use collsel_system::locked;

use super::Post;
use crate::transport::Stall;

/// A rank is stuck after this many fruitless turns since any rank last got anything done. It takes
/// a few turns to get past a message that is in the way. Turns, not time, so load cannot matter.
const STUCK_TURNS: u32 = 64;
/// The same where another thread or a poll function might yet act: about ten seconds.
const OPEN_ENDED_TURNS: u32 = 10_000;

/// What a rank unwinds with when it stops because another has failed.
pub struct Bystander;

/// What the ranks of a test share.
pub struct World {
    post: Mutex<Post>,
    ranks: Mutex<Vec<Status>>,
    stopped: Condvar,
    failed: AtomicBool,
    pub size: usize,
}

#[derive(Clone, Copy, Default)]
struct Status {
    stopped: bool,
    activity: u64,
    idle_turns: u32,
    is_stuck: bool,
}

impl World {
    pub fn new(size: usize) -> Self {
        let ranks = Mutex::new(vec![Status::default(); size]);
        Self { post: Mutex::default(), ranks, stopped: Condvar::new(), failed: false.into(), size }
    }

    pub fn post(&self) -> MutexGuard<'_, Post> {
        locked(&self.post)
    }

    /// Unwinds if another rank has failed.
    pub fn check(&self) {
        if self.failed.load(SeqCst) && !std::thread::panicking() {
            std::panic::resume_unwind(Box::new(Bystander));
        }
    }

    /// Counts a fruitless turn of `rank`, and panics if all ranks are stuck.
    pub fn stalled(&self, rank: Rank, stall: Stall) {
        let mut ranks = self.ranks();
        if std::mem::replace(&mut ranks[rank].activity, stall.activity) != stall.activity {
            restart(&mut ranks);
        }
        let own = &mut ranks[rank];
        own.idle_turns += 1;
        own.is_stuck =
            own.idle_turns > if stall.open_ended { OPEN_ENDED_TURNS } else { STUCK_TURNS };
        if ranks.iter().all(|it| it.stopped || it.is_stuck) && !self.failed.swap(true, SeqCst) {
            panic!(
                "collsel: deadlock: every rank waits for another, or has finished; all ranks must \
                 make the same calls in the same order"
            );
        }
    }

    /// Notes that `rank` will touch no other's memory again.
    pub fn stop(&self, rank: Rank, failed: bool) {
        let mut ranks = self.ranks();
        self.failed.fetch_or(failed, SeqCst);
        restart(&mut ranks);
        ranks[rank].stopped = true;
        self.stopped.notify_all();
    }

    pub fn await_all_stopped(&self) {
        drop(self.stopped.wait_while(self.ranks(), |ranks| ranks.iter().any(|it| !it.stopped)));
    }

    fn ranks(&self) -> MutexGuard<'_, Vec<Status>> {
        locked(&self.ranks)
    }
}

fn restart(ranks: &mut [Status]) {
    ranks.iter_mut().for_each(|it| (it.idle_turns, it.is_stuck) = (0, false));
}
