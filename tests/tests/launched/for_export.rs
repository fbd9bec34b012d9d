//! `collsel tune --for-export`, under the MPI library that the tests were built for.

use std::fs::read_to_string;

use collsel::profiles::Profile;
use collsel::profiles::vendor::Library;
use collsel_tests::launch::{Finished, Job, collsel};

use crate::rows;

#[test]
fn the_librarys_algorithms_are_raced_where_they_run_and_kept_from_the_runtime() {
    let folder = tempfile::tempdir().unwrap();
    let (out, collsel) = (folder.path(), collsel());
    let tune = |job: Job, flags: &[&str]| {
        let grid = ["-c", "allreduce", "-m", "8:32", "--budget", "20s"];
        let command = [&collsel, "tune", "-o", out.to_str().unwrap()];
        job.ranks(2, &[&command[..], &grid, flags].concat()).run()
    };
    let refused = |run: Finished, says: &str| {
        assert!(run.status == 2 && run.stderr.contains(says), "{run:#?}");
    };
    let (halving, forcing) = match Library::identify(&collsel::mpi_library()) {
        Some((Library::OpenMpi, _)) => {
            ("openmpi.rabenseifner", ("OMPI_MCA_coll_tuned_allreduce_algorithm", "3"))
        }
        Some((Library::Mpich, _)) => {
            ("mpich.reduce_scatter_allgather", ("MPIR_CVAR_ALLREDUCE_INTRA_ALGORITHM", "nb"))
        }
        _ => return refused(tune(Job::local(), &["--for-export"]), "collsel run"),
    };
    refused(tune(Job::local().env(forcing.0, forcing.1), &["--for-export"]), "already forces");

    let run = tune(Job::local(), &["--for-export"]);
    assert!(run.status == 0 && !run.stderr.contains("wrong result"), "{run:#?}");
    let samples = read_to_string(out.join("measurements.csv")).unwrap();
    let timed = rows(&samples, &["bytes", "algorithm"]);
    assert!(timed.contains(&"8 native".into()) && timed.contains(&format!("32 {halving}")));
    // One element cannot be halved, and the ring needs --assume commutative-ops.
    assert!(!timed.contains(&format!("8 {halving}")) && !samples.contains("openmpi.ring"));

    let saved = Profile::load(out.join("profile.yaml")).unwrap();
    let rules = saved.layouts[0].rules.values().flatten();
    for name in rules.map(|rule| rule.algorithm.head()) {
        assert!(name == "native" || name == "inherit" || name.contains('.'), "{name}");
    }
    refused(tune(Job::local(), &[]), "is for `collsel export`");
    assert_eq!(Profile::load(out.join("profile.yaml")).unwrap(), saved);
}
