//! What the map and the plots share: logarithmic scales, their labels, and each winner's look.

use std::ops::Range;

use collsel_algorithms::Bytes;

/// Dark enough for white text, and ordered so that neighbours differ in more than red and green.
const COLOURS: [&str; 8] =
    ["#1565c0", "#c75300", "#00796b", "#ad1477", "#8a6d00", "#5e35b1", "#3f7d20", "#8d4a3a"];
const NATIVE_COLOUR: &str = "#22272e";

/// Maps logarithms to lengths on the page.
pub(super) struct Axis {
    pub logs: Range<f64>,
    pub lengths: Range<f64>,
}

impl Axis {
    /// Where a logarithm falls, to a tenth of a unit and never off the axis.
    pub fn at(&self, log: f64) -> f64 {
        let share = ((log - self.logs.start) / (self.logs.end - self.logs.start)).clamp(0.0, 1.0);
        tenths(self.lengths.start + share * (self.lengths.end - self.lengths.start))
    }

    /// Where a range of logarithms begins, and how long it is.
    pub fn extent(&self, logs: Range<f64>) -> (f64, f64) {
        (self.at(logs.start), tenths(self.at(logs.end) - self.at(logs.start)))
    }

    /// Up to `count` powers of two on an axis of octaves, with their places.
    pub fn size_ticks(&self, count: usize) -> impl Iterator<Item = (f64, String)> {
        let powers = self.logs.start.ceil() as u32..=(self.logs.end as u32).min(usize::BITS - 1);
        let step = powers.clone().count().div_ceil(count).max(1);
        let text =
            |power: u32| format!("{}{}", Bytes(1usize << power), if power < 10 { "B" } else { "" });
        powers.step_by(step).map(move |power| (self.at(power.into()), text(power)))
    }

    /// Round times in microseconds on an axis of decades, with their places.
    pub fn time_ticks(&self) -> impl Iterator<Item = (f64, f64)> {
        let decades = self.logs.end - self.logs.start;
        let multiples: &[f64] = if decades < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
        (self.logs.start.floor() as i32..=self.logs.end.ceil() as i32)
            .step_by(1 + decades as usize / 10)
            .flat_map(move |power| multiples.iter().map(move |it| it * 10f64.powi(power)))
            .filter(|time_us| self.logs.contains(&time_us.log10()))
            .map(|time_us| (self.at(time_us.log10()), time_us))
    }
}

/// The base-2 logarithm of a size. An empty message lies one octave below one byte.
pub(super) fn octave(bytes: usize) -> f64 {
    (bytes as f64).max(0.5).log2()
}

/// A range of sizes with half an octave to spare at each end.
pub(super) fn octaves_round(least_bytes: usize, most_bytes: usize) -> Range<f64> {
    octave(least_bytes) - 0.5..octave(most_bytes) + 0.5
}

/// A time to three digits, in the unit that suits it.
pub(super) fn duration(time_us: f64) -> String {
    let units = [(1e6, "s"), (1e3, "ms"), (1.0, "µs")];
    let (unit_us, unit) =
        units.into_iter().find(|(unit_us, _)| time_us >= *unit_us).unwrap_or((1e-3, "ns"));
    let value = time_us / unit_us;
    let scale = 10f64.powi((2 - value.log10().floor() as i32).max(0));
    format!("{} {unit}", (value * scale).round() / scale)
}

/// The colour of a span's key.
pub(super) fn colour(key: Option<usize>) -> &'static str {
    key.map_or(NATIVE_COLOUR, |key| COLOURS[key % COLOURS.len()])
}

/// The label of a span's key, which tells winners apart where colour cannot.
pub(super) fn label(key: Option<usize>) -> String {
    key.map_or_else(|| "N".into(), |key| (key + 1).to_string())
}

fn tenths(length: f64) -> f64 {
    (length * 10.0).round() / 10.0
}
