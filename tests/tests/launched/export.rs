//! Exported files, read by the real MPI library with no code of collsel's in the job.

use std::process::Command;

use collsel::algorithms::Collective::{self, *};
use collsel::profiles::vendor::{self, Library, Version};
use collsel_tests::compile;
use collsel_tests::launch::{Finished, Job, collsel, skip_unless};
use tempfile::TempDir;

const EVERYTHING: &[&str] =
    &["--assume", "same-datatypes,commutative-ops,valid-arguments,unpadded-types"];

/// For each collective that switches by size: an algorithm for short blocks, and one for long.
const OPEN_MPI: &[(Collective, [&str; 2])] = &[
    (Bcast, ["basic_linear", "pipeline"]),
    (Reduce, ["binomial", "pipeline"]),
    (Allreduce, ["basic_linear", "ring"]),
    (Allgather, ["bruck", "ring"]),
    (Allgatherv, ["bruck", "ring"]),
    (Alltoall, ["pairwise", "linear_sync"]),
    (Gather, ["binomial", "linear_sync"]),
    (Scatter, ["binomial", "linear_nb"]),
    (ReduceScatter, ["butterfly", "ring"]),
    (ReduceScatterBlock, ["butterfly", "basic_linear"]),
];
/// The same, each with the most messages that one of four ranks sends in it.
const MPICH: &[(Collective, [(&str, usize); 2])] = &[
    (Bcast, [("binomial", 2), ("scatter_ring_allgather", 5)]),
    (Reduce, [("binomial", 1), ("reduce_scatter_gather", 3)]),
    (Allreduce, [("recursive_doubling", 2), ("reduce_scatter_allgather", 4)]),
    (Allgather, [("brucks", 2), ("ring", 3)]),
    (Allgatherv, [("brucks", 2), ("ring", 3)]),
    (Alltoall, [("brucks", 2), ("pairwise", 3)]),
    (ReduceScatter, [("recursive_halving", 2), ("pairwise", 3)]),
    (ReduceScatterBlock, [("recursive_halving", 2), ("pairwise", 3)]),
];

/// A folder with a C program, built for the library under test.
struct Site {
    folder: TempDir,
    library: Library,
    version: Version,
}

impl Site {
    fn new(source: &str) -> Option<Self> {
        let known = Library::identify(&collsel::mpi_library());
        let known = known.filter(|(library, _)| *library != Library::IntelMpi);
        skip_unless(known.is_some(), "it needs Open MPI or MPICH")?;
        let (library, version) = known?;
        let site = Self { folder: tempfile::tempdir().unwrap(), library, version };
        let arguments = [&compile::source(source), "-rdynamic"];
        compile::build(&compile::mpicc(), &arguments, site.path("program"));
        Some(site)
    }

    fn path(&self, name: &str) -> String {
        self.folder.path().join(name).to_str().unwrap().into()
    }

    /// This library's algorithm, of Open MPI's and MPICH's.
    fn pick(&self, [open_mpi, mpich]: [&str; 2]) -> String {
        let name = if self.library == Library::OpenMpi { open_mpi } else { mpich };
        format!("{}.{name}", self.library.name())
    }

    /// Each algorithm comes with the sign that thresholds.c prints for it.
    fn switches(&self) -> Vec<(Collective, [(&str, String); 2])> {
        if self.library == Library::OpenMpi {
            OPEN_MPI.iter().map(|(it, pair)| (*it, pair.map(|name| (name, name.into())))).collect()
        } else {
            let signed = |(name, messages): (_, usize)| (name, messages.to_string());
            MPICH.iter().map(|(it, pair)| (*it, pair.map(signed))).collect()
        }
    }

