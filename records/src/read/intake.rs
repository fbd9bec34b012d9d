//! From the rows of measurement files to [`Records`], in bounded memory.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use collsel_algorithms::Name;
use indexmap::{Equivalent, IndexMap, IndexSet};

use super::table::{Format, Table};
use super::values::ALGORITHM;
use super::{
    CONTROL, Conditions, DISTURBED, FIRST_COLUMNS, Journal, Launch, Records, Sample, VisitKey,
};
use crate::{Error, FileKind, Habit, Result, Stage};

const FORMAT: Format = Format {
    what: "the measurements",
    columns: &super::COLUMNS,
    required: 6,
    journal: Some(Journal {
        marks: [LAUNCH, VISIT],
        sample: Some(TIME_US),
        least_width: FIRST_COLUMNS,
    }),
    max_bytes: 4 << 30,
};
const TIME_US: usize = 5;
const DEVICE: usize = 6;
const LAUNCH: usize = 7;
const VISIT: usize = 8;
const STAGE: usize = 9;
const HOP_NS: usize = 10;
const HABIT: usize = 11;

/// The most that all the files together may hold.
#[derive(Clone, Copy, Default)]
pub(super) struct Limits {
    pub rows: usize,
    pub visits: usize,
    pub names: usize,
    pub launches: usize,
    /// The text of the distinct algorithms, launches and devices.
    pub label_bytes: usize,
}

#[derive(Default)]
pub(super) struct Intake {
    limits: Limits,
    names: IndexSet<Name>,
    /// Each spelling's index into `names`, so that it is parsed once.
    spellings: HashMap<String, u16>,
    launches: IndexSet<LaunchKey<String>>,
    label_bytes: usize,
    visits: IndexMap<VisitKey, Conditions>,
    /// Each sample with its visit, in the order of the files.
    rows: Vec<(u32, Sample)>,
    warnings: Vec<String>,
}

#[derive(PartialEq, Eq, Hash)]
struct LaunchKey<Text> {
    name: Text,
    device: Text,
    /// Whether the name is that of the file, for want of a `launch`.
    is_file: bool,
}

impl Limits {
    pub const STATED: Self = Self {
        rows: 20_000_000,
        visits: 2_500_000,
        names: 50_000,
        launches: 50_000,
        label_bytes: 4 << 20,
    };
}

impl Intake {
    pub fn read(paths: &[PathBuf], limits: Limits) -> Result<Records> {
        let (mut intake, mut seen) = (Self { limits, ..Self::default() }, HashSet::new());
        for path in paths {
            if path.canonicalize().is_ok_and(|file| !seen.insert(file)) {
                intake.warnings.push(format!("{}: given twice, and read once", path.display()));
            } else {
                intake.read_file(path)?;
            }
        }
        Ok(intake.finish())
    }

    fn read_file(&mut self, path: &Path) -> Result<()> {
        let refuse = |what| Err(Error::BadInput(format!("{}: this is {what}", path.display())));
        match FileKind::of(path) {
            FileKind::Measurements => {}
            FileKind::Trace => {
                return refuse("a trace, not measurements; give it to `collsel tune --workload`");
            }
            FileKind::Comparison => {
                return refuse("a comparison, not measurements; give it to `collsel report`");
            }
        }
        let (mut table, file_name) = (Table::open(path, &FORMAT)?, path.display().to_string());
        while table.advance()? {
            let is_control = table.text(STAGE)?.eq_ignore_ascii_case(CONTROL);
            let visit = self.visit(&table, &file_name, is_control)?;
            let sample = Sample {
                name: self.name(&table)?,
                is_control,
                time_us: table.time(TIME_US)? as f32,
            };
            self.rows.push((visit, sample));
            self.check_limits(&table)?;
        }
        self.warnings.extend(table.warnings());
        Ok(())
    }

