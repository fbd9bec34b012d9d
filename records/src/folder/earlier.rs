//! What an interrupted run left in the folder.

use std::collections::BTreeMap;
use std::path::Path;

use collsel_algorithms::Shape;

use super::MEASUREMENTS;
use super::incidents::{Cause, INCIDENTS, Incident};
use crate::Candidate;
use crate::read::Records;
use crate::{Error, Observation, Result, Stage};

/// A resumed launch is named after the run's first, with this and its number added.
const RESUMED: char = '+';

/// The last run in a folder, with all its launches.
#[derive(Default)]
pub struct Earlier {
    /// The visits that rules follow from, by layout.
    pub visits: BTreeMap<Shape, Vec<Observation>>,
    /// The layout that it had got to.
    pub last_shape: Option<Shape>,
    /// Whether it had got to confirming there.
    pub was_confirming: bool,
    /// Why each candidate that may not run again is left out.
    pub culprits: Vec<Incident>,
    /// The name for the launch that goes on; `None` if there is nothing to go on with.
    pub next_launch: Option<String>,
    /// The damaged lines that were left out.
    pub warnings: Vec<String>,
}

impl Earlier {
    /// Refuses a run that was not made on `device`.
    pub(super) fn read(folder: &Path, device: &str) -> Result<Self> {
        let (path, mut warnings) = (folder.join(MEASUREMENTS), Vec::new());
        let incidents = Incident::read_all(&folder.join(INCIDENTS), &mut warnings)?;
        let records =
            has_rows(&path).then(|| Records::read(std::slice::from_ref(&path))).transpose()?;
        warnings.extend(records.iter().flat_map(|records| records.warnings.clone()));
        let launches = records.iter().flat_map(|records| &records.launches);
        let names = launches.clone().map(|launch| &launch.name);
        let names: Vec<&String> = names.chain(incidents.iter().map(|it| &it.launch)).collect();
        // Names begin with the time.
        let Some(run) = names.iter().map(|name| run_of(name)).max() else {
            return Ok(Self { warnings, ..Self::default() });
        };
        let own = launches.filter(|launch| run_of(&launch.name) == run);
        if let Some(other) = own.flat_map(|launch| &launch.device).find(|&other| other != device) {
            return Err(Error::BadInput(format!(
                "--resume: {} was measured on {other}, and this is {device}; resume where the run \
                 began, or name another folder with -o",
                path.display()
            )));
        }
        let number = |name: &&String| name.strip_prefix(run)?.strip_prefix(RESUMED)?.parse().ok();
        let number: u32 = names.iter().filter_map(number).max().unwrap_or(0);
        let next_launch = Some(format!("{run}{RESUMED}{}", number.saturating_add(1)));
        let mut earlier = Self { next_launch, warnings, ..Self::default() };
        records.iter().for_each(|records| earlier.replay(records, run));
        let own: Vec<_> = incidents.iter().filter(|it| run_of(&it.launch) == run).collect();
        earlier.culprits =
            own.iter().filter(|it| earlier.blames(it, &own)).map(|&it| it.clone()).collect();
        earlier.culprits.dedup_by(|a, b| is_same_candidate(a, b));
        Ok(earlier)
    }

    fn replay(&mut self, records: &Records, run: &str) {
        for visit in records.visits().filter(|it| run_of(&records.launches[it.launch].name) == run)
        {
            self.was_confirming = visit.stage == Some(Stage::Confirming);
            if let Some(Stage::Racing | Stage::Bisecting) = visit.stage {
                let (shape, collective) = (visit.shape, visit.cell.collective);
                let visit =
                    visit.observation(|name| Candidate::named(collective, &records.names[name]));
                self.visits.entry(shape).or_default().push(visit);
                self.last_shape = Some(shape);
            }
        }
    }

    /// A batch system kills whoever happens to run. So `native`, and a candidate that has run
    /// before, have the benefit of the doubt, once.
    fn blames(&self, incident: &Incident, all: &[&Incident]) -> bool {
        let candidate = Candidate::named(incident.cell.collective, &incident.algorithm);
        let mut visits = self.visits.values().flatten();
        incident.cause != Cause::Died
            || !(candidate.is_native()
                || visits.any(|visit| visit.series.iter().any(|it| it.0 == candidate)))
            || all.iter().filter(|other| is_same_candidate(other, incident)).count() > 1
    }
}

fn is_same_candidate(a: &Incident, b: &Incident) -> bool {
    (a.cell.collective, &a.algorithm) == (b.cell.collective, &b.algorithm)
}

fn run_of(launch: &str) -> &str {
    launch.split_once(RESUMED).map_or(launch, |(run, _)| run)
}

/// Whether the file holds more than its header.
pub(super) fn has_rows(path: &Path) -> bool {
    use std::io::BufRead;
    let lines = std::fs::File::open(path).map(|file| std::io::BufReader::new(file).lines());
    lines.is_ok_and(|lines| lines.take(2).count() == 2)
}
