//! The machine that a job runs on, and the patterns that say which machines a profile is for.

use std::fmt;
use std::str::FromStr;

use wildmatch::WildMatch;

use crate::error::quote;
use crate::values::one_of;
use crate::{Error, Measured};

/// Joins the models of a job on mixed CPUs.
const MODEL_SEPARATOR: &str = " + ";

/// What a profile is matched against.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Device {
    /// The CPU model; on mixed CPUs the distinct models, sorted and joined by `" + "`.
    pub cpu: String,
    /// The network adapter.
    pub network: String,
    /// The MPI library and its version.
    pub mpi: String,
    /// What joins the nodes.
    pub class: DeviceClass,
}

/// The kinds of device that have a shipped default.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum DeviceClass {
    /// One node.
    SharedMemory,
    /// Nodes joined by TCP.
    Tcp,
    /// Nodes joined by an RDMA fabric.
    Rdma,
}

/// The devices that a profile is for. A field that is `None` matches anything.
///
/// In a pattern `*` stands for any text and `?` for one character; letter case is ignored. Nothing
/// else is special, so that every text matches itself and needs no escaping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Match {
    /// A pattern for [`Device::cpu`]. On mixed CPUs it must match every model, or be one pattern
    /// per model, joined by `" + "`.
    pub cpu: Option<String>,
    /// A pattern for [`Device::network`].
    pub network: Option<String>,
    /// A pattern for [`Device::mpi`].
    pub mpi: Option<String>,
}

impl DeviceClass {
    const ALL: [Self; 3] = [Self::SharedMemory, Self::Tcp, Self::Rdma];

    /// The spelling in flags and output.
    pub fn name(self) -> &'static str {
        match self {
            Self::SharedMemory => "shared-memory",
            Self::Tcp => "tcp",
            Self::Rdma => "rdma",
        }
    }
}

impl fmt::Display for DeviceClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for DeviceClass {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        one_of("device class", text, &Self::ALL, Self::name)
    }
}

impl Match {
    /// The patterns of a profile tuned on `device`.
    pub fn exactly(device: &Device) -> Self {
        let Device { cpu, network, mpi, .. } = device.clone();
        Self { cpu: Some(cpu), network: Some(network), mpi: Some(mpi) }
    }

    /// How `device` differs from what the profile is for, if it does.
    pub fn mismatch(&self, device: &Device) -> Option<String> {
        let found = differences(self.fields(), device, field_matches)?;
        Some(format!("it is for {found}"))
    }

    /// Greater is more specific: fields restricted, then fields without a wildcard, then literal
    /// characters.
    pub(crate) fn specificity(&self) -> (usize, usize, usize) {
        const WILDCARDS: [char; 2] = ['*', '?'];
        let patterns = || self.fields().into_iter().filter_map(|(_, pattern)| pattern);
        (
            patterns().filter(|pattern| pattern.chars().any(|c| c != '*')).count(),
            patterns().filter(|pattern| !pattern.contains(WILDCARDS)).count(),
            patterns().flat_map(str::chars).filter(|c| !WILDCARDS.contains(c)).count(),
        )
    }

    /// Whether some device is sure to match both, with neither the more specific.
    pub(crate) fn ties_with(&self, other: &Self) -> bool {
        let overlap = |((key, ours), (_, theirs))| match (ours, theirs) {
            (Some(a), Some(b)) => field_matches(key, a, b) || field_matches(key, b, a),
            _ => true,
        };
        self.specificity() == other.specificity()
            && self.fields().into_iter().zip(other.fields()).all(overlap)
    }

    /// The narrower pattern of each field. Where two exclude each other it is `later`'s, and the
    /// second value says how they differ.
    pub(crate) fn join(&self, later: &Self) -> (Self, Vec<String>) {
        let mut conflicts = Vec::new();
        let [cpu, network, mpi] = [0, 1, 2].map(|field| {
            let ((key, ours), (_, theirs)) = (self.fields()[field], later.fields()[field]);
            if let (Some(ours), Some(theirs)) = (ours, theirs) {
                if field_matches(key, theirs, ours) {
                    return Some(ours.into());
                }
                if !field_matches(key, ours, theirs) {
                    conflicts.push(format!("{key} {}, not {}", quote(theirs), quote(ours)));
                }
            }
            theirs.or(ours).map(String::from)
        });
        (Self { cpu, network, mpi }, conflicts)
    }

    pub(crate) fn fields(&self) -> [(&'static str, Option<&str>); 3] {
        [("cpu", &self.cpu), ("network", &self.network), ("mpi", &self.mpi)]
            .map(|(key, pattern)| (key, pattern.as_deref()))
    }
}

impl Measured {
    /// How `device` differs from the one that was measured, if it does.
    pub(crate) fn mismatch(&self, device: &Device) -> Option<String> {
        let record = Match { cpu: self.cpu.clone(), network: None, mpi: self.mpi.clone() };
        let same = |_: &str, then: &str, now: &str| then.trim().eq_ignore_ascii_case(now);
        Some(format!("it was measured with {}", differences(record.fields(), device, same)?))
    }
}

/// Lists the fields that are given and for which `agree(key, given, actual)` is false.
fn differences(
    fields: [(&str, Option<&str>); 3],
    device: &Device,
    agree: fn(&str, &str, &str) -> bool,
) -> Option<String> {
    let pairs = fields.into_iter().zip([&device.cpu, &device.network, &device.mpi]);
    let found: Vec<_> = pairs
        .filter_map(|((key, given), actual)| {
            let given = given.filter(|given| !agree(key, given, actual))?;
            Some(format!("{key} {} (here it is {})", quote(given), quote(actual)))
        })
        .collect();
    (!found.is_empty()).then(|| found.join(" and "))
}

fn field_matches(key: &str, pattern: &str, actual: &str) -> bool {
    let matches = |pattern, text| WildMatch::new_case_insensitive(pattern).matches(text);
    if key != "cpu" {
        return matches(pattern, actual);
    }
    // A `*` must not reach across models: `AMD*` is not for a job on AMD and Intel nodes.
    let [patterns, models] = [pattern, actual].map(|text| text.split(MODEL_SEPARATOR));
    models.clone().all(|model| matches(pattern, model))
        || (patterns.clone().count() == models.clone().count()
            && patterns.zip(models).all(|(pattern, model)| matches(pattern, model)))
}
