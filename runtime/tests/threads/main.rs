//! The runtime's public behaviour, with threads as ranks.

mod arguments;
mod communicators;
mod failures;
mod learning;
#[cfg(debug_assertions)]
mod lines;
mod nonblocking;
mod operations;
mod selection;
mod shared_buffers;
mod transports;
mod varying;

use collsel::algorithms::{Algorithm, Collective};
use collsel::op::Sum;
use collsel::{Communicator, Options};

/// Nonblocking calls, no environment, and `name=value` parameters separated by spaces.
fn options(parameters: &str) -> Options {
    let pairs = parameters.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    let base = Options::new().nonblocking().ignore_environment();
    pairs.fold(base, |options, (name, value)| options.parameter(name, value))
}

fn force(comm: &Communicator, collective: Collective, name: &str) {
    comm.force(collective, Some(Algorithm::parse(collective, name).unwrap()));
}

/// Data that differs by `salt` and by index.
fn pattern(salt: usize, count: usize) -> Vec<u64> {
    (0..count).map(|index| (salt * 1_000_003 + index * (salt + 7)) as u64).collect()
}

/// The sum of the patterns of `salts`.
fn sum_of(salts: impl IntoIterator<Item = usize>, count: usize) -> Vec<u64> {
    let add =
        |sum: Vec<u64>, salt| sum.iter().zip(pattern(salt, count)).map(|(a, b)| a + b).collect();
    salts.into_iter().fold(vec![0; count], add)
}

fn check_allreduce(comm: &Communicator, count: usize) {
    let mut total = vec![0; count];
    comm.allreduce(pattern(comm.rank(), count), &mut total, Sum).unwrap();
    assert!(total == sum_of(0..comm.size(), count), "allreduce of {count} on {comm:?}");
}

fn check_bcast(comm: &Communicator, count: usize, root: usize) {
    let mut data = pattern(comm.rank(), count);
    comm.bcast(&mut data, root).unwrap();
    assert!(data == pattern(root, count), "bcast of {count} from {root} on {comm:?}");
}

/// Sleeps for up to `most_us`, and half the time not at all.
fn dawdle(random: &mut fastrand::Rng, most_us: u64) {
    if random.bool() {
        std::thread::sleep(std::time::Duration::from_micros(random.u64(..most_us)));
    }
}
