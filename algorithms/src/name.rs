//! The grammar of algorithm names, apart from what they mean.

use std::{fmt, str::FromStr};

use crate::Bytes;

/// A well-formed `name` or `name(key=value,...)`, whose values are names again.
///
/// Letter case and spaces do not matter, and `-` may stand for `_`. [`Algorithm::resolve`](crate::Algorithm::resolve) finds
/// out whether the catalog knows it.
///
/// ```
/// use collsel_algorithms::Name;
/// let name: Name = "SMP(network = chain(segment=32 k))".parse()?;
/// assert_eq!(name.to_string(), "smp(network=chain(segment=32KiB))");
/// # Ok::<(), collsel_algorithms::NameError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Name {
    head: String,
    arguments: Vec<(String, Name)>,
}

/// A name that is malformed, or that the catalog does not know.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct NameError(pub(crate) String);

const MAX_BYTES: usize = 1024;
const MAX_DEPTH: usize = 8;

impl Name {
    /// What comes before the brackets.
    pub fn head(&self) -> &str {
        &self.head
    }

    /// The keys and their values, as written.
    pub fn arguments(&self) -> impl Iterator<Item = (&str, &Name)> {
        self.arguments.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub(crate) fn word(head: impl ToString) -> Self {
        Self { head: head.to_string(), arguments: Vec::new() }
    }

    pub(crate) fn with(mut self, key: &str, value: Self) -> Self {
        self.arguments.push((key.to_owned(), value));
        self
    }
}

impl FromStr for Name {
    type Err = NameError;

    fn from_str(text: &str) -> Result<Self, NameError> {
        if text.len() > MAX_BYTES {
            let bytes = text.len();
            return Err(NameError(format!(
                "an algorithm name of {bytes} bytes is too long; the limit is {MAX_BYTES}"
            )));
        }
        Parser { rest: text }.whole().map_err(|fault| {
            NameError(format!(
                "bad algorithm name {text:?}: {fault}; write name or name(key=value,...)"
            ))
        })
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.arguments.is_empty() {
            return f.pad(&self.head);
        }
        let pairs: Vec<_> = self.arguments().map(|(key, value)| format!("{key}={value}")).collect();
        f.pad(&format!("{}({})", self.head, pairs.join(",")))
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl Parser<'_> {
    fn whole(mut self) -> Result<Name, String> {
        let name = self.name(1)?;
        if self.rest.trim().is_empty() { Ok(name) } else { Err(self.expected("the end")) }
    }

    fn name(&mut self, depth: usize) -> Result<Name, String> {
        if depth > MAX_DEPTH {
            return Err(format!("it is nested more than {MAX_DEPTH} deep"));
        }
        let mut name = Name::word(self.word()?);
        if !self.take('(') || self.take(')') {
            return Ok(name);
        }
        loop {
            let key = self.word()?;
            if name.arguments().any(|(earlier, _)| earlier == key) {
                return Err(format!("{key:?} is given twice"));
            }
            if !self.take('=') {
                return Err(self.expected("\"=\""));
            }
            name = name.with(&key, self.name(depth + 1)?);
            if self.take(')') {
                return Ok(name);
            }
            if !self.take(',') {
                return Err(self.expected("\",\" or \")\""));
            }
        }
    }

    /// A word in lower case, or a size with a unit in its usual spelling.
    fn word(&mut self) -> Result<String, String> {
        self.rest = self.rest.trim_start();
        let numeric = self.rest.starts_with(|c: char| c.is_ascii_digit());
        let alphabetic = self.rest.starts_with(|c: char| c.is_ascii_alphabetic());
        let inside = |c: char| match c {
            ' ' => numeric,
            '-' => alphabetic,
            _ => c.is_ascii_alphanumeric() || "_.".contains(c),
        };
        let after = self.rest.trim_start_matches(inside);
        let word = self.rest[..self.rest.len() - after.len()].trim_end();
        if word.is_empty() {
            return Err(self.expected("a word"));
        }
        self.rest = after;
        Ok(match word.parse::<Bytes>() {
            Ok(size) if word.ends_with(char::is_alphabetic) => size.to_string(),
            _ => word.to_ascii_lowercase().replace('-', "_"),
        })
    }

    fn take(&mut self, mark: char) -> bool {
        self.rest.trim_start().strip_prefix(mark).map(|rest| self.rest = rest).is_some()
    }

    fn expected(&self, what: &str) -> String {
        match self.rest.trim() {
            "" => format!("expected {what} at the end"),
            rest => format!("expected {what} before {rest:?}"),
        }
    }
}
