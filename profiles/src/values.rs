//! The types of value that a parameter can have, as people write them.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use collsel_algorithms::Bytes;

use crate::Error;
use crate::yaml::normalize;

/// The upper end of a range that has none, and the value of `unlimited`.
pub(crate) const UNLIMITED: usize = usize::MAX;

/// The values that a parameter takes. It displays as the words that complete "expected ...".
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Domain {
    /// A size in bytes; `unlimited` too if the range ends at `usize::MAX`.
    Size(RangeInclusive<usize>),
    /// A whole number; `unlimited` likewise.
    Count(RangeInclusive<usize>),
    /// True or false.
    Switch,
    /// One of these words.
    Words(Vec<String>),
    /// Text of the form that this describes.
    Text(&'static str),
}

impl fmt::Display for Domain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size(range) => match range.clone().into_inner() {
                (0, UNLIMITED) => f.write_str("a size such as 64KiB, or unlimited"),
                (least, UNLIMITED) => write!(f, "a size from {}, or unlimited", Bytes(least)),
                (least, most) => write!(f, "a size from {} to {}", Bytes(least), Bytes(most)),
            },
            Self::Count(range) => match range.clone().into_inner() {
                (least, UNLIMITED) => write!(f, "a whole number from {least}, or unlimited"),
                (least, most) => write!(f, "a whole number from {least} to {most}"),
            },
            Self::Switch => f.write_str("true or false"),
            Self::Words(words) => write!(f, "one of {}", words.join(", ")),
            Self::Text(form) => f.write_str(form),
        }
    }
}

/// The one of `all` that `text` names, in any letter case. `what` says what they are.
pub(crate) fn one_of<T: Copy>(
    what: &str,
    text: &str,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<T, Error> {
    all.iter().copied().find(|&one| normalize(name(one)) == normalize(text)).ok_or_else(|| {
        let names: Vec<_> = all.iter().copied().map(name).collect();
        let remedy = format!("use {}", names.join(", "));
        Error::unknown(what, text, names, &remedy)
    })
}

/// A set of values and their spellings.
pub(crate) trait Kind {
    type Value;

    fn parse(&self, text: &str) -> Option<Self::Value>;

    /// The one spelling that collsel writes.
    fn show(&self, value: Self::Value) -> String;

    fn domain(&self) -> Domain;
}

pub(crate) struct Size(pub RangeInclusive<usize>);
pub(crate) struct Count(pub RangeInclusive<usize>);
pub(crate) struct Switch;
pub(crate) struct Words<T: 'static>(pub &'static [T]);
pub(crate) struct Cpus;

impl Kind for Size {
    type Value = usize;

    fn parse(&self, text: &str) -> Option<usize> {
        let unlimited = text.eq_ignore_ascii_case("unlimited");
        let bytes = if unlimited { UNLIMITED } else { text.parse::<Bytes>().ok()?.0 };
        self.0.contains(&bytes).then_some(bytes)
    }

    fn show(&self, bytes: usize) -> String {
        if bytes == UNLIMITED { "unlimited".into() } else { Bytes(bytes).to_string() }
    }

    fn domain(&self) -> Domain {
        Domain::Size(self.0.clone())
    }
}

impl Kind for Count {
    type Value = usize;

    fn parse(&self, text: &str) -> Option<usize> {
        let count =
            if text.eq_ignore_ascii_case("unlimited") { UNLIMITED } else { text.parse().ok()? };
        self.0.contains(&count).then_some(count)
    }

    fn show(&self, count: usize) -> String {
        if count == UNLIMITED { "unlimited".into() } else { count.to_string() }
    }

    fn domain(&self) -> Domain {
        Domain::Count(self.0.clone())
    }
}

impl Kind for Switch {
    type Value = bool;

    fn parse(&self, text: &str) -> Option<bool> {
        match text.to_ascii_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Some(true),
            "false" | "no" | "off" | "0" => Some(false),
            _ => None,
        }
    }

    fn show(&self, on: bool) -> String {
        on.to_string()
    }

    fn domain(&self) -> Domain {
        Domain::Switch
    }
}

impl<T: FromStr + fmt::Display> Kind for Words<T> {
    type Value = T;

    fn parse(&self, text: &str) -> Option<T> {
        text.parse().ok()
    }

    fn show(&self, word: T) -> String {
        word.to_string()
    }

    fn domain(&self) -> Domain {
        Domain::Words(self.0.iter().map(T::to_string).collect())
    }
}

impl Kind for Cpus {
    type Value = Vec<usize>;

    fn parse(&self, text: &str) -> Option<Vec<usize>> {
        let none = text.eq_ignore_ascii_case("none").then(Vec::new);
        none.or_else(|| collsel_system::cpus::list(text).map(Vec::from_iter))
    }

    fn show(&self, cpus: Vec<usize>) -> String {
        let numbers = Vec::from_iter(cpus.iter().map(usize::to_string));
        if cpus.is_empty() { "none".into() } else { numbers.join(",") }
    }

    fn domain(&self) -> Domain {
        Domain::Text("the kernel's numbers of CPUs, such as 63 or 60-63,127, or none")
    }
}
