//! The page of `collsel diff`: each line before and after.

use collsel_algorithms::{Bytes, Collective, Shape};
use collsel_profiles::OutputKind;
use collsel_records::{Drift, Line, Point, Trend};
use maud::{Markup, html};

use super::axis::{colour, duration, octaves_round};
use super::frame::{BOTTOM, Frame, count};
use super::page::{document, has_title};
use super::panel::MAX_PANELS;

const TITLE: &str = "collsel diff";

/// The files that such a page may replace.
pub const DRIFT_OUTPUT: OutputKind =
    OutputKind::new("a page of `collsel diff`", |text| has_title(text, TITLE));

const MAX_LINES: usize = 8;
const LINE_HEIGHT: f64 = 15.0;

/// The whole page. `names` are those of the two sides.
pub fn drift_page(drift: &Drift, names: [&str; 2]) -> String {
    let [slower, faster, same] =
        [Some(Trend::Slower), Some(Trend::Faster), None].map(|it| drift.count(it));
    let places = drift.places();
    let body = html! {
        p .headline {
            strong { (slower) } " slower, " strong { (faster) } " faster and " (same) " alike, of "
            (count(slower + faster + same, "time")) " that both sides have"
        }
        p .note {
            "Both axes are logarithmic. Dashed lines are from " (names[0]) ", and solid ones from " (names[1])
            ". A red ring marks a time that surely rose, and a green one a time that surely fell. \
             Point at a dot for its figures."
        }
        @if places.len() > MAX_PANELS {
            p .warning { "Only the first " (MAX_PANELS) " pairs of collective and layout are shown." }
        }
        div .plots { @for &place in places.iter().take(MAX_PANELS) { "\n" (plot(drift, place)) "\n" } }
    };
    document(&format!("{TITLE}: {} and {}", names[0], names[1]), body).into_string()
}

fn plot(drift: &Drift, (collective, shape): (Collective, Shape)) -> Markup {
    let lines = drift.lines.range((collective, shape, Line::Library)..);
    let lines = lines.take_while(|(key, _)| (key.0, key.1) == (collective, shape));
    let lines = Vec::from_iter(lines.take(MAX_LINES).map(|(key, points)| (&key.2, points)));
    let points = || lines.iter().flat_map(|line| line.1);
    let sizes = || points().map(|point| point.bytes);
    let octaves = octaves_round(sizes().min().unwrap_or(0), sizes().max().unwrap_or(0));
    let frame = Frame::new(collective, shape, octaves, points().flat_map(|point| point.times_us));
    let legend = |index: usize| BOTTOM + 34.0 + LINE_HEIGHT * index as f64;
    let content = html! {
        @for (index, &(line, points)) in lines.iter().enumerate() {
            g color=(colour((*line != Line::Library).then_some(index.saturating_sub(1)))) {
                @for (side, class) in ["native", "chosen"].into_iter().enumerate() {
                    polyline class=(class) points=(curve(&frame, points, side)) {}
                }
                @for point in points { (dot(&frame, line, point)) }
                line .chosen x1="10" x2="30" y1=(legend(index) - 4.0) y2=(legend(index) - 4.0) {}
                text .name x="36" y=(legend(index)) { (line) }
            }
        }
    };
    frame.svg(&format!("plot-{collective}-{shape}"), legend(lines.len()), content)
}

fn curve(frame: &Frame, points: &[Point], side: usize) -> String {
    let mut places =
        Vec::from_iter(points.iter().map(|it| frame.place(it.bytes, it.times_us[side])));
    if let [(x, y)] = places[..] {
        places = vec![(x - 40.0, y), (x + 40.0, y)];
    }
    Vec::from_iter(places.iter().map(|(x, y)| format!("{x:.1},{y}"))).join(" ")
}

fn dot(frame: &Frame, line: &Line, point: &Point) -> Markup {
    let Point { bytes, times_us: [before, after], ratio, trend } = *point;
    let (x, y) = frame.place(bytes, after);
    html! {
        @if let Some(trend) = trend { circle class=(trend) cx=(x) cy=(y) r="6" {} }
        circle cx=(x) cy=(y) r="2.6" {
            title { (line) " at " (Bytes(bytes)) ": " (duration(before)) ", then " (duration(after)) ", " (ratio) }
        }
    }
}
