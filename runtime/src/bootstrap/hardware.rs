//! What one rank can see of its machine.

use std::path::Path;

use collsel_profiles::{Device, DeviceClass};
use collsel_system::cpus::{self, Place};
use serde::{Deserialize, Serialize};

use crate::pmpi::mpi_library;

/// This machine's fingerprint, for a job on several machines like it. This does not start MPI.
#[inline]
pub fn detect_device() -> Device {
    let Hardware { cpu, network, has_rdma, .. } = Hardware::detect();
    let class = if has_rdma { DeviceClass::Rdma } else { DeviceClass::Tcp };
    Device { cpu, network, mpi: mpi_library(), class }
}

/// One rank's place.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hardware {
    pub host: String,
    pub cpu: String,
    pub network: String,
    pub has_rdma: bool,
    /// The package, NUMA node and L3 cache that hold the rank, unless it may run in several.
    pub domains: [Option<usize>; 3],
    /// The smallest kind of object that holds the rank, or `none`.
    pub binding: String,
    /// The hardware threads that the rank may run on.
    pub cpus: Vec<usize>,
    /// The same for all containers on one kernel.
    pub boot: String,
}

impl Hardware {
    pub fn detect() -> Self {
        let rdma = names_in("/sys/class/infiniband", |device| device.file_name().map(Into::into));
        let driver = |interface: &Path| {
            interface.join("device/driver").read_link().ok()?.file_name().map(Into::into)
        };
        let has_rdma = !rdma.is_empty();
        let devices = if has_rdma { rdma } else { names_in("/sys/class/net", driver) };
        let Place { cpus, domains, binding } = Place::here();
        Self {
            host: rustix::system::uname().nodename().to_string_lossy().into_owned(),
            cpu: cpus::model().unwrap_or_else(|| "unknown".into()),
            network: if devices.is_empty() { "virtual".into() } else { devices.join(",") },
            has_rdma,
            domains,
            binding: binding.into(),
            cpus,
            boot: std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default(),
        }
    }
}

/// The distinct names that the entries of a folder give, sorted.
fn names_in(folder: &str, name: impl Fn(&Path) -> Option<std::ffi::OsString>) -> Vec<String> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> =
        entries.filter_map(|entry| name(&entry.path())?.into_string().ok()).collect();
    names.sort();
    names.dedup();
    names
}
