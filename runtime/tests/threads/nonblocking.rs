//! Requests, scopes, persistent calls, futures and poll functions.

use std::ops::ControlFlow;
use std::sync::mpsc;
use std::task::{Context, Poll, Waker};

use collsel::op::Sum;
use collsel::{Communicator, InPlace, Request, call, testing, wait_any};

use crate::{check_allreduce, pattern, sum_of};

type Summing = Request<'static, call::Buffers<InPlace, Vec<u64>>>;

/// Starts a sum whose length tells it from others.
fn start_sum(comm: &Communicator, count: usize) -> Summing {
    comm.start(call::allreduce(InPlace, pattern(comm.rank(), count), Sum)).unwrap()
}

fn check_sum(ranks: usize, output: &[u64]) {
    assert!(output == sum_of(0..ranks, output.len()), "the sum of {}", output.len());
}

#[test]
fn each_rank_may_wait_in_an_order_of_its_own() {
    testing::run("2+2", |comm| {
        let other = comm.dup().unwrap();
        let mut requests: Vec<_> =
            (0..40).map(|i| start_sum([comm, &other][i % 2], i * i * 7)).collect();
        check_allreduce(comm, 100);
        fastrand::Rng::with_seed(comm.rank() as u64).shuffle(&mut requests);
        requests.into_iter().for_each(|request| check_sum(4, &request.wait().output));
    });
}

#[test]
fn wait_any_gives_the_one_that_can_finish() {
    testing::run("2", |comm| {
        let other = comm.dup().unwrap();
        if comm.rank() == 0 {
            let mut requests = vec![start_sum(comm, 1), start_sum(&other, 2)];
            let (index, buffers) = wait_any(&mut requests).unwrap();
            assert_eq!((index, buffers.output.len(), requests[0].test()), (1, 2, false));
            other.barrier().unwrap();
            check_sum(2, &wait_any(&mut requests).unwrap().1.output);
            assert!(wait_any(&mut requests).is_none());
        } else {
            start_sum(&other, 2).wait();
            other.barrier().unwrap();
            start_sum(comm, 1).wait();
        }
    });
}

#[test]
fn a_request_is_a_future() {
    testing::run("2+1", |comm| {
        let mut both =
            std::pin::pin!(async { [start_sum(comm, 9000).await, start_sum(comm, 3).await] });
        loop {
            if let Poll::Ready(both) = both.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
                return both.iter().for_each(|buffers| check_sum(3, &buffers.output));
            }
        }
    });
}

#[test]
fn a_scope_finishes_calls_whose_requests_are_gone() {
    testing::run("2+1", |comm| {
        let mut data = [30_000, 20_000, 10_000].map(|count| pattern(comm.rank(), count));
        let [forgotten, repeated, dropped] = &mut data;
        let outcome = comm.scope(|scope| {
            std::mem::forget(scope.start(comm, call::allreduce(InPlace, forgotten, Sum))?);
            let mut persistent = scope.persistent(comm, call::allreduce(InPlace, repeated, Sum))?;
            persistent.start()?;
            std::mem::forget(persistent);
            let _dropped = scope.start(comm, call::allreduce(InPlace, dropped, Sum))?;
            comm.bcast(0, 3)
        });
        assert!(outcome.is_err());
        data.iter().for_each(|output| check_sum(3, output));
    });
}

#[test]
fn a_persistent_call_follows_its_buffers() {
    testing::run("2+2", |comm| {
        let mut sum = comm.persistent(call::allreduce(InPlace, Vec::new(), Sum)).unwrap();
        for (round, count) in [5, 5, 5, 9000, 0].into_iter().enumerate() {
            sum.wait().output = pattern(round + comm.rank(), count);
            sum.start().unwrap();
            while !sum.test() {}
            assert!(sum.wait().output == sum_of(round..round + 4, count));
        }
    });
}

#[test]
fn a_poll_function_may_start_calls_and_block() {
    testing::run("2+1", |comm| {
        let (inner, (results, received)) = (comm.dup().unwrap(), mpsc::channel());
        let work = move || {
            let request = start_sum(&inner, 5000);
            check_allreduce(&inner, 7);
            results.send(request.wait().output).unwrap();
            ControlFlow::Break(())
        };
        if comm.rank() == 0 {
            // The others finish the outer call first, so it must go on under the inner ones.
            let _poller = comm.poll_with(work).unwrap();
            check_allreduce(comm, 200_000);
        } else {
            check_allreduce(comm, 200_000);
            assert!(work().is_break());
        }
        check_sum(3, &received.try_recv().unwrap());
    });
}

#[test]
fn a_dropped_poller_is_not_called() {
    testing::run("1+1", |comm| {
        let (calls, received) = mpsc::channel();
        let poller = comm.poll_with(move || {
            calls.send(()).map_or(ControlFlow::Break(()), ControlFlow::Continue)
        });
        comm.barrier().unwrap();
        drop(poller);
        assert!(received.try_iter().count() > 0);
        comm.barrier().unwrap();
        assert_eq!(received.try_recv(), Err(mpsc::TryRecvError::Disconnected));
    });
}
