//! Every setting of the transports, and what happens when packets run out.

use collsel::algorithms::Collective::{Allgatherv, Allreduce, Bcast};
use collsel::{Counters, call, testing, wait_all};

use crate::{check_allreduce, check_bcast, dawdle, force, options, pattern};

/// Runs calls of many sizes with `parameters`, and gives the sum of a counter over the ranks.
fn exercise(layout: &str, parameters: &str, counter: fn(Counters) -> u64) -> u64 {
    let counts = testing::run_with(layout, options(parameters), |comm| {
        for (allreduce, bcast) in [
            ("recursive_doubling", "binomial"),
            ("shared_direct", "shared_tree"),
            ("ring", "double_tree"),
        ] {
            if comm.layout().shape().nodes == 1 || allreduce != "shared_direct" {
                force(comm, Allreduce, allreduce);
                force(comm, Bcast, bcast);
            }
            for count in [0, 1, 7, 8, 127, 129, 1001, 4096, 40_001] {
                check_allreduce(comm, count);
                check_bcast(comm, count, count % comm.size());
            }
        }
        counter(comm.counters())
    });
    counts.into_iter().sum()
}

#[test]
fn any_sizes_of_rings_packets_and_windows_work() {
    for parameters in [
        "inline_bytes=0",
        "inline_bytes=4k packet_bytes=256",
        "packet_bytes=1000 window_packets=1",
        "fragment_bytes=300 window_packets=500",
        "pool_packets=1 reserve_packets=1 unmatched_bytes=0",
        "far_ns=0 streaming_bytes=0 swap_packets=false",
        "far_ns=1000000 streaming_bytes=unlimited string_move_bytes=0",
        "string_move_bytes=unlimited",
        "spin_us=0 yield_us=0 teardown_barrier=false",
    ] {
        assert!(exercise("3", parameters, |it| it.packets) > 0, "{parameters}");
    }
}

#[test]
fn packets_bypass_the_cache_only_when_long_and_for_a_far_peer() {
    let streamed = |parameters| exercise("2", parameters, |it| it.streamed_packets);
    assert!(streamed("far_ns=0 streaming_bytes=4k") > 0);
    assert_eq!(streamed("far_ns=0 streaming_bytes=unlimited"), 0);
}

#[test]
fn only_a_long_round_is_received_past_the_cache() {
    let streamed = |parameters| exercise("3", parameters, |it| it.streamed_receives);
    assert!(streamed("streaming_round_bytes=8KiB") > 0);
    assert_eq!(streamed(""), 0);
}

#[test]
fn messages_past_the_limit_are_split() {
    assert_eq!(exercise("2+1", "max_message_bytes=1000 shared_memory=false", |it| it.packets), 0);
}

#[test]
fn each_way_of_single_copy_is_used_when_it_is_chosen() {
    for (mode, reads, writes) in [
        ("get", true, false),
        ("put", false, true),
        ("split", true, true),
        ("packets", false, false),
    ] {
        let parameters = format!("single_copy={mode} single_copy_bytes=2k");
        assert_eq!(exercise("3", &parameters, |it| it.gets) > 0, reads, "{mode}");
        assert_eq!(exercise("3", &parameters, |it| it.puts) > 0, writes, "{mode}");
    }
}

#[test]
fn single_copies_past_the_bound_are_deferred() {
    let deferred = testing::run_with("2", options("single_copy_transfers=1"), |comm| {
        force(comm, Bcast, "binomial(copy=put)");
        let gate = comm.dup().unwrap();
        // The root offers everything before the receiver looks.
        if comm.rank() == 1 {
            gate.barrier().unwrap();
        }
        let data = |salt| if comm.rank() == 0 { pattern(salt, 5000) } else { vec![0; 5000] };
        let start = |salt| comm.start(call::bcast(data(salt), 0)).unwrap();
        let requests: Vec<_> = (0..5).map(start).collect();
        if comm.rank() == 0 {
            // Starting it does not answer the receiver, which a wait would.
            let open = gate.start(call::barrier()).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(200));
            open.wait();
        }
        for (salt, buffers) in wait_all(requests).into_iter().enumerate() {
            assert!(buffers.output == pattern(salt, 5000));
        }
        comm.counters().deferred_copies
    });
    assert!(deferred[1] > 0);
}

#[test]
fn packets_that_stay_with_their_consumer_are_stolen_back() {
    let steals = |parameters| {
        let counters = testing::run_with("2", options(parameters), |comm| {
            force(comm, Bcast, "binomial");
            (0..200).for_each(|_| check_bcast(comm, 500, 0));
            comm.counters()
        });
        counters[0].steals
    };
    assert_eq!(
        steals("pool_packets=4 reserve_packets=1 window_packets=2 return_to_owner_bytes=4000"),
        0
    );
    assert!(
        steals("pool_packets=4 reserve_packets=1 window_packets=2 return_to_owner_bytes=4001")
            > 100
    );
}

