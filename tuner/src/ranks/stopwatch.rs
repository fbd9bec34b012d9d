//! One rank's part in a visit.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use collsel::mpi::topology::SimpleCommunicator;
use collsel::{Communicator, InPlace, op};
use collsel_algorithms::Collective;

use super::buffers::{Buffers, read};
use super::clock::{Start, now_ns};
use crate::call::{Call, holds_back};
use crate::grid::ELEMENT_BYTES;
use crate::{Cell, Contestant, Result, Samples, Visit};

/// From this size, a rank that is done waits before it rewrites its input, which would take
/// memory bandwidth or the core from the ranks that are still being timed.
const QUIET_BYTES: usize = 32 << 10;

/// How late a rank comes to a barrier that is being checked.
const LATENESS: Duration = Duration::from_millis(2);

/// A contestant's call. All are reached through this one indirection.
type Action<'a> = &'a dyn Fn(&[f64], &mut [f64]) -> collsel::Result<()>;

pub(super) struct Stopwatch<'a> {
    world: &'a SimpleCommunicator,
    control: &'a Communicator,
    subject: &'a Communicator,
    start: Start,
    /// Whether each contestant that was checked in a cell was right.
    verdicts: HashMap<(Cell, Contestant), bool>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(
        world: &'a SimpleCommunicator,
        control: &'a Communicator,
        subject: &'a Communicator,
    ) -> Self {
        let start = Start::new(control.machine().oversubscribed, control.machine().one_host);
        Self { world, control, subject, start, verdicts: HashMap::new() }
    }

    /// Collective; every rank gets the same samples.
    pub fn visit(&mut self, visit: &Visit) -> Result<Samples> {
        let (began, cell) = (Instant::now(), visit.cell);
        let (world, subject, probe) = (self.world, self.subject, self.control.probe());
        let call = Call {
            collective: cell.collective,
            count: cell.bytes / ELEMENT_BYTES,
            root: 0,
            in_place: false,
            rank: subject.rank(),
            ranks: subject.size(),
        };
        let collsel: Action = &|input, output| call.run(subject, input, output, op::Sum);
        let native: Action = &|input, output| {
            // SAFETY: actions get only the `Buffers` of `call`, and `Sizes` limits its count.
            unsafe { call.run_native(world, input, output) };
            Ok(())
        };
        let exchange: Action = &|_, _| {
            probe.iter().for_each(|probe| probe.exchange());
            Ok(())
        };
        let has_core = !self.control.machine().oversubscribed;
        let hop_ns = || probe.as_ref().filter(|_| has_core).map_or(0.0, |probe| probe.hop_ns());

        let mut buffers = Buffers::new(call);
        let times_us = vec![Vec::new(); visit.contestants.len()];
        let mut samples = Samples { times_us, ..Samples::default() };
        self.start.synchronise(world);
        let hop_before_ns = hop_ns();
        for index in visit.turns() {
            let contestant = &visit.contestants[index];
            let (action, forced) = match contestant {
                Contestant::Native => (native, None),
                Contestant::Tuned => (collsel, None),
                Contestant::Forced(algorithm) => (collsel, Some(algorithm.clone())),
                Contestant::Exchange => (exchange, None),
            };
            subject.force(cell.collective, forced);
            let key = (cell, contestant.clone());
            let mut warm_up_calls = visit.warm_up_calls;
            if !self.verdicts.contains_key(&key) {
                let right = *contestant == Contestant::Exchange
                    || self.check(call, action, &mut buffers)?;
                self.verdicts.insert(key.clone(), right);
                warm_up_calls -= 1;
            }
            if !self.verdicts[&key] {
                samples.wrong.extend((!samples.wrong.contains(&index)).then_some(index));
                continue;
            }
            let calls = 0..warm_up_calls + visit.timed_calls;
            let times = calls.map(|_| self.time_ns(call, action, &mut buffers));
            let mut slowest = times.collect::<Result<Vec<i64>>>()?.split_off(warm_up_calls);
            slowest.push((began.elapsed() > visit.limit).into());
            self.control.allreduce(InPlace, &mut slowest, op::Max)?;
            let is_over = slowest.pop() == Some(1);
            samples.times_us[index].extend(slowest.iter().map(|&ns| ns.max(1) as f64 / 1e3));
            if is_over {
                break;
            }
        }
        subject.force(cell.collective, None);
        let mut longest_ns = [hop_before_ns.max(hop_ns())];
        self.control.allreduce(InPlace, &mut longest_ns, op::Max)?;
        samples.hop_ns = Some(longest_ns[0]).filter(|&hop_ns| hop_ns > 0.0);
        Ok(samples)
    }

    /// This rank's time for one call and for reading its result.
    #[inline(never)]
    fn time_ns(&mut self, call: Call, action: Action, buffers: &mut Buffers) -> Result<i64> {
        // Hidden from the optimiser, so that it cannot favour one contestant.
        let action = black_box(action);
        buffers.rewrite();
        let (input, output) = buffers.split();
        let received = if call.receives() { call.lengths().result } else { 0 };

        let start_ns = self.start.wait(self.control)?;
        let outcome = action(input, output);
        read(&output[..received]);
        let end_ns = now_ns();

        outcome?;
        if call.count * ELEMENT_BYTES >= QUIET_BYTES {
            self.control.barrier()?;
        }
        Ok(end_ns - start_ns)
    }

    /// Whether one call gives every rank the right result. It serves as a warm-up call too.
    fn check(&self, call: Call, action: Action, buffers: &mut Buffers) -> Result<bool> {
        buffers.rewrite();
        let mut run = || {
            let (input, output) = buffers.split();
            Ok(action(input, output)?)
        };
        let mut right = true;
        if call.collective == Collective::Barrier {
            for late in [0, call.ranks - 1] {
                let meet = || Ok(self.control.barrier()?);
                right &= holds_back(meet, &mut run, call.rank == late, LATENESS)?;
            }
        } else {
            run()?;
            right = buffers.is_right();
        }
        let mut all_right = [i32::from(right)];
        self.control.allreduce(InPlace, &mut all_right, op::Min)?;
        Ok(all_right == [1])
    }
}
