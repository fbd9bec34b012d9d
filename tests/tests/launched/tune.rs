//! `collsel tune` on smaller layouts, for a workload, and in jobs that end badly.

use std::collections::BTreeSet;
use std::fs::read_to_string;
use std::path::{Path, PathBuf};
use std::process::Command;

use collsel::profiles::Profile;
use collsel_tests::launch::{Finished, Job, collsel, skip_unless};

use crate::rows;

fn tune(folder: &Path, ranks: usize, prefix: &[&str], flags: &str) -> Finished {
    let (collsel, flags) = (collsel(), flags.split(' ').collect::<Vec<_>>());
    let command = [&collsel, "tune", "-o", folder.to_str().unwrap()];
    Job::local()
        .env("OMPI_MCA_mpi_yield_when_idle", "1")
        .ranks(ranks, &[prefix, &command, &flags].concat())
        .run()
}

fn measured(folder: &Path, columns: &[&str]) -> BTreeSet<String> {
    let samples = read_to_string(folder.join("measurements.csv")).unwrap();
    rows(&samples, columns).into_iter().collect()
}

fn faulty_library(folder: &Path) -> PathBuf {
    let (library, compiler) = (folder.join("faulty.so"), std::env::var("MPICC"));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/faulty_bcast.c");
    let mut compile = Command::new(compiler.as_deref().unwrap_or("mpicc"));
    assert!(
        compile.args(["-shared", "-fPIC", source, "-o"]).arg(&library).status().unwrap().success()
    );
    library
}

#[test]
fn one_launch_covers_smaller_layouts_and_lists_what_it_skips() {
    let folder = tempfile::tempdir().unwrap();
    // Without the shipped rule's algorithm, a tie with it cannot leave a layout with no new rule.
    let flags = "-c bcast -m 1k:4k -M 8k --exclude chain,shared_tree --budget 8s";
    let finished = tune(folder.path(), 3, &[], &format!("{flags} --layouts 1x2,1x3"));
    assert!(
        finished.status == 0 && finished.stderr.contains("MPI's int: bcast 4KiB"),
        "{finished:?}"
    );
    let cells = measured(folder.path(), &["ranks_per_node", "bytes"]);
    assert_eq!(Vec::from_iter(cells), ["2 1024", "3 1024"]);
    assert!(
        !measured(folder.path(), &["algorithm"])
            .iter()
            .any(|name| name.contains("=chain") || name == "chain")
    );
    assert_eq!(Profile::load(folder.path().join("profile.yaml")).unwrap().layouts.len(), 2);
    assert!(read_to_string(folder.path().join("report.html")).unwrap().contains("1x3"));

    let refused = tune(folder.path(), 2, &[], &format!("{flags} --layouts 2x1"));
    assert!(refused.status == 2 && refused.stderr.contains("cannot form 2x1"), "{refused:?}");
}

#[test]
fn a_workload_decides_what_is_measured() {
    let folder = tempfile::tempdir().unwrap();
    let trace = folder.path().join("trace.csv");
    let header = "collective,nodes,ranks_per_node,bytes,algorithm,calls,time_us";
    std::fs::write(&trace, format!("{header}\nreduce,1,2,1000,native,5000,9000\n")).unwrap();
    let finished =
        tune(folder.path(), 2, &[], &format!("--budget 6s --workload {}", trace.display()));
    assert!(finished.status == 0 && finished.stderr.contains("predicted saving"), "{finished:?}");
    assert_eq!(Vec::from_iter(measured(folder.path(), &["collective", "bytes"])), ["reduce 1000"]);
}

