//! The report: one HTML file that shows a profile beside its evidence. See docs/report.md.

mod axis;
mod curves;
mod levels;
mod map;
mod page;
mod panel;
mod plot;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use collsel_profiles::{OutputKind, Profile};

use crate::Result;
use crate::fit::{Fitted, fit, read_samples};
use crate::records::Records;

pub(crate) const OUTPUT: OutputKind = OutputKind::new("a report of collsel's", page::is_report);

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
    let records = read_samples(measurements)?;
    let given = |profile| Ok(Fitted { profile, warnings: records.warnings.clone() });
    let Fitted { profile, warnings } =
        profile.map_or_else(|| fit(&records, measurements), given)?;
    OUTPUT.replace(output, html(&records, &profile))?;
    Ok(warnings)
}

/// The whole page. It refers to nothing outside itself, and has no script.
pub(crate) fn html(records: &Records, profile: &Profile) -> String {
    page::page(&panel::panels(records, profile), records, profile).into_string()
}
