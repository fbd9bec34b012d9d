//! One module for each command, with its `Args` and its `run`.

pub mod algorithms;
pub mod completions;
pub mod explain;
pub mod lint;
pub mod params;
