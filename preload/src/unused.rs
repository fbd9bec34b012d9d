//! Says so when the program that `collsel run` started never reaches `MPI_Init` through us.
//!
//! That program may be a script, whose children use MPI. So `collsel run` leaves it an empty
//! anonymous file, which `COLLSEL_RUN` names, and whoever starts MPI writes to that.

use std::io::Write;
use std::path::PathBuf;

use collsel::foreign::is_first_rank;

#[used]
#[unsafe(link_section = ".fini_array")]
static AT_EXIT: extern "C" fn() = report;

pub fn note_use() {
    // Without the mark, the worst that follows is a needless notice.
    let file = marker().and_then(|path| std::fs::File::options().append(true).open(path).ok());
    file.and_then(|mut file| file.write_all(b"+").ok());
}

extern "C" fn report() {
    let is_unused = |path: PathBuf| {
        path.starts_with(format!("/proc/{}", std::process::id()))
            && path.metadata().is_ok_and(|it| it.len() == 0)
    };
    if marker().is_some_and(is_unused) && is_first_rank() {
        eprintln!(
            "collsel: nothing was intercepted: the program did not call MPI_Init in a shared library"
        );
    }
}

/// The file, unless the program has closed it and its number now means another.
fn marker() -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os("COLLSEL_RUN")?);
    path.read_link().ok()?.to_str()?.starts_with("/memfd:collsel-run").then_some(path)
}
