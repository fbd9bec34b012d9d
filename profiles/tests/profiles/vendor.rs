//! Export, and the lint of rule files.

use collsel_algorithms::{Collective, Shape};
use collsel_profiles::vendor::{self, Assumption, Export, Library, Target, Version};
use collsel_profiles::{Error, Severity};
use serde_json::json;

use crate::Folder;

fn export(library: Library, assumed: &[Assumption], body: &str) -> Result<Export, Error> {
    let tree = r#"{"collective=reduce":{"comm_type=intra":{"old":{}},"comm_type=inter":{"MPIR_Bcast_inter":{}}}}"#;
    export_from(tree, library, assumed, body)
}

/// The same, from an MPICH that holds `tree`.
fn export_from(
    tree: &str,
    library: Library,
    assumed: &[Assumption],
    body: &str,
) -> Result<Export, Error> {
    let folder = Folder::new();
    let shared_library = Some(folder.write("libmpi.so", format!("ELF\0{tree}\0")));
    let target = Target { library, version: None, assumed: assumed.into(), shared_library };
    vendor::export(&folder.write("p.yaml", format!("version: 1\n{body}")), &target)
}

fn numbers(export: &Export) -> String {
    let lines = export.text.lines().map(|line| line.split('#').next().unwrap().trim());
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("|")
}

fn lint(content: impl AsRef<[u8]>) -> Vec<(usize, Severity, String)> {
    let lint = collsel_profiles::lint(Folder::new().write("site.rules", content)).unwrap();
    assert!(lint.is_rule_file, "{lint:?}");
    let findings = lint.findings.into_iter();
    findings
        .map(|it| (it.problem.line().unwrap(), it.severity, it.problem.message().into()))
        .collect()
}

#[test]
fn unsafe_rules_are_left_out_until_assumed() {
    let body = "device: \"x\\n7 7\"\nlayouts: [{nodes: 4, ranks_per_node: 2, bcast: [openmpi.binomial, \
        {from: 1k, algorithm: smp}, {from: 1M, algorithm: openmpi.chain(segment=8k), speedup: 3}]}]";
    let safe = export(Library::OpenMpi, &[], body).unwrap();
    assert_eq!(numbers(&safe), "1|7|3|1|1|0 0 0 0|8|2|0 6 0 0|1024 0 0 0|33|1|0 0 0 0");
    let [own, hazard] = &safe.left_out[..] else { panic!("{safe:?}") };
    assert!(own.message().contains("collsel's own"));
    assert!(
        hazard.message().contains("3.00x") && hazard.message().contains("--assume same-datatypes")
    );
    assert_eq!(lint(&safe.text), []);

    let bold = export(Library::OpenMpi, &[Assumption::SameDatatypes], body).unwrap();
    assert!(
        numbers(&bold).contains("|1048576 2 4 8192|")
            && bold.text.contains("# Assumes same-datatypes")
    );
}

#[test]
fn what_follows_a_ranks_own_datatype_needs_its_assumptions() {
    use Library::{IntelMpi, Mpich, OpenMpi};
    let tree = r#"{"collective=allgatherv":{"MPIR_Bcast_inter":{}}}"#;
    for (library, rule, needed) in [
        (Mpich, "allgatherv: mpich.ring", "same-datatypes"),
        (OpenMpi, "allgather: openmpi.linear", "same-datatypes,valid-arguments"),
        (OpenMpi, "allgather: openmpi.sparbit", "same-datatypes,valid-arguments"),
        (OpenMpi, "alltoall: openmpi.modified_bruck", "same-datatypes,valid-arguments"),
        (OpenMpi, "allreduce: openmpi.ring", "commutative-ops,unpadded-types"),
        (OpenMpi, "allreduce: openmpi.segmented_ring", "commutative-ops,unpadded-types"),
        (IntelMpi, "scatter: intelmpi.2", "same-datatypes,unpadded-types"),
        (IntelMpi, "reduce: intelmpi.1", "same-datatypes,commutative-ops,unpadded-types"),
    ] {
        let body = format!("measured: {{mpi: Open MPI 5.0.11}}\nrules: {{{rule}}}");
        let safe = export_from(tree, library, &[], &body).unwrap();
        assert_eq!(safe.collectives, 0, "{rule}");
        assert!(safe.left_out[0].message().contains(&format!("--assume {needed} ")), "{safe:?}");
        let assumed: Vec<_> = needed.split(',').map(|it| it.parse().unwrap()).collect();
        assert_eq!(export_from(tree, library, &assumed, &body).unwrap().collectives, 1, "{rule}");
    }
}

