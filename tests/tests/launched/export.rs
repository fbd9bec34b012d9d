//! Exported files, read by the real MPI library with no code of collsel's in the job.

use std::process::Command;

use collsel::profiles::vendor::Library;
use collsel_tests::launch::{Finished, Job, collsel, skip_unless};
use tempfile::TempDir;

const EVERYTHING: &[&str] = &["--assume", "same-datatypes,commutative-ops"];

/// A folder with the C program, built for the library under test.
struct Site {
    folder: TempDir,
    library: Library,
}

impl Site {
    fn new() -> Option<Self> {
        let library = Library::identify(&collsel::mpi_library()).map(|(library, _)| library);
        let known = matches!(library, Some(Library::OpenMpi | Library::Mpich));
        skip_unless(known, "it needs Open MPI or MPICH")?;
        let site = Self { folder: tempfile::tempdir().unwrap(), library: library? };
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/programs/exported.c");
        let mut compiler = Command::new(std::env::var("MPICC").unwrap_or_else(|_| "mpicc".into()));
        assert!(compiler.args([source, "-o", &site.path("program")]).status().unwrap().success());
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

    /// Exports `rules` for five ranks, and runs the program under the lines that were printed.
    fn run(&self, rules: &str, flags: &[&str], arguments: &str) -> Finished {
        let profile = format!("version: 1\nlayouts: [{{nodes: 1, ranks_per_node: 5, {rules}}}]");
        std::fs::write(self.path("profile.yaml"), profile).unwrap();
        let mut export = Command::new(collsel());
        export.args(["export", &self.path(""), "--to", self.library.name()]).args(flags);
        let export = export.args(["-o", &self.path("it's $HOME")]).output().unwrap();
        assert!(export.status.success(), "{export:?}");
        let lines = String::from_utf8(export.stdout).unwrap();
        let script = format!("{lines}exec {} {arguments}", self.path("program"));
        std::fs::write(self.path("job.sh"), script).unwrap();
        Job::local().ranks(5, &["sh", &self.path("job.sh")]).run()
    }

    /// With a switch at 1 KiB, 255 floats are summed as by `below`, and 256 as by `above`.
    fn switches(&self, collective: &str, mode: &str, below: [&str; 2], above: [&str; 2]) {
        let (below, above) = (self.pick(below), self.pick(above));
        let switch = format!("[{below}, {{from: 1KiB, algorithm: {above}}}]");
        let [below, above, switch] = [below, above, switch].map(|rules| {
            let finished =
                self.run(&format!("{collective}: {rules}"), EVERYTHING, &format!("{mode} 255 256"));
            assert_eq!(finished.status, 0, "{finished:#?}");
            finished.stdout.lines().map(String::from).collect::<Vec<_>>()
        });
        assert!(below[0] != above[0] && below[1] != above[1], "the two cannot be told apart");
        assert_eq!([&switch[0], &switch[1]], [&below[0], &above[1]]);
    }
}

#[test]
fn a_threshold_on_the_vector_takes_effect_at_its_size() {
    let Some(site) = Site::new() else { return };
    // MPICH's `smp` reduces along a tree, whose brackets on five ranks are not a butterfly's.
    site.switches("allreduce", "sums", ["recursive_doubling"; 2], ["ring", "smp"]);
}

#[test]
fn a_threshold_on_all_blocks_takes_effect_at_its_size() {
    let Some(site) = Site::new() else { return };
    site.switches(
        "reduce_scatter_block",
        "blocks",
        ["recursive_doubling", "pairwise"],
        ["recursive_halving"; 2],
    );
}

#[test]
fn a_default_export_keeps_legal_programs_right() {
    let Some(site) = Site::new() else { return };
    let allreduce = site.pick(["ring", "reduce_scatter_allgather"]);
    let bcast = site.pick(["pipeline(segment=1KiB)", "scatter_ring_allgather"]);
    for rules in [format!("allreduce: {allreduce}"), format!("bcast: {bcast}")] {
        let finished = site.run(&rules, &[], "legal");
        assert_eq!((finished.status, &*finished.stdout), (0, "passed\n"), "{finished:#?}");
        if site.library == Library::OpenMpi {
            assert_ne!(site.run(&rules, EVERYTHING, "legal").status, 0, "{rules} is harmless");
        }
    }
}
