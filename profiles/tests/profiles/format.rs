//! Reading and writing one file.

use std::fs;
use std::os::unix::net::UnixListener;

use collsel_algorithms::{Bytes, Collective, Shape};
use collsel_profiles::{LayoutRules, Match, Measured, Profile, Rule};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Folder, VERSION_1};

fn version_1() -> Profile {
    let text = |text: &str| Some(text.to_owned());
    let rule = |from, name: &str, speedup| Rule {
        from: Bytes(from),
        algorithm: name.parse().unwrap(),
        speedup,
        interval: None,
        crossover: None,
    };
    let mut layout = LayoutRules::new(Shape { nodes: 4, ranks_per_node: 2 });
    layout.parameters.set("single_copy", "split").unwrap();
    let nested = "hierarchical(network=chain(segment=32KiB),node=binomial)";
    layout.rules = [
        (Collective::Bcast, vec![rule(0, "smp", Some(1.4)), rule(81920, nested, Some(4.9))]),
        (Collective::Allreduce, vec![rule(0, "native", None), rule(1 << 20, "ring", Some(1.25))]),
    ]
    .into();
    let cpu = text("AMD EPYC 7763 64-Core Processor");
    let mut profile = Profile {
        device: "milan-ib".into(),
        matches: Match { cpu: cpu.clone(), network: text("mlx5*"), mpi: text("Open MPI 4.1.*") },
        measured: Measured {
            date: text("2026-12-25"),
            command: text("collsel tune -o tuned"),
            binding: text("core"),
            cpu,
            mpi: text("Open MPI 4.1.4"),
            native: None,
            oversubscribed: true,
        },
        rules: [(Collective::Barrier, vec![rule(0, "dissemination", None)])].into(),
        layouts: vec![layout],
        ..Profile::default()
    };
    profile.parameters.set("max_smp_bcast_bytes", "65536").unwrap();
    profile
}

