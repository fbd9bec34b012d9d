//! A tuning folder that running programs add to, many at once.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use collsel_algorithms::Shape;
use collsel_profiles::{Device, Measured, Settings, Stack};
use jiff::Timestamp;

use super::{Folder, MEASUREMENTS, device, earlier, without_caps};
use crate::{
    Candidate, Error, Finding, Habit, Observation, Records, Result, Samples, Stage, Visit,
};

/// Such a launch is named after its time, this, and its process.
const PROCESS: char = '@';

/// For how long a job that ends waits for the folder, and how often it asks.
const PATIENCE: Duration = Duration::from_secs(20);
const RETRY: Duration = Duration::from_millis(20);

/// One process's way to the folder. It holds the folder only while it writes.
pub struct Logbook {
    path: PathBuf,
    device: Device,
    measured: Measured,
    settings: Settings,
    launch: String,
    /// How many visits it has written, and those that are yet to be.
    visits: usize,
    pending: Vec<(Shape, Stage, Visit, Samples)>,
}

impl Logbook {
    /// For a job on `device` that runs under `stack`.
    pub fn new(path: &Path, device: &Device, measured: Measured, stack: &Stack) -> Self {
        let (now, host) =
            (Timestamp::now(), rustix::system::uname().nodename().to_string_lossy().into_owned());
        let mut settings = without_caps(stack.given_parameters());
        let reproducible = stack.parameters(Shape { nodes: 1, ranks_per_node: 1 }).reproducible;
        reproducible.then(|| settings.set("reproducible", "true"));
        let measured = Measured {
            date: Some(now.strftime("%F").to_string()),
            command: Some("collsel run --learn".into()),
            cpu: Some(device.cpu.clone()),
            mpi: Some(device.mpi.clone()),
            ..measured
        };
        let launch = format!("{now:.6}{PROCESS}{host}.{}", std::process::id());
        Self {
            path: path.into(),
            device: device.clone(),
            measured,
            settings,
            launch,
            visits: 0,
            pending: Vec::new(),
        }
    }

    /// Refuses a folder that a job on `device` could never write to.
    pub fn check(path: &Path, device: &Device) -> Result<()> {
        match Folder::open(path, device, String::new()) {
            Err(Error::Busy(_)) => Ok(()),
            opened => opened?.keep_apart(false),
        }
    }

    /// What programs have measured before on this device. A file that cannot be read gives nothing.
    pub fn earlier(&self) -> Vec<(Shape, Observation)> {
        let (file, device) = (self.path.join(MEASUREMENTS), device::name(&self.device));
        let Some(Ok(records)) = earlier::has_rows(&file).then(|| Records::read(&[file])) else {
            return Vec::new();
        };
        let is_a_programs = |launch: &crate::Launch| {
            launch.name.contains(PROCESS) && launch.device.as_ref() == Some(&device)
        };
        let visits =
            records.visits().filter(|visit| is_a_programs(&records.launches[visit.launch]));
        Vec::from_iter(visits.map(|visit| {
            let (shape, collective) = (visit.shape, visit.cell.collective);
            let visit =
                visit.observation(|name| Candidate::named(collective, &records.names[name]));
            (shape, Observation { habit: Habit::Program, ..visit })
        }))
    }

    /// Adds `visits`, and lays `findings` over the profile. It gives `false`, and keeps the visits for
    /// the next time, if another job has the folder; but the `last` time it waits.
    pub fn write(
        &mut self,
        visits: Vec<(Shape, Stage, Visit, Samples)>,
        findings: &BTreeMap<Shape, Vec<Finding>>,
        last: bool,
    ) -> Result<bool> {
        self.pending.extend(visits);
        let start = Instant::now();
        let mut folder = loop {
            match Folder::open(&self.path, &self.device, self.launch.clone()) {
                Err(Error::Busy(_)) if !last => return Ok(false),
                Err(Error::Busy(_)) if start.elapsed() < PATIENCE => std::thread::sleep(RETRY),
                opened => break opened?,
            }
        };
        // A profile that `tune` made is set aside once, when its record is about to be replaced.
        folder.needs_copy &= folder.profile.measured.command != self.measured.command
            && findings.values().any(|findings| !findings.is_empty());
        folder.measurements.visits = self.visits;
        for (shape, stage, visit, samples) in self.pending.drain(..) {
            self.visits += 1;
            folder.add(shape, stage, &visit, &samples)?;
        }
        folder.record(&self.settings);
        folder.save(findings, self.measured.clone()).map(|_| true)
    }
}
