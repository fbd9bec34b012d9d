//! Whether a buffer might be in a GPU's memory, which only the MPI library can reach.

use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use collsel::Communicator;
use collsel::op::BitOr;
use collsel_system::launcher::is_first_rank;
use collsel_system::loader::{self, Object};

pub const NOTICE: &str = "a GPU runtime is loaded, so collectives go to the MPI library; set \
                          COLLSEL_HOST_BUFFERS=true if their buffers are all in host memory";

const DEVICES: [&str; 4] = ["/dev/nvidiactl", "/dev/nvmap", "/dev/kfd", "/dev/dxg"];
/// Holds `renderD128`, `renderD129` and so on, of which a container may get any.
const RENDER_NODES: &str = "/dev/dri";
/// CUDA, HIP, the HSA runtime under HIP and OpenMP's offloading, and Level Zero. Python's wheels put
/// a hash before the `.so`.
const RUNTIMES: [&str; 6] =
    ["libcuda", "libcudart", "libamdhip64", "libhsa-runtime64", "libze_loader", "libze_intel_gpu"];

pub fn is_present() -> bool {
    static PRESENT: LazyLock<bool> = LazyLock::new(|| {
        let mut nodes = Path::new(RENDER_NODES).read_dir().into_iter().flatten().flatten();
        DEVICES.iter().any(|device| Path::new(device).exists())
            || nodes.any(|node| node.file_name().to_string_lossy().starts_with("renderD"))
    });
    *PRESENT
}

/// Whether this process has loaded a GPU's runtime. It looks again only after a load.
pub fn is_runtime_loaded() -> bool {
    static LOADED: AtomicBool = AtomicBool::new(false);
    static LOADS_SEEN: AtomicU64 = AtomicU64::new(0);

    let is_runtime = |object: &Object| {
        let file = object.path().file_name().unwrap_or_default().to_string_lossy();
        RUNTIMES
            .iter()
            .any(|name| file.strip_prefix(name).is_some_and(|it| it.starts_with(['.', '-'])))
    };
    let loads = loader::loads();
    if LOADS_SEEN.load(SeqCst) != loads {
        LOADED.fetch_or(Object::all().iter().any(is_runtime), SeqCst);
        LOADS_SEEN.store(loads, SeqCst);
    }
    LOADED.load(SeqCst)
}

/// Collective: whether some rank of `comm` has loaded a runtime for its GPU by now. Programs do so
/// at any time, and one rank alone cannot decide to pass a call on.
#[cold]
pub fn has_appeared(comm: &Communicator) -> bool {
    static SAID: AtomicBool = AtomicBool::new(false);
    let mut loaded = u8::from(is_present() && is_runtime_loaded());
    comm.allreduce_in_place(&mut loaded, BitOr).expect("collsel: the ranks cannot confer");
    if loaded != 0 && is_first_rank() && !SAID.swap(true, SeqCst) {
        collsel_system::say(NOTICE);
    }
    loaded != 0
}
