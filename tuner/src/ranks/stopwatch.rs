//! One rank's part in a visit.

use std::collections::HashMap;
use std::hint::black_box;
use std::rc::Rc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use collsel::mpi::topology::{Color, SimpleCommunicator};
use collsel::mpi::traits::Communicator as _;
use collsel::{Communicator, InPlace, op};
use collsel_algorithms::{Algorithm, Collective, Rank};
use collsel_profiles::Parameter;
use collsel_search::Habit;

use super::Rig;
use super::buffers::{Buffers, read};
use super::clock::{RunQueue, Start, now_ns};
use crate::call::{Arguments, CallSpec, Counts, NativeCall, holds_back};
use crate::{Cell, Result, Samples, TimedCandidate, Visit};
use collsel_search::ELEMENT_BYTES;

/// From this size, a rank that is done waits before it rewrites its input, which would take
/// memory bandwidth or the core from the ranks that are still being timed.
const QUIET_BYTES: usize = 32 << 10;

/// How late a rank comes to a barrier that is being checked.
const LATENESS: Duration = Duration::from_millis(2);

/// Primes, by which successive visits' roots and late ranks spread over any number of ranks.
const ROOT_STRIDE: usize = 7919;
const LATE_STRIDE: usize = 104_729;

/// A candidate's call. All are reached through this one indirection.
type Action<'a> = &'a dyn Fn(&Prepared, &[f64], &mut [f64]) -> collsel::Result<()>;

/// A call with all its lists, so that none is made while it is timed.
struct Prepared {
    arguments: Arguments,
    native: NativeCall,
}

pub(super) struct Stopwatch<'a> {
    rig: Rig<'a>,
    start: Start,
    run_queue: RunQueue,
    buffers: Buffers,
    /// Whether each candidate that was checked in a cell was right.
    verdicts: HashMap<(Cell, TimedCandidate), bool>,
    /// The ranks in their other placement, for the MPI library and for collsel.
    dealt: Option<Rc<(SimpleCommunicator, Communicator)>>,
    /// The runtime of each setting in the last visit. They end collectively, so their order matters.
    runtimes: Vec<(TimedCandidate, Rc<Communicator>)>,
    is_stopped: bool,
}

impl<'a> Stopwatch<'a> {
    pub fn new(rig: Rig<'a>) -> Self {
        let machine = rig.control.machine();
        Self {
            rig,
            start: Start::new(machine.oversubscribed, machine.one_host),
            run_queue: RunQueue::new(machine.oversubscribed),
            dealt: None,
            buffers: Buffers::default(),
            verdicts: HashMap::new(),
            runtimes: Vec::new(),
            is_stopped: false,
        }
    }

    /// Whether this rank was asked to stop, or has heard that another was.
    pub fn is_stopped(&self) -> bool {
        self.is_stopped || self.rig.stop.load(Relaxed)
    }

    /// Collective; every rank gets the same samples.
    pub fn visit(&mut self, visit: &Visit) -> Result<Samples> {
        let (began, Rig { world, control, watch, .. }) = (Instant::now(), self.rig);
        self.runtimes.retain(|(setting, _)| visit.candidates.contains(setting));
        let dealt = (visit.habit == Habit::Dealt).then(|| self.deal()).transpose()?;
        let (library, subject) =
            dealt.as_deref().map_or((world, self.rig.subject), |it| (&it.0, &it.1));
        let calls = prepare(visit, subject.rank(), subject.size());
        let has_core = !control.machine().oversubscribed;
        let hop_ns = || control.probe().filter(|_| has_core).map_or(0.0, |probe| probe.hop_ns());

        let mut samples = Samples::of(visit);
        self.start.synchronise(world);
        let hop_before_ns = hop_ns();
        for index in visit.turns() {
            let candidate = &visit.candidates[index];
            let _watched =
                watch.map(|watch| watch.begin(control.layout().shape(), visit.cell, candidate));
            let Some(mut slowest) = self.block(visit, candidate, &calls, (library, subject))?
            else {
                samples.wrong.extend((!samples.wrong.contains(&index)).then_some(index));
                continue;
            };
            slowest.extend([began.elapsed() > visit.limit, self.is_stopped()].map(i64::from));
            control.allreduce(InPlace, &mut slowest, op::Max)?;
            self.is_stopped = slowest.pop() == Some(1);
            let is_over = slowest.pop() == Some(1);
            let mean_us = |ns: &[i64]| ns.iter().sum::<i64>().max(1) as f64 / ns.len() as f64 / 1e3;
            let waited = Duration::from_nanos(slowest.pop().unwrap_or(0).max(0) as u64);
            samples.add_block(index, slowest.chunks(calls.len()).map(mean_us), waited);
            if is_over || self.is_stopped {
                break;
            }
        }
        let mut longest_ns = [hop_before_ns.max(hop_ns())];
        control.allreduce(InPlace, &mut longest_ns, op::Max)?;
        samples.hop_ns = Some(longest_ns[0]).filter(|&hop_ns| hop_ns > 0.0);
        Ok(samples)
    }

