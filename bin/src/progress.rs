//! Progress on stderr: a bar on a terminal, and a plain line now and then in a batch log.

use std::fmt::Display;
use std::io::{self, IsTerminal};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::output;

const LINE_INTERVAL: Duration = Duration::from_secs(5);

/// The bar's resolution.
const STEPS: u64 = 1000;

/// Shows nothing until it is first updated, and clears its bar when dropped.
pub struct Progress {
    label: &'static str,
    bar: Option<ProgressBar>,
    last_line: Option<Instant>,
}

impl Progress {
    /// `label` starts each line.
    pub fn new(label: &'static str) -> Self {
        Self { label, bar: None, last_line: None }
    }

    /// Says which share of the work is done, and what is going on.
    pub fn update(&mut self, done: f64, message: impl Display) {
        let done = done.clamp(0.0, 1.0);
        if io::stderr().is_terminal() {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{prefix} {bar:30} {wide_msg}");
                (ProgressBar::new(STEPS).with_style(style.expect("the template is well formed")))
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
