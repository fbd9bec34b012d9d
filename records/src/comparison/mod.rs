//! collsel against the MPI library inside one run of a program: what each rank counts, and the file.

mod verdict;

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use collsel_algorithms::{Collective, Name, Shape};
use collsel_profiles::OutputKind;
use collsel_search::Speedup;
use serde::{Deserialize, Serialize};

pub use verdict::Verdict;

use crate::read::{Format, Table};
use crate::{Cell, Result};

const COLUMNS: [&str; 12] = [
    "collective",
    "nodes",
    "ranks_per_node",
    "bytes",
    "algorithm",
    "calls",
    "tuned_us",
    "native_us",
    "speedup",
    "speedup_min",
    "speedup_max",
    "share",
];
const CALLS: usize = 5;
const TUNED_US: usize = 6;
const NATIVE_US: usize = 7;
const SPEEDUP_MIN: usize = 9;
const SPEEDUP_MAX: usize = 10;
const SHARE: usize = 11;

pub(crate) const FORMAT: Format = Format {
    what: "the comparison",
    columns: &COLUMNS,
    required: 8,
    journal: None,
    max_bytes: 16 << 20,
};

/// Pairs of stretches are dealt to this many groups, whose differences show the noise.
const GROUPS: usize = 16;

/// Who made a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// What the profile chooses.
    Tuned,
    /// The MPI library.
    Native,
}

/// What one rank has counted. It uses no floating point, for which the program may have set traps.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tally {
    /// The calls of the communicators whose rank 0 it is: by collective, nodes, ranks on each, and the
    /// highest bit of their size.
    pub rows: BTreeMap<[usize; 4], Counts>,
    /// The pairs of stretches so far.
    pub pairs: usize,
    /// Its time from start to finish.
    pub run: Duration,
    /// Its time in blocking collectives.
    pub inside: Duration,
    /// The part of that for which it knows when the last rank arrived.
    pub timed: Duration,
    /// The part of that before then.
    pub waited: Duration,
    /// Whether several of its threads made calls, whose times may overlap.
    pub has_threads: bool,
}

/// The calls of one row.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    /// What the profile chooses for them; empty until some have been compared.
    pub algorithm: String,
    /// How many ranks make each.
    pub ranks: usize,
    calls: u64,
    bytes: u128,
    /// For each side and group, the timed calls and their time.
    sides: [[(u64, Duration); GROUPS]; 2],
    /// Whether each side has had its first call, which sets it up and is not timed.
    is_warm: [bool; 2],
}

/// A row of a comparison's file.
#[derive(Clone, Debug, PartialEq)]
pub struct ComparedRow {
    /// The layout.
    pub shape: Shape,
    /// The collective, and the mean size.
    pub cell: Cell,
    /// What the profile chooses.
    pub algorithm: Name,
    /// The calls on both sides together.
    pub calls: u64,
    /// The mean time of a call under collsel and under the library, unless a side had none.
    pub times_us: Option<[f64; 2]>,
    /// The second over the first.
    pub speedup: Option<Speedup>,
    /// The share of a run under the library that the calls take, waiting apart.
    pub share: Option<f64>,
}

impl Tally {
    /// The files that a comparison may replace.
    pub const OUTPUT: OutputKind = OutputKind::new("a comparison", |text| {
        let header = text
            .lines()
            .find(|line| !line.trim().is_empty() && !line.starts_with('#'))
            .unwrap_or_default();
        COLUMNS[..FORMAT.required].iter().all(|column| header.to_ascii_lowercase().contains(column))
    });

    /// Counts a call, with its side and its time if it has them.
    pub fn count(
        &mut self,
        collective: Collective,
        shape: Shape,
        bytes: usize,
        timed: Option<(Side, Duration)>,
    ) -> &mut Counts {
        let key =
            [collective as usize, shape.nodes, shape.ranks_per_node, bytes.max(1).ilog2() as usize];
        let row = self.rows.entry(key).or_default();
        (row.calls, row.bytes) = (row.calls + 1, row.bytes + bytes as u128);
        if let Some((side, time)) =
            timed.filter(|it| std::mem::replace(&mut row.is_warm[it.0 as usize], true))
        {
            let group = &mut row.sides[side as usize][self.pairs % GROUPS];
            *group = (group.0 + 1, group.1 + time);
        }
        row
    }
}

/// The rows of a comparison, in the order of the file.
pub fn read_comparison(path: &Path) -> Result<Vec<ComparedRow>> {
    let (mut table, mut rows) = (Table::open(path, &FORMAT)?, Vec::new());
    while table.advance()? {
        let number = |column| table.optional(column, Table::time);
        let times_us =
            number(TUNED_US)?.zip(number(NATIVE_US)?).filter(|it| it.0 > 0.0 && it.1 > 0.0);
        let ends =
            number(SPEEDUP_MIN)?.zip(number(SPEEDUP_MAX)?).filter(|it| it.0 > 0.0 && it.1 > 0.0);
        let margin = ends.map_or(0.0, |(low, high)| (high / low).ln().abs() / 2.0);
        rows.push(ComparedRow {
            shape: table.shape()?,
            cell: table.cell()?,
            algorithm: table.algorithm()?,
            calls: table.count(CALLS)? as u64,
            times_us: times_us.map(Into::into),
            speedup: times_us
                .map(|(tuned_us, native_us)| Speedup { factor: native_us / tuned_us, margin }),
            share: number(SHARE)?,
        });
    }
    Ok(rows)
}
