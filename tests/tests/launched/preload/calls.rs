//! Counts, roots, layouts, datatypes and lifetimes on which collective libraries have failed.

use std::collections::BTreeSet;

use collsel::algorithms::{Algorithm, Collective};
use collsel_tests::launch::Job;

use super::{Bench, fallback, names, passed, run};

/// Interleaved, balanced but out of order, and uneven, on 3 to 7 ranks.
const LAYOUTS: [&str; 10] =
    ["AAA", "ABC", "AABB", "ABAB", "ABBA", "AAAB", "ABBB", "AABBC", "ABABAB", "ABCABAB"];

/// Runs every collective on each of `layouts`, and gives the trace's `columns`.
fn on_layouts(
    bench: &Bench,
    counts: &str,
    layouts: &[&str],
    columns: &[&str],
) -> Option<BTreeSet<String>> {
    let job = Job::on_cluster(3, 3)?;
    let has_third_node = layouts.iter().any(|layout| layout.contains('C'));
    let program = bench.compile("collectives.c", &[]);
    let command = [&[&program, counts], layouts].concat();
    assert_eq!(bench.passes(job, 6 + usize::from(has_third_node), &command).len(), 17);
    Some(bench.traced(columns))
}

/// The collectives of the trace whose algorithm has some name, each with that name's head.
fn heads(traced: &BTreeSet<String>) -> BTreeSet<&str> {
    traced.iter().map(|row| row.split('(').next().unwrap()).collect()
}

#[test]
fn hierarchies_take_uneven_and_interleaved_nodes() {
    // 1001 ints are four segments and one element.
    let bench = Bench::new(|collective| match collective {
        Collective::Allreduce => {
            "[smp, {from: 4004, algorithm: hierarchical(segment=1000)}]".into()
        }
        _ if collective.has_private_counts() || collective == Collective::Barrier => "smp".into(),
        _ if names(collective).contains(&"hierarchical") => {
            "[smp, {from: 4004, algorithm: hierarchical}]".into()
        }
        _ => "smp".into(),
    });
    let columns = ["collective", "nodes", "ranks_per_node", "algorithm"];
    let Some(ran) = on_layouts(&bench, "1,1001", &LAYOUTS, &columns) else { return };
    for shape in ["1 3", "3 1", "2 2", "2 3", "3 2", "3 3"] {
        for algorithm in ["smp", "hierarchical(segment=1000)"] {
            assert!(ran.contains(&format!("allreduce {shape} {algorithm}")), "{shape}: {ran:#?}");
        }
    }
}

#[test]
fn each_algorithm_serves_some_count_on_three_ranks() {
    let is_sized = |it: Collective| !it.has_private_counts() && it != Collective::Barrier;
    let bench = Bench::new(|collective| {
        let rule = |(count, name)| format!("{{from: {}, algorithm: {name}}}", 4 * count);
        let rules: Vec<_> = (0..50).zip(names(collective).into_iter().cycle()).map(rule).collect();
        match collective {
            Collective::Barrier => "double_ring".into(),
            _ if is_sized(collective) => format!("[{}]", rules.join(", ")),
            _ => "hierarchical".into(),
        }
    });
    // The mean block of an allgatherv is a third of the count.
    let counts: Vec<_> = (0..24).chain((24..66).step_by(3)).map(|it| it.to_string()).collect();
    let program = bench.compile("collectives.c", &[]);
    bench.passes(Job::local(), 3, &[&program, &counts.join(","), "AAA"]);
    let ran = bench.traced(&["collective", "algorithm"]);
    for collective in Collective::ALL.into_iter().filter(|it| is_sized(*it)) {
        for name in names(collective) {
            assert!(heads(&ran).contains(&*format!("{collective} {name}")), "{collective} {name}");
        }
    }
}

