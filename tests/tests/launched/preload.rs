//! Unmodified programs under the preload library.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use collsel::algorithms::{Collective, catalog};
use collsel_tests::launch::{Finished, Job, collsel, skip_unless};
use tempfile::TempDir;

use crate::rows;

/// A folder with a profile that never chooses `native`, and room for programs and a trace.
struct Bench(TempDir);

impl Bench {
    /// `pick` gives each collective's algorithm from the names of its catalog.
    fn new(pick: impl Fn(Collective, &[&str]) -> String) -> Self {
        let rule = |collective: Collective| {
            let names: Vec<_> =
                catalog::entries(collective)[1..].iter().map(|entry| entry.name).collect();
            format!("  {collective}: {}\n", pick(collective, &names))
        };
        let bench = Self(tempfile::tempdir().unwrap());
        let rules: String = Collective::ALL.map(rule).concat();
        std::fs::write(
            bench.path("profile.yaml"),
            format!("version: 1\ndevice: test\nrules:\n{rules}"),
        )
        .unwrap();
        bench
    }

    fn plain() -> Self {
        Self::new(|collective, _| collsel::algorithms::Algorithm::fallback(collective).to_string())
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    /// Builds a program of tests/programs with this MPI's wrapper for its language.
    fn compile(&self, source: &str, flags: &[&str]) -> String {
        let wrapper = std::env::var("MPICC").unwrap_or_else(|_| "mpicc".into());
        let wrapper =
            if source.ends_with(".c") { wrapper } else { wrapper.replace("mpicc", "mpifort") };
        self.compile_with(&wrapper, source, flags)
    }

    fn compile_with(&self, compiler: &str, source: &str, flags: &[&str]) -> String {
        let (source, program) = (
            Path::new(env!("CARGO_MANIFEST_DIR")).join("programs").join(source),
            self.path("program"),
        );
        let built = Command::new(compiler)
            .arg(source)
            .args(["-O1", "-o", &program])
            .args(flags)
            .output()
            .unwrap();
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
        program
    }

    /// Runs `program` with the profile, expects it to pass, and gives what collsel itself ran.
    fn passes(&self, job: Job, ranks: usize, program: &[&str]) -> BTreeSet<String> {
        let (trace, profile) =
            (format!("COLLSEL_TRACE={}", self.path("trace.csv")), self.path("profile.yaml"));
        let finished = run(job, ranks, &["env", &trace], &["--profile", &profile], program);
        assert!(finished.status == 0 && finished.stdout == "passed\n", "{finished:#?}");
        let ran = rows(
            &std::fs::read_to_string(self.path("trace.csv")).unwrap(),
            &["collective", "algorithm"],
        );
        let ours = ran.iter().filter(|row| !row.ends_with(" native"));
        ours.map(|row| row.split(' ').next().unwrap().to_owned()).collect()
    }
}

/// The library, which `cargo build --workspace` puts beside the command.
fn library() -> PathBuf {
    let library = Path::new(&collsel()).with_file_name("libcollsel_preload.so");
    assert!(library.exists(), "run `cargo build --workspace` first");
    library
}

fn run(job: Job, ranks: usize, wrapper: &[&str], flags: &[&str], program: &[&str]) -> Finished {
    library();
    job.ranks(ranks, &[wrapper, &[&collsel(), "run"], flags, &["--"], program].concat()).run()
}

fn notices(finished: &Finished) -> Vec<&str> {
    finished
        .stderr
        .lines()
        .filter(|line| line.starts_with("collsel:") || line.starts_with("error:"))
        .collect()
}

#[test]
fn all_collectives_pass_from_c() {
    let bench = Bench::plain();
    assert_eq!(bench.passes(Job::local(), 3, &[&bench.compile("collectives.c", &[])]).len(), 17);
}

#[test]
fn ranks_agree_on_which_calls_go_to_the_library() {
    // Uneven blocks have one size on two ranks, and MPICH crashes on some of the reductions.
    let is_switched = |it: Collective| {
        !it.varies() && it != Collective::Barrier && (!it.reduces() || it == Collective::Allreduce)
    };
    let bench = Bench::new(|collective, names| match is_switched(collective) {
        true => format!("[{{from: 0, algorithm: native}}, {{from: 12, algorithm: {}}}]", names[0]),
        false => names[0].into(),
    });
    let (program, profile) = (bench.compile("collectives.c", &[]), bench.path("profile.yaml"));
    let finished = run(Job::local(), 2, &[], &["--summary", "--profile", &profile], &[&program]);
    let lines = |end: &str| finished.stderr.lines().filter(|line| line.ends_with(end)).count();
    assert_eq!(
        (&*finished.stdout, lines(" collsel"), lines("chose native")),
        ("passed\n", 17, 6),
        "{finished:#?}"
    );
}

#[test]
fn all_collectives_pass_from_c_on_uneven_nodes() {
    let Some(job) = Job::on_cluster(3, 2) else { return };
    let bench =
        Bench::new(|_, names| names.iter().find(|name| **name == "smp").unwrap().to_string());
    assert_eq!(bench.passes(job, 5, &[&bench.compile("collectives.c", &[])]).len(), 17);
}

#[test]
fn mpi_keeps_its_promises() {
    let bench = Bench::plain();
    let program = bench.compile("semantics.c", &[]);
    for (ranks, communicators) in [(2, "5000"), (3, "10")] {
        let ran = bench.passes(Job::local(), ranks, &[&program, communicators]);
        assert!(
            ["bcast", "allgatherv", "scatter", "allreduce"].iter().all(|name| ran.contains(*name)),
            "{ran:?}"
        );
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
fn each_fortran_binding_is_intercepted() {
    let bench = Bench::plain();
    for binding in ["-DMPIF_H", "-DUSE_MPI", "-DUSE_MPI_F08"] {
        let program = bench.compile("bindings.F90", &[binding, "-fallow-argument-mismatch"]);
        let ran = Vec::from_iter(bench.passes(Job::local(), 2, &[&program]));
        assert_eq!(
            ran,
            ["allreduce", "alltoallw", "barrier", "bcast", "gatherv", "reduce_scatter", "scan"],
            "{binding}"
        );
    }
}

#[test]
fn linking_against_the_library_works_too() {
    let (bench, library) = (Bench::plain(), library());
    let program = bench.compile("late_library.c", &[library.to_str().unwrap()]);
    let job =
        Job::local().env("COLLSEL_PROFILE", bench.path("profile.yaml")).env("COLLSEL_SUMMARY", "1");
    let finished = job.ranks(2, &[&program, "libm.so.6", "late"]).succeed();
    assert!(
        finished
            .stderr
            .lines()
            .any(|line| line.starts_with("allreduce") && line.ends_with("collsel")),
        "{finished:?}"
    );
}

#[test]
fn the_summary_gives_the_profile_and_the_reasons() {
    let bench = Bench::plain();
    let (program, profile) = (bench.compile("semantics.c", &[]), bench.path("profile.yaml"));
    // By way of a script, with a library that is preloaded already.
    let script =
        ["sh", "-c", r#"case $LD_PRELOAD in libm.so.6:*) "$@" ;; esac"#, "sh", &program, "2"];
    let finished = run(
        Job::local(),
        2,
        &["env", "LD_PRELOAD=libm.so.6"],
        &["--summary", "--profile", &profile],
        &script,
    );
    for expected in [
        &profile,
        "in blocking collectives",
        "MPI: a user's operation",
        "MPI: an inter-communicator",
    ] {
        assert_eq!(finished.stderr.matches(expected).count(), 1, "{expected}: {finished:#?}");
    }
    let program = bench.compile("late_library.c", &[]);
    let baseline = run(
        Job::local(),
        2,
        &[],
        &["--summary", "--native", "--profile", "/missing"],
        &[&program, "libm.so.6", "late"],
    );
    assert!(
        baseline.status == 0 && baseline.stderr.matches("MPI: collsel is disabled").count() == 2,
        "{baseline:#?}"
    );
}

#[test]
fn a_run_that_intercepts_nothing_says_so_once() {
    let bench = Bench::plain();
    for program in [&bench.compile("no_collectives.c", &[]), "true"] {
        let finished = run(Job::local(), 2, &[], &[], &[program]);
        assert!(
            finished.status == 0
                && matches!(notices(&finished)[..], [one] if one.contains("nothing was intercepted")),
            "{finished:#?}"
        );
    }
    let inert = Command::new("sh")
        .args(["-c", "echo hello"])
        .env("LD_PRELOAD", library())
        .output()
        .unwrap();
    assert_eq!(
        (inert.status.code(), &inert.stdout[..], &inert.stderr[..]),
        (Some(0), &b"hello\n"[..], &b""[..])
    );
}

#[test]
fn a_bad_profile_stops_the_job_unless_a_site_rolled_it_out() {
    let bench = Bench::plain();
    let program = bench.compile("late_library.c", &[]);
    for (site, status, kind) in [("COLLSEL_SITE=0", 2, "error"), ("COLLSEL_SITE=1", 0, "warning")] {
        let finished = run(
            Job::local(),
            2,
            &["env", site],
            &["--profile", "/missing.yaml"],
            &[&program, "libm.so.6", "late"],
        );
        assert!(
            matches!(notices(&finished)[..], [one] if one.contains(kind) && one.contains("/missing.yaml")),
            "{finished:#?}"
        );
        assert_eq!(finished.status, status);
    }
}

#[test]
fn a_program_of_the_other_family_is_refused_or_left_alone() {
    let other =
        if collsel::mpi_library().contains("Open MPI") { "mpicc.mpich" } else { "mpicc.openmpi" };
    let Some(()) =
        skip_unless(Command::new(other).arg("-show").output().is_ok(), "only one MPI is installed")
    else {
        return;
    };
    let bench = Bench::plain();
    let program = bench.compile_with(other, "late_library.c", &[]);
    let refused = Command::new(collsel()).args(["run", "--", &program]).output().unwrap();
    assert!(
        refused.status.code() == Some(2)
            && String::from_utf8_lossy(&refused.stderr).contains("MPICC="),
        "{refused:?}"
    );

    let preload = format!("LD_PRELOAD={}", library().display());
    let job = Job::local_under(&other.replace("mpicc", "mpirun"));
    let finished =
        job.ranks(2, &["env", &preload, "COLLSEL_SITE=1", &program, "libm.so.6", "late"]).succeed();
    assert!(finished.stdout == "passed\n" && notices(&finished).len() == 1, "{finished:#?}");
}

#[test]
fn a_gpu_runtime_on_one_rank_sends_all_calls_to_mpi() {
    let allowed =
        Command::new("unshare").args(["--mount", "true"]).output().unwrap().status.success();
    let Some(()) = skip_unless(allowed, "mount namespaces are not allowed") else { return };
    let bench = Bench::plain();
    let runtime = bench.path("libcuda.so.1");
    std::fs::rename(bench.compile("no_collectives.c", &["-shared", "-fPIC"]), &runtime).unwrap();
    let (program, profile) = (bench.compile("late_library.c", &[]), bench.path("profile.yaml"));
    // Each rank sees a /dev of its own, which links to the real devices and has a file for a GPU.
    let real = bench.path("dev");
    std::fs::create_dir(&real).unwrap();
    let with_gpu = r#"mount --rbind /dev "$0" && mount -t tmpfs tmpfs /dev && ln -s "$0"/* /dev && : > /dev/kfd && exec "$@""#;
    for (when, host_buffers, ours, notices) in
        [("early", "false", 0, 1), ("late", "false", 1, 1), ("early", "true", 2, 0)]
    {
        let job = Job::local().env("COLLSEL_HOST_BUFFERS", host_buffers);
        let wrapper = ["unshare", "--mount", "sh", "-c", with_gpu, &real];
        let finished = run(
            job,
            2,
            &wrapper,
            &["--summary", "--profile", &profile],
            &[&program, &runtime, when],
        );
        let line = finished
            .stderr
            .lines()
            .find(|line| line.starts_with("allreduce") && line.ends_with("collsel"));
        let calls = line.map_or(0, |line| line.split_whitespace().nth(1).unwrap().parse().unwrap());
        assert_eq!(
            (finished.status, calls, finished.stderr.matches("HOST_BUFFERS").count()),
            (0, ours, notices),
            "{finished:#?}"
        );
    }
}
