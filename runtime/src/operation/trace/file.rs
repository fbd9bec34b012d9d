//! The trace's file, and all that this process has to put in it.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use collsel_profiles::{Occupant, OutputKind};

use super::{Class, Row, Totals, add, locked, name, octave};

const COLUMNS: [&str; 8] =
    ["collective", "nodes", "ranks_per_node", "bytes", "algorithm", "calls", "time_us", "mean_us"];

const OUTPUT: OutputKind = OutputKind::new("a trace", is_trace);

/// By the variable's value, so that a later runtime adds to the same file from any folder.
static FILES: Mutex<BTreeMap<String, Arc<Mutex<TraceFile>>>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
pub struct TraceFile {
    path: PathBuf,
    /// Whether what is written is added to what was, so that only the last version is of use.
    is_stream: bool,
    rows: BTreeMap<Row, Totals>,
    /// The mean over the ranks of the time in each class, once a runtime has ended.
    means: BTreeMap<Class, Duration>,
    /// Whether the file lacks something.
    is_stale: bool,
    /// The last warning, which is not repeated.
    warning: String,
}

impl TraceFile {
    pub fn named(name: &str) -> Arc<Mutex<Self>> {
        let new = || Arc::new(Mutex::new(Self { path: name::resolve(name), ..Self::default() }));
        Arc::clone(locked(&FILES).entry(name.into()).or_insert_with(new))
    }

    pub fn check(&mut self) -> Result<(), String> {
        let occupant =
            OUTPUT.check(&self.path).map_err(|error| format!("COLLSEL_TRACE: {error}"))?;
        self.is_stream = occupant == Occupant::Stream;
        Ok(())
    }

    /// Makes the file due for writing, even if there are no `rows`.
    pub fn add(&mut self, rows: impl IntoIterator<Item = (Row, Totals)>) {
        rows.into_iter().for_each(|(row, totals)| add(self.rows.entry(row).or_default(), totals));
        self.is_stale = true;
    }

    pub fn add_to_means(&mut self, parts: Vec<(Class, Duration)>) {
        parts.into_iter().for_each(|(class, time)| *self.means.entry(class).or_default() += time);
    }

    /// Writes the file if it is due, or warns. A stream waits until the runtime `has_ended`.
    pub fn update(&mut self, has_ended: bool) {
        if !self.is_stale || self.is_stream && !has_ended {
            return;
        }
        match OUTPUT.replace(&self.path, self.text().expect("rows of one width, in memory")) {
            Ok(()) => self.is_stale = false,
            Err(error) => self.warn(error),
        }
    }

    fn warn(&mut self, message: impl std::fmt::Display) {
        let warning = format!("collsel: warning: COLLSEL_TRACE: {message}\n");
        if warning != self.warning {
            // With stderr gone there is nowhere left to complain.
            let _ = io::stderr().write_all(warning.as_bytes());
            self.warning = warning;
        }
    }

    fn text(&self) -> csv::Result<Vec<u8>> {
        let mut text = csv::Writer::from_writer(Vec::new());
        text.write_record(COLUMNS)?;
        let class = |(name, nodes, ranks, bytes, _): &Row| {
            Some((name.clone(), *nodes, *ranks, octave(name.parse().ok()?, *bytes)))
        };
        let mut totals_ns = BTreeMap::<_, u128>::new();
        self.rows.iter().for_each(|(row, totals)| {
            *totals_ns.entry(class(row)).or_default() += totals.1.as_nanos()
        });
        // In whole numbers, since the program may have floating-point exceptions trapped.
        let microseconds = |ns: u128| format!("{}.{:03}", ns / 1000, ns % 1000);
        for (row, (calls, time)) in &self.rows {
            // The rows of a class share its mean as they share rank 0's time.
            let mean = class(row).and_then(|class| self.means.get(&class));
            let mean_ns =
                mean.map(|mean| mean.as_nanos() * time.as_nanos() / totals_ns[&class(row)].max(1));
            text.serialize((row, calls, microseconds(time.as_nanos()), mean_ns.map(microseconds)))?;
        }
        Ok(text.into_inner().map_err(|error| error.into_error())?)
    }
}

/// Whether the header has a trace's columns, with the last or without, and no others, however a spreadsheet has saved it.
fn is_trace(text: &str) -> bool {
    let mut lines = text.split(['\n', '\r']).map(|line| line.trim_matches([' ', ',', '"']));
    let header = lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default();
    let spell = |name: &str| name.trim_matches([' ', '"']).to_lowercase().replace([' ', '-'], "_");
    let names: BTreeSet<_> = header.split([',', ';', '\t']).map(spell).collect();
    [&COLUMNS[..], &COLUMNS[..COLUMNS.len() - 1]]
        .iter()
        .any(|columns| names == columns.iter().map(|&it| it.into()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_trace_is_known_by_its_columns() {
        let header = COLUMNS.join(",");
        let saved = format!("# run 1\r\n\"{}\"\r\n", COLUMNS.join("\", \"").to_uppercase());
        assert!(is_trace(&header) && is_trace(&header.replace(",mean_us", "")) && is_trace(&saved));
        assert!(!is_trace(&header.replace("calls,", "")));
        assert!(!is_trace(&format!("{header},launch")));
        assert!(!is_trace(&format!("The program's output\n{header}")));
    }
}
