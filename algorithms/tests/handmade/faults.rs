//! The checker rejects a broken schedule of each kind, and accepts its nearest sound relative.

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::checker::FaultKind::{self, *};
use collsel_algorithms::checker::{Claims, check};
use collsel_algorithms::schedule::Side::{Left, Right};
use collsel_algorithms::schedule::Span;
use collsel_algorithms::schedule::Step::{self, Await, Signal, Wait};
use collsel_algorithms::{Case, Schedule};

use crate::steps::*;

const NONE: Claims = Claims { rank_order: false, same_tree: false, canonical: false };

/// Blocks of two elements of 4 bytes.
fn case(collective: Collective) -> Case {
    Case { element_bytes: 4, ..Case::even(collective, 8) }
}

fn fault_with(case: Case, claims: Claims, schedules: &[Schedule]) -> Option<FaultKind> {
    check(&case.problems(schedules.len()), schedules, claims).err().map(|fault| fault.kind)
}

fn fault(collective: Collective, schedules: &[Schedule]) -> Option<FaultKind> {
    fault_with(case(collective), NONE, schedules)
}

/// The fault of a one-rank allreduce that first does its job and then takes `steps`.
fn fault_after_copy(steps: &[Step]) -> Option<FaultKind> {
    fault(Allreduce, &[once(&[&[copy(input(0..8), output(0..8))], steps].concat())])
}

/// The fault of rank 1 in a bcast whose root sends everything at once.
fn receiver_fault(receiver: Schedule) -> Option<FaultKind> {
    fault(Bcast, &[once(&[send(1, output(0..8)), Wait]), receiver])
}

/// The fault of a reduce whose root has rank r's vector at `vector(r)` when it takes `steps`.
fn root_fault(ranks: usize, claims: Claims, steps: &[Step]) -> Option<FaultKind> {
    let mut root: Vec<_> = (1..ranks).map(|rank| recv(rank, vector(rank))).collect();
    root.extend([copy(input(0..8), vector(0)), Wait]);
    root.extend_from_slice(steps);
    let mut schedules = vec![once(&[send(0, input(0..8)), Wait]); ranks];
    schedules[0] = once(&root);
    fault_with(case(Reduce), claims, &schedules)
}

fn vector(rank: usize) -> Span {
    scratch(8 * rank..8 * rank + 8)
}

#[test]
fn a_fault_names_the_rank_the_step_and_the_bytes() {
    let root = looped(2, &[&[send(1, moving(output(0..4))), Wait]]);
    let receiver =
        looped(2, &[&[recv(0, output(0..4)), Wait, copy(moving(output(0..4)), scratch(0..4))]]);
    assert_eq!(
        check(&case(Bcast).problems(2), &[root, receiver], NONE).unwrap_err().to_string(),
        "rank 1, strand 0, phase 0, pass 1, step 2: \
         `copy output[4..8] to scratch[0..4]` reads output[4..8], which holds nothing yet"
    );
}

#[test]
fn malformed_phases_and_events() {
    let receive = || recv(0, output(0..8));
    assert_eq!(receiver_fault(once(&[receive(), Wait, Signal(2)])), None);
    for broken in [
        once(&[]),
        looped(0, &[&[receive(), Wait]]),
        once(&[receive()]),
        once(&[receive(), Signal(0), Wait]),
        strands(&[&[Signal(0)], &[receive(), Await(0), Wait]]),
        once(&[receive(), Wait, Signal(3)]),
        strands(&[&[receive(), Wait, Signal(0)], &[Signal(0)]]),
        strands(&[&[receive(), Wait, Signal(0), Signal(0)], &[Await(0)], &[Await(0)]]),
        once(&[receive(), Wait, reduce(output(0..8), output(0..8), scratch(0..8))]),
    ] {
        assert_eq!(receiver_fault(broken.clone()), Some(Malformed), "{broken}");
    }
}

#[test]
fn malformed_operands() {
    for broken in [
        copy(input(0..8), scratch(0..4)),
        copy(output(0..4), output(2..6)),
        copy(output(0..4), output(0..4)),
        strided(output(0..2), output(4..6), 2, [3, 0]),
        reduce(input(0..8), input(0..4), scratch(0..8)),
    ] {
        assert_eq!(fault_after_copy(std::slice::from_ref(&broken)), Some(Malformed), "{broken:?}");
    }
    assert_eq!(
        root_fault(2, NONE, &[reduce(vector(0), vector(1), scratch(4..12))]),
        Some(Malformed)
    );
}

