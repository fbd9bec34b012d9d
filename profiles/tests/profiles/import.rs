//! Import of the libraries' selection files.

use collsel_profiles::vendor::{self, Import, Target};
use collsel_profiles::{Devices, merge};
use proptest::prelude::*;

use crate::Folder;

/// For each communicator size, each first message size with its algorithm.
type Blocks = Vec<(usize, Vec<(usize, usize)>)>;

const MPICH_DEFAULT: &str = r#"{"collective=allreduce":{"comm_type=intra":{"algorithm=MPIR_Allreduce_allcomm_nb":{}},"comm_type=inter":{"algorithm=MPIR_Bcast_inter":{}}}}"#;

fn import(text: &str) -> Import {
    vendor::import(&Folder::new().write("site.rules", text)).unwrap()
}

fn export(import: &Import, version: Option<&str>) -> String {
    let folder = Folder::new();
    let target = Target {
        library: import.library,
        version: version.map(|it| it.parse().unwrap()),
        assumed: import.assumptions.iter().copied().collect(),
        shared_library: Some(folder.write("libmpi.so", MPICH_DEFAULT)),
    };
    let export =
        vendor::export(&folder.write("p.yaml", import.profile.to_yaml()), &target).unwrap();
    assert_eq!(export.left_out, []);
    export.text
}

fn rules(import: &Import) -> String {
    let yaml = import.profile.to_yaml();
    let lines = yaml.lines().skip_while(|line| !["rules:", "layouts:"].contains(line));
    lines.map(str::trim).collect::<Vec<_>>().join(" ")
}

fn classic(id: usize, blocks: &Blocks) -> String {
    let rule = |(size, algorithm): &(usize, usize)| format!("{size} {algorithm} 0 0\n");
    let block = |(ranks, rules): &(usize, Vec<_>)| {
        format!("{ranks} {}\n{}", rules.len(), String::from_iter(rules.iter().map(rule)))
    };
    format!("1\n{id} {}\n{}", blocks.len(), String::from_iter(blocks.iter().map(block)))
}

fn numbers(text: &str) -> Vec<usize> {
    let words = text.lines().flat_map(|line| line.split('#').next().unwrap().split_whitespace());
    words.map(|word| word.parse().unwrap()).collect()
}

/// The algorithm that Open MPI 4.1 takes from a file with one collective.
fn choice(file: &[usize], ranks: usize, size: usize) -> usize {
    let mut numbers = file.iter().copied();
    let (mut next, mut chosen) = (|| numbers.next().unwrap_or(0), 0);
    for index in 0..[next(), next(), next()][2] {
        let applies = next() <= ranks || index == 0;
        for _ in 0..next() {
            let [start, algorithm, ..] = [next(), next(), next(), next()];
            chosen = if applies && start <= size { algorithm } else { chosen };
        }
    }
    chosen
}

fn blocks() -> impl Strategy<Value = Blocks> {
    let rules = (0..5usize, prop::collection::btree_map(1..3000usize, 0..5usize, 0..4));
    let rules =
        rules.prop_map(|(first, rest)| Vec::from_iter([(0, first)].into_iter().chain(rest)));
    prop::collection::btree_map(1..300usize, rules, 1..5).prop_map(Vec::from_iter)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: prop::test_runner::RngSeed::Fixed(18),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn import_then_export_gives_the_same_choices(blocks in blocks()) {
        let sizes = Vec::from_iter(blocks.iter().flat_map(|it| &it.1).flat_map(|it| [it.0, it.0.saturating_sub(1)]));
        let named = blocks.iter().map(|it| it.0.max(2));
        // Allreduce is steered by one block, and alltoall by all of them.
        let ranks = [(2, Vec::from_iter((2..320).chain([5000]))), (3, named.chain([2, 4, 48, 64, 4096]).collect())];
        for (id, ranks) in ranks {
            let text = classic(id, &blocks);
            let (imported, text) = (import(&text), numbers(&text));
            let by_way_of_json = import(&export(&imported, Some("6.0")));
            for again in [&imported, &by_way_of_json].map(|it| numbers(&export(it, Some("4.1")))) {
                for (&ranks, &size) in ranks.iter().flat_map(|it| sizes.iter().map(move |size| (it, size))) {
                    let sizes = if id == 2 { [size; 2] } else { [size / ranks, size.div_ceil(ranks)].map(|it| it * ranks) };
                    for size in sizes {
                        prop_assert_eq!(choice(&again, ranks, size), choice(&text, ranks, size), "{} ranks, {}", ranks, size);
                    }
                }
            }
        }
    }

    #[test]
    fn a_merge_of_imports_has_the_later_files_choice_or_else_the_earliers(files in [blocks(), blocks()]) {
        let folder = Folder::new();
        let sizes = Vec::from_iter(files.iter().flatten().flat_map(|it| &it.1).map(|it| it.0));
        for (id, ranks) in [(2, Vec::from_iter((2..320).chain([5000]))), (3, vec![2, 3, 48, 64, 4096])] {
            let texts = files.each_ref().map(|blocks| classic(id, blocks));
            let [earlier, later] = texts.each_ref().map(|text| import(text));
            let paths = [("a", &earlier), ("b", &later)].map(|(name, it)| folder.write(name, it.profile.to_yaml()));
            let profile = merge(&paths, Devices::Same).unwrap();
            let assumptions = &earlier.assumptions | &later.assumptions;
            let merged = numbers(&export(&Import { profile, assumptions, ..later }, Some("4.1")));
            let texts = texts.map(|text| numbers(&text));
            for (&ranks, &size) in ranks.iter().flat_map(|it| sizes.iter().map(move |size| (it, size))) {
                let size = if id == 2 { size } else { size.next_multiple_of(ranks) };
                let [earlier, later] = texts.each_ref().map(|text| choice(text, ranks, size));
                prop_assert_eq!(choice(&merged, ranks, size), if later == 0 { earlier } else { later }, "{} ranks, {}", ranks, size);
            }
        }
    }
}

