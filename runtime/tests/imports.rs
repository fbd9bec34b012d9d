//! The modules of the runtime import one way: each only from those that lib.rs declares after it.

use std::fs;
use std::path::{Path, PathBuf};

fn files(path: PathBuf) -> Vec<PathBuf> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![path.with_extension("rs")],
    }
}

#[test]
fn no_module_uses_one_above_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let root = fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared = |line| str::trim_start_matches(line, "pub ").strip_prefix("mod ");
    let modules = Vec::from_iter(root.lines().filter_map(|line| declared(line)?.strip_suffix(';')));
    assert_eq!(modules[0], "api");
    for (depth, module) in modules.iter().enumerate() {
        for file in files(source.join(module)).into_iter().filter(|file| file.exists()) {
            let text = fs::read_to_string(&file).unwrap();
            // Docs may link anywhere, and an exported macro has only public paths.
            let code = text.lines().filter(|line| !line.contains("///") && !line.contains("//!"));
            for line in code.filter(|line| !line.contains("$crate")) {
                let names = |above: &&str| line.contains(&format!("crate::{above}::"));
                let is_of_the_api = line.contains("crate::") && line.contains("Communicator");
                let is_upward = modules[..depth].iter().any(names) || depth > 0 && is_of_the_api;
                assert!(!is_upward, "{}: {line}", file.display());
            }
        }
    }
}
