//! Which layer has the last word. Nothing here depends on the shipped profiles' rules.

use collsel_algorithms::{Algorithm, Collective, CopyMode, Layout, Operation, Situation};
use collsel_profiles::{Choice, Device, Error, Layer, Overrides, Profile, Stack};

use crate::{Folder, VERSION_1, assemble, milan};

const SITE: &str = "\
version: 1
parameters: {max_smp_bcast_bytes: 4KiB, spin_us: 1, yield_us: 1, pool_packets: 1, inline_bytes: 1}
rules: {bcast: binomial}
layouts:
  - nodes: 4
    ranks_per_node: 2
    parameters: {spin_us: 2, yield_us: 2, pool_packets: 2}
    bcast:
      - {from: 0, algorithm: smp}
      - {from: 1MiB, algorithm: chain}
      - {from: 8MiB, algorithm: openmpi.ring}
    allreduce: [{from: 1KiB, algorithm: ring}]
  - {nodes: 1, ranks_per_node: 4, bcast: smp}
";

fn site(overrides: Overrides, variables: &[(&str, &str)]) -> Stack {
    assemble(&overrides.profile(Folder::new().write("site.yaml", SITE)), variables).unwrap()
}

fn situation(layout: &Layout) -> Situation<'_> {
    Situation { layout, operation: Operation::EXACT, reproducible: false, native: true }
}

fn bcast(stack: &Stack, layout: &str, bytes: usize) -> Choice {
    let layout: Layout = layout.parse().unwrap();
    stack.table(layout.shape()).choose(Collective::Bcast, bytes, &situation(&layout)).unwrap()
}

fn ordered_allreduce(stack: &Stack) -> Result<Choice, Error> {
    let layout: Layout = "4x2".parse().unwrap();
    let operation = Operation { commutative: false, exact: false };
    let situation = Situation { operation, native: false, ..situation(&layout) };
    stack.table(layout.shape()).choose(Collective::Allreduce, 4096, &situation)
}

fn forced(name: &str) -> Algorithm {
    Algorithm::parse(Collective::Bcast, name).unwrap()
}

#[test]
fn a_rule_covers_sizes_from_its_own_to_the_next() {
    let stack = site(Overrides::default(), &[("COLLSEL_MAX_SMP_BCAST_BYTES", "Unlimited")]);
    for (bytes, name) in [(0, "smp"), ((1 << 20) - 1, "smp"), (1 << 20, "chain")] {
        assert_eq!(bcast(&stack, "4x2", bytes).algorithm, forced(name));
    }
    let source = bcast(&stack, "4x3", 2 << 20).source.to_string();
    assert!(source.ends_with("site.yaml:10 (layout 4x2 from 1MiB)"), "{source}");
    let source = bcast(&stack, "64x2", 8).source.to_string();
    assert!(source.ends_with("site.yaml:3 (any layout from 0)"), "{source}");
}

#[test]
fn the_cap_holds_above_its_size_on_several_nodes() {
    let stack = site(Overrides::default(), &[]);
    assert_eq!(bcast(&stack, "4x2", 4096).algorithm, forced("smp"));
    assert_eq!(bcast(&stack, "1x4", 4097).algorithm, forced("smp"));
    let capped = bcast(&stack, "4x2", 4097);
    assert_eq!(capped.algorithm, forced("binomial"));
    assert_eq!(capped.passed_over[0].1, "smp is capped by max_smp_bcast_bytes = 4KiB (profile)");

    let stack = site(Overrides::default(), &[("COLLSEL_MAX_SMP_BCAST_BYTES", "8")]);
    assert_eq!(bcast(&stack, "4x2", 9).algorithm, forced("binomial"));
}

#[test]
fn a_rule_yields_above_the_limit_on_scratch_and_a_forced_algorithm_does_not() {
    let file = Folder::new();
    let path = file.write("site.yaml", "version: 1\nrules: {allreduce: allgather_reduce}");
    let layout: Layout = "4x7".parse().unwrap();
    let choose = |variables: &[(&str, &str)], bytes| {
        let stack = assemble(&Overrides::default().profile(&path), variables).unwrap();
        stack
            .table(layout.shape())
            .choose(Collective::Allreduce, bytes, &situation(&layout))
            .unwrap()
    };
    assert_eq!(choose(&[], 2 << 20).source.layer(), Layer::Profile);
    let yielded = choose(&[], 4 << 20);
    assert_ne!(yielded.source.layer(), Layer::Profile);
    assert_eq!(
        yielded.passed_over[0].1,
        "allgather_reduce does not fit: it may take 128MiB of scratch, and max_scratch_bytes is 64MiB"
    );
    let raised = choose(&[("COLLSEL_MAX_SCRATCH_BYTES", "128MiB")], 4 << 20);
    assert_eq!(raised.source.layer(), Layer::Profile);
    let forced = choose(&[("COLLSEL_ALLREDUCE", "allgather_reduce")], 4 << 20);
    assert_eq!(forced.source.layer(), Layer::Environment);
}

