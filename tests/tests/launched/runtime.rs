//! What only real processes and a real MPI library can show.

use std::process::Command;

use collsel_tests::launch::{Job, skip_unless};

use crate::{SCENARIO, rows};

/// A job whose allreduce is collsel's own and asks for single copy, which the MPI library itself
/// does not use.
fn copying(job: Job) -> Job {
    job.env("COLLSEL_ALLREDUCE", "ring(copy=split)")
        .env("OMPI_MCA_btl_vader_single_copy_mechanism", "none")
        .env("OMPI_MCA_smsc", "^cma")
        .env("UCX_TLS", "self,sysv")
}

pub fn reports(job: Job, ranks: usize, report: &str, warning: Option<&str>) {
    let finished = job.succeed();
    assert_eq!(finished.stdout, format!("{report}\n").repeat(ranks));
    let warnings: Vec<_> =
        finished.stderr.lines().filter(|line| line.starts_with("collsel: warning")).collect();
    assert_eq!(warnings.len(), warning.iter().count(), "{warnings:?}");
    assert!(warning.is_none_or(|text| warnings[0].contains(text)), "{warnings:?}");
}

#[test]
fn one_denied_rank_sends_all_to_packets_with_one_warning() {
    let job = copying(Job::local()).ranks(3, &[SCENARIO, "deny-single-copy"]);
    reports(
        job,
        3,
        "1x3 ring(copy=split) shared=true packets=true copies=false",
        Some("cannot reach each other's memory"),
    );
}

#[test]
fn one_rank_without_memory_sends_all_to_mpi() {
    let job = copying(Job::local()).ranks(3, &[SCENARIO, "deny-memory"]);
    reports(
        job,
        3,
        "1x3 ring(copy=split) shared=false packets=false copies=false",
        Some("rank 2: No space left"),
    );
}

#[test]
fn one_node_without_memory_sends_all_nodes_to_mpi() {
    let Some(job) = Job::on_cluster(2, 2) else { return };
    let job = job.ranks(4, &["env", "COLLSEL_ALLREDUCE=ring", SCENARIO, "deny-memory"]);
    reports(
        job,
        4,
        "2x2 ring shared=false packets=false copies=false",
        Some("rank 3: No space left"),
    );
}

#[test]
fn ranks_in_separate_containers_share_memory_but_do_not_trust_process_ids() {
    let contained = ["unshare", "--pid", "--mount", "--fork", "--kill-child", "--mount-proc"];
    let allowed = Command::new("unshare").args(&contained[1..]).arg("true").output().unwrap();
    let Some(()) = skip_unless(allowed.status.success(), "PID namespaces are not allowed") else {
        return;
    };
    // Open MPI's own shared memory crashes in such containers.
    let job = copying(Job::local())
        .env("OMPI_MCA_btl", "self,tcp")
        .env("OMPI_MCA_btl_tcp_if_include", "lo");
    // Both ranks are process 1, so each one's id names the other's own process.
    let job = job.ranks(2, &[&contained[..], &[SCENARIO, "report"]].concat());
    reports(
        job,
        2,
        "1x2 ring(copy=split) shared=true packets=true copies=false",
        Some("cannot reach each other's memory"),
    );
}

#[test]
fn only_rank_0_reads_the_environment() {
    let job = Job::local()
        .ranks(1, &["env", "COLLSEL_ALLREDUCE=ring(copy=packets)", SCENARIO, "report"])
        .ranks(
            1,
            &[
                "env",
                "COLLSEL_ALLREDUCE=linear",
                "COLLSEL_PROFILE=/missing",
                "COLLSEL_SHARED_MEMORY=false",
                SCENARIO,
                "report",
            ],
        );
    assert_eq!(
        job.succeed().stdout,
        "1x2 ring(copy=packets) shared=true packets=true copies=false\n".repeat(2)
    );
}

#[test]
fn waiting_keeps_the_programs_messages_moving() {
    copying(Job::local()).ranks(2, &[SCENARIO, "progress"]).succeed();
}

#[test]
fn native_takes_blocks_of_any_length_and_place() {
    Job::local().ranks(3, &[SCENARIO, "native-blocks"]).succeed();
}

#[test]
fn a_native_call_does_not_stall_what_is_in_flight() {
    Job::local().ranks(2, &[SCENARIO, "pending"]).succeed();
}

#[test]
fn more_ranks_than_cores_do_not_spin() {
    let job = Job::local()
        .env("COLLSEL_BARRIER", "dissemination")
        .env("COLLSEL_ALLREDUCE", "recursive_doubling");
    job.ranks(5, &[SCENARIO, "crowd"]).succeed();
}

#[test]
fn threads_share_one_mpi_library() {
    Job::local().env("COLLSEL_SHARED_MEMORY", "false").ranks(2, &[SCENARIO, "threads"]).succeed();
    let refused = Job::local().ranks(2, &[SCENARIO, "undeclared-threads"]).run();
    assert!(refused.status != 0 && refused.stderr.contains("Threading::Serialized"), "{refused:?}");
}

#[test]
fn communicators_cost_no_mpi_context_and_do_not_leak() {
    Job::local().ranks(2, &[SCENARIO, "communicators"]).succeed();
}

#[test]
fn a_failure_on_one_rank_ends_the_job() {
    for (scenario, message) in [
        ("panic", "this rank gives up"),
        ("leave", "rank 1 dropped its communicator"),
        ("mismatch", "matching lengths"),
    ] {
        let job = Job::local().env("COLLSEL_ALLREDUCE", "ring").env("COLLSEL_BCAST", "binomial");
        let finished = job.ranks(2, &[SCENARIO, scenario]).run();
        assert!(
            finished.status != 0 && finished.stderr.contains(message),
            "{scenario}: {finished:?}"
        );
    }
}

#[test]
fn a_killed_rank_has_no_named_memory_to_leave_behind() {
    let finished =
        Job::local().env("COLLSEL_ALLREDUCE", "ring").ranks(2, &[SCENARIO, "kill"]).run();
    let mappings: Vec<_> = finished.stdout.lines().filter(|line| line.contains(" rw-s ")).collect();
    assert!(
        finished.status != 0
            && mappings.len() == 1
            && mappings[0].ends_with("/memfd:collsel (deleted)"),
        "{finished:?}"
    );
}

#[test]
fn the_trace_counts_each_call_once() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("trace.csv");
    let job = Job::local().env("COLLSEL_TRACE", &path).env("COLLSEL_BARRIER", "native");
    job.env("COLLSEL_ALLREDUCE", "ring(segment=8k,copy=get)")
        .ranks(2, &[SCENARIO, "crowd"])
        .succeed();
    let trace = std::fs::read_to_string(&path).unwrap();
    assert!(
        trace
            .starts_with("collective,nodes,ranks_per_node,bytes,algorithm,calls,time_us,mean_us\n")
    );
    assert_eq!(
        rows(&trace, &["collective", "nodes", "ranks_per_node", "bytes", "algorithm", "calls"]),
        ["allreduce 1 2 8 ring(segment=8KiB,copy=get) 1000", "barrier 1 2 0 native 1000"]
    );
}

#[test]
#[ignore = "takes 9 GiB of memory"]
fn messages_may_pass_2_gib() {
    for (shared, algorithm) in
        [("false", "ring"), ("true", "ring"), ("true", "recursive_doubling(copy=get)")]
    {
        let job =
            Job::local().env("COLLSEL_SHARED_MEMORY", shared).env("COLLSEL_ALLREDUCE", algorithm);
        job.ranks(2, &[SCENARIO, "past-2-gib"]).succeed();
    }
}
