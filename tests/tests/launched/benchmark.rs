//! The C benchmark of bench/, under the preload library.

use std::path::{Path, PathBuf};

use collsel_tests::compile::{build, mpicc};
use collsel_tests::launch::{Job, collsel};

use crate::rows;

/// Builds the benchmark in `folder`, with `more` sources.
fn compile(folder: &Path, more: &[&Path]) -> String {
    let sources = Path::new(env!("CARGO_MANIFEST_DIR")).join("../bench").read_dir().unwrap();
    let sources = sources.map(|entry| entry.unwrap().path());
    let sources = sources.filter(|path| path.extension().is_some_and(|it| it == "c"));
    let warnings = ["-Wall", "-Wextra"].map(PathBuf::from);
    let arguments: Vec<_> = sources.chain(more.iter().map(PathBuf::from)).chain(warnings).collect();
    let program = folder.join("collectives");
    build(&mpicc(), &arguments, &program);
    program.to_str().unwrap().into()
}

#[test]
fn every_cell_gets_a_row_and_goes_through_collsel() {
    let folder = tempfile::tempdir().unwrap();
    let (program, trace) = (compile(folder.path(), &[]), folder.path().join("trace.csv"));
    let command = [&collsel(), "run", "--", &program, "-m", "8:20", "-t", "1", "-n", "3"];
    let table = Job::local().env("COLLSEL_TRACE", &trace).ranks(2, &command).succeed().stdout;

    let sized = "bcast reduce allreduce allgather alltoall reduce_scatter_block gather scatter";
    let cells = sized.split(' ').flat_map(|name| [8, 24].map(|bytes| format!("{name} {bytes}")));
    let cells: Vec<_> = ["barrier 0".into()].into_iter().chain(cells).collect();
    assert_eq!(rows(&table, &["collective", "bytes"]), cells);
    for row in rows(&table, &["samples", "tuned_us", "native_us", "speedup"]) {
        let figures: Vec<f64> = row.split(' ').map(|it| it.parse().unwrap()).collect();
        assert!(figures[0] >= 3.0 && figures.iter().all(|it| it.is_finite()), "{row}");
    }
    for row in rows(&table, &["collective", "bytes", "cores", "exchange_us"]) {
        let is_least = row.starts_with("barrier") || row.starts_with("allreduce 8 ");
        assert_eq!(!row.ends_with(' '), is_least && !row.contains("unknown"), "{row}");
    }
    let traced = rows(&std::fs::read_to_string(trace).unwrap(), &["collective"]);
    assert!(sized.split(' ').all(|name| traced.iter().any(|it| it == name)), "{traced:?}");
}

#[test]
fn a_wrong_result_is_not_timed() {
    let folder = tempfile::tempdir().unwrap();
    let idle = folder.path().join("idle.c");
    std::fs::write(&idle, "int MPI_Gather(void) { return 0; }\n").unwrap();
    let program = compile(folder.path(), &[&idle]);
    let finished = Job::local().ranks(2, &[&program, "-c", "gather", "-m", "8"]).run();
    let says = "collectives: MPI's gather of 8 bytes is wrong";
    assert!(finished.status != 0 && finished.stderr.contains(says), "{finished:#?}");
}
