//! What can be wrong with a profile or a setting.

use std::fmt;

use collsel_algorithms::suggest;

/// Bad input: its place, the value and the remedy, on one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// A file or a variable; empty for a value that the program gave.
    origin: String,
    line: Option<usize>,
    message: String,
}

/// Whether a [`Finding`] keeps a profile from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// The profile is refused.
    Error,
    /// The profile loads, but may not do what its author meant.
    Warning,
}

/// One result of [`lint`](crate::lint()).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// What is wrong, and where.
    pub problem: Error,
}

impl Error {
    /// The file or variable at fault; empty for a value that the program gave.
    pub fn origin(&self) -> &str {
        &self.origin
    }

    /// The line of that file, from 1.
    pub fn line(&self) -> Option<usize> {
        self.line
    }

    /// The complaint without its place.
    pub fn message(&self) -> &str {
        &self.message
    }

    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { origin: String::new(), line: None, message: message.to_string() }
    }

    pub(crate) fn within(self, origin: impl fmt::Display) -> Self {
        Self { origin: origin.to_string(), ..self }
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    /// `word` is none of `known`: names the nearest, or else gives `remedy`.
    pub(crate) fn unknown<'a>(
        what: &str,
        word: &str,
        known: impl IntoIterator<Item = &'a str>,
        remedy: &str,
    ) -> Self {
        let shown = quote(word);
        Self::new(match suggest(word, known) {
            Some(nearest) => format!("unknown {what} {shown}; did you mean {nearest:?}?"),
            None => format!("unknown {what} {shown}; {remedy}"),
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.origin.as_str(), self.line) {
            ("", _) => f.write_str(&self.message),
            (origin, None) => write!(f, "{origin}: {}", self.message),
            (origin, Some(line)) => write!(f, "{origin}:{line}: {}", self.message),
        }
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}

impl Finding {
    pub(crate) fn error(problem: Error) -> Self {
        Self { severity: Severity::Error, problem }
    }

    pub(crate) fn warning(problem: Error) -> Self {
        Self { severity: Severity::Warning, problem }
    }
}

/// A user's text inside a message: quoted, escaped and cut short.
pub(crate) fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 80;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{:?}...", &text[..end]),
        None => format!("{text:?}"),
    }
}
