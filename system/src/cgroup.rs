//! The control groups that hold this process.

use std::path::{Path, PathBuf};

/// The folders of this process's group for `controller` and of those above it, innermost first.
///
/// A container may have its own group mounted in the place of the topmost, so some may not exist.
pub fn folders(root: &Path, controller: &str) -> Vec<PathBuf> {
    let groups = crate::read(root.join("proc/self/cgroup")).unwrap_or_default();
    // Version 1 has a tree for each controller, and version 2 one for all the rest.
    let in_tree = |tree: &str| {
        let own = groups.lines().find_map(|line| {
            let (controllers, path) = line.split_once(':')?.1.split_once(":/")?;
            controllers.split(',').any(|name| name == tree).then_some(Path::new(path))
        })?;
        let mount = root.join("sys/fs/cgroup").join(tree);
        Some(own.ancestors().map(|group| mount.join(group)).collect())
    };
    in_tree(controller).or_else(|| in_tree("")).unwrap_or_default()
}
