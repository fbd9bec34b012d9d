//! Where a program spends its time in collectives, and what tuning would save it.

use std::collections::BTreeMap;

use collsel_algorithms::{Collective, Shape};

use crate::Cell;
use collsel_records::TraceRow;
use collsel_search::Candidate;
use collsel_search::ELEMENT_BYTES;
use collsel_search::{Estimate, Goal, Sizes};

/// The share of the budget that is spread evenly, so that no traced size goes unmeasured.
const EVEN_SHARE: f64 = 0.1;

/// The rows of a trace, gathered into cells: one for each doubling of size, at the size that took
/// most time there.
#[derive(Debug, Default)]
pub(crate) struct Workload {
    loads: BTreeMap<(Shape, Cell), Load>,
    /// The least size of each collective, rounded down.
    least_bytes: BTreeMap<(Shape, Collective), usize>,
    /// The time of the calls whose size the trace does not give.
    unsized_us: BTreeMap<(Shape, Collective), f64>,
    total_us: f64,
}

#[derive(Debug)]
struct Load {
    incumbent: Candidate,
    calls: f64,
    time_us: f64,
}

/// What a traced program would gain from a profile.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Prediction {
    /// Its time in collectives, as traced.
    pub traced_us: f64,
    /// The part of that time which it spent on layouts and sizes that were measured.
    pub covered_us: f64,
    /// How much less time it should take. Waiting for late ranks is not saved.
    pub saved_us: f64,
    /// Half the width of the interval of that.
    pub margin_us: f64,
}

impl Workload {
    /// `place` gives the layout on which a row's calls are to be measured, if they are.
    pub fn new(rows: &[TraceRow], place: impl Fn(Shape, Cell) -> Option<Shape>) -> Self {
        let mut workload =
            Self { total_us: rows.iter().map(|row| row.time_us).sum(), ..Self::default() };
        let mut octaves: BTreeMap<_, Vec<(Cell, &TraceRow)>> = BTreeMap::new();
        for row in rows {
            let Cell { collective, bytes } = row.cell;
            let bytes = match collective {
                Collective::Barrier => 0,
                _ => bytes.clamp(1, usize::MAX / 2).next_multiple_of(ELEMENT_BYTES),
            };
            let cell = Cell { collective, bytes };
            let Some(shape) = place(row.shape, cell) else { continue };
            if collective.has_private_counts() && row.cell.bytes == 0 {
                *workload.unsized_us.entry((shape, collective)).or_default() += row.time_us;
                continue;
            }
            octaves
                .entry((shape, collective, bytes.checked_ilog2()))
                .or_default()
                .push((cell, row));
            let floor = bytes.min((row.cell.bytes / ELEMENT_BYTES).max(1) * ELEMENT_BYTES);
            let least = workload.least_bytes.entry((shape, collective)).or_insert(floor);
            *least = floor.min(*least);
        }
        for ((shape, collective, _), rows) in octaves {
            let heaviest = rows.iter().max_by(|a, b| a.1.time_us.total_cmp(&b.1.time_us));
            let (cell, heaviest) = heaviest.expect("an octave has a row");
            let load = Load {
                incumbent: Candidate::named(collective, &heaviest.algorithm),
                calls: rows.iter().map(|(_, row)| row.calls as f64).sum(),
                time_us: rows.iter().map(|(_, row)| row.time_us).sum(),
            };
            workload.loads.insert((shape, *cell), load);
        }
        workload
    }

    /// Each layout's cells, with weights that follow the program's time. Calls of unknown size get all `sizes`.
    pub fn goals(&self, sizes: Sizes) -> BTreeMap<Shape, BTreeMap<Cell, Goal>> {
        let placed_us: f64 = self
            .loads
            .values()
            .map(|load| load.time_us)
            .chain(self.unsized_us.values().copied())
            .sum();
        let even = EVEN_SHARE / (self.loads.len() + self.unsized_us.len()) as f64;
        let weight =
            |time_us: f64| even + (1.0 - EVEN_SHARE) * time_us / placed_us.max(f64::MIN_POSITIVE);
        let mut goals: BTreeMap<Shape, BTreeMap<Cell, Goal>> = BTreeMap::new();
        for (&(shape, collective), &time_us) in &self.unsized_us {
            let cells = sizes.cells(collective);
            let goal = Goal { weight: weight(time_us) / cells.len() as f64, traced: None };
            goals
                .entry(shape)
                .or_default()
                .extend(cells.into_iter().map(|cell| (cell, goal.clone())));
        }
        for (&(shape, collective), &min_bytes) in &self.least_bytes {
            // Rules start at the least size that was measured.
            let least = Cell { collective, bytes: min_bytes };
            goals.entry(shape).or_default().insert(least, Goal { weight: even, traced: None });
        }
        for (&(shape, cell), load) in &self.loads {
            let goal = Goal { weight: weight(load.time_us), traced: Some(load.incumbent.clone()) };
            goals.entry(shape).or_default().insert(cell, goal);
        }
        goals
    }

