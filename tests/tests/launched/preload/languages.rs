//! Each language, and each way to get the library into a program.

use collsel_tests::launch::Job;

use super::{Bench, library, served};

#[test]
fn all_collectives_pass_from_c() {
    let bench = Bench::plain();
    assert_eq!(bench.passes(Job::local(), 3, &[&bench.compile("collectives.c", &[])]).len(), 17);
}

#[test]
fn a_cxx_program_may_hold_mpi_in_a_static_object() {
    let bench = Bench::plain();
    let ran = bench.passes(Job::local(), 2, &[&bench.compile("objects.cpp", &[])]);
    assert_eq!(Vec::from_iter(ran), ["allgather", "allreduce", "barrier", "bcast"]);
}

#[test]
fn each_fortran_binding_is_intercepted() {
    let bench = Bench::plain();
    let persistent = match collsel::mpi_library().starts_with("Open MPI 4") {
        true => ["-DALLREDUCE_INIT=MPIX_Allreduce_init", "-DEXTENSION"],
        false => ["-DALLREDUCE_INIT=MPI_Allreduce_init", "-UEXTENSION"],
    };
    for binding in ["-DMPIF_H", "-DUSE_MPI", "-DUSE_MPI_F08"] {
        let program = bench.compile(
            "bindings.F90",
            &[binding, persistent[0], persistent[1], "-fallow-argument-mismatch"],
        );
        let mut ran = bench.passes(Job::local(), 2, &[&program]);
        for name in ["iallreduce", "ialltoallw", "allreduce_init"] {
            assert_eq!(ran.remove(name), crate::has_progress_hook(), "{binding} {name}");
        }
        assert_eq!(
            Vec::from_iter(ran),
            ["allreduce", "alltoallw", "barrier", "bcast", "gatherv", "reduce_scatter", "scan"],
            "{binding}"
        );
        assert!(!bench.traced(&["collective", "algorithm"]).contains("allreduce native"));
    }
}

#[test]
fn openmp_threads_make_calls() {
    let bench = Bench::plain();
    let program = bench.compile("threads.c", &["-fopenmp"]);
    for level in ["multiple", "serialized"] {
        let job = Job::local().env("OMP_WAIT_POLICY", "passive");
        assert!(bench.passes(job, 2, &[&program, level]).contains("allreduce"));
    }
}

#[test]
fn linking_against_the_library_works_too() {
    let (bench, library) = (Bench::plain(), library());
    for (source, flag) in [("late_library.c", "-O1"), ("bindings.F90", "-DUSE_MPI_F08")] {
        let folder = library.parent().unwrap().display();
        let linking = format!("-Wl,--as-needed,-L{folder},-rpath,{folder},-lcollsel_preload");
        let job = Job::local()
            .env("COLLSEL_PROFILE", bench.path("profile.yaml"))
            .env("COLLSEL_SUMMARY", "1");
        let finished = job
            .ranks(2, &[&bench.compile(source, &[flag, &linking]), "libm.so.6", "late"])
            .succeed();
        assert!(served(&finished, "allreduce") > 0, "{finished:?}");
    }
}
