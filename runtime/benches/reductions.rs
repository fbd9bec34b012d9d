//! The reduction kernels, by operation, type and size, on buffers that only this core has used.

// The kernels are private, so this program compiles them itself.
#[allow(unused, reason = "only a part is timed")]
#[path = "../src/cache_lines.rs"]
mod cache_lines;
#[allow(unused, reason = "only a part is timed")]
#[path = "../src/op/mod.rs"]
mod op;

use std::hint::black_box;

use collsel::Element;
use criterion::{BenchmarkId, Criterion, Throughput, criterion_group, criterion_main};
use half::{bf16, f16};
use num_complex::Complex64;

use op::{BitXor, Max, Operation, Product, Sum};

const SIZES_BYTES: [usize; 4] = [16, 1 << 10, 32 << 10, 4 << 20];

criterion_group!(benches, reductions);
criterion_main!(benches);

fn reductions(criterion: &mut Criterion) {
    time(criterion, ("sum", "u8"), Sum, |value| value);
    time(criterion, ("sum", "i32"), Sum, i32::from);
    time(criterion, ("sum", "i64"), Sum, i64::from);
    time(criterion, ("sum", "f16"), Sum, f16::from);
    time(criterion, ("sum", "bf16"), Sum, bf16::from);
    time(criterion, ("sum", "f32"), Sum, f32::from);
    time(criterion, ("sum", "f64"), Sum, f64::from);
    time(criterion, ("max", "i64"), Max, i64::from);
    time(criterion, ("max", "f64"), Max, f64::from);
    time(criterion, ("bit_xor", "u64"), BitXor, u64::from);
    time(criterion, ("product", "c64"), Product, |value| Complex64::new(value.into(), 1.0));
    time(criterion, ("closure", "f64"), op::commutative(|a: f64, b: f64| a + b), f64::from);
}

fn time<T: Element>(
    criterion: &mut Criterion,
    (operation_name, type_name): (&str, &str),
    operation: impl Operation<T>,
    element: impl Fn(u8) -> T,
) {
    let mut group = criterion.benchmark_group(operation_name);
    let reduction = operation.reduction();
    for bytes in SIZES_BYTES {
        let [left, right, mut into] = [3, 5, 7].map(|step| {
            let value = |index| element((index * step % 251) as u8);
            (0..bytes / size_of::<T>()).map(value).collect::<Vec<_>>()
        });
        let (left, right, into) = (left.as_ptr(), right.as_ptr(), into.as_mut_ptr());
        group.throughput(Throughput::Bytes(bytes as u64));
        group.bench_function(BenchmarkId::new(type_name, bytes), |b| {
            // SAFETY: the three arrays are apart, and each holds `bytes` of elements.
            b.iter(|| unsafe {
                black_box(&reduction).apply(left.cast(), right.cast(), into.cast(), bytes);
            });
        });
    }
    group.finish();
}
