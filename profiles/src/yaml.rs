//! YAML text as a tree whose nodes know their lines.
//!
//! `serde_yaml` gives positions only for its own errors. But it lends out keys and simple scalars
//! as slices of the input, and a slice's address tells its line.

use std::cell::Cell;
use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use crate::node::{Node, Value};
use crate::{Error, Profile};

/// What aliases may expand a document to, counting [`NODE_BYTES`] for each node beside its text.
const MAX_EXPANDED_BYTES: usize = 4 * Profile::MAX_BYTES;
const NODE_BYTES: usize = 8;
/// The parser takes quadratic time in the depth of brackets.
const MAX_OPEN_BRACKETS: usize = 256;
/// Keys whose values are taken as typed, so that `4.10` does not become the number 4.1.
const TEXT_KEYS: [&str; 8] =
    ["device", "cpu", "network", "mpi", "date", "command", "binding", "from"];

/// The one spelling of a key: `Ranks-per-Node` is `ranks_per_node`.
pub(crate) fn normalize(key: &str) -> String {
    key.trim().to_lowercase().replace(['-', ' '], "_")
}

pub(crate) fn parse(text: &str) -> Result<Node, Error> {
    check_depth(text)?;
    check_pasting(text)?;
    let line_ends = text.match_indices(['\n', '\r']).map(|(offset, _)| offset);
    let input = Input {
        text,
        line_ends: line_ends.filter(|&offset| !text[offset..].starts_with("\r\n")).collect(),
        line: Cell::new(1),
        expanded_bytes: Cell::new(0),
    };
    let seed = Seed { input: &input, as_typed: false };
    seed.deserialize(serde_yaml::Deserializer::from_str(text)).map_err(|e| input.explain(&e))
}

fn check_depth(text: &str) -> Result<(), Error> {
    let deepen = |depth: usize, byte| match byte {
        b'[' | b'{' => (depth < MAX_OPEN_BRACKETS).then_some(depth + 1),
        b']' | b'}' => Some(depth.saturating_sub(1)),
        _ => Some(depth),
    };
    if text.bytes().try_fold(0, deepen).is_none() {
        let message = format!("more than {MAX_OPEN_BRACKETS} brackets are open at once");
        return Err(Error::new(message + "; a profile needs at most 5"));
    }
    Ok(())
}

/// Names what copying from a page leaves behind. To YAML a no-break space is a letter, so one in
/// the indentation would move its key to another level without a word.
fn check_pasting(text: &str) -> Result<(), Error> {
    for (line, content) in (1..).zip(text.lines()) {
        let code = content.split(['#', '"', '\'']).next().unwrap_or_default();
        let fault = if code.starts_with("```") {
            "a Markdown fence is not YAML; delete the line"
        } else if code.contains('\u{a0}') {
            "YAML does not take a no-break space (U+00A0) for a space; type it again"
        } else {
            continue;
        };
        return Err(Error::new(fault).on_line(line));
    }
    Ok(())
}

struct Input<'a> {
    text: &'a str,
    line_ends: Vec<usize>,
    /// The line of the last text that was lent out.
    line: Cell<usize>,
    expanded_bytes: Cell<usize>,
}

impl Input<'_> {
    fn explain(&self, error: &serde_yaml::Error) -> Error {
        let report = error.to_string();
        if self.expanded_bytes.get() > MAX_EXPANDED_BYTES || report.contains("repetition limit") {
            return Error::new("too many values once aliases are expanded; write the rules out");
        }
        if report.contains("more than one document") {
            // The parser says the same of bare values that follow each other.
            return Error::new(if self.text.contains("---") {
                "a second document follows `---`; keep one profile in each file"
            } else {
                "not one YAML document; a profile consists of `key: value` pairs"
            });
        }
        if self.text.contains('\0') {
            return Error::new("not text, or UTF-16 without a byte-order mark; save it as UTF-8");
        }
        let Some(line) = error.location().map(|location| location.line()) else {
            return Error::new(format!("not valid YAML: {report}"));
        };
        let content = self.text.lines().nth(line.saturating_sub(1)).unwrap_or_default();
        let message = if content.trim_start_matches([' ', '-']).starts_with('\t') {
            "YAML does not allow a tab in the indentation; use spaces".to_owned()
        } else {
            format!("not valid YAML: {report}")
        };
        Error::new(message).on_line(line)
    }
}

#[derive(Clone, Copy)]
struct Seed<'a> {
    input: &'a Input<'a>,
    as_typed: bool,
}

impl Seed<'_> {
    fn node<E: de::Error>(self, line: Option<usize>, value: Value) -> Result<Node, E> {
        let text_bytes = if let Value::Text(text) = &value { text.len() } else { 0 };
        let expanded = &self.input.expanded_bytes;
        expanded.set(expanded.get() + NODE_BYTES + text_bytes);
        if expanded.get() > MAX_EXPANDED_BYTES {
            return Err(E::custom("too large"));
        }
        Ok(Node { line: line.unwrap_or(self.input.line.get()), value })
    }
}

impl<'de> DeserializeSeed<'de> for Seed<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, yaml: D) -> Result<Node, D::Error> {
        if self.as_typed { yaml.deserialize_str(self) } else { yaml.deserialize_any(self) }
    }
}

macro_rules! visit_as_text {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E: de::Error>(self, value: $type) -> Result<Node, E> {
            self.node(None, Value::Text(value.to_string()))
        }
    )*};
}

impl<'de> Visitor<'de> for Seed<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if self.as_typed { "one value" } else { "a value without a `!` tag" })
    }

    visit_as_text!(visit_bool: bool, visit_f64: f64, visit_str: &str);
    visit_as_text!(visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Node, E> {
        let Input { text: whole, line_ends, line, .. } = self.input;
        if whole.as_bytes().as_ptr_range().contains(&text.as_ptr()) {
            let offset = text.as_ptr().addr() - whole.as_ptr().addr();
            line.set(1 + line_ends.partition_point(|&end| end < offset));
            // To YAML these are letters, and a pattern that holds them would never match.
            if text.starts_with(['\u{2018}', '\u{201c}', '\u{201e}']) {
                return self.node(None, Value::Misquoted);
            }
        }
        self.visit_str(text)
    }

    fn visit_unit<E: de::Error>(self) -> Result<Node, E> {
        self.node(None, Value::Empty)
    }

    fn visit_none<E: de::Error>(self) -> Result<Node, E> {
        self.visit_unit()
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Node, A::Error> {
        let mut items: Vec<Node> = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        self.node(items.first().map(|item| item.line), Value::List(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        while let Some(Node { line, value }) = map.next_key_seed(Self { as_typed: true, ..self })? {
            let key = if let Value::Text(key) = value { normalize(&key) } else { String::new() };
            let as_typed = TEXT_KEYS.contains(&key.as_str());
            let node = map.next_value_seed(Self { as_typed, ..self })?;
            entries.push((key, Node { line, ..node }));
        }
        self.node(entries.first().map(|(_, node)| node.line), Value::Map(entries))
    }
}
