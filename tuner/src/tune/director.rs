//! Rank 0's part in a run: it shares out the budget, and keeps the folder up to date.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use collsel::{Communicator, Options};
use collsel_algorithms::{Algorithm, Shape};
use collsel_profiles::{Measured, Profile, Rules, Settings};
use collsel_records::{Cause, Earlier, Folder, Incident, Watch};
use collsel_search::{Estimate, Search, SearchSpace, Task};
use jiff::Timestamp;

use super::request::read_settings;
use super::resume::{finished_layouts, keep_settings};
use super::settings::{SETTINGS_TRAFFIC, search_settings};
use super::{Launch, Omission, Progress, Purpose, Tune, Tuned};
use crate::plan::{TuningPlan, leg_time, members};
use crate::vendor::settings_in_force;
use crate::{Candidate, Cell, Result, Samples, Stage, Timer, Visit, report};

/// The share of the budget that is kept for the report and for leaving, besides as long as it took
/// to start.
const WRITING_SHARE: f64 = 0.02;

/// The share of the budget for the runtime's parameters, and the least and most time that is of use.
const SETTINGS_SHARE: f64 = 0.06;
const SETTINGS_TIME: [Duration; 2] = [Duration::from_secs(2), Duration::from_secs(30)];

/// The share of a layout's time that the ranks may take to plan it.
const SURVEY_SHARE: f64 = 0.04;

/// How often the profile is saved, at most, and at most in a budget.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
const SAVES: u32 = 50;

/// Something that some of the ranks do together.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// The search for the runtime's parameters, on one node.
    Settings,
    /// One of the plan's.
    Leg(usize),
}

pub(super) struct Director {
    pub watch: Rc<Watch>,
    tune: Tune,
    plan: TuningPlan,
    folder: Folder,
    measured: Measured,
    earlier: Earlier,
    /// Those to come, and the one under way, each with its layout.
    steps: VecDeque<(Step, Shape)>,
    current: Option<(Step, Shape)>,
    /// Whether a step before the current one has shown the runtime's warnings.
    has_warned: bool,
    /// When the last step must end, and when the current one must.
    end: Duration,
    step_end: Duration,
    gains: BTreeMap<(Shape, Cell), (f64, Estimate)>,
    tuned: Tuned,
}

impl Director {
    pub fn new(
        tune: &Tune,
        launch: &Launch<'_>,
        plan: TuningPlan,
        job: &Communicator,
    ) -> Result<Self> {
        let (machine, now, budget) = (job.machine(), Timestamp::now(), tune.budget.0);
        let given = match tune.purpose {
            Purpose::Runtime { reproducible } => {
                Some(read_settings(|name| std::env::var(name).ok(), reproducible)?)
            }
            Purpose::Export { .. } => None,
        };
        let mut folder = Folder::open(&launch.folder, &machine.device, format!("{now:.3}"))?;
        report::check_beside(&folder)?;
        folder.keep_apart(given.is_none())?;
        let (watch, earlier) = folder.start(launch.resumes, launch.timeout)?;
        if let Some(given) = &given {
            if let Some(shape) = earlier.last_shape {
                keep_settings(&folder.settings(shape), given)?;
            }
            folder.record(given);
        }

        let finished = finished_layouts(&plan, &earlier);
        let legs = plan.legs.iter().enumerate().filter(|(_, leg)| !leg.goals.is_empty());
        let mut steps: VecDeque<_> =
            legs.map(|(index, leg)| (Step::Leg(index), leg.shape)).collect();
        steps.retain(|(_, shape)| !finished.contains(shape));
        let node = Shape { nodes: 1, ..plan.legs[0].shape };
        let is_excluded = |it| tune.exclusions.covers(&Algorithm::fallback(it).into());
        let tries_settings = given.is_some()
            && machine.shared_memory
            && !(machine.oversubscribed || tune.is_exhaustive || earlier.next_launch.is_some())
            && !SETTINGS_TRAFFIC.into_iter().any(is_excluded)
            && budget.mul_f64(SETTINGS_SHARE) >= SETTINGS_TIME[0];
        if tries_settings && members(job.layout(), node).is_some() {
            steps.push_front((Step::Settings, node));
        }

        let skipped =
            plan.legs.iter().map(|leg| (leg.shape, Omission::Memory, leg.skipped.clone()));
        let tuned = Tuned {
            omissions: skipped.collect(),
            incidents: earlier.culprits.clone(),
            finished_before: earlier.next_launch.is_some().then_some(finished),
            warnings: earlier.warnings.iter().cloned().collect(),
            profile: folder.profile_path(),
            native: given.is_some().then(|| settings_in_force(&machine.device.mpi)).flatten(),
            ..Tuned::default()
        };
        let measured = Measured {
            date: Some(now.strftime("%F").to_string()),
            command: Some(launch.command.clone()),
            binding: Some(machine.binding.clone()),
            cpu: Some(machine.device.cpu.clone()),
            mpi: Some(machine.device.mpi.clone()),
            native: tuned.native.clone(),
            oversubscribed: machine.oversubscribed,
        };
        let leaving = launch.started.elapsed().min(budget / 10);
        Ok(Self {
            watch: Rc::new(watch),
            tune: tune.clone(),
            plan,
            folder,
            measured,
            earlier,
            steps,
            current: None,
            has_warned: false,
            end: budget.mul_f64(1.0 - WRITING_SHARE) - leaving,
            step_end: Duration::ZERO,
            gains: BTreeMap::new(),
            tuned,
        })
    }

