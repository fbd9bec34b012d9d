//! Reading a file up to the limit, and replacing one in one step.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use collsel_algorithms::Bytes;

use crate::{Error, Profile};

/// The start of a file: all of it, or one byte more than the limit.
pub(crate) fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(Profile::MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Refuses a length past the limit. `kind` says what the file was taken for.
pub(crate) fn check_length(bytes: usize, kind: &str) -> Result<(), Error> {
    if bytes <= Profile::MAX_BYTES {
        return Ok(());
    }
    let limit = Bytes(Profile::MAX_BYTES);
    Err(Error::new(format!("larger than {limit}, the limit for a {kind}; is it the right file?")))
}

/// Whether the name ends in `.yaml` or `.yml`, in any letter case.
pub(crate) fn is_yaml(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Writes a new file and renames it, so that a job never reads half of one.
pub(crate) fn replace(path: &Path, text: &str) -> io::Result<()> {
    // The rename would put a file in the place of a device or a pipe.
    if path.exists() && !path.is_file() {
        return Err(io::Error::other("it is not a regular file; name one"));
    }
    let folder = path.parent().unwrap_or(Path::new("."));
    // Unlike with `tempfile_in`, the umask decides who may read it, as for any other file.
    let file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.as_file().write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    file.persist(path)?;
    Ok(())
}
