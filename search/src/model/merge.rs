//! From each size's race to a few rules, and whether the evidence supports each.

use collsel_algorithms::Collective;
use rustc_hash::FxHashSet;

use super::{Criteria, Estimate, Race, Standings};
use crate::{Candidate, Cell};

/// Measured sizes that are further apart than this say nothing of those between them.
pub(crate) const MOST_STEP: usize = 8;

/// The loss that a size is charged for having no rule: more than any choice has.
const NO_RULE_LOSS: f64 = 100.0;

/// Where one rule serves all sizes, the loss that it is charged for a size that did not time it.
const UNTIMED_LOSS: f64 = 1.0;

/// The cost model cannot tell prices apart that are within this log ratio.
const MODEL_RESOLUTION: f64 = 0.1;

/// The choice for some neighbouring sizes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Pick {
    pub algorithm: Candidate,
    /// In order of size; never empty.
    pub cells: Vec<Cell>,
}

impl Pick {
    pub fn first(&self) -> Cell {
        self.cells[0]
    }

    pub fn last(&self) -> Cell {
        self.cells[self.cells.len() - 1]
    }
}

impl Standings {
    /// The choices with the least sum of losses and costs of rules, among those that `stand`.
    pub(crate) fn picks(
        &self,
        collective: Collective,
        stands: impl Fn(&Pick) -> bool,
    ) -> Vec<Pick> {
        let races = Vec::from_iter(self.measured(collective));
        let mut names = vec![self.baseline(collective)];
        names.extend(races.iter().flat_map(|race| self.contenders(race)));
        let mut seen = FxHashSet::default();
        names.retain(|name| seen.insert(name.clone()));
        let has_one_rule = self.space.has_one_rule(collective);
        let row = |race: &&Race| {
            Vec::from_iter(names.iter().map(|name| self.charge(race, name)).chain([NO_RULE_LOSS]))
        };
        let mut losses = Vec::from_iter(races.iter().map(row));
        let rule_cost = if has_one_rule { f64::MAX } else { self.criteria.rule_cost };
        loop {
            let path = Vec::from_iter(cheapest_path(&losses, rule_cost).into_iter().enumerate());
            let joins = |a: &(usize, usize), b: &(usize, usize)| {
                a.1 == b.1
                    && (has_one_rule || self.are_neighbours(races[a.0].cell, races[b.0].cell))
            };
            let (mut picks, mut all_stand) = (Vec::<Pick>::new(), true);
            for run in path.chunk_by(joins) {
                let Some(algorithm) = names.get(run[0].1).cloned() else { continue };
                let pick =
                    Pick { algorithm, cells: run.iter().map(|it| races[it.0].cell).collect() };
                let Some(pick) = [self.break_tie(pick.clone()), pick].into_iter().find(&stands)
                else {
                    // Where it runs already, it may yet stand without the other sizes.
                    let is_new = |&&(race, name): &&(usize, usize)| {
                        let index = |it: &Candidate| races[race].index_of(it, &*self.space);
                        index(&names[name]) != index(&self.incumbent(races[race].cell))
                    };
                    let has_new = !has_one_rule && run.iter().any(|it| is_new(&it));
                    for &(race, name) in run.iter().filter(|it| !has_new || is_new(it)) {
                        losses[race][name] = f64::INFINITY;
                    }
                    all_stand = false;
                    continue;
                };
                match picks.last_mut() {
                    Some(last) if last.algorithm == pick.algorithm && self.meet(last, &pick) => {
                        last.cells.extend(pick.cells)
                    }
                    _ => picks.push(pick),
                }
            }
            if all_stand {
                return picks;
            }
        }
    }