    /// This rank's times in one turn of `candidate`, and then how long it waited for its core meanwhile;
    /// `None` if the result is wrong.
    fn block(
        &mut self,
        visit: &Visit,
        candidate: &TimedCandidate,
        calls: &[Prepared],
        (world, subject): (&SimpleCommunicator, &Communicator),
    ) -> Result<Option<Vec<i64>>> {
        let Rig { control, second, mpi_t, .. } = self.rig;
        let (collective, starts) = (visit.cell.collective, visit.habit == Habit::Nonblocking);
        let (mut switched, mut own_runtime, mut forced, mut probe) = (None, None, None, None);
        match candidate {
            TimedCandidate::Vendor(name) => {
                let mpi_t = mpi_t.expect("only a run for export races the library's own");
                switched = Some(mpi_t.switch(world, control, collective, name)?);
            }
            TimedCandidate::Setting(name, value) => {
                let is_in_force =
                    Parameter::named(name).is_ok_and(|it| it.value(subject.parameters()) == *value);
                own_runtime =
                    (!is_in_force).then(|| self.runtime(candidate, name, value)).transpose()?;
                forced = Some(Algorithm::fallback(collective));
            }
            TimedCandidate::Forced(algorithm) => forced = Some(algorithm.clone()),
            TimedCandidate::Exchange => probe = control.probe(),
            TimedCandidate::Native | TimedCandidate::Tuned | TimedCandidate::SecondProfile => {}
        }
        let library = switched.as_ref().map_or(world, |switched| switched.communicator(world));
        let comm = match candidate {
            TimedCandidate::SecondProfile => second.expect("a second profile"),
            _ => own_runtime.as_deref().unwrap_or(subject),
        };
        let action: Action = match candidate {
            TimedCandidate::Native | TimedCandidate::Vendor(_) => &|call, input, output| {
                // SAFETY: actions get only the buffers that were split for the call's arguments,
                // and `library` has the ranks of `world`.
                unsafe { call.native.run(library, input, output, starts) };
                Ok(())
            },
            TimedCandidate::Exchange => &|_, _, _| {
                probe.iter().for_each(|probe| probe.exchange());
                Ok(())
            },
            _ if starts => {
                &|call, input, output| call.arguments.start_and_wait(comm, input, output)
            }
            _ => &|call, input, output| call.arguments.run(comm, input, output, op::Sum),
        };
        comm.force(collective, forced);

        let key = (visit.cell, candidate.clone());
        let mut warm_up_calls = visit.warm_up_calls;
        if !self.verdicts.contains_key(&key) {
            let right = *candidate == TimedCandidate::Exchange || self.check(calls, action)?;
            self.verdicts.insert(key.clone(), right);
            warm_up_calls -= 1;
        }
        if !self.verdicts[&key] {
            return Ok(None);
        }
        // Read before the warm-up, which undoes what the system call does to the caches.
        let (before_ns, samples) =
            (self.run_queue.waited_ns(), 0..warm_up_calls + visit.timed_calls);
        let times = samples.flat_map(|_| calls).map(|call| self.time_ns(visit, call, action));
        let mut times_ns =
            times.collect::<Result<Vec<i64>>>()?.split_off(warm_up_calls * calls.len());
        times_ns.push(self.run_queue.waited_ns() - before_ns);
        Ok(Some(times_ns))
    }

