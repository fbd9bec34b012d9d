//! Lookup in a profile, by the number of rules for a collective: making a communicator's table,
//! and choosing from it, which a call does when it is first planned.

use std::fmt::Write;
use std::hint::black_box;

use collsel_algorithms::{Collective, Layout, Operation, Situation};
use collsel_profiles::{Device, DeviceClass, Overrides, Stack};
use criterion::{BenchmarkId, Criterion, criterion_group, criterion_main};

const BYTES_PER_RULE: usize = 1000;

criterion_group!(benches, table);
criterion_main!(benches);

fn table(criterion: &mut Criterion) {
    let layout: Layout = "4x2".parse().unwrap();
    let operation = Operation::EXACT;
    let situation = Situation { layout: &layout, operation, reproducible: false, native: true };
    let mut group = criterion.benchmark_group("table");
    for rules in [1, 8, 64] {
        let stack = stack_with(rules);
        group.bench_function(BenchmarkId::new("make", rules), |b| {
            b.iter(|| stack.table(black_box(layout.shape())));
        });
        let table = stack.table(layout.shape());
        let mut sizes = (0..rules).map(|rule| rule * BYTES_PER_RULE).cycle();
        group.bench_function(BenchmarkId::new("choose", rules), |b| {
            b.iter(|| {
                let bytes = black_box(sizes.next().expect("an endless cycle"));
                let choice = table.choose(Collective::Bcast, bytes, &situation).unwrap();
                assert!(!choice.algorithm.is_native(), "the profile's rules do not apply");
                choice
            });
        });
    }
    group.finish();
}

/// The layers, with a profile of so many `rules` for bcast.
fn stack_with(rules: usize) -> Stack {
    let mut text = String::from(
        "version: 1\ndevice: bench\nlayouts:\n  - nodes: 4\n    ranks_per_node: 2\n    bcast:\n",
    );
    for (rule, algorithm) in (0..rules).zip(["binomial", "chain", "smp"].iter().cycle()) {
        let from_bytes = rule * BYTES_PER_RULE;
        writeln!(text, "      - {{from: {from_bytes}, algorithm: {algorithm}}}").unwrap();
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("profile.yaml");
    std::fs::write(&path, text).unwrap();
    let device = Device {
        cpu: "any".into(),
        network: "eth0".into(),
        mpi: "any".into(),
        class: DeviceClass::Tcp,
    };
    Stack::assemble(&Overrides::default().profile(path), [], &device).unwrap()
}
