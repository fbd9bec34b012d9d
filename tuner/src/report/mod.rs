//! The report: one HTML file that shows a profile beside its evidence. See docs/report.md.

mod axis;
mod curves;
mod guidelines;
mod levels;
mod map;
mod page;
mod panel;
mod plot;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use collsel_profiles::{OutputKind, Profile};

use collsel_records::{Fitted, Folder, Records};

pub use guidelines::Breach;

use crate::{Criteria, Error, Result};

const OUTPUT: OutputKind = OutputKind::new("a report of collsel's", page::is_report);

/// The report's name in a tuning folder.
const FILE_NAME: &str = "report.html";

/// Writes the report on some measurement files and a profile, and returns the warnings.
///
/// `profile` is a file, or the folder that tuning wrote. Without one, the rules are fitted.
pub fn report(
    measurements: &[PathBuf],
    profile: Option<&Path>,
    output: &Path,
) -> Result<Vec<String>> {
    OUTPUT.check(output)?;
    let profile = profile.map(Profile::file);
    let profile = profile.map(Profile::load).transpose().map_err(collsel::Error::from)?;
    let records = Records::read_some(measurements)?;
    let given = |profile| Ok(Fitted { profile, warnings: records.warnings.clone() });
    let Fitted { profile, warnings } =
        profile.map_or_else(|| Fitted::of(&records, measurements, Criteria::default()), given)?;
    OUTPUT.replace(output, html(&records, &profile))?;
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
) -> Result<(Vec<String>, Vec<Breach>)> {
    let path = folder.profile_path();
    let no_report =
        |error| Error::Failed(format!("wrote {}, but no report: {error}", path.display()));
    let Some(records) = folder.records().map_err(no_report)? else { return Ok(Default::default()) };
    OUTPUT.replace(&path.with_file_name(FILE_NAME), html(&records, profile))?;
    let breaches = guidelines::breaches(&records, |launch| launch.name == folder.launch);
    Ok((records.warnings, breaches))
}

/// The whole page. It refers to nothing outside itself, and has no script.
fn html(records: &Records, profile: &Profile) -> String {
    page::page(&panel::panels(records, profile), records, profile).into_string()
}
