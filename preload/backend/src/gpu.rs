//! Whether a buffer might be in a GPU's memory, which only the MPI library can reach.

use std::cell::Cell;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};

use collsel::Communicator;
use collsel::abi::{Memory, with_stack};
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

/// Where this rank's buffers may lie now.
pub fn memory() -> Memory {
    if is_present() && is_runtime_loaded() { Memory::Any } else { Memory::Host }
}

/// A communicator's look-out for GPU runtimes, which programs load at any time.
///
/// One rank alone cannot decide to pass a call on, so one that has a runtime has its buffers copied.
/// That is slow, so the ranks confer at widening intervals, and step aside together.
#[derive(Default)]
pub struct Watch {
    calls: Cell<u64>,
    has_met_one: Cell<bool>,
}

impl Watch {
    /// Whether the ranks have agreed to step aside. If every rank is sure to be making a blocking
    /// call, which `is_attended` says, this is collective.
    pub fn steps_aside(&self, comm: &Communicator, is_attended: bool) -> bool {
        const LONGEST_INTERVAL: u64 = 1024;
        static SAID: AtomicBool = AtomicBool::new(false);
        if is_attended && !self.has_met_one.get() {
            let calls = self.calls.get() + 1;
            self.calls.set(calls);
            if (calls.is_power_of_two() || calls.is_multiple_of(LONGEST_INTERVAL))
                && with_stack(|| comm.on_any_rank(memory() == Memory::Any)) == Ok(true)
            {
                self.has_met_one.set(true);
                if is_first_rank() && !SAID.swap(true, SeqCst) {
                    collsel_system::say(NOTICE);
                }
            }
        }
        self.has_met_one.get()
    }
}
