//! collsel under a real launcher, on this machine and on a virtual cluster.

mod benchmark;
mod commands;
mod examples;
mod export;
mod for_export;
mod mixed_types;
mod outdated;
mod preload;
mod runtime;
mod shared_buffers;
mod soak;
mod trace;
mod tune;

const SCENARIO: &str = env!("CARGO_BIN_EXE_scenario");

/// The rows of CSV text, each as its named `columns` joined by spaces.
fn rows(text: &str, columns: &[&str]) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let header = reader.headers().unwrap().clone();
    let place = |name: &&str| {
        header.iter().position(|it| it == *name).unwrap_or_else(|| panic!("no {name} in {text}"))
    };
    let places: Vec<_> = columns.iter().map(place).collect();
    let row = |record: csv::StringRecord| {
        places.iter().map(|&at| &record[at]).collect::<Vec<_>>().join(" ")
    };
    reader.records().map(|record| row(record.unwrap())).collect()
}