#[test]
fn what_a_profile_cannot_say_is_listed() {
    let text = "rule-file-version-2\n3\n6 1\n2 1\n0 5 0 0\n5 1\n1 1\n0 1 0 0\n3 1\n1 2\n0 4 0 0 8\n800 2 0 0";
    let imported = import(text);
    let listed =
        Vec::from_iter(imported.left_out.iter().map(|it| (it.line().unwrap(), it.message())));
    for (index, (line, what)) in
        [(5, "two_proc"), (6, "never uses"), (9, "move with"), (11, "requests")].iter().enumerate()
    {
        assert!(listed[index].0 == *line && listed[index].1.contains(what), "{listed:?}");
    }
    assert!(
        rules(&imported)
            .contains("ranks_per_node: 2 barrier: - {from: 0, algorithm: openmpi.two_proc}")
    );
}

#[test]
fn a_file_that_open_mpi_would_drop_is_refused() {
    let error = vendor::import(&Folder::new().write("r", "1\n2 1\n1 2\n0 3 0 0\n")).unwrap_err();
    assert!(error.line() == Some(4) && error.message().contains("ends before a rule"), "{error}");
}

#[test]
fn a_tree_on_which_mpich_would_fail_an_assertion_is_refused() {
    let leaf = r#"{"algorithm=MPIR_Bcast_intra_binomial": {}}"#;
    let text = format!(
        r#"{{"collective=bcast": {{"avg_msg_size=any": {leaf}, "avg_msg_size<8": {leaf}}}}}"#
    );
    let error = vendor::import(&Folder::new().write("r", text)).unwrap_err();
    assert!(error.message().contains("`any` comes last"), "{error}");
}

#[test]
fn in_open_mpis_json_the_first_match_wins() {
    let text = "\u{feff}{\r\n\t\"collectives\":{\"bcast\":[\n\
        {\"comm_rank_distribution\":\"single-node\",\"rules\":[{\"alg\":1}]},\n\
        {\"rules\":[{\"msg_size_min\":64,\"msg_size_max\":127,\"alg\":\"chain\",\"faninout\":2},\n\
        \t{\"msg_size_min\":8,\"msg_size_max\":\"inf\",\"alg\":6}]}]}}";
    let imported = import(text);
    let expected = "rules: bcast: - {from: 0, algorithm: inherit} - {from: 8, algorithm: openmpi.binomial} \
        - {from: 64, algorithm: \"openmpi.chain(fanout=2)\"} - {from: 128, algorithm: openmpi.binomial}";
    assert_eq!((rules(&imported), imported.left_out[0].line()), (expected.into(), Some(3)));
}

#[test]
fn mpichs_tree_gives_the_choices_of_a_plain_call() {
    let text = r#"{"collective=allreduce": {"comm_type=intra": {
        "comm_size<9": {"algorithm=MPIR_Allreduce_intra_recursive_doubling": {}},
        "comm_size=any": {
            "avg_msg_size <= 1023": {"algorithm=MPIR_Allreduce_intra_recexch": {"k=4": {}, "single_phase_recv=0": {}}},
            "avg_msg_size=any": {
                "is_op_built_in=no": {"algorithm=MPIR_Allreduce_intra_recursive_doubling": {}},
                "is_op_built_in=yes": {"algorithm=MPIR_Allreduce_intra_ring": {}}}}}}}"#;
    let imported = import(text);
    let doubling = "allreduce: - {from: 0, algorithm: mpich.recursive_doubling}";
    let long = "allreduce: - {from: 0, algorithm: \"mpich.recexch(radix=4)\"} - {from: 1KiB, algorithm: mpich.ring}";
    assert_eq!(
        rules(&imported),
        format!("rules: {long} layouts: - nodes: 1 ranks_per_node: 2 {doubling}")
    );
    assert!(matches!(&imported.left_out[..], [it] if it.line() == Some(6)), "{imported:?}");
    assert_eq!(import(&export(&imported, None)).profile, imported.profile);
}
