//! The report's first section: where a program's time in collectives goes, and what it gains.

use std::collections::BTreeMap;

use collsel_algorithms::{Bytes, Collective, Name, Shape};
use collsel_profiles::Profile;
use collsel_records::{ComparedRow, RecordedVisit, Records, TraceRow};
use collsel_search::{Estimate, median};
use maud::{Markup, html};

use super::panel::Gain;
use crate::plan::Workload;
use crate::{Cell, Criteria, Prediction, Speedup};

/// The most rows of a table. The others take less time than any of them.
const MAX_ROWS: usize = 40;

/// What is known of a program.
#[derive(Default)]
pub(crate) struct Program {
    pub traced: Vec<TraceRow>,
    /// The rows of each comparison, by the name of its file.
    pub compared: Vec<(String, Vec<ComparedRow>)>,
    /// That of the run which tuned for it; otherwise one follows from the samples.
    pub prediction: Option<Prediction>,
}

impl Program {
    pub(super) fn is_known(&self) -> bool {
        !(self.traced.is_empty() && self.compared.is_empty())
    }

    pub(super) fn section(&self, records: &Records, profile: &Profile) -> Markup {
        html! {
            @for (name, rows) in &self.compared {
                h2 { "The program against the library: " (name) }
                (comparison(rows))
            }
            @if !self.traced.is_empty() {
                h2 { "The program’s time in collectives" }
                (self.trace(&Changes::new(records, profile)))
            }
        }
    }

    fn trace(&self, changes: &Changes) -> Markup {
        let workload = Workload::new(&self.traced, |shape, _| Some(shape));
        let gain = |shape, cell| changes.gain(shape, cell, &workload.ran(shape, cell)?.name());
        let predict = || workload.predict(gain, Criteria::default().confidence);
        let Prediction { traced_us, covered_us, saved_us, margin_us } =
            self.prediction.unwrap_or_else(predict);
        let percent = |time_us: f64| 100.0 * time_us / traced_us.max(f64::MIN_POSITIVE);

        let mut classes = BTreeMap::<_, Vec<&TraceRow>>::new();
        for row in &self.traced {
            classes
                .entry((row.cell.collective, row.shape, row.cell.bytes.checked_ilog2()))
                .or_default()
                .push(row);
        }
        let time_us = |rows: &[&TraceRow]| rows.iter().map(|row| row.time_us).sum::<f64>();
        let mut classes = Vec::from_iter(classes.into_values());
        classes.sort_by(|a, b| time_us(b).total_cmp(&time_us(a)));
        html! {
            @if covered_us > 0.0 {
                p .headline {
                    strong #program { (format!("{:.0}% ±{:.0}", percent(saved_us), percent(margin_us))) }
                    (format!(" of the program’s {:.3} s in collectives is what these rules should save", traced_us / 1e6))
                }
                p .note {
                    (format!("{:.0}% of that time is in calls that were measured. ", percent(covered_us)))
                    "Waiting for late ranks is not saved. `collsel run --compare` measures the gain."
                }
            } @else {
                p .headline { strong #program { (format!("{:.3} s", traced_us / 1e6)) } " in collectives" }
            }
            table .gains {
                (header(&["calls", "time", "ran", "now", "gain"]))
                @for rows in classes.iter().take(MAX_ROWS) {
                    @let row = rows.iter().max_by(|a, b| a.time_us.total_cmp(&b.time_us)).expect("a class has a row");
                    @let gain = changes.gain(row.shape, row.cell, &row.algorithm).map(|it| it.1.speedup(Criteria::default().confidence));
                    tr {
                        (place(row.cell, row.shape))
                        td { (rows.iter().map(|row| u128::from(row.calls)).sum::<u128>()) }
                        (bar(percent(time_us(rows))))
                        td { (row.algorithm) }
                        td { @if let Some(name) = rule_at(changes.profile, row.shape, row.cell) { (name) } @else { "the next layer" } }
                        (speedup(gain))
                    }
                }
            }
            p .note { "Each row holds the sizes with the same highest bit, and shows the one that took most time. Times are means over the ranks where the trace has those, and include waiting." }
        }
    }
}

/// What a profile runs in the place of what a program ran, by the samples.
struct Changes<'a> {
    profile: &'a Profile,
    names: &'a [Name],
    visits: BTreeMap<(Shape, Collective), Vec<RecordedVisit>>,
}

impl<'a> Changes<'a> {
    fn new(records: &'a Records, profile: &'a Profile) -> Self {
        let mut visits = BTreeMap::<_, Vec<_>>::new();
        records
            .visits()
            .for_each(|it| visits.entry((it.shape, it.cell.collective)).or_default().push(it));
        Self { profile, names: &records.names, visits }
    }

