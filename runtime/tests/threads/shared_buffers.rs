//! Buffers in the node's shared memory: when they are read in place, and how long they last.

use collsel::algorithms::Collective::{Allreduce, Bcast};
use collsel::op::{self, Sum};
use collsel::{Communicator, Error, InPlace, SharedBuffer, call, testing, wait_all};

use crate::{check_allreduce, force, options, pattern, sum_of};

/// More than a packet holds.
const LONG: usize = 5001;

/// Threads that share cores would seem far at times.
const NEAR: &str = "far_ns=unlimited direct_read_bytes=16k";

fn run<T: Send>(layout: &str, work: impl Fn(&Communicator) -> T + Sync) -> Vec<T> {
    testing::run_with(layout, options(NEAR), work)
}

fn shared(comm: &Communicator, salt: usize, count: usize) -> SharedBuffer<u64> {
    let mut buffer = comm.allocate(count).unwrap();
    buffer.copy_from_slice(&pattern(salt, count));
    buffer
}

/// How many messages this rank reads in place during `work`.
fn direct_reads(comm: &Communicator, work: impl FnOnce()) -> u64 {
    let before = comm.counters().direct_reads;
    work();
    comm.counters().direct_reads - before
}

/// Sums every rank's `input`, which holds its pattern, and gives this rank's direct reads.
fn check_sum(comm: &Communicator, input: &[u64]) -> u64 {
    force(comm, Allreduce, "recursive_doubling");
    let mut total = vec![0; input.len()];
    let reads = direct_reads(comm, || comm.allreduce(input, &mut total, Sum).unwrap());
    assert!(total == sum_of(0..comm.size(), input.len()), "{} on {comm:?}", input.len());
    reads
}

#[test]
fn buffers_are_zeroed_aligned_and_of_each_ranks_length() {
    run("3+1", |comm| {
        for _ in 0..2 {
            let len = [0, 1, 300_000, 7][comm.rank()];
            let mut buffer = comm.allocate::<u128>(len).unwrap();
            assert_eq!((buffer.len(), buffer.is_shared()), (len, comm.rank() < 3));
            assert!(buffer.as_ptr().is_aligned() && buffer.iter().all(|&it| it == 0));
            comm.barrier().unwrap();
            buffer.fill(comm.rank() as u128 + 1);
            comm.barrier().unwrap();
            assert!(buffer.iter().all(|&it| it == comm.rank() as u128 + 1));
        }
        assert_eq!(comm.allocate::<()>(usize::MAX).unwrap().len(), usize::MAX);
    });
}

#[test]
fn messages_are_read_in_place_from_the_threshold() {
    for parameters in ["", "single_copy_bytes=0", "single_copy_bytes=0 single_copy=put"] {
        testing::run_with(
            "2",
            options(&format!("{NEAR} direct_read_bytes=8k {parameters}")),
            |comm| {
                let input = shared(comm, comm.rank(), LONG);
                let moved =
                    || (comm.counters().packets, comm.counters().gets, comm.counters().puts);
                assert_eq!([1024, LONG].map(|count| check_sum(comm, &input[..count])), [1, 1]);
                assert_eq!(moved(), (0, 0, 0), "{parameters}");
                assert_eq!([0, 1, 1023].map(|count| check_sum(comm, &input[..count])), [0; 3]);
                assert_ne!(moved(), (0, 0, 0), "{parameters}");
            },
        );
    }
}

#[test]
fn a_far_peer_gets_packets() {
    testing::run_with("2", options(&format!("{NEAR} far_ns=0")), |comm| {
        let input = shared(comm, comm.rank(), LONG);
        // Packets tell the distance.
        (0..100).for_each(|_| check_allreduce(comm, 20 * LONG));
        assert_eq!(check_sum(comm, &input), 0);
    });
}

#[test]
fn each_sender_decides_for_itself() {
    for count in [2048, LONG] {
        let reads = run("2", |comm| {
            let buffer = shared(comm, comm.rank(), count);
            let vector = buffer.to_vec();
            check_sum(comm, if comm.rank() == 0 { &buffer } else { &vector })
        });
        assert_eq!(reads, [0, 1]);
    }
}

#[test]
fn parts_of_one_buffer_serve_as_input_and_output_and_in_place() {
    run("4", |comm| {
        let mut buffer = comm.allocate::<u64>(8 * LONG + 3).unwrap();
        let (input, output) = buffer[3..].split_at_mut(4 * LONG);
        let total = sum_of(0..4, 4 * LONG);
        for name in ["recursive_doubling", "ring", "shared_direct", "shared_sliced"] {
            force(comm, Allreduce, name);
            input.copy_from_slice(&pattern(comm.rank(), 4 * LONG));
            output.fill(0);
            assert!(direct_reads(comm, || comm.allreduce(&*input, &mut *output, Sum).unwrap()) > 0);
            comm.allreduce_in_place(&mut *input, Sum).unwrap();
            assert!(*input == total && *output == total, "{name}");
        }
    });
}