#[test]
fn a_forced_algorithm_is_never_swapped() {
    let variables = [
        ("COLLSEL_BCAST", "SMP"),
        ("COLLSEL_MAX_SMP_BCAST_BYTES", "0"),
        ("COLLSEL_ALLREDUCE", "native"),
    ];
    let stack = site(Overrides::default(), &variables);
    assert_eq!(bcast(&stack, "4x2", 1 << 20).algorithm, forced("smp"));
    let message = ordered_allreduce(&stack).unwrap_err().to_string();
    assert!(
        message
            .starts_with("COLLSEL_ALLREDUCE: the forced allreduce algorithm native does not fit")
    );
}

#[test]
fn code_beats_the_environment_until_it_is_cleared() {
    let stack = site(Overrides::default().force(forced("chain")), &[("COLLSEL_BCAST", "binomial")]);
    assert_eq!(bcast(&stack, "4x2", 8).algorithm, forced("chain"));
    let layout: Layout = "4x2".parse().unwrap();
    let mut table = stack.table(layout.shape());
    table.force(Collective::Bcast, None);
    let choice = table.choose(Collective::Bcast, 8, &situation(&layout)).unwrap();
    assert_eq!((choice.algorithm, choice.source.layer()), (forced("binomial"), Layer::Environment));
    table.force(Collective::Reduce, Some(forced("binomial")));
    let refusal = table.choose(Collective::Reduce, 8, &situation(&layout)).unwrap_err();
    assert!(refusal.message().contains("it is for bcast"), "{refusal}");
}

#[test]
fn a_rule_that_cannot_run_yields() {
    let stack = site(Overrides::default(), &[]);
    let choice = ordered_allreduce(&stack).unwrap();
    assert!(choice.source.layer() > Layer::Profile && !choice.algorithm.is_native());
    assert!(choice.passed_over[0].1.starts_with("ring does not fit"), "{choice:?}");

    assert_eq!(bcast(&stack, "4x2", 8 << 20).algorithm, forced("binomial"));
    assert!(stack.warnings()[0].contains("site.yaml:11: openmpi.ring is the MPI library's own"));
}

#[test]
fn each_layer_sets_only_what_it_changes() {
    let code = Overrides::default().set("Spin-us", "4").unwrap();
    let variables = [("COLLSEL_SPIN_US", "3"), ("COLLSEL_YIELD_US", " 3 ")];
    let values = |stack: Stack| {
        let p = stack.parameters("4x2".parse().unwrap());
        [p.spin_us, p.yield_us, p.pool_packets, p.inline_bytes]
    };
    assert_eq!(values(site(code.clone(), &variables)), [4, 3, 2, 1]);
    assert_eq!(values(site(code.ignore_environment(), &variables)), [4, 2, 2, 1]);
}

#[test]
fn the_nearest_layout_stands_in() {
    let layouts = [(1, 8), (4, 2), (16, 2), (3, 48)]
        .map(|(n, r)| format!("- {{nodes: {n}, ranks_per_node: {r}}}\n"));
    let profile =
        Profile::parse(&format!("version: 1\nlayouts:\n{}", layouts.concat()), "").unwrap();
    let cases = [
        ("1x2", "1x8"),
        ("1x1", ""),
        ("1x48", ""),
        ("2x8", ""),
        ("2x1", "4x2"),
        ("7x2", "4x2"),
        ("8x2", "16x2"),
        ("64x2", "16x2"),
        ("65x2", ""),
        ("4x16", "3x48"),
    ];
    for (shape, expected) in cases {
        let nearest =
            profile.nearest(shape.parse().unwrap()).map(|layout| layout.shape.to_string());
        assert_eq!(nearest.unwrap_or_default(), expected, "{shape}");
    }
}

#[test]
fn variables_are_checked() {
    let refusal =
        |key, value| assemble(&Overrides::default(), &[(key, value)]).unwrap_err().to_string();
    assert_eq!(
        refusal("COLLSEL_ALLREDUCE", "rng"),
        "COLLSEL_ALLREDUCE: unknown allreduce algorithm \"rng\"; did you mean \"ring\"?"
    );
    assert_eq!(
        refusal("COLLSEL_PACKET_BYTES", "2M"),
        "COLLSEL_PACKET_BYTES: packet_bytes cannot be \"2M\"; expected a size from 256 to 1MiB"
    );
    let variables =
        [("COLLSEL_PROFIL", "x"), ("COLLSEL_TEST_X", "1"), ("COLLSEL_BCAST", ""), ("HOME", "/")];
    assert_eq!(
        assemble(&Overrides::default(), &variables).unwrap().warnings(),
        ["ignoring unknown variable COLLSEL_PROFIL; did you mean COLLSEL_PROFILE?"]
    );
}

