//! Writing a file that a user names, without ever replacing one of another kind.

mod destination;

use std::path::{Path, PathBuf};
use std::{fmt, io};

use crate::file;
use destination::Destination;

/// One kind of file that collsel writes.
///
/// ```
/// use collsel_profiles::OutputKind;
///
/// const LIST: OutputKind = OutputKind::new("a list", |text| text.starts_with("- "));
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("notes.txt");
/// LIST.replace(&path, "- milk\n")?;
/// LIST.replace(&path, "- eggs\n")?;
/// std::fs::write(&path, "Dear diary")?;
/// assert!(LIST.replace(&path, "- milk\n").unwrap_err().is_refusal());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct OutputKind {
    name: &'static str,
    recognizes: fn(&str) -> bool,
    is_synced: bool,
}

/// What is at a path that may be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Occupant {
    /// No file, or one that holds only white space.
    Nothing,
    /// A file of the same kind.
    Earlier,
    /// A pipe, a character device, or wherever stdout or stderr goes. What is written is added.
    Stream,
}

/// Why an output was not written.
#[derive(Debug)]
pub struct OutputError {
    path: PathBuf,
    kind: &'static str,
    /// `None` if the file is of another kind.
    cause: Option<io::Error>,
}

impl OutputKind {
    /// `name` completes "it is not ...". `recognizes` gets up to the first MiB of a file's text.
    pub const fn new(name: &'static str, recognizes: fn(&str) -> bool) -> Self {
        Self { name, recognizes, is_synced: true }
    }

    /// The same, for files that come in thousands and are cheap to make again: nobody waits for
    /// them to reach the disk.
    #[must_use]
    pub const fn unsynced(self) -> Self {
        Self { is_synced: false, ..self }
    }

    /// Finds out, before any work is spent, whether `path` may be written. It leaves no mark.
    pub fn check(&self, path: &Path) -> Result<Occupant, OutputError> {
        let (destination, occupant) = self.inspect(path)?;
        destination.probe().map_err(|cause| self.fault(path, Some(cause)))?;
        Ok(occupant)
    }

    /// Writes the file in one step, so that nobody reads half of it and a failure leaves the
    /// earlier one. Symbolic links are followed, and the mode is kept.
    ///
    /// A file that can be written but not renamed over, as in a read-only folder, is overwritten.
    pub fn replace(&self, path: &Path, content: impl AsRef<[u8]>) -> Result<(), OutputError> {
        let (destination, _) = self.inspect(path)?;
        let written = destination.write(content.as_ref(), self.is_synced);
        written.map_err(|cause| self.fault(path, Some(cause)))
    }

    fn inspect(&self, path: &Path) -> Result<(Destination, Occupant), OutputError> {
        let fail = |cause| self.fault(path, Some(cause));
        let destination = Destination::find(path).map_err(fail)?;
        let occupant = match &destination {
            Destination::Standard(_) | Destination::Device(_) => Occupant::Stream,
            Destination::New(_) => Occupant::Nothing,
            Destination::Old(_, metadata) if metadata.len() == 0 => Occupant::Nothing,
            Destination::Old(_, metadata) => {
                let bytes = file::read(path).map_err(fail)?;
                let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
                if text.trim().is_empty() && bytes.len() as u64 == metadata.len() {
                    Occupant::Nothing
                } else if (self.recognizes)(&text) {
                    Occupant::Earlier
                } else {
                    return Err(self.fault(path, None));
                }
            }
        };
        Ok((destination, occupant))
    }

    fn fault(&self, path: &Path, cause: Option<io::Error>) -> OutputError {
        OutputError { path: path.into(), kind: self.name, cause }
    }
}

impl OutputError {
    /// Whether a file of another kind was in the way. If not, the writing itself failed.
    pub fn is_refusal(&self) -> bool {
        self.cause.is_none()
    }
}

impl fmt::Display for OutputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        use io::ErrorKind::*;

        let (path, kind) = (self.path.display(), self.kind);
        let Some(cause) = &self.cause else {
            let remedy = "choose another name, or remove the file";
            return write!(f, "{path}: will not replace this file, which is not {kind}; {remedy}");
        };
        let remedy = match cause.kind() {
            StorageFull | QuotaExceeded => "free some space",
            FileTooLarge => "raise `ulimit -f`",
            _ => "name a file that you can write to",
        };
        write!(f, "{path}: cannot write {kind}: {cause}; {remedy}")
    }
}

impl std::error::Error for OutputError {}
