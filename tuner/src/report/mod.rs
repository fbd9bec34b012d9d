//! The report: one HTML file that shows a profile beside its evidence. See docs/report.md.

mod axis;
mod curves;
mod drift;
mod frame;
mod guidelines;
mod levels;
mod map;
mod page;
mod panel;
mod plot;
mod program;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use collsel_profiles::{OutputKind, Profile};

use collsel_records::{
    FileKind, Fitted, Folder, MEASUREMENTS, Records, read_comparison, read_trace,
};

pub use drift::{DRIFT_OUTPUT, drift_page};
pub use guidelines::Breach;
use page::Section;
pub(crate) use program::Program;

use crate::{Criteria, Error, Result};

const OUTPUT: OutputKind = OutputKind::new("a report of collsel's", page::is_report);

/// The report's name in a tuning folder.
const FILE_NAME: &str = "report.html";

/// Writes the report on some measurement files, traces and comparisons and a profile, and returns the warnings.
///
/// `profile` is a file, or the folder that tuning wrote. Without one, the rules are fitted.
pub fn report(files: &[PathBuf], profile: Option<&Path>, output: &Path) -> Result<Vec<String>> {
    OUTPUT.check(output)?;
    let profile = profile.map(Profile::file);
    let profile = profile.map(Profile::load).transpose().map_err(collsel::Error::from)?;
    let (mut measurements, mut program) = (Vec::new(), Program::default());
    for file in files {
        match FileKind::of(file) {
            _ if file.is_dir() => measurements.push(file.join(MEASUREMENTS)),
            FileKind::Measurements => measurements.push(file.clone()),
            FileKind::Trace => program.traced.extend(read_trace(file)?),
            FileKind::Comparison => {
                program.compared.push((file.display().to_string(), read_comparison(file)?))
            }
        }
    }
    let is_of_a_program = program.is_known();
    let records = if is_of_a_program {
        Records::read(&measurements)?
    } else {
        Records::read_some(&measurements)?
    };
    let (mut warnings, mut sections) = (records.warnings.clone(), Vec::new());
    for (device, records) in records.by_device()? {
        let has_rivals = || records.visits().any(|visit| visit.series.len() > 1);
        let profile = match &profile {
            None if has_rivals() => {
                let fitted = Fitted::of(&records, &measurements, Criteria::default())?;
                warnings.extend(fitted.warnings);
                fitted.profile
            }
            profile => profile.clone().unwrap_or_default(),
        };
        sections.push(Section { device, records, profile });
    }
    let fitted = || sections.last().map(|it| it.profile.clone()).unwrap_or_default();
    let profile = profile.unwrap_or_else(fitted);
    OUTPUT.replace(output, page::page(sections, &records, &profile, &program).into_string())?;
    Ok(warnings)
}

/// Refuses a tuning folder whose report could not be replaced.
pub(crate) fn check_beside(folder: &Folder) -> Result<()> {
    Ok(OUTPUT.check(&folder.profile_path().with_file_name(FILE_NAME)).map(drop)?)
}

/// Replaces a folder's report with one of `profile` and all its samples, if it has any. Gives the
/// warnings about them, and the guidelines that the library breaks in this launch.
pub(crate) fn write_beside(
    folder: &Folder,
    profile: &Profile,
    program: &Program,
) -> Result<(Vec<String>, Vec<Breach>)> {
    let path = folder.profile_path();
    let no_report =
        |error| Error::Failed(format!("wrote {}, but no report: {error}", path.display()));
    let Some(records) = folder.records().map_err(no_report)? else { return Ok(Default::default()) };
    OUTPUT.replace(&path.with_file_name(FILE_NAME), html(&records, profile, program)?)?;
    let breaches = guidelines::breaches(&records, |launch| launch.name == folder.launch);
    Ok((records.warnings, breaches))
}

/// The page on one profile.
fn html(records: &Records, profile: &Profile, program: &Program) -> Result<String> {
    let section = |(device, records)| Section { device, records, profile: profile.clone() };
    let sections = records.by_device()?.into_iter().map(section).collect();
    Ok(page::page(sections, records, profile, program).into_string())
}
