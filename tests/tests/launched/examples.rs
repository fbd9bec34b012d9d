//! The example programs.

use collsel_tests::launch::Job;

use crate::rows;

#[test]
fn rsmpis_immediate_calls_are_served_where_the_library_has_a_hook() {
    let trace = tempfile::NamedTempFile::new().unwrap();
    for level in [&[][..], &["threads"]] {
        let program = [&[env!("CARGO_BIN_EXE_immediate")], level].concat();
        Job::local().env("COLLSEL_TRACE", trace.path()).ranks(3, &program).succeed();
        let ran = rows(&std::fs::read_to_string(&trace).unwrap(), &["collective", "algorithm"]);
        let ours = ran.iter().filter(|row| row.starts_with('i') && !row.ends_with(" native"));
        assert_eq!(
            (ran.len(), ours.count()),
            (15, 15 * usize::from(crate::has_progress_hook())),
            "{ran:?}"
        );
    }
}

#[test]
fn an_rsmpi_program_is_ported_by_an_import_and_a_line() {
    let original = include_str!("../../../runtime/examples/centroid_rsmpi.rs");
    let port = include_str!("../../../runtime/examples/centroid_collsel.rs");
    let only_in = |text: &'static str, other: &str| -> Vec<_> {
        text.lines().filter(|line| !other.contains(line)).collect()
    };
    assert_eq!(only_in(original, port), ["use mpi::traits::*;"]);
    assert_eq!(
        only_in(port, original),
        [
            "use collsel::rsmpi::traits::*;",
            "    let _tuned = collsel::rsmpi::tune(&world).unwrap();"
        ]
    );

    let trace = tempfile::NamedTempFile::new().unwrap();
    let run = |program| {
        let job = Job::local().env("COLLSEL_TRACE", trace.path()).env("COLLSEL_BCAST", "chain");
        job.env("COLLSEL_ALLREDUCE", "ring")
            .env("COLLSEL_REDUCE", "binomial")
            .ranks(3, &[program])
            .succeed()
            .stdout
    };
    let expected = "centre [3.734, 3.5, 3.746], at most 334 particles a rank, agreed: true\n";
    assert_eq!(run(env!("CARGO_BIN_EXE_example-centroid-rsmpi")), expected);
    assert_eq!(run(env!("CARGO_BIN_EXE_example-centroid-collsel")), expected);
    let ran =
        rows(&std::fs::read_to_string(&trace).unwrap(), &["collective", "bytes", "algorithm"]);
    let barrier =
        ["ibarrier 0 native", "ibarrier 0 dissemination"][usize::from(crate::has_progress_hook())];
    assert_eq!(ran, ["allreduce 24 ring", "bcast 13 chain", barrier, "reduce 8 binomial"]);
}
