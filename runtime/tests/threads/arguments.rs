//! Arguments that do not fit together are errors, and leave the communicator usable.

use collsel::op::Sum;
use collsel::{Error, InPlace, Options, call, testing};

use crate::check_allreduce;

#[test]
fn each_mistake_is_named_before_anything_is_sent() {
    testing::run("2", |comm| {
        let (own, mut two, mut three, mut four) = (comm.rank(), [0; 2], [0; 3], [0; 4]);
        let mistakes = [
            (
                comm.allreduce([1, 2, 3], &mut two, Sum),
                "allreduce: the input has 3 elements, but the other arguments call for 2",
            ),
            (comm.allreduce([1], InPlace, Sum), "allreduce: this rank's output cannot be in place"),
            (comm.reduce([1], &mut two, Sum, own), "reduce: the input has 1 elements"),
            (comm.bcast(&mut two, 2), "bcast: the root is 2, but the ranks go from 0 to 1"),
            (comm.scan([1], &mut two, Sum), "scan: the input has 1 elements"),
            (
                comm.allgather([1], &mut three),
                "allgather: the output has 3 elements, which 2 ranks cannot share",
            ),
            (comm.allgather([1], &mut four), "allgather: the input has 1 elements"),
            (comm.alltoall([1, 2], &mut four), "alltoall: the input has 2 elements"),
            (
                comm.gather(InPlace, &mut two, 1 - own),
                "gather: this rank's input cannot be in place",
            ),
            (comm.scatter([1, 2], &mut two, own), "scatter: the output has 2 elements"),
            (
                comm.reduce_scatter_block([1, 2], &mut two, Sum),
                "reduce_scatter_block: the output has 2",
            ),
            (
                comm.reduce_scatter([1, 2, 3], &mut three, Sum, &[1, 1]),
                "reduce_scatter: the input has 3",
            ),
            (
                comm.reduce_scatter([1], &mut two, Sum, &[usize::MAX, 2]),
                "reduce_scatter: block 0..",
            ),
            (
                comm.allgatherv([1], &mut two, &[0..1, 1..2, 2..2]),
                "allgatherv: the output has 3 blocks, but there are 2 ranks",
            ),
            (
                comm.allgatherv([1, 2], &mut three, &[1..3, 0..2]),
                "allgatherv: the output's blocks 0..2 and 1..3 overlap",
            ),
            (
                comm.gatherv([1], &mut two, &[0..1, 2..3], own),
                "gatherv: block 2..3, of rank 1, is not within the output's 2",
            ),
            (comm.scatterv([1, 2], &mut two, &[0..1, 1..2], own), "scatterv: the output has 2"),
            (
                comm.alltoallv([1, 2], &mut four, &[0..1, 1..2], &[0..2, 2..4]),
                "alltoallv: the block for this rank itself has 1",
            ),
        ];
        for (outcome, start) in mistakes {
            let error = outcome.unwrap_err();
            assert!(
                matches!(error, Error::Argument { .. }) && error.to_string().starts_with(start),
                "{error}"
            );
        }
        check_allreduce(comm, 5);
    });
}

#[test]
fn nonblocking_calls_and_threads_must_be_declared() {
    testing::run_with("2", Options::new().ignore_environment(), |comm| {
        let needs = |error: Option<Error>, option: &str| {
            assert!(error.unwrap().to_string().contains(option))
        };
        needs(comm.start(call::barrier()).err(), "Options::nonblocking()");
        needs(comm.persistent(call::barrier()).err(), "Options::nonblocking()");
        needs(comm.idup().err(), "Options::nonblocking()");

        let mut other = comm.dup().unwrap();
        let lent = &mut other;
        let outcome = std::thread::scope(|scope| {
            scope
                .spawn(move || {
                    let lent = lent;
                    lent.barrier()
                })
                .join()
        });
        needs(outcome.unwrap().err(), "Options::threads()");
        other.barrier().unwrap();
    });
}

#[test]
fn other_blocks_in_the_same_buffers_are_checked_and_planned_anew() {
    testing::run("2", |comm| {
        let mut all = [0; 2];
        for _ in 0..2 {
            for (blocks, expected) in [([0..1, 1..2], [0, 1]), ([1..2, 0..1], [1, 0])] {
                comm.allgatherv(comm.rank(), &mut all, &blocks).unwrap();
                assert_eq!(all, expected);
            }
            comm.allgatherv(comm.rank(), &mut all, &[1..2, 1..2]).unwrap_err();
        }
    });
}
