use std::fs;
use std::time::Duration;

use collsel_algorithms::Algorithm;
use collsel_algorithms::Collective::{self, Bcast, Reduce};
use collsel_profiles::DeviceClass;
use collsel_search::Winner;

use super::*;
use crate::{Candidate, Cell, TimedCandidate};

fn open(path: &Path, cpu: &str) -> Result<Folder> {
    let (network, mpi) = ("eth0".into(), "Open MPI 4.1.4".into());
    let device = Device { cpu: cpu.into(), network, mpi, class: DeviceClass::Tcp };
    Folder::open(path, &device, "2026-01-01T00:00:00Z".into())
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
        from_bytes: if from_bytes == 8 || collective.has_private_counts() { 0 } else { from_bytes },
        algorithm: match str::contains(name, '.') {
            true => Candidate::Vendor(collective, name.parse().unwrap()),
            false => Algorithm::parse(collective, name).unwrap().into(),
        },
        speedup: None,
        crossover_bytes: None,
    };
    let winners = winners.iter().map(winner).collect();
    let end_bytes = Some(2 * max_bytes).filter(|_| !collective.has_private_counts());
    let findings = [Finding {
        collective,
        end_bytes,
        is_open_ended: max_bytes >= 1 << 20,
        stand_in: None,
        winners,
    }];
    let mut folder = open(path, "Some CPU").unwrap();
    folder.save(&[(shape.parse().unwrap(), findings.into())].into(), Measured::default()).unwrap();
    Profile::load(folder.profile_path()).unwrap()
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
    assert_eq!(rules(large, Reduce), "0 inherit, 64 binomial, 1KiB inherit");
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
    let (path, file) = (folder.path(), folder.path().join(Profile::FILE_NAME));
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
    assert!(refusal(path, "Some CPU").contains(Profile::FILE_NAME));
}

#[test]
fn a_file_of_another_kind_under_one_of_the_folders_names_is_spared() {
    for name in [Profile::FILE_NAME, MEASUREMENTS, RUNNING, INCIDENTS] {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join(name);
        fs::write(&file, "my notes").unwrap();
        let error = open(folder.path(), "Some CPU").err().unwrap();
        assert!(error.is_bad_input() && error.to_string().contains(name), "{error}");
        assert_eq!(fs::read_to_string(&file).unwrap(), "my notes");
        fs::write(&file, "").unwrap();
        save(folder.path(), "4x2", Bcast, &[(8, "binomial")], 8 << 20);
    }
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
fn a_profile_with_both_kinds_of_rule_is_for_what_its_run_was_for() {
    for (command, is_for_export) in [("collsel tune", false), ("collsel tune --for-export", true)] {
        let folder = tempfile::tempdir().unwrap();
        save(folder.path(), "4x2", Bcast, &[(8, "binomial"), (64, "openmpi.chain")], 512);
        let mut opened = open(folder.path(), "Some CPU").unwrap();
        opened.profile.measured.command = Some(command.into());
        assert!(opened.keep_apart(is_for_export).is_ok(), "{command}");
        assert!(opened.keep_apart(!is_for_export).is_err(), "{command}");
    }
}

#[test]
fn a_library_that_cannot_switch_gets_one_rule_whatever_sizes_were_measured() {
    let (folder, gatherv) = (tempfile::tempdir().unwrap(), Collective::Gatherv);
    let profile = save(folder.path(), "4x2", gatherv, &[(64, "linear")], 512);
    assert_eq!(rules(&profile.layouts[0], gatherv), "0 linear");
}

#[test]
fn the_parameters_of_a_run_are_recorded_over_the_layouts_own() {
    let folder = tempfile::tempdir().unwrap();
    save(folder.path(), "4x2", Bcast, &[(8, "smp"), (65536, "binomial")], 8 << 20);
    let mut settings = Settings::default();
    settings.set("reproducible", "true").unwrap();
    settings.set("max_smp_bcast_bytes", "1k").unwrap();
    let mut opened = open(folder.path(), "Some CPU").unwrap();
    opened.record(&settings);
    let profile = opened.save(&BTreeMap::new(), Measured::default()).unwrap();
    assert_eq!(profile.parameters, settings);
    assert_eq!(profile.layouts[0].parameters.get("max_smp_bcast_bytes"), Some("1KiB"));
}

#[test]
fn the_profile_that_a_run_replaces_is_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let before = save(folder.path(), "4x2", Bcast, &[(8, "binomial")], 8 << 20);
    save(folder.path(), "4x2", Bcast, &[(8, "chain")], 8 << 20);
    let copy = folder.path().join("profile.yaml.before-2026-01-01T000000Z");
    assert_eq!(Profile::load(copy).unwrap(), before);
}

