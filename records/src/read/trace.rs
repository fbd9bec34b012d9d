//! What `COLLSEL_TRACE` wrote: where a program spends its time.

use std::path::Path;

use collsel_algorithms::{Form, Name, Shape};

use super::table::{Format, Table};
use crate::{Cell, Result};

const FORMAT: Format = Format {
    what: "the trace",
    columns: &[
        "collective",
        "nodes",
        "ranks_per_node",
        "bytes",
        "algorithm",
        "calls",
        "time_us",
        "mean_us",
    ],
    required: 7,
    journal: None,
    max_bytes: 64 << 20,
};
const CALLS: usize = 5;
const TIME_US: usize = 6;
const MEAN_US: usize = 7;

const MAX_ROWS: usize = 1_000_000;

/// All of a program's calls of one kind.
#[derive(Clone, Debug, PartialEq)]
pub struct TraceRow {
    /// The layout.
    pub shape: Shape,
    /// The collective and the size.
    pub cell: Cell,
    /// What ran.
    pub algorithm: Name,
    /// How often.
    pub calls: u64,
    /// The total over the calls: the mean of their ranks' if the trace has that, or else rank 0's.
    pub time_us: f64,
}

/// The rows of a trace, in the order of the file.
pub fn read_trace(path: &Path) -> Result<Vec<TraceRow>> {
    let (mut table, mut rows) = (Table::open(path, &FORMAT)?, Vec::new());
    while table.advance()? {
        if rows.len() == MAX_ROWS {
            return Err(
                table.fault(format!("over the limit of {MAX_ROWS} rows; keep the costliest"))
            );
        }
        rows.push(TraceRow {
            shape: table.shape()?,
            cell: table.cell_of(Form::strip)?,
            algorithm: table.algorithm()?,
            calls: table.count(CALLS)? as u64,
            time_us: table.optional(MEAN_US, Table::time)?.unwrap_or(table.time(TIME_US)?),
        });
    }
    if rows.is_empty() {
        return Err(table.fault("the trace has no calls; trace a program that calls collectives"));
    }
    Ok(rows)
}
