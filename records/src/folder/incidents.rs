//! incidents.csv: the candidates that gave a wrong result, hung, or were running when a job died.

use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use collsel_algorithms::{Name, Shape};
use collsel_profiles::OutputKind;

use super::journal::{self, Rows};
use crate::read::{Format, Journal, Table};
use crate::{Cell, Result};

pub(crate) const INCIDENTS: &str = "incidents.csv";

const COLUMNS: [&str; 7] =
    ["collective", "nodes", "ranks_per_node", "bytes", "algorithm", "launch", "cause"];
const LAUNCH: usize = 5;
const CAUSE: usize = 6;

const FORMAT: Format = Format {
    what: "the incidents",
    columns: &COLUMNS,
    required: COLUMNS.len(),
    journal: Some(Journal { marks: [LAUNCH, CAUSE], sample: None, least_width: COLUMNS.len() }),
    max_bytes: 1 << 20,
};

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

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|cause| cause.name().eq_ignore_ascii_case(name))
    }

    fn is_cut_short(text: &str) -> bool {
        Self::ALL.iter().any(|cause| cause.name() != text && cause.name().starts_with(text))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Wrong => "wrong",
            Self::Hung => "hung",
            Self::Died => "died",
        }
    }
}

impl Incident {
    pub(super) const OUTPUT: OutputKind = OutputKind::new("a list of incidents", |text| {
        let mut lines = text.split(['\n', '\r']).map(str::to_ascii_lowercase);
        lines.any(|line| ["collective", "launch", "cause"].iter().all(|it| line.contains(it)))
    });

    /// The incidents in a file; none if there is no such file, or someone has emptied it.
    pub(crate) fn read_all(path: &Path, warnings: &mut Vec<String>) -> Result<Vec<Self>> {
        if is_blank(path) {
            return Ok(Vec::new());
        }
        let (mut table, mut incidents) = (Table::open(path, &FORMAT)?, Vec::new());
        while table.advance()? {
            if Cause::is_cut_short(table.text(CAUSE)?) {
                table.leave_out("the row is incomplete")?;
                continue;
            }
            incidents.push(Self {
                shape: table.shape()?,
                cell: table.cell()?,
                algorithm: table.algorithm()?,
                launch: table.text(LAUNCH)?.into(),
                cause: table.value(CAUSE, "wrong, hung or died", Cause::named)?,
            });
        }
        warnings.extend(table.warnings());
        Ok(incidents)
    }

    /// Adds a row. People edit the file, so its last line may lack its end, and its columns may
    /// have moved; the row then gets a header of its own.
    pub(super) fn append_to(&self, path: &Path) -> io::Result<()> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        journal::mend_last_line(&file, COLUMNS.len())?;
        let mut rows = Rows::from_writer(Vec::new());
        if !std::fs::read(path)?.starts_with(format!("{}\n", COLUMNS.join(",")).as_bytes()) {
            rows.write_record(COLUMNS)?;
        }
        rows.write_record(self.fields())?;
        journal::append(&file, rows)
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

    /// The incident that has these [`fields`](Self::fields).
    pub(super) fn parse(row: &[&str]) -> Option<Self> {
        let &[collective, nodes, ranks_per_node, bytes, algorithm, launch, cause] = row else {
            return None;
        };
        Some(Self {
            shape: Shape {
                nodes: nodes.parse().ok()?,
                ranks_per_node: ranks_per_node.parse().ok()?,
            },
            cell: Cell { collective: collective.parse().ok()?, bytes: bytes.parse().ok()? },
            algorithm: algorithm.parse().ok()?,
            launch: launch.into(),
            cause: Cause::named(cause)?,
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

/// Whether the file is missing, or holds nothing but white space.
fn is_blank(path: &Path) -> bool {
    match File::open(path) {
        Ok(file) => {
            BufReader::new(file).bytes().all(|it| it.is_ok_and(|it| it.is_ascii_whitespace()))
        }
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    }
}
