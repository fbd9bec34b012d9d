//! measurements.csv: one row for each sample, written as it is taken.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use collsel_algorithms::Shape;
use rustix::fs::{FlockOperation, flock};
use rustix::io::Errno;

use super::journal::{self, MAX_ROW_BYTES, Rows};
use crate::read::{COLUMNS, CONTROL, DISTURBED, FIRST_COLUMNS};
use crate::{Samples, Stage, Visit};

/// The file that a run adds its samples to.
pub(super) struct Measurements {
    file: File,
    /// How many columns it has. One of the first version keeps its own.
    width: usize,
    /// How many this launch has added.
    pub visits: usize,
}

/// Where and when samples were taken.
pub(super) struct Origin<'a> {
    pub shape: Shape,
    pub device: &'a str,
    pub launch: &'a str,
}

impl Measurements {
    /// Opens the file, keeping the rows of earlier runs.
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        // Some parallel file systems have no locks, which is no reason to refuse.
        if flock(&file, FlockOperation::NonBlockingLockExclusive) == Err(Errno::WOULDBLOCK) {
            return Err(io::ErrorKind::WouldBlock.into());
        }
        let mut header = String::new();
        BufReader::new((&file).take(MAX_ROW_BYTES)).read_line(&mut header)?;
        if header.is_empty() {
            let mut rows = Rows::from_writer(Vec::new());
            rows.write_record(COLUMNS)?;
            journal::append(&file, rows)?;
            header = COLUMNS.join(",");
        }
        let is_its = |&width: &usize| {
            header.trim_start_matches('\u{feff}').trim_end() == COLUMNS[..width].join(",")
        };
        let width = [COLUMNS.len(), FIRST_COLUMNS].into_iter().find(is_its);
        let width =
            width.ok_or_else(|| io::Error::other("it has other columns than tune writes"))?;
        journal::mend_last_line(&file, width)?;
        Ok(Self { file, width, visits: 0 })
    }

    pub fn add(
        &mut self,
        Origin { shape, device, launch }: Origin<'_>,
        stage: Stage,
        visit: &Visit,
        samples: &Samples,
    ) -> io::Result<()> {
        self.visits += 1;
        let [nodes, ranks_per_node, bytes, number] =
            [shape.nodes, shape.ranks_per_node, visit.cell.bytes, self.visits]
                .map(|number| number.to_string());
        let hop_ns = samples.hop_ns.map_or_else(String::new, |hop_ns| format!("{hop_ns:.0}"));
        let mut rows = Rows::from_writer(Vec::new());
        let is_disturbed = samples.is_disturbed(visit);
        for (index, (candidate, times_us)) in
            visit.candidates.iter().zip(&samples.times_us).enumerate()
        {
            let algorithm = candidate.to_string();
            let stage = match visit.control == Some(index) {
                _ if is_disturbed => DISTURBED,
                true => CONTROL,
                false => stage.name(),
            };
            for time_us in times_us {
                rows.write_record(
                    &[
                        visit.cell.collective.name(),
                        &nodes,
                        &ranks_per_node,
                        &bytes,
                        &algorithm,
                        &format!("{time_us:.3}"),
                        device,
                        launch,
                        &number,
                        stage,
                        &hop_ns,
                        visit.habit.name(),
                    ][..self.width],
                )?;
            }
        }
        journal::append(&self.file, rows)
    }
}