#[test]
fn bad_addresses() {
    let data = output(0..8);
    for broken in [
        send(0, data),
        recv(0, data),
        send(2, data),
        on_lane(32, send(1, data)),
        multicast(&[], data),
        multicast(&[1, 1], data),
        multicast(&[1, 0], data),
    ] {
        assert_eq!(fault(Bcast, &[once(&[broken, Wait]), idle()]), Some(BadAddress));
    }
}

#[test]
fn spans_out_of_bounds() {
    assert_eq!(fault_after_copy(&[copy(input(0..8), scratch(4088..4096))]), None);
    assert_eq!(fault_after_copy(&[copy(input(99..99), output(99..99))]), None);
    for broken in [
        copy(input(0..8), scratch(4089..4097)),
        copy(input(1..9), scratch(0..8)),
        copy(input(0..8), output(1..9)),
        copy(input(0..8), Span { offset: usize::MAX, ..scratch(0..8) }),
        strided(input(0..4), scratch(0..4), 3, [4, 4]),
        strided(input(0..4), scratch(0..4), 2, [4, -4]),
    ] {
        assert_eq!(fault_after_copy(&[broken]), Some(OutOfBounds));
    }
    let passes = |count| looped(count, &[&[copy(moving(input(0..4)), moving(output(0..4)))]]);
    assert_eq!(fault(Allreduce, &[passes(2)]), None);
    assert_eq!(fault(Allreduce, &[passes(3)]), Some(OutOfBounds));
}

#[test]
fn the_input_is_never_written() {
    assert_eq!(fault_after_copy(&[copy(output(0..8), input(0..8))]), Some(ForbiddenWrite));
}

#[test]
fn reads_of_unwritten_bytes() {
    let holed = [
        copy(input(0..3), scratch(0..3)),
        copy(input(4..8), scratch(4..8)),
        copy(scratch(0..8), scratch(8..16)),
    ];
    assert_eq!(fault_after_copy(&holed), Some(UnwrittenRead));
    assert_eq!(
        fault(Allreduce, &[once(&[copy(output(0..8), scratch(0..8))])]),
        Some(UnwrittenRead)
    );
    let sender = once(&[send(1, scratch(0..8)), Wait]);
    assert_eq!(fault(Bcast, &[sender, once(&[recv(0, output(0..8)), Wait])]), Some(UnwrittenRead));
}

#[test]
fn reductions_off_their_elements() {
    let shifted = |from: Span, start| copy(from, scratch(start..start + from.bytes));
    for broken in [
        vec![reduce(scratch(0..6), scratch(8..14), output(0..6))],
        vec![reduce(vector(0), vector(1), scratch(18..26))],
        vec![reduce(scratch(0..4), scratch(12..16), output(0..4))],
        vec![
            shifted(scratch(2..6), 16),
            shifted(scratch(10..14), 20),
            reduce(scratch(16..20), scratch(20..24), output(0..4)),
        ],
    ] {
        assert_eq!(root_fault(2, NONE, &broken), Some(Misaligned), "{broken:?}");
    }
}

#[test]
fn races_with_transfers_in_flight() {
    let (data, spare) = (output(0..8), scratch(0..8));
    assert_eq!(receiver_fault(once(&[recv(0, data), Wait, copy(data, spare)])), None);
    assert_eq!(receiver_fault(once(&[recv(0, data), copy(data, spare), Wait])), Some(Race));
    assert_eq!(receiver_fault(once(&[recv(0, data), recv(0, output(7..8)), Wait])), Some(Race));

    let receiver = || once(&[recv(0, data), Wait]);
    let root = |last| once(&[copy(data, spare), send(1, spare), last, Wait]);
    assert_eq!(fault(Bcast, &[root(copy(spare, scratch(8..16))), receiver()]), None);
    assert_eq!(fault(Bcast, &[root(copy(data, spare)), receiver()]), Some(Race));

    let exchange = |peer| once(&[send(peer, data), recv_reduce(peer, Left, data, data), Wait]);
    let in_place = Case { in_place: true, ..case(Allreduce) };
    assert_eq!(fault_with(in_place, NONE, &[exchange(1), exchange(0)]), Some(Race));
}

