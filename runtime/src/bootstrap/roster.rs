//! What rank 0 concludes from every rank's report, and tells them all.

use std::collections::{BTreeMap, BTreeSet};

use collsel_algorithms::{Layout, Level};
use collsel_profiles::{Device, DeviceClass, Stack};
use serde::{Deserialize, Serialize};

use super::Machine;
use super::Options;
use super::hardware::Hardware;
use crate::operation::Experiment;
use crate::operation::trace::Trace;

/// What a rank says about itself.
#[derive(Serialize, Deserialize)]
pub struct Report {
    pub node: usize,
    pub hardware: Hardware,
    pub nonblocking: bool,
    pub one_sided: bool,
    /// Whether it declared threads to an MPI library that does not allow them.
    pub lacks_threads: bool,
}

/// What every rank is told.
#[derive(Serialize, Deserialize)]
pub struct Roster {
    pub machine: Machine,
    pub stack: Vec<u8>,
    pub nonblocking: bool,
    pub one_sided: bool,
    /// Each rank's group, node, package, NUMA node and L3 cache, counted from 1; 0 for none.
    places: Vec<[u32; 5]>,
}

impl Roster {
    /// Reads the environment and the profile, which no other rank does. An error is a message.
    pub fn take(reports: &[Report], mpi: String, options: &Options) -> Result<Self, String> {
        if reports.iter().any(|report| report.lacks_threads) {
            return Err(
                "`Options::threads` needs MPI initialised with `Threading::Serialized` or above"
                    .into(),
            );
        }
        let hardware = || reports.iter().map(|report| &report.hardware);
        let class = match () {
            () if reports.iter().all(|report| report.node == reports[0].node) => {
                DeviceClass::SharedMemory
            }
            () if hardware().all(|it| it.has_rdma) => DeviceClass::Rdma,
            () => DeviceClass::Tcp,
        };
        let distinct = |field: fn(&Hardware) -> &str| {
            Vec::from_iter(BTreeSet::from_iter(hardware().map(field))).join(" + ")
        };
        let device =
            Device { cpu: distinct(|it| &it.cpu), network: distinct(|it| &it.network), mpi, class };

        let lossy = |text: std::ffi::OsString| text.to_string_lossy().into_owned();
        let environment = std::env::vars_os().map(|(name, value)| (lossy(name), lossy(value)));
        let overrides = options.overrides().map_err(|error| error.to_string())?;
        let stack =
            Stack::assemble(&overrides, environment, &device).map_err(|error| error.to_string())?;
        stack.trace_name().map(Trace::check).transpose()?;
        stack.experiment().map(|it| Experiment::check(it, &device)).transpose()?;

        let nodes: Vec<_> = reports.iter().map(|report| report.node).collect();
        let named = stack.parameters(Layout::from_nodes(&nodes).shape()).node_groups;
        // A node is labelled by its first rank, whose host name speaks for all its containers.
        let host = |&node: &usize| &reports[node].hardware.host;
        let groups: Vec<_> = nodes.iter().map(|node| named.group_of(host(node))).collect();
        let stray =
            nodes.iter().zip(&groups).find(|(_, group)| group.is_none() && !named.is_empty());
        let warning = stray.map(|(node, _)| {
            format!(
                "node_groups does not name {}; all such nodes count as one more group",
                host(node)
            )
        });

        let place = |(report, group): (&Report, Option<usize>)| {
            let [package, numa, l3] = report.hardware.domains;
            [group, Some(report.node), package, numa, l3].map(|it| it.map_or(0, |it| it as u32 + 1))
        };
        Ok(Self {
            machine: Machine {
                device,
                binding: distinct(|it| &it.binding),
                oversubscribed: is_oversubscribed(hardware()),
                one_host: hardware()
                    .all(|it| it.boot == reports[0].hardware.boot && !it.boot.is_empty()),
                shared_memory: false,
                single_copy: false,
                one_sided: false,
                warnings: warning.into_iter().collect(),
            },
            stack: stack.encode(),
            nonblocking: reports.iter().any(|report| report.nonblocking),
            one_sided: reports.iter().any(|report| report.one_sided),
            places: reports.iter().zip(groups).map(place).collect(),
        })
    }

    /// Ranks that are in no one domain of a level count as a further domain of it.
    pub fn layout(&self) -> Layout {
        let levels = [Level::Group, Level::Node, Level::Package, Level::Numa, Level::L3];
        let labels = |depth: usize| self.places.iter().map(|place| place[depth].into()).collect();
        Layout::new(&Vec::from_iter(levels.into_iter().zip((0..).map(labels))))
    }
}

/// Whether some ranks on one kernel are confined to fewer hardware threads than they number.
fn is_oversubscribed<'a>(ranks: impl Iterator<Item = &'a Hardware>) -> bool {
    let mut hosts = BTreeMap::<_, Vec<BTreeSet<usize>>>::new();
    for rank in ranks.filter(|rank| !rank.cpus.is_empty()) {
        hosts.entry(&rank.boot).or_default().push(rank.cpus.iter().copied().collect());
    }
    hosts.values().any(|sets| {
        let all = sets.iter().flatten().copied().collect();
        let is_crowded = |cpus: &BTreeSet<usize>| {
            sets.iter().filter(|set| set.is_subset(cpus)).count() > cpus.len()
        };
        BTreeSet::from_iter(sets.iter().chain([&all])).into_iter().any(is_crowded)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn oversubscription_counts_ranks_against_the_cpus_that_they_may_use() {
        let check = |ranks: &[(&str, &[usize])]| {
            let hardware = |&(boot, cpus): &(&str, &[usize])| Hardware {
                boot: boot.into(),
                cpus: cpus.into(),
                ..Hardware::default()
            };
            is_oversubscribed(ranks.iter().map(hardware).collect::<Vec<_>>().iter())
        };
        assert!(!check(&[("a", &[0]), ("a", &[1]), ("b", &[0, 1]), ("b", &[0, 1])]));
        assert!(check(&[("a", &[0]), ("a", &[0]), ("a", &[1, 2, 3])]));
        assert!(check(&[("a", &[0, 1]), ("a", &[1, 2]), ("a", &[0, 2]), ("a", &[0, 1])]));
    }
}
