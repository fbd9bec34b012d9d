//! Everything that is wrong with a profile, a folder of them, or an MPI library's selection file.

use std::path::Path;

use collsel_algorithms::{Layout, Operation, Shape, Situation};

use crate::document::{Document, PlacedRule, read_text};
use crate::{Error, Finding, Severity, search, vendor};

/// Restrictions are checked on models of the layouts, up to this many ranks in one file.
const MAX_MODELLED_RANKS: usize = 1 << 20;

/// The result of [`lint`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lint {
    /// How many files were checked.
    pub files: usize,
    /// Whether the file was read as an MPI library's selection file, and not as a profile.
    pub is_rule_file: bool,
    /// By file, then by line.
    pub findings: Vec<Finding>,
}

impl Lint {
    /// How many findings have this severity.
    pub fn count(&self, severity: Severity) -> usize {
        self.findings.iter().filter(|finding| finding.severity == severity).count()
    }
}

/// Checks a profile, every profile in a folder, or a selection file of Open MPI's or MPICH's. `Err`
/// if there is nothing to check.
pub fn lint(path: impl AsRef<Path>) -> Result<Lint, Error> {
    let path = path.as_ref();
    if let Some(findings) = vendor::lint_rule_file(path) {
        return Ok(Lint { files: 1, is_rule_file: true, findings });
    }
    let mut files = search::files(path)?;
    let is_nested = files.is_empty();
    if is_nested {
        files = search::nested_files(path)?;
    }
    if files.is_empty() || !path.exists() {
        let fault = if files.is_empty() { "no .yaml file in the folder" } else { "no such file" };
        let remedy =
            "name a profile, a folder of them, or a selection file of Open MPI's or MPICH's";
        return Err(Error::new(format!("{fault}; {remedy}")).within(path.display()));
    }
    let (mut findings, mut sound) = (Vec::new(), Vec::<Document>::new());
    for file in &files {
        let origin = file.display().to_string();
        match read_text(file).and_then(|text| Document::inspect(&text, &origin)) {
            Ok((document, found)) => {
                let readable = found.iter().all(|finding| finding.severity != Severity::Error);
                findings.extend(found.into_iter().chain(check_rules(&document)));
                if readable && !(is_nested && document.profile.is_for_export() == Some(true)) {
                    let ties = |other: &&Document| {
                        other.profile.matches.ties_with(&document.profile.matches)
                    };
                    let tie = sound.iter().find(ties).map(|other| search::tie(other, &document));
                    findings.extend(tie.map(Finding::error));
                    sound.push(document);
                }
            }
            Err(error) => findings.push(Finding::error(error)),
        }
    }
    findings.sort_by_cached_key(|found| (found.problem.origin().to_owned(), found.problem.line()));
    Ok(Lint { files: files.len(), is_rule_file: false, findings })
}

fn check_rules(document: &Document) -> Vec<Finding> {
    let rules: Vec<_> = document.choices().collect();
    let mut ranks_left = MAX_MODELLED_RANKS;
    let mut model = |shape: Shape| {
        ranks_left = ranks_left.checked_sub(shape.nodes.checked_mul(shape.ranks_per_node)?)?;
        Some(Layout::uniform(shape))
    };
    let mut findings = Vec::new();
    for rules in rules.chunk_by(|a, b| a.shape == b.shape) {
        let layout = rules[0].shape.and_then(&mut model);
        findings.extend(rules.iter().filter_map(|rule| check_rule(rule, layout.as_ref()).err()));
    }
    findings
}

fn check_rule(placed: &PlacedRule, layout: Option<&Layout>) -> Result<(), Finding> {
    vendor::check_name(placed.collective, &placed.rule.algorithm)
        .map_err(|it| Finding::error(placed.fault(it)))?;
    let algorithm = placed.resolve()?;
    let Some(layout) = layout else { return Ok(()) };
    let easiest =
        Situation { layout, operation: Operation::EXACT, reproducible: false, native: true };
    algorithm.fits(&easiest).map_err(|unfit| {
        let shape = layout.shape();
        let message = format!("{algorithm} never fits layout {shape}: {unfit}; choose another");
        Finding::warning(placed.fault(message))
    })
}
