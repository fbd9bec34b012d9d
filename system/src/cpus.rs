//! Where a thread may run. It reads only the kernel's files on that thread's first CPU, so it
//! takes as long on a node of 128 cores as on one of two.

use std::collections::BTreeSet;
use std::path::Path;

use crate::{cgroup, read};

/// The hardware that holds a thread.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The hardware threads that it may run on.
    pub cpus: Vec<usize>,
    /// Its package, NUMA node and L3 cache, each named by its first CPU, unless it may run in several.
    pub domains: [Option<usize>; 3],
    /// The smallest kind of hardware that holds it: `core`, `l3`, `numa` or `package`. It is `none`
    /// if nothing does, or if the thread may use all that its job was given.
    pub binding: &'static str,
}

type Cpus = BTreeSet<usize>;

impl Place {
    /// That of the calling thread.
    pub fn here() -> Self {
        Self::under(Path::new("/"))
    }

    fn under(root: &Path) -> Self {
        let all = root.join("sys/devices/system/cpu");
        let online = list_in(&all.join("online"));
        let status = read(root.join("proc/thread-self/status")).unwrap_or_default();
        let mut bound = field(&status, &["Cpus_allowed_list"]).and_then(list).unwrap_or_default();
        bound.retain(|cpu| online.as_ref().is_none_or(|online| online.contains(cpu)));

        let first = all.join(format!("cpu{}", bound.first().unwrap_or(&0)));
        let entries = |folder: &Path| folder.read_dir().into_iter().flatten().flatten();
        let numa = entries(&first).find_map(|entry| list_in(&entry.path().join("cpulist")));
        let l3 = entries(&first.join("cache"))
            .filter(|cache| read(cache.path().join("level")).is_some_and(|level| level == "3"))
            .find_map(|cache| list_in(&cache.path().join("shared_cpu_list")));
        let [core, package] = ["thread_siblings_list", "core_siblings_list"]
            .map(|name| list_in(&first.join("topology").join(name)));
        let [core, l3, numa, package] = [core, l3, numa, package]
            .map(|domain| domain.filter(|cpus| cpus.is_superset(&bound))?.first().copied());

        let given = cgroup::folders(root, "cpuset").into_iter().find_map(|group| {
            let names = ["cpuset.cpus.effective", "cpuset.effective_cpus"];
            names.into_iter().find_map(|name| list_in(&group.join(name)))
        });
        let is_free = bound.len() > 1 && given.or(online).is_some_and(|it| it.is_subset(&bound));
        let kinds = [(core, "core"), (l3, "l3"), (numa, "numa"), (package, "package")];
        let holder = kinds.into_iter().find(|(domain, _)| domain.is_some() && !is_free);
        Self {
            cpus: bound.into_iter().collect(),
            domains: [package, numa, l3],
            binding: holder.map_or("none", |(_, kind)| kind),
        }
    }
}

/// The name of the CPU's model, where the kernel gives one.
pub fn model() -> Option<String> {
    use std::io::{BufRead, BufReader};

    // The kernel writes each CPU's part as it is read, and the first will do.
    let lines = BufReader::new(std::fs::File::open("/proc/cpuinfo").ok()?).lines();
    let names = ["model name", "Processor", "cpu model", "cpu"];
    lines.map_while(Result::ok).find_map(|line| field(&line, &names).map(String::from))
}

/// The value of the first line that is `name: value`, for one of `names`.
fn field<'a>(text: &'a str, names: &[&str]) -> Option<&'a str> {
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(name, _)| names.contains(&name.trim())).map(|(_, value)| value.trim())
}

fn list_in(file: &Path) -> Option<Cpus> {
    list(&read(file)?)
}

/// The CPUs of a list like `0-3,8`.
pub fn list(text: &str) -> Option<BTreeSet<usize>> {
    let number = |text: &str| text.trim().parse::<u16>().ok().map(usize::from);
    text.split(',').try_fold(Cpus::new(), |mut cpus, range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        cpus.extend(Some(number(first)?..=number(last)?).filter(|range| !range.is_empty())?);
        Some(cpus)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On two packages of two NUMA nodes of two caches of four cores, whose second threads are
    /// numbered from 32.
    fn place(bound: &str, given: &str) -> ([Option<usize>; 3], &'static str) {
        let cpu = *list(bound).unwrap().first().unwrap();
        let holder = |cores: usize| {
            let first = cpu % 32 / cores * cores;
            format!("{first}-{},{}-{}", first + cores - 1, first + 32, first + cores + 31)
        };
        let own = |name| format!("sys/devices/system/cpu/cpu{cpu}/{name}");
        let root = crate::fake_root(&[
            ("proc/thread-self/status".into(), format!("Name:\ta\nCpus_allowed_list:\t{bound}")),
            ("proc/self/cgroup".into(), "0::/job".into()),
            ("sys/fs/cgroup/job/cpuset.cpus.effective".into(), given.into()),
            ("sys/devices/system/cpu/online".into(), "0-63".into()),
            (own("topology/thread_siblings_list"), holder(1)),
            (own("cache/index2/level"), "2".into()),
            (own("cache/index2/shared_cpu_list"), holder(1)),
            (own("cache/index3/level"), "3".into()),
            (own("cache/index3/shared_cpu_list"), holder(4)),
            (own("node1/cpulist"), holder(8)),
            (own("topology/core_siblings_list"), holder(16)),
        ]);
        let Place { domains, binding, .. } = Place::under(root.path());
        (domains, binding)
    }

    #[test]
    fn a_rank_is_placed_in_the_domains_that_hold_its_binding() {
        for (bound, given, domains, binding) in [
            ("29,61", "0-63", [Some(16), Some(24), Some(28)], "core"),
            ("61", "61", [Some(16), Some(24), Some(28)], "core"),
            ("4-7", "0-63", [Some(0), Some(0), Some(4)], "l3"),
            ("4-7", "4-7", [Some(0), Some(0), Some(4)], "none"),
            ("8-15", "0-63", [Some(0), Some(8), None], "numa"),
            ("16-31,48-127", "0-63", [Some(16), None, None], "package"),
            ("0-127", "0-63", [None, None, None], "none"),
        ] {
            assert_eq!(place(bound, given), (domains, binding), "{bound}");
        }
    }
}
