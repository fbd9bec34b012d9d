//! What fits a call, and what is raced.

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::catalog::candidates;
use collsel_algorithms::checker::sweep;
use collsel_algorithms::{Algorithm, Operation, Situation, Unfit};

use crate::{algorithm, layout};

const FLOAT: Operation = Operation { commutative: true, exact: false };
const MATRIX: Operation = Operation { commutative: false, exact: false };

#[test]
fn restrictions_surface_through_fits() {
    use Unfit::*;
    for (name, placed, operation, reproducible, expected) in [
        ("native", "2", FLOAT, true, Err(NotReproducible)),
        ("ring", "3", FLOAT, false, Ok(())),
        ("ring", "3", MATRIX, false, Err(NotCommutative)),
        ("ring", "3", Operation::EXACT, true, Ok(())),
        ("swing", "4", FLOAT, false, Err(NotExact)),
        ("rabenseifner", "4", FLOAT, true, Ok(())),
        ("rabenseifner", "5", FLOAT, true, Err(NotReproducible)),
        ("smp", "3+1", MATRIX, false, Ok(())),
        ("smp", "ABAB", MATRIX, false, Err(NotCommutative)),
        ("smp(network=reduce_bcast(reduce=ring))", "2+2", MATRIX, false, Err(NotCommutative)),
        ("smp(node=shared_sliced)", "2+2", FLOAT, false, Ok(())),
        ("shared_direct", "2+2", FLOAT, false, Err(SeveralNodes(2))),
    ] {
        let situation =
            Situation { layout: &layout(placed), operation, reproducible, native: true };
        assert_eq!(algorithm(Allreduce, name).fits(&situation), expected, "{name} on {placed}");
    }
}

#[test]
fn the_fallback_fits_where_nothing_else_need() {
    for collective in Collective::ALL {
        for layout in &sweep::layouts(7) {
            let worst = Situation { layout, operation: MATRIX, reproducible: true, native: false };
            assert_eq!(Algorithm::fallback(collective).fits(&worst), Ok(()));
            assert_eq!(Algorithm::native(collective).fits(&worst), Err(Unfit::NotNative));
        }
    }
}

#[test]
fn candidates_are_few_and_fit() {
    for collective in Collective::ALL {
        for layout in &["2", "1+1", "4x2", "ABABAB", "128", "16x16", "64x128"].map(layout) {
            for bytes in [0, 8, 64 << 10, 64 << 20] {
                let all = candidates(collective, layout, bytes);
                assert!((1..=60).contains(&all.len()), "{all:?}");
                let usual =
                    Situation { layout, operation: FLOAT, reproducible: false, native: false };
                assert!(all.iter().all(|each| each.fits(&usual).is_ok()), "{all:?}");
            }
        }
    }
}

#[test]
fn the_node_leader_scheme_is_raced_where_a_flat_tree_happens_to_match_it() {
    let all = candidates(Bcast, &layout("4x2"), 8);
    assert!(all.contains(&algorithm(Bcast, "smp")) && all.contains(&algorithm(Bcast, "binomial")));
}

#[test]
fn two_ranks_race_only_what_differs() {
    let names = |collective, bytes| -> Vec<String> {
        candidates(collective, &layout("2"), bytes).iter().map(ToString::to_string).collect()
    };
    assert_eq!(names(Barrier, 0), ["dissemination", "linear"]);
    assert!(names(Allreduce, 32 << 10).iter().all(|name| !name.contains("segment")));
    for collective in [Reduce, Allreduce] {
        assert!(names(collective, 1 << 20).contains(&"rabenseifner(segment=32KiB)".to_owned()));
    }
}

#[test]
fn the_simplest_names_are_raced_first() {
    for collective in Collective::ALL {
        let all = candidates(collective, &layout("64x128"), 8 << 20);
        assert!(all.is_sorted_by_key(|each| each.to_string().matches('=').count()), "{all:?}");
    }
}
