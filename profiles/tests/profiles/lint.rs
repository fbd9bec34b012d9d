//! What `lint` finds.

use std::path::Path;

use collsel_algorithms::{Collective, catalog};
use collsel_profiles::{Severity, lint};

use crate::Folder;

fn assert_findings(folder: &Folder, expected: &[&str]) {
    let findings = lint(folder.path("")).unwrap().findings;
    let found: Vec<_> =
        findings.iter().map(|f| folder.shorten(format!("{} {}", f.severity, f.problem))).collect();
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for (found, expected) in found.iter().zip(expected) {
        assert!(found.starts_with(expected), "{found}");
    }
}

#[test]
fn every_fault_is_listed_in_the_order_of_the_file() {
    let entries = catalog::entries(Collective::Allreduce);
    let one_node = entries.iter().find(|entry| entry.restrictions.one_node).unwrap().name;
    let folder = Folder::new();
    let text = format!(
        "\
version: 1
parameters: {{spin: 3}}
layouts:
  - nodes: 2
    ranks_per_node: 2
    bcast:
      - {{from: 4k, algorithm: openmpi.chain}}
      - {{from: 1k, algorithm: binomal}}
      - {{from: 4096, algorithm: chain}}
    allreduce:
      - {{from: 8, algorithm: {one_node}}}
    barrier: [native, {{from: 8, algorithm: native}}]
  - {{nodes: 1, ranks_per_node: 2, allreduce: {one_node}}}
  - {{nodes: 2, ranks_per_node: 2}}
"
    );
    folder.write("p.yaml", text);
    assert_findings(
        &folder,
        &[
            "error p.yaml:2: unknown parameter \"spin\"",
            "warning p.yaml:7: openmpi.chain is the MPI library's own algorithm, for export only",
            "warning p.yaml:8: the rule from 1KiB follows the one from 4KiB",
            "error p.yaml:8: unknown bcast algorithm \"binomal\"; did you mean \"binomial\"?",
            "error p.yaml:9: the bcast rule from 4KiB is already on line 7",
            "warning p.yaml:11: allreduce below 8 is left to the next layer",
            &format!("warning p.yaml:11: {one_node} never fits layout 2x2"),
            "error p.yaml:12: barrier cannot switch at 8",
            "error p.yaml:14: layout 2x2 is already on line 4",
        ],
    );
}

#[test]
fn a_folder_is_checked_for_ties() {
    let folder = Folder::new();
    assert!(lint(folder.path("")).unwrap_err().message().starts_with("no .yaml file"));
    for (file, patterns) in [("a", "cpu: AMD*"), ("b", "cpu: ARM*"), ("c", "cpu: amd*"), ("d", "")]
    {
        folder.write(&format!("{file}.yaml"), format!("version: 1\nmatch: {{{patterns}}}"));
    }
    folder.write("e.yaml", "");
    let tie = "error c.yaml: matches a device just as specifically as a.yaml";
    assert_findings(&folder, &[tie, "error e.yaml: the file is empty"]);
}

#[test]
fn the_shipped_profiles_and_the_fixture_are_clean() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let shipped = root.join("devices").read_dir().unwrap().map(|entry| entry.unwrap().path());
    for file in shipped.chain([root.join("tests/profiles/fixtures/version-1.yaml")]) {
        assert_eq!(lint(file).unwrap().findings, []);
    }
}

#[test]
fn the_example_in_the_manual_loads() {
    let manual = include_str!("../../../docs/profiles.md");
    let example = manual.split("```").find_map(|block| block.strip_prefix("yaml\n")).unwrap();
    let result = lint(Folder::new().write("example.yaml", example)).unwrap();
    assert_eq!(result.count(Severity::Error), 0, "{result:?}");
}

#[test]
fn a_librarys_algorithm_must_be_one_that_some_release_has() {
    let folder = Folder::new();
    let rules = "version: 1
rules:
  bcast: openmpi.binomal
  gather: opnmpi.binomial
  reduce: openmpi.chain(fanot=3)
  allreduce: mpich.tree(radix=4)";
    folder.write("p.yaml", rules);
    assert_findings(
        &folder,
        &[
            "error p.yaml:3: unknown Open MPI bcast algorithm \"openmpi.binomal\"; did you mean \"openmpi.binomial\"?",
            "error p.yaml:4: unknown MPI library \"opnmpi\"",
            "error p.yaml:5: openmpi.chain takes no `fanot`",
            "warning p.yaml:6: mpich.tree(radix=4) is the MPI library's own algorithm",
        ],
    );
}
