//! Small programs for the tests to launch: `scenario NAME`. Each panics if it sees a fault.

use std::collections::BTreeMap;
use std::sync::{Arc, mpsc};
use std::task::{Context, Wake, Waker};
use std::thread::sleep;
use std::time::Duration;

use collsel::algorithms::{Algorithm, Collective};
use collsel::op::Sum;
use collsel::{Communicator, InPlace, Options, call};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, Destination, Source};
use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn main() -> Outcome {
    let name = std::env::args().nth(1).ok_or("usage: scenario NAME")?;
    let level = match &*name {
        "threads" => mpi::Threading::Serialized,
        "unattended" => mpi::Threading::Multiple,
        _ => mpi::Threading::Single,
    };
    let (universe, _) = mpi::initialize_with_threading(level).ok_or("MPI starts once")?;
    let world = universe.world();
    let last = world.rank() == world.size() - 1;
    match &*name {
        "deny-single-copy" if last => deny(libc::SYS_process_vm_writev, libc::EPERM)?,
        "deny-memory" if last => deny(libc::SYS_fallocate, libc::ENOSPC)?,
        _ => {}
    }
    let options = match &*name {
        "threads" | "undeclared-threads" => Options::new().threads(),
        "pending" | "protocols" | "unattended" | "unattended-single" => {
            Options::new().nonblocking()
        }
        "native-blocks" => Options::new().parameter("max_message_bytes", 3000),
        _ => Options::new(),
    };
    let comm = Communicator::with_options(&world, options)?;
    match &*name {
        "report" | "deny-single-copy" | "deny-memory" => report(&comm),
        "deny-buffers" if last => {
            deny(libc::SYS_fallocate, libc::ENOSPC).and_then(|()| buffers(&comm))
        }
        "buffers" | "deny-buffers" => buffers(&comm),
        "allocate" => {
            let outcomes =
                [1 << 20, 24 << 20].map(|len| comm.allocate::<u8>(len).map(|it| it.is_shared()));
            println!("{outcomes:?}");
            Ok(())
        }
        "progress" => progress(&world, &comm),
        "pending" => pending(&comm),
        "protocols" => protocols(&comm),
        "unattended" | "unattended-single" => unattended(&comm),
        "kill-in-transfer" => {
            last.then(|| {
                std::thread::spawn(|| (sleep(Duration::from_millis(300)), drop(kill_self())))
            });
            (0..).try_for_each(|_: u64| sum(&comm, 1 << 20))
        }
        "threads" => threads(&comm),
        "crowd" => (0..1000)
            .try_for_each(|_| comm.barrier().map_err(Into::into).and_then(|()| sum(&comm, 1))),
        "native-blocks" => native_blocks(&comm),
        "communicators" => communicators(&comm),
        "past-2-gib" => past_2_gib(&comm),
        "panic" if last => panic!("this rank gives up"),
        "leave" if last => Ok(()),
        "kill" if last => kill_self(),
        "mismatch" => {
            Ok(comm.bcast(vec![0_u8; 8 + comm.rank()], 0).and_then(|()| comm.barrier())?)
        }
        "panic" | "leave" | "kill" => sum(&comm, 1000),
        _ => Err(format!("no scenario {name}").into()),
    }
}

/// Makes one system call fail on this rank, as a container's filter would.
fn deny(call: i64, errno: i32) -> Outcome {
    let (rules, denial) = (BTreeMap::from([(call, vec![])]), SeccompAction::Errno(errno as u32));
    let filter = SeccompFilter::new(
        rules,
        SeccompAction::Allow,
        denial,
        std::env::consts::ARCH.try_into()?,
    )?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}

fn sum(comm: &Communicator, count: usize) -> Outcome {
    sum_in(comm, &mut vec![0; count])
}

fn sum_in(comm: &Communicator, data: &mut [usize]) -> Outcome {
    data.iter_mut().zip(comm.rank()..).for_each(|(element, value)| *element = value);
    comm.allreduce_in_place(&mut *data, Sum)?;
    let ranks = comm.size();
    assert!(
        data.iter().enumerate().all(|(index, &sum)| sum == index * ranks + ranks * (ranks - 1) / 2)
    );
    Ok(())
}