#[test]
fn no_assumption_takes_an_algorithm_that_crashes_on_large_elements() {
    let body = "rules: {gather: [intelmpi.3, {from: 1k, algorithm: intelmpi.4}]}";
    let export = export(Library::IntelMpi, &Assumption::ALL, body).unwrap();
    assert_eq!(numbers(&export), "export I_MPI_ADJUST_GATHER='3:0-1023;0:1024-2147483647'");
    assert!(export.left_out[0].message().contains("large elements"), "{export:?}");
}

#[test]
fn mpichs_allreduce_ring_gets_only_built_in_operations() {
    let tree = r#"{"collective=allreduce":{"comm_type=intra":{"old":{}},"comm_type=inter":{"MPIR_Bcast_inter":{}}}}"#;
    let export = export_from(tree, Library::Mpich, &[], "rules: {allreduce: mpich.ring}").unwrap();
    let guarded = "{is_op_built_in=yes:{is_commutative=yes:{algorithm=MPIR_Allreduce_intra_ring:{}},\
        is_commutative=no:{old:{}}},is_op_built_in=no:{old:{}}}";
    assert!(export.text.replace([' ', '\n', '"'], "").contains(guarded), "{}", export.text);
}

#[test]
fn rules_that_depend_on_the_ranks_serve_no_other_size() {
    let body = "layouts: [{nodes: 1, ranks_per_node: 2, barrier: openmpi.two_proc}, \
        {nodes: 3, ranks_per_node: 1, barrier: openmpi.two_proc, \
        allgather: [native, {from: 100, algorithm: openmpi.ring}]}]";
    let export = export(Library::OpenMpi, &Assumption::ALL, body).unwrap();
    let allgather = "0|3|1|1|0 0 0 0|3|2|0 0 0 0|300 4 0 0|4|1|0 0 0 0";
    assert_eq!(numbers(&export), format!("2|{allgather}|6|3|1|1|0 0 0 0|2|1|0 5 0 0|3|1|0 0 0 0"));
    assert_eq!(export.left_out.len(), 1);
}

#[test]
fn mpich_gets_guards_and_keeps_the_rest_of_its_tree() {
    let text =
        export(Library::Mpich, &[], "rules: {reduce: mpich.reduce_scatter_gather}").unwrap().text;
    let expected = "{collective=reduce:{comm_type=intra:{comm_size<=1:{old:{}},comm_size=any:{\
        count<pow2:{old:{}},count=any:{is_op_built_in=yes:{\
        algorithm=MPIR_Reduce_intra_reduce_scatter_gather:{}},is_op_built_in=no:{old:{}}}}},\
        comm_type=inter:{MPIR_Bcast_inter:{}}}}";
    assert_eq!(text.replace([' ', '\n', '"'], ""), expected);
}

#[test]
fn any_key_of_mpichs_tree_is_written_as_json() {
    let tree = r#"{"collective=reduce":{"MPIR_Bcast_inter":{}},"a\"\\\u0001\u007f\u00ad":{}}"#;
    let export = export_from(tree, Library::Mpich, &[], "rules: {reduce: mpich.binomial}").unwrap();
    let written: serde_json::Value = serde_json::from_str(&export.text).unwrap();
    assert!(written["a\"\\\u{1}\u{7f}\u{ad}"].is_object(), "{written}");
}

#[test]
fn intel_mpi_chooses_by_size_or_by_ranks_but_never_both() {
    let body = "rules: {bcast: [intelmpi.1, {from: 4k, algorithm: intelmpi.3}]}\n\
        layouts: [{nodes: 2, ranks_per_node: 2, barrier: intelmpi.2, bcast: intelmpi.2}]";
    let export = export(Library::IntelMpi, &Assumption::ALL, body).unwrap();
    let lines = "export I_MPI_ADJUST_BARRIER='0:0-MAX@1-3;2:0-MAX@4-16;0:0-MAX@17-MAX'|\
        export I_MPI_ADJUST_BCAST='1:0-4095;3:4096-MAX'";
    assert_eq!(numbers(&export), lines.replace("MAX", "2147483647"));
    assert_eq!(export.left_out.len(), 1);
}

#[test]
fn intel_mpi_counts_all_blocks_of_a_reduce_scatter_unless_they_are_equal() {
    let rules = "[intelmpi.1, {from: 1k, algorithm: intelmpi.4}]";
    let body = format!(
        "layouts: [{{nodes: 1, ranks_per_node: 4, reduce_scatter: {rules}, reduce_scatter_block: {rules}}}]"
    );
    let export = export(Library::IntelMpi, &Assumption::ALL, &body).unwrap();
    let lines = "export I_MPI_ADJUST_REDUCE_SCATTER='1:0-4095;4:4096-MAX'|\
        export I_MPI_ADJUST_REDUCE_SCATTER_BLOCK='1:0-1023;4:1024-MAX'";
    assert_eq!(numbers(&export), lines.replace("MAX", "2147483647"));
}

