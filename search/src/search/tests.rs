//! The search against machines whose best choices are known.

use std::collections::BTreeSet;

use collsel_algorithms::Collective::{Allreduce, Bcast};
use collsel_algorithms::{Algorithm, Bytes, CopyMode};
use collsel_profiles::{DeviceClass, Parameters, Rule};

use super::*;
use crate::simulation::{Lines, Machine};
use crate::{Habit, OwnSpace, Sizes, TimedCandidate, Winner, geometric_mean};

fn space(layout: &str, shared_memory: bool) -> Box<OwnSpace> {
    let mut space = OwnSpace::new(layout.parse().unwrap(), Parameters::default(), DeviceClass::Tcp);
    space.shared_memory = shared_memory;
    Box::new(space)
}

/// The standard grid of `collectives`.
fn task(collectives: &[Collective], budget_s: f64) -> Task {
    let cells = collectives.iter().flat_map(|&collective| Sizes::default().cells(collective));
    Task {
        goals: cells.map(|cell| (cell, Goal::default())).collect(),
        window: Duration::ZERO..Duration::from_secs_f64(budget_s),
        ..Task::default()
    }
}

/// One size of a collective.
fn one_cell(collective: Collective, bytes: usize) -> Task {
    Task { goals: [(Cell { collective, bytes }, Goal::default())].into(), ..task(&[], 45.0) }
}

/// A machine on which native takes 1 us plus 1 us for each 10 KB, and `factor` gives the others.
fn machine<'a>(
    seed: u64,
    factor: impl Fn(&str, &Visit, Proximity) -> Option<f64> + 'a,
) -> Machine<'a> {
    Machine::new(seed, move |candidate, visit, state| {
        Some((1.0 + visit.cell.bytes as f64 / 1e4) * factor(&candidate.to_string(), visit, state)?)
    })
}

/// Tunes bcast on 4x2.
fn tune(machine: &mut Machine<'_>) -> Outcome {
    recorded(machine, task(&[Bcast], 45.0)).0
}

/// Runs a search on 4x2; also returns the visits that a later launch could go on from.
fn recorded(machine: &mut Machine<'_>, task: Task) -> (Outcome, Vec<Observation>) {
    let (mut search, mut visits) = (Search::new(space("4x2", false), task), Vec::new());
    while let Some((step, samples)) = machine.step(&mut search) {
        if let Step::Time(stage, visit) = step {
            visits.extend(Observation::new(stage, &visit, &samples));
        }
    }
    (search.outcome(), visits)
}

/// Binomial is twice as fast as native below 3000 bytes, and scatter_ring four times from 90,000.
fn two_crossovers(seed: u64) -> Machine<'static> {
    machine(seed, |name, visit, _| match (name, visit.cell.bytes) {
        ("native", _) => Some(1.0),
        ("binomial", ..3000) => Some(0.5),
        ("scatter_ring", 90_000..) => Some(0.25),
        _ => Some(1.4),
    })
}

const TWO_CROSSOVERS: [&str; 3] = ["0 binomial", "3KiB native", "88KiB scatter_ring"];

fn rules(outcome: &Outcome) -> Vec<String> {
    let rule = |winner: &Winner| format!("{} {}", Bytes(winner.from_bytes), winner.algorithm);
    outcome.findings.iter().flat_map(|finding| &finding.winners).map(rule).collect()
}

fn first_winner(outcome: &Outcome) -> &Algorithm {
    outcome.findings[0].winners[0].algorithm.own().unwrap()
}

#[test]
fn finds_the_crossovers_and_their_gains_and_finishes_early() {
    for seed in 0..3 {
        let mut machine = two_crossovers(seed);
        let outcome = tune(&mut machine);
        assert_eq!(rules(&outcome), TWO_CROSSOVERS);
        let intervals = outcome.findings[0].winners.iter().map(|w| w.crossover_bytes.clone());
        assert!(intervals.eq([None, Some(2816..=3072), Some(81_920..=90_112)]), "{outcome:?}");
        let gains: Vec<_> =
            outcome.findings[0].winners.iter().map(|w| w.speedup.map(|it| it.factor)).collect();
        assert!((gains[0].unwrap() - 2.0).abs() < 0.1 && (gains[2].unwrap() - 4.0).abs() < 0.2);
        assert_eq!(gains[1], None);
        assert!(machine.now.as_secs() < 30, "{:?}", machine.now);
    }
}

