//! Before the algorithms race: other values for the parameters of shared memory.
//!
//! Each value gets a runtime of its own, which differs from the run's in nothing else, and takes
//! turns with it in one-way and two-way traffic at the sizes that the parameter affects.

use std::collections::BTreeMap;
use std::time::Duration;

use collsel_algorithms::Collective::{self, Allreduce, Bcast};
use collsel_profiles::{Parameter, Parameters, Settings};

use super::budget::Costs;
use super::{Event, Observer, Stage};
use crate::judge::{BASELINE, Evidence, SURE};
use crate::statistics::LogRatio;
use crate::{Cell, Result, TimedCandidate, Timer};

/// Each parameter, the values to try, and the sizes to try them at.
const KNOBS: [(&str, &[&str], &[usize]); 7] = [
    ("inline_bytes", &["64", "256", "1KiB"], &[128, 256, 512, 1024]),
    ("packet_bytes", &["16KiB", "32KiB", "64KiB"], &[64 << 10, 512 << 10]),
    ("window_packets", &["4", "8", "16"], &[512 << 10]),
    ("return_to_owner_bytes", &["0", "unlimited"], &[4 << 10, 256 << 10]),
    ("swap_packets", &["true", "false"], &[4 << 10, 256 << 10]),
    ("string_move_bytes", &["2KiB", "unlimited"], &[16 << 10, 256 << 10]),
    ("streaming_bytes", &["4KiB", "64KiB", "unlimited"], &[16 << 10, 256 << 10]),
];

/// The collectives whose fallback algorithms make the traffic.
pub(crate) const SETTINGS_TRAFFIC: [Collective; 2] = [Bcast, Allreduce];

const PASSES: u32 = 8;

/// What a value must gain over all its cells, beyond the noise, as a log ratio. Two runtimes differ
/// by a few percent through the placement of their pages alone.
const MIN_GAIN: f64 = 0.03;

/// The values that beat `current`, for the parameters that are not `fixed`, found by the time `end`
/// on the timer's clock.
pub(crate) fn search_settings(
    timer: &mut dyn Timer,
    current: &Parameters,
    fixed: &Settings,
    end: Duration,
    observer: &mut Observer<'_>,
) -> Result<Settings> {
    let open = KNOBS.iter().filter(|(name, ..)| fixed.get(name).is_none());
    let mut knobs: Vec<Knob> = open.map(|knob| Knob::new(knob, current)).collect();
    let visits: usize = knobs.iter().map(|knob| knob.cells.len()).sum();
    let mut costs = Costs::default();
    let left = |timer: &dyn Timer| match timer.is_stopped() {
        true => Duration::ZERO,
        false => end.saturating_sub(timer.elapsed()),
    };
    for passes_left in (1..=PASSES).rev() {
        let pass = left(timer) / passes_left;
        let (share, next) = (pass / visits.max(1) as u32, timer.elapsed() + pass / 2);
        for Knob { candidates, cells, .. } in &mut knobs {
            for (&cell, evidence) in cells {
                let allowance = costs.allowance(cell, share, left(timer));
                if allowance.suffices() {
                    let (visit, start) =
                        (allowance.visit_by(cell, candidates.clone()), timer.elapsed());
                    let samples = timer.visit(&visit)?;
                    costs.learn(&visit, &samples, timer.elapsed() - start);
                    observer(Event::Visited(Stage::Parameters, &visit, &samples))?;
                    let indices: Vec<usize> = (0..candidates.len()).collect();
                    evidence.record(samples.proximity(), &indices, &samples.times_us);
                }
            }
        }
        timer.rest(next.saturating_sub(timer.elapsed()).min(left(timer)).min(super::MAX_REST));
    }
    let mut found = Settings::default();
    for candidate in knobs.iter().filter_map(Knob::winner) {
        if let TimedCandidate::Setting(name, value) = candidate {
            found.set(name, value).expect("a value that a runtime took");
        }
    }
    Ok(found)
}

struct Knob {
    /// The current value first.
    candidates: Vec<TimedCandidate>,
    cells: BTreeMap<Cell, Evidence>,
}

impl Knob {
    fn new((name, values, sizes): &(&str, &[&str], &[usize]), current: &Parameters) -> Self {
        let now = Parameter::named(name).expect("a declared parameter").value(current);
        let others = values.iter().copied().filter(|&value| value != now);
        let setting = |value: &str| TimedCandidate::Setting((*name).into(), value.into());
        let at = |&bytes| SETTINGS_TRAFFIC.map(|collective| Cell { collective, bytes });
        Self {
            candidates: [now.as_str()].into_iter().chain(others).map(setting).collect(),
            cells: sizes.iter().flat_map(at).map(|cell| (cell, Evidence::default())).collect(),
        }
    }

    /// The value that surely gains most over all cells, and clearly loses in none.
    fn winner(&self) -> Option<&TimedCandidate> {
        let cautious = |index| {
            let part = |cell: &Evidence| {
                Some((1.0, cell.compare(index, BASELINE)?)).filter(|_| !cell.clearly_fails(index))
            };
            let parts: Vec<_> = self.cells.values().map(part).collect::<Option<_>>()?;
            Some((LogRatio::blend(&parts)?.bound(SURE), index))
        };
        let ranked = (BASELINE + 1..self.candidates.len()).filter_map(cautious);
        let (bound, index) = ranked.min_by(|a, b| a.0.total_cmp(&b.0))?;
        (bound < -MIN_GAIN).then(|| &self.candidates[index])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fake::Fake;

    #[test]
    fn only_a_sure_gain_changes_a_parameter_that_is_not_fixed() {
        let truth = |candidate: &TimedCandidate, cell: Cell, _| match &*candidate.to_string() {
            "setting(window_packets=16)" | "setting(packet_bytes=64KiB)" => Some(8.0),
            "setting(swap_packets=false)" => {
                Some(if cell.collective == Bcast { 5.0 } else { 13.0 })
            }
            _ => Some(10.0),
        };
        let (mut fixed, end) = (Settings::default(), Duration::from_secs(3));
        fixed.set("packet_bytes", "32KiB").unwrap();
        let mut timer = Fake::of_candidates(1, truth);
        let found =
            search_settings(&mut timer, &Parameters::default(), &fixed, end, &mut |_| Ok(()));
        assert_eq!(found.unwrap().iter().collect::<Vec<_>>(), [("window_packets", "16")]);
        assert!(timer.elapsed() <= end);
    }
}
