//! What Linux, its loader and a job's launcher tell collsel about a process.
//!
//! This crate needs libc alone, so that the preload library can use it in any program.

mod cgroup;
pub mod cpus;
pub mod launcher;
pub mod loader;
pub mod memory;

use std::fmt::Display;
use std::io::Write;

/// Writes `collsel: message` to stderr, in one piece so that a launcher cannot tear it. A stream
/// that is full or closed is no reason to end a job.
pub fn say(message: impl Display) {
    _ = std::io::stderr().write_all(format!("collsel: {message}\n").as_bytes());
}

/// The same, before the job is aborted. MPICH's launcher drops what it has not passed on by then.
pub fn say_last(message: impl Display) {
    say(message);
    std::thread::sleep(std::time::Duration::from_millis(250));
}

/// Whether a variable is set to anything but a way to say no.
pub fn is_switched_on(variable: &str) -> bool {
    std::env::var(variable).is_ok_and(|value| {
        !["", "0", "false", "no", "off"].contains(&&*value.trim().to_lowercase())
    })
}

/// One of the kernel's small files, less the end of its line.
fn read(path: impl AsRef<std::path::Path>) -> Option<String> {
    Some(std::fs::read_to_string(path).ok()?.trim_end().into())
}

/// A folder with these files, to stand for `/`.
#[cfg(test)]
fn fake_root(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = root.path().join(name.as_ref());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, format!("{}\n", text.as_ref())).unwrap();
    }
    root
}

/// Locks `mutex`. A panic ends the job, which makes poison meaningless.
pub fn locked<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
