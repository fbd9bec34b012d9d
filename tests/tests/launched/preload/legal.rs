//! Programs that run on the MPI library alone, and so must under collsel.

use collsel::algorithms::Collective::{self, Alltoallv, Gatherv, Scatterv};
use collsel_tests::launch::Job;

use super::{Bench, fallback, is_open_mpi, passed};

#[test]
fn datatypes_of_every_constructor_move_what_mpi_pack_gives() {
    let bench = Bench::plain();
    let program = bench.compile("datatypes.c", &[]);
    assert_eq!(bench.passes(Job::local(), 2, &[&program, "1", "400"]).len(), 7);
    assert_eq!(bench.passes(Job::local(), 3, &[&program, "2", "100"]).len(), 7);
}

#[test]
fn datatypes_pass_through_every_transport() {
    let bench = Bench::plain();
    let program = bench.compile("datatypes.c", &[]);
    for (seed, settings) in [
        ("3", &[("COLLSEL_SHARED_MEMORY", "false")][..]),
        ("4", &[("COLLSEL_SHARED_MEMORY", "false"), ("COLLSEL_STAGING_BYTES", "0")]),
        (
            "5",
            &[
                ("COLLSEL_SHARED_MEMORY", "false"),
                ("COLLSEL_STAGING_BYTES", "0"),
                // Each piece is a type. With hundreds alive, MPICH 4.0's `MPI_Pack` drops bytes.
                ("COLLSEL_MAX_MESSAGE_BYTES", "8001"),
            ],
        ),
        ("6", &[("COLLSEL_SINGLE_COPY_BYTES", "2KiB"), ("COLLSEL_SINGLE_COPY", "get")]),
        ("7", &[("COLLSEL_SINGLE_COPY_BYTES", "2KiB"), ("COLLSEL_SINGLE_COPY", "split")]),
    ] {
        let job = settings.iter().fold(Job::local(), |job, (name, value)| job.env(name, value));
        assert_eq!(bench.passes(job, 2, &[&program, seed, "150"]).len(), 7, "{settings:?}");
    }
}

#[test]
fn a_handle_that_is_used_again_means_its_new_type() {
    let bench = Bench::plain();
    assert_eq!(bench.passes(Job::local(), 3, &[&bench.compile("reused_types.c", &[])]).len(), 3);
}

#[test]
fn the_ranks_of_a_call_may_come_by_different_names() {
    let bench = Bench::plain();
    let ran = bench.passes(Job::local(), 3, &[&bench.compile("large_counts.c", &[])]);
    assert_eq!(ran.len(), 17 + 2 * usize::from(crate::has_progress_hook()), "{ran:?}");
}

#[test]
fn invalid_calls_get_the_librarys_errors() {
    let bench = Bench::plain();
    let program = bench.compile("refusals.c", &[]);
    let alone = Job::local().ranks(2, &[&program]).succeed().stdout;
    assert!(alone.contains("type 110: 0\ntype 111: 3\n") && alone.ends_with("passed\n"), "{alone}");
    let with_collsel = bench.add(Job::local(), 2, &[], &[&program]).succeed().stdout;
    for (ours, theirs) in with_collsel.lines().zip(alone.lines()) {
        assert_eq!(ours, theirs);
    }
    assert_eq!(with_collsel, alone);
}

#[test]
fn what_libraries_let_pass_is_served() {
    let direct = |it: Collective| match it {
        Gatherv | Scatterv | Alltoallv => "linear".into(),
        _ => fallback(it),
    };
    let bench = Bench::new(direct);
    let program = bench.compile("tolerated.c", &[]);
    for (name, value) in [
        ("COLLSEL_SHARED_MEMORY", "true"),
        ("COLLSEL_SINGLE_COPY_BYTES", "2KiB"),
        ("COLLSEL_SHARED_MEMORY", "false"),
    ] {
        assert_eq!(bench.passes(Job::local().env(name, value), 3, &[&program]).len(), 10, "{name}");
    }
}

#[test]
fn weak_references_tell_which_functions_the_library_has() {
    let bench = Bench::plain();
    let program = bench.compile("features.c", &[]);
    let alone = Job::local().ranks(1, &[&program]).succeed().stdout;
    assert_eq!(alone.lines().count(), 5, "{alone}");
    assert_eq!(bench.add(Job::local(), 1, &[], &[&program]).succeed().stdout, alone);
}

#[test]
fn a_message_about_lengths_counts_bytes() {
    let bench = Bench::plain();
    let said =
        passed(bench.add(Job::local(), 2, &[], &[&bench.compile("semantics.c", &[]), "1"])).stderr;
    assert!(said.contains("the input has 8 bytes, but the other arguments call for 4"), "{said}");
}

#[test]
fn lengths_that_only_the_root_can_see_to_differ_end_the_job() {
    let bench = Bench::plain();
    let ended = bench.add(Job::local(), 2, &[], &[&bench.compile("traffic.c", &[]), "short"]).run();
    assert!(ended.status != 0 && ended.stderr.contains("the output has 4 bytes"), "{ended:#?}");
}

#[test]
fn pending_calls_windows_files_and_traps_are_left_as_they_are() {
    let bench = Bench::plain();
    let (program, file) = (bench.compile("alongside.c", &["-lm"]), bench.path("file"));
    for (what, ours) in [
        ("pending", "allreduce"),
        ("one-sided", "barrier"),
        ("file", "barrier"),
        ("traps", "allreduce"),
    ] {
        let job = Job::local().env("OMPI_MCA_io", "romio321");
        assert!(bench.passes(job, 2, &[&program, what, &file]).contains(ours), "{what}");
    }
}

#[test]
fn the_communicators_of_a_session_go_to_the_library() {
    // Open MPI has sessions only from release 5.
    if is_open_mpi() && collsel::mpi_library().as_str() < "Open MPI 5" {
        return;
    }
    let bench = Bench::plain();
    let program = bench.compile("alongside.c", &["-lm"]);
    let said =
        passed(bench.add(Job::local(), 2, &["env", "COLLSEL_SUMMARY=1"], &[&program, "session"]))
            .stderr;
    let line = said.lines().find(|line| line.ends_with("of an MPI session"));
    // MPICH 4.0 ends the world only with the last session, and so counts two more calls.
    let calls = line.and_then(|line| line.split_whitespace().nth(1));
    assert!(matches!(calls, Some("2" | "4")), "{said}");
}

#[test]
fn the_least_stack_that_a_thread_can_have_is_enough() {
    let bench = Bench::plain();
    assert_eq!(bench.passes(Job::local(), 2, &[&bench.compile("stack.c", &["-pthread"])]).len(), 5);
}
