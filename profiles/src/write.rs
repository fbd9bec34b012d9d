//! A profile as YAML that is pleasant to read and to compare: one rule a line.

use std::fmt::{self, Display, Formatter, Write};

use crate::{Profile, Rule, Rules, Settings};

pub(crate) struct Yaml<'a>(pub &'a Profile);

impl Display for Yaml<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Profile { device, matches, measured, parameters, rules, layouts } = self.0;
        writeln!(f, "version: {}", Profile::VERSION)?;
        if !device.is_empty() {
            writeln!(f, "device: {}", Text(device))?;
        }
        let given = |(key, text): (_, Option<&str>)| Some((key, Text(text?).to_string()));
        section(f, "", "match", matches.fields().into_iter().filter_map(given))?;
        let record = [
            ("date", measured.date.as_deref()),
            ("command", measured.command.as_deref()),
            ("binding", measured.binding.as_deref()),
            ("cpu", measured.cpu.as_deref()),
            ("mpi", measured.mpi.as_deref()),
            ("native", measured.native.as_deref()),
        ];
        let mark = measured.oversubscribed.then(|| ("oversubscribed", "true".to_owned()));
        section(f, "", "measured", record.into_iter().filter_map(given).chain(mark))?;
        settings(f, "", parameters)?;
        if !rules.is_empty() {
            writeln!(f, "rules:")?;
            collectives(f, "  ", rules)?;
        }
        if !layouts.is_empty() {
            writeln!(f, "layouts:")?;
        }
        for layout in layouts {
            writeln!(f, "  - nodes: {}", layout.shape.nodes)?;
            writeln!(f, "    ranks_per_node: {}", layout.shape.ranks_per_node)?;
            settings(f, "    ", &layout.parameters)?;
            collectives(f, "    ", &layout.rules)?;
        }
        Ok(())
    }
}

fn settings(f: &mut Formatter<'_>, indent: &str, settings: &Settings) -> fmt::Result {
    section(f, indent, "parameters", settings.iter())
}

/// A mapping under `title`, or nothing if it is empty.
fn section(
    f: &mut Formatter<'_>,
    indent: &str,
    title: &str,
    entries: impl Iterator<Item = (&'static str, impl Display)>,
) -> fmt::Result {
    for (index, (key, value)) in entries.enumerate() {
        if index == 0 {
            writeln!(f, "{indent}{title}:")?;
        }
        writeln!(f, "{indent}  {key}: {value}")?;
    }
    Ok(())
}

fn collectives(f: &mut Formatter<'_>, indent: &str, rules: &Rules) -> fmt::Result {
    for (collective, rules) in rules.iter().filter(|(_, rules)| !rules.is_empty()) {
        writeln!(f, "{indent}{collective}:")?;
        for Rule { from, algorithm, speedup, interval, crossover } in rules {
            write!(f, "{indent}  - {{from: {from}, algorithm: {}", Text(&algorithm.to_string()))?;
            if let Some(speedup) = speedup.filter(|speedup| speedup.is_finite()) {
                write!(f, ", speedup: {}", (speedup * 100.0).round() / 100.0)?;
            }
            if let Some([low, high]) = interval.filter(|ends| ends[1].is_finite()) {
                let [low, high] = [low, high].map(|it| (it * 100.0).round() / 100.0);
                write!(f, ", interval: [{low}, {high}]")?;
            }
            if let Some(sizes) = crossover {
                write!(f, ", crossover: [{}, {}]", sizes.start(), sizes.end())?;
            }
            writeln!(f, "}}")?;
        }
    }
    Ok(())
}

/// Any text as a scalar on one line: bare if it is a plain word, else in double quotes.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const KEYWORDS: [&str; 9] = ["null", "true", "false", "yes", "no", "on", "off", "y", "n"];
        let bare = self.0.starts_with(|c: char| c.is_ascii_alphabetic())
            && self.0.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
            && !KEYWORDS.iter().any(|word| word.eq_ignore_ascii_case(self.0));
        if bare {
            return f.write_str(self.0);
        }
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                ' '..='~' => f.write_char(c)?,
                _ if c.is_alphanumeric() => f.write_char(c)?,
                ..='\u{ffff}' => write!(f, "\\u{:04x}", u32::from(c))?,
                _ => write!(f, "\\U{:08x}", u32::from(c))?,
            }
        }
        f.write_char('"')
    }
}