#[test]
fn a_run_that_hangs_dies_or_is_stopped_goes_on_with_resume() {
    for (fault, rank, says, culprit) in [
        ("hang", 1, "native hung; add --resume", Some("native hung")),
        ("9", 0, "", Some("native was running when the job died")),
        ("15", 1, "stopped by a signal", None),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let (folder, flags) = (folder.path(), "-c bcast -m 256:4k --budget 4s");
        let preload = format!("LD_PRELOAD={}", faulty_library(folder).display());
        let faulty = ["env", &preload, &format!("FAULT={fault}"), &format!("FAULT_RANK={rank}")];
        let first = tune(folder, 2, &faulty, &format!("{flags} --timeout 1s"));
        assert!(first.status != 0 && first.stderr.contains(says), "{first:?}");
        assert!(measured(folder, &["bytes"]).contains("256"));
        assert_eq!(folder.join("profile.yaml").exists(), culprit.is_none());

        if fault == "9" {
            // The first kill may have been the batch system's.
            assert_ne!(tune(folder, 2, &faulty, &format!("{flags} --resume")).status, 0);
        }
        // A candidate that is left out cannot meet its fault again.
        let prefix = if culprit.is_some() { &faulty[..] } else { &[] };
        let second = tune(folder, 2, prefix, &format!("{flags} --resume"));
        assert!(
            second.status == 0 && second.stderr.contains(culprit.unwrap_or("wrote")),
            "{second:?}"
        );
        let launches = Vec::from_iter(measured(folder, &["launch"]));
        assert_eq!(launches[1], format!("{}+1", launches[0]));
        assert!(measured(folder, &["bytes"]).contains("4096"));
    }
}

#[test]
fn a_check_fails_rather_than_time_the_defaults_for_a_profile_that_no_longer_matches() {
    let folder = tempfile::tempdir().unwrap();
    let profile = "version: 1\ndevice: old\nmatch: {mpi: Some MPI 1.0}\nrules: {barrier: native}\n";
    std::fs::write(folder.path().join("profile.yaml"), profile).unwrap();
    let check = |profile: &Path| {
        let flags = ["bench", "-c", "barrier", "--check", "--profile", profile.to_str().unwrap()];
        Job::local().ranks(2, &[&[collsel().as_str()], &flags[..]].concat()).run()
    };
    let (unloaded, named) = (check(folder.path()), check(&folder.path().join("profile.yaml")));
    assert!(unloaded.status == 1 && unloaded.stderr.contains("name its file"), "{unloaded:?}");
    assert!(named.status == 0 && named.stderr.contains("loses nowhere"), "{named:?}");
}