const CELL: Cell = Cell { collective: Bcast, bytes: 8 };

/// Resumes the folder's run, makes a visit to two algorithms, and dies while `victim` runs.
fn launch_and_die(path: &Path, cpu: &str, victim: &str) -> Result<Earlier> {
    let mut folder = open(path, cpu)?;
    let timeout = Timeout { limit: Duration::MAX, give_up: |_| unreachable!() };
    let (watch, earlier) = folder.start(true, timeout)?;
    let forced = |name| TimedCandidate::Forced(Algorithm::parse(Bcast, name).unwrap());
    let visit = Visit::new(CELL, vec![TimedCandidate::Native, forced("binomial")]);
    let samples = Samples { times_us: vec![vec![2.0], vec![1.0]], ..Samples::default() };
    let shape = "4x2".parse().unwrap();
    folder.add(shape, Stage::Racing, &visit, &samples)?;
    std::mem::forget(watch.begin(shape, CELL, &forced(victim)));
    std::mem::forget(watch);
    Ok(earlier)
}

#[test]
fn a_resumed_run_blames_an_untimed_candidate_at_once_and_others_the_second_time() {
    let folder = tempfile::tempdir().unwrap();
    let culprits_before = |victim| {
        let earlier = launch_and_die(folder.path(), "Some CPU", victim).unwrap();
        earlier.culprits.iter().map(|it| it.algorithm.to_string()).collect::<Vec<_>>().join(" ")
    };
    let seen = ["chain", "binomial", "binomial", "linear"].map(culprits_before);
    assert_eq!(seen, ["", "chain", "chain", "chain binomial"]);
}

#[test]
fn a_run_that_dies_between_candidates_of_any_lengths_leaves_a_usable_folder() {
    let folder = tempfile::tempdir().unwrap();
    let timeout = Timeout { limit: Duration::MAX, give_up: |_| unreachable!() };
    let (watch, _) = open(folder.path(), "Some CPU").unwrap().start(false, timeout).unwrap();
    for bytes in [1 << 30, 1 << 20, 1 << 10, 8] {
        drop(watch.begin("4x2".parse().unwrap(), Cell { bytes, ..CELL }, &TimedCandidate::Native));
        assert_eq!(open(folder.path(), "Some CPU").err().map(|it| it.to_string()), None);
    }
}

#[test]
fn a_resumed_run_survives_any_torn_line_and_refuses_another_device() {
    let folder = tempfile::tempdir().unwrap();
    let (path, file) = (folder.path(), folder.path().join(MEASUREMENTS));
    (0..2).for_each(|_| drop(launch_and_die(path, "Some CPU", "chain").unwrap()));
    let whole = fs::read_to_string(&file).unwrap();
    for torn_bytes in 0..=whole.lines().last().unwrap().len() {
        fs::write(&file, &whole[..whole.len() - torn_bytes]).unwrap();
        let earlier = launch_and_die(path, "Some CPU", "chain").unwrap();
        let samples = earlier
            .visits
            .values()
            .flatten()
            .flat_map(|visit| visit.series.iter().flat_map(|it| it.1.clone()));
        assert_eq!(
            samples.count(),
            if torn_bytes <= "fresh\n".len() { 4 } else { 3 },
            "{torn_bytes}"
        );
        assert_eq!(Records::read(std::slice::from_ref(&file)).unwrap().warnings, [""; 0]);
    }
    let error = launch_and_die(path, "Another CPU", "chain").err().unwrap();
    assert!(error.is_bad_input() && error.to_string().contains("measured on some-cpu"), "{error}");
}

#[test]
fn incidents_survive_an_editor() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join(INCIDENTS);
    let (shape, algorithm) = ("4x2".parse().unwrap(), "smp(a=1,b=2)".parse().unwrap());
    let incident =
        Incident { shape, cell: CELL, algorithm, launch: "a".into(), cause: Cause::Hung };
    incident.append_to(&file).unwrap();
    let whole = fs::read_to_string(&file).unwrap();
    let (header, row) = whole.split_once('\n').unwrap();
    let saved_on_windows = format!("\u{feff}{}", whole.replace('\n', "\r\n"));
    let moved = whole.replace("nodes,ranks_per_node", "ranks_per_node,nodes").replace("4,2", "2,4");
    let edits = [("", 0), ("\n", 0), (header, 0), (whole.trim_end(), 1), (&saved_on_windows, 1)];
    for (edited, kept) in edits.into_iter().chain([(&*moved, 1)]) {
        fs::write(&file, edited).unwrap();
        assert_eq!(Incident::read_all(&file, &mut Vec::new()).unwrap().len(), kept, "{edited:?}");
        incident.append_to(&file).unwrap();
        assert_eq!(
            Incident::read_all(&file, &mut Vec::new()).unwrap(),
            vec![incident.clone(); kept + 1]
        );
    }
    fs::write(&file, row).unwrap();
    assert!(
        Incident::read_all(&file, &mut Vec::new())
            .unwrap_err()
            .to_string()
            .contains("no column collective")
    );
}

