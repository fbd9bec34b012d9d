//! One module for each command, with its `Args` and its `run`.

pub mod algorithms;
pub mod bench;
pub mod completions;
pub mod diff;
pub mod explain;
pub mod export;
pub mod fit;
pub mod import;
pub mod info;
pub mod lint;
pub mod merge;
pub mod params;
pub mod report;
pub mod run;
pub mod schedule;
pub mod tune;
pub mod verify;
