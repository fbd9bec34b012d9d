//! A strand that is being written.

use crate::Schedule;
use crate::schedule::{Event, Phase, Step, Strand};

/// Part of a strand, and the strands that run beside it.
///
/// Those are tied to it by events only when something turns out to precede or follow them, so a
/// schedule that is one fork from start to end pays for none.
#[derive(Default)]
pub(super) struct Draft {
    phases: Vec<Phase>,
    in_flight: bool,
    /// Indices of the strands that must not start before this draft does.
    starts_with: Vec<usize>,
    /// Indices of the strands that must end before this draft goes on.
    ends_with: Vec<usize>,
}

impl Draft {
    pub fn is_in_flight(&self) -> bool {
        self.in_flight
    }

    pub fn push(&mut self, step: Step, schedule: &mut Schedule) {
        self.join(schedule);
        match step {
            Step::Wait => self.in_flight = false,
            Step::Copy { .. } | Step::Reduce { .. } | Step::Signal(_) | Step::Await(_) => {}
            _ => self.in_flight = true,
        }
        match self.phases.last_mut() {
            Some(last) if last.passes == 1 => last.steps.push(step),
            _ => self.phases.push(once(step)),
        }
    }

    /// Continues with `next`.
    pub fn then(&mut self, next: Self, schedule: &mut Schedule) {
        if self.phases.is_empty() {
            *self = next;
        } else if !next.phases.is_empty() {
            self.join(schedule);
            for strand in next.starts_with {
                let event = new_event(schedule);
                extend(&mut self.phases, once(Step::Signal(event)));
                let phases = &mut schedule.strands[strand].phases;
                let rest = std::mem::replace(phases, vec![once(Step::Await(event))]);
                rest.into_iter().for_each(|phase| extend(phases, phase));
            }
            next.phases.into_iter().for_each(|phase| extend(&mut self.phases, phase));
            self.ends_with = next.ends_with;
        }
    }

    /// Runs `other` at the same time, on a strand of its own.
    pub fn beside(&mut self, other: Self, schedule: &mut Schedule) {
        if self.phases.is_empty() {
            *self = other;
        } else if !other.phases.is_empty() {
            let strand = schedule.strands.len();
            schedule.strands.push(Strand { phases: other.phases });
            self.starts_with.extend(other.starts_with.into_iter().chain([strand]));
            self.ends_with.extend(other.ends_with.into_iter().chain([strand]));
        }
    }

    /// Turns a draft with no loops or forks into a loop.
    pub fn repeated(mut self, passes: usize) -> Self {
        debug_assert!(self.phases.len() <= 1 && self.starts_with.is_empty());
        self.phases.iter_mut().for_each(|phase| phase.passes = passes);
        self
    }

    /// Makes this the first strand, unless there is nothing to do.
    pub fn finish(self, mut schedule: Schedule) -> Schedule {
        if !self.phases.is_empty() {
            schedule.strands.insert(0, Strand { phases: self.phases });
        }
        schedule
    }

    fn join(&mut self, schedule: &mut Schedule) {
        for strand in self.ends_with.drain(..) {
            let event = new_event(schedule);
            extend(&mut schedule.strands[strand].phases, once(Step::Signal(event)));
            extend(&mut self.phases, once(Step::Await(event)));
        }
    }
}

pub(super) fn new_event(schedule: &mut Schedule) -> Event {
    schedule.events += 1;
    schedule.events - 1
}

fn once(step: Step) -> Phase {
    // Room for a small call's few steps, which then take one allocation.
    let mut steps = Vec::with_capacity(4);
    steps.push(step);
    Phase { passes: 1, steps }
}

fn extend(phases: &mut Vec<Phase>, next: Phase) {
    match phases.last_mut() {
        Some(last) if last.passes == 1 && next.passes == 1 => last.steps.extend(next.steps),
        _ => phases.push(next),
    }
}