#[test]
fn a_torn_incident_costs_only_itself() {
    let folder = tempfile::tempdir().unwrap();
    let (file, launch) = (folder.path().join(INCIDENTS), "2026-01-01T00:00:00Z+1".into());
    let (shape, algorithm) = ("4x2".parse().unwrap(), "smp(a=1,b=2)".parse().unwrap());
    let incident = Incident { shape, cell: CELL, algorithm, launch, cause: Cause::Hung };
    incident.append_to(&file).unwrap();
    let whole = fs::read_to_string(&file).unwrap();
    let row = whole.lines().last().unwrap();
    let other = row.replace("+1", "+2");
    for torn in (1..row.len()).map(|length| &row[..length]) {
        for (rest, kept) in [(String::new(), 1), (format!("{row}\n"), 1), (format!("\n{other}"), 2)]
        {
            fs::write(&file, format!("{whole}{torn}{rest}")).unwrap();
            let mut warnings = Vec::new();
            assert_eq!(Incident::read_all(&file, &mut warnings).unwrap().len(), kept);
            assert!(warnings.len() == 1 && warnings[0].contains("csv:3: "), "{warnings:?}");
        }
        fs::write(&file, format!("{whole}{torn}")).unwrap();
        incident.append_to(&file).unwrap();
        assert_eq!(Incident::read_all(&file, &mut Vec::new()).unwrap(), vec![incident.clone(); 2]);
    }
}

#[test]
fn parameters_that_were_chosen_on_one_layout_serve_no_other() {
    let (folder, mut settings) = (tempfile::tempdir().unwrap(), Settings::default());
    settings.set("packet_bytes", "16k").unwrap();
    let mut opened = open(folder.path(), "Some CPU").unwrap();
    opened.record_for("1x8".parse().unwrap(), &settings);
    assert_eq!(
        ["1x8", "1x2"].map(|it| opened.settings(it.parse().unwrap())),
        [settings, Settings::default()]
    );
    assert_eq!(
        opened.save(&BTreeMap::new(), Measured::default()).unwrap().parameters,
        Settings::default()
    );
}

#[test]
fn controls_habits_and_disturbed_visits_read_back_and_an_old_file_keeps_its_columns() {
    let first_version = "collective,nodes,ranks_per_node,bytes,algorithm,time_us,device,launch,visit,stage,hop_ns\n";
    for (header, habit) in [("", crate::Habit::Cold), (first_version, crate::Habit::Fresh)] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join(MEASUREMENTS), header).unwrap();
        let mut opened = open(folder.path(), "Some CPU").unwrap();
        let visit =
            Visit::new(CELL, vec![TimedCandidate::Native, TimedCandidate::Tuned]).with_control(1);
        for twin_us in [20.0, 2.5] {
            let samples = Samples {
                times_us: vec![vec![2.0], vec![twin_us], vec![1.0]],
                ..Samples::default()
            };
            let visit = Visit { habit: crate::Habit::Cold, ..visit.clone() };
            opened.add("4x2".parse().unwrap(), Stage::Confirming, &visit, &samples).unwrap();
        }
        let visits = Vec::from_iter(opened.records().unwrap().unwrap().visits());
        let [visit] = &visits[..] else { panic!("{visits:?}") };
        assert_eq!(
            (visit.stage, visit.habit, &visit.control_us[..]),
            (Some(Stage::Confirming), habit, &[2.5][..])
        );
        assert_eq!(visit.series, [(0, vec![2.0]), (1, vec![1.0])]);
    }
}

#[test]
fn two_runs_never_share_a_folder() {
    let folder = tempfile::tempdir().unwrap();
    let _first = open(folder.path(), "Some CPU").unwrap();
    assert!(open(folder.path(), "Some CPU").err().unwrap().to_string().contains("another run"));
}
