//! When each of the runtime's parameters pays, on two ranks. Prints CSV.
//!
//! The values of a parameter get a runtime each, and take turns within this one launch.

use std::hint::black_box;
use std::time::{Duration, Instant};

use collsel::algorithms::{Algorithm, Collective};
use collsel::op::Sum;
use collsel::{Communicator, Options, Result, call};
use collsel_tests::timing::{compute, medians, time_us};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, CommunicatorCollectives};

const KIB: usize = 1 << 10;

/// A parameter, its values, other parameters, and the workloads with their sizes.
type Experiment = (
    &'static str,
    &'static [&'static str],
    &'static [(&'static str, &'static str)],
    &'static [(Workload, usize)],
);

#[rustfmt::skip]
const EXPERIMENTS: [Experiment; 14] = {
    use Workload::*;
    [
        ("inline_bytes", &["0", "256", "4KiB"], &[], &[(Allreduce, 8), (Allreduce, 512), (Allreduce, 4 * KIB)]),
        ("return_to_owner_bytes", &["0", "unlimited"], &[("swap_packets", "false")],
            &[(Allreduce, 4 * KIB), (Allreduce, 512 * KIB), (Bcast, 4 * KIB), (Bcast, 512 * KIB)]),
        ("swap_packets", &["false", "true"], &[], &[(Allreduce, 4 * KIB), (Allreduce, 512 * KIB)]),
        ("string_move_bytes", &["2KiB", "unlimited"], &[], &[(Bcast, 32 * KIB), (Bcast, 512 * KIB), (Allreduce, 512 * KIB)]),
        ("far_ns", &["0", "70", "1000000"], &[("streaming_bytes", "4KiB")], &[(Bcast, 32 * KIB), (Bcast, 512 * KIB)]),
        ("streaming_round_bytes", &["0", "unlimited"], &[], &[(Allgather, 2048 * KIB), (Allgather, 8192 * KIB)]),
        ("pool_packets", &["1", "48"], &[("reserve_packets", "1")], &[(Bcast, 512 * KIB)]),
        ("reserve_packets", &["1", "8", "40"], &[], &[(Bcast, 2 * KIB), (Bcast, 512 * KIB)]),
        ("window_packets", &["1", "8", "32"], &[], &[(Bcast, 512 * KIB), (Allreduce, 512 * KIB)]),
        ("single_copy", &["packets", "get", "put", "split"], &[("single_copy_bytes", "0")],
            &[(Bcast, 32 * KIB), (Bcast, 512 * KIB), (Bcast, 8192 * KIB), (Allgather, 512 * KIB), (Allgather, 8192 * KIB)]),
        ("single_copy_transfers", &["1", "8"], &[("single_copy_bytes", "0"), ("single_copy", "put")], &[(SixInFlight, 96 * KIB)]),
        ("unmatched_bytes", &["0", "256KiB"], &[], &[(RunAhead, 192 * KIB)]),
        ("spin_us", &["0", "50"], &[], &[(Allreduce, 8)]),
        ("yield_us", &["0", "10000"], &[], &[(LatePeer, 8)]),
    ]
};

#[derive(Clone, Copy, Debug)]
enum Workload {
    Allreduce,
    Allgather,
    Bcast,
    /// The data as six nonblocking broadcasts.
    SixInFlight,
    /// The root's time for 24 broadcasts, whose receiver polls another communicator for 200 us.
    RunAhead,
    /// An allreduce that one rank comes to 200 us late.
    LatePeer,
}

