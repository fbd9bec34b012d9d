//! Exported algorithms, in a program whose ranks describe the same data with different datatypes.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use collsel::algorithms::{Collective, Shape};
use collsel::profiles::vendor::{self, Assumption, Library, Selection, Version};
use collsel_tests::compile;
use collsel_tests::launch::{Job, collsel, skip_unless};

/// The promises that mixed_types.c keeps.
const KEPT: [Assumption; 2] = [Assumption::CommutativeOps, Assumption::ValidArguments];

/// Doubles in a block. The first is below every segment. The second is above `SEGMENT`, and above
/// MPICH's pieces of 32 KiB in some datatypes only.
const LENGTHS: [usize; 2] = [6, 3000];
const SEGMENT: &str = "8KiB";
const MOST_RANKS: usize = 4;

/// The algorithms of one launch, by the number of ranks.
type Round = BTreeMap<usize, Vec<Selection>>;

#[test]
fn what_is_exported_without_same_datatypes_takes_mixed_ones() {
    let known = Library::identify(&collsel::mpi_library());
    let known = known.filter(|(library, _)| *library != Library::IntelMpi);
    skip_unless(known.is_some(), "it needs Open MPI or MPICH");
    let Some((library, version)) = known else { return };
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("program");
    let arguments = [&compile::source("mixed_types.c"), "-O1", "-rdynamic"];
    compile::build(&compile::mpicc(), &arguments, &program);

    let rounds = rounds(library, version);
    assert!(!rounds.is_empty());
    for round in rounds {
        let profile = profile(&round);
        let lines = export(library, version, &profile, folder.path());
        let tasks = round.iter().flat_map(|(ranks, selections)| {
            selections.iter().map(move |it| format!("{}:{ranks}", it.algorithm.collective))
        });
        let tasks: Vec<_> = tasks.collect();
        let lengths = LENGTHS.map(|it| it.to_string()).join(",");
        let script = format!("{lines}exec {} {lengths} {}", program.display(), tasks.join(" "));
        // If the job hangs, its last line of output is one of these rules.
        println!("{profile}");
        let finished = Job::local().ranks(MOST_RANKS, &["sh", "-c", &script]).succeed();
        assert_eq!(finished.stdout, tasks.join("\n") + "\npassed\n");
    }
}

/// A file names one algorithm for each collective and size, so the n-th round has the n-th of each.
fn rounds(library: Library, version: Version) -> Vec<Round> {
    let mut rounds = Vec::new();
    for collective in Collective::ALL.into_iter().filter(|it| *it != Collective::Barrier) {
        for ranks in 2..=MOST_RANKS {
            let selections = selections(library, version, collective, ranks);
            rounds.resize_with(rounds.len().max(selections.len()), Round::new);
            for (round, selection) in rounds.iter_mut().zip(selections) {
                round.entry(ranks).or_default().push(selection);
            }
        }
    }
    rounds
}

/// All that can run on `ranks` under the kept promises, with segments if those are allowed.
fn selections(
    library: Library,
    version: Version,
    collective: Collective,
    ranks: usize,
) -> Vec<Selection> {
    let shape = Shape { nodes: 1, ranks_per_node: ranks };
    let is_allowed = |it: &Selection| it.hazards().iter().all(|hazard| KEPT.contains(hazard));
    // `runs_as_named` speaks only of calls that are not in place. Alltoall's is never exported.
    let is_in_place = |it: &Selection| {
        it.algorithm.name == "pairwise_sendrecv_replace" && collective != Collective::Alltoall
    };
    let allowed = |algorithm| {
        [
            format!("(radix=3,segment={SEGMENT})"),
            format!("(segment={SEGMENT})"),
            "(radix=3)".into(),
            String::new(),
        ]
        .into_iter()
        .filter_map(|name| {
            vendor::resolve(
                library,
                version,
                collective,
                &format!("{algorithm}{name}").parse().unwrap(),
            )
            .ok()
        })
        .find(|it| is_allowed(it) && (it.runs_as_named(shape, LENGTHS[1]) || is_in_place(it)))
    };
    vendor::algorithms(library, version, collective).into_iter().filter_map(allowed).collect()
}

fn profile(round: &Round) -> String {
    let mut text = String::from("version: 1\nlayouts:\n");
    for (ranks, selections) in round {
        text += &format!("- nodes: 1\n  ranks_per_node: {ranks}\n");
        for selection in selections {
            text += &format!("  {}: {selection}\n", selection.algorithm.collective);
        }
    }
    text
}

/// Exports every rule of `profile`, and gives the shell lines that switch the file on.
fn export(library: Library, version: Version, profile: &str, folder: &Path) -> String {
    std::fs::write(folder.join("profile.yaml"), profile).unwrap();
    let mut export = Command::new(collsel());
    export.current_dir(folder).args(["export", ".", "--to", library.name(), "-o", "rules"]);
    export.args(["--mpi-version", &version.to_string()]);
    let export = export.args(["--assume", &KEPT.map(Assumption::name).join(",")]).output().unwrap();
    let remarks = String::from_utf8_lossy(&export.stderr);
    assert!(export.status.success() && !remarks.contains("left out"), "{remarks}");
    String::from_utf8(export.stdout).unwrap()
}
