//! What the report says about one collective on one layout.

use std::collections::{BTreeMap, HashMap};
use std::ops::{Range, RangeInclusive};

use collsel_algorithms::{Bytes, Collective, Name, Shape};
use collsel_profiles::{Profile, Rule};
use indexmap::IndexSet;

use super::axis::{octave, octaves_round};
use super::curves::{Curves, Visits};
use super::levels::{Sighting, middle};
use crate::Stage;
use collsel_records::Records;
use collsel_search::ELEMENT_BYTES;
use collsel_search::{Criteria, Estimate, Speedup};

/// The most panels in a report, which is about as many as a browser lays out with ease.
pub(super) const MAX_PANELS: usize = 1000;

/// Neighbouring sizes further apart than this leave a gap.
const MAX_STEP: usize = 8;

pub(super) struct Panel<'a> {
    /// The index of its device's section of the page.
    pub section: usize,
    pub collective: Collective,
    pub shape: Shape,
    /// The sizes that have samples, ascending; there is at least one.
    pub sizes: Vec<usize>,
    pub curves: Curves<'a>,
    /// The rules that cover any of the measured range.
    pub spans: Vec<Span<'a>>,
}

/// One rule, over the sizes that it covers.
pub(super) struct Span<'a> {
    pub algorithm: &'a Name,
    /// Numbers the collective's chosen algorithms, alike on every layout; `None` for native.
    pub key: Option<usize>,
    pub bytes: Range<usize>,
    pub crossover: Option<&'a RangeInclusive<Bytes>>,
    pub gain: Option<Gain>,
}

/// Native's time over the chosen algorithm's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Gain {
    pub speedup: Speedup,
    /// Whether it comes from the profile or from confirming samples. Others flatter a winner.
    pub is_confirmed: bool,
}

/// The panels, by collective and layout. If there are too many, one more than [`MAX_PANELS`].
pub(super) fn panels<'a>(records: &'a Records, profile: &'a Profile) -> Vec<Panel<'a>> {
    let mut all = BTreeMap::<(Collective, Shape), Visits>::new();
    for visit in records.visits().filter(|visit| visit.stage != Some(Stage::Parameters)) {
        let sighting = Sighting::new(&visit);
        let visits = all.entry((visit.cell.collective, visit.shape)).or_default();
        visits.entry(visit.cell.bytes).or_insert_with(|| Vec::with_capacity(1)).push(sighting);
        if all.len() > MAX_PANELS + 1 {
            all.pop_last();
        }
    }
    let indices: HashMap<_, _> = records.names.iter().zip(0..).collect();
    let native = records.names.iter().position(is_native);
    let mut keys = BTreeMap::<Collective, IndexSet<&Name>>::new();
    let panel = |((collective, shape), visits): (_, Visits)| {
        let sizes: Vec<_> = visits.keys().copied().collect();
        let mut spans = spans(profile, collective, shape);
        spans.retain(|span| span.bytes.end > sizes[0] && Some(&span.bytes.start) <= sizes.last());
        for span in spans.iter_mut().filter(|span| !is_native(span.algorithm)) {
            span.key = Some(keys.entry(collective).or_default().insert_full(span.algorithm).0);
            let pair = indices.get(span.algorithm).copied().zip(native);
            span.gain = span.gain.or_else(|| measured_gain(&visits, &span.bytes, pair?));
        }
        let curves = Curves::new(&visits, &records.names, native);
        Panel { section: 0, collective, shape, sizes, curves, spans }
    };
    all.into_iter().map(panel).collect()
}

/// The `id` of an element in a section.
pub(super) fn id(name: &str, section: usize) -> String {
    if section == 0 { name.into() } else { format!("{name}-{}", section + 1) }
}

pub(super) fn is_native(name: &Name) -> bool {
    name.head() == "native" && name.arguments().next().is_none()
}

