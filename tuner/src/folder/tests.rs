use std::fs;

use collsel_algorithms::Algorithm;
use collsel_algorithms::Collective::{self, Bcast, Reduce};
use collsel_profiles::DeviceClass;

use super::*;
use crate::{Candidate, Winner};

fn open(path: &Path, cpu: &str) -> Result<Folder> {
    let (network, mpi) = ("eth0".into(), "Open MPI 4.1.4".into());
    let device = Device { cpu: cpu.into(), network, mpi, class: DeviceClass::Tcp };
    Folder::open(path, &device, "4x2".parse().unwrap(), "launch")
}

/// Saves one collective's winners, measured up to `max_bytes`, and reads the profile back.
fn save(
    path: &Path,
    shape: &str,
    collective: Collective,
    winners: &[(usize, &str)],
    max_bytes: usize,
) -> Profile {
    let winner = |&(from_bytes, name)| Winner {
        from_bytes,
        algorithm: match str::contains(name, '.') {
            true => Candidate::Vendor(collective, name.parse().unwrap()),
            false => Algorithm::parse(collective, name).unwrap().into(),
        },
        speedup: None,
    };
    let (baseline, winners) = (Candidate::native(collective), winners.iter().map(winner).collect());
    let has_one_rule = collective.has_private_counts();
    let findings = [Finding { collective, max_bytes, has_one_rule, baseline, winners }];
    let folder = open(path, "Some CPU").unwrap();
    Profile::load(folder.save(shape.parse().unwrap(), &findings, Measured::default()).unwrap())
        .unwrap()
}

fn rules(layout: &LayoutRules, collective: Collective) -> String {
    let rules = layout.rules[&collective].iter().map(|r| format!("{} {}", r.from, r.algorithm));
    rules.collect::<Vec<_>>().join(", ")
}

#[test]
fn a_run_keeps_other_collectives_layouts_and_sizes() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path();
    save(path, "4x2", Bcast, &[(8, "binomial"), (1 << 20, "scatter_ring")], 8 << 20);
    save(path, "4x2", Reduce, &[(64, "binomial")], 512);
    save(path, "1x2", Bcast, &[(8, "native")], 8 << 20);
    let profile = save(path, "4x2", Bcast, &[(1024, "native")], 4096);
    let [small, large] = &profile.layouts[..] else { panic!("{profile:?}") };
    assert_eq!(rules(small, Bcast), "0 native");
    assert_eq!(rules(large, Reduce), "0 native, 64 binomial, 1KiB native");
    assert_eq!(rules(large, Bcast), "0 binomial, 1KiB native, 8KiB binomial, 1MiB scatter_ring");
    assert_eq!(profile.matches.cpu.as_deref(), Some("Some CPU"));
    assert_eq!(fs::read_to_string(path.join(MEASUREMENTS)).unwrap().lines().count(), 1);
}

#[test]
fn smp_is_capped_where_it_wins_at_first_and_never_again() {
    let folder = tempfile::tempdir().unwrap();
    let cap = |winners: &[(usize, &str)]| {
        let profile = save(folder.path(), "4x2", Bcast, winners, 8 << 20);
        profile.layouts[0].parameters.get("max_smp_bcast_bytes").map(str::to_owned)
    };
    assert_eq!(cap(&[(8, "smp"), (65536, "binomial")]).as_deref(), Some("64KiB"));
    assert_eq!(cap(&[(8, "smp"), (512, "binomial"), (65536, "smp")]), None);
    assert_eq!(cap(&[(8, "binomial"), (512, "smp"), (65536, "binomial")]), None);
    assert_eq!(cap(&[(8, "smp")]), None);
}

#[test]
fn an_unusable_folder_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (path, file) = (folder.path(), folder.path().join(PROFILE));
    let refusal = |path: &Path, cpu| {
        let before = fs::read(&file).unwrap();
        let error = open(path, cpu).err().unwrap();
        assert!(error.is_bad_input() && fs::read(&file).unwrap() == before);
        error.to_string()
    };
    save(path, "4x2", Bcast, &[(8, "binomial")], 8 << 20);
    assert!(refusal(path, "Another CPU").contains("Another CPU"));
    assert!(refusal(&file, "Some CPU").contains("cannot write into this folder"));
    fs::write(path.join(MEASUREMENTS), "name,age\n").unwrap();
    assert!(refusal(path, "Some CPU").contains("other columns"));
    fs::write(&file, "layouts: [").unwrap();
    assert!(refusal(path, "Some CPU").contains(PROFILE));
}

#[test]
fn rules_for_export_and_for_the_runtime_never_share_a_profile() {
    for (name, is_for_export) in [("binomial", false), ("native", false), ("openmpi.chain", true)] {
        let folder = tempfile::tempdir().unwrap();
        save(folder.path(), "4x2", Bcast, &[(64, name)], 512);
        let opened = open(folder.path(), "Some CPU").unwrap();
        assert!(opened.keep_apart(is_for_export).is_ok(), "{name}");
        assert!(opened.keep_apart(!is_for_export).unwrap_err().is_bad_input(), "{name}");
    }
}

#[test]
fn private_counts_get_one_rule_whatever_sizes_were_measured() {
    let (folder, gatherv) = (tempfile::tempdir().unwrap(), Collective::Gatherv);
    let profile = save(folder.path(), "4x2", gatherv, &[(64, "linear")], 512);
    assert_eq!(rules(&profile.layouts[0], gatherv), "0 linear");
}

#[test]
fn the_parameters_of_a_run_are_recorded_over_the_layouts_own() {
    let (folder, shape) = (tempfile::tempdir().unwrap(), "4x2".parse().unwrap());
    save(folder.path(), "4x2", Bcast, &[(8, "smp"), (65536, "binomial")], 8 << 20);
    let mut settings = Settings::default();
    settings.set("reproducible", "true").unwrap();
    settings.set("max_smp_bcast_bytes", "1k").unwrap();
    let mut opened = open(folder.path(), "Some CPU").unwrap();
    opened.record(shape, &settings);
    let profile = Profile::load(opened.save(shape, &[], Measured::default()).unwrap()).unwrap();
    assert_eq!(profile.parameters, settings);
    assert_eq!(profile.layouts[0].parameters.get("max_smp_bcast_bytes"), Some("1KiB"));
}