fn main() -> Result<()> {
    let (universe, _) =
        mpi::initialize_with_threading(mpi::Threading::Serialized).expect("MPI starts once");
    let world = universe.world();
    assert_eq!(world.size(), 2, "launch it on two ranks");
    let control = Communicator::with_options(&world, options())?;
    let probe = control.probe().expect("two ranks with shared memory");
    let report =
        |parameter: &str, values: &[&str], workload: &str, bytes: usize, times_us: Vec<f64>| {
            let hop_ns = probe.hop_ns();
            for (value, time_us) in values.iter().zip(times_us).filter(|_| world.rank() == 0) {
                println!("{parameter},{value},{workload},{bytes},{time_us:.2},{hop_ns:.0}");
            }
        };
    if world.rank() == 0 {
        println!("parameter,value,workload,bytes,time_us,hop_ns");
    }
    for (parameter, values, others, workloads) in EXPERIMENTS {
        let base =
            others.iter().fold(options(), |options, (name, value)| options.parameter(name, value));
        let with =
            |value| Communicator::with_options(&world, base.clone().parameter(parameter, value));
        let comms = values.iter().map(with).collect::<Result<Vec<_>>>()?;
        let others = comms.iter().map(Communicator::dup).collect::<Result<Vec<_>>>()?;
        for &(workload, bytes) in workloads {
            let (mut input, mut output) = (vec![0.0; bytes / 8], vec![0.0; bytes / 4]);
            let times_us = medians(&world, values.len(), 40, |index| {
                input.iter_mut().for_each(|value| *value += 1.0);
                probe.exchange();
                workload
                    .time_us(&comms[index], &others[index], &mut input, &mut output)
                    .expect("a valid call")
            });
            report(parameter, values, &format!("{workload:?}"), bytes, times_us);
        }
    }
    let declared = [Options::new(), Options::new().nonblocking(), Options::new().threads()];
    let comms = declared
        .map(|options| Communicator::with_options(&world, forced(options)).expect("threads"));
    for bytes in [8, 32 * KIB] {
        let (mut input, mut output) = (vec![0.0; bytes / 8], vec![0.0; bytes / 8]);
        let times_us = medians(&world, comms.len(), 400, |index| {
            input.iter_mut().for_each(|value| *value += 1.0);
            probe.exchange();
            Workload::Allreduce
                .time_us(&comms[index], &control, &mut input, &mut output)
                .expect("a valid call")
        });
        report("declared", &["blocking", "nonblocking", "threads"], "Allreduce", bytes, times_us);
    }
    let values = ["true", "false"];
    report(
        "teardown_barrier",
        &values,
        "LeaveEarly",
        0,
        medians(&world, 2, 3, |index| leave_early_us(&world, values[index])),
    );
    let dups = medians(&world, 2, 40, |index| {
        world.barrier();
        time_us(|| if index == 0 { drop(control.dup()) } else { drop(world.duplicate()) })
    });
    report("library", &["collsel", "MPI"], "DupAndFree", 0, dups);
    Ok(())
}

fn options() -> Options {
    forced(Options::new().nonblocking())
}

fn forced(options: Options) -> Options {
    let forced = [
        (Collective::Allreduce, "recursive_doubling"),
        (Collective::Bcast, "binomial"),
        (Collective::Allgather, "ring"),
    ];
    let algorithms = forced
        .map(|(collective, name)| Algorithm::parse(collective, name).expect("in the catalog"));
    algorithms.into_iter().fold(options.ignore_environment(), Options::algorithm)
}

/// Rank 0's time to drop its communicator, a millisecond before rank 1 does.
fn leave_early_us(world: &SimpleCommunicator, barrier: &str) -> f64 {
    let comm = Communicator::with_options(world, options().parameter("teardown_barrier", barrier));
    world.barrier();
    compute(1000.0 * f64::from(world.rank()));
    time_us(|| drop(comm)) * f64::from(1 - world.rank())
}

impl Workload {
    fn time_us(
        self,
        comm: &Communicator,
        other: &Communicator,
        input: &mut [f64],
        output: &mut [f64],
    ) -> Result<f64> {
        if let Self::RunAhead = self {
            return run_ahead_us(comm, other, input);
        }
        let (count, is_root) = (input.len(), comm.rank() == 0);
        let read = |data: &[f64]| _ = black_box(data.iter().step_by(8).sum::<f64>());
        let mut outcome = Ok(());
        let time_us = time_us(|| {
            outcome = match self {
                Self::Allreduce => comm
                    .allreduce(&*input, &mut output[..count], Sum)
                    .map(|()| read(&output[..count])),
                Self::Allgather => comm.allgather(&*input, &mut *output).map(|()| read(output)),
                Self::Bcast if is_root => comm.bcast(&mut *input, 0),
                Self::Bcast => comm.bcast(&mut *input, 0).map(|()| read(input)),
                Self::SixInFlight => comm.scope(|scope| {
                    let started = input
                        .chunks_mut(count / 6)
                        .map(|part| scope.start(comm, call::bcast(part, 0)));
                    started.collect::<Result<Vec<_>>>().map(drop)
                }),
                Self::RunAhead => unreachable!("only the root is timed"),
                Self::LatePeer => {
                    compute(if is_root { 0.0 } else { 200.0 });
                    comm.allreduce_in_place(&mut *input, Sum)
                }
            }
        });
        outcome.map(|()| time_us)
    }
}

fn run_ahead_us(comm: &Communicator, other: &Communicator, data: &mut [f64]) -> Result<f64> {
    let mut broadcast =
        || data.chunks_mut(data.len() / 24).try_for_each(|part| comm.bcast(part, 0));
    if comm.rank() == 0 {
        let time_us = time_us(|| broadcast().expect("a valid call"));
        return other.barrier().map(|()| time_us);
    }
    let barrier = other.start(call::barrier())?;
    let start = Instant::now();
    while start.elapsed() < Duration::from_micros(200) && !barrier.test() {}
    broadcast().map(|()| 0.0)
}
