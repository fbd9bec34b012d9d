//! Containers, crowded cores, other jobs, and ranks that die or stay away.

use std::os::unix::fs::PermissionsExt;

use collsel::algorithms::Collective::{Allreduce, Barrier, Bcast};
use collsel_tests::launch::Job;

use super::{Bench, may_mount, notices, passed};

/// Keeps the MPI library itself from what these tests deny. UCX gets no TCP in its place, over which
/// MPICH may hang in `MPI_Finalize`.
const SPARING: [&str; 4] = [
    "env",
    "OMPI_MCA_btl_vader_single_copy_mechanism=none",
    "OMPI_MCA_smsc=^cma",
    "UCX_TLS=self,sysv",
];

impl Bench {
    fn ran(&self, row: &str) {
        let ran = self.traced(&["collective", "bytes", "algorithm", "calls"]);
        assert!(ran.contains(row), "{ran:#?}");
    }

    /// Runs traffic.c with something `denied` on the last rank, which must cost one `warning`.
    fn denies(&self, job: Job, ranks: usize, denied: &str, calls: &str, warning: &str) {
        let (deny, traffic) = (self.compile("deny.c", &[]), self.compile("traffic.c", &[]));
        let program = [&traffic, calls, "262144", "2"];
        let job = self.add(job, ranks - 1, &SPARING, &program);
        let finished =
            passed(self.add(job, 1, &[&SPARING[..], &[&deny, denied]].concat(), &program));
        assert!(matches!(notices(&finished)[..], [one] if one.contains(warning)), "{finished:#?}");
    }

    /// A job whose launcher is this shell `script`, in the folder.
    fn launched_by(&self, script: &str) -> Job {
        let path = self.path("launcher");
        let preamble = r#"cd "$(dirname "$0")" && export MPIRUN="${MPIRUN:-mpirun}""#;
        std::fs::write(&path, format!("{preamble}\n{script}\n")).unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
        Job::local_under(&path)
    }
}

/// The hardware threads that this process may use.
fn allowed_cpus() -> Vec<String> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let list = status.lines().find_map(|line| line.strip_prefix("Cpus_allowed_list:")).unwrap();
    let range = |text: &str| {
        let ends: Vec<usize> = text.split('-').map(|end| end.parse().unwrap()).collect();
        ends[0]..=ends[ends.len() - 1]
    };
    list.trim().split(',').flat_map(range).map(|cpu| cpu.to_string()).collect()
}