impl Panel<'_> {
    /// The `id` of its plot.
    pub fn id(&self) -> String {
        id(&format!("plot-{}-{}", self.collective, self.shape), self.section)
    }

    /// The measured range, in octaves.
    pub fn octaves(&self) -> Range<f64> {
        octaves_round(self.sizes[0], self.sizes[self.sizes.len() - 1])
    }

    /// The part of the measured range that a rule covers, in octaves.
    pub fn octaves_of(&self, span: &Span) -> Range<f64> {
        let all = self.octaves();
        let start = if span.bytes.start == 0 { all.start } else { octave(span.bytes.start) };
        start.max(all.start)..octave(span.bytes.end).min(all.end)
    }

    /// The mean over the measured range, in which each octave counts alike. There is none unless
    /// every rule's gain is known.
    pub fn gain(&self) -> Option<Gain> {
        let weigh = |span: &Span| {
            let octaves = self.octaves_of(span);
            Some((octaves.end - octaves.start, span.gain?))
        };
        Gain::mean(&self.spans.iter().map(weigh).collect::<Option<Vec<_>>>()?)
    }

    /// The sizes that have no samples, in words.
    pub fn gaps(&self) -> Vec<String> {
        let (least, most) = (Bytes(self.sizes[0]), Bytes(self.sizes[self.sizes.len() - 1]));
        let below = (least.0 > ELEMENT_BYTES).then(|| format!("below {least}"));
        let between = (self.sizes.windows(2))
            .filter(|pair| pair[1] > pair[0].max(1).saturating_mul(MAX_STEP))
            .map(|pair| format!("between {} and {}", Bytes(pair[0]), Bytes(pair[1])));
        let above = (self.collective != Collective::Barrier).then(|| format!("above {most}"));
        below.into_iter().chain(between).chain(above).collect()
    }
}

impl Gain {
    /// The weighted geometric mean.
    pub fn mean(parts: &[(f64, Self)]) -> Option<Self> {
        let speedup = Speedup::mean(parts.iter().map(|&(weight, gain)| (weight, gain.speedup)))?;
        Some(Self { speedup, is_confirmed: parts.iter().all(|(_, gain)| gain.is_confirmed) })
    }
}

impl std::fmt::Display for Gain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Speedup { factor, margin } = self.speedup;
        write!(f, "{}{factor:.2}×", if self.is_confirmed { "" } else { "≈" })?;
        if margin > 0.0 {
            write!(f, " ±{:.0}%", (100.0 * margin.exp_m1()).clamp(1.0, 999.0))
        } else {
            Ok(())
        }
    }
}

/// The rules that a communicator of this shape gets: its nearest layout's, over the general ones.
fn spans(profile: &Profile, collective: Collective, shape: Shape) -> Vec<Span<'_>> {
    let layout = profile.nearest(shape);
    let [own, general] = [layout.map(|layout| &layout.rules), Some(&profile.rules)]
        .map(|rules| rules.and_then(|it| it.get(&collective)).map_or(&[][..], Vec::as_slice));
    let applies = |rule: &&Rule| own.first().is_none_or(|first| rule.from < first.from);
    // What was recorded on another layout is no evidence for this one.
    let is_exact = layout.is_some_and(|layout| layout.shape == shape);
    let rules: Vec<_> = (general.iter().filter(applies).map(|rule| (rule, false)))
        .chain(own.iter().map(|rule| (rule, is_exact)))
        .collect();
    let ends = rules.iter().skip(1).map(|(next, _)| next.from.0).chain([usize::MAX]);
    (rules.iter().zip(ends).filter(|it| !it.0.0.inherits()))
        .map(|(&(rule, is_exact), end)| {
            let recorded = rule.speedup.filter(|&factor| is_exact && factor > 0.0);
            let factor = if is_native(&rule.algorithm) { Some(1.0) } else { recorded };
            let margin = rule
                .interval
                .filter(|it| it[0] > 0.0)
                .map_or(0.0, |[low, high]| (high / low).ln().abs() / 2.0);
            Span {
                algorithm: &rule.algorithm,
                key: None,
                bytes: rule.from.0..end,
                crossover: rule.crossover.as_ref().filter(|_| is_exact),
                gain: factor
                    .map(|factor| Gain { speedup: Speedup { factor, margin }, is_confirmed: true }),
            }
        })
        .collect()
}

/// From the confirming visits that timed both algorithms, or failing those from any that did.
fn measured_gain(
    all: &Visits,
    bytes: &Range<usize>,
    (chosen, native): (usize, usize),
) -> Option<Gain> {
    [true, false].into_iter().find_map(|is_confirmed| {
        let factors = all.range(bytes.clone()).filter_map(|(_, visits)| {
            let visits = visits
                .iter()
                .filter(|visit| (visit.stage == Some(Stage::Confirming)) == is_confirmed);
            let ratios = Vec::from_iter(
                visits.filter_map(|it| Some(it.log_of(chosen)? - it.log_of(native)?)),
            );
            let margin =
                Estimate::of(&ratios).map_or(0.0, |it| it.margin(Criteria::default().confidence));
            Some((1.0, Speedup { factor: (-middle(ratios.into_iter())?).exp(), margin }))
        });
        Some(Gain { speedup: Speedup::mean(factors)?, is_confirmed })
    })
}
