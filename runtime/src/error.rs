//! What can go wrong before a call communicates.

use collsel_algorithms::Collective;

/// The result of a call to collsel.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call did nothing.
///
/// Errors come back before a collective communicates, so the communicator stays usable. A failure
/// after that point cannot be undone by one rank, and ends the job with a message.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A profile, variable or option is missing or malformed, or forces an algorithm that cannot
    /// serve the call. Every rank gets the same error.
    #[error("{0}")]
    Configuration(String),
    /// The arguments of this rank's call do not fit together.
    #[error("{collective}: {reason}")]
    Argument {
        /// The collective that was called.
        collective: Collective,
        /// What is wrong.
        reason: String,
    },
    /// The call needs a declaration in [`Options`](crate::Options) that was not made.
    #[error("{what} needs `Options::{option}()` when the communicator is made")]
    Undeclared {
        /// What was tried.
        what: &'static str,
        /// The method that allows it.
        option: &'static str,
    },
    /// No context id is free on all members of the new communicator. Each of them gets this error.
    #[error("all {0} communicator contexts are in use; drop some communicators first")]
    ContextsExhausted(usize),
    /// The buffers of [`allocate`](crate::Communicator::allocate) would not fit in a node's memory.
    /// Every rank gets this error.
    #[error(
        "allocate: the ranks on the node of rank {rank} ask for {bytes} bytes, and it has \
         {memory_bytes}; ask for fewer elements"
    )]
    TooLarge {
        /// The node's first rank.
        rank: usize,
        /// What its ranks asked for together.
        bytes: u64,
        /// All the memory that it has, or what their control group has left for them.
        memory_bytes: u64,
    },
    /// The MPI library cannot host collsel.
    #[error("{0}")]
    Mpi(String),
}

impl Error {
    /// Whether the user's input is at fault, rather than the program or the machine.
    pub fn is_bad_input(&self) -> bool {
        matches!(self, Self::Configuration(_))
    }
}

/// Shows the message, since this is what `?` in `main` prints.
impl std::fmt::Debug for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        std::fmt::Display::fmt(self, f)
    }
}

impl From<collsel_profiles::Error> for Error {
    fn from(error: collsel_profiles::Error) -> Self {
        Self::Configuration(error.to_string())
    }
}
