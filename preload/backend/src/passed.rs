//! Why a call went to the MPI library.

use collsel::abi::Reason;

/// A reason, as the summary counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Passed {
    Chosen,
    NoProgress,
    Invalid,
    OneRank,
    Outsiders,
    NoContext,
    NotSetUp,
    Session,
    Freed,
    Gpu,
    BadProfile,
    Disabled,
}

impl From<Reason> for Passed {
    #[inline]
    fn from(reason: Reason) -> Self {
        match reason {
            Reason::Chosen => Self::Chosen,
            Reason::NoProgress => Self::NoProgress,
            Reason::NoContext => Self::NoContext,
            Reason::Invalid => Self::Invalid,
        }
    }
}

impl Passed {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Chosen => "the profile chose native",
            Self::NoProgress => "this library has no hook by which collsel could move it",
            Self::Invalid => "an invalid argument",
            Self::OneRank => "a communicator of one rank",
            Self::Outsiders => "an inter-communicator, or ranks of another job",
            Self::NoContext => "too many live communicators and persistent calls",
            Self::NotSetUp => "its communicator awaits a blocking call with even blocks",
            Self::Session => "some rank has communicators of an MPI session",
            Self::Freed => "the communicator is being freed",
            Self::Gpu => "a GPU runtime is loaded",
            Self::BadProfile => "the profile could not be loaded",
            Self::Disabled => "collsel is disabled",
        }
    }
}