#[test]
#[ignore = "takes minutes"]
fn each_algorithm_takes_each_layout() {
    for turn in 0..Collective::ALL.map(|it| names(it).len()).into_iter().max().unwrap() {
        let pick = |collective| *names(collective).iter().cycle().nth(turn).unwrap();
        let bench = Bench::new(|collective| pick(collective).into());
        let columns = ["collective", "algorithm"];
        let Some(ran) = on_layouts(&bench, "1,5,8,1001", &LAYOUTS, &columns) else { return };
        for collective in Collective::ALL {
            let row = format!("{collective} {}", pick(collective));
            assert!(heads(&ran).contains(&*row), "{row}: {ran:#?}");
        }
    }
}

#[test]
fn every_kind_of_reduction_is_served_on_one_node_and_on_several() {
    let segmented = |it| match it {
        Collective::Allreduce => {
            "[ring, {from: 100, algorithm: rabenseifner(segment=1000)}]".into()
        }
        Collective::Reduce => "'binomial(segment=4KiB,copy=get)'".into(),
        _ => fallback(it),
    };
    for (job, ranks, bench) in [
        (Some(Job::local()), 2, Bench::plain()),
        (Some(Job::local()), 3, Bench::new(segmented)),
        (Job::on_cluster(2, 2), 4, Bench::new(|_| "smp".into())),
    ] {
        let Some(job) = job else { continue };
        assert_eq!(bench.passes(job, ranks, &[&bench.compile("reductions.c", &[])]).len(), 7);
        assert!(!bench.traced(&["algorithm"]).contains("native"));
    }
}

#[test]
fn each_algorithm_reduces_items_however_they_lie() {
    let builder = Bench::plain();
    let program = builder.compile("reductions.c", &[]);
    let reductions = Collective::ALL.into_iter().filter(|it| it.reduces());
    for turn in 0..reductions.map(|it| names(it).len()).max().unwrap() {
        let bench = Bench::new(|it| (*names(it).iter().cycle().nth(turn).unwrap()).into());
        assert_eq!(bench.passes(Job::local(), 3, &[&program, "briefly"]).len(), 7);
    }
}

#[test]
fn private_counts_go_by_the_longest_block_of_any_rank() {
    let bench = Bench::new(|it| match it.has_private_counts() {
        true => "[native, {from: 1KiB, algorithm: linear}]".into(),
        false => fallback(it),
    });
    bench.passes(Job::local(), 3, &[&bench.compile("sizes.c", &[])]);
    let ran = bench.traced(&["collective", "bytes", "algorithm", "calls"]);
    for collective in Collective::ALL.into_iter().filter(|it| it.has_private_counts()) {
        // The ranks confer at the 17th short call in a row, and then at every 64th.
        for row in ["8 native 120", "12000 native 43", "12000 linear 77"] {
            assert!(ran.contains(&format!("{collective} {row}")), "{collective} {row}: {ran:#?}");
        }
    }
}

