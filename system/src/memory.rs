//! The limits on a process's memory. The kernel enforces them by signals and not by errors, so they
//! have to be looked up beforehand.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::{cgroup, read};

/// The memory limit of a control group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limit {
    /// The same for all processes of a node that this limit binds together.
    pub group: u64,
    /// What they may use.
    pub bytes: u64,
    /// What is left of it, if the kernel drops the files that it has cached for them.
    pub free_bytes: u64,
}

/// The limits of this process's control group and of those above it.
pub fn limits() -> Vec<Limit> {
    limits_under(Path::new("/"))
}

/// Fails if a file may not grow to `bytes`. `ulimit -f` binds anonymous files too, and going past
/// it raises `SIGXFSZ`.
pub fn check_file_size(bytes: u64) -> io::Result<()> {
    let mut limit = libc::rlimit64 { rlim_cur: u64::MAX, rlim_max: u64::MAX };
    // SAFETY: the call writes only the record that it is given.
    unsafe { libc::getrlimit64(libc::RLIMIT_FSIZE, &mut limit) };
    if bytes > limit.rlim_cur {
        let why = format!("it takes {bytes} bytes, and `ulimit -f` allows {}", limit.rlim_cur);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, why));
    }
    Ok(())
}

/// The most that one shared mapping may take if its pages are to come with their first touch: the
/// machine's memory, or nothing where addresses or promises of memory are limited. There `malloc`
/// would fail with an error, and a touch of the mapping with a signal.
pub fn lazy_bytes() -> usize {
    let mut addresses = libc::rlimit64 { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: the first call writes only the record that it is given, and the others nothing.
    let bytes = unsafe {
        libc::getrlimit64(libc::RLIMIT_AS, &mut addresses);
        libc::sysconf(libc::_SC_PHYS_PAGES) * libc::sysconf(libc::_SC_PAGESIZE)
    };
    let is_strict = read(Path::new("/proc/sys/vm/overcommit_memory")).is_some_and(|it| it == "2");
    if is_strict || addresses.rlim_cur != libc::RLIM64_INFINITY { 0 } else { bytes as usize }
}

fn limits_under(root: &Path) -> Vec<Limit> {
    let limit = |folder: &Path, [limit, usage, prefix]: [&str; 3]| {
        let number = |name| read(folder.join(name))?.parse::<u64>().ok();
        let (bytes, used_bytes) = (number(limit)?, number(usage).unwrap_or(0));
        let cached = |line: &str| match line.strip_prefix(prefix)?.split_once(' ')? {
            ("active_file" | "inactive_file", bytes) => bytes.parse::<u64>().ok(),
            _ => None,
        };
        let statistics = read(folder.join("memory.stat")).unwrap_or_default();
        let held_bytes = used_bytes.saturating_sub(statistics.lines().filter_map(cached).sum());
        let group = folder.metadata().ok()?.ino();
        Some(Limit { group, bytes, free_bytes: bytes.saturating_sub(held_bytes) })
    };
    let versions = [
        ["memory.max", "memory.current", ""],
        ["memory.limit_in_bytes", "memory.usage_in_bytes", "total_"],
    ];
    let folders = cgroup::folders(root, "memory");
    folders.iter().filter_map(|it| versions.iter().find_map(|&names| limit(it, names))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(files: &[(&str, &str)]) -> Vec<(u64, u64)> {
        let limits = limits_under(crate::fake_root(files).path());
        limits.iter().map(|limit| (limit.bytes, limit.free_bytes)).collect()
    }

    #[test]
    fn a_jobs_limit_binds_its_steps_and_cached_files_count_as_free() {
        let files = [
            ("proc/self/cgroup", "1:cpu:/\n0::/job/step"),
            ("sys/fs/cgroup/job/step/memory.max", "max"),
            ("sys/fs/cgroup/job/memory.max", "4096"),
            ("sys/fs/cgroup/job/memory.current", "3000"),
            ("sys/fs/cgroup/job/memory.stat", "shmem 7\nactive_file 100\ninactive_file 900"),
        ];
        assert_eq!(found(&files), [(4096, 2096)]);
        assert_eq!(found(&[("proc/self/cgroup", "0::/"), files[2]]), []);
    }

    #[test]
    fn a_container_of_version_1_has_its_group_at_the_top() {
        let files = [
            ("proc/self/cgroup", "4:hugetlb,memory:/docker/abc\n0::/"),
            ("sys/fs/cgroup/memory/memory.limit_in_bytes", "4096"),
            ("sys/fs/cgroup/memory/memory.usage_in_bytes", "5000"),
            ("sys/fs/cgroup/memory/memory.stat", "inactive_file 9\ntotal_inactive_file 1000"),
        ];
        assert_eq!(found(&files), [(4096, 96)]);
    }
}