    /// What the program ran in one of the cells.
    pub fn ran(&self, shape: Shape, cell: Cell) -> Option<&Candidate> {
        self.loads.get(&(shape, cell)).map(|load| &load.incumbent)
    }

    /// `gain` gives a cell's measured time for one call before, and the change.
    pub fn predict(
        &self,
        gain: impl Fn(Shape, Cell) -> Option<(f64, Estimate)>,
        confidence: f64,
    ) -> Prediction {
        let (mut covered_us, mut savings) = (0.0, Vec::new());
        for (&(shape, cell), load) in &self.loads {
            let Some((before_us, change)) = gain(shape, cell) else { continue };
            let working_us = load.time_us.min(load.calls * before_us);
            let after_us = working_us * change.centre.exp();
            covered_us += load.time_us;
            savings.push(Estimate { centre: working_us - after_us, ..change.times(after_us) });
        }
        let saving = Estimate::sum(savings);
        Prediction {
            traced_us: self.total_us,
            covered_us,
            saved_us: saving.centre,
            margin_us: saving.margin(confidence),
        }
    }
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective::{Allreduce, Bcast};

    use super::*;

    fn workload() -> Workload {
        let row = |(shape, collective, bytes, calls, time_us): (&str, _, _, _, _)| TraceRow {
            shape: shape.parse().unwrap(),
            cell: Cell { collective, bytes },
            algorithm: "native".parse().unwrap(),
            calls,
            time_us,
        };
        let rows = [
            ("1x2", Allreduce, 4, 1000, 9000.0),
            ("1x2", Bcast, 1030, 10, 100.0),
            ("1x2", Bcast, 2000, 90, 900.0),
            ("8x2", Bcast, 64, 1, 5000.0),
        ];
        Workload::new(&rows.map(row), |shape, _| (shape.nodes == 1).then_some(shape))
    }

    #[test]
    fn the_budget_goes_where_the_time_went() {
        let goals = workload().goals(Sizes::default()).into_values().flatten();
        let goals: Vec<_> =
            goals.map(|(cell, goal)| format!("{cell} {:.2}", goal.weight)).collect();
        assert_eq!(goals, ["bcast 1KiB 0.05", "bcast 2000 0.14", "allreduce 8 0.86"]);
    }

    #[test]
    fn waiting_for_late_ranks_is_not_saved() {
        // An allreduce takes 2 us of the traced 9; a bcast takes all of its 10.
        let gain = |_, cell: Cell| {
            let (before_us, factor) = if cell.bytes == 8 { (2.0, 0.5_f64) } else { (20.0, 0.25) };
            Some((before_us, Estimate { centre: factor.ln(), error: 0.01, freedom: 1e9 }))
        };
        let Prediction { traced_us, covered_us, saved_us, margin_us } =
            workload().predict(gain, 0.95);
        assert_eq!(
            [traced_us, covered_us, saved_us, margin_us].map(f64::round),
            [15000.0, 10000.0, 1750.0, 20.0]
        );
    }

    #[test]
    fn calls_of_unknown_size_are_tuned_at_all_sizes_and_not_called_measured() {
        let (shape, cell) =
            ("1x2".parse().unwrap(), Cell { collective: Collective::Alltoallw, bytes: 0 });
        let row = TraceRow {
            shape,
            cell,
            algorithm: "native".parse().unwrap(),
            calls: 9,
            time_us: 900.0,
        };
        let workload = Workload::new(&[row], |shape, _| Some(shape));
        assert!(
            workload.goals(Sizes::default())[&shape]
                .keys()
                .eq(&Sizes::default().cells(cell.collective))
        );
        let gain = |_, _| Some((1.0, Estimate { centre: -1.0, error: 0.0, freedom: 1.0 }));
        assert_eq!(workload.predict(gain, 0.95).covered_us, 0.0);
    }
}
