//! Measurements from what the OSU Micro-Benchmarks and the Intel MPI Benchmarks print.

mod page;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

use collsel_algorithms::{Name, Shape};
use collsel_profiles::OutputKind;

use crate::read::{COLUMNS, Lines};
use crate::{Cell, Error, Result};
use page::Page;

const MAX_BYTES: usize = 256 << 20;

/// The columns up to `launch`.
const KNOWN_COLUMNS: usize = 8;

/// Which of a row's times is taken. Each is a mean over a benchmark's repetitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Statistic {
    /// That of the slowest rank, as collsel's own samples are.
    Max,
    /// The mean over the ranks.
    Avg,
}

/// What a benchmark's output does not say of itself.
#[derive(Clone, Debug)]
pub struct Provenance {
    /// What the library ran.
    pub algorithm: Name,
    /// The layout.
    pub shape: Shape,
    /// A name for the machine and the library.
    pub device: Option<String>,
    /// What to take where the output has both.
    pub statistic: Statistic,
}

/// The rows of some benchmarks' outputs.
#[derive(Debug)]
pub struct Benchmarked {
    /// What was left out, and why.
    pub warnings: Vec<String>,
    provenance: Provenance,
    rows: Vec<(Cell, f64, Statistic)>,
}

impl Benchmarked {
    /// The files that an import may replace: earlier imports, and never what `tune` measured.
    pub const OUTPUT: OutputKind = OutputKind::new("an earlier import", |text| {
        let is_imported = |row: &str| {
            [Statistic::Max, Statistic::Avg].iter().any(|it| row.ends_with(it.launch()))
        };
        text.starts_with(COLUMNS[0]) && text.lines().nth(1).is_some_and(is_imported)
    });

    /// Whether a file has the title of a benchmark. A pipe is not read.
    pub fn is_output(path: &Path) -> bool {
        let mut found = false;
        path.is_file() && each_line(path, |line, _| found |= page::is_title(line)).is_ok() && found
    }

    /// Reads the files, each of which must have a row of a blocking collective on the layout's ranks.
    pub fn read(paths: &[PathBuf], provenance: Provenance) -> Result<Self> {
        let is_word = |it: &str| {
            it.starts_with(char::is_alphanumeric)
                && it.chars().all(|c| c.is_alphanumeric() || "._- ".contains(c))
        };
        if provenance.device.as_deref().is_some_and(|it| !is_word(it)) {
            return Err(Error::BadInput(
                "name the device in letters, digits, dots and hyphens".into(),
            ));
        }
        let (mut rows, mut warnings, mut seen) = (Vec::new(), Vec::new(), BTreeSet::new());
        for path in paths {
            if path.canonicalize().is_ok_and(|file| !seen.insert(file)) {
                warnings.push(format!("{}: given twice, and read once", path.display()));
                continue;
            }
            let (mut page, earlier, mut omissions) = (Page::default(), rows.len(), BTreeMap::new());
            each_line(path, |text, lines| match page.read(text, lines.is_ended, &provenance) {
                Ok(row) => rows.extend(row),
                Err(what) => omissions.entry(what).or_insert((lines.number, 0)).1 += 1,
            })?;
            let mut omissions = Vec::from_iter(omissions);
            omissions.sort_by_key(|&(_, (line, count))| (std::cmp::Reverse(count), line));
            let omissions = Vec::from_iter(omissions.into_iter().map(|(what, (line, count))| {
                let rows = if count == 1 { "1 row".into() } else { format!("{count} rows") };
                format!("{}:{line}: {rows} left out: {what}", path.display())
            }));
            if rows.len() == earlier {
                let none = || {
                    format!(
                        "{}: no table of a collective from OSU's or Intel's benchmarks, under its title and header",
                        path.display()
                    )
                };
                return Err(Error::BadInput(omissions.into_iter().next().unwrap_or_else(none)));
            }
            warnings.extend(omissions);
        }
        if rows.windows(2).any(|pair| pair[0].2 != pair[1].2) {
            return Err(mixed_statistics());
        }
        Ok(Self { warnings, provenance, rows })
    }

    /// Which time its rows have.
    pub fn statistic(&self) -> Statistic {
        self.rows.first().map_or(self.provenance.statistic, |row| row.2)
    }

    /// [Replaces](OutputKind::replace) a measurement file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let Provenance { algorithm, shape, device, .. } = &self.provenance;
        let write = || -> csv::Result<Vec<u8>> {
            let mut rows = csv::Writer::from_writer(Vec::new());
            rows.write_record(&COLUMNS[..KNOWN_COLUMNS])?;
            for (Cell { collective, bytes }, time_us, statistic) in &self.rows {
                let place = (collective.name(), shape.nodes, shape.ranks_per_node, bytes);
                rows.serialize((
                    place,
                    algorithm.to_string(),
                    time_us,
                    device,
                    statistic.launch(),
                ))?;
            }
            Ok(rows.into_inner().map_err(|error| error.into_error())?)
        };
        Ok(Self::OUTPUT.replace(path, write().expect("memory takes any row"))?)
    }
}

impl Statistic {
    /// All imports of one statistic share a launch, so that `fit` compares the algorithms of several.
    pub(crate) fn launch(self) -> &'static str {
        match self {
            Self::Max => "imported-max",
            Self::Avg => "imported-avg",
        }
    }
}

pub(crate) fn mixed_statistics() -> Error {
    let fault = "some times are the slowest rank's and some the mean over the ranks, which cannot be compared";
    Error::BadInput(format!("{fault}; import all with --avg, or run OSU with -f"))
}

impl fmt::Display for Statistic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Max => "the slowest rank's mean time (Max Latency, t_max)",
            Self::Avg => "the mean time over all ranks (Avg Latency, t_avg)",
        })
    }
}

fn each_line(path: &Path, mut take: impl FnMut(&str, &Lines)) -> Result<()> {
    let unreadable =
        |error| Error::BadInput(format!("{}: cannot read the output: {error}", path.display()));
    let mut lines = Lines::open(path, MAX_BYTES).map_err(unreadable)?;
    while lines.advance().map_err(unreadable)? {
        take(&String::from_utf8_lossy(&lines.text), &lines);
    }
    Ok(())
}
