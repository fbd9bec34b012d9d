//! The example programs.

use collsel_tests::launch::Job;

use crate::rows;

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
    assert_eq!(ran, ["allreduce 24 ring", "bcast 13 chain", "reduce 8 binomial"]);
}
