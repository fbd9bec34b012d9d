//! The options that say what to measure, and the warning about what was not.

use collsel_algorithms::{Bytes, Collective};
use collsel_tuner::{Cell, Sizes};

use crate::output;

/// Why cells are skipped.
pub const TOO_LARGE: &str = "skipped, since the buffers would not fit memory (-M) or MPI's int";

/// The cells that `tune` and `bench` measure.
#[derive(clap::Args)]
pub struct Grid {
    #[command(flatten)]
    pub selection: Selection,
    /// The sizes, in steps of 4x, or one size [default: 8:8MiB]
    #[arg(short = 'm', long, value_name = "MIN:MAX")]
    pub sizes: Option<Sizes>,
    /// The most memory for one rank's calls [default: its share of half the node's]
    #[arg(short = 'M', long, value_name = "SIZE")]
    memory: Option<Bytes>,
}

/// The collectives that a command covers.
#[derive(clap::Args)]
pub struct Selection {
    /// The collectives, such as bcast,allreduce [default: all]
    #[arg(short, long, alias = "collective", value_name = "LIST", value_delimiter = ',')]
    pub collectives: Vec<Collective>,
}

impl Grid {
    pub fn memory_bytes(&self) -> Option<usize> {
        self.memory.map(|Bytes(bytes)| bytes)
    }
}

/// Lists the cells that were left out, if there are any.
pub fn warn_of(cells: &[Cell], reason: &str) {
    let list = |cells: &[Cell]| {
        let later = cells[1..].iter().map(|cell| format!(", {}", Bytes(cell.bytes)));
        format!("{}{}", cells[0], later.collect::<String>())
    };
    let lists: Vec<_> = cells.chunk_by(|a, b| a.collective == b.collective).map(list).collect();
    if !lists.is_empty() {
        output::warn(format!("{reason}: {}", lists.join("; ")));
    }
}
