//! The report: one HTML file that shows a profile beside its evidence. See docs/report.md.

mod axis;
mod levels;
mod map;
mod page;
mod panel;
mod plot;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use collsel_profiles::Profile;

use crate::records::Records;
use crate::{Error, Result};

/// Writes the report on some measurement files and a profile, and returns the warnings.
///
/// `profile` is a file, or the folder that tuning wrote.
pub fn report(measurements: &[PathBuf], profile: &Path, output: &Path) -> Result<Vec<String>> {
    let profile = if profile.is_dir() { profile.join("profile.yaml") } else { profile.into() };
    let is_output = |input: &&PathBuf| {
        input.canonicalize().is_ok_and(|input| output.canonicalize().is_ok_and(|it| it == input))
    };
    if let Some(input) = measurements.iter().chain([&profile]).find(is_output) {
        let input = input.display();
        return Err(Error::BadInput(format!("-o names the input {input}; choose another file")));
    }
    let profile = Profile::load(profile).map_err(|error| Error::BadInput(error.to_string()))?;
    let records = Records::read(measurements)?;
    if records.launches.is_empty() {
        return Err(Error::BadInput("no samples; `collsel tune` writes measurements.csv".into()));
    }
    std::fs::write(output, html(&records, &profile))
        .map_err(|source| Error::Write { path: output.into(), source })?;
    Ok(records.warnings)
}

/// The whole page. It refers to nothing outside itself, and has no script.
pub(crate) fn html(records: &Records, profile: &Profile) -> String {
    page::page(&panel::panels(records, profile), records, profile).into_string()
}
