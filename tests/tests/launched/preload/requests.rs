//! Nonblocking and persistent collectives.

use std::collections::BTreeSet;

use collsel::algorithms::{Collective, Form};
use collsel_tests::compile;
use collsel_tests::launch::Job;

use super::{Bench, passed};
use crate::has_progress_hook;

impl Bench {
    /// Builds `source` with all its collectives in `form`.
    pub(super) fn compile_as(&self, form: Form, source: &str) -> String {
        let flags = ["-include", &compile::source("forms.h"), "-DPERSISTENT"];
        self.compile(source, &flags[..[0, 2, 3][form as usize]])
    }
}

/// These `names`, if collsel can serve them under this library.
fn if_hooked(names: impl IntoIterator<Item = String>) -> BTreeSet<String> {
    names.into_iter().filter(|_| has_progress_hook()).collect()
}

#[test]
fn all_collectives_pass_in_both_forms_on_one_node_and_on_several() {
    // MPICH 4.0's own calls fail some of these cases.
    if !has_progress_hook() {
        return;
    }
    for form in [Form::Nonblocking, Form::Persistent] {
        let jobs = [
            (Some(Job::local()), 3, Bench::plain()),
            (Job::on_cluster(3, 2), 5, Bench::new(|_| "smp".into())),
        ];
        for (job, ranks, bench) in jobs {
            let Some(job) = job else { continue };
            let ran = bench.passes(job, ranks, &[&bench.compile_as(form, "collectives.c")]);
            assert_eq!(ran, if_hooked(Collective::ALL.map(|it| form.name(it))));
        }
        let bench = Bench::plain();
        for (source, arguments) in [("datatypes.c", ["8", "100"]), ("reductions.c", [""; 2])] {
            let ran = bench.passes(
                Job::local(),
                2,
                &[&bench.compile_as(form, source), arguments[0], arguments[1]],
            );
            assert!(ran.len() >= 7, "{ran:?}");
        }
    }
}

#[test]
fn requests_keep_mpis_promises() {
    let bench = Bench::plain();
    let (program, file) = (bench.compile("requests.c", &["-pthread"]), bench.path("file"));
    let maker = if has_progress_hook() { "served" } else { "passed-on" };
    let wanted = if_hooked(["allreduce_init", "bcast_init", "iallreduce"].map(String::from));
    for (job, ranks, level) in [
        (Some(Job::local()), 2, &[][..]),
        (Some(Job::local()), 2, &["threads"]),
        (Some(Job::local().env("COLLSEL_SPIN_US", "unlimited")), 2, &["threads"]),
        (Job::on_cluster(2, 2), 4, &[]),
        (Job::on_cluster(2, 1), 2, &["threads"]),
    ] {
        let Some(job) = job else { continue };
        let mut ran = bench.passes(job, ranks, &[&[&*program, &file, maker], level].concat());
        ran.retain(|name| name.parse::<Collective>().is_err());
        assert_eq!(ran, wanted);
    }
}

#[test]
fn a_profile_that_says_native_leaves_every_form_to_the_library() {
    let bench = Bench::new(|_| "native".into());
    let program = bench.compile("requests.c", &["-pthread"]);
    let (profile, file) = (bench.path("profile.yaml"), bench.path("file"));
    passed(super::add(
        Job::local(),
        2,
        &[],
        &["--profile", &profile],
        &[&program, &file, "passed-on"],
    ));
    assert!(bench.passes(Job::local(), 2, &[&program, &file, "passed-on"]).is_empty());
    assert!(bench.traced(&["collective", "bytes"]).contains("iallreduce 1048576"));
}

#[test]
fn the_progress_thread_moves_a_call_while_the_program_makes_none() {
    if !has_progress_hook() {
        return;
    }
    let bench = Bench::with(Collective::Allreduce, "ring");
    let [unattended, requests] =
        ["unattended.c", "requests.c"].map(|it| bench.compile(it, &["-pthread"]));
    let (cpu, file) = (collsel_system::cpus::Place::here().cpus[0].to_string(), bench.path("file"));
    for (program, cpus) in
        [(&[&*unattended][..], "none"), (&[&requests, &file, "served", "threads"], &cpu)]
    {
        for job in [Some(Job::local()), Job::on_cluster(2, 1)].into_iter().flatten() {
            let job = job.env("COLLSEL_PROGRESS_THREAD", "1").env("COLLSEL_PROGRESS_CPUS", cpus);
            assert!(bench.passes(job, 2, program).contains("iallreduce"), "{program:?}");
        }
    }
}

#[test]
fn datatypes_and_spare_room_pass_under_get_and_put() {
    let bench = Bench::plain();
    let programs = ["datatypes.c", "tolerated.c"].map(|it| bench.compile(it, &[]));
    for protocol in ["get", "put"] {
        for (program, arguments) in programs.iter().zip([&["8", "40"][..], &[]]) {
            let Some(job) = Job::on_cluster(3, 1) else { return };
            let job =
                job.env("COLLSEL_NETWORK_PROTOCOL", protocol).env("COLLSEL_ONE_SIDED_BYTES", "1");
            let job = job.env("COLLSEL_STAGING_BYTES", "100");
            assert!(!bench.passes(job, 3, &[&[&**program], arguments].concat()).is_empty());
        }
    }
}
