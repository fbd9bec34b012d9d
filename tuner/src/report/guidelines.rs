//! Where the MPI library is inconsistent with itself: a call that is slower than others that do its work.
//!
//! These are the self-consistent performance guidelines of Träff, Gropp and Thakur.

use std::collections::BTreeMap;
use std::fmt;

use collsel_algorithms::Collective::{self, *};
use collsel_algorithms::Shape;
use collsel_records::{Launch, Records};
use collsel_search::{Estimate, Habit, median};

use super::panel::is_native;
use crate::{Cell, Proximity, Speedup};

/// The calls are timed in different visits, and there are hundreds of guidelines. So a breach is
/// listed only if it is very surely over this factor.
const LEAST_FACTOR: f64 = 1.25;
const CONFIDENCE: f64 = 0.99;

/// The size of a substitute: that of the call's block, or of all ranks' blocks.
#[derive(Clone, Copy)]
enum Size {
    Block,
    All,
}

/// Each collective, and calls that do at least its work. So does the same call with more data.
const GUIDELINES: [(Collective, &[(Collective, Size)]); 11] = [
    (Barrier, &[(Allreduce, Size::Block)]),
    (Reduce, &[(Allreduce, Size::Block)]),
    (Allreduce, &[(Reduce, Size::Block), (Bcast, Size::Block)]),
    (Allgather, &[(Gather, Size::Block), (Bcast, Size::All)]),
    (Allgather, &[(Alltoall, Size::Block)]),
    (Allgather, &[(Allreduce, Size::All)]),
    (Gather, &[(Allgather, Size::Block)]),
    (Gather, &[(Reduce, Size::All)]),
    (Scatter, &[(Bcast, Size::All)]),
    (ReduceScatterBlock, &[(Allreduce, Size::All)]),
    (ReduceScatterBlock, &[(Reduce, Size::All), (Scatter, Size::Block)]),
];

/// A call of the MPI library's that takes longer than others which do at least its work.
#[derive(Clone, Debug, PartialEq)]
pub struct Breach {
    /// The layout.
    pub shape: Shape,
    /// The call.
    pub cell: Cell,
    /// The others.
    pub substitutes: Vec<Cell>,
    /// Its time over the sum of theirs.
    pub factor: Speedup,
}

/// The library's time in each visit to a cell, by what the visits had in common.
type Times = BTreeMap<(usize, Habit, Proximity), Vec<f64>>;

/// Those in the launches that `count`: each call's worst, and the worst first.
pub(super) fn breaches(records: &Records, counts: impl Fn(&Launch) -> bool) -> Vec<Breach> {
    let mut all: BTreeMap<(Shape, Cell), Times> = BTreeMap::new();
    // A nonblocking call is another function of the library, and lateness differs from cell to cell.
    let is_plain = |habit| !matches!(habit, Habit::Nonblocking | Habit::Late | Habit::Program);
    for visit in
        records.visits().filter(|it| counts(&records.launches[it.launch]) && is_plain(it.habit))
    {
        let native = visit.series.iter().find(|it| is_native(&records.names[it.0]));
        if let Some(time_us) = native.and_then(|it| median(&it.1)).filter(|&it| it > 0.0) {
            let alike = (visit.launch, visit.habit, Proximity::of(visit.hop_ns));
            all.entry((visit.shape, visit.cell))
                .or_default()
                .entry(alike)
                .or_default()
                .push(time_us);
        }
    }
    let worst = |(&(shape, cell), times): (&(Shape, Cell), &Times)| {
        let at_least = |collective, bytes| {
            all.range((shape, Cell { collective, bytes })..)
                .next()
                .filter(|it| (it.0.0, it.0.1.collective) == (shape, collective))
        };
        let substitute = |&(collective, size): &(Collective, Size)| match size {
            Size::Block => at_least(collective, cell.bytes),
            Size::All => {
                at_least(collective, cell.bytes.saturating_mul(shape.nodes * shape.ranks_per_node))
            }
        };
        let composed = GUIDELINES
            .iter()
            .filter(|it| it.0 == cell.collective)
            .filter_map(|it| it.1.iter().map(substitute).collect());
        let larger = at_least(cell.collective, cell.bytes.saturating_add(1)).map(|it| vec![it]);
        let breach = |others: Vec<(&(Shape, Cell), &Times)>| {
            let ratio = ratio(times, &Vec::from_iter(others.iter().map(|it| it.1)))?;
            let substitutes = others.iter().map(|it| it.0.1).collect();
            let factor = ratio.times(-1.0).speedup(CONFIDENCE);
            (ratio.lower(CONFIDENCE) > LEAST_FACTOR.ln()).then_some(Breach {
                shape,
                cell,
                substitutes,
                factor,
            })
        };
        composed
            .chain(larger)
            .filter_map(breach)
            .max_by(|a, b| a.factor.factor.total_cmp(&b.factor.factor))
    };
    let mut found = Vec::from_iter(all.iter().filter_map(worst));
    found.sort_by(|a, b| b.factor.factor.total_cmp(&a.factor.factor));
    found
}

/// A call against the sum of others, from visits that were alike, paired in their order.
fn ratio(times: &Times, others: &[&Times]) -> Option<Estimate> {
    let pairs = times.iter().flat_map(|(alike, times_us)| {
        times_us.iter().enumerate().filter_map(move |(index, time_us)| {
            let others_us: Option<f64> =
                others.iter().map(|other| other.get(alike)?.get(index)).sum();
            Some((time_us / others_us?).ln())
        })
    });
    Estimate::of(&Vec::from_iter(pairs))
}

impl fmt::Display for Breach {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { shape, cell, substitutes, factor } = self;
        let substitutes =
            Vec::from_iter(substitutes.iter().map(Cell::to_string)).join(" and then ");
        write!(f, "on {shape}, the library's {cell} takes {factor} the time of its {substitutes}")
    }
}
