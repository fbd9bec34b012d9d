//! Keeps ranks out of a deadlock in `MPI_Finalize` of MPICH over UCX.
//!
//! There each rank flushes its connections, and then waits in the launcher's barrier, where it no
//! longer reads them. Over TCP a flush needs the peer's answer. A rank that is still in its last MPI
//! call gives that answer early, so its peer moves on, and its own flush is never answered.
//!
//! No message can prevent this, since its receiver would be in an MPI call. So each rank stays out of
//! MPI for a moment, in which the others leave their last calls.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::Once;
use std::time::Duration;

use mpi::ffi;

use super::{handles, library, returned};

/// Longer than a rank is late on a crowded core. A rank that is later still may yet hang.
const PAUSE: Duration = Duration::from_millis(100);

/// For a job on several nodes: has `MPI_Finalize` pause, if the library needs it. MPI deletes the
/// oldest attribute of `MPI_COMM_SELF` last, so the pause follows the callbacks of all later ones.
///
/// # Safety
/// MPI is running.
pub unsafe fn arrange_pause() {
    static ARRANGED: Once = Once::new();
    ARRANGED.call_once(|| {
        if is_mpich_over_ucx(&library::description()) {
            // SAFETY: MPI is running, the call writes the key, and MPICH's null copy function is null.
            unsafe {
                let key = returned(|key| {
                    checked!(PMPI_Comm_create_keyval(None, Some(pause), key, null_mut()))
                });
                checked!(PMPI_Comm_set_attr(handles().comm_self, key, null_mut()));
            }
        }
    });
}

extern "C" fn pause(_: ffi::MPI_Comm, _: c_int, _: *mut c_void, _: *mut c_void) -> c_int {
    std::thread::sleep(PAUSE);
    0
}

fn is_mpich_over_ucx(description: &str) -> bool {
    let device = description.lines().find_map(|line| line.split_once("ch4:"));
    device.is_some_and(|(name, modules)| name.contains("Device") && modules.contains("ucx"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_mpich_over_ucx_pauses() {
        for (description, pauses) in [
            ("MPICH Version:\t4.0.2\nMPICH Device:\tch4:ucx\n", true),
            ("MPICH Device:\tch4:ofi,ucx\n", true),
            ("MPICH Device:\tch4:ofi\nMPICH configure:\t--with-device=ch4:ofi --with-ucx\n", false),
            ("MPICH Device:\tch3:nemesis\n", false),
            ("Open MPI v4.1.4, package: Debian OpenMPI, ident: 4.1.4", false),
        ] {
            assert_eq!(super::is_mpich_over_ucx(description), pauses, "{description}");
        }
    }
}