    /// Whether the samples show that `pick` gains over the baseline, and loses nothing that matters
    /// to what would run without it.
    pub(super) fn supports(&self, pick: &Pick) -> bool {
        let Criteria { confidence, least_gain, .. } = self.criteria;
        let baseline = self.baseline(pick.algorithm.collective());
        let was_dropped = |cell: Cell, candidate: &Candidate| {
            self.race(cell).is_some_and(|race| {
                race.index_of(candidate, &*self.space).is_some_and(|it| race.was_dropped(it))
            })
        };
        // The incumbent is always timed afresh, unless the winner takes the same steps under another name.
        let rival = |cell| {
            Some(self.incumbent(cell))
                .filter(|it| !was_dropped(cell, it))
                .unwrap_or_else(|| pick.algorithm.clone())
        };
        let change = Estimate::mean(
            self.ratios(pick, rival, Race::compare).filter(|&it| it != Estimate::TIE),
        );
        let is_harmless = change.is_none_or(|it| it.upper(confidence) < least_gain);
        let [pooled, fresh] = [Race::compare, Race::compare_afresh]
            .map(|by| Estimate::mean(self.ratios(pick, |_| baseline.clone(), by)));
        let Some(pooled) = pooled.filter(|_| pick.algorithm != baseline) else {
            // That the baseline ran before is no evidence for it, if another seems faster.
            // The library may lead where it is timed only to show the gain.
            let leader = |cell| {
                let leader = self.race(cell).map(|it| it.candidate(it.leader));
                leader.filter(|it| self.may_run(it, cell)).unwrap_or(&baseline).clone()
            };
            let lag = Estimate::mean(self.ratios(pick, leader, Race::compare));
            let trails =
                change.is_none() && lag.is_some_and(|it| it.centre > self.criteria.rule_cost);
            return is_harmless && pick.algorithm == baseline && (self.is_foreign || !trails);
        };
        // The samples that chose it flatter it, the more so the more it was chosen from.
        let field = self.race(pick.first()).map_or(1, |race| race.timed().count() - 1).max(1);
        let is_sure =
            self.is_foreign || pooled.upper(1.0 - (1.0 - confidence) / field as f64) < 0.0;
        let gains = match fresh {
            Some(fresh) => fresh.upper(confidence) < 0.0 || (is_sure && fresh.centre < 0.0),
            None => is_sure && !pick.cells.iter().any(|&cell| was_dropped(cell, &pick.algorithm)),
        };
        gains && pooled.centre < -least_gain && (is_harmless || self.is_foreign)
    }

    /// `pick` against `other`: by fresh samples where there are any, unless those are too few to
    /// show the gain that all samples do.
    pub(crate) fn gain(&self, pick: &Pick, other: &Candidate) -> Option<Estimate> {
        let best = |race: &Race, a, b| race.compare_afresh(a, b).or_else(|| race.compare(a, b));
        let [fresh, pooled] = [best, Race::compare]
            .map(|by| Estimate::mean(self.ratios(pick, |_| other.clone(), by)));
        let is_sure = |it: &Estimate| it.upper(self.criteria.confidence) < 0.0;
        fresh.filter(is_sure).or(pooled.filter(is_sure)).or(fresh)
    }

    /// Of the candidates that are as good as `pick` at all its sizes, the first that suits the other
    /// layouts that its rule will serve.
    fn break_tie(&self, pick: Pick) -> Pick {
        if pick.algorithm == self.baseline(pick.algorithm.collective()) {
            return pick;
        }
        let known = self.space.candidates(pick.last()).into_iter().chain([pick.algorithm.clone()]);
        let mut tied = Vec::from_iter([self.incumbent(pick.first())].into_iter().chain(known));
        tied.retain(|name| {
            let ratio = |&cell: &Cell| {
                let race =
                    self.race(cell).filter(|_| self.may_run(name, cell) && !name.is_native())?;
                race.index_of(name, &*self.space).filter(|&it| !race.was_dropped(it))?;
                self.charge(race, name)
                    .is_finite()
                    .then(|| self.compare_in(race, name, &pick.algorithm))?
            };
            let ratios: Option<Vec<Estimate>> = pick.cells.iter().map(ratio).collect();
            let ratios = ratios
                .filter(|all| all.iter().all(|it| it.centre - it.error < self.criteria.rule_cost));
            // A transport setting has to show its gain, or the luckiest of many would stay.
            let is_plainer = pick.algorithm.plain().as_ref() == Some(name);
            let loss = |it: Estimate| {
                if is_plainer { it.lower(self.criteria.confidence) } else { it.centre + it.error }
            };
            ratios.and_then(Estimate::mean).is_some_and(|it| loss(it) < self.criteria.least_gain)
        });
        let sample = [pick.first(), pick.cells[pick.cells.len() / 2], pick.last()];
        let price = |name| {
            sample.iter().map(|&cell| self.space.price_elsewhere(name, cell)).sum::<f64>() / 3.0
        };
        let prices = Vec::from_iter(tied.iter().map(price));
        let least = prices.iter().copied().fold(f64::INFINITY, f64::min);
        match prices.iter().position(|&price| price <= least + MODEL_RESOLUTION) {
            Some(index) => Pick { algorithm: tied.swap_remove(index), ..pick },
            None => pick,
        }
    }

