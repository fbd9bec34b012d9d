//! One profile, as plain data.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use collsel_algorithms::{Bytes, Collective, Name, Shape};

use crate::document::Document;
use crate::{Error, Match, OutputKind, Settings, read, write};

/// The content of one profile file. docs/profiles.md describes the format.
///
/// Algorithm names are well formed but not resolved: a profile may name the MPI library's own.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// A name for the device, for people.
    pub device: String,
    /// The devices that it is for.
    pub matches: Match,
    /// How it was made.
    pub measured: Measured,
    /// Parameters for every layout.
    pub parameters: Settings,
    /// Rules for every layout, which apply where the nearest layout's do not.
    pub rules: Rules,
    /// The measured layouts.
    pub layouts: Vec<LayoutRules>,
}

/// The record of a tuning run. It never affects a choice.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Measured {
    /// The day of the run.
    pub date: Option<String>,
    /// The command line.
    pub command: Option<String>,
    /// What the ranks were bound to.
    pub binding: Option<String>,
    /// The exact CPU model.
    pub cpu: Option<String>,
    /// The exact MPI version.
    pub mpi: Option<String>,
    /// The settings of the MPI library that changed what `native` ran.
    pub native: Option<String>,
    /// Ranks outnumbered cores, so the timings say little about a real job.
    pub oversubscribed: bool,
}

/// What a profile says about one layout.
#[derive(Clone, Debug, PartialEq)]
pub struct LayoutRules {
    /// Nodes, and ranks per node.
    pub shape: Shape,
    /// Parameters that override the profile's own.
    pub parameters: Settings,
    /// The rules.
    pub rules: Rules,
}

/// Each collective's rules, by ascending size.
pub type Rules = BTreeMap<Collective, Vec<Rule>>;

/// One algorithm, for the sizes from here to the next rule.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The smallest block that the rule covers.
    pub from: Bytes,
    /// What runs.
    pub algorithm: Name,
    /// The measured gain over `native`. It is written with two decimals.
    pub speedup: Option<f64>,
    /// The least and the greatest gain that the samples allow.
    pub interval: Option<[f64; 2]>,
    /// The sizes between which the true crossover from the rule before lies. It never affects a
    /// choice.
    pub crossover: Option<RangeInclusive<Bytes>>,
}

impl Profile {
    /// The version of the format that this release writes, and the newest that it reads.
    pub const VERSION: usize = 1;

    /// The largest file that is read.
    pub(crate) const MAX_BYTES: usize = 1 << 20;

    /// The greatest [ratio](Shape::ratio) at which a measured layout stands in for another.
    pub const REACH: f64 = 4.0;

    /// The name of the profile in a folder that `collsel tune` wrote.
    pub const FILE_NAME: &str = "profile.yaml";

    /// Whether its algorithms are MPI libraries' or collsel's own. `None` if it names none, or both.
    pub fn is_for_export(&self) -> Option<bool> {
        let mut each = self.named().map(|head| head.contains('.'));
        each.next().filter(|&first| each.all(|it| it == first))
    }

    /// The algorithm of each rule that names one, without its settings.
    pub fn named(&self) -> impl Iterator<Item = &str> {
        let all = self.layouts.iter().map(|it| &it.rules).chain([&self.rules]);
        let heads = all.flat_map(Rules::values).flatten().map(|rule| rule.algorithm.head());
        heads.filter(|head| !["native", Rule::INHERIT].contains(head))
    }

    /// The files that a profile may replace: other profiles, even with faults.
    pub const OUTPUT: OutputKind = OutputKind::new("a profile", read::resembles_profile);

    /// The file that `path` means: [`FILE_NAME`](Self::FILE_NAME) in a folder, or else itself.
    pub fn file(path: &Path) -> PathBuf {
        if path.is_dir() { path.join(Self::FILE_NAME) } else { path.into() }
    }

    /// Reads a file in UTF-8, or in UTF-16 with a byte-order mark.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Document::load(path.as_ref())?.profile)
    }

    /// Reads YAML text. `origin` names it in messages.
    pub fn parse(text: &str, origin: &str) -> Result<Self, Error> {
        Ok(Document::parse(text, origin)?.profile)
    }

    /// The text of the file, one rule a line.
    pub fn to_yaml(&self) -> String {
        write::Yaml(self).to_string()
    }

    /// [Replaces](OutputKind::replace) the file, and only with a profile that reads back.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (path, text) = (path.as_ref(), self.to_yaml());
        Self::parse(&text, "").map_err(|error| {
            let message = format!("cannot write the profile: {}", error.message());
            Error::new(message).within(path.display())
        })?;
        Self::OUTPUT.replace(path, text).map_err(Error::new)
    }

    /// The rule for a call: that of the nearest layout, or else one for every layout.
    pub fn rule(&self, shape: Shape, collective: Collective, bytes: Bytes) -> Option<&Rule> {
        let lists =
            self.nearest(shape).map(|layout| &layout.rules).into_iter().chain([&self.rules]);
        lists.filter_map(|rules| rules.get(&collective)).find_map(|list| Rule::at(list, bytes))
    }

    /// The measured layout that stands in for `shape`, if one is near enough.
    ///
    /// The distance is the sum of the absolute log2 ratios of nodes and of ranks per node, at most
    /// 2. One node and several never stand in for each other. Of two equally near, the larger wins.
    pub fn nearest(&self, shape: Shape) -> Option<&LayoutRules> {
        let ratio = |layout: &LayoutRules| layout.shape.ratio(shape);
        (self.layouts.iter().filter(|layout| ratio(layout) <= Self::REACH))
            .min_by(|a, b| ratio(a).total_cmp(&ratio(b)).then(b.shape.cmp(&a.shape)))
    }
}

impl Rule {
    /// The name by which a rule leaves its sizes to the next layer.
    pub const INHERIT: &str = "inherit";

    /// A rule with no record of measurements.
    pub fn new(from: Bytes, algorithm: Name) -> Self {
        Self { from, algorithm, speedup: None, interval: None, crossover: None }
    }

    /// One that leaves the sizes `from` here to the next layer.
    pub fn inheriting(from: Bytes) -> Self {
        Self::new(from, Self::INHERIT.parse().expect("a plain name"))
    }

    /// The rule of a list that covers a size, unless it inherits.
    pub fn at(list: &[Self], bytes: Bytes) -> Option<&Self> {
        list[..list.partition_point(|rule| rule.from <= bytes)].last().filter(|it| !it.inherits())
    }

    /// Whether it leaves its sizes to the next layer.
    pub fn inherits(&self) -> bool {
        self.algorithm.head() == Self::INHERIT && self.algorithm.arguments().next().is_none()
    }
}

impl LayoutRules {
    /// A layout about which nothing is said yet.
    pub fn new(shape: Shape) -> Self {
        Self { shape, parameters: Settings::default(), rules: Rules::new() }
    }
}