#[test]
fn noise_alone_makes_no_rule() {
    for seed in 0..3 {
        assert_eq!(rules(&tune(&mut machine(seed, |_, _, _| Some(1.0)))), ["0 native"]);
        let all_better =
            tune(&mut machine(seed, |name, _, _| Some(if name == "native" { 2.0 } else { 1.0 })));
        assert!(rules(&all_better).len() <= 2, "{:?}", rules(&all_better));
    }
}

#[test]
fn a_choice_holds_up_on_far_cores() {
    let mut machine = machine(1, |name, _, state| match (name, state) {
        ("native", _) => Some(1.0),
        ("binomial", Proximity::Near) => Some(0.3),
        ("scatter_ring", _) => Some(0.8),
        _ => Some(1.3),
    });
    assert_eq!(rules(&tune(&mut machine)), ["0 scatter_ring"]);
}

#[test]
fn a_choice_is_good_over_all_habits() {
    for (habit, binomial, expected) in [
        (Habit::Late, 4.0, "scatter_ring"),
        (Habit::Dealt, 4.0, "scatter_ring"),
        (Habit::Cold, 0.8, "binomial"),
    ] {
        let mut machine = machine(1, |name, visit, _| match name {
            "binomial" => Some(if visit.habit == habit { binomial } else { 0.5 }),
            "scatter_ring" => Some(0.62),
            _ => Some(1.0),
        });
        assert_eq!(rules(&tune(&mut machine)), [format!("0 {expected}")], "{habit:?}");
    }
}

#[test]
fn a_gain_that_fresh_samples_do_not_show_makes_no_rule() {
    let confirming = std::cell::Cell::new(false);
    let mut machine = machine(1, |name, _, _| match name {
        "native" => Some(1.0),
        _ => Some(if confirming.get() { 1.05 } else { 0.5 }),
    });
    let mut search = Search::new(space("4x2", false), task(&[Bcast], 45.0));
    while let Some((step, _)) = machine.step(&mut search) {
        confirming.set(confirming.get() || matches!(step, Step::Time(Stage::Confirming, _)));
    }
    // Nor do the samples, taken together, speak for the library.
    assert_eq!(rules(&search.outcome()), [""; 0]);
}

#[test]
fn a_busy_machine_gets_no_rule_that_loses_to_the_next_layer() {
    let factor = |name: &str| match name {
        "native" => 1.0,
        "scatter_ring" => 0.4,
        _ => 0.7,
    };
    for (seed, load) in (0..).zip([0.2, 0.5, 0.8, 0.9, 1.0]) {
        let (mut space, mut machine) =
            (space("4x2", false), machine(seed, |name, _, _| Some(factor(name))));
        let earlier = [(Bcast, vec![Rule::new(Bytes(0), "scatter_ring".parse().unwrap())])].into();
        (space.incumbents, machine.load) = (Some((earlier, Default::default())), load);
        let outcome = machine.run(&mut Search::new(space, task(&[Bcast], 20.0)));
        for winner in outcome.findings.iter().flat_map(|finding| &finding.winners) {
            let [low, high] = winner.speedup.unwrap().interval().unwrap();
            assert!(
                winner.algorithm.to_string() == "scatter_ring" && low > 1.0 && high > 2.3,
                "{load} {winner:?}"
            );
        }
        assert!(load > 0.5 || !outcome.findings.is_empty());
        assert!(load < 1.0 || (outcome.findings.is_empty() && !outcome.unsupported.is_empty()));
    }
}