/// Makes a small and a large call, and prints how they travelled.
fn report(comm: &Communicator) -> Outcome {
    sum(comm, 1024)?;
    sum(comm, 1 << 17)?;
    let (machine, counters) = (comm.machine(), comm.counters());
    let (packets, copies) = (counters.packets > 0, counters.gets + counters.puts > 0);
    let choice = comm.choice(Collective::Allreduce, 8192)?.algorithm;
    let line = format!(
        "{} {choice} shared={} packets={packets} copies={copies}\n",
        comm.layout(),
        machine.shared_memory
    );
    print!("{line}");
    Ok(())
}

/// Makes a large call on a buffer from `allocate`, and prints how it travelled.
fn buffers(comm: &Communicator) -> Outcome {
    let mut data = comm.allocate(1 << 19)?;
    sum_in(comm, &mut data)?;
    let collsel::Counters { direct_reads, mapped_allocations: mapped, .. } = comm.counters();
    let line = format!("shared={} direct_reads={direct_reads} mapped={mapped}\n", data.is_shared());
    print!("{line}");
    Ok(())
}

/// Rank 1 reaches the barrier only after a message that moves only while rank 0 is inside MPI.
fn progress(world: &SimpleCommunicator, comm: &Communicator) -> Outcome {
    comm.force(Collective::Barrier, Some(Algorithm::fallback(Collective::Barrier)));
    let message: Vec<u32> = (0..1 << 20).collect();
    if comm.rank() == 1 {
        assert!(world.any_process().receive_vec::<u32>().0 == message);
        return Ok(comm.barrier()?);
    }
    mpi::request::scope(|scope| {
        let sent = world.process_at_rank(1).immediate_send(scope, &message);
        let outcome = comm.barrier();
        sent.wait();
        Ok(outcome?)
    })
}

/// Rank 0 is in a native call while the others still need its part of one of collsel's.
fn pending(comm: &Communicator) -> Outcome {
    let other = comm.dup()?;
    comm.force(Collective::Allreduce, Some(Algorithm::native(Collective::Allreduce)));
    let request = other.start(call::allreduce(InPlace, vec![1_usize; 1 << 20], Sum))?;
    if comm.rank() == 0 {
        sum(comm, 10)?;
    }
    assert!(request.wait().output.iter().all(|&total| total == comm.size()));
    if comm.rank() == 0 { Ok(()) } else { sum(comm, 10) }
}

fn threads(comm: &Communicator) -> Outcome {
    std::thread::scope(|scope| {
        for thread in 0..3 {
            let own = comm.dup()?;
            scope.spawn(move || {
                (0..30).for_each(|round| sum(&own.dup().unwrap(), thread + round * 500).unwrap())
            });
        }
        sum(comm, 100)
    })
}

/// The library gets calls with blocks past a rank's share of the message limit, and with places past
/// all of it, which only some ranks know of.
fn native_blocks(comm: &Communicator) -> Outcome {
    use Collective::*;
    let (me, ranks) = (comm.rank(), comm.size());
    let block = |from: usize, to: usize| {
        vec![(10 * from + to) as u8; [0, 7, 1500, 900][(from * to + from + to) % 4]]
    };
    let spread = |blocks: Vec<Vec<u8>>| {
        let spacing = if me == 1 { 4000 } else { 1500 };
        let ranges = Vec::from_iter(
            blocks.iter().enumerate().map(|(r, it)| r * spacing..r * spacing + it.len()),
        );
        let mut buffer = vec![0; ranks * spacing];
        ranges
            .iter()
            .zip(blocks)
            .for_each(|(range, it)| buffer[range.clone()].copy_from_slice(&it));
        (buffer, ranges)
    };
    let (input, sent) = spread((0..ranks).map(|to| block(me, to)).collect());
    let (wanted, got) = spread((0..ranks).map(|from| block(from, me)).collect());
    let (all, places) = spread((0..ranks).map(|from| block(from, 0)).collect());
    for collective in [Alltoallv, Alltoallw, Gatherv, Scatterv, Allgatherv] {
        comm.force(collective, Some(Algorithm::native(collective)));
        let (mut output, mut in_place) = (vec![0; wanted.len()], input.clone());
        match collective {
            Alltoallv => {
                comm.alltoallv(InPlace, &mut in_place, &got, &got).map(|()| output = in_place)
            }
            Alltoallw => comm.alltoallw(&input, &mut output, &sent, &got),
            Gatherv => (0..ranks)
                .try_for_each(|root| comm.gatherv(block(me, root), &mut output, &got, root)),
            Scatterv => (0..ranks).try_for_each(|root| {
                comm.scatterv(&input, &mut output[got[root].clone()], &sent, root)
            }),
            _ => comm.allgatherv(block(me, 0), &mut output, &places),
        }?;
        assert!(&output == if collective == Allgatherv { &all } else { &wanted }, "{collective}");
    }
    Ok(())
}