#[test]
fn an_uneven_exchange_drains_no_pool() {
    for counts in [[8, 1000], [1000, 40_000], [1000, 2000]] {
        let steals = testing::run("2", |comm| {
            force(comm, Allgatherv, "direct");
            let (own, mut all) = (vec![1u8; counts[comm.rank()]], vec![0; counts[0] + counts[1]]);
            let blocks = [0..counts[0], counts[0]..all.len()];
            (0..200).for_each(|_| comm.allgatherv(&own, &mut all, &blocks).unwrap());
            assert!(all.iter().all(|&byte| byte == 1));
            comm.counters().steals
        });
        assert_eq!(steals, [0, 0], "{counts:?}");
    }
}

#[test]
fn a_root_that_runs_ahead_cannot_take_the_last_packet() {
    // Rank 1 looks at the root's broadcasts only after rank 2 has had its own, and by then it
    // holds every packet of the node.
    let parameters = "pool_packets=1 reserve_packets=1 return_to_owner_bytes=0";
    let counters = testing::run_with("3", options(parameters), |comm| {
        let pair = |without| comm.split((comm.rank() != without).then_some(0), 0).unwrap();
        let (ahead, behind, relay) = (pair(2), pair(1), pair(0));
        [&ahead, &behind].into_iter().flatten().for_each(|comm| force(comm, Bcast, "binomial"));
        let run_ahead =
            || ahead.iter().for_each(|comm| (0..4).for_each(|_| check_bcast(comm, 1000, 0)));
        let start = |comm: &collsel::Communicator| {
            (0..6).map(|_| comm.start(call::bcast(pattern(0, 1000), 0)).unwrap()).collect()
        };
        let early: Vec<_> = ahead.as_ref().filter(|_| comm.rank() == 0).map_or(vec![], start);
        early.iter().for_each(|request| (0..100).for_each(|_| _ = request.test()));
        behind.iter().for_each(|comm| check_bcast(comm, 20_000, 0));
        relay.iter().for_each(|comm| comm.barrier().unwrap());
        if comm.rank() == 1 {
            (0..6).for_each(|_| check_bcast(ahead.as_ref().unwrap(), 1000, 0));
        }
        wait_all(early);
        run_ahead();
        comm.counters()
    });
    assert!(
        counters[0].fragments_without_packet > 0 && counters[0].failed_steals > 0,
        "{counters:?}"
    );
}

#[test]
fn unmatched_messages_get_a_bounded_credit() {
    const CALLS: usize = 3000;
    for count in [1, 500] {
        let counters = testing::run_with("2", options("unmatched_bytes=8k"), |comm| {
            force(comm, Bcast, "binomial");
            let gate = comm.dup().unwrap();
            if comm.rank() == 1 {
                gate.barrier().unwrap();
                (0..CALLS).for_each(|_| check_bcast(comm, count, 0));
                return comm.counters();
            }
            let mut requests = Vec::new();
            while comm.counters().asks == 0 {
                requests.push(comm.start(call::bcast(pattern(0, count), 0)).unwrap());
                while !requests.last().unwrap().test() && comm.counters().asks == 0 {}
                assert!(requests.len() < CALLS, "the credit never ran out");
            }
            gate.barrier().unwrap();
            (requests.len()..CALLS).for_each(|_| check_bcast(comm, count, 0));
            comm.counters()
        });
        // The credit, and what was under way when it ran out: a ring, or a window of packets.
        assert!(
            (8 << 10..(8 + 80) << 10).contains(&counters[1].most_unmatched_bytes),
            "{counters:?}"
        );
    }
}

#[test]
fn ranks_may_start_and_finish_at_any_time() {
    for seed in 0..20 {
        let parameters = ["teardown_barrier=false", "teardown_barrier=false single_copy_bytes=2k"];
        testing::run_with("3+2", options(parameters[seed % 2]), |comm| {
            let mut random = fastrand::Rng::with_seed((seed * 10 + comm.rank()) as u64);
            dawdle(&mut random, 5000);
            check_bcast(comm, 3000, seed % 5);
            dawdle(&mut random, 5000);
            // The root leaves at once, with this still in flight.
            let request = comm.start(call::bcast(pattern(comm.rank(), 3000), 1)).unwrap();
            if comm.rank() == 1 {
                return std::mem::forget(request);
            }
            assert!(request.wait().output == pattern(1, 3000));
        });
    }
}