    /// Exports `rules` for `ranks`, and gives the shell lines and the remarks.
    fn export(&self, ranks: usize, rules: &str, flags: &[&str]) -> [String; 2] {
        // The barrier's rule gives every export something to write.
        let barrier = self.pick(["linear", "smp"]);
        let layout = format!("nodes: 1, ranks_per_node: {ranks}, barrier: {barrier}, {rules}");
        let profile = format!("version: 1\nlayouts: [{{{layout}}}]");
        std::fs::write(self.path("profile.yaml"), profile).unwrap();
        let mut export = Command::new(collsel());
        export.args(["export", &self.path(""), "--to", self.library.name()]).args(flags);
        let export = export.args(["-o", &self.path("it's $HOME")]).output().unwrap();
        assert!(export.status.success(), "{export:?}");
        [export.stdout, export.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    }

    /// Runs the program under the exported `rules`.
    fn run(
        &self,
        job: Job,
        ranks: usize,
        rules: &str,
        flags: &[&str],
        arguments: &str,
    ) -> Finished {
        let [lines, _] = self.export(ranks, rules, flags);
        let script = format!("{lines}exec {} {arguments}", self.path("program"));
        std::fs::write(self.path("job.sh"), script).unwrap();
        job.ranks(ranks, &["sh", &self.path("job.sh")]).run()
    }
}

#[test]
fn each_threshold_takes_effect_at_its_size() {
    let Some(site) = Site::new("thresholds.c") else { return };
    let (mut rules, mut arguments, mut expected) = (Vec::new(), "8192".to_owned(), String::new());
    for (collective, [(short, below), (long, above)]) in site.switches() {
        let (short, long) = (site.pick([short; 2]), site.pick([long; 2]));
        rules.push(format!("{collective}: [{short}, {{from: 8192, algorithm: {long}}}]"));
        arguments += &format!(" {collective}");
        expected += &format!("{collective} {below} {above} {above}\n").repeat(2);
    }
    let finished = site.run(Job::local(), 4, &rules.join(", "), EVERYTHING, &arguments);
    let is_blind = site.library == Library::Mpich && finished.stdout.starts_with("bcast 0 0 0");
    let Some(()) = skip_unless(!is_blind, "this MPICH does not send through UCX") else { return };
    assert_eq!(finished.stdout, expected + "passed\n", "{finished:#?}");
}

#[test]
fn no_other_collective_gets_a_threshold() {
    let Some(site) = Site::new("exported.c") else { return };
    let is_tested = |it: &Collective| site.switches().iter().any(|switch| switch.0 == *it);
    let has_size = |it: &Collective| !it.has_private_counts() && *it != Barrier;
    for collective in Collective::ALL.into_iter().filter(has_size).filter(|it| !is_tested(it)) {
        let algorithm = vendor::algorithms(site.library, site.version, collective)[0];
        let rules = format!("{collective}: [native, {{from: 8192, algorithm: {algorithm}}}]");
        let [_, remarks] = site.export(4, &rules, EVERYTHING);
        assert!(remarks.contains("cannot switch this collective by size"), "{remarks}");
    }
}

#[test]
fn a_default_export_keeps_legal_programs_right() {
    let Some(site) = Site::new("exported.c") else { return };
    let allreduce = site.pick(["ring", "reduce_scatter_allgather"]);
    let bcast = site.pick(["pipeline(segment=1KiB)", "scatter_ring_allgather"]);
    for rules in [format!("allreduce: {allreduce}"), format!("bcast: {bcast}")] {
        let run = |flags| site.run(Job::local(), 5, &rules, flags, "");
        let finished = run(&[]);
        assert_eq!((finished.status, &*finished.stdout), (0, "passed\n"), "{finished:#?}");
        if site.library == Library::OpenMpi {
            assert_ne!(run(EVERYTHING).status, 0, "{rules} is harmless");
        }
    }
}

#[test]
fn a_default_export_keeps_padded_types_from_mpichs_noncommutative() {
    let Some(site) = Site::new("exported.c").filter(|it| it.library == Library::Mpich) else {
        return;
    };
    let rules = "reduce_scatter: mpich.noncommutative, reduce_scatter_block: mpich.noncommutative";
    let run = |flags| site.run(Job::local(), 4, rules, flags, "");
    let finished = run(&[]);
    assert_eq!((finished.status, &*finished.stdout), (0, "passed\n"), "{finished:#?}");
    assert_ne!(run(EVERYTHING).status, 0, "{rules} is harmless");
}
