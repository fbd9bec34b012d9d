//! The search against machines whose best choices are known.

use collsel_algorithms::{Algorithm, Bytes, CopyMode, Name};
use collsel_profiles::vendor::{Assumption, Library, Version};
use collsel_profiles::{DeviceClass, Parameters};

use super::*;
use crate::fake::{Fake, Truth};
use crate::search_space::OwnSpace;
use crate::vendor::VendorSpace;
use crate::{Sizes, TimedCandidate, Winner};

const BCAST: Collective = Collective::Bcast;

pub(super) fn space(layout: &str, shared_memory: bool) -> OwnSpace {
    let mut space = OwnSpace::new(layout.parse().unwrap(), Parameters::default(), DeviceClass::Tcp);
    space.shared_memory = shared_memory;
    space
}

/// The standard grid of `collectives`.
pub(super) fn task(collectives: &[Collective], budget_s: f64) -> Task {
    let cells = collectives.iter().flat_map(|&collective| Sizes::default().cells(collective));
    Task {
        goals: cells.map(|cell| (cell, Goal::default())).collect(),
        window: Duration::ZERO..Duration::from_secs_f64(budget_s),
        ..Task::default()
    }
}

pub(super) fn run(timer: &mut Fake<'_>, space: &dyn SearchSpace, task: &Task) -> Outcome {
    search(timer, space, task, &mut |_| Ok(())).unwrap()
}

/// Tunes bcast; also returns the seconds that it took.
fn tune(space: &dyn SearchSpace, seed: u64, budget_s: f64, truth: Truth<'_>) -> (Outcome, f64) {
    let mut timer = Fake::new(seed, truth);
    let outcome = run(&mut timer, space, &task(&[BCAST], budget_s));
    (outcome, timer.elapsed().as_secs_f64())
}

/// Runs a search; also returns the visits that a later launch could go on from.
fn recorded(timer: &mut Fake<'_>, task: &Task) -> (Outcome, Vec<VisitTimes>) {
    let mut visits = Vec::new();
    let outcome = search(timer, &space("4x2", false), task, &mut |event| {
        if let Event::Visited(stage, visit, samples) = event {
            let named = |it: &TimedCandidate| Candidate::named(visit.cell.collective, &it.name());
            let (candidates, times_us) =
                (visit.candidates.iter().map(named).collect(), samples.times_us.clone());
            visits.push(VisitTimes {
                stage,
                cell: visit.cell,
                state: samples.proximity(),
                candidates,
                times_us,
            });
        }
        Ok(())
    });
    (outcome.unwrap(), visits)
}

/// Binomial is twice as fast as native below 3000 bytes, and scatter_ring four times from 90,000.
fn two_crossovers() -> impl Fn(&Algorithm, usize, Proximity) -> Option<f64> {
    machine(|name, bytes, _| match (name, bytes) {
        ("native", _) => Some(1.0),
        ("binomial", ..3000) => Some(0.5),
        ("scatter_ring", 90_000..) => Some(0.25),
        _ => Some(1.4),
    })
}

const TWO_CROSSOVERS: [&str; 3] = ["8 binomial", "3KiB native", "88KiB scatter_ring"];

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
    let truth = two_crossovers();
    for seed in 0..3 {
        let (outcome, seconds) = tune(&space("4x2", false), seed, 45.0, &truth);
        assert_eq!(rules(&outcome), TWO_CROSSOVERS);
        let intervals = outcome.findings[0].winners.iter().map(|w| w.crossover_bytes.clone());
        assert!(intervals.eq([None, Some(2816..=3072), Some(81_920..=90_112)]), "{outcome:?}");
        let gains: Vec<_> = outcome.findings[0].winners.iter().map(|w| w.speedup).collect();
        assert!((gains[0].unwrap() - 2.0).abs() < 0.1 && (gains[2].unwrap() - 4.0).abs() < 0.2);
        assert_eq!(gains[1], None);
        assert!(seconds < 30.0, "{seconds} s");
    }
}

