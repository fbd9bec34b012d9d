//! The search against machines whose best choices are known.

use collsel_algorithms::{Algorithm, Bytes, CopyMode, Name};
use collsel_profiles::vendor::{Assumption, Library, Version};
use collsel_profiles::{DeviceClass, Parameters};

use super::fake::{Fake, Truth};
use super::*;
use crate::Sizes;
use crate::vendor::VendorCourse;

const BCAST: Collective = Collective::Bcast;

fn course(layout: &str, shared_memory: bool) -> OwnCourse {
    let (layout, parameters) = (layout.parse().unwrap(), Parameters::default());
    OwnCourse {
        layout,
        parameters,
        class: DeviceClass::Tcp,
        shared_memory,
        single_copy: shared_memory,
    }
}

/// Tunes bcast on the standard grid; also returns the seconds that it took.
fn tune(course: &dyn Course, seed: u64, budget_s: f64, truth: Truth<'_>) -> (Outcome, f64) {
    let mut timer = Fake::new(seed, truth);
    let (grids, budget) = ([Sizes::default().cells(BCAST)], Duration::from_secs_f64(budget_s));
    let outcome = search(&mut timer, course, &grids, budget, &mut |_, _, _| Ok(())).unwrap();
    (outcome, timer.elapsed().as_secs_f64())
}

fn rules(outcome: &Outcome) -> Vec<String> {
    let rule = |winner: &Winner| format!("{} {}", Bytes(winner.from_bytes), winner.algorithm);
    outcome.findings[0].winners.iter().map(rule).collect()
}

/// A machine on which native takes 1 us plus 1 us for each 10 KB, and `factor` gives the others.
fn machine(
    factor: impl Fn(&str, usize, Proximity) -> Option<f64>,
) -> impl Fn(&Algorithm, usize, Proximity) -> Option<f64> {
    move |algorithm, bytes, state| {
        Some((1.0 + bytes as f64 / 1e4) * factor(&algorithm.to_string(), bytes, state)?)
    }
}

#[test]
fn finds_the_crossovers_and_their_gains_and_finishes_early() {
    let truth = machine(|name, bytes, _| match (name, bytes) {
        ("native", _) => Some(1.0),
        ("binomial", ..3000) => Some(0.5),
        ("scatter_ring", 90_000..) => Some(0.25),
        _ => Some(1.4),
    });
    for seed in 0..3 {
        let (outcome, seconds) = tune(&course("4x2", false), seed, 45.0, &truth);
        assert_eq!(rules(&outcome), ["8 binomial", "3KiB native", "96KiB scatter_ring"]);
        let gains: Vec<_> = outcome.findings[0].winners.iter().map(|w| w.speedup).collect();
        assert!((gains[0].unwrap() - 2.0).abs() < 0.1 && (gains[2].unwrap() - 4.0).abs() < 0.2);
        assert_eq!(gains[1], None);
        assert!(seconds < 30.0, "{seconds} s");
    }
}

#[test]
fn noise_alone_makes_no_rule() {
    let course = course("4x2", false);
    for seed in 0..3 {
        let (all_equal, _) = tune(&course, seed, 45.0, &machine(|_, _, _| Some(1.0)));
        assert_eq!(rules(&all_equal), ["8 native"]);
        let truth = machine(|name, _, _| Some(if name == "native" { 2.0 } else { 1.0 }));
        let (all_better, _) = tune(&course, seed, 45.0, &truth);
        assert!(rules(&all_better).len() <= 2, "{:?}", rules(&all_better));
    }
}

#[test]
fn a_choice_holds_up_on_far_cores() {
    let truth = machine(|name, _, state| match (name, state) {
        ("native", _) => Some(1.0),
        ("binomial", Proximity::Near) => Some(0.3),
        ("scatter_ring", _) => Some(0.8),
        _ => Some(1.3),
    });
    assert_eq!(rules(&tune(&course("4x2", false), 1, 45.0, &truth).0), ["8 scatter_ring"]);
}

