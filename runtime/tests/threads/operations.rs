//! Every operation on every type, against a scalar fold.

use std::fmt::Debug;

use collsel::num_complex::Complex;
use collsel::op::{self, *};
use collsel::{Communicator, Element, testing};

/// Lengths on both sides of a vector batch, and one of several packets.
const COUNTS: [usize; 5] = [1, 3, 64, 67, 9001];

fn check<T: Element + PartialEq + Debug>(
    comm: &Communicator,
    op: impl Operation<T>,
    value: impl Fn(usize, usize) -> T,
    combine: impl Fn(T, T) -> T,
) {
    for count in COUNTS {
        let mut data: Vec<T> = (0..count).map(|index| value(comm.rank(), index)).collect();
        comm.allreduce_in_place(&mut data, &op).unwrap();
        for (index, got) in data.into_iter().enumerate() {
            let wanted = (0..comm.size()).map(|rank| value(rank, index)).reduce(&combine);
            assert_eq!(
                Some(got),
                wanted,
                "{} at {index} of {count}",
                std::any::type_name_of_val(&op)
            );
        }
    }
}

/// All bit patterns, with many zeros.
fn bits(rank: usize, index: usize) -> u128 {
    let mut random = fastrand::Rng::with_seed((rank << 32 | index) as u64);
    if random.u8(..3) == 0 { 0 } else { random.u128(..) }
}

#[test]
fn integers_wrap_and_keep_their_sign() {
    testing::run("2+1", |comm| {
        macro_rules! check_types {
            ($($type:ty)*) => {$(
                let value = |rank, index| bits(rank, index) as $type;
                check(comm, Sum, value, <$type>::wrapping_add);
                check(comm, Product, value, <$type>::wrapping_mul);
                check(comm, Min, value, std::cmp::min);
                check(comm, Max, value, std::cmp::max);
                check(comm, LogicalAnd, value, |a, b| (a != 0 && b != 0) as $type);
                check(comm, LogicalOr, value, |a, b| (a != 0 || b != 0) as $type);
                check(comm, LogicalXor, value, |a, b| ((a != 0) != (b != 0)) as $type);
                check(comm, BitAnd, value, |a, b| a & b);
                check(comm, BitOr, value, |a, b| a | b);
                check(comm, BitXor, value, |a, b| a ^ b);
            )*};
        }
        check_types!(i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    });
}

#[test]
fn floats_reduce_and_a_nan_wins() {
    testing::run("2+1", |comm| {
        macro_rules! check_types {
            ($($type:ty)*) => {$(
                let value = |rank, index| <$type>::from(bits(rank, index) as i8) / 4.0;
                check(comm, Sum, value, |a, b| a + b);
                check(comm, Product, value, |a, b| a * b);
                check(comm, Min, value, <$type>::min);
                check(comm, Max, value, <$type>::max);

                let mut least: [$type; 3] = [1.0; 3];
                least[comm.rank()] = <$type>::NAN;
                let mut greatest = least;
                comm.allreduce_in_place(&mut least, Min).unwrap();
                comm.allreduce_in_place(&mut greatest, Max).unwrap();
                assert!(least.iter().chain(&greatest).all(|value| value.is_nan()));
            )*};
        }
        check_types!(f32 f64);
    });
}

#[test]
fn narrow_floats_and_complex_numbers_reduce() {
    testing::run("2+1", |comm| {
        // Small whole numbers, so that every order of rounding gives the same.
        let small = |rank, index| f32::from(bits(rank, index) as i8 % 6);
        macro_rules! check_types {
            ($($type:ty)*) => {$(
                let value = |rank, index| <$type>::from_f32(small(rank, index));
                check(comm, Sum, value, |a, b| a + b);
                check(comm, Product, value, |a, b| a * b);
                check(comm, Min, value, <$type>::min);
                check(comm, Max, value, <$type>::max);
            )*};
        }
        check_types!(collsel::half::f16 collsel::half::bf16);

        let single = |rank, index| Complex::new(small(rank, index), small(rank, index + 1));
        let double = |rank, index| Complex::<f64>::new(small(rank, index).into(), -2.0);
        check(comm, Sum, single, |a, b| a + b);
        check(comm, Product, single, |a, b| a * b);
        check(comm, Sum, double, |a, b| a + b);
        check(comm, Product, double, |a, b| a * b);
    });
}

#[test]
fn the_least_location_breaks_a_tie() {
    testing::run("2+2", |comm| {
        let value = |rank, index| Located {
            value: bits(rank, index) as i16 % 3,
            location: 9 - rank as i32,
        };
        check(comm, MinLocation, value, |a, b| {
            std::cmp::min_by_key(a, b, |it| (it.value, it.location))
        });
        check(comm, MaxLocation, value, |a, b| {
            std::cmp::min_by_key(a, b, |it| (-it.value, it.location))
        });

        let value = [1.0, f64::NAN, f64::NAN, -5.0][comm.rank()];
        let mut least = [Located { value, location: comm.rank() }];
        comm.allreduce_in_place(&mut least, MinLocation).unwrap();
        assert!(least[0].value.is_nan() && least[0].location == 1);
    });
}

#[test]
fn closures_get_whole_elements_in_rank_order() {
    /// Composes N affine maps at once.
    fn compose<const N: usize>(first: [[u32; 2]; N], second: [[u32; 2]; N]) -> [[u32; 2]; N] {
        std::array::from_fn(|i| {
            let ([a, b], [c, d]) = (first[i], second[i]);
            [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)]
        })
    }
    fn value<const N: usize>(rank: usize, index: usize) -> [[u32; 2]; N] {
        std::array::from_fn(|i| [2 * (rank + i) as u32 + 3, (index + rank) as u32])
    }
    testing::run("ABAAB", |comm| {
        // 24 bytes divide no packet, and 320 are more than a ring message need hold.
        check(comm, op::ordered(compose::<3>), value, compose);
        check(comm, op::ordered(compose::<40>), value, compose);
    });
}
