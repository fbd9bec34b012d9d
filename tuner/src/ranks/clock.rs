//! A clock that all ranks share, and starting on it together.

use std::fs::File;
use std::os::unix::fs::FileExt;

use collsel::mpi::topology::SimpleCommunicator;
use collsel::mpi::traits::{Communicator as _, Destination, Source};
use collsel::{Communicator, InPlace, op};
use rustix::time::{ClockId, clock_gettime};

use crate::Result;

/// The round trips behind an offset; the quickest counts.
const PINGS: usize = 12;

/// The least, the first and the greatest time from agreeing on a start to the start.
const MIN_LEAD_NS: i64 = 1_000;
const FIRST_LEAD_NS: i64 = 10_000;
const MAX_LEAD_NS: i64 = 5_000_000;

/// This kernel's monotonic clock.
#[inline(always)]
pub(super) fn now_ns() -> i64 {
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}

/// The kernel's count of the time for which this thread could have run, and had no core.
pub(super) struct RunQueue(Option<File>);

impl RunQueue {
    /// Ranks that share cores wait for each other, which is no disturbance.
    pub fn new(oversubscribed: bool) -> Self {
        Self(File::open("/proc/thread-self/schedstat").ok().filter(|_| !oversubscribed))
    }

    /// The time so far; 0 where the kernel keeps no count.
    pub fn waited_ns(&self) -> i64 {
        let read = |file: &File| {
            let mut text = [0; 64];
            let length = file.read_at(&mut text, 0).ok()?;
            str::from_utf8(&text[..length]).ok()?.split(' ').nth(1)?.parse().ok()
        };
        self.0.as_ref().and_then(read).unwrap_or(0)
    }
}

/// How the ranks start a call together.
pub(super) enum Start {
    /// From a barrier: ranks that share cores cannot all spin.
    Barrier,
    /// At a common deadline.
    Deadline(Clock),
}

pub(super) struct Clock {
    /// Whether all ranks read one clock.
    one_host: bool,
    /// Rank 0's time less this rank's.
    offset_ns: i64,
    /// The same on every rank.
    lead_ns: i64,
    /// Whether this rank heard of the last deadline after it had passed.
    was_late: bool,
}

impl Start {
    pub fn new(oversubscribed: bool, one_host: bool) -> Self {
        if oversubscribed {
            return Self::Barrier;
        }
        Self::Deadline(Clock { one_host, offset_ns: 0, lead_ns: FIRST_LEAD_NS, was_late: false })
    }

    /// Estimates the offsets afresh, since clocks drift by microseconds in a second. Rank 0's time
    /// spreads down a binomial tree.
    pub fn synchronise(&mut self, world: &SimpleCommunicator) {
        let Self::Deadline(clock @ Clock { one_host: false, .. }) = self else { return };
        let rank = world.rank();
        let first_stride = rank.checked_ilog2().map_or(1, |bit| 2 << bit);
        if rank > 0 {
            let parent = world.process_at_rank(rank - first_stride / 2);
            clock.offset_ns = offset_ns((0..PINGS).map(|_| {
                let sent_ns = now_ns();
                parent.send(&0u8);
                (sent_ns, parent.receive::<i64>().0, now_ns())
            }));
        }
        let strides = std::iter::successors(Some(first_stride), |stride| stride.checked_mul(2));
        for stride in strides.take_while(|&stride| stride < world.size() - rank) {
            let child = world.process_at_rank(rank + stride);
            for _ in 0..PINGS {
                child.receive::<u8>();
                child.send(&(now_ns() + clock.offset_ns));
            }
        }
    }

    /// Returns on all ranks at once, with the time on this rank's clock.
    #[inline]
    pub fn wait(&mut self, control: &Communicator) -> Result<i64> {
        let Self::Deadline(clock) = self else {
            control.barrier()?;
            return Ok(now_ns());
        };
        let mut latest = [now_ns() + clock.offset_ns, clock.was_late.into()];
        control.allreduce(InPlace, &mut latest, op::Max)?;
        clock.lead_ns = next_lead_ns(clock.lead_ns, latest[1] != 0);
        let mut time_ns = now_ns();
        // The last arrival lies in the past, whatever a wrong offset says.
        let deadline_ns = (latest[0] - clock.offset_ns).min(time_ns) + clock.lead_ns;
        clock.was_late = time_ns > deadline_ns;
        while time_ns < deadline_ns {
            time_ns = now_ns();
        }
        Ok(time_ns)
    }
}

/// Another clock's time less ours, from round trips: sent, the other's reading, received.
fn offset_ns(trips: impl Iterator<Item = (i64, i64, i64)>) -> i64 {
    let quickest = trips.min_by_key(|(sent, _, received)| received - sent);
    quickest.map_or(0, |(sent, theirs, received)| theirs - sent.midpoint(received))
}

/// Settles where about one start in a hundred is missed, which no median notices.
fn next_lead_ns(lead_ns: i64, missed: bool) -> i64 {
    if missed { lead_ns * 3 / 2 } else { lead_ns - lead_ns / 256 }.clamp(MIN_LEAD_NS, MAX_LEAD_NS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quickest_trip_gives_the_offset() {
        let trips = [(0, 5900, 1000), (2000, 7010, 2020), (3000, 8010, 3500)];
        assert_eq!(offset_ns(trips.into_iter()), 5000);
    }

    #[test]
    fn the_lead_follows_the_network() {
        for needed_ns in [2_000, 300_000] {
            let step = |&lead_ns: &i64| Some(next_lead_ns(lead_ns, lead_ns < needed_ns));
            let leads = std::iter::successors(Some(FIRST_LEAD_NS), step).skip(500).take(1000);
            assert!(leads.clone().filter(|&lead_ns| lead_ns < needed_ns).count() < 20);
            assert!(leads.max().unwrap() < 2 * needed_ns);
        }
    }
}