#[test]
fn open_mpi_6_gets_json_with_both_ends_of_each_range() {
    let body = "measured: {mpi: Open MPI 6.0.0}\nlayouts: [{nodes: 2, ranks_per_node: 2, \
        allgather: openmpi.bruck, reduce: [native, {from: 1k, algorithm: 'openmpi.knomial(radix=8,segment=8k)'}]}]";
    let export = export(Library::OpenMpi, &Assumption::ALL, body).unwrap();
    let block = |rule| json!([{"comm_size_min": 4, "comm_size_max": 16, "rules": [rule]}]);
    let expected = json!({"rule_file_version": 3, "module": "tuned", "collectives": {
        "allgather": block(json!({"msg_size_min": 0, "alg": 2, "faninout": 2, "seg_size": 0})),
        "reduce": block(json!({"msg_size_min": 1024, "alg": 8, "faninout": 8, "seg_size": 8192})),
    }});
    assert_eq!(serde_json::from_str::<serde_json::Value>(&export.text).unwrap(), expected);
}

#[test]
fn ucc_gets_a_token_for_each_rule() {
    let body = "rules: {bcast: [ucc.knomial, {from: 4k, algorithm: native}]}\n\
        layouts: [{nodes: 2, ranks_per_node: 2, alltoall: [ucc.bruck, {from: 64, algorithm: ucc.pairwise}]}]";
    let tokens = "bcast:0-4096:host:[2-inf]:inf:@knomial#alltoall:0-256:host:[4-4]:inf:@bruck#\
        alltoall:256-inf:host:[4-4]:inf:@pairwise";
    let text = export(Library::Ucc, &[], body).unwrap().text;
    assert_eq!(text.lines().last().unwrap(), format!("export UCC_TL_UCP_TUNE='{tokens}'"));
}

#[test]
fn mpichs_leaves_have_every_parameter() {
    let tree = r#"{"collective=bcast":{"MPIR_Bcast_inter":{}}}"#;
    for (release, shape) in [("4.2.0", "2"), ("5.0.2", "knomial_2")] {
        let body = format!(
            "measured: {{mpi: MPICH {release}}}\nrules: {{bcast: 'mpich.pipelined_tree(radix=4,segment=8k,tree=knomial_2)'}}"
        );
        let text = export_from(tree, Library::Mpich, &[], &body).unwrap().text;
        let leaf = format!(
            "pipelined_tree:{{tree_type={shape}:{{}},k=4:{{}},chunk_size=8192:{{}},is_non_blocking=1:{{}},recv_pre_posted=0:{{}}}}"
        );
        assert!(text.replace([' ', '\n', '"'], "").contains(&leaf), "{text}");
    }
}