#[test]
fn an_unknown_name_stops_the_whole_profile() {
    let folder = Folder::new();
    let path = folder.write("site.yaml", VERSION_1.replace("ring", "rng"));
    assert_eq!(
        folder.shorten(assemble(&Overrides::default().profile(path), &[]).unwrap_err()),
        "site.yaml:26: unknown allreduce algorithm \"rng\"; did you mean \"ring\"?"
    );
}

#[test]
fn another_rank_gets_the_same_stack_without_the_file() {
    let code = Overrides::default().set("single_copy", "put").unwrap();
    let variables = [("COLLSEL_ALLREDUCE", "native"), ("COLLSEL_TRACE", "a: b\n#.csv")];
    let sent = site(code, &variables);
    let received = Stack::decode(&sent.encode()).unwrap();
    assert_eq!(received.parameters("4x2".parse().unwrap()).single_copy, CopyMode::Put);
    assert_eq!(received.trace_name(), Some("a: b\n#.csv"));
    assert_eq!(bcast(&received, "4x2", 5000), bcast(&sent, "4x2", 5000));
    assert_eq!(ordered_allreduce(&received), ordered_allreduce(&sent));
    assert_eq!((received.warnings(), received.describe()), (sent.warnings(), sent.describe()));
    assert!(Stack::decode(&sent.encode()[..20]).is_err());
}

#[test]
fn the_default_for_xeons_reaches_every_rank_and_yields_to_a_profile() {
    const XEON: &str = "INTEL(R) XEON(R) PLATINUM 8580";
    let streaming_bytes = |cpu: &str, overrides: Overrides| {
        let sent = Stack::assemble(&overrides, [], &Device { cpu: cpu.into(), ..milan() }).unwrap();
        let received = Stack::decode(&sent.encode()).unwrap();
        ["1x2", "4x2"].map(|shape| received.parameters(shape.parse().unwrap()).streaming_bytes)
    };
    assert_eq!(streaming_bytes(XEON, Overrides::default()), [usize::MAX; 2]);
    for cpu in [milan().cpu, format!("{} + {XEON}", milan().cpu)] {
        assert_eq!(streaming_bytes(&cpu, Overrides::default()), [4096; 2]);
    }
    let folder = Folder::new();
    let tuned = folder.write("tuned.yaml", "version: 1\nparameters: {streaming_bytes: 64KiB}\n");
    assert_eq!(streaming_bytes(XEON, Overrides::default().profile(tuned)), [64 << 10; 2]);
}

#[test]
fn only_epycs_get_a_larger_reserve() {
    let reserve_packets = |cpu: &str| {
        let device = Device { cpu: cpu.into(), ..milan() };
        let sent = Stack::assemble(&Overrides::default(), [], &device).unwrap();
        Stack::decode(&sent.encode()).unwrap().parameters("1x2".parse().unwrap()).reserve_packets
    };
    let cpus = ["AMD EPYC 9654", "Intel Xeon 8380", "AMD EPYC 9654 + Intel Xeon 8380"];
    assert_eq!(cpus.map(reserve_packets), [40, 8, 8]);
}

#[test]
fn the_library_has_all_sizes_up_to_the_first_own_rule_of_any_layer() {
    let first_own_bytes = |rules: &str| {
        let folder = Folder::new();
        let file = folder.write("site.yaml", format!("version: 1\nrules: {{bcast: {rules}}}\n"));
        let stack = assemble(&Overrides::default().profile(file), &[]).unwrap();
        stack.table("1x2".parse().unwrap()).first_own_bytes(Collective::Bcast)
    };
    let rules = [
        "native",
        "[native, {from: 100, algorithm: chain}, {from: 200, algorithm: native}]",
        "[native, {from: 300, algorithm: inherit}]",
        "[{from: 8, algorithm: native}]",
    ];
    assert_eq!(rules.map(first_own_bytes), [None, Some(100), Some(300), Some(0)]);
}

#[test]
fn a_rule_may_leave_its_sizes_to_the_next_layer() {
    let gaps =
        SITE.replace("algorithm: smp}", "algorithm: Inherit}").replace("openmpi.ring", "inherit");
    let stack =
        assemble(&Overrides::default().profile(Folder::new().write("site.yaml", &gaps)), &[])
            .unwrap();
    let choices = [8, 1 << 20, 8 << 20].map(|bytes| bcast(&stack, "4x2", bytes));
    assert_eq!(
        choices.each_ref().map(|it| it.algorithm.to_string()),
        ["binomial", "chain", "binomial"]
    );
    assert!(stack.warnings().is_empty() && choices.iter().all(|it| it.passed_over.is_empty()));

    let natives = "version: 1\nrules: {bcast: [inherit, {from: 1k, algorithm: native}]}";
    let stack =
        assemble(&Overrides::default().profile(Folder::new().write("site.yaml", natives)), &[])
            .unwrap();
    assert_eq!(stack.table("1x2".parse().unwrap()).first_own_bytes(Collective::Bcast), Some(0));
}
