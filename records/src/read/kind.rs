//! Tells the kinds of CSV file apart.

use std::path::Path;

use super::table::{Format, Table};
use crate::Result;

const FORMAT: Format = Format {
    what: "the file",
    columns: &["collective", "nodes", "calls", "tuned_us"],
    required: 0,
    journal: None,
    max_bytes: 4 << 30,
};
const CALLS: usize = 2;
const TUNED_US: usize = 3;

/// What a CSV file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileKind {
    /// One row for each sample.
    Measurements,
    /// What `COLLSEL_TRACE` wrote.
    Trace,
    /// What `collsel run --compare` wrote.
    Comparison,
}

impl FileKind {
    /// By its header. What is none of them is left for the reader of measurements to refuse, and so is
    /// a pipe, which can be read only once.
    pub fn of(path: &Path) -> Self {
        let header = |mut table: Table| {
            let _: Result<bool> = table.advance();
            [CALLS, TUNED_US].map(|column| table.has(column))
        };
        match path.is_file().then(|| Table::open(path, &FORMAT).map(header)) {
            Some(Ok([true, true])) => Self::Comparison,
            Some(Ok([true, false])) => Self::Trace,
            _ => Self::Measurements,
        }
    }
}
