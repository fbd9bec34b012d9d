//! The ways in which a command ends badly, and their exit statuses.

use std::fmt::Display;
use std::process::ExitCode;

use crate::output;

/// What a command returns.
pub type Outcome<T = ()> = Result<T, Failure>;

/// A message for the user and a non-zero exit status.
#[derive(Debug)]
pub struct Failure {
    status: u8,
    message: Option<String>,
}

impl Failure {
    /// The work or a check failed: status 1.
    pub fn work(message: impl Display) -> Self {
        Self { status: 1, message: Some(message.to_string()) }
    }

    /// Bad usage or input: status 2.
    pub fn bad_input(message: impl Display) -> Self {
        Self { status: 2, message: Some(message.to_string()) }
    }

    /// The same status, for a failure that has been reported already.
    pub fn silent(self) -> Self {
        Self { message: None, ..self }
    }

    /// Prints the message, if it has one, and gives the exit status.
    pub fn report(&self) -> ExitCode {
        if let Some(message) = &self.message {
            output::note("error", message);
        }
        ExitCode::from(self.status)
    }
}

impl From<collsel_profiles::Error> for Failure {
    fn from(error: collsel_profiles::Error) -> Self {
        Self::bad_input(error)
    }
}

impl From<collsel_profiles::OutputError> for Failure {
    fn from(error: collsel_profiles::OutputError) -> Self {
        collsel_tuner::Error::from(error).into()
    }
}

impl From<collsel_tuner::Error> for Failure {
    fn from(error: collsel_tuner::Error) -> Self {
        if error.is_bad_input() { Self::bad_input(error) } else { Self::work(error) }
    }
}

impl From<collsel_records::Error> for Failure {
    fn from(error: collsel_records::Error) -> Self {
        collsel_tuner::Error::from(error).into()
    }
}

impl From<collsel::Error> for Failure {
    fn from(error: collsel::Error) -> Self {
        collsel_tuner::Error::from(error).into()
    }
}
