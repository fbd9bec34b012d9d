//! A tuning run, from the output folder to the saved profile.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, Instant};

use collsel::mpi::topology::SimpleCommunicator;
use collsel::{Communicator, Options};
use collsel_algorithms::Collective;
use collsel_profiles::vendor::Assumption;
use collsel_profiles::{Measured, Parameter, Settings};
use jiff::{SignedDuration, Timestamp};

use crate::folder::{Folder, PROFILE};
use crate::search::{Course, OwnCourse, search};
use crate::vendor::{Switchboard, VendorCourse};
use crate::{Cell, Error, Outcome, Result, Sizes, Stage, collectives, ranks};

/// What to tune.
#[derive(Clone, Debug)]
pub struct Tune {
    /// The collectives; all of them if empty.
    pub collectives: Vec<Collective>,
    /// The sizes.
    pub sizes: Sizes,
    /// Whose algorithms are raced.
    pub purpose: Purpose,
    /// When the budget began to run.
    pub started: Instant,
    /// The time for everything, set-up and writing included.
    pub budget: Budget,
    /// Where rank 0 writes profile.yaml and measurements.csv.
    pub folder: PathBuf,
    /// The command line, for the profile's record.
    pub command: String,
}

/// What a profile is made for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// collsel's runtime: its algorithms are raced.
    Runtime {
        /// Whether to set the parameter `reproducible`, whatever the environment says.
        reproducible: bool,
    },
    /// `collsel export`: the MPI library's algorithms are raced. The process must have started
    /// MPI under [`Purpose::EXPORT_ENVIRONMENT`].
    Export {
        /// An algorithm that is safe only under some other assumption is left out.
        assumed: Vec<Assumption>,
    },
}

/// A length of time, written like `45`, `45s`, `2min` or `1h30m`; at most a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget(pub Duration);

/// A run that is ready to start.
pub struct Tuning<'a> {
    request: Tune,
    grids: Vec<Vec<Cell>>,
    skipped: Vec<Cell>,
    world: &'a SimpleCommunicator,
    control: Communicator,
    subject: Communicator,
    /// For export.
    vendor: Option<(Switchboard, VendorCourse)>,
    left_out: Vec<(Collective, String)>,
    /// On rank 0.
    folder: Option<Folder>,
}

/// A finished run.
#[derive(Clone, Debug)]
pub struct Tuned {
    /// What it found.
    pub outcome: Outcome,
    /// The profile that it wrote.
    pub profile: PathBuf,
}

impl Purpose {
    /// The variable without which Open MPI ignores a forced algorithm. It is read at MPI's start.
    pub const EXPORT_ENVIRONMENT: (&str, &str) = ("OMPI_MCA_coll_tuned_use_dynamic_rules", "1");
}

impl FromStr for Budget {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const MAX: Duration = Duration::from_secs(24 * 3600);
        let text = text.trim().to_lowercase();
        let time = text.parse().or_else(|_| format!("{text}s").parse::<SignedDuration>());
        let time = time.ok().and_then(|time| Duration::try_from(time).ok());
        time.filter(|time| !time.is_zero() && *time <= MAX).map(Self).ok_or_else(|| {
            Error::BadInput("expected a time above 0 and up to 24h, such as 45s or 2min".into())
        })
    }
}

impl<'a> Tuning<'a> {
    /// Checks the request and the folder. Collective; every rank gets the same error.
    ///
    /// The rules are measured under the parameters that they will be loaded with: those of the
    /// folder's profile, which takes over the ones that rank 0's `COLLSEL_*` variables set. The MPI
    /// library's algorithms have no such parameters.
    pub fn prepare(world: &'a SimpleCommunicator, request: Tune) -> Result<Self> {
        let control = ranks::control(world, "tune")?;
        let mut collectives = collectives(&request.collectives);
        let (mut vendor, mut left_out) = (None, Vec::new());
        if let Purpose::Export { assumed } = &request.purpose {
            let switchboard = Switchboard::open(&control)?;
            let course = switchboard.course(&control, assumed);
            left_out = leave_out(&mut collectives, |collective| {
                (course.why_empty(&request.sizes.cells(collective)))
                    .or_else(|| switchboard.why_stuck(&control, collective))
            })?;
            vendor = Some((switchboard, course));
        }
        let (grids, skipped) = ranks::Room::agree(&control)?.grids(&collectives, request.sizes)?;
        let (mut folder, mut settings) = (None, Settings::default());
        let existing = ranks::share(&control, || {
            if let Purpose::Runtime { reproducible } = request.purpose {
                settings = read_settings(|name| std::env::var(name).ok(), reproducible)?;
            }
            let (device, shape) = (&control.machine().device, control.layout().shape());
            let launch = format!("{:.3}", Timestamp::now());
            let opened = folder.insert(Folder::open(&request.folder, device, shape, &launch)?);
            opened.keep_apart(vendor.is_some())?;
            opened.record(shape, &settings);
            Ok(if opened.is_used && vendor.is_none() { PROFILE.to_owned() } else { String::new() })
        })?;
        let set = |options: Options, (name, value)| options.parameter(name, value);
        let mut options = settings.iter().fold(Options::new().ignore_environment(), set);
        if !existing.is_empty() {
            options = options.profile(request.folder.join(existing));
        }
        let subject = Communicator::with_options(world, options)?;
        Ok(Self { request, grids, skipped, world, control, subject, vendor, left_out, folder })
    }

