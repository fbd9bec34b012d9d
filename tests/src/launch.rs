//! Runs jobs under the launcher that `MPIRUN` names, always with a time-out.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::{Mutex, PoisonError};

const TIME_LIMIT: &str = "150s";
const TIMED_OUT: i32 = 124;
const VCLUSTER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../scripts/vcluster");

/// A job that is yet to run.
pub struct Job {
    command: Command,
    /// The launcher's arguments for each call of `ranks`.
    groups: Vec<Vec<String>>,
    /// The variables of `env`.
    for_ranks: Vec<String>,
    /// Whether the launcher passes on only the variables that `-x` names.
    needs_names: bool,
}

/// What a job left.
#[derive(Debug)]
pub struct Finished {
    /// The launcher's exit status.
    pub status: i32,
    /// Every rank's standard output.
    pub stdout: String,
    /// Every rank's standard error.
    pub stderr: String,
}

impl Job {
    /// A job on this machine, which talks over shared memory alone.
    pub fn local() -> Self {
        Self::local_under(&launcher())
    }

    /// The same, under another launcher.
    pub fn local_under(launcher: &str) -> Self {
        let mut job = Self::under(&[launcher]);
        job.command.envs([
            ("OMPI_MCA_pml", "ob1"),
            ("OMPI_MCA_btl", "self,vader"),
            ("UCX_TLS", "self,sm"),
        ]);
        job
    }

    /// A job on a virtual cluster, or `None`, with a notice, where namespaces are not allowed.
    pub fn on_cluster(nodes: usize, slots: usize) -> Option<Self> {
        Self::on_cluster_under(nodes, slots, &[])
    }

    /// The same, with a `wrapper` that gets the launcher's command as its arguments.
    pub fn on_cluster_under(nodes: usize, slots: usize, wrapper: &[String]) -> Option<Self> {
        let allowed = Command::new(VCLUSTER).arg("--check").output().expect("the cluster script");
        skip_unless(allowed.status.success(), &String::from_utf8_lossy(&allowed.stderr))?;
        let mut job = Self::under(&[VCLUSTER, &nodes.to_string(), &slots.to_string(), "10gbit"]);
        // Over UCX's TCP, MPICH may hang in `MPI_Finalize`. UCX's shared memory spans these nodes.
        job.command.args(["env", "UCX_TLS=self,sm"]).args(wrapper).arg(launcher());
        Some(Self { needs_names: collsel::mpi_library().contains("Open MPI"), ..job })
    }

    /// Adds `count` ranks that run `program`.
    #[must_use]
    pub fn ranks(mut self, count: usize, program: &[&str]) -> Self {
        let count = count.to_string();
        self.groups.push(["-n", &count].iter().chain(program).map(|&word| word.into()).collect());
        self
    }

    /// Sets a variable for the launcher, and has it passed on to every rank.
    #[must_use]
    pub fn env(mut self, name: &str, value: impl AsRef<Path>) -> Self {
        self.for_ranks.push(name.into());
        self.launcher_env(name, value)
    }

    /// Sets a variable as the user's shell would. On a cluster, the launcher may keep it to itself.
    #[must_use]
    pub fn launcher_env(mut self, name: &str, value: impl AsRef<Path>) -> Self {
        self.command.env(name, value.as_ref());
        self
    }

    /// Runs the job, and fails if it hangs. Jobs run one at a time, since ranks spin.
    pub fn run(self) -> Finished {
        self.run_beside(Vec::new)
    }

    /// The same, beside the processes that `start` gives, which are then sent SIGTERM.
    pub fn run_beside(mut self, start: impl FnOnce() -> Vec<Child>) -> Finished {
        static TURN: Mutex<()> = Mutex::new(());
        for (index, group) in self.groups.iter().enumerate() {
            self.command.args((index > 0).then_some(":"));
            // `-x` holds for one group only.
            if self.needs_names {
                self.command.args(self.for_ranks.iter().flat_map(|name| ["-x", name]));
            }
            self.command.args(group);
        }
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let (others, output) = (start(), self.command.output().expect("`timeout` starts"));
        for mut other in others {
            Command::new("sh")
                .args(["-c", &format!("kill {}", other.id())])
                .status()
                .expect("a shell");
            other.wait().expect("its own child");
        }
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let status = output.status.code().unwrap_or(-1);
        let finished =
            Finished { status, stdout: text(&output.stdout), stderr: text(&output.stderr) };
        assert!(status != TIMED_OUT, "{:?} timed out: {finished:#?}", self.command);
        finished
    }

    /// Runs the job, and fails unless it succeeds.
    pub fn succeed(self) -> Finished {
        let finished = self.run();
        assert!(
            finished.status == 0,
            "status {}\n{}\n{}",
            finished.status,
            finished.stdout,
            finished.stderr
        );
        finished
    }

    fn under(launcher: &[&str]) -> Self {
        let mut command = Command::new("timeout");
        command.args(["--kill-after=10s", TIME_LIMIT]).args(launcher).envs([
            ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
            ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
            ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
            ("PRTE_MCA_rmaps_default_mapping_policy", ":oversubscribe"),
            ("RUST_BACKTRACE", "0"),
        ]);
        for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("COLLSEL_")) {
            command.env_remove(name);
        }
        Self { command, groups: Vec::new(), for_ranks: Vec::new(), needs_names: false }
    }
}

/// Says that the current test is skipped, past the test runner's capture, unless it is `possible`.
pub fn skip_unless(possible: bool, why: &str) -> Option<()> {
    if !possible {
        let test = std::thread::current().name().unwrap_or_default().to_owned();
        writeln!(std::io::stderr(), "SKIPPED {test}: {}", why.trim()).expect("standard error");
    }
    possible.then_some(())
}

/// The `collsel` command, which `cargo test --workspace` builds beside the tests.
pub fn collsel() -> String {
    let test = std::env::current_exe().expect("its own path");
    let command = test.ancestors().nth(2).expect("the target folder").join("collsel");
    assert!(command.exists(), "build the command first, or run `cargo test --workspace`");
    command.to_string_lossy().into_owned()
}

fn launcher() -> String {
    std::env::var("MPIRUN").unwrap_or_else(|_| "mpirun".into())
}