#[test]
fn noise_alone_makes_no_rule() {
    let space = space("4x2", false);
    for seed in 0..3 {
        let (all_equal, _) = tune(&space, seed, 45.0, &machine(|_, _, _| Some(1.0)));
        assert_eq!(rules(&all_equal), ["8 native"]);
        let truth = machine(|name, _, _| Some(if name == "native" { 2.0 } else { 1.0 }));
        let (all_better, _) = tune(&space, seed, 45.0, &truth);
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
    assert_eq!(rules(&tune(&space("4x2", false), 1, 45.0, &truth).0), ["8 scatter_ring"]);
}

#[test]
fn a_gain_that_fresh_samples_do_not_show_makes_no_rule() {
    let confirming = std::cell::Cell::new(false);
    let truth = machine(|name, _, _| match name {
        "native" => Some(1.0),
        _ => Some(if confirming.get() { 1.05 } else { 0.5 }),
    });
    let (space, task) = (space("4x2", false), task(&[BCAST], 45.0));
    let outcome = search(&mut Fake::new(1, &truth), &space, &task, &mut |event| {
        if let Event::Visited(stage, ..) = event {
            confirming.set(stage == Stage::Confirming);
        }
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
    let (outcome, _) = tune(&space("1x2", true), 1, 45.0, &truth);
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
        let space = space("4x2", false);
        let (outcome, _) = tune(&space, 1, 45.0, &culprit_wrong);
        assert_eq!(rules(&outcome), [expected]);
    }
}

#[test]
fn any_budget_is_kept_and_gives_rules() {
    // A gigabit network: the largest calls take a tenth of a second and more.
    let truth = |algorithm: &Algorithm, bytes: usize, _| {
        Some((200.0 + bytes as f64 / 100.0) * if algorithm.is_native() { 4.0 } else { 1.0 })
    };
    for budget_s in [0.1, 1.0, 5.0, 20.0] {
        let (outcome, seconds) = tune(&space("4x2", true), 2, budget_s, &truth);
        assert!(seconds <= 1.1 * budget_s, "{seconds} s of {budget_s} s");
        assert!(!outcome.findings[0].winners[0].algorithm.is_native());
        assert_eq!(outcome.unmeasured.is_empty(), budget_s >= 5.0, "{budget_s} s");
    }
}

#[test]
fn identical_schedules_are_raced_once() {
    let distinct = |layout, bytes, names: &[&str]| {
        let (space, cell) = (space(layout, true), Cell { collective: BCAST, bytes });
        let print =
            |name: &&str| space.fingerprint(&Algorithm::parse(BCAST, name).unwrap().into(), cell);
        names.iter().map(print).collect::<BTreeSet<_>>().len()
    };
    assert_eq!(distinct("1x2", 8, &["binomial", "linear"]), 1);
    assert_eq!(distinct("1x4", 8, &["binomial", "linear"]), 2);
    assert_eq!(distinct("1x2", 2048, &["binomial", "binomial(fragment=2KiB)"]), 1);
    assert_eq!(distinct("1x2", 4096, &["binomial", "binomial(fragment=2KiB)"]), 2);
}

#[test]
fn private_counts_get_rules_by_size_and_may_get_native() {
    let (space, collective) = (space("2x2", false), Collective::Alltoallv);
    let mut others = space.algorithms(Cell { collective, bytes: 8 });
    others.retain(|other| *other != Algorithm::fallback(collective));
    let (Some(sprinter), Some(steady)) = (others.first(), others.iter().rfind(|a| a.relays()))
    else {
        panic!("{others:?}")
    };
    assert_ne!(sprinter, steady);
    let truth = |algorithm: &Algorithm, bytes, _| match bytes {
        _ if algorithm.is_native() => Some(1.0),
        ..1000 if algorithm == sprinter => Some(0.5),
        100_000..1_000_000 if algorithm == steady => Some(0.5),
        _ => Some(4.0),
    };
    let outcome = run(&mut Fake::new(1, &truth), &space, &task(&[collective], 45.0));
    let native = Algorithm::native(collective);
    let winners = outcome.findings[0].winners.iter().map(|it| it.algorithm.own().unwrap());
    assert!(winners.eq([sprinter, &native, steady, &native]), "{:?}", rules(&outcome));
}

#[test]
fn the_default_budget_covers_every_collective_and_size_on_two_ranks() {
    // 8 MiB takes collsel 8 ms, with the work round the call, and twice that with two counts.
    let truth = |algorithm: &Algorithm, bytes: usize, _| {
        let calls = if algorithm.collective().varies() { 2.0 } else { 1.0 };
        Some(calls * (1.0 + bytes as f64 / 1e3) * if algorithm.is_native() { 2.0 } else { 1.0 })
    };
    for seed in 1..9 {
        let (mut timer, budget) = (Fake::new(seed, &truth), Duration::from_secs(45));
        let outcome = run(&mut timer, &space("1x2", true), &task(&Collective::ALL, 45.0));
        assert!(timer.elapsed() <= budget && outcome.unmeasured.is_empty());
        assert_eq!(outcome.findings.len(), Collective::ALL.len());
        for winner in outcome.findings.iter().flat_map(|finding| &finding.winners) {
            assert!(!winner.algorithm.is_native() && winner.speedup.is_some(), "{seed} {winner:?}");
        }
    }
}

#[test]
fn a_library_algorithm_is_timed_only_where_it_runs_as_named() {
    let (library, version) = (Library::OpenMpi, Version::new(4, 1));
    let (shape, assumed) = ("4x4".parse().unwrap(), vec![Assumption::SameDatatypes]);
    let space = VendorSpace { library, version, shape, assumed };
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
    let outcome = run(&mut Fake::by_name(1, truth), &space, &task(&[BCAST], 45.0));
    assert_eq!(rules(&outcome), ["8 native".to_owned(), format!("128 {ring}")]);
}

#[test]
fn a_reproducible_run_races_only_what_is_reproducible() {
    let (mut space, collective) = (space("3x2", false), Collective::Allreduce);
    let (cell, ring) = (Cell { collective, bytes: 1 << 20 }, Algorithm::parse(collective, "ring"));
    let ring = ring.unwrap();
    assert!(space.algorithms(cell).contains(&ring) && space.baseline(collective).is_native());
    space.parameters.reproducible = true;
    assert!(!space.algorithms(cell).contains(&ring) && !space.baseline(collective).is_native());
}

#[test]
fn a_stopped_search_gives_rules_and_a_resumed_one_builds_on_its_samples() {
    let (truth, whole) = (two_crossovers(), task(&[BCAST], 20.0));
    let mut timer = Fake::new(1, &truth);
    timer.stop = Duration::from_secs(3);
    let (outcome, earlier) = recorded(&mut timer, &whole);
    assert!(timer.elapsed() < Duration::from_secs(4) && rules(&outcome)[0] == "8 binomial");

    let racing =
        |visits: &[VisitTimes]| visits.iter().filter(|visit| visit.stage == Stage::Racing).count();
    let (_, afresh) = recorded(&mut Fake::new(2, &truth), &whole);
    let (outcome, later) = recorded(&mut Fake::new(2, &truth), &Task { earlier, ..whole });
    assert_eq!(rules(&outcome), TWO_CROSSOVERS);
    assert!(racing(&later) < racing(&afresh), "{} {}", racing(&later), racing(&afresh));
}

#[test]
fn what_is_excluded_or_has_hung_never_runs_again() {
    let truth = two_crossovers();
    let (_, mut earlier) = recorded(&mut Fake::new(1, &truth), &task(&[BCAST], 20.0));
    earlier.retain(|visit| visit.stage != Stage::Confirming);
    let (exclusions, hung) = ("scatter_ring".parse().unwrap(), "binomial".parse().unwrap());
    let struck = vec![Candidate::named(BCAST, &hung)];
    let task = Task { earlier, exclusions, struck, ..task(&[BCAST], 20.0) };
    let (outcome, visits) = recorded(&mut Fake::new(2, &truth), &task);
    assert_eq!(rules(&outcome), ["8 native"]);
    let ran: BTreeSet<_> =
        visits.iter().flat_map(|visit| &visit.candidates).map(|it| it.to_string()).collect();
    assert!(ran.len() > 1 && !ran.contains("binomial") && !ran.contains("scatter_ring"), "{ran:?}");
}

#[test]
fn a_workload_gets_the_time_and_a_measured_gain() {
    let (truth, native) = (two_crossovers(), Some(Candidate::native(BCAST)));
    let [hot, cold] = [1 << 20, 4 << 20].map(|bytes| Cell { collective: BCAST, bytes });
    let goals = [
        (hot, Goal { weight: 0.9, incumbent: native }),
        (cold, Goal { weight: 0.1, incumbent: None }),
    ];
    let task = Task { goals: goals.into(), ..task(&[BCAST], 0.5) };
    let (outcome, visits) = recorded(&mut Fake::new(1, &truth), &task);
    // What the heavy cell does not need goes to the light one afterwards.
    let last = visits.iter().rposition(|visit| visit.cell == hot && visit.stage == Stage::Racing);
    let spent_us = |cell| -> f64 {
        let own = visits[..=last.unwrap()].iter().filter(|visit| visit.cell == cell);
        own.flat_map(|visit| visit.times_us.concat()).sum()
    };
    assert!(spent_us(hot) > 3.0 * spent_us(cold), "{} {}", spent_us(hot), spent_us(cold));
    let [before_us, after_us] = outcome.gains_us[&hot];
    assert!((before_us / after_us - 4.0).abs() < 0.3 && outcome.gains_us.len() == 1, "{outcome:?}");
}

#[test]
fn an_algorithm_that_would_lose_with_ranks_dealt_round_robin_must_win_clearly() {
    let allreduce = Collective::Allreduce;
    for (layout, ring_us, expected) in
        [("4x2", 4.7, "leader_ring"), ("4x2", 3.5, "ring"), ("ABCDABCD", 4.5, "ring")]
    {
        let truth = |algorithm: &Algorithm, _, _| match algorithm.name().head() {
            "ring" => Some(ring_us),
            "leader_ring" => Some(5.0),
            _ => Some(10.0),
        };
        let mut task = task(&[allreduce], 45.0);
        task.goals.retain(|cell, _| cell.bytes == 2 << 20);
        let outcome = run(&mut Fake::new(1, &truth), &space(layout, false), &task);
        assert_eq!(outcome.findings[0].winners[0].algorithm.name().head(), expected, "{layout}");
    }
}

#[test]
fn a_resumed_search_keeps_to_its_sizes_and_learns_nothing_from_half_a_duel() {
    let truth = two_crossovers();
    let (_, mut earlier) = recorded(&mut Fake::new(1, &truth), &task(&[BCAST], 20.0));
    earlier.retain(|visit| visit.stage != Stage::Confirming);
    for visit in earlier.iter_mut().filter(|visit| visit.stage == Stage::Bisecting) {
        (visit.candidates, visit.times_us) =
            (visit.candidates[..1].into(), visit.times_us[..1].into());
        visit.cell.bytes /= 4;
    }
    let mut task = Task { earlier, ..task(&[BCAST], 20.0) };
    task.goals.retain(|cell, _| cell.bytes <= 8192);
    let (outcome, visits) = recorded(&mut Fake::new(2, &truth), &task);
    assert_eq!(rules(&outcome), TWO_CROSSOVERS[..2]);
    assert!(visits.iter().all(|visit| visit.cell.bytes <= 8192));
}

#[test]
fn a_collective_without_a_baseline_is_listed_and_the_others_are_tuned() {
    let (truth, gatherv) = (two_crossovers(), Collective::Gatherv);
    let fallback = Algorithm::fallback(gatherv);
    let exclusions = format!("gatherv:{fallback}").parse().unwrap();
    let both =
        || Task { struck: vec![Candidate::native(gatherv)], ..task(&[BCAST, gatherv], 20.0) };
    let struck = vec![Candidate::native(gatherv), fallback.into()];
    for task in [Task { exclusions, ..both() }, Task { struck, ..both() }] {
        let (outcome, visits) = recorded(&mut Fake::new(1, &truth), &task);
        assert_eq!(rules(&outcome), TWO_CROSSOVERS);
        assert_eq!(outcome.abandoned, Sizes::default().cells(gatherv));
        assert!(visits.iter().all(|visit| visit.cell.collective == BCAST));
    }
}

#[test]
fn across_nodes_a_transport_setting_needs_a_real_gain() {
    let has_setting = |algorithm: &Algorithm| algorithm.transport() != Default::default();
    let wins = |setting_us: f64, seed| {
        let truth = |algorithm: &Algorithm, _, _| match algorithm.name().head() {
            "leader_ring" => Some(if has_setting(algorithm) { setting_us } else { 5.0 }),
            _ => Some(10.0),
        };
        let mut task = task(&[Collective::Allreduce], 45.0);
        task.goals.retain(|cell, _| cell.bytes == 2 << 20);
        let outcome = run(&mut Fake::new(seed, &truth), &space("4x2", true), &task);
        has_setting(outcome.findings[0].winners[0].algorithm.own().unwrap())
    };
    assert!((1..4).all(|seed| !wins(5.0, seed)) && wins(4.5, 1));
}

#[test]
fn on_one_node_short_pieces_need_a_real_gain() {
    let is_short = |algorithm: &Algorithm| algorithm.to_string().contains("=8KiB");
    let wins = |short_us: f64, seed| {
        let truth = |algorithm: &Algorithm, _, _| match algorithm.is_native() {
            true => Some(10.0),
            false => Some(if is_short(algorithm) { short_us } else { 5.0 }),
        };
        let mut task = task(&[Collective::Reduce], 10.0);
        task.goals.retain(|cell, _| cell.bytes == 128 << 10);
        let outcome = run(&mut Fake::new(seed, &truth), &space("1x2", true), &task);
        is_short(outcome.findings[0].winners[0].algorithm.own().unwrap())
    };
    assert!((1..4).all(|seed| !wins(4.8, seed)) && wins(4.2, 1));
}