#[test]
fn races_between_strands_even_where_one_order_works() {
    let (fill, drain) = (copy(input(0..8), scratch(0..8)), copy(scratch(0..8), output(0..8)));
    let verdict = |steps: &[&[Step]]| fault(Allreduce, &[strands(steps)]);
    assert_eq!(verdict(&[&[fill.clone(), Signal(0)], &[Await(0), drain.clone()]]), None);
    let relay = [Await(0), Signal(1)];
    assert_eq!(verdict(&[&[Await(1), drain.clone()], &relay, &[fill.clone(), Signal(0)]]), None);
    assert_eq!(verdict(&[&[Signal(0), fill.clone()], &[Await(0), drain.clone()]]), Some(Race));
    // The await takes the first signal, although both have been given by then.
    assert_eq!(
        verdict(&[&[Signal(0), fill.clone(), Signal(0)], &[Await(0), drain.clone()]]),
        Some(Race)
    );
    assert_eq!(verdict(&[&[fill], &[drain]]), Some(Race));
}

#[test]
fn a_pipeline_may_not_overwrite_what_the_next_stage_has_yet_to_read() {
    let pipeline = |slot| {
        let producer = [copy(moving(input(0..4)), slot), Signal(0)];
        looped(2, &[&producer, &[Await(0), copy(slot, moving(output(0..4)))]])
    };
    assert_eq!(fault(Allreduce, &[pipeline(moving(scratch(0..4)))]), None);
    assert_eq!(fault(Allreduce, &[pipeline(scratch(0..4))]), Some(Race));
}

#[test]
fn strands_that_share_a_lane() {
    let (first, second) = (output(0..4), output(4..8));
    let verdict = |lane, receiver| {
        fault(Bcast, &[once(&[send(1, first), on_lane(lane, send(1, second)), Wait]), receiver])
    };
    let apart = |lane| strands(&[&[recv(0, first), Wait], &[on_lane(lane, recv(0, second)), Wait]]);
    let ordered =
        strands(&[&[recv(0, first), Wait, Signal(0)], &[Await(0), recv(0, second), Wait]]);
    assert_eq!(verdict(1, apart(1)), None);
    assert_eq!(verdict(0, ordered), None);
    assert_eq!(verdict(0, apart(0)), Some(LaneRace));
}

#[test]
fn unmatched_and_missized_messages() {
    let data = output(0..8);
    assert_eq!(receiver_fault(idle()), Some(Unmatched));
    assert_eq!(receiver_fault(once(&[on_lane(1, recv(0, data)), Wait])), Some(Unmatched));
    assert_eq!(receiver_fault(looped(2, &[&[recv(0, data), Wait]])), Some(Unmatched));
    assert_eq!(receiver_fault(once(&[recv(0, output(0..4)), Wait])), Some(WrongLength));
    assert_eq!(receiver_fault(once(&[recv(0, scratch(0..9)), Wait])), Some(WrongLength));
}

#[test]
fn deadlocks() {
    let signal = scratch(0..0);
    let together = |peer| once(&[send(peer, signal), recv(peer, signal), Wait]);
    let send_first = |peer| once(&[send(peer, signal), Wait, recv(peer, signal), Wait]);
    assert_eq!(fault(Barrier, &[together(1), send_first(0)]), None);
    assert_eq!(fault(Barrier, &[send_first(1), send_first(0)]), Some(Deadlock));
    let circle = strands(&[&[Await(0), Signal(1)], &[Await(1), Signal(0)]]);
    assert_eq!(fault(Barrier, &[circle]), Some(Deadlock));
}

#[test]
fn a_multicast_ends_for_nobody_until_all_receive() {
    let (data, signal) = (output(0..8), scratch(0..0));
    let verdict = |root| {
        let early = once(&[recv(0, data), Wait, send(2, signal), Wait]);
        fault(Bcast, &[root, early, once(&[recv(1, signal), Wait, recv(0, data), Wait])])
    };
    assert_eq!(verdict(once(&[send(1, data), send(2, data), Wait])), None);
    assert_eq!(verdict(once(&[multicast(&[1, 2], data), Wait])), Some(Deadlock));
}

