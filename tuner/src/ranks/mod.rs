//! The timer for real ranks. Rank 0 leads, and the others make the visits that it orders.

mod buffers;
mod clock;
mod orders;
mod stopwatch;
mod team;

use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use collsel::mpi::topology::SimpleCommunicator;
use collsel::{Communicator, Options};
use collsel_algorithms::{Algorithm, Collective};

pub(crate) use orders::share;
pub(crate) use team::on_team;

use crate::vendor::MpiTControl;
use crate::{Error, Result, Samples, Timer, Visit};
use collsel_records::Watch;
use stopwatch::Stopwatch;

/// What some ranks time calls with.
#[derive(Clone, Copy)]
pub(crate) struct Rig<'a> {
    pub world: &'a SimpleCommunicator,
    /// The next three were made from `world`.
    pub control: &'a Communicator,
    pub subject: &'a Communicator,
    /// For [`TimedCandidate::SecondProfile`](crate::TimedCandidate::SecondProfile).
    pub second: Option<&'a Communicator>,
    /// What a [`TimedCandidate::Setting`](crate::TimedCandidate::Setting) is added to.
    pub options: &'a Options,
    /// For [`TimedCandidate::Vendor`](crate::TimedCandidate::Vendor).
    pub mpi_t: Option<&'a MpiTControl>,
    /// Told of every call, on rank 0.
    pub watch: Option<&'a Watch>,
    /// Ends the work soon after it is set on any rank.
    pub stop: &'a AtomicBool,
}

/// A communicator for the harness's own messages, whose algorithms never change.
///
/// It is not the MPI library's, whose collectives can take milliseconds on shared cores.
pub(crate) fn control(world: &SimpleCommunicator, command: &str) -> Result<Communicator> {
    let options = [Collective::Barrier, Collective::Bcast, Collective::Allreduce]
        .into_iter()
        .map(Algorithm::fallback)
        .fold(Options::new().ignore_environment().quiet(), Options::algorithm);
    let control = Communicator::with_options(world, options)?;
    if control.size() == 1 {
        return Err(Error::BadInput(format!(
            "{command} needs at least two ranks; start it as `mpirun -n 2 collsel {command} ...` \
             or with `srun`, using the launcher of {}",
            control.machine().device.mpi
        )));
    }
    Ok(control)
}

/// Runs `work` on rank 0, with all ranks timing for it. Every rank gets its error; only rank 0 gets
/// its value.
pub(crate) fn lead<T>(
    rig: Rig<'_>,
    started: Instant,
    work: impl FnOnce(&mut dyn Timer) -> Result<T>,
) -> Result<Option<T>> {
    let (mut stopwatch, control) = (Stopwatch::new(rig), rig.control);
    if control.rank() == 0 {
        // Its runtimes end collectively, so it must outlive the last order.
        let mut leader = Leader { stopwatch, control, started };
        let outcome = work(&mut leader);
        let mut value = None;
        share(control, || outcome.map(|found| value = Some(found)).map(|()| None::<Visit>))?;
        return Ok(value);
    }
    while let Some(visit) = share(control, || unreachable!("only rank 0 gives orders"))? {
        // A visit fails on all ranks or none, and the next order says what follows from it.
        stopwatch.visit(&visit).ok();
    }
    Ok(None)
}

struct Leader<'a> {
    stopwatch: Stopwatch<'a>,
    control: &'a Communicator,
    started: Instant,
}

impl Timer for Leader<'_> {
    fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    fn rest(&mut self, duration: Duration) {
        std::thread::sleep(duration);
    }

    fn is_stopped(&self) -> bool {
        self.stopwatch.is_stopped()
    }

    fn visit(&mut self, visit: &Visit) -> Result<Samples> {
        share(self.control, || Ok(Some(visit.clone())))?;
        self.stopwatch.visit(visit)
    }
}
