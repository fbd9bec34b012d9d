//! What `collsel run` says when the program finalises MPI.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use collsel::abi::{handles, on_any_rank};
use collsel::algorithms::Collective;
use collsel_system::say;

use crate::locked;
use crate::passed::Passed;

/// Rank 0's calls and their time, by collective and by who made them.
type Calls = BTreeMap<(Collective, Option<Passed>), (u64, Duration)>;

pub struct Summary {
    pub profile: String,
    /// Present on rank 0, if a table was asked for.
    calls: Option<Mutex<Calls>>,
    saw_a_call: AtomicBool,
    speaks: bool,
    is_disabled: bool,
    began: Instant,
}

impl Summary {
    pub fn new(wants_table: bool, speaks: bool, is_disabled: bool) -> Self {
        let calls = (wants_table && speaks).then(Mutex::default);
        Self {
            profile: "none".into(),
            calls,
            saw_a_call: false.into(),
            speaks,
            is_disabled,
            began: Instant::now(),
        }
    }

    /// Notes that a call begins, and gives the time if it is to be recorded.
    #[inline]
    pub fn start(&self) -> Option<Instant> {
        self.saw_a_call.store(true, Relaxed);
        self.calls.as_ref().map(|_| Instant::now())
    }

    pub fn record(&self, collective: Collective, passed: Option<Passed>, time: Duration) {
        if let Some(calls) = &self.calls {
            let mut calls = locked(calls);
            let passed = if self.is_disabled { Some(Passed::Disabled) } else { passed };
            let total = calls.entry((collective, passed)).or_default();
            *total = (total.0 + 1, total.1 + time);
        }
    }

    /// Collective over the world.
    pub fn report(&self, passed_over_rules: bool) {
        // SAFETY: the world is live.
        let [saw_a_call] =
            unsafe { on_any_rank(handles().comm_world, [self.saw_a_call.load(Relaxed)]) };
        if !saw_a_call && self.speaks {
            say("nothing was intercepted: the program made no blocking collective call");
        } else if let Some(calls) = &self.calls {
            say(self.table(&locked(calls)).trim_end());
            if passed_over_rules {
                say("some calls passed over a rule that was unfit or capped, and took the \
                     next layer's; `collsel explain` shows why");
            }
        }
    }

    fn table(&self, calls: &Calls) -> String {
        let (run, total) =
            (self.began.elapsed(), calls.values().map(|(_, time)| time).sum::<Duration>());
        let mut text = format!(
            "profile: {}\ncollsel: rank 0 spent {total:.3?} of {run:.3?} in blocking collectives\n\
             {:<21}{:>10}{:>12}  made by\n",
            self.profile, "collective", "calls", "time_ms"
        );
        for ((collective, passed), (count, time)) in calls {
            let by = passed.map_or("collsel".into(), |why| format!("MPI: {}", why.describe()));
            let ms = time.as_secs_f64() * 1e3;
            writeln!(text, "{collective:<21}{count:>10}{ms:>12.3}  {by}")
                .expect("a string takes anything");
        }
        text
    }
}
