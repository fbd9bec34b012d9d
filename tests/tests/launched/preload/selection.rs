//! Ranks that are told different things, and profiles that demand the impossible.

use collsel::algorithms::Collective::{Allreduce, Barrier};
use collsel_tests::launch::Job;

use super::{Bench, add, fallback, notices, passed, served};

const PASSED_OVER: &str = "passed over a rule";

#[test]
fn ranks_with_other_profiles_and_variables_follow_rank_0() {
    let Some(job) = Job::on_cluster(2, 2) else { return };
    let [first, second] = ["1KiB", "64KiB"].map(|size| {
        Bench::with(Allreduce, &format!("[linear, {{from: {size}, algorithm: ring}}]"))
    });
    let program = first.compile("traffic.c", &[]);
    let program = [&program, "sums", "2048", "3"];
    let job = first.add(job, 1, &["env", "COLLSEL_SUMMARY=1"], &program);
    let job = add(job, 1, &[], &["--profile", "/missing.yaml"], &program);
    let job = second.add(job, 1, &[], &program);
    let overrides = ["env", "COLLSEL_ALLREDUCE=rabenseifner", "COLLSEL_SHARED_MEMORY=false"];
    let finished = passed(add(job, 1, &overrides, &["--native"], &program));
    assert!(first.traced(&["collective", "algorithm", "calls"]).contains("allreduce ring 3"));
    assert!(!finished.stderr.contains(PASSED_OVER), "{finished:#?}");
}

#[test]
fn a_one_node_algorithm_across_nodes_yields_as_a_rule_and_is_refused_if_forced() {
    let bench = Bench::with(Allreduce, "shared_direct");
    let program = bench.compile("traffic.c", &[]);
    let job = |variable| {
        Some(bench.add(
            Job::on_cluster(2, 2)?,
            4,
            &["env", variable],
            &[&program, "sums", "1", "1"],
        ))
    };
    let Some(yielding) = job("COLLSEL_SUMMARY=1") else { return };
    assert_eq!(passed(yielding).stderr.matches(PASSED_OVER).count(), 1);
    assert!(bench.traced(&["collective", "algorithm"]).contains("allreduce recursive_doubling"));

    let refused = job("COLLSEL_ALLREDUCE=shared_direct").unwrap().run();
    let names_the_cause =
        |line: &&str| line.contains("COLLSEL_ALLREDUCE") && line.contains("on one node");
    assert!(refused.status != 0 && notices(&refused).iter().any(names_the_cause), "{refused:#?}");
}

#[test]
fn a_rule_that_needs_a_power_of_two_yields_on_three_ranks() {
    // Only there does this algorithm bracket its sums as `reproducible` demands.
    let bench = Bench::with(Allreduce, "rabenseifner");
    let program = bench.compile("traffic.c", &[]);
    for (ranks, algorithm, reports) in [(2, "rabenseifner", 0), (3, "recursive_doubling", 1)] {
        let job = Job::local().env("COLLSEL_REPRODUCIBLE", "true").env("COLLSEL_SUMMARY", "1");
        let finished = passed(bench.add(job, ranks, &[], &[&program, "floats"]));
        assert_eq!(finished.stderr.matches(PASSED_OVER).count(), reports);
        assert!(
            bench.traced(&["collective", "algorithm"]).contains(&format!("allreduce {algorithm}"))
        );
    }
}

#[test]
fn communicators_are_served_from_their_first_call_unless_they_have_no_parent() {
    let bench = Bench::plain();
    let job = Job::local().env("COLLSEL_SUMMARY", "1");
    let finished = passed(bench.add(job, 3, &[], &[&bench.compile("constructors.c", &[])]));
    // Ten constructors with a parent, and three without, whose first call of three is passed on.
    let waiting = finished.stderr.lines().find(|line| line.ends_with("with even blocks"));
    assert_eq!(waiting.and_then(|it| it.split_whitespace().nth(1)), Some("3"), "{finished:#?}");
    assert_eq!(served(&finished, "alltoallv"), 2 * 10 + 3, "{finished:#?}");
}

#[test]
fn memory_from_mpi_is_private_unless_it_is_to_be_shared() {
    let bench = Bench::plain();
    let program = bench.compile("alloc_mem.c", &[]);
    passed(bench.add(Job::local(), 2, &[], &[&program]));
    for far_ns in ["unlimited", "0"] {
        let job = Job::local().env("COLLSEL_SHARE_ALLOC_MEM", "true").env("COLLSEL_FAR_NS", far_ns);
        passed(bench.add(job, 3, &[], &[&program, "shared"]));
    }
}

#[test]
fn ranks_that_take_the_shortcut_to_the_library_meet_those_that_look_for_the_rule() {
    let benches = [32, 36].map(|bytes| {
        Bench::new(|it| match it {
            Barrier => fallback(it),
            _ => format!("[native, {{from: {bytes}, algorithm: {}}}]", fallback(it)),
        })
    });
    let program = benches[0].compile("shortcuts.c", &[]);
    for bench in &benches {
        let flags = ["--profile", &bench.path("profile.yaml")];
        passed(add(Job::local(), 3, &[], &flags, &[&program]));
    }
}
