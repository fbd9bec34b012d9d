//! collsel under a real launcher, on this machine and on a virtual cluster.

mod benchmark;
mod between_nodes;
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

/// Whether the library lets collsel move nonblocking calls: Open MPI does, and MPICH from 4.3.
fn has_progress_hook() -> bool {
    let library = collsel::mpi_library();
    let is_from = |name: &str, release| library.strip_prefix(name).is_some_and(|it| it >= release);
    library.contains("Open MPI") || is_from("MPICH ", "4.3") || is_from("MVAPICH ", "4.1")
}
