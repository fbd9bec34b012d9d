//! What `collsel run` and the library tell a user, and when they stand aside.

use std::process::Command;

use collsel_tests::launch::Job;

use super::{Bench, library, notices, passed, run};

#[test]
fn the_summary_gives_the_profile_and_the_reasons() {
    let bench = Bench::plain();
    let (program, profile) = (bench.compile("semantics.c", &[]), bench.path("profile.yaml"));
    // By way of a script, with a library that is preloaded already.
    let script =
        ["sh", "-c", r#"case $LD_PRELOAD in libm.so.6:*) "$@" ;; esac"#, "sh", &program, "2"];
    let finished = run(
        Job::local(),
        2,
        &["env", "LD_PRELOAD=libm.so.6"],
        &["--summary", "--profile", &profile],
        &script,
    );
    for expected in [
        &profile,
        "in collective calls",
        "MPI: a communicator of one rank",
        "MPI: an inter-communicator",
    ] {
        assert_eq!(finished.stderr.matches(expected).count(), 1, "{expected}: {finished:#?}");
    }
    let program = bench.compile("late_library.c", &[]);
    let baseline = run(
        Job::local(),
        2,
        &[],
        &["--summary", "--native", "--profile", "/missing"],
        &[&program, "libm.so.6", "late"],
    );
    assert!(
        baseline.status == 0 && baseline.stderr.matches("MPI: collsel is disabled").count() == 2,
        "{baseline:#?}"
    );
}

#[test]
fn a_run_that_intercepts_nothing_says_so_once() {
    let bench = Bench::plain();
    for program in [&bench.compile("no_collectives.c", &[]), "true"] {
        let finished = run(Job::local(), 2, &[], &[], &[program]);
        assert!(
            finished.status == 0
                && matches!(notices(&finished)[..], [one] if one.contains("nothing was intercepted")),
            "{finished:#?}"
        );
    }
    let inert = Command::new("sh")
        .args(["-c", "echo hello"])
        .env("LD_PRELOAD", library())
        .output()
        .unwrap();
    assert_eq!(
        (inert.status.code(), &inert.stdout[..], &inert.stderr[..]),
        (Some(0), &b"hello\n"[..], &b""[..])
    );
}

#[test]
fn a_bad_profile_stops_the_job_unless_a_site_rolled_it_out() {
    let bench = Bench::plain();
    let program = bench.compile("late_library.c", &[]);
    for (site, status, kind) in [("COLLSEL_SITE=0", 2, "error"), ("COLLSEL_SITE=1", 0, "warning")] {
        let finished = run(
            Job::local(),
            2,
            &["env", site],
            &["--profile", "/missing.yaml"],
            &[&program, "libm.so.6", "late"],
        );
        assert!(
            matches!(notices(&finished)[..], [one] if one.contains(kind) && one.contains("/missing.yaml")),
            "{finished:#?}"
        );
        assert_eq!(finished.status, status);
    }
}

#[test]
fn a_program_that_only_the_second_node_lacks_is_reported_once() {
    let Some(job) = Job::on_cluster(2, 2) else { return };
    // The launcher must not see a rank fail, or it may end the others before they speak.
    let wrapper = ["sh", "-c", r#""$@"; echo "status $?""#, "sh"];
    let finished = run(job.ranks(2, &["true"]), 2, &wrapper, &[], &["/missing"]);
    assert!(
        finished.stdout == "status 2\n".repeat(2)
            && matches!(notices(&finished)[..], [one] if one.contains("/missing")),
        "{finished:#?}"
    );
}

#[test]
fn a_baseline_is_traced_whatever_the_profile_and_variables_say() {
    let bench = Bench::plain();
    let wrapper =
        ["env", "COLLSEL_DISABLE=1", "COLLSEL_PROFILE=/missing", "COLLSEL_ALLREDUCE=ring"];
    passed(bench.add(
        Job::local(),
        2,
        &wrapper,
        &[&bench.compile("traffic.c", &[]), "sums", "4", "3"],
    ));
    let traced = bench.traced(&["collective", "bytes", "algorithm", "calls"]);
    assert_eq!(Vec::from_iter(traced), ["allreduce 16 native 3", "barrier 0 native 4"]);
}

#[test]
fn a_rank_without_the_library_ends_the_job_with_the_cause() {
    let bench = Bench::plain();
    let program = bench.compile("first_call.c", &[]);
    for (call, switch, lacking) in [
        ("bcast", "COLLSEL_DISABLE=1", 0),
        ("bcast", "COLLSEL_DISABLE=1", 1),
        ("wildcard", "COLLSEL_SITE=1", 1),
        ("dup", "COLLSEL_SITE=0", 0),
        ("ibarrier", "COLLSEL_SITE=0", 1),
    ] {
        let job =
            (0..2).fold(Job::local().env("COLLSEL_START_TIMEOUT", "1"), |job, rank| {
                match rank == lacking {
                    true => job.ranks(1, &[&program, call]),
                    false => bench.add(job, 1, &["env", switch], &[&program, call]),
                }
            });
        let finished = job.run();
        assert!(
            finished.status != 0
                && !finished.stderr.contains("FAILED")
                && matches!(notices(&finished)[..], [one] if one.contains("without the preload library")),
            "{call}: {finished:#?}"
        );
    }
}

#[test]
fn a_full_stderr_does_not_end_the_job() {
    let bench = Bench::plain();
    let wrapper = [
        "env",
        "COLLSEL_SUMMARY=1",
        "COLLSEL_MISSPELT=1",
        "sh",
        "-c",
        r#"exec "$@" 2> /dev/full"#,
        "sh",
    ];
    passed(bench.add(
        Job::local(),
        2,
        &wrapper,
        &[&bench.compile("traffic.c", &[]), "sums", "4", "1"],
    ));
}
