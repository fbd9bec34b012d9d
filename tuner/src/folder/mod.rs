//! The output folder, and how a run's findings join the profile that is there.

mod measurements;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use collsel_algorithms::{Bytes, Shape};
use collsel_profiles::{Device, LayoutRules, Match, Measured, Parameter, Profile, Rule, Settings};

use crate::grid::ELEMENT_BYTES;

use crate::{Error, Finding, Result};
use measurements::Measurements;

pub(crate) const PROFILE: &str = "profile.yaml";
const MEASUREMENTS: &str = "measurements.csv";

/// From this size bandwidth decides, so the winner is trusted with all greater sizes.
const BANDWIDTH_BYTES: usize = 1 << 20;

/// A folder that a run can write to.
pub(crate) struct Folder {
    path: PathBuf,
    profile: Profile,
    /// Whether the profile was there before.
    pub is_used: bool,
    pub measurements: Measurements,
}

impl Folder {
    /// Makes sure, before any time is spent, that the results can be saved.
    pub fn open(path: &Path, device: &Device, shape: Shape, launch: &str) -> Result<Self> {
        let refuse = |place: &Path, cause: &dyn std::fmt::Display| {
            Error::BadInput(format!("{}: {cause}; name another folder with -o", place.display()))
        };
        std::fs::create_dir_all(path)
            .and_then(|()| tempfile::tempfile_in(path))
            .map_err(|error| refuse(path, &format!("cannot write into this folder: {error}")))?;

        let file = path.join(PROFILE);
        let (is_used, name) = (file.exists(), name(device));
        let mut profile = Profile { device: name.clone(), ..Profile::default() };
        if is_used {
            profile = Profile::load(&file).map_err(collsel::Error::from)?;
        }
        if let Some(mismatch) = profile.matches.mismatch(device) {
            return Err(refuse(&file, &format!("will not replace this profile: {mismatch}")));
        }
        if profile.matches == Match::default() {
            profile.matches = Match::exactly(device);
        }
        let log = path.join(MEASUREMENTS);
        let measurements = Measurements::open(&log, shape, &name, launch)
            .map_err(|error| refuse(&log, &format!("cannot add to this file: {error}")))?;
        Ok(Self { path: file, profile, is_used, measurements })
    }

    /// Refuses a profile that was made for the other purpose: the runtime cannot run the MPI
    /// library's algorithms, nor the library collsel's.
    pub fn keep_apart(&self, for_export: bool) -> Result<()> {
        let Profile { rules, layouts, measured, .. } = &self.profile;
        let rules = layouts.iter().map(|layout| &layout.rules).chain([rules]);
        let mut heads =
            rules.flat_map(|rules| rules.values().flatten()).map(|r| r.algorithm.head());
        // Where every rule says `native`, only the record of the run tells.
        let is_for_export = match heads.find(|&head| head != "native") {
            Some(head) => head.contains('.'),
            None => measured.command.as_ref().is_some_and(|line| line.contains(" --for-export")),
        };
        if !self.is_used || is_for_export == for_export {
            return Ok(());
        }
        let conflict = match for_export {
            true => "is for collsel's runtime, which cannot run the MPI library's algorithms",
            false => "is for `collsel export`, which cannot export collsel's algorithms",
        };
        let file = self.path.display();
        Err(Error::BadInput(format!(
            "{file}: this profile {conflict}; name another folder with -o"
        )))
    }

    /// Notes the parameters that the rules for `shape` are measured under.
    pub fn record(&mut self, shape: Shape, settings: &Settings) {
        let Profile { parameters, layouts, .. } = &mut self.profile;
        let own = layouts.iter_mut().filter(|layout| layout.shape == shape);
        let mut own: Vec<_> = own.map(|layout| &mut layout.parameters).collect();
        for (name, value) in settings.iter() {
            let overriding =
                own.iter_mut().map(|own| &mut **own).filter(|own| own.get(name).is_some());
            for layer in overriding.chain([&mut *parameters]) {
                layer.set(name, value).expect("a value that was set before");
            }
        }
    }

