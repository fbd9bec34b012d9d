//! Unmodified programs under the preload library.

mod calls;
mod gpus;
mod languages;
mod legal;
mod limits;
mod loading;
mod requests;
mod rollout;
mod selection;
mod site;
mod steering;
mod surroundings;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use collsel::algorithms::{Algorithm, Collective, catalog};
use collsel_tests::compile;
use collsel_tests::launch::{Finished, Job, collsel, skip_unless};
use tempfile::TempDir;

use crate::rows;

/// A folder with a profile that leaves nothing to the shipped ones, and room for programs and a
/// trace.
struct Bench(TempDir);

impl Bench {
    /// `rules` gives each collective's rules. Where they do not fit, its fallback runs.
    fn new(rules: impl Fn(Collective) -> String) -> Self {
        let list = |rules: &dyn Fn(Collective) -> String| {
            Collective::ALL.map(|it| format!("{it}: {}", rules(it))).join(", ")
        };
        let (picked, fallbacks) = (list(&rules), list(&fallback));
        // Each layout of the tests is near to one of these two.
        let profile = format!(
            "version: 1\nrules: {{{fallbacks}}}\nlayouts:\n\
             - {{nodes: 1, ranks_per_node: 3, {picked}}}\n\
             - {{nodes: 2, ranks_per_node: 2, {picked}}}\n"
        );
        let bench = Self(tempfile::tempdir().unwrap());
        std::fs::write(bench.path("profile.yaml"), profile).unwrap();
        bench
    }

    fn plain() -> Self {
        Self::new(fallback)
    }

    fn with(collective: Collective, rules: &str) -> Self {
        Self::new(|it| if it == collective { rules.into() } else { fallback(it) })
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).to_str().unwrap().into()
    }

    /// Builds a program of tests/programs with this MPI's wrapper for its language.
    fn compile(&self, source: &str, flags: &[&str]) -> String {
        let name = match source.rsplit('.').next() {
            Some("cpp") => "mpicxx",
            Some("F90") => "mpifort",
            _ => "mpicc",
        };
        self.compile_with(&compile::mpicc().replace("mpicc", name), source, flags)
    }

    fn compile_with(&self, compiler: &str, source: &str, flags: &[&str]) -> String {
        let program = self.path(source.split('.').next().unwrap());
        compile::build(compiler, &[&[&compile::source(source), "-O1"], flags].concat(), &program);
        program
    }

    /// Adds `ranks` that run `program` with the profile and a trace, by way of `wrapper`.
    fn add(&self, job: Job, ranks: usize, wrapper: &[&str], program: &[&str]) -> Job {
        let (trace, profile) =
            (format!("COLLSEL_TRACE={}", self.path("trace.csv")), self.path("profile.yaml"));
        add(job, ranks, &[&["env", &trace], wrapper].concat(), &["--profile", &profile], program)
    }

    /// Runs `program`, expects it to pass, and gives the collectives that collsel itself ran.
    fn passes(&self, job: Job, ranks: usize, program: &[&str]) -> BTreeSet<String> {
        passed(self.add(job, ranks, &[], program));
        let ran = self.traced(&["collective", "algorithm"]);
        let ours = ran.iter().filter(|row| !row.ends_with(" native"));
        ours.map(|row| row.split(' ').next().unwrap().to_owned()).collect()
    }

    fn traced(&self, columns: &[&str]) -> BTreeSet<String> {
        rows(&std::fs::read_to_string(self.path("trace.csv")).unwrap(), columns)
            .into_iter()
            .collect()
    }
}

fn fallback(collective: Collective) -> String {
    Algorithm::fallback(collective).to_string()
}

/// collsel's own algorithms.
fn names(collective: Collective) -> Vec<&'static str> {
    catalog::entries(collective)[1..].iter().map(|entry| entry.name).collect()
}

/// The library, which `cargo build --workspace` puts beside the command.
fn library() -> PathBuf {
    let library = Path::new(&collsel()).with_file_name("libcollsel_preload.so");
    assert!(library.exists(), "run `cargo build --workspace` first");
    library
}

fn add(job: Job, ranks: usize, wrapper: &[&str], flags: &[&str], program: &[&str]) -> Job {
    library();
    job.ranks(ranks, &[wrapper, &[&collsel(), "run"], flags, &["--"], program].concat())
}

fn run(job: Job, ranks: usize, wrapper: &[&str], flags: &[&str], program: &[&str]) -> Finished {
    add(job, ranks, wrapper, flags, program).run()
}

fn passed(job: Job) -> Finished {
    let finished = job.run();
    assert!(finished.status == 0 && finished.stdout == "passed\n", "{finished:#?}");
    finished
}

fn is_open_mpi() -> bool {
    collsel::mpi_library().contains("Open MPI")
}

/// How many calls of `collective` collsel made, by a summary.
fn served(finished: &Finished, collective: &str) -> usize {
    let is_ours =
        |line: &&str| line.starts_with(&format!("{collective} ")) && line.ends_with("  collsel");
    let line = finished.stderr.lines().find(is_ours);
    line.map_or(0, |line| line.split_whitespace().nth(1).unwrap().parse().unwrap())
}

fn may_mount() -> Option<()> {
    let allowed = Command::new("unshare").args(["--mount", "true"]).output().unwrap();
    skip_unless(allowed.status.success(), "mount namespaces are not allowed")
}

fn notices(finished: &Finished) -> Vec<&str> {
    finished
        .stderr
        .lines()
        .filter(|line| line.starts_with("collsel:") || line.starts_with("error:"))
        .collect()
}
