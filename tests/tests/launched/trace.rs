//! The file that `COLLSEL_TRACE` names, however the job ends.

use std::fs;
use std::path::PathBuf;

use collsel_tests::compile;
use collsel_tests::launch::{Finished, Job, collsel};
use tempfile::TempDir;

use crate::rows;

const EARLIER: &str = "\
collective,nodes,ranks_per_node,bytes,algorithm,calls,time_us
scan,1,2,8,native,1,1.000
";

/// What would name the job, if these tests run in one.
const JOBS: &str = "FLUX_JOB_ID SLURM_JOB_ID PBS_JOBID LSB_JOBID";

/// A working folder that holds the program.
struct Folder(TempDir);

impl Folder {
    fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        compile::build(&compile::mpicc(), &[compile::source("traced.c")], folder.path("traced"));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs traced.c. `then` holds its arguments, and any redirections.
    fn run(&self, trace: &str, then: &str) -> Finished {
        let script = format!(r#"unset {JOBS}; cd "$0" && exec "$1" run -- ./traced {then}"#);
        let ranks = ["sh", "-c", &script, self.0.path().to_str().unwrap(), &collsel()];
        // Open MPI reaches a spawned job only over TCP.
        let job = Job::local().env("OMPI_MCA_btl", "self,vader,tcp");
        job.env("OMPI_MCA_btl_tcp_if_include", "lo")
            .env("COLLSEL_TRACE", trace)
            .ranks(2, &ranks)
            .run()
    }

    fn pass(&self, trace: &str, then: &str) -> Finished {
        let finished = self.run(trace, then);
        assert_eq!(finished.status, 0, "{finished:#?}");
        finished
    }
}

#[track_caller]
fn assert_whole(trace: &str) {
    assert_eq!(rows(trace, &["collective", "calls"]), ["allreduce 3", "barrier 1"]);
}

#[test]
fn a_relative_name_stays_where_the_program_started() {
    let folder = Folder::new();
    fs::create_dir(folder.path("inner")).unwrap();
    for name in ["trace.csv", "inner/trace.csv"] {
        fs::write(folder.path(name), EARLIER).unwrap();
    }
    folder.pass("trace.csv", "chdir");
    assert_whole(&folder.read("trace.csv"));
    assert_eq!(folder.read("inner/trace.csv"), EARLIER);
}

#[test]
fn a_job_that_is_killed_while_idle_leaves_its_calls() {
    let folder = Folder::new();
    for signal in [libc::SIGTERM, libc::SIGKILL] {
        assert_ne!(folder.run("trace.csv", &format!("kill {signal}")).status, 0);
        assert_whole(&folder.read("trace.csv"));
        fs::remove_file(folder.path("trace.csv")).unwrap();
    }
}

#[test]
fn a_job_that_dies_before_its_first_call_leaves_the_folder_as_it_was() {
    let folder = Folder::new();
    fs::write(folder.path("earlier.csv"), EARLIER).unwrap();
    for name in ["earlier.csv", "new.csv"] {
        assert_ne!(folder.run(name, "crash").status, 0);
    }
    let names = fs::read_dir(&folder.0).unwrap().map(|entry| entry.unwrap().file_name());
    assert_eq!(Vec::from_iter(names.filter(|it| it != "traced" && it != "pid")), ["earlier.csv"]);
    assert_eq!(folder.read("earlier.csv"), EARLIER);
}

#[test]
fn a_file_of_another_kind_is_refused_at_the_start() {
    let (folder, samples) = (Folder::new(), EARLIER.replace("calls,", "").replace("e,1,", "e,"));
    fs::write(folder.path("samples.csv"), &samples).unwrap();
    let finished = folder.run("samples.csv", "end");
    let refusal = "samples.csv: will not replace this file, which is not a trace";
    assert!(finished.status != 0 && finished.stderr.contains(refusal), "{finished:#?}");
    assert_eq!(folder.read("samples.csv"), samples);
}

#[test]
fn placeholders_name_the_job_the_process_and_the_host() {
    let folder = Folder::new();
    folder.pass("%j-%p-%h-%%j.csv", "end");
    let (pid, host) = (folder.read("pid"), fs::read_to_string("/proc/sys/kernel/hostname"));
    assert_whole(&folder.read(&format!("{pid}-{pid}-{}-%j.csv", host.unwrap().trim())));
}

#[test]
fn stdout_gets_the_trace_once_beside_the_programs_output() {
    let folder = Folder::new();
    assert_whole(&folder.pass("/dev/stdout", "end").stdout.replace("passed\n", ""));
    fs::write(folder.path("log"), "before\n").unwrap();
    folder.pass("/dev/stdout", "end >> log");
    assert_whole(&folder.read("log").strip_prefix("before\n").unwrap().replace("passed\n", ""));
}

#[test]
fn a_limit_on_file_size_costs_one_warning_wherever_stderr_goes() {
    let folder = Folder::new();
    fs::write(folder.path("trace.csv"), EARLIER).unwrap();
    let stderr = folder.pass("trace.csv", "limit").stderr;
    assert_eq!(stderr.matches("raise `ulimit -f`").count(), 1, "{stderr}");
    for stderr in ["/dev/full", "log"] {
        folder.pass("trace.csv", &format!("limit 2>> {stderr}"));
    }
    assert_eq!(folder.read("trace.csv"), EARLIER);
}

#[test]
fn the_writing_thread_leaves_signals_to_the_program() {
    let folder = Folder::new();
    folder.pass("trace.csv", "threads");
    let threads = folder.read("threads");
    let blocks = |thread: &str, signal: i32| {
        let status = threads.split_once(thread).unwrap().1;
        let mask = status.lines().find_map(|line| line.strip_prefix("SigBlk:\t")).unwrap();
        u64::from_str_radix(mask, 16).unwrap() >> (signal - 1) & 1 == 1
    };
    let main = format!("\nPid:\t{}\n", folder.read("pid"));
    for signal in [libc::SIGTERM, libc::SIGUSR1, libc::SIGALRM] {
        assert!(blocks("collsel-trace", signal) && !blocks(&main, signal), "{threads}");
    }
}

#[test]
fn a_spawned_job_leaves_its_parents_trace_alone() {
    // MPICH cannot spawn over UCX.
    if !collsel::mpi_library().contains("Open MPI") {
        return;
    }
    let folder = Folder::new();
    folder.pass("trace.csv", r#"spawn "$1""#);
    let names = fs::read_dir(folder.path("")).unwrap().map(|it| it.unwrap().file_name());
    let traces = Vec::from_iter(names.filter(|name| name.to_str().unwrap().ends_with(".csv")));
    assert_eq!(traces.len(), 2, "{traces:?}");
    traces.iter().for_each(|name| assert_whole(&folder.read(name.to_str().unwrap())));
}