    /// Whether rules may meet between two sizes, the smaller first.
    pub(crate) fn are_neighbours(&self, low: Cell, high: Cell) -> bool {
        self.is_foreign || high.bytes <= low.bytes.saturating_mul(MOST_STEP)
    }

    /// The names that a race puts forward.
    fn contenders(&self, race: &Race) -> Vec<Candidate> {
        let ranked = race.timed().filter_map(|index| Some((race.loss(index)?.shrunk(), index)));
        let fastest = ranked.min_by(|a, b| a.0.total_cmp(&b.0)).map(|it| it.1);
        let confirmed = race.timed().filter(|&index| race.fresh_visits_of(index) > 0);
        let names = confirmed
            .chain([race.leader])
            .chain(fastest)
            .map(|index| race.candidate(index).clone());
        names.chain([self.incumbent(race.cell)]).collect()
    }

    /// The loss that `name` is charged in a race; infinite where no rule may choose it.
    fn charge(&self, race: &Race, name: &Candidate) -> f64 {
        let has_one_rule = self.space.has_one_rule(race.cell.collective);
        let loss = |index| {
            let loss = race.loss(index)?.shrunk();
            if index == Race::BASELINE {
                return Some(loss - self.criteria.least_gain);
            }
            let gains = race.may_win(index, self.criteria)
                && race.compare(index, Race::BASELINE)?.centre < 0.0;
            // One that was not timed afresh gets its turn only if the winner has failed there.
            let doubt = if race.was_dropped(index) { self.criteria.rule_cost } else { 0.0 };
            (gains || has_one_rule).then_some(loss + doubt)
        };
        let index = race.index_of(name, &*self.space);
        let is_baseline =
            index == Some(Race::BASELINE) && *name == self.baseline(race.cell.collective);
        let is_barred = !is_baseline && !self.may_run(name, race.cell);
        match index.and_then(loss) {
            _ if is_barred => f64::INFINITY,
            Some(loss) => loss,
            None if has_one_rule => UNTIMED_LOSS,
            None => f64::INFINITY,
        }
    }

    /// `pick` against `other`, at each of its sizes where `compare` can tell.
    fn ratios(
        &self,
        pick: &Pick,
        other: impl Fn(Cell) -> Candidate,
        compare: impl Fn(&Race, usize, usize) -> Option<Estimate>,
    ) -> impl Iterator<Item = Estimate> {
        pick.cells.iter().filter_map(move |&cell| {
            let (race, space) = (self.race(cell)?, &*self.space);
            compare(
                race,
                race.index_of(&pick.algorithm, space)?,
                race.index_of(&other(cell), space)?,
            )
        })
    }
}

/// A column for each row of `losses`, with the least sum of losses and costs of changes.
fn cheapest_path(losses: &[Vec<f64>], change_cost: f64) -> Vec<usize> {
    let cheapest = |costs: &[f64]| {
        (0..costs.len()).min_by(|&a, &b| costs[a].total_cmp(&costs[b])).unwrap_or(0)
    };
    // The cost of the cheapest path so far that ends in each column, and where each came from.
    let (mut costs, mut sources) = (vec![0.0; losses.first().map_or(0, Vec::len)], Vec::new());
    for row in losses {
        let best = cheapest(&costs);
        let change = costs[best] + change_cost;
        sources.push(Vec::from_iter(
            (0..costs.len()).map(|it| if costs[it] <= change { it } else { best }),
        ));
        costs.iter_mut().zip(row).for_each(|(cost, loss)| *cost = cost.min(change) + loss);
    }
    let back = |column: &mut usize, sources: &Vec<usize>| {
        Some(std::mem::replace(column, sources[*column]))
    };
    let mut path = Vec::from_iter(sources.iter().rev().scan(cheapest(&costs), back));
    path.reverse();
    path
}
