//! What buffers from `allocate` gain, on two ranks: `bench-shared [COLLECTIVE...]`. Prints CSV.
//!
//! The MPI library and collsel on vectors, and collsel on shared buffers, take turns within this
//! one launch. collsel takes its profile and forced algorithms from the environment. The input is
//! rewritten before each call, and the output is read inside the timed span.

use std::error::Error;
use std::hint::black_box;

use collsel::Communicator;
use collsel::algorithms::Collective::{self, Allgather, Allreduce, Alltoall, Bcast};
use collsel::op::Sum;
use collsel_tests::timing::{medians, time_us};
use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator as _, CommunicatorCollectives, Root};

const COLLECTIVES: [Collective; 4] = [Allreduce, Bcast, Allgather, Alltoall];
const SIZES_KIB: [usize; 5] = [32, 128, 512, 2048, 8192];
const ROUNDS: usize = 20;
const ELEMENTS_PER_LINE: usize = 8;

/// One rank's buffers for one candidate.
struct Candidate<'a> {
    is_native: bool,
    input: &'a mut [f64],
    output: &'a mut [f64],
}

/// A collective at one size.
struct Cell<'a> {
    world: &'a SimpleCommunicator,
    comm: &'a Communicator,
    collective: Collective,
    bytes: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let named = |name: String| {
        let known = COLLECTIVES.into_iter().find(|it| it.to_string() == name);
        known.ok_or(format!("cannot time {name}; name allreduce, bcast, allgather or alltoall"))
    };
    let chosen = std::env::args().skip(1).map(named).collect::<Result<Vec<_>, _>>()?;
    let universe = mpi::initialize().ok_or("MPI starts once")?;
    let world = universe.world();
    let comm = Communicator::new(&world)?;
    if comm.size() != 2 || !comm.machine().shared_memory {
        return Err("launch it on two ranks that share memory".into());
    }
    if comm.rank() == 0 {
        println!(
            "collective,bytes,algorithm,native_us,ordinary_us,shared_us,read_in_place,\
             hop_before_ns,hop_after_ns"
        );
    }
    for &collective in if chosen.is_empty() { &COLLECTIVES[..] } else { &chosen } {
        for kib in SIZES_KIB {
            Cell { world: &world, comm: &comm, collective, bytes: kib << 10 }.report()?;
        }
    }
    Ok(())
}

impl Cell<'_> {
    /// Checks collsel's results against the library's, times all three, and prints a row.
    fn report(&self) -> collsel::Result<()> {
        let Self { world, comm, collective, bytes } = *self;
        let lengths = match collective {
            Allgather => [1, comm.size()],
            Alltoall => [comm.size(); 2],
            _ => [1, 1],
        }
        .map(|blocks| blocks * bytes / size_of::<f64>());
        let [mut native, mut ordinary] = [(); 2].map(|()| lengths.map(|len| vec![0.0; len]));
        let mut shared = [comm.allocate(lengths[0])?, comm.allocate(lengths[1])?];
        let mut candidates = [
            Candidate::new(true, &mut native),
            Candidate::new(false, &mut ordinary),
            Candidate::new(false, &mut shared),
        ];

        let reads_before = comm.counters().direct_reads;
        let [wanted, others @ ..] = candidates.each_mut().map(|candidate| {
            self.write(candidate, 0);
            self.call(candidate).to_vec()
        });
        assert!(others.iter().all(|got| *got == wanted), "wrong {collective} of {bytes} bytes");
        let mut reads = comm.counters().direct_reads - reads_before;
        comm.allreduce_in_place(&mut reads, Sum)?;

        let (probe, mut sample) = (comm.probe().expect("shared memory"), 0);
        let hop_before_ns = probe.hop_ns();
        let times_us = medians(world, candidates.len(), ROUNDS, |index| {
            sample += 1;
            self.write(&mut candidates[index], sample);
            probe.exchange();
            let own_us = time_us(|| {
                let lines = self.call(&mut candidates[index]).iter().step_by(ELEMENTS_PER_LINE);
                black_box(lines.fold(0, |bits, value| bits ^ value.to_bits()));
            });
            // A rank that is done must not compete for memory with one that is still being timed.
            probe.exchange();
            own_us
        });
        let hop_after_ns = probe.hop_ns();

        let algorithm = comm.choice(collective, bytes)?.algorithm;
        if comm.rank() == 0 {
            let times: Vec<_> = times_us.iter().map(|us| format!("{us:.2}")).collect();
            let (times, read_in_place) = (times.join(","), reads > 0);
            println!(
                "{collective},{bytes},\"{algorithm}\",{times},{read_in_place},\
                 {hop_before_ns:.0},{hop_after_ns:.0}"
            );
        }
        Ok(())
    }

    /// Gives the input values that differ by rank, index and `sample`.
    fn write(&self, candidate: &mut Candidate<'_>, sample: usize) {
        if self.collective != Bcast || self.comm.rank() == 0 {
            let first = sample + (self.comm.rank() << 24);
            candidate.input.iter_mut().zip(first..).for_each(|(it, value)| *it = value as f64);
        }
    }

    /// Makes the call, and gives what it wrote on this rank.
    fn call<'a>(&self, candidate: &'a mut Candidate<'_>) -> &'a [f64] {
        let Self { world, comm, collective, .. } = *self;
        let (input, output) = (&mut *candidate.input, &mut *candidate.output);
        if candidate.is_native {
            match collective {
                Bcast => world.process_at_rank(0).broadcast_into(input),
                Allgather => world.all_gather_into(input, output),
                Alltoall => world.all_to_all_into(input, output),
                _ => world.all_reduce_into(input, output, SystemOperation::sum()),
            }
        } else {
            match collective {
                Bcast => comm.bcast(input, 0),
                Allgather => comm.allgather(input, output),
                Alltoall => comm.alltoall(input, output),
                _ => comm.allreduce(input, output, Sum),
            }
            .expect("a valid call");
        }
        match collective {
            Bcast if comm.rank() == 0 => &[],
            Bcast => candidate.input,
            _ => candidate.output,
        }
    }
}

impl<'a> Candidate<'a> {
    fn new(is_native: bool, buffers: &'a mut [impl std::ops::DerefMut<Target = [f64]>; 2]) -> Self {
        let [input, output] = buffers;
        Self { is_native, input, output }
    }
}