#[test]
fn barriers_that_let_a_rank_go() {
    let signal = scratch(0..0);
    let leaf = || once(&[send(0, signal), recv(0, signal), Wait]);
    let verdict = |root| fault(Barrier, &[root, leaf(), leaf()]);
    let (gather, release) =
        ([recv(1, signal), recv(2, signal), Wait], [multicast(&[1, 2], signal), Wait]);
    assert_eq!(verdict(once(&[&gather[..], &release].concat())), None);
    assert_eq!(verdict(once(&[&gather[..2], &release].concat())), Some(EarlyExit));
    let awaiting = [&[Await(0)], &release[..]].concat();
    assert_eq!(verdict(strands(&[&[&gather[..], &[Signal(0)]].concat(), &awaiting])), None);
    assert_eq!(
        verdict(strands(&[&[&[Signal(0)], &gather[..]].concat(), &awaiting])),
        Some(EarlyExit)
    );
    // A send that ends proves nothing, since it may have been buffered.
    let one_way = [once(&[send(1, signal), Wait]), once(&[recv(0, signal), Wait])];
    assert_eq!(fault(Barrier, &one_way), Some(EarlyExit));
}

#[test]
fn wrong_contributions() {
    let (sum, result) = (scratch(64..72), output(0..8));
    let three = |a, b, c| {
        root_fault(3, NONE, &[reduce(vector(a), vector(b), sum), reduce(sum, vector(c), result)])
    };
    assert_eq!(three(0, 1, 2), None);
    assert_eq!(three(0, 2, 2), Some(WrongResult));
    assert_eq!(root_fault(3, NONE, &[reduce(vector(0), vector(2), result)]), Some(WrongResult));
    assert_eq!(fault(Allreduce, &[once(&[copy(input(0..7), output(0..7))])]), Some(WrongResult));
    assert_eq!(
        fault_after_copy(&[strided(input(0..4), output(4..8), 2, [4, -4])]),
        Some(WrongResult)
    );
}

#[test]
fn order_and_bracketing_bind_only_where_claimed() {
    let (sum, result) = (scratch(64..72), output(0..8));
    let [a, b, c] = [0, 1, 2].map(vector);
    let paired = [reduce(a, b, sum), reduce(sum, c, result)];
    let from_right = [reduce(b, c, sum), reduce(a, sum, result)];
    let swapped = [reduce(b, a, sum), reduce(sum, c, result)];
    let (ordered, canonical) =
        (Claims { rank_order: true, ..NONE }, Claims { canonical: true, ..NONE });
    assert_eq!(root_fault(3, NONE, &swapped), None);
    assert_eq!(root_fault(3, ordered, &swapped), Some(WrongOrder));
    assert_eq!(root_fault(3, ordered, &from_right), None);
    assert_eq!(root_fault(3, canonical, &from_right), Some(NotCanonical));
    assert_eq!(root_fault(3, canonical, &swapped), Some(NotCanonical));
    assert_eq!(root_fault(3, canonical, &paired), None);
}

#[test]
fn trees_that_differ_between_ranks_or_inside_an_element() {
    let same_tree = Claims { same_tree: true, ..NONE };
    let (own, result) = (input(0..8), output(0..8));
    let exchange =
        |peer, side| once(&[send(peer, own), recv_reduce(peer, side, own, result), Wait]);
    let verdict = |claims, side| {
        fault_with(case(Allreduce), claims, &[exchange(1, Right), exchange(0, side)])
    };
    assert_eq!(verdict(same_tree, Left), None);
    assert_eq!(verdict(NONE, Right), None);
    assert_eq!(verdict(same_tree, Right), Some(DifferentTrees));

    let spliced = |bytes| {
        let (a, b) = (vector(0), vector(1));
        root_fault(
            2,
            same_tree,
            &[reduce(a, b, result), reduce(b, a, a), copy(scratch(0..bytes), output(0..bytes))],
        )
    };
    assert_eq!(spliced(4), None);
    assert_eq!(spliced(2), Some(DifferentTrees));
}