    /// The ranks that are being tuned.
    pub fn communicator(&self) -> &Communicator {
        &self.subject
    }

    /// The collectives in which the MPI library offers nothing to race, each with the reason.
    pub fn left_out(&self) -> &[(Collective, String)] {
        &self.left_out
    }

    /// Searches, and saves the profile. Collective; only rank 0 hears of progress, after each
    /// visit to a cell, and only it gets the result.
    pub fn run(self, mut progress: impl FnMut(Stage, Cell)) -> Result<Option<Tuned>> {
        let Self { request, grids, skipped, world, control, subject, vendor, folder, .. } = self;
        let (switchboard, vendor) = vendor.unzip();
        ranks::lead(world, &control, &subject, switchboard.as_ref(), request.started, |timer| {
            let mut folder = folder.expect("rank 0 opened the folder");
            let (machine, layout) = (subject.machine(), subject.layout());
            let own = OwnCourse {
                layout: layout.clone(),
                parameters: subject.parameters().clone(),
                class: machine.device.class,
                shared_memory: machine.shared_memory && layout.shape().ranks_per_node > 1,
                single_copy: machine.single_copy,
            };
            let course: &dyn Course = vendor.as_ref().map_or(&own, |vendor| vendor);
            let outcome =
                search(timer, course, &grids, request.budget.0, &mut |stage, visit, samples| {
                    progress(stage, visit.cell);
                    folder.measurements.record(stage, visit, samples)
                })?;
            let measured = Measured {
                date: Some(Timestamp::now().strftime("%F").to_string()),
                command: Some(request.command),
                binding: Some(machine.binding.clone()),
                cpu: Some(machine.device.cpu.clone()),
                mpi: Some(machine.device.mpi.clone()),
                oversubscribed: machine.oversubscribed,
            };
            let profile = folder.save(layout.shape(), &outcome.findings, measured)?;
            Ok(Tuned { outcome: Outcome { skipped, ..outcome }, profile })
        })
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

/// The parameters that the variables set. An empty variable counts as unset.
fn read_settings(
    variable: impl Fn(&str) -> Option<String>,
    reproducible: bool,
) -> Result<Settings> {
    let mut settings = Settings::default();
    for parameter in Parameter::ALL {
        let name = parameter.variable();
        if let Some(value) = variable(&name).filter(|value| !value.trim().is_empty()) {
            let refuse = |error| Error::BadInput(format!("{name}: {error}"));
            settings.set(parameter.name, &value).map_err(refuse)?;
        }
    }
    if reproducible {
        settings.set("reproducible", "true").map_err(collsel::Error::from)?;
    }
    Ok(settings)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn variables_and_the_flag_set_parameters() {
        let read = |value: &str| {
            read_settings(|name| (name == "COLLSEL_PACKET_BYTES").then(|| value.into()), true)
        };
        let set: Vec<_> = read("8k").unwrap().iter().map(|(n, v)| format!("{n} {v}")).collect();
        assert_eq!(set, ["packet_bytes 8KiB", "reproducible true"]);
        assert_eq!(read(" ").unwrap().get("packet_bytes"), None);
        assert!(read("big").unwrap_err().to_string().starts_with("COLLSEL_PACKET_BYTES: "));
    }

    #[test]
    fn budgets_are_read_as_people_type_them() {
        let seconds = |text: &str| text.parse().ok().map(|Budget(time)| time.as_secs_f64());
        for (text, expected) in [("45", 45.0), ("0.5 S", 0.5), ("2min", 120.0), ("1h30m", 5400.0)] {
            assert_eq!(seconds(text), Some(expected), "{text}");
        }
        assert_eq!(["", "0", "-3s", "soon", "25h"].map(seconds), [None; 5]);
    }
}
