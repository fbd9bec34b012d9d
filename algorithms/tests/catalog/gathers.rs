//! Allgather, gather and scatter move blocks no more often than they must.

use collsel_algorithms::Collective::*;
use collsel_algorithms::schedule::{Buffer, Step};
use collsel_algorithms::{Case, Schedule};

use crate::schedules::{outline, steps};
use crate::{algorithm, layout};

fn destinations(schedule: &Schedule) -> Vec<usize> {
    let to = |step: &Step| if let Step::Send { to, .. } = *step { Some(to) } else { None };
    steps(schedule).filter_map(to).collect()
}

#[test]
fn two_ranks_copy_their_own_blocks_while_they_swap_them() {
    let names = "bruck direct circulant recursive_doubling ring k_ring sparbit pat bine smp";
    for collective in [Allgather, Allgatherv] {
        for name in names.split(' ') {
            let algorithm = algorithm(collective, name);
            for schedule in Case::even(collective, 64).schedules(&algorithm, &layout("2")) {
                assert_eq!(outline(&schedule), "Send Recv Copy Wait", "{name}");
                let first = steps(&schedule).next();
                assert!(
                    matches!(first, Some(Step::Send { data, .. }) if data.buffer == Buffer::Input)
                );
            }
        }
    }
}

#[test]
fn blocks_in_rank_order_need_no_scratch() {
    for name in ["circulant", "recursive_doubling", "ring", "smp(network=circulant)"] {
        let all =
            Case::even(Allgatherv, 64).schedules(&algorithm(Allgatherv, name), &layout("3+2+2"));
        assert!(all.iter().all(|each| each.scratch_bytes == 0), "{name}");
    }
    for collective in [Gather, Scatter] {
        for root in 0..7 {
            let case = Case { root, ..Case::even(collective, 64) };
            let all = case.schedules(&algorithm(collective, "binomial"), &layout("7"));
            assert_eq!(all[root].scratch_bytes, 0);
        }
    }
}

#[test]
fn pat_bounds_its_scratch() {
    let all = Case::even(Allgather, 64).schedules(&algorithm(Allgather, "pat"), &layout("61"));
    assert_eq!(all.iter().map(|each| each.scratch_bytes).max(), Some(2 * 4 * 64));
}

#[test]
fn bine_has_its_published_partners() {
    let all = Case::even(Scatter, 8).schedules(&algorithm(Scatter, "bine"), &layout("8"));
    let children: Vec<_> = all.iter().map(destinations).collect();
    assert_eq!(children, [&[3, 7, 1][..], &[], &[], &[4, 2], &[5], &[], &[], &[6]]);

    let all = Case::even(Allgather, 8).schedules(&algorithm(Allgather, "bine"), &layout("32"));
    assert_eq!(destinations(&all[0]), [1, 31, 3, 27, 11]);
}
