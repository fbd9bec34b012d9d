//! Reads the rules of one collective.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use collsel_algorithms::{Bytes, Collective, Shape};

use super::{Reader, repeated};
use crate::error::quote;
use crate::node::{Node, Value, unknown_key};
use crate::{Error, Rule, Rules};

impl Reader {
    /// Adds the sound rules of `node` to `all`, by ascending size.
    pub(super) fn rules(
        &mut self,
        shape: Option<Shape>,
        collective: Collective,
        node: &Node,
        all: &mut Rules,
    ) -> Result<(), Error> {
        let nodes = match node.value {
            Value::Text(_) | Value::Misquoted => std::slice::from_ref(node),
            _ => node.list(collective.name())?,
        };
        let (mut rules, mut sizes) = (Vec::<Rule>::new(), HashSet::new());
        for node in nodes {
            let Some(rule) = self.rule(node) else { continue };
            let (from, key) = (rule.from, (shape, collective, rule.from.0));
            if !sizes.insert(from.0) {
                let what = format!("the {collective} rule from {from}");
                self.error(node, repeated(what, self.lines[&key]));
                continue;
            }
            if collective == Collective::Barrier && from.0 > 0 {
                let remedy = "it moves no data; keep one rule, from 0";
                self.error(node, format!("{collective} cannot switch at {from}: {remedy}"));
            }
            if let Some(last) = rules.last().map(|last| last.from).filter(|last| last.0 > from.0) {
                let fault = format!("the rule from {from} follows the one from {last}");
                self.warn(node.line, format!("{fault}; rules apply by size, so sort them"));
            }
            self.lines.insert(key, node.line);
            rules.push(rule);
        }
        rules.sort_by_key(|rule| rule.from.0);
        let Some(from) = rules.first().map(|rule| rule.from) else { return Ok(()) };
        if from.0 > 0 && rules.len() == nodes.len() {
            let fault = format!("{collective} below {from} is left to the next layer");
            self.warn(self.lines[&(shape, collective, from.0)], fault + "; add a rule from 0");
        }
        all.insert(collective, rules);
        Ok(())
    }

    /// `{from: 4KiB, algorithm: ring}`, or just `ring` for a rule from 0.
    fn rule(&mut self, node: &Node) -> Option<Rule> {
        const KEYS: &[&str] = &["from", "algorithm", "speedup", "interval", "crossover"];
        let name = |node: &Node| {
            node.text("algorithm")?.parse().map_err(|error| Error::new(error).on_line(node.line))
        };
        if let Value::Text(_) | Value::Misquoted = node.value {
            let algorithm = self.keep(name(node))?;
            return Some(Rule::new(Bytes(0), algorithm));
        }
        self.keep(check_commas(node))?;
        let (mut from, mut speedup, mut interval, mut crossover) = (Bytes(0), None, None, None);
        let faults = self.findings.len();
        self.entries(node, "a rule", |_, key, node| {
            match key {
                "algorithm" => {}
                "from" => from = node.text(key)?.parse().map_err(Error::new)?,
                "speedup" => speedup = Some(parse_speedup(node.text(key)?)?),
                "interval" => interval = Some(parse_interval(node)?),
                "crossover" => crossover = Some(parse_crossover(node)?),
                _ => return Err(unknown_key(key, KEYS)),
            }
            Ok(())
        });
        if self.findings.len() > faults {
            return None;
        }
        let algorithm = self.keep(node.required("a rule", "algorithm", KEYS).and_then(name))?;
        Some(Rule { from, algorithm, speedup, interval, crossover })
    }
}

/// Between braces a comma ends a value, and what follows it becomes a key with no value.
fn check_commas(rule: &Node) -> Result<(), Error> {
    let is_remnant = |(key, node): &(String, Node)| {
        matches!(node.value, Value::Empty)
            && (key.contains('=') || key.starts_with(|c: char| c.is_ascii_digit()))
    };
    match rule.map("a rule")?.windows(2).find(|pair| is_remnant(&pair[1])) {
        Some([(key, node), _]) => Err(node.fault(format!(
            "a comma cuts the value of `{}` short; put an algorithm in quotes, \
             and write numbers like 1024 or 1.5",
            key.escape_debug()
        ))),
        _ => Ok(()),
    }
}

fn parse_speedup(text: &str) -> Result<f64, Error> {
    let number = text.trim().trim_end_matches(['x', 'X']).parse::<f64>().ok();
    number.filter(|speedup| speedup.is_finite() && *speedup >= 0.0).ok_or_else(|| {
        Error::new(format!("speedup cannot be {}; expected a ratio such as 1.4", quote(text)))
    })
}

fn parse_interval(node: &Node) -> Result<[f64; 2], Error> {
    let Ok([low, high]) = node.list("interval") else {
        return Err(Error::new("interval takes two ratios, such as [1.3, 1.5]"));
    };
    Ok([parse_speedup(low.text("interval")?)?, parse_speedup(high.text("interval")?)?])
}

fn parse_crossover(node: &Node) -> Result<RangeInclusive<Bytes>, Error> {
    let Ok([low, high]) = node.list("crossover") else {
        return Err(Error::new("crossover takes two sizes, such as [72KiB, 88KiB]"));
    };
    let size = |node: &Node| node.text("crossover")?.parse::<Bytes>().map_err(Error::new);
    let (low, high) = (size(low)?, size(high)?);
    if low > high {
        return Err(Error::new(format!(
            "the smaller size comes first: crossover: [{high}, {low}]"
        )));
    }
    Ok(low..=high)
}
