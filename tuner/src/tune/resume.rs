//! What a launch takes over from the run that it goes on with.

use collsel_algorithms::Shape;
use collsel_profiles::Settings;

use crate::plan::{Leg, TuningPlan};
use crate::{Error, Result};
use collsel_records::Earlier;

/// The layouts that have their rules already: those before the one that the run had got to. A run
/// that had got to its end goes over all of them again.
pub(super) fn finished_layouts(plan: &TuningPlan, earlier: &Earlier) -> Vec<Shape> {
    let reached = plan.legs.iter().position(|leg| Some(leg.shape) == earlier.last_shape);
    let reached = reached.filter(|&index| !earlier.was_confirming || index + 1 < plan.legs.len());
    let has_samples = |leg: &&Leg| {
        let visits = || earlier.visits.get(&leg.shape).into_iter().flatten();
        leg.goals.keys().all(|cell| visits().any(|visit| visit.cell == *cell))
    };
    plan.legs[..reached.unwrap_or(0)].iter().filter(has_samples).map(|leg| leg.shape).collect()
}

/// Refuses to go on under other parameters than those that were `recorded`.
pub(super) fn keep_settings(recorded: &Settings, given: &Settings) -> Result<()> {
    for (name, value) in given.iter() {
        if let Some(old) = recorded.get(name).filter(|&old| old != value) {
            return Err(Error::BadInput(format!(
                "--resume: the run was measured with {name} at {old}, and now it is {value}; set \
                 it back, or start a new run without --resume"
            )));
        }
    }
    Ok(())
}
