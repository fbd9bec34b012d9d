//! A failure on one rank fails the test, and never hangs it.

use collsel::algorithms::Collective;
use collsel::{InPlace, call, op, testing};

use crate::{force, options};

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
            let failure = std::panic::catch_unwind(|| {
                testing::run_with(layout, options(""), |comm| {
                    force(comm, Collective::Bcast, name);
                    comm.bcast(vec![7_u64; counts[comm.rank()]], 0)
                })
            });
            let message = *failure.unwrap_err().downcast::<String>().unwrap();
            assert!(message.contains("matching lengths"), "{layout} {name} {counts:?}: {message}");
        }
    }
}
