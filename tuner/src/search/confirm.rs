//! The last stage of a search: fresh samples of the winners.

use super::{Outcome, Search, Stage};
use crate::judge::{BASELINE, Pick, Race, runs};
use crate::search_space::Candidate;
use crate::statistics::LogRatio;
use crate::{Cell, Result};

/// The share of the budget at which confirming ends; the rest is for a last call that stalls.
const CONFIRM_END: f64 = 0.985;

/// A rule that fresh samples bear out gets no more visits after this share.
const SETTLED_END: f64 = 0.965;

/// With fewer fresh visits, one stall could undo a rule.
const REVOKING_VISITS: usize = 3;

const CONFIRM_PASSES: u32 = 5;

/// The standard errors by which fresh samples must show a rule's gain, over its whole range.
const CONFIRMED: f64 = 1.0;

/// One cell's choice, and its fresh samples.
struct Trial {
    choice: Candidate,
    fresh: Race,
}

impl Search<'_, '_> {
    /// Times each cell's choice against the baseline, because the least of several noisy times is
    /// biased low. A choice that now clearly loses gives way, as does a rule that shows no gain.
    pub(super) fn confirm(&mut self) -> Result<Outcome> {
        let mut rules = self.trials();
        let place =
            |(rule, trials): (usize, &Vec<Trial>)| (0..trials.len()).map(move |at| (rule, at));
        let mut places: Vec<_> = rules.iter().enumerate().flat_map(place).collect();
        // Time may run out in the first pass, so each rule's cheapest cell comes first.
        places.sort_by_key(|&(rule, at)| (at > 0, rules[rule][at].fresh.cell.bytes));
        let cells: Vec<Cell> = rules.iter().flatten().map(|trial| trial.fresh.cell).collect();
        for passes_left in (1..=CONFIRM_PASSES).rev() {
            let start = self.timer.elapsed();
            let share = (self.left(CONFIRM_END) / passes_left).div_f64(self.total_weight(&cells));
            for &(rule, at) in &places {
                let is_settled = self.is_borne_out(&rules[rule]) == Some(true);
                let end = if is_settled { SETTLED_END } else { CONFIRM_END };
                let (cell, trial) = (rules[rule][at].fresh.cell, &mut rules[rule][at]);
                let (indices, candidates) = self.compared(trial);
                let allowance = self.allowance(cell, share.mul_f64(self.weight(cell)), end);
                let allowance = allowance.steady(candidates.len());
                if candidates.len() > 1 && allowance.suffices() {
                    let visit = self.time(Stage::Confirming, cell, candidates, allowance)?;
                    trial.fresh.evidence.record(visit.state, &indices, &visit.times_us);
                }
            }
            self.end_pass(start, CONFIRM_END)?;
        }

        let mut outcome = Outcome::default();
        let trials: Vec<Trial> = rules.into_iter().flatten().collect();
        for trials in trials.chunk_by(|a, b| a.choice.collective() == b.choice.collective()) {
            if self.is_abandoned(trials[0].choice.collective()) {
                continue;
            }
            let picks = self.verdicts(trials);
            outcome.findings.extend(self.standings.finding(&picks));
            let gains =
                trials.iter().zip(&picks).filter_map(|(trial, pick)| self.gain(trial, pick));
            outcome.gains_us.extend(gains);
        }
        Ok(outcome)
    }

    /// For each rule, a trial at each of its sizes.
    fn trials(&self) -> Vec<Vec<Trial>> {
        let trial = |Pick { bytes, algorithm, .. }: &Pick| {
            let cell = Cell { collective: algorithm.collective(), bytes: *bytes };
            let baseline = self.standings.baseline(cell.collective);
            let mut fresh = Race::new(cell, baseline, self.standings.space);
            fresh.evidence.prior = self.standings.prior_near(cell);
            Trial { choice: algorithm.clone(), fresh }
        };
        let picks: Vec<Pick> =
            self.collectives().into_iter().flat_map(|it| self.standings.picks(it)).collect();
        runs(&picks).map(|run| run.iter().map(trial).collect()).collect()
    }

