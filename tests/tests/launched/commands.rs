//! The commands that run under a launcher.

use std::fs::read_to_string;

use collsel_tests::launch::{Job, collsel};

use crate::rows;

#[test]
fn a_program_runs_the_choices_of_a_tuned_profile() {
    let folder = tempfile::tempdir().unwrap();
    let (out, trace) = (folder.path().join("tuned"), folder.path().join("trace.csv"));
    let tune = [
        &collsel(),
        "tune",
        "-c",
        "Allreduce,BARRIER",
        "-m",
        "8:4 KiB",
        "--budget",
        "20s",
        "-o",
        out.to_str().unwrap(),
    ];
    Job::local().ranks(2, &tune).succeed();
    let samples = read_to_string(out.join("measurements.csv")).unwrap();
    assert!(samples.starts_with("collective,nodes,ranks_per_node,bytes,algorithm,time_us"));
    assert!(
        rows(&samples, &["collective", "bytes", "algorithm"])
            .contains(&"allreduce 8 native".into())
    );

    let profile = collsel::profiles::Profile::load(out.join("profile.yaml")).unwrap();
    let chosen = profile.layouts[0].rules[&collsel::algorithms::Collective::Allreduce][0]
        .algorithm
        .to_string();
    let job = Job::local().env("COLLSEL_PROFILE", &out).env("COLLSEL_TRACE", &trace);
    let printed =
        job.ranks(2, &[env!("CARGO_BIN_EXE_example-conjugate-gradient"), "40"]).succeed().stdout;
    assert!(
        printed.contains(&format!("used {chosen}, from")) && printed.contains("profile.yaml"),
        "{printed}"
    );
    let error: f64 = printed.lines().next().unwrap().rsplit(' ').next().unwrap().parse().unwrap();
    assert!(error < 1e-6, "{printed}");
    assert!(
        rows(&read_to_string(trace).unwrap(), &["collective", "algorithm"])
            .contains(&format!("allreduce {chosen}"))
    );

    let bench = [
        &collsel(),
        "bench",
        "-c",
        "allreduce",
        "-m",
        "8:8",
        "-i",
        "50",
        "--format",
        "csv",
        "--profile",
        out.to_str().unwrap(),
    ];
    let table = Job::local().ranks(2, &bench).succeed().stdout;
    assert!(table.starts_with("collective,bytes,algorithm,tuned_us,native_us,hop_ns"), "{table}");
    assert!(rows(&table, &["bytes", "algorithm"]).contains(&format!("8 {chosen}")), "{table}");
}

#[test]
fn bad_input_is_said_once_and_every_rank_exits_with_2() {
    let folder = tempfile::tempdir().unwrap();
    let profile = folder.path().join("profile.yaml");
    std::fs::write(&profile, "version: 1\ndevice: x\nrules:\n  bcast: rng\n").unwrap();
    let (profile, folder) = (profile.to_str().unwrap(), folder.path().to_str().unwrap());
    for (ranks, arguments, message) in [
        (
            2,
            &["bench", "--profile", profile][..],
            "profile.yaml:4: unknown bcast algorithm \"rng\"",
        ),
        (2, &["info", "--profile", "/missing.yaml"], "/missing.yaml"),
        (2, &["bench", "-c", "allreduce", "--algorithm", "rng"], "did you mean \"ring\""),
        (2, &["tune", "-m", "8:4x", "-o", folder], "error:"),
        (1, &["tune", "-o", folder], "mpirun"),
    ] {
        let command = collsel();
        let each_rank =
            [&["sh", "-c", r#""$@"; echo "status $?""#, "sh", &command], arguments].concat();
        let finished = Job::local().ranks(ranks, &each_rank).succeed();
        assert_eq!(finished.stdout, "status 2\n".repeat(ranks), "{arguments:?}");
        assert_eq!(
            finished.stderr.lines().filter(|line| line.contains(message)).count(),
            1,
            "{finished:?}"
        );
    }
    assert!(
        read_to_string(profile).unwrap().ends_with("rng\n"),
        "a failed run changed the profile"
    );
}

#[test]
fn an_oversubscribed_run_warns_and_marks_its_profile() {
    let folder = tempfile::tempdir().unwrap();
    let tune = [
        "taskset",
        "-c",
        "0",
        &collsel(),
        "tune",
        "-c",
        "barrier",
        "--budget",
        "10s",
        "-o",
        folder.path().to_str().unwrap(),
    ];
    let finished = Job::local().env("OMPI_MCA_mpi_yield_when_idle", "1").ranks(2, &tune).succeed();
    assert!(finished.stderr.contains("warning: oversubscribed"), "{finished:?}");
    assert!(
        read_to_string(folder.path().join("profile.yaml"))
            .unwrap()
            .contains("oversubscribed: true")
    );
}

#[test]
fn verify_passes_on_one_node() {
    Job::local().ranks(2, &[&collsel(), "verify"]).succeed();
}

#[test]
fn ranks_of_a_cluster_get_only_the_variables_that_their_launcher_passes_on() {
    let Some(job) = Job::on_cluster(2, 1) else { return };
    let show = ["sh", "-c", r#"echo "${PASSED-unset} ${KEPT-unset}""#];
    let job = job.ranks(1, &show).ranks(1, &show).env("PASSED", "a b").launcher_env("KEPT", "c");
    // MPICH's launcher passes everything on, unless it is told not to.
    let is_open_mpi = collsel::mpi_library().contains("Open MPI");
    assert_eq!(job.succeed().stdout, if is_open_mpi { "a b unset\n" } else { "a b c\n" }.repeat(2));

    let job = Job::on_cluster(2, 1).unwrap().launcher_env("KEPT", "c");
    let job = job.launcher_env("HYDRA_ENV", "none").ranks(2, &show);
    assert_eq!(job.succeed().stdout, "unset unset\n".repeat(2));
}

#[test]
fn a_cluster_is_detected_and_verified() {
    let Some(job) = Job::on_cluster(2, 2) else { return };
    let info = job.ranks(3, &[&collsel(), "info"]).succeed().stdout;
    assert!(info.contains("2+1") && info.contains("tcp"), "{info}");
    assert!(info.contains("send, get, put"), "{info}");
    let job = Job::on_cluster(2, 2).unwrap().env("COLLSEL_ONE_SIDED_BYTES", "1KiB");
    job.ranks(3, &[&collsel(), "verify"]).succeed();
}
