//! Several profiles together: merged, laid over each other, and compared.

use collsel_algorithms::{Collective, Layout, Operation, Situation};
use collsel_profiles::{
    Devices, Error, Overrides, Places, Profile, Stack, Subject, changes, merge,
};

use crate::{Folder, assemble};

const SITE: &str = "version: 1
match: {cpu: 'AMD*', mpi: Open MPI 4.1.4}
parameters: {spin_us: 7, reproducible: true}
layouts:
- nodes: 4
  ranks_per_node: 2
  parameters: {max_smp_bcast_bytes: 4k}
  bcast: [smp, {from: 4k, algorithm: chain, speedup: 2}]
  scan: chain
";
const APP: &str = "version: 1
match: {cpu: AMD EPYC 7763 64-Core Processor}
parameters: {spin_us: 9}
layouts:
- {nodes: 4, ranks_per_node: 2, bcast: [{from: 64k, algorithm: smp}, {from: 1M, algorithm: inherit}]}
- {nodes: 4, ranks_per_node: 4, barrier: dissemination}
";

fn merged(folder: &Folder, texts: [&str; 2], devices: Devices) -> Result<Profile, Error> {
    merge(
        &[folder.write("site/profile.yaml", texts[0]), folder.write("app.yaml", texts[1])],
        devices,
    )
}

fn load(place: String) -> Stack {
    assemble(&Overrides::default(), &[("COLLSEL_PROFILE", &place)]).unwrap()
}

fn choices(stack: &Stack, layout: &str, collective: Collective) -> Vec<String> {
    let layout: Layout = layout.parse().unwrap();
    let situation = Situation {
        layout: &layout,
        operation: Operation::EXACT,
        reproducible: false,
        native: true,
    };
    let choices = stack.table(layout.shape()).choices(collective, &situation).unwrap();
    choices.iter().map(|(from, it)| format!("{from} {}", it.algorithm)).collect()
}

#[test]
fn a_merge_chooses_as_the_layers_do() {
    let folder = Folder::new();
    let profile = merged(&folder, [SITE, APP], Devices::Same).unwrap();
    assert_eq!(profile.matches.cpu.as_deref(), Some("AMD EPYC 7763 64-Core Processor"));
    assert_eq!(profile.matches.mpi.as_deref(), Some("Open MPI 4.1.4"));
    let speedups = |layout: usize| {
        Vec::from_iter(
            profile.layouts[layout].rules[&Collective::Bcast].iter().map(|it| it.speedup),
        )
    };
    assert_eq!((speedups(0), speedups(1)), (vec![None, Some(2.0), None, Some(2.0)], vec![None; 2]));

    let [app, site] = ["app.yaml", "site"].map(|it| folder.path(it).display().to_string());
    let layered = Stack::decode(&load(format!("{app}+{site}")).encode()).unwrap();
    for stack in [layered, load(folder.write("all.yaml", profile.to_yaml()).display().to_string())]
    {
        assert_eq!(
            choices(&stack, "4x2", Collective::Bcast),
            ["0 smp", "4096 chain", "65536 smp", "1048576 chain"]
        );
        assert_eq!(choices(&stack, "4x4", Collective::Scan), ["0 chain"]);
        let parameters = stack.parameters("4x2".parse().unwrap());
        assert_eq!((parameters.spin_us, parameters.reproducible), (9, true));
    }
}

#[test]
fn a_layouts_own_rule_never_yields_to_a_neighbours() {
    let near = "version: 1\nlayouts: [{nodes: 4, ranks_per_node: 4, scan: recursive_doubling}]";
    let profile = merged(&Folder::new(), [SITE, near], Devices::Same).unwrap();
    let scans =
        profile.layouts.iter().map(|it| it.rules[&Collective::Scan][0].algorithm.to_string());
    assert_eq!(Vec::from_iter(scans), ["chain", "recursive_doubling"]);
}