#[test]
fn a_disk_that_fills_leaves_whole_rows_and_the_run_goes_on_with_resume() {
    let allowed = Command::new("unshare").args(["--mount", "true"]).output().unwrap();
    let Some(()) = skip_unless(allowed.status.success(), "mount namespaces are not allowed") else {
        return;
    };
    // Rank 0 alone sees the small disk, and copies out what the run leaves on it.
    let script = r#"cd "$0" && mount -t tmpfs -o size=8k none disk && cp *.csv disk || exit
        "$@" -o disk; status=$?; cp disk/* . 2> /dev/null; exit $status"#;
    let (folder, collsel) = (tempfile::tempdir().unwrap(), collsel());
    std::fs::create_dir(folder.path().join("disk")).unwrap();
    let header = "collective,nodes,ranks_per_node,bytes,algorithm,time_us,device,launch,visit";
    let first = "bcast,1,2,8,native,1.000,,2020-01-01T00:00:00.000Z,1,racing,";
    let earlier = format!("{header},stage,hop_ns\n{first}\n");
    std::fs::write(folder.path().join("measurements.csv"), &earlier).unwrap();
    let flags = "-c bcast -m 8:1k --budget 5s";
    let words = [&collsel, "tune"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>();
    let shell = ["sh", "-c", script, folder.path().to_str().unwrap()];
    let patient = ["sh", "-c", r#""$@" -o unused; exit 0"#, "sh"];
    let finished = Job::local()
        .env("OMPI_MCA_mpi_yield_when_idle", "1")
        .ranks(1, &[&["unshare", "--mount"][..], &shell, &words].concat())
        .ranks(1, &[&patient[..], &words].concat())
        .run();
    assert!(finished.status == 1 && finished.stderr.contains("free some space"), "{finished:?}");
    let before = read_to_string(folder.path().join("measurements.csv")).unwrap();
    assert!(before.ends_with('\n') && before.starts_with(&earlier), "{before}");
    assert_eq!(rows(&before, &["hop_ns"]).len(), before.lines().count() - 1);

    // The rows that a writer with a buffer leaves on a full disk.
    let damaged = format!("{before}{}{first}\n", &first[..20]);
    std::fs::write(folder.path().join("measurements.csv"), damaged).unwrap();
    let resumed = tune(folder.path(), 2, &[], &format!("{flags} --resume"));
    let warning = format!("measurements.csv:{}: the line is not", before.lines().count() + 1);
    assert!(resumed.status == 0 && resumed.stderr.matches(&warning).count() == 1, "{resumed:?}");
    assert!(read_to_string(folder.path().join("report.html")).unwrap().contains("1x2"));
}

#[test]
fn a_full_stderr_does_not_end_a_run() {
    let folder = tempfile::tempdir().unwrap();
    let full = ["sh", "-c", r#"exec "$@" 2> /dev/full"#, "sh"];
    assert_eq!(tune(folder.path(), 2, &full, "-c bcast -m 8:8 --budget 3s").status, 0);
    assert!(!measured(folder.path(), &["algorithm"]).is_empty());
    assert_eq!(tune(folder.path(), 2, &full, "--no-such-option").status, 2);
}

#[test]
fn a_run_beside_busy_processes_says_so_and_writes_only_sure_gains() {
    let folder = tempfile::tempdir().unwrap();
    let spin = || {
        Command::new("timeout").args(["150", "sh", "-c", "while :; do :; done"]).spawn().unwrap()
    };
    let (collsel, cores) = (collsel(), std::thread::available_parallelism().unwrap().get());
    let command = [
        &collsel,
        "tune",
        "-c",
        "bcast",
        "--budget",
        "4s",
        "--format",
        "csv",
        "-o",
        folder.path().to_str().unwrap(),
    ];
    let finished = Job::local()
        .ranks(2, &command)
        .run_beside(|| Vec::from_iter((0..2 * cores).map(|_| spin())));
    assert!(finished.stderr.contains("the machine is disturbed"), "{finished:?}");
    let rules = rows(&finished.stdout, &["algorithm", "speedup_min"]);
    assert_eq!(finished.status, i32::from(rules.is_empty()), "{finished:?}");
    for rule in rules.iter().filter(|rule| !rule.starts_with("native")) {
        assert!(rule.rsplit(' ').next().unwrap().parse::<f64>().unwrap() >= 1.0, "{rule}");
    }
}

#[test]
fn a_run_records_what_steered_the_library_and_visits_every_habit() {
    let folder = tempfile::tempdir().unwrap();
    let settings =
        ["env", "OMPI_MCA_coll_tuned_priority=31", "MPIR_CVAR_BCAST_INTRA_ALGORITHM=binomial"];
    let Some(job) = Job::on_cluster(2, 2) else { return };
    let (collsel, flags) =
        (collsel(), "-c bcast,reduce_scatter -m 64 --layouts 2x2 --budget 6s -o");
    let command = [
        &settings[..],
        &[&collsel, "tune"],
        &Vec::from_iter(flags.split(' ')),
        &[folder.path().to_str().unwrap()],
    ];
    let finished = job.ranks(4, &command.concat()).run();
    assert!(
        finished.stderr.contains("wrote") && !finished.stderr.contains("wrong"),
        "{finished:?}"
    );
    let native =
        Profile::load(folder.path().join("profile.yaml")).unwrap().measured.native.unwrap();
    assert!(settings[1..].iter().all(|it| native.contains(it)), "{native}");
    assert_eq!(
        Vec::from_iter(measured(folder.path(), &["habit"])),
        ["cold", "dealt", "fresh", "late", "nonblocking", "warm"]
    );
}
