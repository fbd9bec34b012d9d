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