fn refusal(content: impl AsRef<[u8]>) -> String {
    let folder = Folder::new();
    folder.shorten(Profile::load(folder.write("p.yaml", content)).unwrap_err())
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn version_1_reads_the_same_however_it_was_saved() {
    let marked = format!("\u{feff}{VERSION_1}");
    let texts = [
        VERSION_1.to_owned(),
        marked.clone(),
        VERSION_1.replace('\n', "\r\n"),
        VERSION_1.replace('\n', "\r"),
        VERSION_1.replace('\n', "  \n\n"),
        VERSION_1.replace(": ", ":\t"),
        VERSION_1.replace('"', "'"),
        format!("---\n{VERSION_1}...\n"),
        VERSION_1.replace("version: 1", "version: \"1\""),
        VERSION_1.replace("version: 1", "Version: 1.0"),
        VERSION_1.replace("ranks_per_node", "Ranks-Per-Node").replace("bcast:", "BCAST:"),
        VERSION_1.replace("algorithm: smp", "Algorithm: SMP").replace("true", "Yes"),
        VERSION_1.replace("80KiB", "80 kb").replace("64KiB", "65536").replace("1MiB", "1024k"),
        VERSION_1.replace("),node", "), node").replace("1.4}", "1.4x}"),
    ];
    let wide = [utf16(&marked, u16::to_le_bytes), utf16(&marked, u16::to_be_bytes)];
    let folder = Folder::new();
    for (index, bytes) in texts.map(String::into_bytes).into_iter().chain(wide).enumerate() {
        assert_eq!(
            Profile::load(folder.write("p.yaml", bytes)),
            Ok(version_1()),
            "variant {index}"
        );
    }
}

#[test]
fn a_crossover_is_read_and_written() {
    let text = VERSION_1.replace("4.9}", "4.9, crossover: [72k, 90112]}");
    let profile = Profile::parse(&text, "p.yaml").unwrap();
    let rule = &profile.layouts[0].rules[&Collective::Bcast][1];
    assert_eq!(rule.crossover, Some(Bytes(72 << 10)..=Bytes(88 << 10)));
    assert!(profile.to_yaml().contains("speedup: 4.9, crossover: [72KiB, 88KiB]}\n"));
    assert_eq!(Profile::parse(&profile.to_yaml(), "p.yaml"), Ok(profile));
}

#[test]
fn each_fault_is_named_with_its_line() {
    let faults = [
        (
            "version: 1",
            "version: 2\nnovelty: [1]",
            "p.yaml:2: version 2 is newer than this collsel",
        ),
        ("version: 1", "version: one", "p.yaml:2: version cannot be \"one\"; write 1"),
        ("version: 1", "", "p.yaml:3: no version; a profile begins with `version: 1`"),
        ("layouts:", "layout:", "p.yaml:16: unknown key \"layout\"; did you mean \"layouts\"?"),
        ("rules:", "Device: x\nrules:", "p.yaml:14: key \"device\" is already on line 3"),
        ("  binding", "\tbinding", "p.yaml:8: YAML does not allow a tab in the indentation"),
        ("64KiB", "lots", "p.yaml:13: max_smp_bcast_bytes cannot be \"lots\"; expected a size"),
        (" 64KiB", "", "p.yaml:13: \"max_smp_bcast_bytes\" has no value"),
        ("single_copy", "single_cpy", "p.yaml:20: unknown parameter \"single_cpy\"; did you mean"),
        ("nodes: 4", "nodes: 0", "p.yaml:17: nodes cannot be \"0\"; expected a whole number"),
        ("nodes: 4", "node: 4", "p.yaml:17: unknown key \"node\"; did you mean \"nodes\"?"),
        ("    ranks_per_node: 2\n", "", "p.yaml:17: a layout has no `ranks_per_node`"),
        (
            "allreduce",
            "alreduce",
            "p.yaml:24: unknown key \"alreduce\"; did you mean \"allreduce\"",
        ),
        ("1MiB", "-1", "p.yaml:26: bad size \"-1\""),
        ("1MiB", "0k", "p.yaml:26: the allreduce rule from 0 is already on line 25"),
        ("1MiB", "1,024", "p.yaml:26: a comma cuts the value of `from` short"),
        ("1.25", "1,25", "p.yaml:26: a comma cuts the value of `speedup` short"),
        ("ring", "ring(a=1,b=2)", "p.yaml:26: a comma cuts the value of `algorithm` short"),
        ("1.25", ".nan", "p.yaml:26: speedup cannot be \"NaN\""),
        ("1.25", "1, crossover: 1k", "p.yaml:26: crossover takes two sizes"),
        ("1.25", "1, crossover: [1,024, 2k]", "p.yaml:26: crossover takes two sizes"),
        ("1.25", "1, crossover: [1k, big]", "p.yaml:26: bad size \"big\""),
        ("1.25", "1, crossover: [2k, 1k]", "p.yaml:26: the smaller size comes first"),
        (", algorithm: native", "", "p.yaml:25: a rule has no `algorithm`"),
        ("allreduce", "barrier", "p.yaml:26: barrier cannot switch at 1MiB: it moves no data"),
        ("native}", "native", "p.yaml:26: not valid YAML"),
        ("# Every", "```yaml\n#", "p.yaml:1: a Markdown fence is not YAML"),
        ("    parameters", "\u{a0}parameters", "p.yaml:19: YAML does not take a no-break space"),
        ("rules:", "---\nrules:", "p.yaml: a second document follows"),
        (
            "\"mlx5*\"",
            "\u{201c}mlx5*\u{201d}",
            "p.yaml:4: the value of \"network\" is in typographic quotes",
        ),
    ];
    for ending in ["\n", "\r\n"] {
        for (old, new, expected) in faults {
            let message = refusal(VERSION_1.replace(old, new).replace('\n', ending));
            assert!(message.starts_with(expected), "{old} -> {new}: {message}");
        }
    }
}

#[test]
fn files_that_are_no_profile_are_refused() {
    let mut bomb = "version: 1\na0: &a0 [x, x, x, x, x, x, x, x, x]\n".to_owned();
    for level in 1..12 {
        bomb += &format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9));
    }
    let wide_bomb = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a,".repeat(100_000));
    let cases: [(Vec<u8>, &str); 10] = [
        ("".into(), "p.yaml: the file is empty"),
        ("# to do\n".into(), "p.yaml: the file is empty"),
        ("1 # collectives\n2 # allreduce\n".into(), "p.yaml: not one YAML document"),
        ("collective,bytes\nbcast,8\n".into(), "p.yaml:1: no version"),
        (b"version: 1\ndevice: caf\xe9\n".into(), "p.yaml:2: not valid UTF-8"),
        (
            utf16(VERSION_1, u16::to_le_bytes),
            "p.yaml: not text, or UTF-16 without a byte-order mark",
        ),
        (vec![b'#'; (1 << 20) + 1], "p.yaml: larger than 1MiB"),
        (vec![b'['; 1 << 20], "p.yaml: more than 256 brackets"),
        (bomb.into(), "p.yaml: too many values once aliases are expanded"),
        (wide_bomb.into(), "p.yaml: too many values once aliases are expanded"),
    ];
    for (content, expected) in cases {
        let message = refusal(content);
        assert!(message.starts_with(expected), "{expected}: {message}");
    }
}