#[test]
fn a_winner_that_may_not_take_one_more_size_keeps_those_that_it_has() {
    for seed in 0..3 {
        // The gain at the last size is less than a rule costs, but more than may be lost.
        let mut machine = machine(seed, |name, visit, _| match (name, visit.cell.bytes >> 22) {
            ("binomial", _) => Some(0.5),
            ("scatter_ring", 1..) => Some(0.475),
            _ => Some(1.0),
        });
        let earlier = [(0, "binomial"), (4 << 20, "scatter_ring")];
        let earlier = earlier.map(|(from, name)| Rule::new(Bytes(from), name.parse().unwrap()));
        let mut space = space("4x2", false);
        space.incumbents = Some(([(Bcast, earlier.into())].into(), Default::default()));
        let outcome = machine.run(&mut Search::new(space, task(&[Bcast], 45.0)));
        assert_eq!(outcome.unsupported, [], "{seed}");
        assert_eq!(rules(&outcome)[0], "0 binomial");
    }
}

#[test]
fn sizes_far_apart_say_nothing_of_those_between() {
    let goals =
        [8, 32, 1 << 16].map(|bytes| (Cell { collective: Bcast, bytes }, Goal::default())).into();
    let mut machine = machine(1, |name, _, _| Some(if name == "binomial" { 0.5 } else { 1.0 }));
    let (outcome, _) = recorded(&mut machine, Task { goals, ..task(&[], 9.0) });
    let ranges = outcome
        .findings
        .iter()
        .map(|it| (it.winners[0].from_bytes, it.end_bytes, it.is_open_ended));
    assert_eq!(Vec::from_iter(ranges), [(0, Some(64), false), (1 << 16, Some(1 << 17), false)]);
}

#[test]
fn a_tie_on_two_ranks_goes_to_what_suits_more() {
    for (collective, bytes, unsuited) in [
        (Bcast, 1 << 20, "linear"),
        (Bcast, 8, "bine"),
        (Allreduce, 8, "circulant"),
        (Allreduce, 8, "ring"),
    ] {
        let mut space = space("1x2", false);
        let earlier = [(collective, vec![Rule::new(Bytes(0), unsuited.parse().unwrap())])].into();
        space.incumbents = Some((earlier, Default::default()));
        let cell = Cell { collective, bytes };
        let price = |it: &Candidate| self::space("1x2", false).price_elsewhere(it, cell);
        let best = space.candidates(cell).iter().map(price).fold(f64::MAX, f64::min);
        let mut machine = machine(1, |name, _, _| Some(if name == "native" { 2.0 } else { 1.0 }));
        let outcome = machine.run(&mut Search::new(space, one_cell(collective, bytes)));
        let winner = &outcome.findings[0].winners[0].algorithm;
        assert!(price(winner) < best + 0.25, "{cell}: {winner} {} {best}", price(winner));
    }
}

#[test]
fn transport_settings_are_raced_and_need_a_real_gain() {
    let winners = |layout, [short, long]: [f64; 2], seed| {
        let mut machine = Machine::new(seed, |candidate, visit, _| match candidate {
            TimedCandidate::Forced(it) if it.transport().copy == Some(CopyMode::Split) => {
                Some(if visit.cell.bytes < 1 << 18 { short } else { long })
            }
            TimedCandidate::Forced(_) => Some(8.0),
            _ => Some(10.0),
        });
        let outcome = machine.run(&mut Search::new(space(layout, true), task(&[Bcast], 45.0)));
        let winners = outcome.findings[0].winners.iter();
        Vec::from_iter(
            winners.map(|it| (it.from_bytes, it.algorithm.own().unwrap().transport().copy)),
        )
    };
    assert_eq!(winners("1x2", [12.0, 5.0], 1), [(0, None), (1 << 18, Some(CopyMode::Split))]);
    for (layout, seed) in [("1x2", 1), ("1x2", 2), ("4x2", 3)] {
        let found = winners(layout, [8.0; 2], seed);
        assert!(found.iter().all(|it| it.1.is_none()), "{layout} {seed} {found:?}");
    }
}

