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
    assert_eq!(
        search(&folder, &["site/old.yaml"]),
        "old ! site/old.yaml: loaded, although it is for mpi \"MPICH*\" (here it is \"Open MPI 4.1.4\"); \
         run `collsel tune` on this device"
    );
    let named =
        |name| assemble(&Overrides::default().profile(folder.path("site")).device(name), &[]);
    assert_eq!(named("OLD").unwrap().profile().unwrap().device, "old");
    assert_eq!(
        named("olde").unwrap_err().message(),
        "unknown device \"olde\"; did you mean \"old\"?"
    );
}

#[test]
fn a_tuned_profile_matches_its_own_device() {
    for odd in ["Xeon(R) [engineering sample", "CPU {a,b} \\ *?", "A + B", "[a-z]", ""] {
        let device = Device { cpu: odd.into(), mpi: odd.into(), ..milan() };
        let tuned = Profile { matches: Match::exactly(&device), ..Profile::default() };
        let matches = Profile::parse(&tuned.to_yaml(), "").unwrap().matches;
        assert!(matches.accepts(&device) && !matches.accepts(&milan()), "{odd}");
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
        assert_eq!(matches.accepts(&mixed), expected, "{pattern}");
    }
}
