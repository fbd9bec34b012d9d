//! The output folder: the profile, the samples, and what it takes to go on after a job has died.

pub(crate) mod device;
mod earlier;
mod incidents;
mod journal;
mod logbook;
mod measurements;
pub(crate) mod splice;
#[cfg(test)]
mod tests;
mod watch;

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use collsel_algorithms::{Collective, Shape};
use collsel_profiles::{
    Device, LayoutRules, Match, Measured, Occupant, Parameter, Profile, Rules, Settings,
};

pub use earlier::Earlier;
pub(crate) use incidents::INCIDENTS;
pub use incidents::{Cause, Incident};
pub use logbook::Logbook;
pub use watch::{Timeout, Watch, Watched};

use crate::read::Records;
use crate::{Error, Finding, Result, Samples, Stage, Visit};
use measurements::{Measurements, Origin};
use watch::RUNNING;

/// The name of a tuning folder's measurement file.
pub const MEASUREMENTS: &str = "measurements.csv";

/// A folder that a run can write to.
pub struct Folder {
    path: PathBuf,
    /// The profile that the findings are added to.
    profile: Profile,
    /// Whether the profile was there before.
    is_used: bool,
    /// Whether it is another run's, and has yet to be set aside.
    needs_copy: bool,
    /// The device's name in the measurements.
    device: String,
    /// This launch's name in the measurements.
    pub launch: String,
    measurements: Measurements,
}

impl Folder {
    /// Makes sure, before any time is spent, that the results can be saved.
    pub fn open(path: &Path, device: &Device, launch: String) -> Result<Self> {
        std::fs::create_dir_all(path)
            .and_then(|()| tempfile::tempfile_in(path))
            .map_err(|error| refuse(path, &format!("cannot write into this folder: {error}")))?;

        let file = path.join(Profile::FILE_NAME);
        let name = device::name(device);
        Incident::OUTPUT.check(&path.join(INCIDENTS))?;
        Watch::OUTPUT.check(&path.join(RUNNING))?;
        let load = || {
            let is_used = Profile::OUTPUT.check(&file)? == Occupant::Earlier;
            let mut profile = match is_used {
                true => Profile::load(&file)?,
                false => Profile { device: name.clone(), ..Profile::default() },
            };
            if let Some(mismatch) = profile.matches.mismatch(device) {
                return Err(refuse(&file, &format!("will not replace this profile: {mismatch}")));
            }
            if profile.matches == Match::default() {
                profile.matches = Match::exactly(device);
            }
            Ok((profile, is_used))
        };
        // A folder that is refused is left as it is, and another job may write until this one has the lock.
        load()?;
        let log = path.join(MEASUREMENTS);
        let measurements = Measurements::open(&log).map_err(|error| match error.kind() {
            ErrorKind::WouldBlock => Error::Busy(log.clone()),
            _ => refuse(&log, &format!("cannot add to this file: {error}")),
        })?;
        let (profile, is_used) = load()?;
        let (path, needs_copy) = (path.into(), is_used);
        Ok(Self { path, profile, is_used, needs_copy, device: name, launch, measurements })
    }

    /// Refuses a profile that was made for the other purpose: the runtime cannot run the MPI
    /// library's algorithms, nor the library collsel's.
    pub fn keep_apart(&self, for_export: bool) -> Result<()> {
        // Where every rule says `native`, only the record of the run tells.
        let command = self.profile.measured.command.as_ref();
        let is_for_export = (self.profile.is_for_export())
            .unwrap_or_else(|| command.is_some_and(|line| line.contains(" --for-export")));
        if !self.is_used || is_for_export == for_export {
            return Ok(());
        }
        let conflict = match for_export {
            true => "is for collsel's runtime, which cannot run the MPI library's algorithms",
            false => "is for `collsel export`, which cannot export collsel's algorithms",
        };
        Err(refuse(&self.profile_path(), &format!("this profile {conflict}")))
    }

    /// Starts to watch the candidates. With `resumes`, this launch goes on with the folder's last
    /// run, which is returned.
    pub fn start(&mut self, resumes: bool, timeout: Timeout) -> Result<(Watch, Earlier)> {
        let cannot_write = |source| Error::Write { path: self.path.clone(), source };
        Watch::recover(&self.path).map_err(cannot_write)?;
        let earlier = resumes.then(|| Earlier::read(&self.path, &self.device)).transpose()?;
        let earlier = earlier.unwrap_or_default();
        if let Some(launch) = &earlier.next_launch {
            self.launch.clone_from(launch);
        }
        Ok((Watch::start(&self.path, &self.launch, timeout).map_err(cannot_write)?, earlier))
    }

    /// The parameters that the profile has for `shape` itself, but for the caps that follow from its rules.
    pub fn settings(&self, shape: Shape) -> Settings {
        let own = self.layout(shape).into_iter().flat_map(|layout| layout.parameters.iter());
        without_caps(self.profile.parameters.iter().chain(own))
    }

