//! The folder that `schedule --simgrid` writes.

use std::fs;
use std::path::{self, Path};

use collsel_profiles::OutputKind;

use crate::failure::{Failure, Outcome};

const TRACE: OutputKind = OutputKind::new("a SimGrid trace", is_trace).unsynced();
const LIST: OutputKind = OutputKind::new("a list of SimGrid traces", is_list);

/// Writes the traces and their list. Its paths are absolute, so `smpirun` may start anywhere.
pub fn save(folder: &Path, traces: &[String]) -> Outcome {
    let folder = fs::create_dir_all(folder)
        .and_then(|()| path::absolute(folder))
        .map_err(|error| Failure::work(format!("cannot write traces into {folder:?}: {error}")))?;
    let paths = || (0..traces.len()).map(|rank| folder.join(format!("rank-{rank}.txt")));
    let list_path = folder.join("list.txt");
    // A refusal halfway would leave the traces of two schedules mixed.
    LIST.check(&list_path)?;
    paths().filter(|path| path.exists()).try_for_each(|path| TRACE.check(&path).map(drop))?;

    let mut list = Vec::new();
    for (path, trace) in paths().zip(traces) {
        TRACE.replace(&path, trace)?;
        list.extend(path.as_os_str().as_encoded_bytes());
        list.push(b'\n');
    }
    Ok(LIST.replace(&list_path, list)?)
}

fn is_trace(text: &str) -> bool {
    first_line(text).strip_suffix(" init").is_some_and(is_rank)
}

fn is_list(text: &str) -> bool {
    let name = first_line(text).rsplit('/').next().unwrap_or_default();
    name.strip_prefix("rank-").and_then(|rest| rest.strip_suffix(".txt")).is_some_and(is_rank)
}

fn first_line(text: &str) -> &str {
    let mut lines = text.lines().map(str::trim);
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default()
}

fn is_rank(word: &str) -> bool {
    word.parse::<usize>().is_ok()
}
