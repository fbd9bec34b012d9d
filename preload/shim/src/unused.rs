//! Says so when the program that `collsel run` started never reaches an MPI library through us.
//!
//! That program may be a script, whose children use MPI. So `collsel run` leaves it an anonymous
//! file, which `COLLSEL_RUN` names, and whoever reaches MPI takes away its permissions.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use collsel_system::launcher::is_first_rank;
use collsel_system::say;

#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = report;

pub fn note_use() {
    // Without the mark, the worst that follows is a needless notice.
    marker().and_then(|path| std::fs::set_permissions(path, Permissions::from_mode(0o0)).ok());
}

extern "C" fn report() {
    let is_unused = |path: PathBuf| {
        path.starts_with(format!("/proc/{}", std::process::id()))
            && path.metadata().is_ok_and(|it| !it.permissions().readonly())
    };
    if marker().is_some_and(is_unused) && is_first_rank() {
        say(
            "nothing was intercepted: the program started no MPI, or did so past the preload library",
        );
    }
}

/// The file, unless the program has closed it and its number now means another.
fn marker() -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os("COLLSEL_RUN")?);
    path.read_link().ok()?.to_str()?.starts_with("/memfd:collsel-run").then_some(path)
}
