//! Before the algorithms race: other values for the parameters of shared memory.
//!
//! One parameter at a time, each other value gets a runtime of its own, which differs from the run's
//! in nothing else. They take turns in one-way and two-way traffic at the sizes that it affects.

use std::time::Duration;

use collsel_algorithms::Collective::{self, Allreduce, Bcast};
use collsel_profiles::{Parameter, Parameters, Settings};
use collsel_search::{Costs, Estimate, Habit, Observation, Race, SearchSpace, Standings};

use crate::{Candidate, Cell, Criteria, Result, Samples, Stage, TimedCandidate, Timer, Visit};

/// Each parameter, the values to try, and the sizes to try them at.
const KNOBS: [(&str, &[&str], &[usize]); 8] = [
    ("inline_bytes", &["64", "256", "1KiB"], &[128, 256, 512, 1024]),
    ("packet_bytes", &["16KiB", "32KiB", "64KiB"], &[64 << 10, 512 << 10]),
    ("window_packets", &["4", "8", "16"], &[512 << 10]),
    ("reserve_packets", &["8", "40"], &[64 << 10, 512 << 10]),
    ("return_to_owner_bytes", &["0", "unlimited"], &[4 << 10, 256 << 10]),
    ("swap_packets", &["true", "false"], &[4 << 10, 256 << 10]),
    ("string_move_bytes", &["2KiB", "unlimited"], &[16 << 10, 256 << 10]),
    ("streaming_bytes", &["4KiB", "64KiB", "unlimited"], &[16 << 10, 256 << 10]),
];

/// The collectives whose fallback algorithms make the traffic.
pub(crate) const SETTINGS_TRAFFIC: [Collective; 2] = [Bcast, Allreduce];

/// The habits that a parameter may matter to, and the visits that each cell gets.
const HABITS: [Habit; 3] = [Habit::Fresh, Habit::Cold, Habit::Warm];
const PASSES: usize = 4 * HABITS.len();

/// Makes a visit, and keeps its samples.
pub(super) type Visitor<'a> = dyn FnMut(&mut dyn Timer, &Visit) -> Result<Samples> + 'a;

/// The values that beat `current`, for the parameters that are not `fixed`, found by the time `end`
/// on the timer's clock.
pub(super) fn search_settings(
    timer: &mut dyn Timer,
    (current, fixed): (&Parameters, &Settings),
    criteria: Criteria,
    end: Duration,
    visitor: &mut Visitor<'_>,
) -> Result<Settings> {
    let open = Vec::from_iter(KNOBS.iter().filter(|(name, ..)| fixed.get(name).is_none()));
    let (mut found, mut costs) = (Settings::default(), Costs::default());
    for (index, (name, values, sizes)) in open.iter().enumerate() {
        let now = Parameter::named(name).expect("a declared parameter").value(current);
        let values =
            [now.as_str()].into_iter().chain(values.iter().copied().filter(|&value| value != now));
        let settings = Vec::from_iter(
            values.map(|value| TimedCandidate::Setting((*name).into(), value.into())),
        );
        let cells = Vec::from_iter(
            sizes
                .iter()
                .flat_map(|&bytes| SETTINGS_TRAFFIC.map(|collective| Cell { collective, bytes })),
        );
        let time = end.saturating_sub(timer.elapsed()) / (open.len() - index) as u32;
        let (end, share) = (timer.elapsed() + time, time / (PASSES * cells.len()) as u32);
        let mut standings = Standings::new(Box::new(Knob(settings[0].clone())), criteria);
        for (number, &cell) in
            (0..PASSES).flat_map(|pass| cells.iter().map(move |cell| (pass, cell)))
        {
            let left = end.saturating_sub(timer.elapsed());
            if timer.is_stopped() || left < share {
                break;
            }
            let visit = Visit {
                first: number,
                habit: HABITS[number % HABITS.len()],
                ..costs.visit(cell, settings.clone(), share, left)
            };
            let start = timer.elapsed();
            let samples = visitor(timer, &visit)?;
            costs.learn(&visit, &samples, timer.elapsed() - start);
            Observation::new(Stage::Parameters, &visit, &samples).inspect(|it| standings.tell(it));
        }
        if let Some(TimedCandidate::Setting(name, value)) =
            winner(&standings, &settings, &cells, criteria)
        {
            found.set(name, value).expect("a value that a runtime took");
        }
    }
    Ok(found)
}

/// The setting that surely gains most over all cells, and surely loses in none. Two runtimes differ
/// through the placement of their pages alone, so it has to gain as much as one more rule would.
fn winner<'a>(
    standings: &Standings,
    settings: &'a [TimedCandidate],
    cells: &[Cell],
    criteria: Criteria,
) -> Option<&'a TimedCandidate> {
    let Criteria { confidence, least_gain, rule_cost } = criteria;
    let cautious = |setting: &'a TimedCandidate| {
        let part = |&cell: &Cell| {
            let (race, space) = (standings.race(cell)?, Knob(settings[0].clone()));
            let index =
                race.index_of(&Candidate::named(cell.collective, &setting.name()), &space)?;
            race.compare(index, Race::BASELINE)
                .filter(|it| it.lower(confidence) < least_gain && race.may_win(index, criteria))
        };
        let parts: Vec<_> = cells.iter().map(part).collect::<Option<_>>()?;
        Some((Estimate::mean(parts)?.upper(confidence), setting))
    };
    let (bound, setting) =
        settings[1..].iter().filter_map(cautious).min_by(|a, b| a.0.total_cmp(&b.0))?;
    (bound < -least_gain.max(rule_cost / cells.len() as f64)).then_some(setting)
}

/// The values of one parameter, with the current one to beat.
struct Knob(TimedCandidate);

impl SearchSpace for Knob {
    fn baseline(&self, collective: Collective) -> Candidate {
        Candidate::named(collective, &self.0.name())
    }

    fn habits(&self) -> &[Habit] {
        &HABITS
    }

    fn candidates(&self, _: Cell) -> Vec<Candidate> {
        Vec::new()
    }
}

#[cfg(test)]
mod tests {
    use collsel_search::simulation::Machine;

    use super::*;

    #[test]
    fn only_a_sure_gain_changes_a_parameter_that_is_not_fixed() {
        let truth = |candidate: &TimedCandidate, visit: &Visit, _| match &*candidate.to_string() {
            "setting(window_packets=16)" | "setting(packet_bytes=64KiB)" => Some(8.0),
            "setting(swap_packets=false)" => {
                Some(if visit.cell.collective == Bcast { 5.0 } else { 13.0 })
            }
            _ => Some(10.0),
        };
        let (mut fixed, end) = (Settings::default(), Duration::from_secs(3));
        fixed.set("packet_bytes", "32KiB").unwrap();
        let mut timer = Machine::new(1, truth);
        let found = search_settings(
            &mut timer,
            (&Parameters::default(), &fixed),
            Criteria::default(),
            end,
            &mut |timer, visit| timer.visit(visit),
        );
        assert_eq!(found.unwrap().iter().collect::<Vec<_>>(), [("window_packets", "16")]);
        assert!(timer.elapsed() <= end);
    }
}