#[test]
fn anchors_share_rules_and_text_stays_as_typed() {
    let text = "version: 1\ndevice: 4.10\nlayouts:\n\
        - {nodes: 2, ranks_per_node: 1, bcast: &same [binomial]}\n\
        - {nodes: 8, ranks_per_node: 1, bcast: *same}\n";
    let profile = Profile::parse(text, "p.yaml").unwrap();
    assert_eq!(profile.device, "4.10");
    assert_eq!(profile.layouts[1].rules[&Collective::Bcast][0].algorithm.head(), "binomial");
}

#[test]
fn rules_are_written_one_to_a_line() {
    let text = version_1().to_yaml();
    assert!(text.starts_with("version: 1\ndevice: milan-ib\n"), "{text}");
    assert!(text.ends_with(&VERSION_1[VERSION_1.find("layouts:").unwrap()..]), "{text}");
}

#[test]
fn a_profile_that_would_not_load_does_not_replace_a_good_one() {
    let (folder, mut profile) = (Folder::new(), version_1());
    let path = folder.path("profile.yaml");
    profile.save(&path).unwrap();
    profile.layouts.push(profile.layouts[0].clone());
    let message = folder.shorten(profile.save(&path).unwrap_err());
    assert!(
        message.starts_with("profile.yaml: cannot write the profile: layout 4x2 is"),
        "{message}"
    );
    assert_eq!(Profile::load(&path), Ok(version_1()));
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 1);
}

#[test]
fn a_profile_is_saved_like_any_file_and_only_over_a_regular_one() {
    let folder = Folder::new();
    let permissions = |name| fs::metadata(folder.path(name)).unwrap().permissions();
    let save = |name| version_1().save(folder.path(name)).map_err(|error| folder.shorten(error));
    folder.write("plain", "");
    assert_eq!((save("p.yaml"), permissions("p.yaml")), (Ok(()), permissions("plain")));

    UnixListener::bind(folder.path("socket")).unwrap();
    for (name, cause) in [
        ("socket", "it is not a regular file"),
        ("gone/p.yaml", "No such file or directory (os error 2)"),
    ] {
        let remedy = "name a file that you can write to";
        assert_eq!(save(name), Err(format!("{name}: cannot write a profile: {cause}; {remedy}")));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_survives_writing(
        text in prop_oneof!["(?s).{0,20}", "[ -~\t\r\n\u{85}\u{2028}\u{feff}\u{201c}]{0,12}", "null|No|1e3|~|\u{201c}a\u{201d}"],
    ) {
        let mut profile = version_1();
        profile.device = text.clone();
        profile.matches.cpu = Some(text.clone());
        profile.measured.command = Some(text);
        prop_assert_eq!(Profile::parse(&profile.to_yaml(), "p.yaml"), Ok(profile));
    }

    #[test]
    fn damage_gives_a_profile_or_one_line(at in 0..VERSION_1.len(), junk in "[ -~\t\n]{1,3}") {
        let text = format!("{}{junk}{}", &VERSION_1[..at], &VERSION_1[at + 1..]);
        match Profile::parse(&text, "p.yaml") {
            Ok(profile) => prop_assert!(Profile::parse(&profile.to_yaml(), "q.yaml").is_ok()),
            Err(error) => prop_assert_eq!(error.to_string().lines().count(), 1),
        }
    }
}
