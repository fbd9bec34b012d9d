//! A short soak. `scripts/soak` runs the long one.

use collsel_tests::launch::Job;
use collsel_tests::soak;

const SOAK: &str = env!("CARGO_BIN_EXE_soak");

#[test]
fn on_threads() {
    for (seed, layout) in
        (0..).zip(["2", "3", "8", "1+1", "3+1", "ABAB", "ABBAC", "2x3", "2+2+3", "4x2"])
    {
        collsel::testing::run_with(layout, soak::options(seed), |comm| soak::run(comm, seed, 150));
    }
}

#[test]
fn on_one_node() {
    let finished = Job::local().ranks(2, &[SOAK, "100", "6", "200"]).succeed();
    assert_eq!(finished.stdout, "1200 calls checked on each of 2 ranks\n");
}

#[test]
fn on_a_cluster() {
    for first_seed in ["200", "203"] {
        let Some(job) = Job::on_cluster(2, 2) else { return };
        let said = job.ranks(4, &[SOAK, first_seed, "3", "100"]).succeed().stdout;
        assert_eq!(said, "300 calls checked on each of 4 ranks\n");
    }
}