    /// Collective: the ranks dealt round-robin if they are placed by slot, and otherwise by slot.
    fn deal(&mut self) -> Result<Rc<(SimpleCommunicator, Communicator)>> {
        let Rig { world, subject, .. } = self.rig;
        if self.dealt.is_none() {
            let (layout, rank) = (subject.layout(), subject.rank());
            let node = layout.node_of(rank);
            let is_by_slot = (0..layout.size()).map(|rank| layout.node_of(rank)).is_sorted();
            let key = if is_by_slot {
                layout.node_ranks(node).partition_point(|&it| it < rank)
            } else {
                node
            };
            let library = world.split_by_color_with_key(Color::with_value(0), key as i32);
            self.dealt = library.zip(subject.split(Some(0), key as i64)?).map(Rc::new);
        }
        Ok(self.dealt.clone().expect("every rank has a colour"))
    }

    fn runtime(
        &mut self,
        setting: &TimedCandidate,
        name: &str,
        value: &str,
    ) -> Result<Rc<Communicator>> {
        if let Some((_, runtime)) = self.runtimes.iter().find(|(known, _)| known == setting) {
            return Ok(runtime.clone());
        }
        let options = self.rig.options.clone().parameter(name, value).quiet();
        let runtime = Rc::new(Communicator::with_options(self.rig.world, options)?);
        self.runtimes.push((setting.clone(), runtime.clone()));
        Ok(runtime)
    }

    /// This rank's time for one call and for reading its result, from when the last rank is due.
    #[inline(never)]
    fn time_ns(&mut self, visit: &Visit, call: &Prepared, action: Action) -> Result<i64> {
        // Hidden from the optimiser, so that it cannot favour one candidate.
        let action = black_box(action);
        self.rig.watch.inspect(|watch| watch.beat());
        match visit.habit {
            Habit::Warm => {}
            Habit::Cold => self.buffers.evict(&call.arguments),
            _ => self.buffers.rewrite(&call.arguments),
        }
        let CallSpec { rank, ranks, .. } = call.arguments.call;
        let lateness_ns =
            if visit.habit == Habit::Late { visit.lateness.as_nanos() as i64 } else { 0 };
        let is_late = black_box(lateness_ns > 0 && rank == visit.number / 2 * LATE_STRIDE % ranks);
        let (input, output) = self.buffers.split(&call.arguments);
        let received = black_box(call.arguments.received());

        let start_ns = self.start.wait(self.rig.control)? + lateness_ns;
        while is_late && now_ns() < start_ns {}
        let outcome = action(call, input, output);
        read(&output[..received]);
        let end_ns = now_ns();

        outcome?;
        if call.arguments.call.count * ELEMENT_BYTES >= QUIET_BYTES {
            self.rig.control.barrier()?;
        }
        Ok(end_ns - start_ns)
    }

    /// Whether the calls give every rank the right result. They serve to warm up too.
    fn check(&mut self, calls: &[Prepared], action: Action) -> Result<bool> {
        let mut right = true;
        for call in calls {
            let CallSpec { collective, rank, ranks, .. } = call.arguments.call;
            if collective == Collective::Barrier {
                for late in [0, ranks - 1] {
                    let meet = || Ok(self.rig.control.barrier()?);
                    let barrier = || Ok(action(call, &[], &mut [])?);
                    right &= holds_back(meet, barrier, rank == late, LATENESS)?;
                }
            } else {
                let run = |input: &[f64], output: &mut [f64]| action(call, input, output);
                right &= self.buffers.check(&call.arguments, run)?;
            }
        }
        let mut all_right = [i32::from(right)];
        self.rig.control.allreduce(InPlace, &mut all_right, op::Min)?;
        Ok(all_right == [1])
    }
}

/// The calls of one sample: with even counts, and with skewed ones if the collective has them.
fn prepare(visit: &Visit, rank: Rank, ranks: usize) -> Vec<Prepared> {
    let (Cell { collective, bytes }, root) = (visit.cell, visit.number * ROOT_STRIDE % ranks);
    let root = if collective.is_rooted() { root } else { 0 };
    let even = CallSpec { root, ..CallSpec::even(collective, bytes / ELEMENT_BYTES, rank, ranks) };
    let skewed = collective.varies().then_some(CallSpec { counts: Counts::Skewed, ..even });
    let prepare = |call| {
        let arguments = Arguments::new(call, ELEMENT_BYTES);
        Prepared { native: NativeCall::new(&arguments), arguments }
    };
    [even].into_iter().chain(skewed).map(prepare).collect()
}