    /// The time of what `ran`, and the rule's choice against it, at the sizes within a factor of two.
    fn gain(&self, shape: Shape, cell: Cell, ran: &Name) -> Option<(f64, Estimate)> {
        let now = rule_at(self.profile, shape, cell)?;
        let is_near = |it: &&RecordedVisit| {
            it.cell.bytes.max(cell.bytes).max(8) / 2 <= it.cell.bytes.min(cell.bytes).max(8)
        };
        let pair = |visit: &RecordedVisit| {
            let time_us = |name: &Name| {
                median(&visit.series.iter().find(|it| self.names[it.0] == *name)?.1)
                    .filter(|&it| it > 0.0)
            };
            Some((time_us(ran)?, (time_us(now)? / time_us(ran)?).ln()))
        };
        let (times_us, ratios): (Vec<_>, Vec<_>) = self
            .visits
            .get(&(shape, cell.collective))?
            .iter()
            .filter(is_near)
            .filter_map(pair)
            .unzip();
        Some((median(&times_us)?, Estimate::of(&ratios)?))
    }
}

fn comparison(rows: &[ComparedRow]) -> Markup {
    let time_us =
        |row: &ComparedRow, side: usize| row.times_us.map_or(0.0, |it| it[side] * row.calls as f64);
    let [tuned_us, native_us] =
        [0, 1].map(|side| rows.iter().map(|row| time_us(row, side)).sum::<f64>());
    // A sum's margin is those of its parts, each by its share of the time.
    let weighed = rows.iter().filter_map(|row| Some((time_us(row, 0), row.speedup?)));
    let collectives =
        Speedup::mean(weighed).map(|it| Speedup { factor: native_us / tuned_us, ..it });
    let shares = || rows.iter().filter_map(|row| Some((row.share?, row.speedup?)));
    let left = 1.0 - shares().map(|(share, it)| share * (1.0 - 1.0 / it.factor)).sum::<f64>();
    // A row's noise may lie on either side, and weighs by its share of that side's run.
    let part = |(share, it): (f64, Speedup)| it.margin * share.max(share / it.factor / left);
    let margin = shares().map(|row| part(row).powi(2)).sum::<f64>().sqrt();
    let job = (shares().count() > 0 && left > 0.0).then(|| Speedup { factor: 1.0 / left, margin });
    let mut rows = Vec::from_iter(rows);
    rows.sort_by(|a, b| time_us(b, 1).total_cmp(&time_us(a, 1)));
    html! {
        @if let Some(job) = job { p .headline { strong .job { (format!("{job:.3}")) } " the whole job’s speed under the MPI library" } }
        @if let Some(collectives) = collectives {
            p { "Waiting apart, its collectives are " (collectives) " as fast." }
        } @else { p { "Too few calls were compared to tell." } }
        table .gains {
            (header(&["calls", "the library’s time", "algorithm", "collsel, µs", "library, µs", "gain"]))
            @for row in rows.into_iter().take(MAX_ROWS) {
                tr {
                    (place(row.cell, row.shape))
                    td { (row.calls) }
                    (bar(100.0 * time_us(row, 1) / native_us.max(f64::MIN_POSITIVE)))
                    td { (row.algorithm) }
                    @for side in 0..2 { td { @if let Some(times_us) = row.times_us { (format!("{:.2}", times_us[side])) } @else { "–" } } }
                    (speedup(row.speedup))
                }
            }
        }
    }
}

fn header(columns: &[&str]) -> Markup {
    html! { thead { tr { th { "collective" } th { "size" } th { "layout" } @for column in columns { th { (column) } } } } }
}

fn place(cell: Cell, shape: Shape) -> Markup {
    html! { th { (cell.collective) } td { (Bytes(cell.bytes)) } td { (shape) } }
}

fn bar(percent: f64) -> Markup {
    html! { td .gain style=(format!("--share:{percent:.0}%")) { (format!("{percent:.1}%")) } }
}

fn speedup(speedup: Option<Speedup>) -> Markup {
    let loses = speedup.is_some_and(|it| it.factor.ln() + it.margin < 0.0);
    html! { td .loss[loses] { @if let Some(speedup) = speedup { (Gain { speedup, is_confirmed: true }) } @else { "–" } } }
}

/// What the profile runs for a call, if it has a rule.
fn rule_at(profile: &Profile, shape: Shape, cell: Cell) -> Option<&collsel_algorithms::Name> {
    Some(&profile.rule(shape, cell.collective, Bytes(cell.bytes))?.algorithm)
}
