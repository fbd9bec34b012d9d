//! A YAML value with its line, and the ways to expect something of it.

use crate::Error;
use crate::error::quote;
use crate::values::Kind;

pub(crate) struct Node {
    pub line: usize,
    pub value: Value,
}

pub(crate) enum Value {
    Empty,
    Text(String),
    /// Text in a word processor's quotes.
    Misquoted,
    List(Vec<Node>),
    /// Normalised keys in the order of the file, repeats included. A value has its key's line.
    Map(Vec<(String, Node)>),
}

impl Node {
    pub fn fault(&self, message: String) -> Error {
        Error::new(message).on_line(self.line)
    }

    pub fn text(&self, key: &str) -> Result<&str, Error> {
        match &self.value {
            Value::Text(text) => Ok(text),
            Value::Empty => Err(self.fault(format!("{} has no value; give it one", quote(key)))),
            Value::Misquoted => Err(self.fault(format!(
                "the value of {} is in typographic quotes; use plain ones",
                quote(key)
            ))),
            _ => Err(self.fault(format!("{} takes one value, not several", quote(key)))),
        }
    }

    pub fn value_of<K: Kind>(&self, key: &str, kind: K) -> Result<K::Value, Error> {
        let text = self.text(key)?;
        kind.parse(text.trim()).ok_or_else(|| {
            self.fault(format!("{key} cannot be {}; expected {}", quote(text), kind.domain()))
        })
    }

    pub fn list(&self, key: &str) -> Result<&[Node], Error> {
        match &self.value {
            Value::List(items) => Ok(items),
            Value::Empty => Ok(&[]),
            _ => Err(self.fault(format!("`{key}` must be a list; begin each item with `- `"))),
        }
    }

    pub fn map(&self, what: &str) -> Result<&[(String, Node)], Error> {
        match &self.value {
            Value::Map(entries) => Ok(entries),
            Value::Empty => Ok(&[]),
            _ => Err(self.fault(format!("{what} must consist of `key: value` pairs"))),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Node> {
        let Value::Map(entries) = &self.value else { return None };
        entries.iter().find(|(found, _)| found == key).map(|(_, node)| node)
    }

    /// The value of a key that `what` cannot do without. A key outside `known` may be its misspelling.
    pub fn required(&self, what: &str, key: &str, known: &[&str]) -> Result<&Node, Error> {
        let entries = self.map(what)?;
        self.get(key).ok_or_else(|| {
            match entries.iter().find(|(found, _)| !known.contains(&found.as_str())) {
                Some((stray, node)) => unknown_key(stray, known).on_line(node.line),
                None => self.fault(format!("{what} has no `{key}`; add it")),
            }
        })
    }
}

pub(crate) fn unknown_key(key: &str, known: &[&str]) -> Error {
    Error::unknown("key", key, known.iter().copied(), &format!("use {}", known.join(", ")))
}
