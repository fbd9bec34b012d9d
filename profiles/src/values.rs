//! The types of value that a parameter can have, as people write them.

use std::ops::RangeInclusive;

use collsel_algorithms::{Bytes, CopyMode};

/// The upper end of a range that has none, and the value of `unlimited`.
pub(crate) const UNLIMITED: usize = usize::MAX;

/// A set of values and their spellings.
pub(crate) trait Kind {
    type Value;

    fn parse(&self, text: &str) -> Option<Self::Value>;

    /// The one spelling that collsel writes.
    fn show(&self, value: Self::Value) -> String;

    /// Completes "expected ...".
    fn expected(&self) -> String;
}

pub(crate) struct Size(pub RangeInclusive<usize>);
pub(crate) struct Count(pub RangeInclusive<usize>);
pub(crate) struct Switch;
pub(crate) struct Mode;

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

    fn expected(&self) -> String {
        match (*self.0.start(), *self.0.end()) {
            (0, UNLIMITED) => "a size such as 64KiB, or unlimited".into(),
            (least, UNLIMITED) => format!("a size from {}, or unlimited", Bytes(least)),
            (least, most) => format!("a size from {} to {}", Bytes(least), Bytes(most)),
        }
    }
}

impl Kind for Count {
    type Value = usize;

    fn parse(&self, text: &str) -> Option<usize> {
        text.parse().ok().filter(|count| self.0.contains(count))
    }

    fn show(&self, count: usize) -> String {
        count.to_string()
    }

    fn expected(&self) -> String {
        match (*self.0.start(), *self.0.end()) {
            (least, UNLIMITED) => format!("a whole number from {least}"),
            (least, most) => format!("a whole number from {least} to {most}"),
        }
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

    fn expected(&self) -> String {
        "true or false".into()
    }
}

impl Kind for Mode {
    type Value = CopyMode;

    fn parse(&self, text: &str) -> Option<CopyMode> {
        text.parse().ok()
    }

    fn show(&self, mode: CopyMode) -> String {
        mode.to_string()
    }

    fn expected(&self) -> String {
        format!("one of {}", CopyMode::ALL.map(|mode| mode.to_string()).join(", "))
    }
}
