//! Runs collective code under plain `cargo test`, with threads as ranks.
//!
//! There is no launcher, and MPI is not started. Ranks on one node use the real shared-memory
//! transport. Between nodes no send is buffered, so code that would hang on some network hangs
//! here too, and is caught. `native` fits no call, since there is no MPI library to take it.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;

use collsel_algorithms::{Layout, Rank};

#[cfg(debug_assertions)]
#[doc(hidden)]
pub use crate::transport::shm::touched::lines_touched;
use crate::transport::threads::{Bystander, Mailbox, World};
use crate::{Communicator, Options};

/// Runs `body` on every rank of `layout`, and gives their results in rank order.
///
/// The layout is a count of ranks on one node (`"4"`), nodes times ranks per node (`"4x2"`), each
/// node's count (`"3+1"`), or each rank's node (`"ABBA"`). Nonblocking calls are declared, and the
/// environment is ignored.
///
/// ```
/// let totals = collsel::testing::run("3+1", |comm| {
///     let mut total = 0;
///     comm.allreduce(comm.rank(), &mut total, collsel::op::Sum).unwrap();
///     total
/// });
/// assert_eq!(totals, [6; 4]);
/// ```
///
/// # Panics
/// If a rank panics, or the ranks deadlock:
///
/// ```should_panic
/// collsel::testing::run("2", |comm| comm.bcast(&mut [0_u8], 1 - comm.rank()));
/// ```
pub fn run<R: Send>(layout: &str, body: impl Fn(&Communicator) -> R + Sync) -> Vec<R> {
    run_with(layout, Options::new().nonblocking().ignore_environment(), body)
}

/// Like [`run`], with `options` and nothing else.
pub fn run_with<R: Send>(
    layout: &str,
    options: Options,
    body: impl Fn(&Communicator) -> R + Sync,
) -> Vec<R> {
    let layout: Layout = layout.parse().unwrap_or_else(|error| panic!("{error}"));
    let world = Arc::new(World::new(layout.size()));
    let as_rank = |rank| {
        let outcome =
            catch_unwind(AssertUnwindSafe(|| body(&join(&world, &layout, rank, &options))));
        world.stop(rank, outcome.is_err());
        outcome
    };
    let outcomes: Vec<_> = std::thread::scope(|scope| {
        let spawn = |rank| {
            std::thread::Builder::new()
                .name(format!("rank {rank}"))
                .spawn_scoped(scope, move || as_rank(rank))
        };
        let threads: Vec<_> =
            (0..layout.size()).map(|rank| spawn(rank).expect("a thread for each rank")).collect();
        threads.into_iter().map(|thread| thread.join().expect("panics are caught")).collect()
    });

    let (results, failures): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(Result::is_ok);
    if let Some(cause) =
        failures.into_iter().filter_map(Result::err).min_by_key(|cause| cause.is::<Bystander>())
    {
        resume_unwind(cause);
    }
    results.into_iter().flatten().collect()
}

/// Rank 0's communicator of `layout`, whose other ranks do not exist. It can only be measured.
#[doc(hidden)]
pub fn lone_rank(layout: &Layout) -> Communicator {
    let options = Options::new().ignore_environment().parameter("shared_memory", false);
    join(&Arc::new(World::new(1)), layout, 0, &options)
}

/// Collective: the communicator of `rank`.
fn join(world: &Arc<World>, layout: &Layout, rank: Rank, options: &Options) -> Communicator {
    let node = layout.node_ranks(layout.node_of(rank))[0];
    let network = Mailbox { world: world.clone(), rank, node, rounds: 0 };
    // Profiles are matched against the library that the program is linked with.
    crate::pmpi::bind_linked();
    Communicator::over(Box::new(network), Some(layout.clone()), options)
        .unwrap_or_else(|error| panic!("{error}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_network_is_polled_once_in_poll_calls_although_no_call_waits() {
        let blocking = |comm: &Communicator| comm.barrier().unwrap();
        let started = |comm: &Communicator| drop(comm.start(crate::call::barrier()).unwrap());
        for call in [blocking, started] {
            let world = Arc::new(World::new(1));
            let options = Options::new().nonblocking().ignore_environment();
            let comm = join(&world, &"1".parse().unwrap(), 0, &options.parameter("poll_calls", 5));
            let mut calls = 0;
            let outcome = catch_unwind(AssertUnwindSafe(|| {
                let comm = comm;
                while calls < 20 {
                    calls += 1;
                    if calls == 6 {
                        // From here on, a poll unwinds.
                        world.stop(0, true);
                    }
                    call(&comm);
                }
            }));
            assert_eq!((calls, outcome.is_err_and(|cause| cause.is::<Bystander>())), (10, true));
        }
    }
}