/// More communicators than MPICH has contexts, in bounded memory.
fn communicators(comm: &Communicator) -> Outcome {
    let live: Vec<_> = (0..1000).map(|_| comm.dup()).collect::<Result<_, _>>()?;
    live.iter().try_for_each(|comm| sum(comm, 2))?;
    let churn = |rounds| (0..rounds).try_for_each(|_| sum(&comm.dup()?, 2));
    churn(2000)?;
    // SAFETY: the call only reads the allocator's statistics.
    let heap_bytes = || unsafe { libc::mallinfo2() }.uordblks;
    let before = heap_bytes();
    churn(5000)?;
    assert!(heap_bytes() < before + 5000 * 16, "the heap grew from {before} to {}", heap_bytes());
    Ok(())
}

/// A bcast and an allreduce of more than 2^31 elements.
fn past_2_gib(comm: &Communicator) -> Outcome {
    let value = |index: usize| (index % 251) as u8;
    let mut data = vec![0_u8; (1 << 31) + 1001];
    if comm.rank() == 0 {
        data.iter_mut().enumerate().for_each(|(index, byte)| *byte = value(index));
    }
    comm.bcast(&mut data, 0)?;
    comm.allreduce_in_place(&mut data, Sum)?;
    assert!(
        data.iter()
            .enumerate()
            .all(|(index, &byte)| byte == value(index).wrapping_mul(comm.size() as u8))
    );
    Ok(())
}

/// Shows what backs this rank's shared memory, and dies with no chance to clean up.
fn kill_self() -> Outcome {
    let maps = std::fs::read_to_string("/proc/self/maps")?;
    maps.lines()
        .filter(|line| line.contains(" rw-s ") && line.contains("collsel"))
        .for_each(|line| println!("{line}"));
    // SAFETY: the signal goes to this process alone.
    unsafe { libc::raise(libc::SIGKILL) };
    unreachable!()
}

/// Exchanges long blocks, blocking and then not, and prints whether any rank has used each mechanism.
fn protocols(comm: &Communicator) -> Outcome {
    const BLOCK: usize = 20_000;
    let blocks = |value: &dyn Fn(usize) -> usize| {
        Vec::from_iter((0..comm.size() * BLOCK).map(|at| value(at / BLOCK) + at % BLOCK))
    };
    let expected = blocks(&|peer| 10 * peer + comm.rank());
    for round in 0..20 {
        let (input, mut output) =
            (blocks(&|peer| 10 * comm.rank() + peer), vec![0; expected.len()]);
        match round % 2 {
            0 => comm.alltoall(&input, &mut output)?,
            _ => comm
                .scope(|scope| scope.start(comm, call::alltoall(&input, &mut output)).map(drop))?,
        }
        assert!(output == expected, "round {round} is wrong");
    }
    let own = comm.counters();
    let mut all = [own.network_gets, own.network_puts, own.queued_transfers];
    comm.allreduce_in_place(&mut all, Sum)?;
    let [gets, puts, queued] = all.map(|count| count > 0);
    println!("gets={gets} puts={puts} queued={queued}");
    Ok(())
}

/// Awaits a long sum as an executor would, and prints whether that took more than two polls.
fn unattended(comm: &Communicator) -> Outcome {
    struct Bell(mpsc::Sender<()>);
    impl Wake for Bell {
        fn wake(self: Arc<Self>) {
            let _ = self.0.send(());
        }
    }

    let (sender, rung) = mpsc::channel();
    let (waker, mut polls) = (Waker::from(Arc::new(Bell(sender))), 1);
    let mut data = vec![1_u64; 1 << 19];
    comm.scope(|scope| -> Outcome {
        let mut request =
            std::pin::pin!(scope.start(comm, call::allreduce(InPlace, &mut data, Sum))?);
        while request.as_mut().poll(&mut Context::from_waker(&waker)).is_pending() {
            rung.recv()?;
            polls += 1;
        }
        Ok(())
    })?;
    assert!(data.iter().all(|&sum| sum == comm.size() as u64));
    let mut most = [polls];
    comm.allreduce_in_place(&mut most, collsel::op::Max)?;
    println!("polled={}", most[0] > 2);
    Ok(())
}
