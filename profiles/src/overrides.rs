//! The two layers that are not files: the program's own settings, and the environment.

use std::collections::BTreeMap;
use std::path::PathBuf;

use collsel_algorithms::{Algorithm, Collective};

use crate::{Error, Parameter, Settings};

const PREFIX: &str = "COLLSEL_";
pub(crate) const PROFILE_VARIABLE: &str = "COLLSEL_PROFILE";
/// What the preload library reads itself, since these act even where no profile can be read.
const PRELOAD_SWITCHES: [&str; 6] =
    ["COMPARE", "DISABLE", "SITE", "SUMMARY", "RUN", "START_TIMEOUT"];
const LEARN_VARIABLE: &str = "COLLSEL_LEARN";
const TRACE_VARIABLE: &str = "COLLSEL_TRACE";

/// What is done with a program's own calls, beside making them.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Experiment {
    /// Algorithms are raced on them, and this folder keeps the results.
    Learn(String),
    /// collsel and the MPI library take turns at them, and this file gets the times.
    Compare(String),
}

/// The code layer: what the program itself insists on.
///
/// ```
/// let overrides = collsel_profiles::Overrides::default()
///     .profile("tuned/profile.yaml")
///     .set("max_smp_bcast_bytes", "64KiB")?;
/// # Ok::<(), collsel_profiles::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    pub(crate) profile: Option<PathBuf>,
    pub(crate) device: Option<String>,
    pub(crate) experiment: Option<Experiment>,
    pub(crate) demands: Demands,
    /// The only variables that are read, if not all are.
    variables: Option<&'static [&'static str]>,
}

impl Overrides {
    /// Takes the profile from this file, folder or search path instead of `COLLSEL_PROFILE`.
    #[must_use]
    pub fn profile(self, path: impl Into<PathBuf>) -> Self {
        Self { profile: Some(path.into()), ..self }
    }

    /// Takes the first profile whose `device` is `name`, whatever it matches.
    #[must_use]
    pub fn device(self, name: impl Into<String>) -> Self {
        Self { device: Some(name.into()), ..self }
    }

    /// Makes an experiment, whatever `COLLSEL_LEARN` says.
    #[must_use]
    pub fn experiment(self, experiment: Experiment) -> Self {
        Self { experiment: Some(experiment), ..self }
    }

    /// Sets a parameter from text such as `64KiB`.
    pub fn set(mut self, name: &str, value: &str) -> Result<Self, Error> {
        self.demands.settings.set(name, value)?;
        Ok(self)
    }

    /// Forces an algorithm for its collective, at every size.
    #[must_use]
    pub fn force(mut self, algorithm: Algorithm) -> Self {
        self.demands.forced.insert(algorithm.collective(), algorithm);
        self
    }

    /// Reads no `COLLSEL_*` variable.
    #[must_use]
    pub fn ignore_environment(self) -> Self {
        Self { variables: Some(&[]), ..self }
    }

    /// Reads no variable but `COLLSEL_TRACE`.
    #[must_use]
    pub fn only_trace(self) -> Self {
        Self { variables: Some(&[TRACE_VARIABLE]), ..self }
    }

    pub(crate) fn reads(&self, variable: &str) -> bool {
        self.variables.is_none_or(|names| names.contains(&variable))
    }
}

/// Parameters and forced algorithms.
#[derive(Clone, Debug, Default)]
pub(crate) struct Demands {
    pub settings: Settings,
    pub forced: BTreeMap<Collective, Algorithm>,
}

impl Demands {
    /// Sets the collective or the parameter called `name`.
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), Error> {
        let Ok(collective) = name.parse() else { return self.settings.set(name, value) };
        self.forced.insert(collective, Algorithm::parse(collective, value).map_err(Error::new)?);
        Ok(())
    }

    /// What to [`set`](Self::set) to get the same again.
    pub fn pairs(&self) -> Vec<(String, String)> {
        let settings = self.settings.iter().map(|(name, value)| (name.into(), value.into()));
        settings
            .chain(self.forced.iter().map(|(c, forced)| (c.to_string(), forced.to_string())))
            .collect()
    }
}

/// What the `COLLSEL_*` variables say.
#[derive(Default)]
pub(crate) struct Environment {
    pub profile: Option<String>,
    pub trace: Option<String>,
    pub learn: Option<String>,
    pub demands: Demands,
    pub warnings: Vec<String>,
}

impl Environment {
    /// An empty variable counts as unset.
    pub fn read(variables: impl IntoIterator<Item = (String, String)>) -> Result<Self, Error> {
        let names = Collective::ALL.map(Collective::name).into_iter();
        let names = names.chain(Parameter::ALL.iter().map(|parameter| parameter.name));
        let known: BTreeMap<_, _> = names.map(|name| (variable(name), name)).collect();
        let mut environment = Self::default();
        for (key, value) in variables.into_iter().collect::<BTreeMap<_, _>>() {
            let upper = key.to_ascii_uppercase();
            let Some(rest) = upper.strip_prefix(PREFIX) else { continue };
            if rest.starts_with("TEST_")
                || PRELOAD_SWITCHES.contains(&rest)
                || value.trim().is_empty()
            {
                continue;
            }
            match (key.as_str(), known.get(&key)) {
                (PROFILE_VARIABLE, _) => environment.profile = Some(value),
                (LEARN_VARIABLE, _) => environment.learn = Some(value),
                (TRACE_VARIABLE, _) => environment.trace = Some(value),
                (_, Some(name)) => {
                    environment.demands.set(name, &value).map_err(|error| error.within(&key))?;
                }
                (_, None) => {
                    let all = known.keys().map(String::as_str).chain([
                        PROFILE_VARIABLE,
                        TRACE_VARIABLE,
                        LEARN_VARIABLE,
                    ]);
                    let nearest =
                        collsel_algorithms::suggest(rest, all.map(|k| &k[PREFIX.len()..]));
                    let remedy = match nearest {
                        Some(nearest) => format!("did you mean {PREFIX}{nearest}?"),
                        None => "`collsel params` lists the parameters".into(),
                    };
                    environment.warnings.push(format!("ignoring unknown variable {key}; {remedy}"));
                }
            }
        }
        Ok(environment)
    }
}

/// The variable for a collective or a parameter.
pub(crate) fn variable(name: &str) -> String {
    format!("{PREFIX}{}", name.to_ascii_uppercase())
}
