//! Which MPI library is loaded, and whether collsel can run on it.

use std::ffi::CStr;

use collsel_system::is_switched_on;
use collsel_system::loader::Object;

use super::symbols::{
    COLLSEL_THREAD_MULTIPLE, COLLSEL_THREAD_SERIALIZED, bind_linked, bind_loaded,
};
use super::{handles, library, returned};
use crate::{Error, Result};

/// The name and version of the loaded MPI library, such as `Open MPI 4.1.4`. This does not start
/// MPI.
#[inline]
pub fn mpi_library() -> String {
    bind_linked();
    name()
}

/// Makes all later calls go to the library that holds `address`, if it has the ABI that this was
/// built for; says whether they will.
pub fn bind(address: usize) -> bool {
    // MPICH's library for the standard ABI has neither of these, nor have wrappers with their own.
    let mark = if cfg!(open_mpi) { c"ompi_mpi_comm_world" } else { c"MPIR_Dup_fn" };
    let object = Object::at(address).filter(|object| object.definition(mark).is_some());
    object.is_some_and(bind_loaded) && has_this_abi(&name())
}

/// Open MPI has kept one ABI from release 3 to 5.
#[cfg(open_mpi)]
fn has_this_abi(name: &str) -> bool {
    unsafe extern "C" {
        safe static COLLSEL_OPEN_MPI_MAJOR: std::ffi::c_int;
    }
    let major = name.rsplit(' ').next().and_then(|version| version.split('.').next()?.parse().ok());
    let abi = |major| if matches!(major, 3..=5) { 3 } else { major };
    major.map(abi) == Some(abi(COLLSEL_OPEN_MPI_MAJOR))
}

#[cfg(not(open_mpi))]
fn has_this_abi(name: &str) -> bool {
    !name.contains("Open MPI")
}

/// [`mpi_library`], for a library that is bound.
pub fn name() -> String {
    shorten(&description())
}

/// All that the loaded library says of itself.
pub fn description() -> String {
    // MPICH's limit, which is the larger: the loaded library may not be the one of the headers.
    let mut text = vec![0_u8; 8192 + 1];
    // SAFETY: MPI allows this call at any time, and the buffer is long enough for any library.
    unsafe { checked!(PMPI_Get_library_version(text.as_mut_ptr().cast(), &mut 0)) };
    CStr::from_bytes_until_nul(&text).unwrap_or_default().to_string_lossy().into_owned()
}

/// Whether the running library gives up the core while it waits.
pub fn was_told_to_yield() -> bool {
    // Open MPI's `mpi_yield_when_idle`, wherever it was set. To ask through MPI_T would load every
    // component of the library.
    // SAFETY: the variable is a C `bool`, which only `MPI_Init` writes.
    let flag =
        library().find(c"ompi_mpi_yield_when_idle").map(|it| unsafe { it.cast::<u8>().read() });
    let variables = ["MPIR_CVAR_ENABLE_HEAVY_YIELD", "I_MPI_WAIT_MODE", "I_MPI_THREAD_YIELD"];
    flag.map_or_else(|| variables.into_iter().any(is_switched_on), |flag| flag != 0)
}

/// Whether another job has started this one, which then has that job's environment.
pub fn was_spawned() -> bool {
    // SAFETY: MPI is running, and the call writes the handle.
    is_running()
        && unsafe { returned(|parent| checked!(PMPI_Comm_get_parent(parent))) }
            != handles().comm_null
}

/// Refuses a loaded MPI library of the other family, whose handles would mean something else.
pub fn check_family() -> Result<()> {
    let loaded = name();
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
    thread_level() >= COLLSEL_THREAD_SERIALIZED
}

/// Whether several may at once.
pub fn allows_concurrent_threads() -> bool {
    thread_level() >= COLLSEL_THREAD_MULTIPLE
}

fn thread_level() -> std::ffi::c_int {
    // SAFETY: MPI is running, the call writes the level.
    unsafe { returned(|level| checked!(PMPI_Query_thread(level))) }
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
