//! Time against size for one collective on one layout, as an SVG that can stand alone.

use std::ops::Range;

use collsel_algorithms::{Bytes, Name};
use maud::{Markup, html};

use super::axis::{colour, duration, label, octave};
use super::curves::Curves;
use super::frame::{BOTTOM, Frame, LEFT, RIGHT, TOP, count};
use super::panel::{Panel, Span, is_native};

const LEGEND_TOP: f64 = BOTTOM + 38.0;
const LINE_HEIGHT: f64 = 15.0;
const COLUMN_ENDS: [f64; 3] = [364.0, 474.0, RIGHT];
/// How much of a name fits on one line of the legend.
const NAME_CHARS: usize = 42;

/// The most losers drawn. Those that came nearest to winning go first.
const MAX_LOSERS: usize = 100;

struct Plot<'a> {
    panel: &'a Panel<'a>,
    frame: Frame,
}

/// The plot, on one line of text.
pub(super) fn plot(panel: &Panel) -> Markup {
    let times_us = panel.curves.times_us.values().flatten().map(|point| point.1);
    let plot =
        Plot { panel, frame: Frame::new(panel.collective, panel.shape, panel.octaves(), times_us) };
    let losers = plot.losers();
    let (legend, height) = plot.legend(losers.len());
    let content = html! {
        @if let Some(gain) = panel.gain() { text .title .end x=(RIGHT) y="20" { (gain) } }
        @for span in &panel.spans { (plot.band(span)) }
        @for name in losers.iter().take(MAX_LOSERS) {
            g .loser { (plot.line(name, "halo")) (plot.line(name, "thin")) }
        }
        @for span in &panel.spans { @if span.key.is_some() { (plot.winner(span)) } }
        @for name in panel.curves.times_us.keys().filter(|name| is_native(name)) {
            g color=(colour(None)) { (plot.line(name, "native")) (plot.dots(name, &(0..usize::MAX))) }
        }
        (legend)
    };
    plot.frame.svg(&panel.id(), height, content)
}

