//! incidents.csv: the candidates that gave a wrong result, hung, or were running when a job died.

use std::fs::File;
use std::io;
use std::path::Path;

use collsel_algorithms::{Name, Shape};

use crate::{Cell, Error, Result};

pub(crate) const INCIDENTS: &str = "incidents.csv";

const COLUMNS: [&str; 7] =
    ["collective", "nodes", "ranks_per_node", "bytes", "algorithm", "launch", "cause"];

/// Something that a candidate did.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Incident {
    /// Where it ran.
    pub shape: Shape,
    /// What it was asked to do.
    pub cell: Cell,
    /// The candidate.
    pub algorithm: Name,
    /// The launch, as in the measurements.
    pub launch: String,
    /// What happened.
    pub cause: Cause,
}

/// What went wrong with a candidate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// Its result was wrong.
    Wrong,
    /// One of its calls took longer than the time-out.
    Hung,
    /// The job crashed or was killed while it ran.
    Died,
}

impl Cause {
    const ALL: [Self; 3] = [Self::Wrong, Self::Hung, Self::Died];

    fn name(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Hung => "hung",
            Self::Died => "died",
        }
    }
}

impl Incident {
    /// The incidents in a file; none if there is no such file.
    pub(crate) fn read_all(path: &Path) -> Result<Vec<Self>> {
        if !path.exists() {
            return Ok(Vec::new());
        }
        let refuse = |cause: String| {
            Error::BadInput(format!("{}: {cause}; mend the file, or remove it", path.display()))
        };
        let mut reader = csv::ReaderBuilder::new();
        let reader = reader.trim(csv::Trim::All).comment(Some(b'#')).flexible(true).from_path(path);
        let rows = reader.map_err(|error| refuse(error.to_string()))?.into_records();
        let rows = rows.filter(|row| !row.as_ref().is_ok_and(|row| row.iter().all(str::is_empty)));
        let incident = |row: csv::Result<csv::StringRecord>| {
            let row = row.map_err(|error| refuse(error.to_string()))?;
            let line = row.position().map_or(0, csv::Position::line);
            Self::parse(&row)
                .ok_or_else(|| refuse(format!("line {line} is not {}", COLUMNS.join(","))))
        };
        rows.map(incident).collect()
    }

    pub(super) fn append_to(&self, path: &Path) -> io::Result<()> {
        let file = File::options().append(true).create(true).open(path)?;
        let is_new = file.metadata()?.len() == 0;
        let mut writer = csv::Writer::from_writer(file);
        if is_new {
            writer.write_record(COLUMNS)?;
        }
        writer.write_record(self.fields())?;
        writer.flush()
    }

    pub(super) fn fields(&self) -> [String; COLUMNS.len()] {
        let Self { shape, cell, algorithm, launch, cause } = self;
        [
            cell.collective.to_string(),
            shape.nodes.to_string(),
            shape.ranks_per_node.to_string(),
            cell.bytes.to_string(),
            algorithm.to_string(),
            launch.clone(),
            cause.name().into(),
        ]
    }

    pub(super) fn parse(row: &csv::StringRecord) -> Option<Self> {
        let number = |index| row.get(index)?.parse().ok();
        Some(Self {
            shape: Shape { nodes: number(1)?, ranks_per_node: number(2)? },
            cell: Cell { collective: row.get(0)?.parse().ok()?, bytes: number(3)? },
            algorithm: row.get(4)?.parse().ok()?,
            launch: row.get(5)?.into(),
            cause: Cause::ALL.into_iter().find(|cause| row.get(6) == Some(cause.name()))?,
        })
    }
}

impl std::fmt::Display for Incident {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { shape, cell, algorithm, cause, .. } = self;
        let what = match cause {
            Cause::Wrong => "gave a wrong result",
            Cause::Hung => "hung",
            Cause::Died => "was running when the job died",
        };
        write!(f, "{cell} on {shape}: {algorithm} {what}")
    }
}
