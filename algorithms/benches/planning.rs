//! The time that one rank takes to plan a logarithmic algorithm, once the layout is known.
//!
//! `scripts/time-parts` runs it and writes `results/planning.csv`.

#[path = "../tests/catalog/formula.rs"]
mod formula;
#[path = "../tests/catalog/logarithmic.rs"]
mod logarithmic;

use std::hint::black_box;
use std::time::Duration;

use collsel_algorithms::{Layout, Shape};
use criterion::{BenchmarkId, Criterion};

use logarithmic::{FEW_STEPS, RANKS_PER_NODE, steps};

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(30))
        .measurement_time(Duration::from_millis(120))
        .sample_size(20)
        .nresamples(2000)
        .configure_from_args();
    let layouts = [1 << 10, 1 << 15, 1_000_000].map(|ranks| {
        Layout::uniform(Shape { nodes: ranks / RANKS_PER_NODE, ranks_per_node: RANKS_PER_NODE })
    });
    for algorithm in logarithmic::algorithms() {
        let mut group = criterion.benchmark_group(algorithm.collective().name());
        for layout in &layouts {
            let (rank, problem) = logarithmic::busiest(&algorithm, layout);
            group.bench_function(BenchmarkId::new(algorithm.to_string(), layout.size()), |b| {
                b.iter(|| algorithm.schedule(layout, black_box(rank), black_box(&problem)));
            });
            if steps(&algorithm.schedule(layout, rank, &problem)) > FEW_STEPS {
                eprintln!("{algorithm:?} grows with the ranks; it is not timed on more");
                break;
            }
        }
        group.finish();
    }
    criterion.final_summary();
}
