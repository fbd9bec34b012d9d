//! Explains why a walk stopped short of the end.

use std::collections::BTreeMap;

use super::{Fault, FaultKind};
use crate::schedule::{Schedule, Strand};
use crate::walk::{At, Walk};

pub(super) fn check(walk: &Walk, schedules: &[Schedule]) -> Result<(), Fault> {
    let Some(blocked) = walk.unfinished().next() else {
        return Ok(());
    };
    let mut unmatched: Vec<At> = walk.unmatched().collect();
    unmatched.sort_by_key(|at| (at.runner, at.cursor.step));

    // By sender, receiver and lane: how many messages are received, and how many are sent.
    let mut totals = BTreeMap::<_, [usize; 2]>::new();
    for (rank, schedule) in schedules.iter().enumerate() {
        for (step, _) in schedule.strands.iter().flat_map(Strand::unrolled) {
            for (channel, sends) in step.channels(rank) {
                totals.entry(channel).or_default()[usize::from(sends)] += 1;
            }
        }
    }
    for at in &unmatched {
        for (channel @ (from, to, _), _) in at.step.channels(at.rank) {
            let [received, sent] = totals[&channel];
            if received != sent {
                let complaint = format!(
                    "is never matched: on this lane rank {from} sends {sent} messages \
                     and rank {to} receives {received}"
                );
                return Err(FaultKind::Unmatched.at(at, complaint));
            }
        }
    }

    let ranks: Vec<_> = walk.unfinished().map(|at| at.rank).collect();
    let complaint =
        format!("never ends when no send is buffered; strands of ranks {ranks:?} are stuck");
    Err(FaultKind::Deadlock.at(unmatched.first().unwrap_or(&blocked), complaint))
}
