//! The three protocols, and the progress thread.

use collsel_tests::launch::{Job, collsel};

use crate::SCENARIO;
use crate::runtime::reports;

fn exchange(protocol: &str) -> Option<Job> {
    let job = Job::on_cluster(3, 1)?
        .env("COLLSEL_ALLTOALL", format!("linear(network_protocol={protocol})"));
    Some(job.env("COLLSEL_ONE_SIDED_TRANSFERS", "1").ranks(3, &[SCENARIO, "protocols"]))
}

#[test]
fn each_protocol_is_used_and_queues_beyond_its_bound() {
    for (protocol, report) in [
        ("send", "gets=false puts=false queued=false"),
        ("get", "gets=true puts=false queued=true"),
        ("put", "gets=false puts=true queued=true"),
    ] {
        let Some(job) = exchange(protocol) else { return };
        reports(job, 3, report, None);
    }
}

#[test]
fn without_sound_one_sided_calls_all_send_with_one_warning() {
    if !collsel::mpi_library().contains("Open MPI") {
        return;
    }
    for component in ["sm", "ucx"] {
        let wrapper = ["env".into(), format!("OMPI_MCA_osc={component}")];
        let Some(job) = Job::on_cluster_under(2, 1, &wrapper) else { return };
        let job = job.env("COLLSEL_ALLTOALL", "linear").env("COLLSEL_NETWORK_PROTOCOL", "get");
        let job = job.ranks(2, &[SCENARIO, "protocols"]);
        reports(job, 2, "gets=false puts=false queued=false", Some("network_protocol is send"));
    }
}

/// `verify` adds the other two protocols to each algorithm. The default bound has its turn in commands.rs.
#[test]
fn every_algorithm_is_right_with_one_transfer_in_flight() {
    let Some(job) = Job::on_cluster(3, 1) else { return };
    let job = job.env("COLLSEL_ONE_SIDED_TRANSFERS", "1").env("COLLSEL_ONE_SIDED_BYTES", "1");
    let table = job.ranks(3, &[&collsel(), "verify", "--format", "csv"]).succeed().stdout;
    assert!(table.contains("\ngather,linear,3,"), "{table}");
}

#[test]
fn a_rank_that_is_killed_in_a_transfer_ends_the_job() {
    for protocol in ["send", "get", "put"] {
        let Some(job) = Job::on_cluster(2, 1) else { return };
        let job = job.env("COLLSEL_ALLREDUCE", "ring").env("COLLSEL_NETWORK_PROTOCOL", protocol);
        assert_ne!(job.ranks(2, &[SCENARIO, "kill-in-transfer"]).run().status, 0);
    }
}

#[test]
fn a_future_sleeps_where_the_thread_can_move_its_call() {
    let helped =
        |job: Job| job.env("COLLSEL_ALLREDUCE", "ring").env("COLLSEL_PROGRESS_THREAD", "1");
    let single = [SCENARIO, "unattended-single"];
    reports(helped(Job::local()).ranks(2, &single), 2, "polled=false", None);
    let astray = helped(Job::local()).env("COLLSEL_PROGRESS_CPUS", "60000").ranks(2, &single);
    reports(astray, 2, "polled=true", Some("may not use CPU 60000"));
    for (scenario, report, warning) in [
        ("unattended", "polled=false", None),
        ("unattended-single", "polled=true", Some("MPI_THREAD_MULTIPLE")),
    ] {
        let Some(job) = Job::on_cluster(2, 1) else { return };
        reports(helped(job).ranks(2, &[SCENARIO, scenario]), 2, report, warning);
    }
}
