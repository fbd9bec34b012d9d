//! A packet's way out of a pool and back, with no other core at work, on nodes of several sizes.

// The pools are private, so this program compiles them itself.
#[allow(unused, reason = "only a part is timed")]
#[path = "../src/cache_lines.rs"]
mod cache_lines;
#[allow(unused, reason = "only a part is timed")]
#[path = "../src/transport/shm"]
mod shm {
    pub mod line;
    pub mod pool;
    pub mod ring;
    pub mod segment;
    pub mod stack;
    pub mod touched;
}

use std::os::fd::AsFd;
use std::sync::Arc;

use collsel::profiles::Parameters;
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};
use rustix::fs::{MemfdFlags, ftruncate, memfd_create};

use shm::pool::Pools;
use shm::segment::{Geometry, Segment};
use shm::stack::Packet;

type Take = fn(&mut Pools) -> Option<Packet>;

criterion_group!(benches, pool);
criterion_main!(benches);

fn pool(criterion: &mut Criterion) {
    let ways: [(&str, Take); 3] =
        [("reserve", Pools::take_oldest), ("own", Pools::take_pooled), ("steal", Pools::steal)];
    let mut group = criterion.benchmark_group("pool");
    for ranks in [2, 16, 128] {
        let mut pools = first_of(ranks);
        for (name, take) in ways {
            group.bench_function(BenchmarkId::new(name, ranks), |b| {
                b.iter(|| {
                    let packet = take(&mut pools).expect("every packet has come back");
                    pools.expect_readers(packet, 1);
                    pools.was_read(packet);
                });
            });
        }
    }
    group.finish();
}

/// The first rank's view of a node whose pools are all full.
fn first_of(ranks: usize) -> Pools {
    let parameters = Parameters::default();
    let geometry = Geometry::new(ranks, &parameters);
    let file = memfd_create("pool", MemfdFlags::CLOEXEC).unwrap();
    ftruncate(&file, geometry.segment_bytes() as u64).unwrap();
    let segment = Arc::new(Segment::map(file.as_fd(), geometry, 0).unwrap());
    let fill = |rank| Pools::new(segment.clone(), rank, parameters.reserve_packets);
    (1..ranks).for_each(|rank| drop(fill(rank)));
    fill(0)
}
