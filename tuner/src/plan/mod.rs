//! What a run will measure, and with which share of its budget.

mod layouts;
mod preview;
mod room;
mod workload;

use std::collections::BTreeMap;
use std::time::Duration;

use collsel_algorithms::{Bytes, Collective, Layout, Shape};
use collsel_profiles::Profile;

pub(crate) use layouts::members;
pub use preview::Planned;
pub(crate) use room::Room;
pub use workload::Prediction;
pub(crate) use workload::Workload;

use crate::{Cell, Error, Result, Sizes, Tune};
use collsel_records::{TraceRow, read_trace};
use collsel_search::Goal;

/// The least time in which a layout gets rules that are worth having.
const MIN_LEG: Duration = Duration::from_secs(2);

/// The layouts of a run, in the order in which they are measured.
pub(crate) struct TuningPlan {
    pub legs: Vec<Leg>,
    pub workload: Option<Workload>,
    /// The rows that it was made from.
    pub traced: Vec<TraceRow>,
}

/// The work on one layout.
pub(crate) struct Leg {
    pub shape: Shape,
    /// Its claim on the budget, relative to the other legs'.
    pub weight: f64,
    pub goals: BTreeMap<Cell, Goal>,
    /// The cells whose buffers would be too large.
    pub skipped: Vec<Cell>,
}

impl TuningPlan {
    /// The plan for `collectives` on the ranks of `job`. It is an error if nothing can be measured.
    pub fn new(tune: &Tune, collectives: &[Collective], job: &Layout, room: Room) -> Result<Self> {
        if let Some(shape) = tune.layouts.iter().find(|&&shape| members(job, shape).is_none()) {
            return Err(Error::BadInput(format!(
                "--layouts: the ranks of this job ({job}) cannot form {shape}; a layout has at \
                 least two ranks, and rank 0's node is one of its nodes"
            )));
        }
        let mut plan = match &tune.workload[..] {
            [] => {
                Self { legs: grid_legs(tune, collectives, job), workload: None, traced: Vec::new() }
            }
            paths => {
                let traced = paths
                    .iter()
                    .map(|path| read_trace(path))
                    .collect::<Result<Vec<_>, _>>()?
                    .concat();
                let sizes = tune.sizes.unwrap_or(Sizes::ALL);
                let workload = Workload::new(&traced, |shape, cell| {
                    let is_wanted = collectives.contains(&cell.collective) && sizes.contains(cell);
                    place(&tune.layouts, job, shape).filter(|_| is_wanted)
                });
                let legs = traced_legs(&workload, tune.sizes.unwrap_or_default());
                if legs.is_empty() {
                    return Err(Error::BadInput(format!(
                        "{}: none of its calls can be measured on these ranks ({job}); launch \
                         tune as the program was launched, and check -c, -m and --layouts",
                        Vec::from_iter(paths.iter().map(|path| path.display().to_string()))
                            .join(", ")
                    )));
                }
                Self { legs, workload: Some(workload), traced }
            }
        };
        for Leg { shape, goals, skipped, .. } in &mut plan.legs {
            let ranks = shape.nodes * shape.ranks_per_node;
            skipped.extend(goals.keys().filter(|&&cell| !room.holds(cell, ranks)));
            goals.retain(|&cell, _| room.holds(cell, ranks));
        }
        if plan.legs.iter().all(|leg| leg.goals.is_empty()) {
            return Err(too_large(plan.legs[0].skipped[0], room));
        }
        Ok(plan)
    }
}

/// A leg's part of the time that is `left`, given its weight and that of the `later` legs together.
/// It is zero if too little is left to be of use, unless nothing has been measured yet.
pub(crate) fn leg_time(left: Duration, weight: f64, later: f64, is_first: bool) -> Duration {
    if left < MIN_LEG / 2 && !is_first {
        return Duration::ZERO;
    }
    left.mul_f64(weight / (weight + later)).max(MIN_LEG).min(left)
}

/// The error for a run in which not even `cell` fits.
pub(crate) fn too_large(cell: Cell, room: Room) -> Error {
    Error::BadInput(format!(
        "{cell} does not fit {} of memory a rank, or MPI's int; ask for smaller sizes with -m, or \
         for more memory with -M",
        Bytes(room.bytes)
    ))
}

/// Layouts that the user names get equal shares. Otherwise the job's own gets half of the budget.
fn grid_legs(tune: &Tune, collectives: &[Collective], job: &Layout) -> Vec<Leg> {
    let mut shapes = if tune.layouts.is_empty() { layouts::standard(job) } else { Vec::new() };
    let first_weight = shapes.len().saturating_sub(1).max(1) as f64;
    for shape in &tune.layouts {
        shapes.extend((!shapes.contains(shape)).then_some(shape));
    }
    let (sizes, step) = (tune.sizes.unwrap_or_default(), if tune.is_exhaustive { 2 } else { 4 });
    let cells = collectives.iter().flat_map(|&collective| sizes.cells_in_steps(collective, step));
    let leg = |(index, shape)| Leg {
        shape,
        weight: if index == 0 { first_weight } else { 1.0 },
        goals: cells.clone().map(|cell| (cell, Goal::default())).collect(),
        skipped: Vec::new(),
    };
    shapes.into_iter().enumerate().map(leg).collect()
}

fn traced_legs(workload: &Workload, sizes: Sizes) -> Vec<Leg> {
    let leg = |(shape, goals): (Shape, BTreeMap<Cell, Goal>)| Leg {
        shape,
        weight: goals.values().map(|goal| goal.weight).sum(),
        goals,
        skipped: Vec::new(),
    };
    let mut legs: Vec<Leg> = workload.goals(sizes).into_iter().map(leg).collect();
    legs.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    legs
}

/// The layout that stands for a traced one: the nearest of those that were `asked` for, or else
/// the nearest that the job can form, if the traced program would get its rules.
fn place(asked: &[Shape], job: &Layout, traced: Shape) -> Option<Shape> {
    let clipped = Shape {
        nodes: traced.nodes.min(job.shape().nodes),
        ranks_per_node: traced.ranks_per_node.min(job.shape().ranks_per_node),
    };
    let nearest = asked.iter().copied().min_by(|a, b| a.ratio(traced).total_cmp(&b.ratio(traced)));
    Some(nearest.unwrap_or(clipped))
        .filter(|&shape| shape.ratio(traced) <= Profile::REACH && members(job, shape).is_some())
}
