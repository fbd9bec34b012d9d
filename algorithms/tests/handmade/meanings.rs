//! The checker knows what each collective means: it accepts the plainest schedule for each, and
//! rejects that schedule without any one of the steps that move data.

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::checker::{Claims, FaultKind, check};
use collsel_algorithms::schedule::Span;
use collsel_algorithms::schedule::Step::{self, Wait};
use collsel_algorithms::{Block, Case, Extent, Problem, Rank, Schedule};

use crate::steps::*;

const RANKS: usize = 4;
const ORDERED: Claims = Claims { rank_order: true, same_tree: true, canonical: false };

/// Block `index` of the send list and of the receive list, where there is one.
fn blocks(problem: &Problem, index: usize) -> [Block; 2] {
    match &problem.extent {
        Extent::Even(bytes) => [Block { offset: index * bytes, bytes: *bytes }; 2],
        Extent::Varying { send, recv, .. } => {
            [send, recv].map(|list| list.get(index).copied().unwrap_or_default())
        }
    }
}

fn at(span: fn(std::ops::Range<usize>) -> Span, block: Block) -> Span {
    span(block.offset..block.offset + block.bytes)
}

fn contributes(problem: &Problem, from: Rank, to: Rank) -> bool {
    match problem.collective {
        Bcast => from == problem.root && to != from,
        Scatter | Scatterv => from == problem.root && !(to == from && problem.in_place),
        Reduce | Gather | Gatherv => to == problem.root,
        Scan => from <= to,
        Exscan => from < to,
        _ => true,
    }
}

fn source(problem: &Problem, rank: Rank, to: Rank) -> Span {
    let home = if problem.in_place || problem.collective == Bcast { output } else { input };
    match problem.collective {
        Allgather | Allgatherv | Gather | Gatherv if problem.in_place => {
            at(output, blocks(problem, rank)[1])
        }
        Allgather | Allgatherv | Gather | Gatherv | Bcast | Reduce | Allreduce | Scan | Exscan => {
            at(home, blocks(problem, 0)[0])
        }
        Scatter | Scatterv => at(input, blocks(problem, to)[0]),
        _ => at(home, blocks(problem, to)[0]),
    }
}

/// Every contribution goes straight to a slot of scratch on the rank that needs it, and on from there.
fn direct(problem: &Problem, rank: Rank) -> Vec<Step> {
    let collective = problem.collective;
    let one_block = collective.reduces() || matches!(collective, Bcast | Scatter | Scatterv);
    let result = |from| at(output, blocks(problem, if one_block { 0 } else { from })[1]);
    let slot = |from| Span { offset: 256 * from, ..scratch(0..result(from).bytes) };
    let sources: Vec<_> = (0..RANKS).filter(|&from| contributes(problem, from, rank)).collect();

    let targets = (0..RANKS).filter(|&to| to != rank && contributes(problem, rank, to));
    let mut steps: Vec<_> = targets.map(|to| send(to, source(problem, rank, to))).collect();
    steps.extend(sources.iter().map(|&from| {
        if from == rank {
            copy(source(problem, rank, rank), slot(rank))
        } else {
            recv(from, slot(from))
        }
    }));
    steps.push(Wait);
    steps.extend(sources.iter().map(|&from| {
        if collective.reduces() && from > 0 {
            reduce(result(0), slot(from), result(0))
        } else {
            copy(slot(from), result(from))
        }
    }));
    steps
}

fn all_direct(problems: &[Problem]) -> Vec<Schedule> {
    problems.iter().zip(0..).map(|(problem, rank)| once(&direct(problem, rank))).collect()
}

fn case(collective: Collective) -> Case {
    Case { element_bytes: 4, root: 2, ..Case::even(collective, 12) }
}

fn with_data() -> impl Iterator<Item = Collective> {
    Collective::ALL.into_iter().filter(|&collective| collective != Barrier)
}

/// The fault once `rank` has gone on to overwrite `target`.
fn fault_on_writing(problems: &[Problem], rank: Rank, target: Span) -> Option<FaultKind> {
    let mut schedules = all_direct(problems);
    let data = Span { bytes: target.bytes, ..source(&problems[rank], rank, 0) };
    let spare = scratch(2048..2048 + target.bytes);
    schedules[rank].strands[0].phases[0].steps.extend([copy(data, spare), copy(spare, target)]);
    check(problems, &schedules, ORDERED).err().map(|fault| fault.kind)
}

#[test]
fn direct_schedules_are_right() {
    for collective in with_data() {
        for in_place in [false, true] {
            for skew in (0..20).map(Some).chain([None]) {
                let case = Case { in_place, skew, ..case(collective) };
                let problems = case.problems(RANKS);
                assert_eq!(check(&problems, &all_direct(&problems), ORDERED), Ok(()), "{case}");
            }
        }
    }
}

#[test]
fn every_step_of_a_direct_schedule_is_needed() {
    for collective in with_data() {
        let problems = case(collective).problems(RANKS);
        for rank in 0..RANKS {
            for index in 0..direct(&problems[rank], rank).len() {
                let mut schedules = all_direct(&problems);
                let step = schedules[rank].strands[0].phases[0].steps.remove(index);
                assert!(check(&problems, &schedules, ORDERED).is_err(), "{collective}: {step:?}");
            }
        }
    }
}

#[test]
fn bytes_that_mpi_leaves_alone() {
    let first = output(0..4);
    let in_place = |collective| Case { in_place: true, ..case(collective) }.problems(RANKS);
    let (forbidden, absent) = (Some(FaultKind::ForbiddenWrite), Some(FaultKind::OutOfBounds));
    assert_eq!(fault_on_writing(&in_place(Bcast), 2, first), forbidden);
    assert_eq!(fault_on_writing(&in_place(Exscan), 0, first), forbidden);
    assert_eq!(fault_on_writing(&case(Exscan).problems(RANKS), 0, first), absent);
    assert_eq!(fault_on_writing(&in_place(Reduce), 1, first), absent);
    assert_eq!(fault_on_writing(&in_place(Gather), 1, first), absent);
    assert_eq!(fault_on_writing(&in_place(Scatter), 2, first), absent);
    for collective in [ReduceScatter, ReduceScatterBlock] {
        assert_eq!(fault_on_writing(&in_place(collective), 1, output(12..16)), forbidden);
    }

    let mut gapped = case(Allgatherv).problems(RANKS);
    let Extent::Varying { recv, .. } = &mut gapped[1].extent else { panic!("allgatherv varies") };
    recv[3].offset += 4;
    assert_eq!(fault_on_writing(&gapped, 1, output(36..40)), forbidden);
}

#[test]
fn skewed_cases_have_zeros_gaps_and_an_order_for_each_rank() {
    let problems = Case { skew: Some(1), ..case(Allgatherv) }.problems(32);
    let list =
        |rank: Rank| (0..32).map(|index| blocks(&problems[rank], index)[1]).collect::<Vec<_>>();
    let mut first = list(0);
    assert_ne!(first, list(1));
    assert!(
        first.iter().any(|block| block.bytes == 0) && first.iter().any(|block| block.bytes == 36)
    );
    assert!(!first.is_sorted_by_key(|block| block.offset));
    first.sort_by_key(|block| (block.offset, block.bytes));
    assert!(first.windows(2).any(|pair| pair[0].offset + pair[0].bytes < pair[1].offset));
}
