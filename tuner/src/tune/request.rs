//! What the user asks of a tuning run.

use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use collsel_algorithms::{Collective, Shape};
use collsel_profiles::vendor::Assumption;
use collsel_profiles::{Parameter, Settings};
use jiff::SignedDuration;

use crate::{Criteria, Error, Exclusions, Result, Sizes};

/// What to tune.
#[derive(Clone, Debug)]
pub struct Tune {
    /// The collectives; all of them if empty.
    pub collectives: Vec<Collective>,
    /// The sizes; by default the standard ones, or the workload's.
    pub sizes: Option<Sizes>,
    /// The layouts; if empty, the job's and some smaller ones, or the workload's.
    pub layouts: Vec<Shape>,
    /// `COLLSEL_TRACE` files, whose calls are measured instead of a grid.
    pub workload: Vec<PathBuf>,
    /// What is never run.
    pub exclusions: Exclusions,
    /// The most memory for one rank's calls; by default, a share of the node's.
    pub memory_bytes: Option<usize>,
    /// Whose algorithms are raced.
    pub purpose: Purpose,
    /// Whether to time every candidate at sizes in steps of 2x, instead of searching.
    pub is_exhaustive: bool,
    /// What is asked of the evidence.
    pub criteria: Criteria,
    /// The time for everything, set-up and writing included.
    pub budget: Budget,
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
    /// MPI under [`Purpose::export_environment`].
    Export {
        /// An algorithm that is safe only under some other assumption is left out.
        assumed: Vec<Assumption>,
    },
}

/// A length of time, written like `45`, `45s`, `2min` or `1h30m`; at most a day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Budget(pub Duration);

impl Purpose {
    /// The variables to set before MPI starts, without which it could not be made to switch algorithms.
    pub fn export_environment() -> impl Iterator<Item = (&'static str, &'static str)> {
        let name = collsel_profiles::vendor::UCC_VARIABLE;
        let is_free = std::env::var_os(name).is_none_or(|value| value.is_empty());
        let ucc = is_free.then_some((name, crate::vendor::UCC_MARKER));
        [("OMPI_MCA_coll_tuned_use_dynamic_rules", "1")].into_iter().chain(ucc)
    }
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

/// The parameters that the variables set. An empty variable counts as unset.
pub(super) fn read_settings(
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
