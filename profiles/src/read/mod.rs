//! From a YAML tree to a profile, noting every fault on the way.

mod resemblance;
mod rules;

use std::collections::{BTreeMap, HashMap};

use collsel_algorithms::{Collective, Shape};

pub(crate) use resemblance::resembles_profile;

use crate::error::quote;
use crate::node::{Node, Value, unknown_key};
use crate::values::{Count, Switch};
use crate::{Error, Finding, LayoutRules, Match, Measured, Profile, Settings};

/// The line of each rule, by layout, collective and size.
pub(crate) type RuleLines = BTreeMap<(Option<Shape>, Collective, usize), usize>;

/// MPI counts ranks in a C `int`.
const MAX_RANKS: usize = i32::MAX as usize;

const TOP_KEYS: &[&str] =
    &["version", "device", "match", "measured", "parameters", "rules", "layouts"];

#[derive(Default)]
pub(crate) struct Reader {
    pub findings: Vec<Finding>,
    pub lines: RuleLines,
}

impl Reader {
    /// Whatever of the profile is sound.
    pub fn profile(&mut self, root: &Node) -> Profile {
        let mut profile = Profile::default();
        if self.keep(check_version(root)).is_none() {
            return profile;
        }
        self.entries(root, "a profile", |reader, key, node| {
            match key {
                "version" => {}
                "device" => profile.device = node.text(key)?.to_owned(),
                "match" => profile.matches = reader.matches(node),
                "measured" => profile.measured = reader.measured(node),
                "parameters" => profile.parameters = reader.settings(node),
                "rules" => reader.entries(node, "`rules`", |reader, key, node| {
                    let collective = key.parse().map_err(Error::new)?;
                    reader.rules(None, collective, node, &mut profile.rules)
                }),
                "layouts" => profile.layouts = reader.layouts(node.list(key)?),
                _ => return Err(unknown_key(key, TOP_KEYS)),
            }
            Ok(())
        });
        profile
    }

    fn matches(&mut self, node: &Node) -> Match {
        let mut matches = Match::default();
        self.entries(node, "`match`", |_, key, node| {
            let field = match key {
                "cpu" => &mut matches.cpu,
                "network" => &mut matches.network,
                "mpi" => &mut matches.mpi,
                _ => return Err(unknown_key(key, &["cpu", "network", "mpi"])),
            };
            *field = Some(node.text(key)?.to_owned());
            Ok(())
        });
        matches
    }

    fn measured(&mut self, node: &Node) -> Measured {
        const KEYS: &[&str] =
            &["date", "command", "binding", "cpu", "mpi", "native", "oversubscribed"];
        let mut measured = Measured::default();
        self.entries(node, "`measured`", |_, key, node| {
            let field = match key {
                "date" => &mut measured.date,
                "command" => &mut measured.command,
                "binding" => &mut measured.binding,
                "cpu" => &mut measured.cpu,
                "mpi" => &mut measured.mpi,
                "native" => &mut measured.native,
                "oversubscribed" => {
                    measured.oversubscribed = node.value_of(key, Switch)?;
                    return Ok(());
                }
                _ => return Err(unknown_key(key, KEYS)),
            };
            *field = Some(node.text(key)?.to_owned());
            Ok(())
        });
        measured
    }

    fn settings(&mut self, node: &Node) -> Settings {
        let mut settings = Settings::default();
        self.entries(node, "`parameters`", |_, key, node| settings.set(key, node.text(key)?));
        settings
    }

    fn layouts(&mut self, nodes: &[Node]) -> Vec<LayoutRules> {
        let mut first_lines = HashMap::new();
        let mut layouts = Vec::new();
        for node in nodes {
            let Some(layout) = self.layout(node) else { continue };
            match first_lines.insert(layout.shape, node.line) {
                Some(first) => {
                    self.error(node, repeated(format!("layout {}", layout.shape), first))
                }
                None => layouts.push(layout),
            }
        }
        layouts
    }

    fn layout(&mut self, node: &Node) -> Option<LayoutRules> {
        let mut keys = vec!["nodes", "ranks_per_node", "parameters"];
        keys.extend(Collective::ALL.map(Collective::name));
        let count =
            |key| node.required("a layout", key, &keys)?.value_of(key, Count(1..=MAX_RANKS));
        let nodes = self.keep(count("nodes"))?;
        let ranks_per_node = self.keep(count("ranks_per_node"))?;
        let mut layout = LayoutRules::new(Shape { nodes, ranks_per_node });
        self.entries(node, "a layout", |reader, key, node| {
            match (key, key.parse()) {
                ("nodes" | "ranks_per_node", _) => {}
                ("parameters", _) => layout.parameters = reader.settings(node),
                (_, Ok(collective)) => {
                    reader.rules(Some(layout.shape), collective, node, &mut layout.rules)?;
                }
                (_, Err(_)) => return Err(unknown_key(key, &keys)),
            }
            Ok(())
        });
        Some(layout)
    }

    /// Visits each key of a mapping once, and records what `visit` refuses on that key's line.
    fn entries(
        &mut self,
        node: &Node,
        what: &str,
        mut visit: impl FnMut(&mut Self, &str, &Node) -> Result<(), Error>,
    ) {
        let mut first_lines = HashMap::new();
        for (key, node) in self.keep(node.map(what)).unwrap_or_default() {
            match first_lines.insert(key, node.line) {
                Some(first) => self.error(node, repeated(format!("key {}", quote(key)), first)),
                None => {
                    let outcome = visit(self, key, node);
                    self.keep(outcome.map_err(|error| error.on_line(node.line)));
                }
            }
        }
    }

    fn keep<T>(&mut self, outcome: Result<T, Error>) -> Option<T> {
        outcome.map_err(|error| self.findings.push(Finding::error(error))).ok()
    }

    fn error(&mut self, node: &Node, message: String) {
        self.findings.push(Finding::error(node.fault(message)));
    }

    fn warn(&mut self, line: usize, message: String) {
        self.findings.push(Finding::warning(Error::new(message).on_line(line)));
    }
}

/// Comes first, because a newer format explains every other fault.
fn check_version(root: &Node) -> Result<(), Error> {
    const CURRENT: usize = Profile::VERSION;
    let remedy = format!(
        "a profile begins with `version: {CURRENT}`; `collsel tune` and `collsel import` write one"
    );
    let version = match &root.value {
        Value::Empty => return Err(Error::new(format!("the file is empty; {remedy}"))),
        _ => root.get("version").ok_or_else(|| root.fault(format!("no version; {remedy}")))?,
    };
    let text = version.text("version")?;
    match text.parse() {
        Ok(CURRENT) => Ok(()),
        Ok(newer) if newer > CURRENT => Err(version.fault(format!(
            "version {newer} is newer than this collsel, which reads version {CURRENT}; \
             upgrade collsel or tune again"
        ))),
        _ => Err(version.fault(format!("version cannot be {}; write {CURRENT}", quote(text)))),
    }
}

fn repeated(what: String, first_line: usize) -> String {
    format!("{what} is already on line {first_line}; keep one of them")
}