#[test]
fn other_devices_are_merged_only_on_request() {
    let (folder, upgraded) = (Folder::new(), SITE.replace("4.1.4", "5.0.11"));
    let error = merged(&folder, [SITE, &upgraded], Devices::Same).unwrap_err();
    assert!(error.message().contains(r#"mpi "Open MPI 5.0.11", not "Open MPI 4.1.4""#), "{error}");
    assert_eq!(merged(&folder, [SITE, &upgraded], Devices::Any), Profile::parse(&upgraded, ""));
}

#[test]
fn rules_for_export_never_displace_the_runtimes() {
    let exported = "version: 1\nrules: {bcast: [native, {from: 4k, algorithm: openmpi.chain}]}";
    let error = merged(&Folder::new(), [SITE, exported], Devices::Any).unwrap_err();
    assert!(error.message().contains("cannot be merged"), "{error}");
}

#[test]
fn one_librarys_rules_never_displace_anothers() {
    let [first, second] =
        ["openmpi.chain", "mpich.binomial"].map(|it| format!("version: 1\nrules: {{bcast: {it}}}"));
    let error = merged(&Folder::new(), [&first, &second], Devices::Any).unwrap_err();
    assert!(error.message().contains("are MPICH's, and the earlier ones Open MPI's"), "{error}");
}

#[test]
fn rules_that_no_export_takes_never_displace_others() {
    let earlier = "version: 1
rules: {allgather: openmpi.ring, scan: openmpi.linear}
layouts: [{nodes: 1, ranks_per_node: 4, alltoall: openmpi.linear}]";
    for (rules, fault) in [
        ("allgather: [{from: 1k, algorithm: native}]", "for every number of ranks"),
        (
            "alltoall: [openmpi.pairwise, {from: 1k, algorithm: native}]",
            "for every number of ranks",
        ),
        ("alltoall: openmpi.two_proc", "for every number of ranks"),
        ("scan: [{from: 1k, algorithm: native}]", "cannot switch scan by size"),
    ] {
        let later = format!("version: 1\nrules: {{{rules}}}");
        let error = merged(&Folder::new(), [earlier, &later], Devices::Any).unwrap_err();
        assert!(error.message().contains(fault), "{rules}: {error}");
    }
}

#[test]
fn a_merged_list_starts_from_0() {
    let later = "version: 1\nrules: {scan: [inherit, {from: 2k, algorithm: native}]}";
    let profile = merged(&Folder::new(), ["version: 1", later], Devices::Any).unwrap();
    assert_eq!(profile.rules, Profile::parse(later, "").unwrap().rules);
}

#[test]
fn a_folder_of_tuning_folders_is_searched_last() {
    let folder = Folder::new();
    let named = |name: &str, text: &str| format!("{text}device: {name}\n");
    folder.write("all/new/profile.yaml", named("new", &SITE.replace("4.1.4", "5.0.11")));
    folder.write("all/old/profile.yaml", named("old", SITE));
    folder.write(
        "all/vendor/profile.yaml",
        "version: 1\nmatch: {cpu: 'AMD*', mpi: Open MPI 4.1.4}\nrules: {bcast: openmpi.chain}",
    );
    folder.write("plain/any.yaml", "version: 1\ndevice: any");
    let [all, plain] = ["all", "plain"].map(|it| folder.path(it).display().to_string());
    let device = |place| load(place).profile().unwrap().device.clone();
    assert_eq!([all.clone(), format!("{all}:{plain}")].map(device), ["old", "any"]);
    let lint = collsel_profiles::lint(&all).unwrap();
    assert_eq!((lint.files, lint.count(collsel_profiles::Severity::Error)), (3, 0));
}

#[test]
fn a_plus_in_a_name_separates_nothing() {
    let folder = Folder::new();
    let [site, app] = [("c++:17/site.yaml", SITE), ("a+b.yaml", APP)]
        .map(|(name, text)| folder.write(name, text));
    let text = format!("{}+{}+", app.display(), site.display());
    assert_eq!(load(text.clone()).profiles().count(), 2);
    assert_eq!(Places::parse(text.as_ref()).absolute().unwrap().to_str(), text.strip_suffix('+'));
}

#[test]
fn only_what_changes_a_choice_is_a_change() {
    let parse = |text: &str| Profile::parse(text, "").unwrap();
    let respelt = SITE.replace("speedup: 2}", "speedup: 3}, {from: 1M, algorithm: Chain}");
    assert_eq!(changes(&parse(SITE), &parse(&respelt)), []);
    let found = changes(
        &parse(SITE),
        &parse(&SITE.replace("from: 4k", "from: 8k").replace("us: 7", "us: 8")),
    );
    let (from, below) = ("4k".parse().unwrap(), "8k".parse().ok());
    let subjects = [
        Subject::Parameter("spin_us"),
        Subject::Rule { collective: Collective::Bcast, from, below },
    ];
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.subject.clone())), subjects);
    assert_eq!(
        (found[1].before.as_deref(), found[1].after.as_deref()),
        (Some("chain"), Some("smp"))
    );
}