#[test]
fn what_is_wrong_at_one_size_is_never_chosen() {
    for (culprit, expected) in [("native", "0 binomial"), ("binomial", "0 native")] {
        let mut machine = machine(1, |name, visit, _| match name {
            _ if name == culprit => (visit.cell.bytes != 32 << 10).then_some(0.1),
            "native" | "binomial" => Some(0.5),
            _ => Some(1.0),
        });
        assert_eq!(rules(&tune(&mut machine)), [expected]);
    }
}

#[test]
fn any_budget_is_kept_and_gives_rules() {
    for budget_s in [0.2, 1.0, 5.0, 20.0] {
        // A gigabit network: the largest calls take a tenth of a second and more.
        let mut machine = Machine::new(2, |candidate, visit, _| {
            Some(
                (200.0 + visit.cell.bytes as f64 / 100.0)
                    * if *candidate == TimedCandidate::Native { 4.0 } else { 1.0 },
            )
        });
        let outcome = machine.run(&mut Search::new(space("4x2", true), task(&[Bcast], budget_s)));
        assert!(machine.now.as_secs_f64() <= 1.1 * budget_s, "{:?} of {budget_s} s", machine.now);
        assert!(!first_winner(&outcome).is_native());
        assert_eq!(outcome.unmeasured.is_empty(), budget_s >= 20.0, "{budget_s} s");
    }
}

#[test]
fn identical_schedules_are_raced_once() {
    let distinct = |layout, bytes, names: &[&str]| {
        let (space, cell) = (space(layout, true), Cell { collective: Bcast, bytes });
        let print =
            |name: &&str| space.fingerprint(&Algorithm::parse(Bcast, name).unwrap().into(), cell);
        names.iter().map(print).collect::<BTreeSet<_>>().len()
    };
    assert_eq!(distinct("1x2", 8, &["binomial", "linear"]), 1);
    assert_eq!(distinct("1x4", 8, &["binomial", "linear"]), 2);
    assert_eq!(distinct("1x2", 2048, &["binomial", "binomial(fragment=2KiB)"]), 1);
    assert_eq!(distinct("1x2", 4096, &["binomial", "binomial(fragment=2KiB)"]), 2);
}

#[test]
fn the_ranks_parts_of_a_survey_make_up_the_whole() {
    let (mut space, cells) =
        (space("4x2", true), [8, 1 << 16].map(|bytes| Cell { collective: Bcast, bytes }));
    let parts = [0, 1, 2].map(|part| space.survey(&cells, part, 3, || true));
    let words = Vec::from_iter(
        (0..parts[0].len()).map(|index| parts[0][index] | parts[1][index] | parts[2][index]),
    );
    assert_eq!(words, space.survey(&cells, 0, 1, || true));
    space.adopt(&cells, &words);
    let loss = |name| {
        space.modelled_loss(&Algorithm::parse(Bcast, name).unwrap().into(), cells[1]).unwrap()
    };
    assert!(loss("linear") > loss("binomial") && loss("binomial") > 0.0);
}

#[test]
fn private_counts_get_rules_by_size_and_may_get_native() {
    let (space, collective) = (space("2x2", false), Collective::Alltoallv);
    let mut others = space.algorithms(Cell { collective, bytes: 8 });
    others.retain(|other| *other != Algorithm::fallback(collective));
    let (sprinter, steady) = (&others[0], others.iter().rfind(|it| it.relays()).unwrap());
    assert_ne!(sprinter, steady);
    let mut machine = Machine::new(1, |candidate, visit, _| match (candidate, visit.cell.bytes) {
        (TimedCandidate::Native, _) => Some(1.0),
        (TimedCandidate::Forced(it), ..1000) if it == sprinter => Some(0.5),
        (TimedCandidate::Forced(it), 100_000..1_000_000) if it == steady => Some(0.5),
        _ => Some(1.7),
    });
    let outcome = machine.run(&mut Search::new(space, task(&[collective], 45.0)));
    let native = Algorithm::native(collective);
    let winners = outcome.findings[0].winners.iter().map(|it| it.algorithm.own().unwrap());
    assert!(winners.eq([sprinter, &native, steady, &native]), "{:?}", rules(&outcome));
}

