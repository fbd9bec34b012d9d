//! Limits that the kernel enforces by signals.

use collsel_tests::launch::{Finished, Job};

use super::{Bench, may_mount, notices, passed};
use crate::SCENARIO;

fn falls_back(finished: &Finished, cause: &str) {
    let is_the_warning = |line: &str| line.contains("no shared memory") && line.contains(cause);
    assert!(matches!(notices(finished)[..], [one] if is_the_warning(one)), "{finished:#?}");
}

/// Runs its arguments where the topmost control group, of either version, has `bytes` free.
fn in_group(bytes: &str) -> [&str; 6] {
    let script = r#"cd /sys/fs/cgroup && mount -t tmpfs tmpfs . && cd "$PWD" && mkdir memory &&
        echo "$0" | tee memory.max > memory/memory.limit_in_bytes && exec "$@""#;
    ["unshare", "--mount", "sh", "-c", script, bytes]
}

#[test]
fn a_limit_on_file_sizes_costs_one_warning() {
    let bench = Bench::plain();
    // The MPI libraries' own files are smaller than this, and the segment of eight ranks is not.
    let job = Job::local().env("UCX_TLS", "self,sysv");
    let program = [&bench.compile("traffic.c", &[]), "sums", "4", "1"];
    falls_back(&passed(bench.add(job, 8, &["prlimit", "--fsize=10240000"], &program)), "ulimit -f");
}

#[test]
fn a_control_group_with_little_left_costs_one_warning() {
    let Some(()) = may_mount() else { return };
    let bench = Bench::plain();
    let program = [&bench.compile("traffic.c", &[]), "sums", "4", "1"];
    falls_back(
        &passed(bench.add(Job::local(), 2, &in_group("5000000"), &program)),
        "leaves 5000000",
    );
}

#[test]
fn allocate_keeps_within_the_limits() {
    let Some(()) = may_mount() else { return };
    let allocate = |wrapper: &[&str]| {
        let job = Job::local().env("UCX_TLS", "self,sysv");
        job.ranks(2, &[wrapper, &[SCENARIO, "allocate"]].concat()).succeed().stdout
    };
    assert_eq!(allocate(&["prlimit", "--fsize=10240000"]), "[Ok(true), Ok(false)]\n".repeat(2));
    let refused = allocate(&in_group("16000000"));
    let expected = "[Ok(true), Err(allocate: the ranks on the node of rank 0 ask for";
    assert_eq!(
        (refused.matches(expected).count(), refused.matches("has 15000000;").count()),
        (2, 2),
        "{refused}"
    );
}