    /// The layout of the next step. If there is none, this writes the folder and returns nothing.
    pub fn next_step(&mut self, now: Duration, stop: &AtomicBool) -> Result<Option<Shape>> {
        self.tuned.was_stopped |= stop.load(Relaxed);
        self.has_warned = self.current.is_some();
        let left =
            if self.tuned.was_stopped { Duration::ZERO } else { self.end.saturating_sub(now) };
        let weight = |step: &Step| match *step {
            Step::Settings => 0.0,
            Step::Leg(index) => self.plan.legs[index].weight,
        };
        while let Some((step, shape)) = self.steps.pop_front() {
            let time = match step {
                Step::Settings => {
                    self.tune.budget.0.mul_f64(SETTINGS_SHARE).min(SETTINGS_TIME[1]).min(left)
                }
                Step::Leg(_) => {
                    let later: f64 = self.steps.iter().map(|(step, _)| weight(step)).sum();
                    leg_time(left, weight(&step), later, self.current.is_none())
                }
            };
            if !time.is_zero() {
                (self.current, self.step_end) = (Some((step, shape)), now + time);
                return Ok(Some(shape));
            }
            if let Step::Leg(index) = step {
                let cells = self.plan.legs[index].goals.keys().copied().collect();
                self.tuned.omissions.push((shape, Omission::Time, cells));
            }
        }
        let profile = self.save()?;
        let (gain, confidence) =
            (|shape, cell| self.gains.get(&(shape, cell)).copied(), self.tune.criteria.confidence);
        self.tuned.prediction =
            self.plan.workload.as_ref().map(|workload| workload.predict(gain, confidence));
        let (traced, prediction) = (std::mem::take(&mut self.plan.traced), self.tuned.prediction);
        let program = report::Program { traced, prediction, ..Default::default() };
        let (warnings, breaches) = report::write_beside(&self.folder, &profile, &program)?;
        self.tuned.warnings.extend(warnings);
        self.tuned.breaches = breaches;
        Ok(None)
    }

    pub fn step(&self) -> Step {
        self.current.expect("a step is under way").0
    }

    /// The options for the current step's runtime.
    pub fn options(&self) -> Options {
        let options = Options::new().ignore_environment().nonblocking().one_sided();
        let options = if self.has_warned { options.quiet() } else { options };
        self.settings()
            .iter()
            .fold(options, |options, (name, value)| options.parameter(name, value))
    }

    /// The cells of the current step, and the time that its ranks have to plan them from `now`.
    pub fn survey(&self, now: Duration) -> (Vec<Cell>, Duration) {
        let Step::Leg(index) = self.step() else { return Default::default() };
        (
            self.plan.legs[index].goals.keys().copied().collect(),
            self.step_end.saturating_sub(now).mul_f64(SURVEY_SHARE),
        )
    }

    /// The rules that the folder has for `shape`.
    pub fn rules(&self, shape: Shape) -> Rules {
        self.folder.rules(shape)
    }