    fn visit(&mut self, row: &Table, file_name: &str, is_control: bool) -> Result<u32> {
        let key = VisitKey {
            cell: row.cell()?,
            shape: row.shape()?,
            launch: self.launch(row, file_name)?,
            number: row.optional(VISIT, Table::count)?,
        };
        let (stage, habit) = (row.text(STAGE)?, row.text(HABIT)?);
        let is_disturbed = stage.eq_ignore_ascii_case(DISTURBED);
        let habit = Habit::ALL
            .into_iter()
            .find(|known| known.name().eq_ignore_ascii_case(habit))
            .unwrap_or_default();
        let stage = Stage::ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(stage));
        let hop_ns = row.optional(HOP_NS, Table::time)?.map(|hop_ns| hop_ns as f32);
        let entry = self.visits.entry(key);
        let index = entry.index();
        let conditions =
            entry.or_insert(Conditions { stage, hop_ns, habit, has_stage: false, is_disturbed });
        if !is_control {
            let agrees =
                !std::mem::replace(&mut conditions.has_stage, true) || conditions.stage == stage;
            conditions.stage = stage.filter(|_| agrees);
        }
        Ok(index as u32)
    }

    fn launch(&mut self, row: &Table, file_name: &str) -> Result<usize> {
        let (name, device) = (row.text(LAUNCH)?, row.text(DEVICE)?);
        let is_file = name.is_empty();
        let name = if is_file { file_name } else { name };
        Ok(self.launches.get_index_of(&LaunchKey { name, device, is_file }).unwrap_or_else(|| {
            self.label_bytes += name.len() + device.len();
            self.launches
                .insert_full(LaunchKey { name: name.into(), device: device.into(), is_file })
                .0
        }))
    }

    fn name(&mut self, row: &Table) -> Result<u16> {
        let spelling = row.text(ALGORITHM)?;
        if let Some(&index) = self.spellings.get(spelling) {
            return Ok(index);
        }
        let index = self.names.insert_full(row.algorithm()?).0 as u16;
        self.spellings.insert(spelling.into(), index);
        self.label_bytes += spelling.len();
        Ok(index)
    }

    fn check_limits(&self, row: &Table) -> Result<()> {
        let counts = [
            (self.rows.len(), self.limits.rows, "rows"),
            (self.visits.len(), self.limits.visits, "visits"),
            (self.names.len(), self.limits.names, "algorithms"),
            (self.launches.len(), self.limits.launches, "launches"),
            (self.label_bytes, self.limits.label_bytes, "bytes of distinct names"),
        ];
        counts.iter().find(|(count, limit, _)| count > limit).map_or(Ok(()), |(_, limit, what)| {
            Err(row.fault(format!("over the limit of {limit} {what}; give fewer measurements")))
        })
    }

    /// Brings each visit's samples together, by a counting sort.
    fn finish(self) -> Records {
        let visits: Vec<_> = self.visits.into_iter().collect();
        let mut cursors = vec![0; visits.len()];
        self.rows.iter().for_each(|&(visit, _)| cursors[visit as usize] += 1);
        let mut start = 0;
        for cursor in &mut cursors {
            start += std::mem::replace(cursor, start);
        }
        let mut samples = vec![Sample::default(); self.rows.len()];
        for (visit, sample) in self.rows {
            let cursor = &mut cursors[visit as usize];
            samples[*cursor as usize] = sample;
            *cursor += 1;
        }
        let launch = |LaunchKey { name, device, .. }: LaunchKey<String>| Launch {
            name,
            device: Some(device).filter(|device| !device.is_empty()),
        };
        Records {
            names: self.names.into_iter().collect(),
            launches: self.launches.into_iter().map(launch).collect(),
            warnings: self.warnings,
            visits,
            samples,
            ends: cursors,
        }
    }
}

impl Equivalent<LaunchKey<String>> for LaunchKey<&str> {
    fn equivalent(&self, key: &LaunchKey<String>) -> bool {
        self.name == key.name && self.device == key.device && self.is_file == key.is_file
    }
}
