//! Soaks the runtime on real ranks: `mpirun -n 4 soak FIRST_SEED JOBS CALLS_PER_JOB`. With an odd first seed, MPI
//! allows threads.

use collsel::Communicator;
use collsel_tests::soak;
use mpi::Threading;
use mpi::traits::Communicator as _;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let numbers: Vec<usize> =
        std::env::args().skip(1).map(|text| text.parse()).collect::<Result<_, _>>()?;
    let [first, jobs, calls] = numbers[..] else {
        return Err("usage: soak FIRST_SEED JOBS CALLS_PER_JOB".into());
    };
    // Only then may the progress thread call MPI, but some libraries then have no one-sided calls.
    let level = if first % 2 == 0 { Threading::Single } else { Threading::Multiple };
    let (universe, _) = mpi::initialize_with_threading(level).ok_or("MPI starts once")?;
    let world = universe.world();
    for seed in (first as u64..).take(jobs) {
        soak::run(&Communicator::with_options(&world, soak::options(seed))?, seed, calls);
    }
    // The only barrier, since every rank has to have passed before rank 0 says so.
    mpi::traits::CommunicatorCollectives::barrier(&world);
    if world.rank() == 0 {
        println!("{} calls checked on each of {} ranks", jobs * calls, world.size());
    }
    Ok(())
}
