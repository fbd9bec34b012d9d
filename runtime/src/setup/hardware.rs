//! What one rank can see of its machine.

use std::path::Path;

use collsel_profiles::{Device, DeviceClass};
use hwlocality::Topology;
use hwlocality::cpu::binding::CpuBindingFlags;
use hwlocality::cpu::cpuset::CpuSet;
use hwlocality::object::types::ObjectType;
use serde::{Deserialize, Serialize};

use crate::mpi_library;

/// This machine's fingerprint, for a job on several machines like it. This does not start MPI.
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
        let mut hardware = Self {
            host: rustix::system::uname().nodename().to_string_lossy().into_owned(),
            cpu: "unknown".into(),
            network: if devices.is_empty() { "virtual".into() } else { devices.join(",") },
            has_rdma,
            binding: "none".into(),
            boot: std::fs::read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default(),
            ..Self::default()
        };
        if let Ok(topology) = Topology::new() {
            let bound = topology.cpu_binding(CpuBindingFlags::THREAD);
            hardware.place(&topology, &bound.unwrap_or_else(|_| topology.cpuset().clone_target()));
        }
        hardware
    }

    fn place(&mut self, topology: &Topology, bound: &CpuSet) {
        use ObjectType::{Core, L3Cache, NUMANode, PU, Package};

        let holder = |kind| {
            topology
                .objects_with_type(kind)
                .find(|it| it.cpuset().is_some_and(|set| set.includes(bound)))
        };
        self.domains =
            [Package, NUMANode, L3Cache].map(|kind| holder(kind).map(|it| it.logical_index()));
        self.cpus = bound.iter_set().map(usize::from).collect();
        let kinds = [
            (Core, "core"),
            (PU, "hwthread"),
            (L3Cache, "l3"),
            (NUMANode, "numa"),
            (Package, "package"),
        ];
        let is_free = self.cpus.len() > 1 && bound.includes(topology.cpuset());
        if !is_free
            && let Some((_, name)) = kinds.into_iter().find(|(kind, _)| holder(*kind).is_some())
        {
            self.binding = name.into();
        }
        let mut described = topology.objects_with_type(Package).chain([topology.root_object()]);
        if let Some(model) = described.find_map(|it| it.info("CPUModel")) {
            self.cpu = model.to_string_lossy().trim().into();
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rank_is_placed_in_the_domains_that_hold_its_binding() {
        let builder = Topology::builder().from_synthetic("package:2 numa:2 l3:2 core:4 pu:2");
        let topology = builder.unwrap().build().unwrap();
        for (cpus, domains, binding) in [
            (40..=41, [Some(1), Some(2), Some(5)], "core"),
            (8..=15, [Some(0), Some(0), Some(1)], "l3"),
            (32..=63, [Some(1), None, None], "package"),
            (0..=63, [None, None, None], "none"),
        ] {
            let mut hardware = Hardware { binding: "none".into(), ..Hardware::default() };
            hardware.place(&topology, &CpuSet::from_range(cpus));
            assert_eq!((hardware.domains, &*hardware.binding), (domains, binding));
        }
    }
}
