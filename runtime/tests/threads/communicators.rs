//! Deriving communicators, in any order and from any thread.

use collsel::op::Sum;
use collsel::{Error, InPlace, call, testing, wait_all};

use crate::{check_allreduce, check_bcast, dawdle, options, pattern, sum_of};

#[test]
fn split_orders_by_key_and_keeps_the_nodes() {
    let seen = testing::run("3+2", |comm| {
        let color = [Some(7), None, Some(7), Some(7), Some(0)][comm.rank()];
        let part = comm.split(color, -(comm.rank() as i64 / 3)).unwrap()?;
        check_allreduce(&part, 3000);
        check_bcast(&part.dup().unwrap(), 10, part.size() - 1);
        Some((part.rank(), part.layout().to_string()))
    });
    let member = |rank, layout: &str| Some((rank, layout.to_string()));
    assert_eq!(seen[..4], [member(1, "1+2"), None, member(2, "1+2"), member(0, "1+2")]);
    assert_eq!(seen[4].as_ref().unwrap().0, 0);
}

#[test]
fn contexts_are_reused() {
    testing::run("2", |comm| (0..5000).for_each(|_| check_allreduce(&comm.dup().unwrap(), 2)));
}

#[test]
fn exhaustion_is_an_error_that_dropping_cures() {
    testing::run("2", |comm| {
        let mut live = Vec::new();
        let error = loop {
            match comm.dup() {
                Ok(new) => live.push(new),
                Err(error) => break error,
            }
        };
        assert_eq!((error, live.len()), (Error::ContextsExhausted(4096), 4095));
        live.iter().step_by(4).for_each(|comm| check_allreduce(comm, 3));

        // Two agreements, started in opposite orders, want the one id that is free.
        live.pop();
        let order = if comm.rank() == 0 { [0, 1] } else { [1, 0] };
        let made = wait_all(order.map(|parent| live[parent].idup().unwrap()));
        let made: Vec<_> = made.into_iter().flatten().collect();
        assert_eq!(made.len(), 1);
        check_allreduce(&made[0], 3);
    });
}

#[test]
fn a_dropped_communicator_keeps_its_context_while_calls_are_in_flight() {
    testing::run("2+1", |comm| {
        let start = |count| {
            comm.dup()
                .unwrap()
                .start(call::allreduce(InPlace, pattern(comm.rank(), count), Sum))
                .unwrap()
        };
        for buffers in wait_all([90_000, 80_000, 70_000].map(start)) {
            assert!(buffers.output == sum_of(0..3, buffers.output.len()));
        }
    });
}

#[test]
fn idups_of_several_parents_may_start_in_any_order() {
    testing::run("2+2", |comm| {
        let mut random = fastrand::Rng::with_seed(comm.rank() as u64);
        let parents: Vec<_> = (0..6).map(|_| comm.dup().unwrap()).collect();
        for _ in 0..10 {
            let mut order: Vec<_> = (0..12).map(|i| i % 6).collect();
            random.shuffle(&mut order);
            let mut started: Vec<_> =
                order.into_iter().map(|i| (i, parents[i].idup().unwrap())).collect();
            check_allreduce(&parents[0], 10);
            started.sort_by_key(|(parent, _)| *parent);
            let children: Vec<_> =
                started.into_iter().map(|(_, request)| request.wait().unwrap()).collect();

            // Calls with different lengths would collide if two children shared a context.
            let mut order: Vec<_> = (0..12).collect();
            random.shuffle(&mut order);
            let sum = |i: usize| {
                children[i]
                    .start(call::allreduce(InPlace, pattern(comm.rank(), i + 1), Sum))
                    .unwrap()
            };
            for buffers in wait_all(order.into_iter().map(sum)) {
                assert_eq!(buffers.output, sum_of(0..4, buffers.output.len()));
            }
        }
    });
}

#[test]
fn threads_use_and_derive_communicators_at_once() {
    testing::run_with("2+1", options("").threads(), |comm| {
        std::thread::scope(|scope| {
            for thread in 0..3 {
                let own = comm.dup().unwrap();
                scope.spawn(move || {
                    let mut random = fastrand::Rng::with_seed((thread * 8 + own.rank()) as u64);
                    for round in 0..15 {
                        dawdle(&mut random, 300);
                        check_allreduce(&own.dup().unwrap(), 1 + thread + round * 700);
                    }
                });
            }
        });
    });
}

#[test]
fn deriving_leaves_the_programs_random_numbers_alone() {
    let drawn = testing::run("2", |comm| {
        fastrand::seed(1);
        drop(comm.dup().unwrap());
        fastrand::u64(..)
    });
    assert_eq!(drawn, [fastrand::Rng::with_seed(1).u64(..); 2]);
}
