//! What every plot of time against size has: its canvas, title, axes and grid.

use std::ops::Range;

use collsel_algorithms::{Collective, Shape};
use maud::{Markup, PreEscaped, html};

use super::axis::{Axis, duration, octave};

const STYLE: &str = include_str!("plot.css");

const WIDTH: f64 = 540.0;
pub(super) const LEFT: f64 = 54.0;
pub(super) const RIGHT: f64 = 530.0;
pub(super) const TOP: f64 = 46.0;
pub(super) const BOTTOM: f64 = 276.0;

/// The frame round the curves of one collective on one layout.
pub(super) struct Frame {
    collective: Collective,
    shape: Shape,
    pub x: Axis,
    y: Axis,
}

impl Frame {
    /// One that holds these sizes and times.
    pub fn new(
        collective: Collective,
        shape: Shape,
        octaves: Range<f64>,
        times_us: impl Iterator<Item = f64>,
    ) -> Self {
        let widen = |(low, high): (f64, f64), decade| (low.min(decade), high.max(decade));
        let (low, high) = times_us.map(f64::log10).fold((f64::MAX, f64::MIN), widen);
        let margin = (0.04 * (high - low)).max(0.5 - (high - low) / 2.0);
        let x = Axis { logs: octaves, lengths: LEFT..RIGHT };
        Self {
            collective,
            shape,
            x,
            y: Axis { logs: low - margin..high + margin, lengths: BOTTOM..TOP },
        }
    }

    /// Where a point lies.
    pub fn place(&self, bytes: usize, time_us: f64) -> (f64, f64) {
        (self.x.at(octave(bytes)), self.y.at(time_us.log10()))
    }

    /// An SVG that can stand alone, on one line of text.
    pub fn svg(&self, id: &str, height: f64, content: Markup) -> Markup {
        html! {
            svg .collsel-plot id=(id) xmlns="http://www.w3.org/2000/svg"
                width=(WIDTH) height=(height) viewBox={ "0 0 " (WIDTH) " " (height) } {
                style { (PreEscaped(STYLE.replace('\n', ""))) }
                rect width=(WIDTH) height=(height) fill="#fff" {}
                text .title x="10" y="20" {
                    (self.collective) " on " (count(self.shape.nodes, "node")) " × "
                    (count(self.shape.ranks_per_node, "rank"))
                }
                @for (y, time_us) in self.y.time_ticks() {
                    line .grid x1=(LEFT) x2=(RIGHT) y1=(y) y2=(y) {}
                    text .end x=(LEFT - 5.0) y=(y) dy="4" { (duration(time_us)) }
                }
                @if self.collective != Collective::Barrier {
                    @for (x, size) in self.x.size_ticks(11) {
                        line .grid x1=(x) x2=(x) y1=(TOP) y2=(BOTTOM) {}
                        text .middle x=(x) y=(BOTTOM + 14.0) { (size) }
                    }
                }
                rect .frame x=(LEFT) y=(TOP) width=(RIGHT - LEFT) height=(BOTTOM - TOP) {}
                (content)
            }
        }
    }
}

/// `1 node`, `2 nodes`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