#[test]
fn the_default_budget_covers_every_collective_and_size_on_two_ranks() {
    for seed in 1..4 {
        // 8 MiB takes collsel 8 ms, with the work round the call, and twice that with two counts.
        let mut machine = Machine::new(seed, |candidate, Visit { cell, .. }, _| {
            let calls = if cell.collective.varies() { 2.0 } else { 1.0 };
            Some(
                calls
                    * (1.0 + cell.bytes as f64 / 1e3)
                    * if *candidate == TimedCandidate::Native { 2.0 } else { 1.0 },
            )
        });
        let outcome =
            machine.run(&mut Search::new(space("1x2", true), task(&Collective::ALL, 45.0)));
        assert!(
            machine.now.as_secs_f64() <= 45.0 && outcome.unmeasured.is_empty(),
            "{:?}",
            outcome.unmeasured
        );
        assert_eq!(outcome.findings.len(), Collective::ALL.len());
        for winner in outcome.findings.iter().flat_map(|finding| &finding.winners) {
            assert!(!winner.algorithm.is_native() && winner.speedup.is_some(), "{seed} {winner:?}");
        }
    }
}

#[test]
fn a_reproducible_run_races_only_what_is_reproducible() {
    let (mut space, cell) = (space("3x2", false), Cell { collective: Allreduce, bytes: 1 << 20 });
    let ring = Algorithm::parse(Allreduce, "ring").unwrap();
    assert!(space.algorithms(cell).contains(&ring) && space.baseline(Allreduce).is_native());
    space.parameters.reproducible = true;
    assert!(!space.algorithms(cell).contains(&ring) && !space.baseline(Allreduce).is_native());
}

#[test]
fn a_library_that_no_rule_may_name_costs_the_fallback_no_rule() {
    let mut space = space("3x2", false);
    space.parameters.reproducible = true;
    let mut machine = machine(1, |name, _, _| match name {
        "native" => Some(0.7),
        "recursive_doubling" => Some(1.0),
        _ => Some(1.5),
    });
    let outcome = machine.run(&mut Search::new(space, one_cell(Allreduce, 8)));
    assert_eq!(rules(&outcome), ["0 recursive_doubling"]);
}

#[test]
fn an_interrupted_search_has_rules_and_a_resumed_one_builds_on_its_samples() {
    let (_, afresh) = recorded(&mut two_crossovers(1), task(&[Bcast], 20.0));
    let racing =
        |visits: &[Observation]| visits.iter().filter(|visit| visit.stage == Stage::Racing).count();
    let resumed =
        || Task { earlier: afresh[..racing(&afresh) * 2 / 3].into(), ..task(&[Bcast], 20.0) };
    assert_eq!(rules(&Search::new(space("4x2", false), resumed()).outcome())[0], "0 binomial");
    let (outcome, later) = recorded(&mut two_crossovers(2), resumed());
    assert_eq!(rules(&outcome), TWO_CROSSOVERS);
    assert!(racing(&later) < racing(&afresh), "{} {}", racing(&later), racing(&afresh));
}

#[test]
fn what_is_excluded_or_has_hung_never_runs_again() {
    let (_, earlier) = recorded(&mut two_crossovers(1), task(&[Bcast], 20.0));
    let (exclusions, hung) = ("scatter_ring".parse().unwrap(), "binomial".parse().unwrap());
    let task = Task {
        earlier,
        exclusions,
        struck: vec![Candidate::named(Bcast, &hung)],
        ..task(&[Bcast], 20.0)
    };
    let (outcome, visits) = recorded(&mut two_crossovers(2), task);
    assert_eq!(rules(&outcome), ["0 native"]);
    let ran: BTreeSet<_> =
        visits.iter().flat_map(|visit| &visit.series).map(|it| it.0.to_string()).collect();
    assert!(ran.len() > 1 && !ran.contains("binomial") && !ran.contains("scatter_ring"), "{ran:?}");
}

