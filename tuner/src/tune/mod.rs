//! A tuning run: rank 0 opens the folder and makes the plan, and the ranks go from layout to layout.

mod director;
mod outcome;
mod request;
mod resume;
mod settings;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use collsel::mpi::topology::SimpleCommunicator;
use collsel::{Communicator, Options, op};
use collsel_algorithms::{Collective, Shape};

pub use outcome::{Omission, Tuned};
pub use request::{Budget, Purpose, Tune};

use crate::plan::{Room, TuningPlan, members};
use crate::ranks::{self, Rig};
use crate::vendor::MpiTControl;
use crate::{Cell, Error, Result, Stage, collectives};
use collsel_records::Timeout;
use collsel_search::{OwnSpace, SearchSpace};
use director::{Director, Step};

/// The circumstances of one launch.
#[derive(Clone, Debug)]
pub struct Launch<'a> {
    /// Where rank 0 writes profile.yaml, measurements.csv and report.html.
    pub folder: PathBuf,
    /// Whether to go on with the folder's last run.
    pub resumes: bool,
    /// The command line, for the profile's record.
    pub command: String,
    /// When the budget began to run.
    pub started: Instant,
    /// The limit on one call.
    pub timeout: Timeout,
    /// Once it is set on any rank, the run saves what it has and ends.
    pub stop: &'a AtomicBool,
}

/// Hears what is being timed, after each visit.
pub type Progress<'a> = dyn FnMut(Shape, Stage, Cell) + 'a;

/// A run that is ready to start.
pub struct Tuning<'a> {
    tune: Tune,
    launch: Launch<'a>,
    world: &'a SimpleCommunicator,
    control: Communicator,
    left_out: Vec<(Collective, String)>,
    /// Keeps MPI_T open between the layouts' own: once closed, MPICH loses its variables.
    _mpi_t: Option<MpiTControl>,
    /// On rank 0.
    director: Option<Director>,
}

impl<'a> Tuning<'a> {
    /// Checks the request and the folder. Collective; every rank gets the same error.
    ///
    /// The rules are measured under the parameters that they will be loaded with: those of the
    /// folder's profile, which takes over the ones that rank 0's `COLLSEL_*` variables set. The MPI
    /// library's algorithms have no such parameters.
    pub fn prepare(world: &'a SimpleCommunicator, tune: Tune, launch: Launch<'a>) -> Result<Self> {
        let control = ranks::control(world, "tune")?;
        let (mut collectives, mut left_out) = (collectives(&tune.collectives), Vec::new());
        let mut _mpi_t = None;
        if let Purpose::Export { assumed } = &tune.purpose {
            let mpi_t = _mpi_t.insert(MpiTControl::open(&control)?);
            let space = mpi_t.space(&control, assumed);
            left_out = leave_out(&mut collectives, |collective| {
                (space.why_empty(&tune.sizes.unwrap_or_default().cells(collective)))
                    .or_else(|| mpi_t.why_stuck(&control, collective))
            })?;
        }
        let room = Room::agree(&control, tune.memory_bytes)?;
        let mut director = None;
        ranks::share(&control, || {
            let plan = TuningPlan::new(&tune, &collectives, control.layout(), room)?;
            director = Some(Director::new(&tune, &launch, plan, &control)?);
            Ok(())
        })?;
        Ok(Self { tune, launch, world, control, left_out, _mpi_t, director })
    }

    /// The ranks that are being tuned.
    pub fn communicator(&self) -> &Communicator {
        &self.control
    }

    /// The collectives in which the MPI library offers nothing to race, each with the reason.
    pub fn left_out(&self) -> &[(Collective, String)] {
        &self.left_out
    }