    /// Replaces the profile, in one step, with one that has the findings; returns its path.
    pub fn save(
        mut self,
        shape: Shape,
        findings: &[Finding],
        mut measured: Measured,
    ) -> Result<PathBuf> {
        let layouts = &mut self.profile.layouts;
        for finding in findings {
            if !layouts.iter().any(|layout| layout.shape == shape) {
                layouts.push(LayoutRules::new(shape));
            }
            layouts.iter_mut().filter(|l| l.shape == shape).for_each(|l| adopt(l, finding));
        }
        layouts.sort_by_key(|layout| layout.shape);
        let keeps_rules = layouts.iter().any(|layout| {
            let is_new = |collective| findings.iter().any(|f| f.collective == collective);
            layout.shape != shape || !layout.rules.keys().copied().all(is_new)
        });
        measured.oversubscribed |= keeps_rules && self.profile.measured.oversubscribed;
        self.profile.measured = measured;
        self.profile.save(&self.path).map_err(|error| Error::Failed(error.to_string()))?;
        Ok(self.path)
    }
}

/// A name for people: the CPU model and the kind of network, in letters, digits and hyphens.
fn name(device: &Device) -> String {
    let text = format!("{} {}", device.cpu.replace("(R)", "").replace("(TM)", ""), device.class);
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

fn adopt(layout: &mut LayoutRules, finding: &Finding) {
    let rules = layout.rules.entry(finding.collective).or_default();
    *rules = splice(rules, finding);
    let Some(cap) = Parameter::smp_cap(finding.collective) else { return };
    let cap_bytes = smp_cap_bytes(rules).filter(|_| layout.shape.nodes > 1).map(|b| b.to_string());
    let mut settings = Settings::default();
    let others = layout.parameters.iter().filter(|&(name, _)| name != cap.name);
    for (name, value) in others.chain(cap_bytes.as_deref().map(|bytes| (cap.name, bytes))) {
        settings.set(name, value).expect("a size, or a value that was set before");
    }
    layout.parameters = settings;
}

/// The finding's rules for the sizes that it measured. The other sizes keep their `old` rules, or
/// get the baseline.
fn splice(old: &[Rule], finding: &Finding) -> Vec<Rule> {
    let baseline =
        Rule { from: Bytes(0), algorithm: finding.baseline.name(), speedup: None, crossover: None };
    let at = |bytes| {
        let rule = old.iter().rfind(|rule| rule.from.0 <= bytes).unwrap_or(&baseline);
        Rule { from: Bytes(bytes), ..rule.clone() }
    };
    let within = |sizes: std::ops::Range<usize>| {
        old.iter().filter(move |rule| sizes.contains(&rule.from.0)).cloned()
    };
    let mut new: Vec<Rule> = (finding.winners.iter())
        .map(|w| Rule {
            from: Bytes(w.from_bytes),
            algorithm: w.algorithm.name(),
            speedup: w.speedup,
            crossover: None,
        })
        .collect();
    if finding.has_one_rule {
        new[0].from = Bytes(0);
        return new;
    }
    let mut rules = Vec::new();
    match new[0].from.0 {
        ..=ELEMENT_BYTES => new[0].from = Bytes(0),
        min_bytes => rules.extend([at(0)].into_iter().chain(within(1..min_bytes))),
    }
    rules.append(&mut new);
    let end_bytes = 2 * finding.max_bytes;
    let was_told_more = within(end_bytes..usize::MAX).next().is_some();
    if end_bytes > 0 && (finding.max_bytes < BANDWIDTH_BYTES || was_told_more) {
        rules.extend([at(end_bytes)].into_iter().chain(within(end_bytes + 1..usize::MAX)));
    }
    rules.dedup_by(|next, rule| next.algorithm == rule.algorithm);
    rules
}

/// Where the node-leader scheme stops winning, if it wins at first and never again.
fn smp_cap_bytes(rules: &[Rule]) -> Option<usize> {
    let is_smp = |rule: &Rule| rule.algorithm.head() == "smp";
    let (first, rest) = rules.split_at(rules.iter().position(|rule| !is_smp(rule))?);
    (!first.is_empty() && !rest.iter().any(is_smp)).then(|| rest[0].from.0)
}