#[test]
fn elements_too_long_for_a_fragment_are_reduced() {
    run("2", |comm| {
        force(comm, Allreduce, "recursive_doubling");
        let mut input = comm.allocate::<[u64; 50]>(100).unwrap();
        input.as_flattened_mut().copy_from_slice(&pattern(comm.rank(), 5000));
        let add =
            op::commutative(|a: [u64; 50], b: [u64; 50]| std::array::from_fn(|i| a[i] + b[i]));
        let mut total = vec![[0; 50]; 100];
        assert_eq!(direct_reads(comm, || comm.allreduce(&input, &mut total, add).unwrap()), 1);
        assert!(total.as_flattened() == sum_of(0..2, 5000));
    });
}

#[test]
fn a_buffer_is_lent_to_any_rank_of_the_node() {
    let reads = run("3", |comm| {
        let pair = comm.split(Some(comm.rank() / 2), -(comm.rank() as i64)).unwrap().unwrap();
        let bcast_from = |home: &Communicator, on: &Communicator| {
            force(on, Bcast, "shared_tree");
            let mut data = shared(home, on.rank(), LONG);
            let reads = direct_reads(on, || on.bcast(&mut data, 0).unwrap());
            assert!(*data == pattern(0, LONG));
            reads
        };
        [(comm, comm), (comm, &pair), (&pair, &pair), (&pair, comm)]
            .map(|(home, on)| bcast_from(home, on))
    });
    assert_eq!(reads, [[0, 1, 1, 0], [1, 0, 0, 1], [1, 0, 0, 1]]);
}

#[test]
fn nonblocking_and_persistent_calls_own_or_borrow_them() {
    run("2", |comm| {
        force(comm, Allreduce, "ring");
        let total = |salt| sum_of([salt, salt + 1], LONG);
        // Later allocations are made while earlier buffers are in flight.
        let start = |salt| {
            let data = shared(comm, salt + comm.rank(), LONG);
            comm.start(call::allreduce(InPlace, data, Sum)).unwrap()
        };
        for (salt, buffers) in wait_all((0..10).map(start).collect::<Vec<_>>()).iter().enumerate() {
            assert!(*buffers.output == total(salt));
        }

        let mut data = shared(comm, comm.rank(), LONG);
        comm.scope(|scope| scope.start(comm, call::allreduce(InPlace, &mut data, Sum)).map(drop))
            .unwrap();
        assert!(*data == total(0));

        let mut repeated = comm.persistent(call::allreduce(InPlace, data, Sum)).unwrap();
        for salt in 0..3 {
            repeated.wait().output.copy_from_slice(&pattern(salt + comm.rank(), LONG));
            repeated.start().unwrap();
            assert!(*repeated.wait().output == total(salt));
        }
        assert_eq!(comm.counters().direct_reads, 2 * (10 + 1 + 3));
    });
}

#[test]
fn ranks_drop_in_any_order_and_mappings_do_not_pile_up() {
    let survivors = run("2", |comm| {
        let kept = Some(shared(comm, comm.rank(), LONG)).filter(|_| comm.rank() == 0);
        for _ in 0..100 {
            assert_eq!(check_sum(comm, &shared(comm, comm.rank(), LONG)), 1);
            // Sixteen for each rank of the node, and its own.
            assert!((1..=33).contains(&comm.counters().mapped_allocations));
            check_allreduce(comm, LONG);
        }
        let vector = pattern(1, LONG);
        assert_eq!(check_sum(comm, kept.as_deref().unwrap_or(&vector)), comm.rank() as u64);
        kept
    });
    assert!(**survivors[0].as_ref().unwrap() == pattern(0, LONG));
}

#[test]
fn without_shared_memory_buffers_are_ordinary() {
    for (layout, parameters) in [("2", "shared_memory=false"), ("1+1", ""), ("1", "")] {
        testing::run_with(layout, options(parameters), |comm| {
            let input = shared(comm, comm.rank(), LONG);
            assert_eq!((input.is_shared(), check_sum(comm, &input)), (false, 0));
        });
    }
}

#[test]
fn more_than_a_node_has_is_refused_on_every_rank() {
    run("2+2", |comm| {
        for len in [1 << 50, usize::MAX] {
            let refusal = comm.allocate::<u64>(if comm.rank() == 3 { len } else { 1 }).unwrap_err();
            assert!(matches!(refusal, Error::TooLarge { rank: 2, .. }), "{refusal}");
        }
        check_allreduce(comm, 10);
    });
}

#[test]
#[should_panic(expected = "does not have the 40000 bytes")]
fn a_loan_of_another_length_ends_the_job() {
    run("2", |comm| {
        force(comm, Bcast, "binomial");
        comm.bcast(shared(comm, 0, LONG - comm.rank()), 0).unwrap();
    });
}
