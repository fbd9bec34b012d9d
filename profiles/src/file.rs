//! Reading a file up to the limit.

use std::fs::File;
use std::io::{self, Read};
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