impl Plot<'_> {
    /// Every algorithm but native that is not chosen throughout, by how near it came to the best.
    fn losers(&self) -> Vec<&Name> {
        let Panel { curves: Curves { times_us: curves, .. }, sizes, spans, .. } = self.panel;
        let place = |bytes| sizes.partition_point(|&size| size < bytes);
        let mut best_us = vec![f64::MAX; sizes.len()];
        for &(bytes, time_us) in curves.values().flatten() {
            best_us[place(bytes)] = best_us[place(bytes)].min(time_us);
        }
        let loss = |curve: &[(usize, f64)]| {
            curve.iter().map(|&(bytes, us)| us / best_us[place(bytes)]).fold(f64::MAX, f64::min)
        };
        let mut losers: Vec<_> = (curves.iter())
            .filter(|(name, _)| {
                !is_native(name) && !matches!(&spans[..], [only] if only.algorithm == **name)
            })
            .map(|(name, curve)| (loss(curve), *name))
            .collect();
        losers.sort_by(|a, b| a.0.total_cmp(&b.0));
        losers.into_iter().map(|(_, name)| name).collect()
    }

    /// A rule's strip above the frame, and the crossover at which it begins.
    fn band(&self, span: &Span) -> Markup {
        let (x, width) = self.frame.x.extent(self.panel.octaves_of(span));
        html! {
            rect x=(x) y=(TOP - 15.0) width=(width) height="14" fill=(colour(span.key)) {
                title { (span.algorithm) }
            }
            @if width >= 7.0 * label(span.key).len() as f64 {
                text .key .middle x=(x + width / 2.0) y=(TOP - 4.0) { (label(span.key)) }
            }
            @if let Some(sizes) = span.crossover {
                @let (x, width) = self.frame.x.extent(octave(sizes.start().0)..octave(sizes.end().0));
                rect .crossover x=(x) y=(TOP) width=(width) height=(BOTTOM - TOP) {
                    title { "crossover between " (sizes.start()) " and " (sizes.end()) }
                }
            }
            @if x > LEFT { line .switch x1=(x) x2=(x) y1=(TOP - 15.0) y2=(BOTTOM) {} }
        }
    }

    /// The chosen algorithm's curve, clipped to its rule by a viewport of its own.
    fn winner(&self, span: &Span) -> Markup {
        let (x, width) = self.frame.x.extent(self.panel.octaves_of(span));
        html! {
            g color=(colour(span.key)) {
                svg x=(x) width=(width) height=(BOTTOM) viewBox={ (x) " 0 " (width) " " (BOTTOM) } {
                    (self.line(span.algorithm, "chosen"))
                }
                (self.dots(span.algorithm, &span.bytes))
            }
        }
    }

    fn line(&self, name: &Name, class: &str) -> Markup {
        let mut points: Vec<_> = self.points(name).iter().map(|&(x, y, _)| (x, y)).collect();
        if let [(x, y)] = points[..] {
            // With one size there is no curve, and levels are easier to tell apart than dots.
            let is_alone = self.panel.sizes.len() == 1;
            points = if is_alone {
                vec![(LEFT, y), (RIGHT, y)]
            } else {
                vec![(x - 2.0, y), (x + 2.0, y)]
            };
        }
        let points: Vec<_> = points.iter().map(|(x, y)| format!("{x:.1},{y}")).collect();
        html! { polyline class=(class) points=(points.join(" ")) { title { (name) } } }
    }

    fn dots(&self, name: &Name, sizes: &Range<usize>) -> Markup {
        html! {
            @for (x, y, (bytes, time_us)) in self.points(name) {
                @if sizes.contains(&bytes) {
                    circle cx=(x) cy=(y) r="2.6" {
                        title { (name) " at " (Bytes(bytes)) ": " (duration(time_us)) }
                    }
                }
            }
        }
    }

    /// The places of a curve's points, at most one to a pixel.
    fn points(&self, name: &Name) -> Vec<(f64, f64, (usize, f64))> {
        let place = |&(bytes, time_us): &(usize, f64)| {
            let (x, y) = self.frame.place(bytes, time_us);
            (x, y, (bytes, time_us))
        };
        let curve = self.panel.curves.times_us.get(name).into_iter().flatten();
        let mut points: Vec<_> = curve.map(place).collect();
        points.dedup_by_key(|(x, ..)| *x as u32);
        points
    }

    /// The table of rules under the frame, and the height of the whole plot.
    fn legend(&self, losers: usize) -> (Markup, f64) {
        let mut bottom = LEGEND_TOP;
        let mut next_line = || {
            bottom += LINE_HEIGHT;
            bottom
        };
        let columns = |y: f64, cells: [&str; 3]| {
            html! {
                @for (x, cell) in COLUMN_ENDS.iter().zip(cells) { text .end x=(x) y=(y) { (cell) } }
            }
        };
        let legend = html! {
            g .faint {
                @if self.panel.spans.is_empty() {
                    text x="10" y=(LEGEND_TOP) { "The profile has no rule here." }
                } @else {
                    text x="10" y=(LEGEND_TOP) { "chosen" }
                    (columns(LEGEND_TOP, ["from", "crossover", "gain"]))
                }
            }
            @for span in &self.panel.spans {
                @let y = next_line();
                @let crossover = span.crossover.map(|it| format!("{}–{}", it.start(), it.end()));
                @let gain = span.gain.map(|gain| gain.to_string());
                rect x="10" y=(y - 10.5) width="20" height="13" rx="2" fill=(colour(span.key)) {}
                text .key .middle x="20" y=(y) { (label(span.key)) }
                @let from = Bytes(span.bytes.start).to_string();
                (columns(y, [&from, &crossover.unwrap_or_default(), &gain.unwrap_or_default()]))
                @for (index, part) in wrap(span.algorithm).iter().enumerate() {
                    text .name x="36" y=(if index == 0 { y } else { next_line() }) { (part) }
                }
            }
            @let y = next_line() + 4.0;
            g .faint {
                line .thin x1="10" x2="30" y1=(y - 4.0) y2=(y - 4.0) {}
                text x="36" y=(y) {
                    "grey where not chosen: "
                    @if losers > MAX_LOSERS { "the best " (MAX_LOSERS) " of " }
                    (count(losers, "algorithm"))
                }
                @if let Some(cores) = self.panel.curves.cores {
                    text .end x="450" y=(y) { "times on " (cores) " cores" }
                }
                @if self.panel.curves.times_us.keys().any(|name| is_native(name)) {
                    line .native x1="466" x2="490" y1=(y - 4.0) y2=(y - 4.0) color=(colour(None)) {}
                    text .end x=(RIGHT) y=(y) { "native" }
                }
                @if self.panel.curves.unlinked > 0 {
                    text x="36" y=(next_line() + 4.0) {
                        "left out: " (count(self.panel.curves.unlinked, "point"))
                        " never timed beside these"
                    }
                }
            }
        };
        (legend, bottom + 14.0)
    }
}

/// A name in lines that fit the legend, broken after a bracket or a comma where it has one.
fn wrap(name: &Name) -> Vec<String> {
    let name = name.to_string();
    let (mut rest, mut lines) = (name.as_str(), Vec::new());
    while rest.len() > NAME_CHARS {
        let end = rest[..NAME_CHARS].rfind(['(', ',']).map_or(NAME_CHARS, |mark| mark + 1);
        lines.push(rest[..end].to_owned());
        rest = &rest[end..];
    }
    lines.push(rest.to_owned());
    lines
}
