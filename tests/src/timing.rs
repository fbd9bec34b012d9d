//! What the runtime's own benchmarks share.

use std::time::Instant;

use mpi::collective::SystemOperation;
use mpi::topology::SimpleCommunicator;
use mpi::traits::CommunicatorCollectives;

/// Collective: each candidate's median over `rounds` blocks, in which they take turns. A block is
/// a warm-up and four samples. A sample is the greatest of the ranks' values of `sample`.
pub fn medians(
    world: &SimpleCommunicator,
    candidates: usize,
    rounds: usize,
    mut sample: impl FnMut(usize) -> f64,
) -> Vec<f64> {
    let mut samples = vec![Vec::new(); candidates];
    for candidate in (0..candidates).cycle().take(rounds * candidates) {
        let own: [f64; 5] = std::array::from_fn(|_| sample(candidate));
        let mut slowest = [0.0; 5];
        world.all_reduce_into(&own, &mut slowest, SystemOperation::max());
        samples[candidate].extend(&slowest[1..]);
    }
    let median = |mut values: Vec<f64>| {
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    };
    samples.into_iter().map(median).collect()
}

/// The microseconds that `work` takes.
pub fn time_us(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64() * 1e6
}

/// Keeps the core busy for `us` microseconds.
pub fn compute(us: f64) {
    let start = Instant::now();
    while start.elapsed().as_secs_f64() * 1e6 < us {}
}
