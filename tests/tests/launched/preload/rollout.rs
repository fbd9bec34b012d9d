//! What `collsel run` and the library tell a user, and when they stand aside.

use std::process::Command;

use collsel_tests::launch::{Job, collsel, skip_unless};

use super::{Bench, library, may_mount, notices, run};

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
        "in blocking collectives",
        "MPI: a user's operation",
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
fn a_program_of_the_other_family_is_refused_or_left_alone() {
    let other =
        if collsel::mpi_library().contains("Open MPI") { "mpicc.mpich" } else { "mpicc.openmpi" };
    let Some(()) =
        skip_unless(Command::new(other).arg("-show").output().is_ok(), "only one MPI is installed")
    else {
        return;
    };
    let bench = Bench::plain();
    let program = bench.compile_with(other, "late_library.c", &[]);
    let refused = Command::new(collsel()).args(["run", "--", &program]).output().unwrap();
    assert!(
        refused.status.code() == Some(2)
            && String::from_utf8_lossy(&refused.stderr).contains("MPICC="),
        "{refused:?}"
    );

    let preload = format!("LD_PRELOAD={}", library().display());
    let job = Job::local_under(&other.replace("mpicc", "mpirun"));
    let finished =
        job.ranks(2, &["env", &preload, "COLLSEL_SITE=1", &program, "libm.so.6", "late"]).succeed();
    assert!(finished.stdout == "passed\n" && notices(&finished).len() == 1, "{finished:#?}");
}

#[test]
fn a_gpu_runtime_on_one_rank_sends_all_calls_to_mpi() {
    let Some(()) = may_mount() else { return };
    let bench = Bench::plain();
    let runtime = bench.path("libcuda.so.1");
    std::fs::rename(bench.compile("no_collectives.c", &["-shared", "-fPIC"]), &runtime).unwrap();
    let (program, profile) = (bench.compile("late_library.c", &[]), bench.path("profile.yaml"));
    // Each rank sees a /dev of its own, which links to the real devices and has a file for a GPU.
    let real = bench.path("dev");
    std::fs::create_dir(&real).unwrap();
    let with_gpu = r#"mount --rbind /dev "$0" && mount -t tmpfs tmpfs /dev && ln -s "$0"/* /dev && : > /dev/kfd && exec "$@""#;
    for (when, host_buffers, ours, notices) in
        [("early", "false", 0, 1), ("late", "false", 1, 1), ("early", "true", 2, 0)]
    {
        let job = Job::local().env("COLLSEL_HOST_BUFFERS", host_buffers);
        let wrapper = ["unshare", "--mount", "sh", "-c", with_gpu, &real];
        let finished = run(
            job,
            2,
            &wrapper,
            &["--summary", "--profile", &profile],
            &[&program, &runtime, when],
        );
        let line = finished
            .stderr
            .lines()
            .find(|line| line.starts_with("allreduce") && line.ends_with("collsel"));
        let calls = line.map_or(0, |line| line.split_whitespace().nth(1).unwrap().parse().unwrap());
        assert_eq!(
            (finished.status, calls, finished.stderr.matches("HOST_BUFFERS").count()),
            (0, ours, notices),
            "{finished:#?}"
        );
    }
}