#[test]
fn a_workload_gets_the_time_and_a_measured_gain() {
    let [hot, cold] = [1 << 20, 4 << 20].map(|bytes| Cell { collective: Bcast, bytes });
    let goals = [
        (hot, Goal { weight: 0.9, traced: Some(Candidate::native(Bcast)) }),
        (cold, Goal { weight: 0.1, traced: None }),
    ];
    let (outcome, visits) =
        recorded(&mut two_crossovers(1), Task { goals: goals.into(), ..task(&[], 0.5) });
    // What the heavy cell does not need goes to the light one afterwards.
    let last =
        visits.iter().rposition(|visit| visit.cell == hot && visit.stage == Stage::Racing).unwrap();
    let count = |cell| visits[..=last].iter().filter(|visit| visit.cell == cell).count();
    assert!(count(hot) >= 3 * count(cold), "{} {}", count(hot), count(cold));
    let speedup = outcome.gains[&hot].1.speedup(0.95);
    assert!((speedup.factor - 4.0).abs() < 0.3 && outcome.gains.len() == 1, "{outcome:?}");
}

#[test]
fn a_resumed_search_keeps_to_its_sizes() {
    let (_, earlier) = recorded(&mut two_crossovers(1), task(&[Bcast], 20.0));
    let mut task = Task { earlier, ..task(&[Bcast], 20.0) };
    task.goals.retain(|cell, _| cell.bytes <= 8192);
    let (outcome, visits) = recorded(&mut two_crossovers(2), task);
    assert_eq!(rules(&outcome), TWO_CROSSOVERS[..2]);
    assert!(visits.iter().all(|visit| visit.cell.bytes <= 8192));
}

#[test]
fn a_collective_without_a_baseline_is_listed_and_the_others_are_tuned() {
    let gatherv = Collective::Gatherv;
    let fallback = Algorithm::fallback(gatherv);
    let exclusions = format!("gatherv:{fallback}").parse().unwrap();
    let both =
        || Task { struck: vec![Candidate::native(gatherv)], ..task(&[Bcast, gatherv], 20.0) };
    let struck = vec![Candidate::native(gatherv), fallback.into()];
    for task in [Task { exclusions, ..both() }, Task { struck, ..both() }] {
        let (outcome, visits) = recorded(&mut two_crossovers(1), task);
        assert_eq!(rules(&outcome), TWO_CROSSOVERS);
        assert_eq!(outcome.abandoned, Sizes::default().cells(gatherv));
        assert!(visits.iter().all(|visit| visit.cell.collective == Bcast));
    }
}

#[test]
fn a_search_matches_a_sweep_in_a_twentieth_of_its_time_and_its_intervals_hold() {
    let (mut losses, mut held) = (Vec::new(), [Vec::new(), Vec::new()]);
    for seed in 0..30 {
        let lines = Lines::draw(seed);
        let goals = Sizes::default()
            .cells_in_steps(Allreduce, 2)
            .into_iter()
            .map(|it| (it, Goal::default()))
            .collect();
        let mut machine = lines.machine(seed);
        let sweep = machine.run(&mut Search::new(
            Box::new(lines.clone()),
            Task { goals, is_exhaustive: true, ..task(&[], 1e4) },
        ));
        let mut search = Search::new(
            Box::new(lines.clone()),
            task(&[Allreduce], machine.now.as_secs_f64() / 20.0),
        );
        let found = lines.machine(seed + 100).run(&mut search).findings;
        let off_grid = (0..18).flat_map(|octave| [20 << octave, 28 << octave]);
        losses.extend(
            off_grid.map(|bytes| lines.loss(&found, bytes) / lines.loss(&sweep.findings, bytes)),
        );
        let sizes =
            Vec::from_iter(search.standings.measured(Allreduce).map(|race| race.cell.bytes));
        held.iter_mut().zip(lines.coverage(&found, &sizes)).for_each(|it| it.0.extend(it.1));
    }
    let loss = geometric_mean(losses).unwrap();
    assert!(loss <= 1.01, "{loss}");
    for held in held {
        assert!(
            100 * held.iter().filter(|&&it| it).count() >= 93 * held.len() && held.len() > 50,
            "{held:?}"
        );
    }
}
