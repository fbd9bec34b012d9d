//! Profiles steer calls, and cannot make them wrong.

use collsel::algorithms::{Algorithm, Collective::*};
use collsel::profiles::Layer;
use collsel::{Error, Options, op, testing};

use crate::{check_allreduce, check_bcast, force, options};

fn with_profile(rules: &str, options: Options, test: impl FnOnce(Options)) {
    let file = tempfile::NamedTempFile::with_suffix(".yaml").unwrap();
    let head = "version: 1\ndevice: test\nlayouts:\n  - nodes: 2\n    ranks_per_node: 2\n";
    std::fs::write(&file, format!("{head}{rules}")).unwrap();
    test(options.profile(file.path()));
}

#[test]
fn an_unfit_rule_yields_and_is_counted() {
    with_profile("    allreduce: [{from: 0, algorithm: ring}]", options(""), |options| {
        testing::run_with("2+2", options, |comm| {
            check_allreduce(comm, 10);
            assert_eq!(comm.choice(Allreduce, 80).unwrap().algorithm.to_string(), "ring");
            assert_eq!(comm.counters().rules_passed_over, 0);

            let mut last = [comm.rank(); 10];
            comm.allreduce_in_place(&mut last, op::ordered(|_, right: usize| right)).unwrap();
            assert_eq!(last, [3; 10]);
            assert!(comm.counters().rules_passed_over > 0);
        });
    });
}

#[test]
fn the_shipped_rules_for_one_node_need_shared_memory() {
    for shared in [true, false] {
        let layers = testing::run_with("2", options(&format!("shared_memory={shared}")), |comm| {
            [comm, &comm.split(Some(0), 0).unwrap().unwrap()]
                .map(|comm| comm.choice(Barrier, 0).unwrap().source.layer() == Layer::Class)
        });
        assert_eq!(layers, [[shared; 2]; 2]);
    }
}

#[test]
fn the_cap_rules_out_the_node_leader_scheme_above_it() {
    with_profile(
        "    bcast: [{from: 0, algorithm: smp}]",
        options("max_smp_bcast_bytes=1k"),
        |options| {
            testing::run_with("2+2", options, |comm| {
                assert!(comm.choice(Bcast, 1024).unwrap().algorithm.is_smp());
                assert!(!comm.choice(Bcast, 1025).unwrap().algorithm.is_smp());
                [128, 129].into_iter().for_each(|count| check_bcast(comm, count, 3));
            });
        },
    );
}

#[test]
fn a_forced_algorithm_is_never_swapped() {
    testing::run("2+2", |comm| {
        force(comm, Allreduce, "ring");
        let error = comm.allreduce_in_place(&mut [0], op::ordered(|a: u8, _| a)).unwrap_err();
        assert!(matches!(&error, Error::Configuration(text) if text.contains("ring")), "{error}");

        comm.force(Allreduce, Some(Algorithm::native(Allreduce)));
        assert!(comm.allreduce_in_place(&mut [0], op::Sum).is_err());
        comm.force(Allreduce, None);
        check_allreduce(comm, 1);
    });
}

#[test]
fn reproducible_sums_have_the_canonical_bits_at_any_size_placement_and_profile() {
    fn canonical(values: Vec<f32>) -> f32 {
        let pairs = values.chunks(2).map(|pair| pair.iter().copied().reduce(|a, b| a + b).unwrap());
        if values.len() == 1 { values[0] } else { canonical(pairs.collect()) }
    }
    let value = |rank: usize, index: usize| {
        (fastrand::Rng::with_seed((index * 8 + rank) as u64).f32() - 0.5)
            * 1e3_f32.powi(rank as i32 % 3)
    };
    let rules = "    allreduce: [{from: 0, algorithm: smp}, {from: 1k, algorithm: ring}]";
    for layout in ["7", "4+3", "ABCABCA"] {
        with_profile(rules, options("reproducible=true"), |options| {
            testing::run_with(layout, options, |comm| {
                for count in [1, 200, 30_000] {
                    let mut sums: Vec<_> =
                        (0..count).map(|index| value(comm.rank(), index)).collect();
                    comm.allreduce_in_place(&mut sums, op::Sum).unwrap();
                    let wanted = (0..count)
                        .map(|index| canonical((0..7).map(|rank| value(rank, index)).collect()));
                    assert!(wanted.eq(sums), "{layout}, {count}");
                }
            });
        });
    }
}

#[test]
fn plans_stay_right_when_the_cache_overflows() {
    testing::run("2", |comm| {
        for count in (0..700).chain(0..700) {
            check_bcast(comm, count, count / 3 % 2);
        }
    });
}
