//! Which MPI library is loaded, and whether collsel can run on it.

use std::ffi::CStr;

use mpi::ffi;

use super::returned;
use crate::{Error, Result};

/// The name and version of the loaded MPI library, such as `Open MPI 4.1.4`. This does not start
/// MPI.
pub fn mpi_library() -> String {
    // MPICH's limit, which is the larger: the loaded library may not be the one of the headers.
    let mut text = vec![0_u8; 8192 + 1];
    // SAFETY: MPI allows this call at any time, and the buffer is long enough for any library.
    unsafe { checked!(PMPI_Get_library_version(text.as_mut_ptr().cast(), &mut 0)) };
    shorten(&CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy())
}

/// Refuses a loaded MPI library of the other family, whose handles would mean something else.
pub fn check_family() -> Result<()> {
    let loaded = mpi_library();
    if loaded.contains("Open MPI") != cfg!(open_mpi) {
        let built = if cfg!(open_mpi) { "Open MPI" } else { "the MPICH family" };
        return Err(Error::Mpi(format!(
            "collsel was built for {built}, but {loaded} is loaded; rebuild it in a new target \
             folder, with MPICC naming that library's mpicc"
        )));
    }
    Ok(())
}

/// Whether MPI has been initialised and not yet finalised.
pub fn is_running() -> bool {
    // SAFETY: MPI allows both calls at any time, and each writes its flag.
    unsafe {
        returned(|flag| checked!(PMPI_Initialized(flag))) != 0
            && returned(|flag| checked!(PMPI_Finalized(flag))) == 0
    }
}

/// Whether any thread may call MPI, one at a time.
pub fn allows_threads() -> bool {
    // SAFETY: MPI is running, the call writes the level, and the constant is never written.
    unsafe { returned(|level| checked!(PMPI_Query_thread(level))) >= ffi::RSMPI_THREAD_SERIALIZED }
}

/// Keeps the name and the version of a library's description of itself.
fn shorten(description: &str) -> String {
    let first = description.split(['\n', ',']).next().unwrap_or_default();
    let words =
        first.split_whitespace().filter(|word| !matches!(*word, "Version:" | "Version" | ":"));
    let mut kept = Vec::new();
    for word in words {
        let number = word.strip_prefix('v').unwrap_or(word);
        let is_version = number.starts_with(|c: char| c.is_ascii_digit());
        kept.push(if is_version { number } else { word });
        if is_version {
            break;
        }
    }
    kept.join(" ")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_library_is_named_by_its_name_and_version() {
        for (description, name) in [
            ("Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4", "Open MPI 4.1.4"),
            ("MPICH Version:\t4.0.2\nMPICH Release date:\tThu", "MPICH 4.0.2"),
            ("MVAPICH2 Version      :\t2.3.7\n", "MVAPICH2 2.3.7"),
            ("Intel(R) MPI Library 2021.17 for Linux* OS\n", "Intel(R) MPI Library 2021.17"),
        ] {
            assert_eq!(super::shorten(description), name);
        }
    }
}