#[test]
fn lint_names_the_line_of_each_trap_in_json() {
    use Severity::{Error, Warning};
    let open_mpi =
        |rule: &str| format!("{{\"collectives\": {{\"bcast\": [{{\"rules\": [\n{rule}]}}]}}}}");
    let mpich = |branch: &str| {
        let leaf = r#"{"composition=MPIDI_Scan_intra_composition_alpha": {}}"#;
        format!("{{\"collective=scan\": {{\n{}}}}}", branch.replace("LEAF", leaf))
    };
    for (text, severity, fault) in [
        (open_mpi(r#"{"alg": 6, "segsize": 8192}"#), Warning, "did you mean \"seg_size\""),
        (open_mpi(r#"{"alg": "binomal"}"#), Error, "did you mean \"binomial\""),
        (open_mpi(r#"{"alg": 6, "msg_size_min": "8k"}"#), Error, "with no unit"),
        (open_mpi(r#"{"alg": 6}, {"msg_size_min": 8, "alg": 1}"#), Warning, "earlier rule"),
        (open_mpi(r#"{"alg": 6} {"alg": 1}"#), Error, "not valid JSON"),
        (mpich(r#""comm_size<=8": LEAF"#), Error, "a bound comes last"),
        (mpich(r#""any": LEAF, "comm_size=any": LEAF"#), Error, "`any` comes last"),
        (mpich(r#""avg_msg_size <= 8": LEAF, "any": LEAF"#), Error, "no such size"),
        (mpich(r#""comm_size<=8k": LEAF, "any": LEAF"#), Error, "with no unit"),
        (mpich(r#""ranks=2": LEAF"#), Error, "no condition"),
    ] {
        let found = lint(&text);
        assert!(
            matches!(&found[..], [it] if (it.0, it.1) == (2, severity) && it.2.contains(fault)),
            "{text}: {found:?}"
        );
    }
    let partial = lint(r#"{"collective=reduce": {"algorithm=MPIR_Reduce_intra_smp": {}}}"#);
    for fault in ["put it under `is_commutative=yes`", "so barrier, bcast,"] {
        assert!(partial.iter().any(|it| it.2.contains(fault)), "{partial:?}");
    }
}

#[test]
fn bad_names_and_releases_are_refused() {
    for (body, fault) in [
        ("rules: {allreduce: openmpi.rng}", "did you mean \"openmpi.ring\""),
        ("rules: {allreduce: openmpi.ring(segment=1k)}", "takes no `segment`"),
        ("rules: {bcast: openmpi.chain(fanout=0)}", "use 1 to 32"),
        ("rules: {allgather: openmpi.sparbit}", "unknown Open MPI 4.1 allgather"),
        ("measured: {mpi: Open MPI 4.0.7}", "reads rule files differently"),
    ] {
        let error = export(Library::OpenMpi, &[], body).unwrap_err();
        assert!(error.message().contains(fault), "{error}");
    }
}

#[test]
fn candidates_leave_out_what_would_be_replaced() {
    let has = |name: &str, nodes, bytes| {
        let (version, shape) = (Version::new(4, 1), Shape { nodes, ranks_per_node: 1 });
        let all =
            vendor::candidates(Library::OpenMpi, version, Collective::Allreduce, shape, bytes);
        all.contains(&name.parse().unwrap())
    };
    assert_eq!([has("openmpi.ring", 6, 40), has("openmpi.ring", 6, 48)], [false, true]);
    let segmented = "openmpi.segmented_ring(segment=8KiB)";
    assert_eq!([has(segmented, 4, 32760), has(segmented, 4, 32768)], [false, true]);
}

#[test]
fn lint_names_the_line_of_each_trap() {
    use Severity::{Error, Warning};
    for (text, line, severity, fault) in [
        ("1\n2 1\n1 1\n8 3 0 0", 4, Error, "drops the whole file"),
        ("1\n2 1\n1 2\n0 3 0 0", 4, Error, "ends before a rule"),
        ("1\n2 1\n1 2\n0 3 0 0\n8k 6 0 0", 5, Error, "misread"),
        ("1\n2 1\n1 1\n0,3,0,0", 4, Error, "spaces between them"),
        ("Rules\n1\n2 1\n1 1\n0 3 0 0", 1, Warning, "is skipped"),
        ("# Rules\r1\r2 1\r1 1\r0 3 0 0", 1, Error, "carriage return"),
        ("1\n2 1\n1 2\n0 3 0 0\n010 6 0 0", 5, Error, "read as 8"),
        ("1\n2 1\n1 1\n0 3 0 0\n8 6 0 0", 5, Error, "nothing from here"),
        ("1\n2 1\n1 1\n0 9 0 0", 4, Error, "no algorithm 9"),
        ("1\n2 2\n2 1 0 3 0 0\n1 1 0 3 0 0", 4, Error, "sort them"),
        ("2\n2 0\n2 0", 3, Error, "replaces the rules from line 2"),
        ("1\n6 1\n2 1\n0 5 0 0", 4, Error, "two_proc"),
        ("1\n2 1\n8 1\n0 3 0 0", 3, Warning, "also serves fewer"),
        ("1\n11 1\n1 1\n0 5 0 0", 4, Warning, "does not commute"),
        ("rule-file-version-2\n1\n3 1\n1 1\n0 0 0 0 8", 1, Warning, "version 2"),
        (&"1 ".repeat(1 << 20), 1, Error, "larger than 1MiB"),
    ] {
        let found = lint(text);
        assert!(
            matches!(&found[..], [it] if (it.0, it.1) == (line, severity) && it.2.contains(fault)),
            "{fault}: {found:?}"
        );
    }
}

#[test]
fn lint_warns_of_each_assumption_that_a_rule_needs() {
    let found = lint("1\n2 1\n1 1\n0 4 0 0");
    let [(4, Severity::Warning, order), (4, Severity::Warning, gap)] = &found[..] else {
        panic!("{found:?}")
    };
    assert!(order.contains("does not commute") && gap.contains("a gap"), "{found:?}");
}

#[test]
fn lint_reads_a_rule_file_as_editors_save_it() {
    let text = "\u{feff}# Rules\r\n1 # collective\r\n2 1\r\n1 1\r\n0 3 0 0";
    assert_eq!(lint(text), []);
    let found = lint(Vec::from_iter(text.encode_utf16().flat_map(u16::to_le_bytes)));
    assert!(matches!(&found[..], [it] if it.2.contains("UTF-16")), "{found:?}");
}

#[test]
fn lint_takes_other_files_for_profiles() {
    for (name, text) in [("site.conf", crate::VERSION_1), ("SITE.YAML", "1\n2 0")] {
        let lint = collsel_profiles::lint(Folder::new().write(name, text)).unwrap();
        assert!(!lint.is_rule_file, "{name}");
    }
}
