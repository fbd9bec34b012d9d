//! What a run will measure, and with which share of its budget.

mod layouts;
mod room;
mod workload;

use std::collections::BTreeMap;
use std::time::Duration;

use collsel_algorithms::{Bytes, Collective, Layout, Shape};
use collsel_profiles::{DeviceClass, Parameters, Profile};

pub(crate) use layouts::members;
pub(crate) use room::Room;
pub use workload::Prediction;
pub(crate) use workload::Workload;

use crate::course::{Course, OwnCourse};
use crate::records::read_trace;
use crate::search::Goal;
use crate::{Cell, Error, Result, Sizes, Tune};

/// The most ranks that a plan is made for.
const MAX_RANKS: usize = 1 << 20;

/// The layouts of a run, in the order in which they are measured.
pub(crate) struct Plan {
    pub legs: Vec<Leg>,
    pub workload: Option<Workload>,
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

/// What a run would do with one collective on one layout.
#[derive(Clone, Debug, PartialEq)]
pub struct Planned {
    /// The layout.
    pub shape: Shape,
    /// The collective.
    pub collective: Collective,
    /// The sizes that are raced first; more are added between differing winners.
    pub sizes_bytes: Vec<usize>,
    /// The sizes that would not fit memory.
    pub skipped_bytes: Vec<usize>,
    /// How many candidates there are at the greatest size, before equal ones are merged.
    pub candidates: usize,
    /// Its share of the budget.
    pub time: Duration,
}

impl Tune {
    /// What a run on `allocation` would measure. This does not start MPI; unless a memory limit is
    /// given, the nodes are taken to have this machine's memory.
    pub fn plan(&self, allocation: Shape) -> Result<Vec<Planned>> {
        if !(2..=MAX_RANKS).contains(&(allocation.nodes * allocation.ranks_per_node)) {
            return Err(Error::BadInput(format!(
                "{allocation}: a plan is for 2 to {MAX_RANKS} ranks"
            )));
        }
        let here = || Room::here(allocation.ranks_per_node);
        let room = self.memory_bytes.map_or_else(here, |bytes| Room { bytes });
        let collectives = crate::collectives(&self.collectives);
        let plan = Plan::new(self, &collectives, &Layout::uniform(allocation), room)?;
        let total_weight: f64 = plan.legs.iter().map(|leg| leg.weight).sum();
        let mut rows = Vec::new();
        for Leg { shape, weight, goals, skipped } in plan.legs {
            let layout = Layout::uniform(shape);
            let course = OwnCourse::new(layout, Parameters::default(), DeviceClass::Rdma);
            let leg_weight: f64 = goals.values().map(|goal| goal.weight).sum();
            for &collective in &collectives {
                let own = goals.iter().filter(|(cell, _)| cell.collective == collective);
                let skipped = skipped.iter().filter(|cell| cell.collective == collective);
                let share = own.clone().map(|(_, goal)| goal.weight / leg_weight).sum::<f64>();
                let largest = own.clone().next_back().map(|(&cell, _)| cell);
                let candidates =
                    largest.iter().flat_map(|&cell| course.candidates(cell, &|| false));
                rows.push(Planned {
                    shape,
                    collective,
                    sizes_bytes: own.map(|(cell, _)| cell.bytes).collect(),
                    skipped_bytes: skipped.map(|cell| cell.bytes).collect(),
                    candidates: candidates.filter(|(it, _)| !self.exclusions.covers(it)).count(),
                    time: self.budget.0.mul_f64(share.abs() * weight / total_weight),
                });
            }
        }
        rows.retain(|row| !(row.sizes_bytes.is_empty() && row.skipped_bytes.is_empty()));
        Ok(rows)
    }
}

impl Plan {
    /// The plan for `collectives` on the ranks of `job`. It is an error if nothing can be measured.
    pub fn new(tune: &Tune, collectives: &[Collective], job: &Layout, room: Room) -> Result<Self> {
        if let Some(shape) = tune.layouts.iter().find(|&&shape| members(job, shape).is_none()) {
            return Err(Error::BadInput(format!(
                "--layouts: the ranks of this job ({job}) cannot form {shape}; a layout has at \
                 least two ranks, and rank 0's node is one of its nodes"
            )));
        }
        let mut plan = match &tune.workload {
            None => Self { legs: grid_legs(tune, collectives, job), workload: None },
            Some(path) => {
                let sizes = tune.sizes.unwrap_or(Sizes::ALL);
                let workload = Workload::new(&read_trace(path)?, |shape, cell| {
                    let is_wanted = collectives.contains(&cell.collective) && sizes.contains(cell);
                    place(&tune.layouts, job, shape).filter(|_| is_wanted)
                });
                let legs = traced_legs(&workload);
                if legs.is_empty() {
                    return Err(Error::BadInput(format!(
                        "{}: none of its calls can be measured on these ranks ({job}); launch \
                         tune as the program was launched, and check -c, -m and --layouts",
                        path.display()
                    )));
                }
                Self { legs, workload: Some(workload) }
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

fn traced_legs(workload: &Workload) -> Vec<Leg> {
    let leg = |(shape, goals): (Shape, BTreeMap<Cell, Goal>)| Leg {
        shape,
        weight: goals.values().map(|goal| goal.weight).sum(),
        goals,
        skipped: Vec::new(),
    };
    let mut legs: Vec<Leg> = workload.goals().into_iter().map(leg).collect();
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
