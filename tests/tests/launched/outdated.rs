//! A job whose profile was made under another version of MPI.

use collsel_tests::launch::{Job, collsel};

#[test]
fn a_job_warns_once_and_info_shows_what_differs() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("profile.yaml");
    for (key, place) in [("match", &*file), ("match", folder.path()), ("measured", folder.path())] {
        std::fs::write(&file, format!("version: 1\n{key}: {{mpi: Old MPI 1.0}}\n")).unwrap();
        let job = Job::local().env("COLLSEL_PROFILE", place);
        let finished = job.ranks(2, &[&collsel(), "info"]).succeed();

        let difference = format!("\"Old MPI 1.0\" (here it is {:?})", collsel::mpi_library());
        let warnings: Vec<_> =
            finished.stderr.lines().filter(|line| line.contains(&difference)).collect();
        assert!(
            matches!(warnings[..], [only] if only.contains("collsel bench --check")),
            "{finished:?}"
        );
        assert!(finished.stdout.contains(&difference), "{finished:?}");
    }
}