    /// Whether fresh samples show a rule's gain over the baseline; `None` if there are none.
    fn is_borne_out(&self, rule: &[Trial]) -> Option<bool> {
        let gain = |Trial { choice, fresh }: &Trial| {
            Some((1.0, fresh.compare(choice, fresh.algorithm(BASELINE), self.standings.space)?))
        };
        let gain = LogRatio::blend(&rule.iter().filter_map(gain).collect::<Vec<_>>())?;
        Some(gain.bound(CONFIRMED) <= 0.0)
    }

    /// The baseline and the choice; and native and the incumbent, which only show the gain.
    fn compared(&self, Trial { choice, fresh }: &mut Trial) -> (Vec<usize>, Vec<Candidate>) {
        let native = Candidate::native(choice.collective());
        let incumbent = self.incumbent(fresh.cell);
        let (mut indices, mut candidates) =
            (vec![BASELINE], vec![fresh.algorithm(BASELINE).clone()]);
        for algorithm in [choice, &native].into_iter().chain(incumbent) {
            let index = fresh.enter(algorithm, self.standings.space);
            if !indices.contains(&index) && !self.standings.is_struck(algorithm) {
                indices.push(index);
                candidates.push(algorithm.clone());
            }
        }
        (indices, candidates)
    }

    /// The picks of one collective that stand, with their gains over native.
    fn verdicts(&self, trials: &[Trial]) -> Vec<Pick> {
        let (space, collective) = (self.standings.space, trials[0].choice.collective());
        let baseline = self.standings.baseline(collective);
        let pick = |Trial { choice, fresh }: &Trial| {
            let loses =
                fresh.index_of(choice, space).is_some_and(|it| fresh.evidence.clearly_fails(it));
            let falls =
                (loses && !space.has_one_rule(collective)) || self.standings.is_struck(choice);
            let algorithm = if falls { &baseline } else { choice }.clone();
            Pick { bytes: fresh.cell.bytes, algorithm, speedup: None }
        };
        let mut picks: Vec<Pick> = trials.iter().map(pick).collect();
        let mut rest = trials;
        for run in picks.chunk_by_mut(|a, b| a.algorithm == b.algorithm) {
            let rule = rest.split_off(..run.len()).expect("a trial for each pick");
            let is_doubted = run[0].algorithm != baseline && self.is_borne_out(rule) == Some(false);
            let visits: usize = rule.iter().map(|trial| trial.fresh.evidence.visits()).sum();
            for (pick, Trial { fresh, .. }) in run.iter_mut().zip(rule) {
                if is_doubted && visits >= REVOKING_VISITS {
                    pick.algorithm = baseline.clone();
                } else if is_doubted && baseline.is_native() {
                    // Where the baseline is a stand-in, the gain over native is not in doubt.
                    continue;
                }
                let against_native =
                    fresh.compare(&pick.algorithm, &Candidate::native(collective), space);
                pick.speedup =
                    against_native.filter(|_| !pick.algorithm.is_native()).map(LogRatio::speedup);
            }
        }
        picks
    }

    fn gain(&self, Trial { fresh, .. }: &Trial, pick: &Pick) -> Option<(Cell, [f64; 2])> {
        let (incumbent, space) = (self.incumbent(fresh.cell)?, self.standings.space);
        let before_us = fresh.evidence.time_us(fresh.index_of(incumbent, space)?)?;
        let speedup = fresh.compare(&pick.algorithm, incumbent, space)?.speedup();
        Some((fresh.cell, [before_us, before_us / speedup]))
    }

    fn incumbent(&self, cell: Cell) -> Option<&Candidate> {
        let incumbent = self.task.goals.get(&cell)?.incumbent.as_ref()?;
        (incumbent.is_native() || self.may_run(incumbent, cell)).then_some(incumbent)
    }
}
