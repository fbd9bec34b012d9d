//! One rank's part in a visit.

use std::collections::HashMap;
use std::hint::black_box;
use std::time::{Duration, Instant};

use collsel::mpi::topology::SimpleCommunicator;
use collsel::{Communicator, InPlace, op};
use collsel_algorithms::Collective;

use super::buffers::{Buffers, read};
use super::clock::{Start, now_ns};
use crate::call::{Arguments, Call, Counts, NativeCall, holds_back};
use crate::grid::ELEMENT_BYTES;
use crate::vendor::Switchboard;
use crate::{Cell, Contestant, Result, Samples, Visit};

/// From this size, a rank that is done waits before it rewrites its input, which would take
/// memory bandwidth or the core from the ranks that are still being timed.
const QUIET_BYTES: usize = 32 << 10;

/// How late a rank comes to a barrier that is being checked.
const LATENESS: Duration = Duration::from_millis(2);

/// A contestant's call. All are reached through this one indirection.
type Action<'a> = &'a dyn Fn(&Prepared, &[f64], &mut [f64]) -> collsel::Result<()>;

/// A call with all its lists, so that none is made while it is timed.
struct Prepared {
    arguments: Arguments,
    native: NativeCall,
}

pub(super) struct Stopwatch<'a> {
    world: &'a SimpleCommunicator,
    control: &'a Communicator,
    subject: &'a Communicator,
    switchboard: Option<&'a Switchboard>,
    start: Start,
    buffers: Buffers,
    /// Whether each contestant that was checked in a cell was right.
    verdicts: HashMap<(Cell, Contestant), bool>,
}

impl<'a> Stopwatch<'a> {
    pub fn new(
        world: &'a SimpleCommunicator,
        control: &'a Communicator,
        subject: &'a Communicator,
        switchboard: Option<&'a Switchboard>,
    ) -> Self {
        let start = Start::new(control.machine().oversubscribed, control.machine().one_host);
        Self {
            world,
            control,
            subject,
            switchboard,
            start,
            buffers: Buffers::default(),
            verdicts: HashMap::new(),
        }
    }

    /// Collective; every rank gets the same samples.
    pub fn visit(&mut self, visit: &Visit) -> Result<Samples> {
        let (began, cell) = (Instant::now(), visit.cell);
        let (world, subject, probe) = (self.world, self.subject, self.control.probe());
        let prepared = self.prepare(cell);
        let collsel: Action =
            &|call, input, output| call.arguments.run(subject, input, output, op::Sum);
        let exchange: Action = &|_, _, _| {
            probe.iter().for_each(|probe| probe.exchange());
            Ok(())
        };
        let has_core = !self.control.machine().oversubscribed;
        let hop_ns = || probe.as_ref().filter(|_| has_core).map_or(0.0, |probe| probe.hop_ns());

        let times_us = vec![Vec::new(); visit.contestants.len()];
        let mut samples = Samples { times_us, ..Samples::default() };
        self.start.synchronise(world);
        let hop_before_ns = hop_ns();
        for index in visit.turns() {
            let contestant = &visit.contestants[index];
            let switched = match contestant {
                Contestant::Vendor(name) => {
                    let board =
                        self.switchboard.expect("only a run for export races the library's own");
                    Some(board.switch(world, self.control, cell.collective, name)?)
                }
                _ => None,
            };
            let library = switched.as_ref().map_or(world, |switched| switched.communicator(world));
            let native: Action = &|call, input, output| {
                // SAFETY: actions get only the buffers that were split for the call's arguments,
                // and `library` has the ranks of `world`.
                unsafe { call.native.run(library, input, output) };
                Ok(())
            };
            let (action, forced) = match contestant {
                Contestant::Native | Contestant::Vendor(_) => (native, None),
                Contestant::Tuned => (collsel, None),
                Contestant::Forced(algorithm) => (collsel, Some(algorithm.clone())),
                Contestant::Exchange => (exchange, None),
            };
            subject.force(cell.collective, forced);
            let key = (cell, contestant.clone());
            let mut warm_up_calls = visit.warm_up_calls;
            if !self.verdicts.contains_key(&key) {
                let right = *contestant == Contestant::Exchange || self.check(&prepared, action)?;
                self.verdicts.insert(key.clone(), right);
                warm_up_calls -= 1;
            }
            if !self.verdicts[&key] {
                samples.wrong.extend((!samples.wrong.contains(&index)).then_some(index));
                continue;
            }
            let calls = 0..warm_up_calls + visit.timed_calls;
            let times = calls.flat_map(|_| &prepared).map(|call| self.time_ns(call, action));
            let mut slowest =
                times.collect::<Result<Vec<i64>>>()?.split_off(warm_up_calls * prepared.len());
            slowest.push((began.elapsed() > visit.limit).into());
            self.control.allreduce(InPlace, &mut slowest, op::Max)?;
            let is_over = slowest.pop() == Some(1);
            let mean_us = |ns: &[i64]| ns.iter().sum::<i64>().max(1) as f64 / ns.len() as f64 / 1e3;
            samples.times_us[index].extend(slowest.chunks(prepared.len()).map(mean_us));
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

    /// The calls of one sample: with even counts, and with skewed ones if the collective has them.
    fn prepare(&self, Cell { collective, bytes }: Cell) -> Vec<Prepared> {
        let (rank, ranks) = (self.subject.rank(), self.subject.size());
        let even = Call::even(collective, bytes / ELEMENT_BYTES, rank, ranks);
        let skewed = collective.varies().then_some(Call { counts: Counts::Skewed, ..even });
        let prepare = |call| {
            let arguments = Arguments::new(call, ELEMENT_BYTES);
            Prepared { native: NativeCall::new(&arguments), arguments }
        };
        [even].into_iter().chain(skewed).map(prepare).collect()
    }

    /// This rank's time for one call and for reading its result.
    #[inline(never)]
    fn time_ns(&mut self, call: &Prepared, action: Action) -> Result<i64> {
        // Hidden from the optimiser, so that it cannot favour one contestant.
        let action = black_box(action);
        self.buffers.rewrite(&call.arguments);
        let (input, output) = self.buffers.split(&call.arguments);
        let received = black_box(call.arguments.received());

        let start_ns = self.start.wait(self.control)?;
        let outcome = action(call, input, output);
        read(&output[..received]);
        let end_ns = now_ns();

        outcome?;
        if call.arguments.call.count * ELEMENT_BYTES >= QUIET_BYTES {
            self.control.barrier()?;
        }
        Ok(end_ns - start_ns)
    }

    /// Whether the calls give every rank the right result. They serve to warm up too.
    fn check(&mut self, calls: &[Prepared], action: Action) -> Result<bool> {
        let mut right = true;
        for call in calls {
            let Call { collective, rank, ranks, .. } = call.arguments.call;
            if collective == Collective::Barrier {
                for late in [0, ranks - 1] {
                    let meet = || Ok(self.control.barrier()?);
                    let barrier = || Ok(action(call, &[], &mut [])?);
                    right &= holds_back(meet, barrier, rank == late, LATENESS)?;
                }
            } else {
                let run = |input: &[f64], output: &mut [f64]| action(call, input, output);
                right &= self.buffers.check(&call.arguments, run)?;
            }
        }
        let mut all_right = [i32::from(right)];
        self.control.allreduce(InPlace, &mut all_right, op::Min)?;
        Ok(all_right == [1])
    }
}
