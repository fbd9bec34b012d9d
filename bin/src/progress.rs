//! Progress on stderr: a bar on a terminal, and a plain line now and then in a batch log.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::os::unix::process::parent_id;
use std::time::{Duration, Instant};
use std::{fs, iter};

use console::Term;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressFinish, ProgressStyle};

use crate::output;

const LINE_INTERVAL: Duration = Duration::from_secs(5);

/// How the names of launchers' processes begin.
const LAUNCHERS: [&str; 4] = ["mpirun", "mpiexec", "orterun", "prterun"];

/// How often the bar is drawn, at most. The launcher takes a core to forward it.
const DRAWS_PER_SECOND: u8 = 4;

/// The bar's resolution.
const STEPS: u64 = 1000;

/// Shows nothing until it is first updated, and clears its bar when dropped.
pub struct Progress {
    label: &'static str,
    has_terminal: bool,
    bar: Option<ProgressBar>,
    last_line: Option<Instant>,
}

impl Progress {
    /// `label` starts each line.
    pub fn new(label: &'static str) -> Self {
        Self { label, has_terminal: has_terminal(), bar: None, last_line: None }
    }

    /// Says which share of the work is done, and what is going on.
    pub fn update(&mut self, done: f64, message: impl Display) {
        let done = done.clamp(0.0, 1.0);
        if self.has_terminal {
            let bar = self.bar.get_or_insert_with(|| {
                let stderr = Box::new(Term::buffered_stderr());
                let target = ProgressDrawTarget::term_like_with_hz(stderr, DRAWS_PER_SECOND);
                let style = ProgressStyle::with_template("{prefix} {bar:30} {wide_msg}");
                ProgressBar::with_draw_target(Some(STEPS), target)
                    .with_style(style.expect("the template is well formed"))
                    .with_prefix(self.label)
                    .with_finish(ProgressFinish::AndClear)
            });
            bar.set_position((done * STEPS as f64) as u64);
            bar.set_message(message.to_string());
        } else if self.last_line.is_none_or(|last| last.elapsed() >= LINE_INTERVAL) {
            self.last_line = Some(Instant::now());
            output::note(self.label, format!("{:3.0}%, {message}", done * 100.0));
        }
    }

    /// The same, for work that is counted.
    pub fn count(&mut self, done: usize, total: usize, next: impl Display) {
        self.update(done as f64 / total as f64, format_args!("{} of {total}: {next}", done + 1));
    }
}

/// Whether stderr ends at a terminal. A rank's own is a pipe to the launcher, so the launcher's
/// stderr counts, where it runs on this host.
fn has_terminal() -> bool {
    let field = |pid: &str, name: &str| {
        let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        status.lines().find_map(|line| Some(line.strip_prefix(name)?.trim().to_owned()))
    };
    let is_launcher = |name: String| LAUNCHERS.iter().any(|launcher| name.starts_with(launcher));
    let launchers_stderr =
        iter::successors(Some(parent_id().to_string()), |pid| field(pid, "PPid:"))
            .find(|pid| field(pid, "Name:").is_some_and(is_launcher))
            .and_then(|pid| fs::read_link(format!("/proc/{pid}/fd/2")).ok());
    let is_terminal = |path: &str| path.starts_with("/dev/pts/") || path.starts_with("/dev/tty");
    io::stderr().is_terminal()
        || launchers_stderr.is_some_and(|path| is_terminal(&path.to_string_lossy()))
}