    /// The rules that the profile has for `shape` itself, or else for every layout.
    pub fn rules(&self, shape: Shape) -> Rules {
        let own = self.layout(shape).into_iter().flat_map(|layout| layout.rules.clone());
        self.profile.rules.clone().into_iter().chain(own).collect()
    }

    /// Notes parameters that were chosen on the nodes of `shape`, and serve no other layout.
    pub fn record_for(&mut self, shape: Shape, settings: &Settings) {
        for (name, value) in settings.iter() {
            layout_mut(&mut self.profile, shape)
                .parameters
                .set(name, value)
                .expect("a value that was set before");
        }
    }

    /// Notes parameters that the run's rules are measured under.
    pub fn record(&mut self, settings: &Settings) {
        let Profile { parameters, layouts, .. } = &mut self.profile;
        for (name, value) in settings.iter() {
            let own = layouts.iter_mut().map(|layout| &mut layout.parameters);
            for layer in own.filter(|own| own.get(name).is_some()).chain([&mut *parameters]) {
                layer.set(name, value).expect("a value that was set before");
            }
        }
    }

    /// Adds a visit's samples to the measurements.
    pub fn add(
        &mut self,
        shape: Shape,
        stage: Stage,
        visit: &Visit,
        samples: &Samples,
    ) -> Result<()> {
        let origin = Origin { shape, device: &self.device, launch: &self.launch };
        (self.measurements.add(origin, stage, visit, samples))
            .map_err(|source| Error::Write { path: self.path.join(MEASUREMENTS), source })
    }

    /// Adds a row to the incidents.
    pub fn note(&self, incident: &Incident) -> Result<()> {
        let path = self.path.join(INCIDENTS);
        incident.append_to(&path).map_err(|source| Error::Write { path, source })
    }

    /// Replaces the profile, in one step, with the one that was there and all the run's findings.
    pub fn save(
        &mut self,
        findings: &BTreeMap<Shape, Vec<Finding>>,
        mut measured: Measured,
    ) -> Result<Profile> {
        let is_new = |layout: &LayoutRules, collective| {
            findings.get(&layout.shape).into_iter().flatten().any(|it| it.collective == collective)
        };
        let keeps_rules = (self.profile.layouts.iter())
            .any(|layout| layout.rules.keys().any(|&collective| !is_new(layout, collective)));
        measured.oversubscribed |= keeps_rules && self.profile.measured.oversubscribed;
        let mut profile = self.profile.clone();
        if !self.is_used || findings.values().any(|findings| !findings.is_empty()) {
            profile.measured = measured;
        }
        for (&shape, findings) in findings {
            findings
                .iter()
                .for_each(|finding| splice::adopt(layout_mut(&mut profile, shape), finding));
        }
        profile.layouts.sort_by_key(|layout| layout.shape);
        if std::mem::take(&mut self.needs_copy) {
            let copy = format!("{}.before-{}", Profile::FILE_NAME, self.launch.replace(':', ""));
            let path = self.path.join(copy);
            std::fs::copy(self.profile_path(), &path)
                .map_err(|source| Error::Write { path, source })?;
        }
        profile.save(self.profile_path()).map_err(|error| Error::Failed(error.to_string()))?;
        Ok(profile)
    }

    /// All the folder's samples, if it has any.
    pub fn records(&self) -> Result<Option<Records>> {
        let samples = self.path.join(MEASUREMENTS);
        earlier::has_rows(&samples).then(|| Records::read(&[samples])).transpose()
    }

    /// The profile's file.
    pub fn profile_path(&self) -> PathBuf {
        self.path.join(Profile::FILE_NAME)
    }

    fn layout(&self, shape: Shape) -> Option<&LayoutRules> {
        self.profile.layouts.iter().find(|layout| layout.shape == shape)
    }
}

/// The layout of this shape, which is added if there is none.
pub(crate) fn layout_mut(profile: &mut Profile, shape: Shape) -> &mut LayoutRules {
    let layouts = &mut profile.layouts;
    let index = layouts.iter().position(|layout| layout.shape == shape).unwrap_or_else(|| {
        layouts.push(LayoutRules::new(shape));
        layouts.len() - 1
    });
    &mut layouts[index]
}

/// Parameters, less the caps on `smp`, which follow from rules.
pub(crate) fn without_caps<'a>(
    parameters: impl Iterator<Item = (&'static str, &'a str)>,
) -> Settings {
    let is_cap = |name| {
        Collective::ALL.into_iter().filter_map(Parameter::smp_cap).any(|cap| cap.name == name)
    };
    let mut settings = Settings::default();
    for (name, value) in parameters.filter(|it| !is_cap(it.0)) {
        settings.set(name, value).expect("a value that was set before");
    }
    settings
}

fn refuse(place: &Path, cause: &str) -> Error {
    Error::BadInput(format!("{}: {cause}; name another folder", place.display()))
}
