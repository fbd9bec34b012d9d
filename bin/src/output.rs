//! The two streams: results go to stdout, everything else to stderr.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};

use crate::failure::{Failure, Outcome};

/// Writes a result. A reader that has seen enough, such as `head`, is no failure.
pub fn print(bytes: impl AsRef<[u8]>) -> Outcome {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Failure::work(format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

/// Tells the user of something that does not stop the command.
pub fn warn(message: impl Display) {
    note("warning", message);
}

/// Writes `label: message` to stderr as one [printable] line, and in one piece, so that a launcher
/// cannot tear it.
pub fn note(label: &str, message: impl Display) {
    let line = format!("{label}: {}\n", printable(&message.to_string()));
    // With stderr gone there is nowhere left to complain.
    let _ = io::stderr().write_all(line.as_bytes());
}

/// Text with its control characters spelled out, so that it stays on its line and cannot steer
/// the terminal.
pub fn printable(text: &str) -> String {
    let spell = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.into() };
    text.chars().map(spell).collect()
}
