//! `COLLSEL_TRACE`: which algorithms ran, how often, and for how long.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use collsel_algorithms::{Algorithm, Shape};
use rustc_hash::FxHashMap;

use crate::network::Network;
use crate::setup::{decode, encode};

const COLUMNS: [&str; 7] =
    ["collective", "nodes", "ranks_per_node", "bytes", "algorithm", "calls", "time_us"];

/// The first five columns.
type Row = (String, usize, usize, usize, String);
/// The calls, and their total time.
type Totals = (u64, Duration);

/// What this process has written, so that a later runtime adds to it.
static WRITTEN: Mutex<BTreeMap<PathBuf, BTreeMap<Row, Totals>>> = Mutex::new(BTreeMap::new());

/// The calls on the communicators whose rank 0 this is, so that each call is counted once.
pub struct Trace {
    path: PathBuf,
    calls: FxHashMap<(Algorithm, Shape, usize), Totals>,
}

impl Trace {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), calls: FxHashMap::default() }
    }

    /// Finds out now, rather than when the job ends, whether the file can be written.
    pub fn check(path: &Path) -> Result<(), String> {
        let opened = std::fs::File::options().create(true).append(true).open(path);
        opened.map(drop).map_err(|error| cannot_write(path, &error))
    }

    pub fn record(&mut self, algorithm: &Algorithm, shape: Shape, bytes: usize, time: Duration) {
        add(self.calls.entry((algorithm.clone(), shape, bytes)).or_default(), (1, time));
    }

    /// Collective: rank 0 writes everyone's calls.
    pub fn finish(self, network: &mut dyn Network) {
        let row = |((algorithm, shape, bytes), totals): ((Algorithm, Shape, usize), Totals)| {
            let collective = algorithm.collective().to_string();
            ((collective, shape.nodes, shape.ranks_per_node, bytes, algorithm.to_string()), totals)
        };
        let own: Vec<(Row, Totals)> = self.calls.into_iter().map(row).collect();
        let all = network.gather(encode(&own));
        if network.rank() != 0 {
            return;
        }
        let mut written = WRITTEN.lock().unwrap_or_else(PoisonError::into_inner);
        let rows = written.entry(self.path.clone()).or_default();
        for (row, totals) in all.iter().flat_map(|bytes| decode::<Vec<(Row, Totals)>>(bytes)) {
            add(rows.entry(row).or_default(), totals);
        }
        if let Err(error) = write(&self.path, rows) {
            eprintln!("collsel: warning: {}", cannot_write(&self.path, &error));
        }
    }
}

fn add(totals: &mut Totals, (calls, time): Totals) {
    *totals = (totals.0 + calls, totals.1 + time);
}

fn write(path: &Path, rows: &BTreeMap<Row, Totals>) -> csv::Result<()> {
    let mut file = csv::Writer::from_path(path)?;
    file.write_record(COLUMNS)?;
    for (row, (calls, time)) in rows {
        file.serialize((row, calls, format!("{:.3}", time.as_secs_f64() * 1e6)))?;
    }
    Ok(file.flush()?)
}

fn cannot_write(path: &Path, error: &dyn std::error::Error) -> String {
    format!(
        "COLLSEL_TRACE: cannot write {}: {error}; name a file in a folder that you can write to",
        path.display()
    )
}