#[test]
fn the_summary_says_what_was_passed_on() {
    let bench = Bench::with(Collective::Allreduce, "native");
    let (program, job) =
        (bench.compile("traffic.c", &[]), Job::local().env("COLLSEL_SUMMARY", "1"));
    let said = passed(bench.add(job, 2, &[], &[&program, "kinds"])).stderr;
    let rows =
        Vec::from_iter(said.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")));
    for (start, end) in [
        ("neighbor_allgather 1 ", "MPI: collsel does not serve it"),
        ("iallreduce 1 ", "a user's operation on a derived type"),
        ("allreduce 2 ", "MPI_SUM on MPI_INT"),
    ] {
        assert!(
            rows.iter().any(|row| row.starts_with(start) && row.ends_with(end)),
            "{start}: {said}"
        );
    }
}

#[test]
fn reductions_keep_their_order() {
    let radices = ["recursive_multiplying(radix=3)", "recursive_multiplying(radix=4)"];
    let bench = Bench::with(
        Collective::Allreduce,
        &format!("[{}, {{from: 16, algorithm: {}}}]", radices[0], radices[1]),
    );
    let Some(job) = Job::on_cluster(2, 2) else { return };
    bench.passes(job, 4, &[&bench.compile("order.c", &[])]);
    let ran = bench.traced(&["collective", "bytes", "algorithm"]);
    for (bytes, name) in [8, 16].into_iter().zip(radices) {
        let algorithm = Algorithm::parse(Collective::Allreduce, name).unwrap();
        assert!(ran.contains(&format!("allreduce {bytes} {algorithm}")), "{ran:#?}");
    }
}

fn gathers_within(limit_bytes: usize, ranks: usize, block_bytes: usize) {
    let bench = Bench::with(Collective::Gather, "binomial");
    let job = Job::local()
        .env("COLLSEL_MAX_MESSAGE_BYTES", limit_bytes.to_string())
        .env("COLLSEL_SHARED_MEMORY", "false");
    let program = bench.compile("long_messages.c", &["-rdynamic"]);
    let ran =
        bench.passes(job, ranks, &[&program, &block_bytes.to_string(), &limit_bytes.to_string()]);
    assert!(ran.contains("gather"), "{ran:?}");
}

#[test]
fn blocks_that_add_up_past_the_message_limit_are_split() {
    gathers_within(1000, 4, 900);
}

#[test]
#[ignore = "takes 10 GiB of memory"]
fn blocks_may_add_up_past_2_gib() {
    gathers_within(i32::MAX as usize, 4, 1 << 30);
}

#[test]
fn ranks_agree_on_which_calls_go_to_the_library() {
    // Uneven blocks have one size on two ranks, and MPICH crashes on some of the reductions.
    let is_switched = |it: Collective| {
        !it.varies() && it != Collective::Barrier && (!it.reduces() || it == Collective::Allreduce)
    };
    let bench = Bench::new(|collective| match is_switched(collective) {
        true => format!(
            "[{{from: 0, algorithm: native}}, {{from: 12, algorithm: {}}}]",
            names(collective)[0]
        ),
        false => names(collective)[0].into(),
    });
    let (program, profile) = (bench.compile("collectives.c", &[]), bench.path("profile.yaml"));
    let finished = run(Job::local(), 2, &[], &["--summary", "--profile", &profile], &[&program]);
    let lines = |end: &str| finished.stderr.lines().filter(|line| line.ends_with(end)).count();
    assert_eq!(
        (&*finished.stdout, lines(" collsel"), lines("chose native")),
        ("passed\n", 17, 6),
        "{finished:#?}"
    );
}

#[test]
fn mpi_keeps_its_promises() {
    let bench = Bench::plain();
    let program = bench.compile("semantics.c", &[]);
    let jobs = [
        (Some(Job::local()), 2, "5000"),
        (Some(Job::local()), 3, "10"),
        (Job::on_cluster(2, 2), 4, "10"),
    ];
    for (job, ranks, communicators) in jobs {
        let Some(job) = job else { continue };
        let ran = bench.passes(job, ranks, &[&program, communicators]);
        assert!(
            ["bcast", "allgatherv", "scatter", "allreduce"].iter().all(|name| ran.contains(*name)),
            "{ran:?}"
        );
    }
}

#[test]
fn delete_callbacks_may_make_collective_calls_however_late_they_come() {
    let bench = Bench::plain();
    let job = Job::local().env("COLLSEL_SUMMARY", "1");
    let finished = passed(bench.add(job, 3, &[], &[&bench.compile("freeing.c", &[])]));
    // Each of 16 callbacks makes two calls on its own communicator, and one on the world.
    let freed = finished.stderr.lines().find(|line| line.ends_with("is being freed"));
    assert_eq!(freed.and_then(|line| line.split_whitespace().nth(1)), Some("32"), "{finished:#?}");
}

#[test]
fn all_collectives_pass_from_c_on_uneven_nodes() {
    let Some(job) = Job::on_cluster(3, 2) else { return };
    let bench = Bench::new(|_| "smp".into());
    assert_eq!(bench.passes(job, 5, &[&bench.compile("collectives.c", &[])]).len(), 17);
}

#[test]
#[ignore = "needs 10 GiB of memory"]
fn one_item_may_hold_more_than_mpi_can_pack() {
    let bench = Bench::with(Collective::Bcast, "binomial");
    let ran = bench.passes(Job::local(), 2, &[&bench.compile("huge_item.c", &[])]);
    assert!(ran.contains("bcast"), "{ran:?}");
}
