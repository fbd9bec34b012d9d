//! What can go wrong.

/// The result of anything in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the work was refused, or failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request cannot be met; the text has the remedy.
    #[error("{0}")]
    BadInput(String),
    /// The work itself failed.
    #[error("{0}")]
    Failed(String),
    /// A file could not be read or written.
    #[error(transparent)]
    Files(#[from] collsel_records::Error),
    /// The runtime refused a call.
    #[error(transparent)]
    Runtime(#[from] collsel::Error),
}

impl Error {
    /// Whether the user's input is at fault, rather than the work.
    pub fn is_bad_input(&self) -> bool {
        match self {
            Self::BadInput(_) => true,
            Self::Failed(_) => false,
            Self::Files(error) => error.is_bad_input(),
            Self::Runtime(error) => error.is_bad_input(),
        }
    }
}

impl From<collsel_profiles::OutputError> for Error {
    fn from(error: collsel_profiles::OutputError) -> Self {
        Self::Files(error.into())
    }
}
