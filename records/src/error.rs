//! What can go wrong.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the work was refused, or failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request cannot be met; the text has the remedy.
    #[error("{0}")]
    BadInput(String),
    /// Another run is writing to this file.
    #[error("{}: another run is writing to it; name another folder", .0.display())]
    Busy(PathBuf),
    /// The work itself failed.
    #[error("{0}")]
    Failed(String),
    /// A file of a tuning run could not be written.
    #[error("{}: {source}{}", path.display(), remedy(source))]
    Write {
        /// The file.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
    /// An output was refused, or could not be written.
    #[error(transparent)]
    Output(#[from] collsel_profiles::OutputError),
    /// A profile could not be read.
    #[error(transparent)]
    Profile(#[from] collsel_profiles::Error),
}

impl Error {
    /// Whether the user's input is at fault, rather than the work.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::BadInput(_) | Self::Busy(_) | Self::Profile(_) => true,
            Self::Failed(_) | Self::Write { .. } => false,
            Self::Output(error) => error.is_refusal(),
        }
    }
}

fn remedy(error: &io::Error) -> &'static str {
    match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => "; free some space, and add --resume",
        _ => "",
    }
}