    pub fn search_settings(
        &mut self,
        timer: &mut dyn Timer,
        subject: &Communicator,
        progress: &mut Progress<'_>,
    ) -> Result<()> {
        let (node, fixed, criteria, end) =
            (subject.layout().shape(), self.settings(), self.tune.criteria, self.step_end);
        if subject.machine().shared_memory {
            let visitor = &mut |timer: &mut dyn Timer, visit: &Visit| {
                self.visit(timer, node, Stage::Parameters, visit, progress)
            };
            self.tuned.settings =
                search_settings(timer, (subject.parameters(), &fixed), criteria, end, visitor)?;
        }
        for leg in
            self.plan.legs.iter().filter(|leg| leg.shape.ranks_per_node == node.ranks_per_node)
        {
            self.folder.record_for(leg.shape, &self.tuned.settings);
        }
        self.tuned.was_stopped |= timer.is_stopped();
        self.save().map(drop)
    }

    pub fn search_leg(
        &mut self,
        index: usize,
        timer: &mut dyn Timer,
        space: Box<dyn SearchSpace>,
        progress: &mut Progress<'_>,
    ) -> Result<()> {
        let (shape, culprits) = (self.plan.legs[index].shape, self.earlier.culprits.iter());
        let task = Task {
            goals: self.plan.legs[index].goals.clone(),
            window: timer.elapsed()..self.step_end,
            criteria: self.tune.criteria,
            exclusions: self.tune.exclusions.clone(),
            is_exhaustive: self.tune.is_exhaustive,
            struck: culprits
                .map(|it| Candidate::named(it.cell.collective, &it.algorithm))
                .collect(),
            earlier: self.earlier.visits.remove(&shape).unwrap_or_default(),
        };
        let (mut search, mut saved) = (Search::new(space, task), timer.elapsed());
        while let Some(step) = search.ask(timer.elapsed()).filter(|_| !timer.is_stopped()) {
            match step {
                collsel_search::Step::Rest(pause) => timer.rest(pause),
                collsel_search::Step::Time(stage, visit) => {
                    let samples = self.visit(timer, shape, stage, &visit, progress)?;
                    search.tell(&visit, &samples, timer.elapsed());
                }
            }
            if timer.elapsed() >= saved + SAVE_INTERVAL.max(self.tune.budget.0 / SAVES) {
                self.tuned.findings.insert(shape, search.findings());
                saved = self.save().map(|_| timer.elapsed())?;
            }
        }
        let found = search.outcome();
        self.gains.extend(found.gains.into_iter().map(|(cell, gain)| ((shape, cell), gain)));
        self.tuned.omissions.push((shape, Omission::Time, found.unmeasured));
        self.tuned.omissions.push((shape, Omission::Evidence, found.unsupported));
        self.tuned.omissions.push((shape, Omission::Baseline, found.abandoned));
        self.tuned.findings.insert(shape, found.findings);
        self.tuned.was_stopped |= timer.is_stopped();
        self.save().map(drop)
    }

    pub fn into_tuned(mut self) -> Tuned {
        self.tuned.omissions.retain(|(.., cells)| !cells.is_empty());
        self.tuned
    }

    /// The parameters that the current step runs under. Those of one node are sought for the first layout.
    fn settings(&self) -> Settings {
        self.folder.settings(match self.step() {
            Step::Settings => self.plan.legs[0].shape,
            Step::Leg(index) => self.plan.legs[index].shape,
        })
    }

    /// Makes a visit, and adds it to the folder.
    fn visit(
        &mut self,
        timer: &mut dyn Timer,
        shape: Shape,
        stage: Stage,
        visit: &Visit,
        progress: &mut Progress<'_>,
    ) -> Result<Samples> {
        let samples = self.tuned.disturbance.time(timer, visit)?;
        progress(shape, stage, visit.cell);
        for &index in samples
            .wrong
            .iter()
            .filter(|&&index| !(visit.control == Some(index) && samples.wrong.contains(&0)))
        {
            let (algorithm, launch) = (visit.candidates[index].name(), self.folder.launch.clone());
            let incident =
                Incident { shape, cell: visit.cell, algorithm, launch, cause: Cause::Wrong };
            self.folder.note(&incident)?;
            self.tuned.incidents.push(incident);
        }
        self.folder.add(shape, stage, visit, &samples)?;
        Ok(samples)
    }

    fn save(&mut self) -> Result<Profile> {
        Ok(self.folder.save(&self.tuned.findings, self.measured.clone())?)
    }
}