#[test]
fn a_gain_that_fresh_samples_do_not_show_makes_no_rule() {
    let confirming = std::cell::Cell::new(false);
    let truth = machine(|name, _, _| match name {
        "native" => Some(1.0),
        _ => Some(if confirming.get() { 1.05 } else { 0.5 }),
    });
    let (course, grids) = (course("4x2", false), [Sizes::default().cells(BCAST)]);
    let budget = Duration::from_secs(45);
    let outcome = search(&mut Fake::new(1, &truth), &course, &grids, budget, &mut |stage, _, _| {
        confirming.set(stage == Stage::Confirming);
        Ok(())
    });
    assert_eq!(rules(&outcome.unwrap()), ["8 native"]);
}

#[test]
fn transport_settings_are_raced() {
    let truth = |algorithm: &Algorithm, bytes: usize, _| {
        let split = algorithm.transport().copy == Some(CopyMode::Split) && bytes >= 1 << 18;
        Some(if algorithm.is_native() {
            10.0
        } else if split {
            5.0
        } else {
            13.0
        })
    };
    let (outcome, _) = tune(&course("1x2", true), 1, 45.0, &truth);
    let [_, large] = &outcome.findings[0].winners[..] else { panic!("{:?}", rules(&outcome)) };
    assert_eq!(
        (large.from_bytes, large.algorithm.own().unwrap().transport().copy),
        (1 << 18, Some(CopyMode::Split))
    );
}

#[test]
fn what_is_wrong_at_one_size_is_never_chosen() {
    for (culprit, expected) in [("native", "8 binomial"), ("binomial", "8 native")] {
        let culprit_wrong = machine(|name, bytes, _| match name {
            _ if name == culprit => (bytes != 32 << 10).then_some(0.1),
            "native" | "binomial" => Some(0.5),
            _ => Some(1.0),
        });
        let course = course("4x2", false);
        let (outcome, _) = tune(&course, 1, 45.0, &culprit_wrong);
        assert_eq!(rules(&outcome), [expected]);
        let wrong: Vec<_> = outcome.wrong.iter().map(|(cell, a)| format!("{cell} {a}")).collect();
        assert_eq!(wrong, [format!("bcast 32KiB {culprit}")]);
    }
}

#[test]
fn any_budget_is_kept_and_gives_rules() {
    // A gigabit network: the largest calls take a tenth of a second and more.
    let truth = |algorithm: &Algorithm, bytes: usize, _| {
        Some((200.0 + bytes as f64 / 100.0) * if algorithm.is_native() { 4.0 } else { 1.0 })
    };
    for budget_s in [0.1, 1.0, 5.0, 20.0] {
        let (outcome, seconds) = tune(&course("4x2", true), 2, budget_s, &truth);
        assert!(seconds <= 1.1 * budget_s, "{seconds} s of {budget_s} s");
        assert!(!outcome.findings[0].winners[0].algorithm.is_native());
        assert_eq!(outcome.unmeasured.is_empty(), budget_s >= 5.0, "{budget_s} s");
    }
}

#[test]
fn identical_schedules_are_raced_once() {
    let entrants = |layout, bytes, names: &[&str]| {
        let waiting = names.iter().map(|name| (Algorithm::parse(BCAST, name).unwrap().into(), 0.0));
        let cell = Cell { collective: BCAST, bytes };
        let mut race = Race::new(cell, Candidate::native(BCAST), waiting.collect());
        race.newcomers(usize::MAX, &[], &course(layout, true)).len()
    };
    assert_eq!(entrants("1x2", 8, &["binomial", "linear"]), 1);
    assert_eq!(entrants("1x4", 8, &["binomial", "linear"]), 2);
    assert_eq!(entrants("1x2", 2048, &["binomial", "binomial(fragment=2KiB)"]), 1);
    assert_eq!(entrants("1x2", 4096, &["binomial", "binomial(fragment=2KiB)"]), 2);
}

