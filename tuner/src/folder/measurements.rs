//! measurements.csv: one row for each sample, written as it is taken.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use collsel_algorithms::Shape;

use crate::{Error, Result, Samples, Stage, Visit};

const COLUMNS: [&str; 11] = [
    "collective",
    "nodes",
    "ranks_per_node",
    "bytes",
    "algorithm",
    "time_us",
    "device",
    "launch",
    "visit",
    "stage",
    "hop_ns",
];

/// The file that a run adds its samples to.
pub(crate) struct Measurements {
    path: PathBuf,
    writer: csv::Writer<File>,
    shape: Shape,
    device: String,
    launch: String,
    visits: usize,
}

impl Measurements {
    /// Opens the file, keeping the rows of earlier runs.
    pub fn open(path: &Path, shape: Shape, device: &str, launch: &str) -> io::Result<Self> {
        let file = File::options().read(true).append(true).create(true).open(path)?;
        let (expected, mut header) = (COLUMNS.join(","), String::new());
        BufReader::new((&file).take(2 * expected.len() as u64)).read_line(&mut header)?;
        let mut writer = csv::Writer::from_writer(file);
        if header.is_empty() {
            writer.write_record(COLUMNS)?;
            writer.flush()?;
        } else if header.trim_end() != expected {
            return Err(io::Error::other("it has other columns than tune writes"));
        }
        let (device, launch) = (device.to_owned(), launch.to_owned());
        Ok(Self { path: path.to_owned(), writer, shape, device, launch, visits: 0 })
    }

    pub fn record(&mut self, stage: Stage, visit: &Visit, samples: &Samples) -> Result<()> {
        self.visits += 1;
        self.write(stage, visit, samples)
            .map_err(|source| Error::Write { path: self.path.clone(), source })
    }

    fn write(&mut self, stage: Stage, visit: &Visit, samples: &Samples) -> io::Result<()> {
        let [nodes, ranks_per_node, bytes, number] =
            [self.shape.nodes, self.shape.ranks_per_node, visit.cell.bytes, self.visits]
                .map(|number| number.to_string());
        let hop_ns = samples.hop_ns.map_or_else(String::new, |hop_ns| format!("{hop_ns:.0}"));
        for (contestant, times_us) in visit.contestants.iter().zip(&samples.times_us) {
            let algorithm = contestant.to_string();
            for time_us in times_us {
                self.writer.write_record([
                    visit.cell.collective.name(),
                    &nodes,
                    &ranks_per_node,
                    &bytes,
                    &algorithm,
                    &format!("{time_us:.3}"),
                    &self.device,
                    &self.launch,
                    &number,
                    stage.name(),
                    &hop_ns,
                ])?;
            }
        }
        self.writer.flush()
    }
}
