//! A call's way to its plan, on a single rank, where a bcast has nothing else to do.

use std::hint::black_box;

use collsel::algorithms::{Algorithm, Collective};
use collsel::{Communicator, InPlace, testing};
use criterion::{BenchmarkId, Criterion};

fn main() {
    testing::run("1", |comm| {
        for collective in [Collective::Bcast, Collective::Allgatherv] {
            comm.force(collective, Some(Algorithm::fallback(collective)));
        }
        let mut criterion = Criterion::default().configure_from_args();
        plan_cache(&mut criterion, comm);
        criterion.final_summary();
    });
}

/// Calls go round so many sizes. The cache holds 512 plans, so with the most each is planned anew.
fn plan_cache(criterion: &mut Criterion, comm: &Communicator) {
    let mut group = criterion.benchmark_group("plan_cache");
    for sizes in [1, 64, 8192] {
        let (mut data, mut counts) = (vec![0_u8; sizes], (1..=sizes).cycle());
        let mut next = || black_box(counts.next().expect("an endless cycle"));
        group.bench_function(BenchmarkId::new("even", sizes), |b| {
            b.iter(|| comm.bcast(&mut data[..next()], 0).unwrap());
        });
        group.bench_function(BenchmarkId::new("varying", sizes), |b| {
            b.iter(|| {
                let block = 0..next();
                comm.allgatherv(InPlace, &mut data[block.clone()], &[block]).unwrap();
            });
        });
    }
    group.finish();
}