#[test]
fn a_small_dev_shm_does_not_matter() {
    let Some(()) = may_mount() else { return };
    let bench = Bench::with(Allreduce, "shared_sliced");
    let mount = r#"mount -t tmpfs -o size=1m tmpfs /dev/shm && exec "$MPIRUN" "$@""#;
    let job = bench
        .launched_by(&format!(r#"exec unshare --mount sh -c '{mount}' sh "$@""#))
        .env("OMPI_MCA_btl_vader_backing_directory", bench.path(""))
        .env("UCX_TLS", "self,sysv");
    let program = bench.compile("traffic.c", &[]);
    let finished = passed(bench.add(job, 2, &[], &[&program, "sums", "262144", "2"]));
    assert!(notices(&finished).is_empty(), "{finished:#?}");
    bench.ran("allreduce 1048576 shared_sliced 2");
}

#[test]
fn all_nodes_fall_back_when_one_rank_gets_no_shared_memory() {
    let Some(job) = Job::on_cluster(2, 2) else { return };
    let bench = Bench::with(Allreduce, "smp");
    bench.denies(job, 4, "memory", "sums", "no shared memory (rank 3: No space left");
    bench.ran("allreduce 1048576 smp 2");
}

#[test]
fn denied_reads_of_another_process_cost_one_warning() {
    let Some(job) = Job::on_cluster(1, 2) else { return };
    let bench = Bench::with(Bcast, "binomial(copy=get)");
    bench.denies(job, 2, "reads", "bcasts", "(rank 1: Operation not permitted");
    bench.ran("bcast 1048576 binomial(copy=get) 2");
}

#[test]
fn denied_reads_cost_no_warning_unless_something_asks_for_them() {
    let bench = Bench::plain();
    let (deny, traffic) = (bench.compile("deny.c", &[]), bench.compile("traffic.c", &[]));
    let wrapper = [&SPARING[..3], &["UCX_TLS=self,sysv", &deny, "reads"]].concat();
    let finished =
        passed(bench.add(Job::local(), 2, &wrapper, &[&traffic, "bcasts", "262144", "2"]));
    assert!(notices(&finished).is_empty(), "{finished:#?}");
}

#[test]
fn a_rank_that_is_killed_in_a_collective_leaves_no_named_memory() {
    let bench = Bench::plain();
    let finished =
        bench.add(Job::local(), 2, &[], &[&bench.compile("traffic.c", &[]), "killed"]).run();
    let mappings: Vec<_> = finished.stdout.lines().filter(|line| line.contains(" rw-s ")).collect();
    assert!(
        finished.status != 0
            && matches!(mappings[..], [one] if one.ends_with("/memfd:collsel (deleted)")),
        "{finished:#?}"
    );
}

#[test]
fn two_jobs_at_once_stay_apart() {
    let bench = Bench::with(Allreduce, "shared_direct");
    let job = bench.launched_by(
        r#"mkfifo pipe && mkdir r w || exit
           job() { (cd "$1" && end=$1 && shift && TMPDIR=$PWD "$MPIRUN" "$@" "$end" > said); }
           job r "$@" & job w "$@" && wait $! && cat r/said w/said"#,
    );
    let (program, profile) = (bench.compile("traffic.c", &[]), bench.path("profile.yaml"));
    let (job, program) = (job.env("COLLSEL_TRACE", "trace.csv"), [&program, "meet", "../pipe"]);
    let finished = super::run(job, 2, &[], &["--profile", &profile], &program);
    assert!(
        finished.stdout == "passed\npassed\n" && notices(&finished).is_empty(),
        "{finished:#?}"
    );
    for end in ["r", "w"] {
        std::fs::rename(bench.path(&format!("{end}/trace.csv")), bench.path("trace.csv")).unwrap();
        bench.ran("allreduce 40000 shared_direct 50");
    }
}

#[test]
fn ranks_may_be_bound_unequally() {
    let (bench, cpus) = (Bench::with(Bcast, "smp"), allowed_cpus());
    let package = format!("/sys/devices/system/cpu/cpu{}/topology/core_siblings_list", cpus[0]);
    let (package, program) =
        (std::fs::read_to_string(package).unwrap(), bench.compile("traffic.c", &[]));
    let bind = |job, cpus| {
        bench.add(job, 1, &["taskset", "-c", cpus], &[&program, "bcasts", "256", "100"])
    };
    passed([&cpus[0], package.trim(), &cpus.join(",")].into_iter().fold(Job::local(), bind));
    bench.ran("bcast 1024 smp 100");
}

#[test]
fn five_ranks_get_on_with_two_cores() {
    let (bench, mut cpus) = (Bench::plain(), allowed_cpus());
    cpus.truncate(2);
    let program = [&bench.compile("traffic.c", &[]), "sums", "2", "1000"];
    passed(bench.add(Job::local(), 5, &["taskset", "-c", &cpus.join(",")], &program));
    bench.ran("allreduce 8 recursive_doubling 1000");
}

#[test]
fn nobody_stays_in_a_barrier_for_a_rank_that_has_left_it() {
    let Some(job) = Job::on_cluster(2, 2) else { return };
    let bench = Bench::with(Barrier, "smp");
    bench.passes(job, 4, &[&bench.compile("traffic.c", &[]), "absent", &bench.path("")]);
    bench.ran("barrier 0 smp 2");
}

#[test]
fn a_million_bcasts_each_bring_their_own_data() {
    let bench = Bench::with(Bcast, "shared_tree");
    bench.passes(Job::local(), 2, &[&bench.compile("traffic.c", &[]), "bcasts", "20", "1000000"]);
    bench.ran("bcast 80 shared_tree 1000000");
}
