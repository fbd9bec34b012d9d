//! The time of a call whose ranks arrive when they will: from the last arrival to the last return.
//!
//! Waiting for a late rank is no algorithm's fault, so it is left out. A root that leaves early gains
//! nothing, since the time runs until its receivers are done.

use rustix::time::{ClockId, clock_gettime};

use super::Endpoint;
use crate::Result;
use crate::op::Max;

/// When a rank entered a call and left it, or when the last rank did.
#[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Span {
    pub entry_ns: i64,
    pub exit_ns: i64,
}

/// This rank's spans since the ranks last met.
#[derive(Default)]
pub(super) struct Stopwatch {
    met_ns: i64,
    pub spans: Vec<Span>,
}

impl Span {
    pub fn ns(self) -> i64 {
        self.exit_ns - self.entry_ns
    }
}

impl Stopwatch {
    /// Collective: starts anew.
    pub fn start(&mut self, endpoint: &Endpoint) -> Result<()> {
        self.spans.clear();
        if !endpoint.experiment().one_host {
            self.meet(endpoint)?;
        }
        Ok(())
    }

    /// Collective: each call's span on this rank and over all, on one clock. The stopwatch starts anew.
    ///
    /// Hosts have their own clocks. Those are stretched to agree at the last meeting and at this one,
    /// which leaves an error of about one message's latency.
    pub fn read(&mut self, endpoint: &Endpoint) -> Result<Vec<[Span; 2]>> {
        if !endpoint.experiment().one_host {
            let before_ns = self.met_ns;
            let (common_ns, own_ns) = (self.meet(endpoint)?, (self.met_ns - before_ns).max(1));
            for time_ns in bytemuck::cast_slice_mut::<_, i64>(&mut self.spans) {
                *time_ns = (i128::from(*time_ns - before_ns) * i128::from(common_ns)
                    / i128::from(own_ns)) as i64;
            }
        }
        let mut latest = self.spans.clone();
        endpoint.confer_with(bytemuck::cast_slice_mut::<_, i64>(&mut latest), Max)?;
        Ok(self.spans.drain(..).zip(latest).map(Into::into).collect())
    }

    /// Returns on all ranks at about the same time, with how long ago the last meeting was. Only the
    /// second exchange finds all ranks there.
    fn meet(&mut self, endpoint: &Endpoint) -> Result<i64> {
        let mut since_ns = [0];
        for _ in 0..2 {
            since_ns = [now_ns() - self.met_ns];
            endpoint.confer_with(&mut since_ns, Max)?;
        }
        self.met_ns = now_ns();
        Ok(since_ns[0])
    }
}

/// This kernel's monotonic clock.
#[inline]
pub(super) fn now_ns() -> i64 {
    let time = clock_gettime(ClockId::Monotonic);
    time.tv_sec * 1_000_000_000 + time.tv_nsec
}
