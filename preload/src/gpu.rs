//! Whether a buffer might be in a GPU's memory, which only the MPI library can reach.

use std::ffi::{CStr, c_int, c_void};
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use collsel::Communicator;
use collsel::op::BitOr;

pub const NOTICE: &str = "a GPU runtime is loaded, so collectives go to the MPI library; set \
                          COLLSEL_HOST_BUFFERS=true if their buffers are all in host memory";

const DEVICES: [&str; 4] = ["/dev/nvidiactl", "/dev/kfd", "/dev/dri/renderD128", "/dev/dxg"];
const RUNTIMES: [&str; 4] = ["libcuda.so", "libcudart.so", "libamdhip64.so", "libze_loader.so"];

pub fn is_present() -> bool {
    static PRESENT: LazyLock<bool> =
        LazyLock::new(|| DEVICES.iter().any(|device| Path::new(device).exists()));
    *PRESENT
}

/// Whether this process has loaded CUDA, HIP or Level Zero. It looks again only after a load.
pub fn is_runtime_loaded() -> bool {
    static LOADED: AtomicBool = AtomicBool::new(false);
    static LOADS_SEEN: AtomicU64 = AtomicU64::new(0);

    unsafe extern "C" fn visit(
        object: *mut libc::dl_phdr_info,
        _: usize,
        loads: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader passes a valid record, and `loads` is the caller's variable.
        let (object, name) = unsafe {
            *loads.cast() = (*object).dlpi_adds;
            (&*object, CStr::from_ptr((*object).dlpi_name).to_string_lossy())
        };
        let file = name.rsplit('/').next().unwrap_or_default();
        if RUNTIMES.iter().any(|runtime| file.starts_with(runtime)) {
            LOADED.store(true, SeqCst);
        }
        (object.dlpi_adds == LOADS_SEEN.load(SeqCst)).into()
    }

    let mut loads = 0_u64;
    // SAFETY: `visit` has the signature that the loader expects.
    unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut loads).cast()) };
    LOADS_SEEN.store(loads, SeqCst);
    LOADED.load(SeqCst)
}

/// Collective: whether some rank of `comm` has loaded a runtime for its GPU by now. Programs do so
/// at any time, and one rank alone cannot decide to pass a call on.
#[cold]
pub fn has_appeared(comm: &Communicator) -> bool {
    static SAID: AtomicBool = AtomicBool::new(false);
    let mut loaded = u8::from(is_present() && is_runtime_loaded());
    comm.allreduce_in_place(&mut loaded, BitOr).expect("collsel: the ranks cannot confer");
    if loaded != 0 && collsel::foreign::is_first_rank() && !SAID.swap(true, SeqCst) {
        eprintln!("collsel: {NOTICE}");
    }
    loaded != 0
}
