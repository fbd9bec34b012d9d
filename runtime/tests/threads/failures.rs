//! A failure on one rank fails the test, and never hangs it.

use std::panic::{AssertUnwindSafe, catch_unwind};

use collsel::algorithms::{Collective, catalog};
use collsel::{Communicator, InPlace, call, op, packed, testing};

use crate::{check_bcast, force};

/// The message that `body` ends the job with.
fn failure(layout: &str, body: impl Fn(&Communicator) + Sync) -> String {
    match catch_unwind(AssertUnwindSafe(|| testing::run(layout, body))) {
        Ok(_) => "no failure".into(),
        Err(cause) => *cause.downcast().unwrap(),
    }
}

#[test]
#[should_panic(expected = "rank 2 gives up")]
fn a_panic_is_the_cause_although_others_wait() {
    testing::run("2+2", |comm| {
        assert!(comm.rank() != 2, "rank 2 gives up");
        comm.barrier().unwrap();
    });
}

#[test]
#[should_panic(expected = "with a call in flight")]
fn a_panic_does_not_wait_for_its_requests() {
    testing::run("1+1", |comm| {
        if comm.rank() == 0 {
            let _request = comm.start(call::allreduce(InPlace, vec![1; 1000], op::Sum)).unwrap();
            panic!("with a call in flight");
        }
    });
}

#[test]
#[should_panic(expected = "in the closure")]
fn a_panic_in_an_operation_stops_every_rank() {
    let failing = op::commutative(|a: u8, b: u8| if a == 9 { panic!("in the closure") } else { b });
    testing::run("3", |comm| comm.reduce([9], &mut [0], failing, 0).and_then(|()| comm.barrier()));
}

#[test]
#[should_panic(expected = "deadlock")]
fn calls_in_different_orders_deadlock() {
    testing::run("2+1", |comm| {
        let mut both = [comm.dup().unwrap(), comm.dup().unwrap()];
        both.rotate_left(comm.rank() % 2);
        both.iter().try_for_each(|comm| comm.barrier())
    });
}

#[test]
#[should_panic(expected = "deadlock")]
fn a_rank_that_skips_a_call_deadlocks_another_node() {
    testing::run("1+1", |comm| (comm.rank() == 0).then(|| comm.barrier()));
}

#[test]
#[should_panic(expected = "rank 1 dropped its communicator")]
fn a_rank_that_skips_a_call_is_named_on_its_node() {
    testing::run("2", |comm| (comm.rank() == 0).then(|| comm.barrier()));
}

#[test]
fn a_rank_that_skips_a_call_is_named_by_one_that_only_sends_to_it() {
    // Short messages fill the ring, and a long one the window of packets.
    for (calls, count) in [(5000, 1), (1, 100_000)] {
        let message = failure("2", |comm| {
            force(comm, Collective::Bcast, "binomial");
            if comm.rank() == 0 {
                (0..calls).for_each(|_| check_bcast(comm, count, 0));
            }
        });
        assert!(message.contains("rank 1 dropped its communicator"), "{count}: {message}");
    }
}

#[test]
fn a_slow_rank_is_no_deadlock() {
    let ranks = testing::run("2+1", |comm| {
        if comm.rank() == 1 {
            std::thread::sleep(std::time::Duration::from_millis(400));
        }
        comm.barrier().map(|()| comm.rank()).unwrap()
    });
    assert_eq!(ranks, [0, 1, 2]);
}

#[test]
fn lengths_that_differ_between_ranks_end_the_job() {
    for (layout, name) in [("2", "binomial"), ("2", "binomial(copy=put)"), ("1+1", "binomial")] {
        for counts in [[1, 2], [2, 1], [8192, 4096], [4096, 8192], [5000, 3], [3, 5000]] {
            let message = failure(layout, |comm| {
                force(comm, Collective::Bcast, name);
                comm.bcast(vec![7_u64; counts[comm.rank()]], 0).unwrap();
            });
            assert!(message.contains("matching lengths"), "{layout} {name} {counts:?}: {message}");
        }
    }
}

#[test]
fn private_counts_that_differ_within_a_node_end_the_job() {
    use Collective::{Alltoallv, Alltoallw, Gatherv, Scatterv};

    let (mut missed, layout) = (Vec::new(), "3+2");
    // Ranks 1 and 2 have blocks of 4 bytes, and rank 0 expects these of them.
    for expected in [[3, 5], [4, 4000]] {
        for collective in [Gatherv, Scatterv, Alltoallv, Alltoallw] {
            for algorithm in catalog::candidates(collective, &layout.parse().unwrap(), 4) {
                if algorithm.is_native() {
                    continue;
                }
                let message = failure(layout, |comm| {
                    comm.force(collective, Some(algorithm.clone()));
                    let [first, second] = if comm.rank() == 0 { expected } else { [4, 4] };
                    let (even, blocks) = (packed([4; 5]), packed([4, first, second, 4, 4]));
                    let all = vec![0_u8; blocks[4].end];
                    match collective {
                        Gatherv => comm.gatherv([1; 4], all, &blocks, 0),
                        Scatterv => comm.scatterv(all, [0; 4], &blocks, 0),
                        Alltoallv => comm.alltoallv([1; 20], all, &even, &blocks),
                        _ => comm.alltoallw([1; 20], all, &even, &blocks),
                    }
                    .unwrap();
                });
                if !message.contains("matching lengths") {
                    missed.push(format!("{algorithm:?} {expected:?}: {message}"));
                }
            }
        }
    }
    assert!(missed.is_empty(), "{missed:#?}");
}