    /// Searches, and saves the profile and the report. Collective; only rank 0 hears of progress,
    /// and only it gets the result.
    pub fn run(mut self, progress: &mut Progress<'_>) -> Result<Option<Tuned>> {
        let (mut director, mut outcome) = (self.director.take(), Ok(()));
        loop {
            let step = ranks::share(&self.control, || {
                outcome?;
                let director = director.as_mut().expect("rank 0 directs");
                let shape = director.next_step(self.launch.started.elapsed(), self.launch.stop)?;
                Ok(shape.map(|shape| (shape.nodes, shape.ranks_per_node)))
            })?;
            let Some((nodes, ranks_per_node)) = step else {
                return Ok(director.map(Director::into_tuned));
            };
            let shape = Shape { nodes, ranks_per_node };
            let members = members(self.control.layout(), shape).expect("a layout of the plan");
            let work =
                |world: &_, control: &_| self.step(world, control, director.as_mut(), progress);
            outcome = ranks::on_team(self.world, &self.control, &members, work).unwrap_or(Ok(()));
        }
    }

    /// One step of the run, on the ranks of its layout.
    fn step(
        &self,
        world: &SimpleCommunicator,
        control: &Communicator,
        director: Option<&mut Director>,
        progress: &mut Progress<'_>,
    ) -> Result<()> {
        // Only rank 0's options count.
        let options = director.as_ref().map_or_else(Options::new, |director| director.options());
        let subject = &Communicator::with_options(world, options.clone())?;
        let (mpi_t, space): (_, Box<dyn SearchSpace>) = match &self.tune.purpose {
            Purpose::Runtime { .. } => {
                (None, Box::new(self.survey(control, subject, director.as_deref())?))
            }
            Purpose::Export { assumed } => {
                let mpi_t = MpiTControl::open(control)?;
                let space = Box::new(mpi_t.space(control, assumed));
                (Some(mpi_t), space)
            }
        };
        let watch = director.as_ref().map(|director| director.watch.clone());
        let rig = Rig {
            world,
            control,
            subject,
            second: None,
            options: &options,
            mpi_t: mpi_t.as_ref(),
            watch: watch.as_deref(),
            stop: self.launch.stop,
        };
        let done = ranks::lead(rig, self.launch.started, |timer| {
            let director = director.expect("rank 0 directs");
            match director.step() {
                Step::Settings => director.search_settings(timer, subject, progress),
                Step::Leg(index) => director.search_leg(index, timer, space, progress),
            }
        });
        done.map(drop)
    }

    /// Collective: what can be raced on `subject`. Each rank prices its share of the candidates.
    fn survey(
        &self,
        control: &Communicator,
        subject: &Communicator,
        director: Option<&Director>,
    ) -> Result<OwnSpace> {
        let (machine, shape) = (subject.machine(), subject.layout().shape());
        let mut space = OwnSpace::new(
            subject.layout().clone(),
            subject.parameters().clone(),
            machine.device.class,
        );
        (space.shared_memory, space.single_copy) = (machine.shared_memory, machine.single_copy);
        space.one_sided = machine.one_sided;
        let order = || Ok(director.expect("rank 0 directs").survey(self.launch.started.elapsed()));
        let ((cells, time), start) = (ranks::share(control, order)?, Instant::now());
        let mut words =
            space.survey(&cells, control.rank(), control.size(), || start.elapsed() < time);
        control.allreduce_in_place(&mut words, op::BitOr)?;
        if let Some(director) = director {
            space.adopt(&cells, &words);
            space.incumbents = Some((director.rules(shape), subject.stack().table(shape)));
        }
        Ok(space)
    }
}

/// Removes the collectives that `why` has a reason against, and returns them. Some must remain.
fn leave_out(
    collectives: &mut Vec<Collective>,
    why: impl Fn(Collective) -> Option<String>,
) -> Result<Vec<(Collective, String)>> {
    let mut left_out = Vec::new();
    collectives.retain(|&one| why(one).map(|why| left_out.push((one, why))).is_none());
    if collectives.is_empty() {
        let reasons: Vec<_> = left_out.iter().map(|(one, why)| format!("{one}: {why}")).collect();
        let reasons = reasons.join("; ");
        return Err(Error::BadInput(format!("--for-export: nothing to race; {reasons}")));
    }
    Ok(left_out)
}
