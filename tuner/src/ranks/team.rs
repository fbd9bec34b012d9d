//! Some of the job's ranks at work, while the others sleep.

use std::time::Duration;

use collsel::Communicator;
use collsel::mpi::topology::{Color, SimpleCommunicator};
use collsel::mpi::traits::{Communicator as _, CommunicatorCollectives as _};
use collsel_algorithms::Rank;

use crate::Result;

/// A rank that is left out wakes this often, for a few microseconds, to ask if the team is done.
const NAP: Duration = Duration::from_millis(20);

/// Collective: runs `work` on `members`, who are in order and include rank 0. It gets their MPI
/// communicator and their harness's. The other ranks get `None`.
pub(crate) fn on_team<T>(
    world: &SimpleCommunicator,
    control: &Communicator,
    members: &[Rank],
    work: impl FnOnce(&SimpleCommunicator, &Communicator) -> Result<T>,
) -> Option<Result<T>> {
    if members.len() == control.size() {
        return Some(work(world, control));
    }
    let is_member = members.binary_search(&control.rank()).is_ok();
    let color = if is_member { Color::with_value(0) } else { Color::undefined() };
    let team = world.split_by_color(color);
    let outcome = team.map(|team| work(&team, &super::control(&team, "tune")?));
    // A blocking call would spin, and take a core's share of power, cache and memory.
    let mut all_done = world.immediate_barrier();
    while let Err(pending) = all_done.test() {
        all_done = pending;
        std::thread::sleep(NAP);
    }
    outcome
}
