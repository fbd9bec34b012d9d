//! Which profile loads on which device.

use std::path::Path;

use collsel_profiles::{Device, Match, Overrides, Profile};

use crate::{Folder, assemble, milan};

fn add(folder: &Folder, file: &str, patterns: &str) {
    let device = Path::new(file).file_stem().unwrap().display();
    folder.write(file, format!("version: 1\ndevice: {device}\nmatch: {{{patterns}}}\n"));
}

/// The device of the profile that loads and any warnings, or the error.
fn search(folder: &Folder, places: &[&str]) -> String {
    let path = std::env::join_paths(places.iter().map(|place| folder.path(place))).unwrap();
    folder.shorten(
        match assemble(&Overrides::default(), &[("COLLSEL_PROFILE", path.to_str().unwrap())]) {
            Ok(stack) => {
                let device = stack.profile().map_or("none", |profile| &profile.device);
                format!(
                    "{device}{}",
                    stack.warnings().iter().map(|w| format!(" ! {w}")).collect::<String>()
                )
            }
            Err(error) => error.to_string(),
        },
    )
}

#[test]
fn the_most_specific_profile_of_a_folder_loads() {
    let folder = Folder::new();
    add(&folder, "site/intel.yaml", "cpu: Intel*, network: mlx5_0, mpi: Open MPI 4.1.4");
    folder.write("site/measurements.csv", "collective,nodes\n");
    folder.write("site/._intel.yaml", [0, 5, 22, 7]);
    assert!(
        search(&folder, &["site"]).starts_with("none ! no profile in site matches this device")
    );
    let ladder = [
        ("any", "cpu: '*'"),
        ("amd", "cpu: amd*"),
        ("epyc", "cpu: AMD EPYC 77?3*"),
        ("exact", "network: mlx5_0"),
        ("two", "cpu: A*, mpi: O*"),
    ];
    for (device, patterns) in ladder {
        add(&folder, &format!("site/{device}.yml"), patterns);
        assert_eq!(search(&folder, &["site"]), device);
    }
    add(&folder, "site/twin.yaml", "cpu: A*, network: m*");
    let message = search(&folder, &["site"]);
    assert!(
        message
            .starts_with("site/two.yml: matches a device just as specifically as site/twin.yaml")
    );
}

#[test]
fn the_first_folder_with_a_match_wins() {
    let folder = Folder::new();
    add(&folder, "other/intel.yaml", "cpu: Intel*");
    add(&folder, "mine/loose.yaml", "");
    add(&folder, "site/tight.yaml", "cpu: AMD*");
    assert_eq!(search(&folder, &["other", "mine", "site"]), "loose");
    assert!(search(&folder, &["typo", "site"]).starts_with("typo: cannot read the profile"));
    assert!(search(&folder, &["typo.yaml"]).starts_with("typo.yaml: cannot read the profile"));

    add(&folder, "at-12:30/run.yaml", "");
    let stack = assemble(&Overrides::default().profile(folder.path("at-12:30")), &[]).unwrap();
    assert_eq!(stack.profile().unwrap().device, "run");
}

#[test]
fn a_named_profile_loads_whatever_it_matches() {
    let folder = Folder::new();
    add(&folder, "site/old.yaml", "mpi: MPICH*");
    assert!(search(&folder, &["site/old.yaml"]).starts_with("old ! "));
    let named =
        |name| assemble(&Overrides::default().profile(folder.path("site")).device(name), &[]);
    assert_eq!(named("OLD").unwrap().profile().unwrap().device, "old");
    assert_eq!(
        named("olde").unwrap_err().message(),
        "unknown device \"olde\"; did you mean \"old\"?"
    );
}

#[test]
fn a_profile_from_before_an_upgrade_gives_one_warning_with_the_remedy() {
    const OLD: &str = r#"mpi "Open MPI 4.1.2" (here it is "Open MPI 4.1.4")"#;
    let folder = Folder::new();
    let outcome = |patterns: &str, record: &str, place: &str| {
        let text = format!("version: 1\ndevice: d\nmatch: {{{patterns}}}\nmeasured: {{{record}}}");
        folder.write("site/d.yaml", text);
        search(&folder, &[place])
    };
    let remedy = |key| {
        format!(
            "run `collsel bench --check --profile FILE` and, if it passes, update `{key}` in that \
             file, or run `collsel tune` into a new folder"
        )
    };
    let (old, loose) = ("mpi: Open MPI 4.1.2", "cpu: AMD*, mpi: Open MPI 4.*");
    assert_eq!(
        outcome(old, old, "site/d.yaml"),
        format!("d ! site/d.yaml: loaded, although it is for {OLD}; {}", remedy("match"))
    );
    assert_eq!(
        outcome(old, old, "site"),
        format!(
            "none ! no profile in site matches this device [site/d.yaml: it is for {OLD}], so the \
             shipped defaults apply; {}",
            remedy("match")
        )
    );
    for place in ["site", "site/d.yaml"] {
        let start = "d ! site/d.yaml: loaded, although it was measured with";
        let cpu = r#"cpu "AMD EPYC 7742" (here it is "AMD EPYC 7763 64-Core Processor")"#;
        for (record, difference) in [
            (old, OLD),
            ("cpu: AMD EPYC 7742, mpi: Open MPI 4.1.4", cpu),
            ("cpu: AMD EPYC 7742, mpi: Open MPI 4.1.2", &format!("{cpu} and {OLD}")),
        ] {
            let warning = format!("{start} {difference}; {}", remedy("measured"));
            assert_eq!(outcome(loose, record, place), warning);
        }
        assert_eq!(outcome(loose, "mpi: open mpi 4.1.4, date: 2020-01-01", place), "d");
    }
}

#[test]
fn a_tuned_profile_matches_its_own_device() {
    for odd in ["Xeon(R) [engineering sample", "CPU {a,b} \\ *?", "A + B", "[a-z]", ""] {
        let device = Device { cpu: odd.into(), mpi: odd.into(), ..milan() };
        let tuned = Profile { matches: Match::exactly(&device), ..Profile::default() };
        let matches = Profile::parse(&tuned.to_yaml(), "").unwrap().matches;
        assert!(
            matches.mismatch(&device).is_none() && matches.mismatch(&milan()).is_some(),
            "{odd}"
        );
    }
}

#[test]
fn mixed_cpus_need_a_profile_for_every_model() {
    let mixed = Device { cpu: "AMD EPYC 7763 + Intel Xeon 8380".into(), ..milan() };
    let cases = [
        ("AMD EPYC 7763 + Intel Xeon 8380", true),
        ("AMD* + Intel*", true),
        ("* * ????", true),
        ("*", true),
        ("AMD*", false),
        ("*Xeon*", false),
        ("AMD*8380", false),
        ("AMD* + Intel* + Arm*", false),
    ];
    for (pattern, expected) in cases {
        let matches = Match { cpu: Some(pattern.into()), ..Match::default() };
        assert_eq!(matches.mismatch(&mixed).is_none(), expected, "{pattern}");
    }
}
