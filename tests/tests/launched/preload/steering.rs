//! `collsel run --learn` and `--compare`.

use std::collections::BTreeSet;
use std::fs::read_to_string;

use collsel::profiles::Profile;
use collsel_tests::launch::{Finished, Job};

use super::{Bench, add, passed, run};
use crate::rows;

fn steered(bench: &Bench) -> String {
    bench.compile("steered.c", &["-Wl,--no-as-needed", "-lm"])
}

fn measured(bench: &Bench, columns: &[&str]) -> BTreeSet<String> {
    rows(&read_to_string(bench.path("learnt/measurements.csv")).unwrap(), columns)
        .into_iter()
        .collect()
}

fn learn(bench: &Bench, job: Job, ranks: usize, program: &[&str]) -> Finished {
    passed(add(job, ranks, &[], &["--learn", &bench.path("learnt")], program))
}

#[test]
fn learning_races_what_matters_and_the_next_run_goes_on() {
    let bench = Bench::plain();
    let program = steered(&bench);
    learn(&bench, Job::local(), 3, &[&program, "1", "traps"]);
    let timed = measured(&bench, &["collective", "bytes", "algorithm"]);
    assert!(
        timed.iter().filter(|row| row.starts_with("allreduce 65536 ")).count() > 2,
        "{timed:?}"
    );
    assert!(
        timed.contains("allreduce 65536 native")
            && !timed.iter().any(|row| row.starts_with("scan"))
    );
    assert_eq!(Vec::from_iter(measured(&bench, &["habit"])), ["program"]);

    let first = measured(&bench, &["launch"]);
    learn(&bench, Job::local(), 3, &[&program, "0.5", "late"]);
    assert!(first.len() == 2 && measured(&bench, &["launch"]).len() > 2, "{first:?}");
    assert!(Profile::load(bench.path("learnt/profile.yaml")).unwrap().matches.mpi.is_some());
    let finished =
        passed(add(Job::local(), 3, &[], &["--profile", &bench.path("learnt")], &[&program, "0"]));
    assert!(!finished.stderr.contains("warning"), "{finished:#?}");
}

#[test]
fn a_late_rank_is_not_counted_against_any_algorithm() {
    let bench = Bench::plain();
    let (program, file) = (steered(&bench), bench.path("gain.csv"));
    for habit in ["late", "drift"] {
        let finished =
            passed(add(Job::local(), 2, &[], &["--compare", &file], &[&program, "0.5", habit]));
        let line =
            finished.stderr.lines().find(|line| line.contains("waiting for late ranks")).unwrap();
        let waited: f64 =
            line.split(' ').find_map(|word| word.strip_suffix('%')?.parse().ok()).unwrap();
        assert!(waited > 20.0 && finished.stderr.contains("whole job"), "{finished:#?}");
    }
}

#[test]
fn reproducible_sums_keep_their_bits_while_algorithms_change() {
    let bench = Bench::plain();
    let job = Job::local().env("COLLSEL_REPRODUCIBLE", "true");
    let finished = learn(&bench, job, 4, &[&steered(&bench), "1"]);
    assert!(finished.stderr.contains("changed in 0 calls"), "{finished:#?}");
    let timed = measured(&bench, &["collective", "bytes", "algorithm"]);
    let sums = Vec::from_iter(timed.iter().filter(|row| row.starts_with("allreduce 32768 ")));
    assert!(sums.len() > 1 && !sums.iter().any(|row| row.ends_with(" native")), "{timed:?}");
}

#[test]
fn a_killed_job_keeps_what_it_learnt_and_a_folder_of_another_device_is_refused() {
    let bench = Bench::plain();
    let (program, flags) = (steered(&bench), ["--learn", &bench.path("learnt")]);
    assert_ne!(run(Job::local(), 2, &[], &flags, &[&program, "0.5", "killed"]).status, 0);
    assert!(measured(&bench, &["collective"]).contains("allreduce"));
    let profile = read_to_string(bench.path("learnt/profile.yaml")).unwrap().replacen(
        "cpu: ",
        "cpu: other #",
        1,
    );
    std::fs::write(bench.path("learnt/profile.yaml"), &profile).unwrap();
    let refused = run(Job::local(), 2, &[], &flags, &[&program, "0"]);
    assert!(refused.status == 2 && refused.stderr.contains("will not replace"), "{refused:#?}");
    assert_eq!(read_to_string(bench.path("learnt/profile.yaml")).unwrap(), profile);
}

#[test]
fn a_comparison_has_a_row_for_each_size_and_spares_other_files() {
    let bench = Bench::plain();
    let (program, file) = (steered(&bench), bench.path("gain.csv"));
    for flags in [&["--compare", &file][..], &["--native", "--compare", &file]] {
        passed(add(Job::local(), 2, &[], flags, &[&program, "0", "traps"]));
        let text = read_to_string(&file).unwrap();
        assert!(text.starts_with(
            "collective,nodes,ranks_per_node,bytes,algorithm,calls,tuned_us,native_us,"
        ));
        let found = rows(&text, &["collective", "bytes", "calls"]);
        assert!(
            found.contains(&"bcast 4 201".into()) && found.contains(&"allreduce 40000 201".into()),
            "{found:?}"
        );
        assert_eq!(rows(&text, &["algorithm"]).iter().all(|it| it == "native"), flags.len() == 3);
    }
    let refused =
        run(Job::local(), 2, &[], &["--compare", &bench.path("profile.yaml")], &[&program, "0"]);
    assert!(refused.status == 2 && refused.stderr.contains("--compare"), "{refused:#?}");
}

#[test]
fn the_conformance_programs_pass_under_both() {
    let bench = Bench::plain();
    let [collectives, threads, requests, constructors] =
        ["collectives.c", "threads.c", "requests.c", "constructors.c"]
            .map(|it| bench.compile(it, &["-pthread", "-fopenmp"]));
    let (program, scratch, counts) = (steered(&bench), bench.path("file"), ["1001"; 12].join(","));
    let served = if super::is_open_mpi() { "served" } else { "passed-on" };
    let programs = [
        &[&*collectives, &counts][..],
        &[&threads, "multiple"],
        &[&requests, &scratch, served],
        &[&constructors],
    ];
    for flags in [["--learn", &bench.path("learnt")], ["--compare", &bench.path("gain.csv")]] {
        programs.iter().for_each(|program| {
            drop(passed(add(
                Job::local().env("OMP_WAIT_POLICY", "passive"),
                2,
                &[],
                &flags,
                program,
            )))
        });
        let Some(cluster) = Job::on_cluster(2, 2) else { return };
        passed(add(
            cluster,
            4,
            &[],
            &[flags[0], &format!("{}-cluster", flags[1])],
            &[&program, "0"],
        ));
    }
}
