//! Buffers from `allocate`: under every algorithm, and between real processes.

use collsel::Options;
use collsel::algorithms::{Collective, catalog};
use collsel_tests::exercise::Exercise;
use collsel_tests::launch::Job;

use crate::SCENARIO;

#[test]
fn every_variant_gives_the_right_result() {
    let options = Options::new()
        .ignore_environment()
        .parameter("direct_read_bytes", "1")
        .parameter("far_ns", "unlimited");
    for layout in ["3", "2+2"] {
        collsel::testing::run_with(layout, options.clone(), |comm| {
            let (home, mut seeds) = (comm.dup().unwrap(), 0..);
            for collective in Collective::ALL {
                let before = comm.counters().direct_reads;
                for algorithm in catalog::variants(collective, comm.layout()) {
                    // The variants' segments are a few bytes long.
                    let exercise = (seeds.by_ref())
                        .map(|seed| Exercise::new(collective, seed, comm))
                        .find(|it| (40..=256).contains(&it.bytes()) && !it.is_ordered())
                        .expect("seeds do not end");
                    if algorithm.fits(&exercise.situation(comm)).is_ok() {
                        let context = format!("{comm:?}, {algorithm}");
                        comm.force(collective, Some(algorithm));
                        let output = exercise.share(&home).run(comm).expect(&context);
                        exercise.check(&output, &context);
                    }
                }
                let mut reads = comm.counters().direct_reads - before;
                home.allreduce_in_place(&mut reads, collsel::op::Sum).unwrap();
                assert_eq!(reads > 0, collective != Collective::Barrier, "{collective}");
            }
        });
    }
}

fn near() -> Job {
    Job::local().env("COLLSEL_FAR_NS", "unlimited").env("COLLSEL_DIRECT_READ_BYTES", "16KiB")
}

fn report(scenario: &str) -> String {
    near().env("COLLSEL_ALLREDUCE", "ring").ranks(2, &[SCENARIO, scenario]).succeed().stdout
}

#[test]
fn processes_read_each_others_buffers() {
    assert_eq!(report("buffers"), "shared=true direct_reads=2 mapped=2\n".repeat(2));
}

#[test]
fn one_rank_without_memory_gives_all_ordinary_buffers() {
    assert_eq!(report("deny-buffers"), "shared=false direct_reads=0 mapped=0\n".repeat(2));
}