#[test]
fn private_counts_get_the_one_algorithm_that_is_best_overall_and_never_native() {
    let (course, collective) = (course("2x2", false), Collective::Alltoallv);
    let mut rivals = course.algorithms(Cell { collective, bytes: 8 });
    rivals.retain(|rival| *rival != Algorithm::fallback(collective));
    let (Some(sprinter), Some(steady)) = (rivals.first(), rivals.iter().rfind(|a| a.relays()))
    else {
        panic!("{rivals:?}")
    };
    assert_ne!(sprinter, steady);
    let truth = |algorithm: &Algorithm, bytes, _| match bytes {
        _ if algorithm.is_native() => Some(1.0),
        ..1000 if algorithm == sprinter => Some(1.5),
        _ if algorithm == sprinter => Some(20.0),
        _ => Some(if algorithm == steady { 2.0 } else { 4.0 }),
    };
    let (grids, budget) = ([Sizes::default().cells(collective)], Duration::from_secs(45));
    let outcome = search(&mut Fake::new(1, &truth), &course, &grids, budget, &mut |_, _, _| Ok(()));
    let [winner] = &outcome.unwrap().findings[0].winners[..] else { panic!("several rules") };
    assert_eq!(winner.algorithm.own(), Some(steady));
    assert!((winner.speedup.unwrap() - 0.5).abs() < 0.05, "{winner:?}");
}

#[test]
fn the_default_budget_covers_every_collective_and_size_on_two_ranks() {
    // 8 MiB takes collsel 8 ms, with the work round the call, and twice that with two counts.
    let truth = |algorithm: &Algorithm, bytes: usize, _| {
        let calls = if algorithm.collective().varies() { 2.0 } else { 1.0 };
        Some(calls * (1.0 + bytes as f64 / 1e3) * if algorithm.is_native() { 2.0 } else { 1.0 })
    };
    let (mut timer, budget) = (Fake::new(1, &truth), Duration::from_secs(45));
    let grids = Collective::ALL.map(|collective| Sizes::default().cells(collective));
    let outcome =
        search(&mut timer, &course("1x2", true), &grids, budget, &mut |_, _, _| Ok(())).unwrap();
    assert!(timer.elapsed() <= budget && outcome.unmeasured.is_empty());
    assert_eq!(outcome.findings.len(), Collective::ALL.len());
    for winner in outcome.findings.iter().flat_map(|finding| &finding.winners) {
        assert!(!winner.algorithm.is_native() && winner.speedup.is_some(), "{winner:?}");
    }
}

#[test]
fn a_library_algorithm_is_timed_only_where_it_runs_as_named() {
    let (library, version) = (Library::OpenMpi, Version::new(4, 1));
    let (shape, assumed) = ("4x4".parse().unwrap(), vec![Assumption::SameDatatypes]);
    let course = VendorCourse { library, version, shape, assumed };
    // Below an element for each rank, Open MPI would run another under this name.
    let ring = "openmpi.scatter_allgather_ring";
    let truth = |name: &Name, bytes, _| match name.head() {
        "native" => Some(1.0),
        head if head == ring => {
            assert!(bytes >= 16 * 8, "timed at {bytes} bytes");
            Some(0.2)
        }
        _ => Some(1.3),
    };
    let (grids, budget) = ([Sizes::default().cells(BCAST)], Duration::from_secs(45));
    let mut timer = Fake::by_name(1, truth);
    let outcome = search(&mut timer, &course, &grids, budget, &mut |_, _, _| Ok(())).unwrap();
    assert_eq!(rules(&outcome), ["8 native".to_owned(), format!("128 {ring}")]);
}

#[test]
fn a_reproducible_run_races_only_what_is_reproducible() {
    let (mut course, collective) = (course("3x2", false), Collective::Allreduce);
    let (cell, ring) = (Cell { collective, bytes: 1 << 20 }, Algorithm::parse(collective, "ring"));
    let ring = ring.unwrap();
    assert!(course.algorithms(cell).contains(&ring) && course.baseline(collective).is_native());
    course.parameters.reproducible = true;
    assert!(!course.algorithms(cell).contains(&ring) && !course.baseline(collective).is_native());
}
