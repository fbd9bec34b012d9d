//! A profile together with its file, so that every complaint can name a line.

use std::path::Path;

use collsel_algorithms::{Algorithm, Collective, Shape};

use crate::read::{Reader, RuleLines};
use crate::{Error, Finding, Profile, Rule, Severity, file, yaml};

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub origin: String,
    pub text: String,
    pub profile: Profile,
    lines: RuleLines,
}

/// A rule and its place in a document.
#[derive(Clone, Copy)]
pub(crate) struct PlacedRule<'a> {
    /// `None` for the rules that serve every layout.
    pub shape: Option<Shape>,
    pub collective: Collective,
    pub rule: &'a Rule,
    pub origin: &'a str,
    pub line: usize,
}

impl Document {
    pub fn load(path: &Path) -> Result<Self, Error> {
        Self::parse(&read_text(path)?, &path.display().to_string())
    }

    /// The document, or its first error.
    pub fn parse(text: &str, origin: &str) -> Result<Self, Error> {
        let (document, findings) = Self::inspect(text, origin)?;
        match findings.into_iter().find(|finding| finding.severity == Severity::Error) {
            Some(finding) => Err(finding.problem),
            None => Ok(document),
        }
    }

    /// The sound part of the document and all its faults. `Err` if it is not YAML at all.
    pub fn inspect(text: &str, origin: &str) -> Result<(Self, Vec<Finding>), Error> {
        file::check_length(text.len(), "profile").map_err(|error| error.within(origin))?;
        let text = text.trim_start_matches('\u{feff}');
        let mut reader = Reader::default();
        let profile = reader.profile(&yaml::parse(text).map_err(|error| error.within(origin))?);
        let place = |found: Finding| Finding { problem: found.problem.within(origin), ..found };
        let document =
            Self { origin: origin.into(), text: text.into(), profile, lines: reader.lines };
        Ok((document, reader.findings.into_iter().map(place).collect()))
    }

    /// The rules that name an algorithm.
    pub fn choices(&self) -> impl Iterator<Item = PlacedRule<'_>> {
        self.rules().filter(|placed| !placed.rule.inherits())
    }

    /// Every rule; those of one collective on one layout by ascending size.
    pub fn rules(&self) -> impl Iterator<Item = PlacedRule<'_>> {
        let layouts = self.profile.layouts.iter().map(|layout| (Some(layout.shape), &layout.rules));
        layouts.chain([(None, &self.profile.rules)]).flat_map(move |(shape, all)| {
            all.iter().flat_map(move |(&collective, rules)| {
                rules.iter().map(move |rule| {
                    let line = self.lines[&(shape, collective, rule.from.0)];
                    PlacedRule { shape, collective, rule, origin: &self.origin, line }
                })
            })
        })
    }
}

impl PlacedRule<'_> {
    /// The algorithm. One of the MPI library's own, such as `openmpi.ring`, is only a warning.
    pub fn resolve(&self) -> Result<Algorithm, Finding> {
        let name = &self.rule.algorithm;
        if name.head().contains('.') {
            return Err(Finding::warning(self.fault(format!(
                "{name} is the MPI library's own algorithm, for export only; \
                 collsel leaves these sizes to the next layer"
            ))));
        }
        Algorithm::resolve(self.collective, name).map_err(|error| Finding::error(self.fault(error)))
    }

    pub fn fault(&self, message: impl std::fmt::Display) -> Error {
        Error::new(message).within(self.origin).on_line(self.line)
    }
}

/// The text of a profile's file.
pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let place = |error: Error| error.within(path.display());
    let bytes = file::read(path).map_err(|error| {
        let remedy = "check the path, or make one with `collsel tune`";
        place(Error::new(format!("cannot read the profile: {error}; {remedy}")))
    })?;
    file::check_length(bytes.len(), "profile").map_err(place)?;
    let (text, encoding, damaged) = encoding_rs::UTF_8.decode(&bytes);
    if damaged {
        let line = 1 + text.split('\u{fffd}').next().unwrap_or_default().matches('\n').count();
        let message = format!("not valid {} text; save the file as UTF-8", encoding.name());
        return Err(place(Error::new(message).on_line(line)));
    }
    Ok(text.into_owned())
}
