//! What a run would do, worked out without MPI.

use std::time::Duration;

use collsel_algorithms::{Collective, Layout, Shape};
use collsel_profiles::{DeviceClass, Parameters};

use super::{Leg, Room, TuningPlan, leg_time};
use crate::{Error, Result, Tune};
use collsel_search::{OwnSpace, SearchSpace};

/// The most ranks that a plan is made for.
const MAX_RANKS: usize = 1 << 20;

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
    /// Its share of the budget; none if the budget does not reach its layout.
    pub time: Duration,
}

impl Tune {
    /// What a run on `allocation` would measure. This does not start MPI; unless a memory limit is
    /// given, the nodes are taken to have this machine's memory.
    pub fn plan(&self, allocation: Shape) -> Result<Vec<Planned>> {
        if !(2..=MAX_RANKS).contains(&(allocation.nodes.saturating_mul(allocation.ranks_per_node)))
        {
            return Err(Error::BadInput(format!(
                "{allocation}: a plan is for 2 to {MAX_RANKS} ranks"
            )));
        }
        let here = || Room::here(allocation.ranks_per_node);
        let room = self.memory_bytes.map_or_else(here, |bytes| Room { bytes });
        let collectives = crate::collectives(&self.collectives);
        let plan = TuningPlan::new(self, &collectives, &Layout::uniform(allocation), room)?;
        let (times, mut rows) = (leg_times(&plan.legs, self.budget.0), Vec::new());
        for (Leg { shape, goals, skipped, .. }, time) in plan.legs.into_iter().zip(times) {
            let layout = Layout::uniform(shape);
            let space = OwnSpace::new(layout, Parameters::default(), DeviceClass::Rdma);
            let leg_weight: f64 = goals.values().map(|goal| goal.weight).sum();
            for &collective in &collectives {
                let own = goals.iter().filter(|(cell, _)| cell.collective == collective);
                let skipped = skipped.iter().filter(|cell| cell.collective == collective);
                let share = own.clone().fold(0.0, |sum, (_, goal)| sum + goal.weight / leg_weight);
                let largest = own.clone().next_back().map(|(&cell, _)| cell);
                let candidates = largest.iter().flat_map(|&cell| space.candidates(cell));
                rows.push(Planned {
                    shape,
                    collective,
                    sizes_bytes: own.map(|(cell, _)| cell.bytes).collect(),
                    skipped_bytes: skipped.map(|cell| cell.bytes).collect(),
                    candidates: candidates.filter(|it| !self.exclusions.covers(it)).count(),
                    time: time.mul_f64(share),
                });
            }
        }
        rows.retain(|row| !(row.sizes_bytes.is_empty() && row.skipped_bytes.is_empty()));
        Ok(rows)
    }
}

/// The time that each leg gets if those before it use all of theirs.
fn leg_times(legs: &[Leg], budget: Duration) -> Vec<Duration> {
    let weight = |leg: &Leg| if leg.goals.is_empty() { 0.0 } else { leg.weight };
    let mut left = budget;
    let time = |(index, leg): (usize, &Leg)| {
        let later = legs[index + 1..].iter().map(weight).sum();
        let time = match leg.goals.is_empty() {
            true => Duration::ZERO,
            false => leg_time(left, leg.weight, later, left == budget),
        };
        left -= time;
        time
    };
    legs.iter().enumerate().map(time).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Budget, Purpose};

    #[test]
    fn layouts_that_the_budget_does_not_reach_get_no_time() {
        let seconds = |budget_s| {
            let tune = Tune {
                collectives: vec![Collective::Barrier],
                sizes: None,
                layouts: Vec::new(),
                workload: Vec::new(),
                exclusions: Default::default(),
                memory_bytes: None,
                purpose: Purpose::Runtime { reproducible: false },
                is_exhaustive: false,
                criteria: Default::default(),
                budget: Budget(Duration::from_secs(budget_s)),
            };
            let rows = tune.plan("4x2".parse().unwrap()).unwrap();
            rows.iter().map(|row| row.time.as_secs_f64().round()).collect::<Vec<_>>()
        };
        assert_eq!(seconds(60), [30.0, 10.0, 10.0, 10.0]);
        assert_eq!(seconds(8), [4.0, 2.0, 2.0, 0.0]);
        assert_eq!(seconds(1), [1.0, 0.0, 0.0, 0.0]);
    }
}
