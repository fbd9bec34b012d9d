//! The two overviews: the table of gains, and the map of winners by layout and size.

use std::collections::BTreeSet;

use collsel_algorithms::{Bytes, Collective, Shape};
use maud::{Markup, html};

use super::axis::{Axis, colour, label, octave, octaves_round};
use super::panel::{Gain, Panel};

/// More layouts than this go into a further table, so that none is wider than a page.
const LAYOUTS_PER_TABLE: usize = 8;

/// The panels of each collective.
pub(super) fn by_collective<'a>(panels: &'a [Panel<'a>]) -> impl Iterator<Item = &'a [Panel<'a>]> {
    panels.chunk_by(|a, b| a.collective == b.collective)
}

/// The mean over all sizes `leads` the page unless a program's own figure does.
pub(super) fn gains(panels: &[Panel], leads: bool, id: &str) -> Markup {
    let known: Vec<_> = panels.iter().filter_map(|it| Some((it.shape, it.gain()?))).collect();
    let mean = |only: Option<Shape>| {
        let gains = known.iter().filter(|(shape, _)| only.is_none_or(|only| only == *shape));
        Gain::mean(&gains.map(|&(_, gain)| (1.0, gain)).collect::<Vec<_>>())
    };
    let Some(overall) = mean(None) else {
        return html! { p { "No gain is known: the winners were not timed beside native." } };
    };
    let greatest = known.iter().map(|(_, gain)| gain.speedup.factor).fold(1.0, f64::max);
    let shapes = Vec::from_iter(panels.iter().map(|panel| panel.shape).collect::<BTreeSet<_>>());
    let cell = |gain: Option<Gain>, link: Option<String>| {
        html! {
            @if let Some(gain) = gain {
                td .gain .loss[gain.speedup.factor < 0.995]
                    style=(format!("--share:{:.0}%", 100.0 * gain.speedup.factor / greatest)) {
                    a href=[link] { (gain) }
                }
            } @else { td { "–" } }
        }
    };
    html! {
        p .headline[leads] {
            strong id=(id) { (overall) } " the speed of the MPI library’s own collectives"
        }
        @for shapes in shapes.chunks(LAYOUTS_PER_TABLE) {
            table .gains {
                thead {
                    tr { th { "nodes x ranks per node" } @for shape in shapes { th { (shape) } } }
                }
                @for row in by_collective(panels) {
                    tr {
                        th { (row[0].collective) }
                        @for shape in shapes {
                            @let panel = row.iter().find(|panel| panel.shape == *shape);
                            @let link = panel.map(|panel| format!("#{}", panel.id()));
                            (cell(panel.and_then(Panel::gain), link))
                        }
                    }
                }
                tr .total { th { "all" } @for &shape in shapes { (cell(mean(Some(shape)), None)) } }
            }
        }
        p .note {
            "Native’s time over the chosen algorithm’s: geometric means, in which each octave of \
             the measured sizes and each entry of the table counts alike. Sizes left to native \
             count as 1."
            @if !overall.is_confirmed {
                " ≈ marks a gain that no fresh samples confirm, which may flatter the winner."
            }
            @if known.len() < panels.len() {
                " A dash means no samples, no rule, or a rule that was not timed beside native."
            }
        }
    }
}

pub(super) fn winners(panels: &[Panel]) -> Markup {
    let sized = panels.iter().filter(|panel| panel.collective != Collective::Barrier);
    let logs = sized.map(Panel::octaves).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
    let axis = Axis { logs: logs.unwrap_or(octaves_round(0, 0)), lengths: 0.0..100.0 };
    html! {
        table .map {
            thead { tr { th {} th {} td { div {
                @for (left, size) in axis.size_ticks(12) {
                    b style={ "left:" (left) "%" } { (size) }
                }
            } } } }
            @for rows in by_collective(panels) {
                tbody {
                    @for (index, panel) in rows.iter().enumerate() {
                        tr {
                            th { @if index == 0 { (panel.collective) } }
                            th { a href={ "#" (panel.id()) } { (panel.shape) } }
                            td { div { (strip(panel, &axis)) } }
                        }
                    }
                }
            }
        }
        p .note {
            "Each collective numbers its winners, and its plots give their full names. A white \
             bar spans a crossover’s interval. A blank has no samples or no rule."
        }
    }
}

fn strip(panel: &Panel, axis: &Axis) -> Markup {
    let place = |octaves| {
        let is_sizeless = panel.collective == Collective::Barrier;
        let (left, width) = if is_sizeless { (0.0, 100.0) } else { axis.extent(octaves) };
        format!("left:{left}%;width:{width}%")
    };
    html! {
        @for span in &panel.spans {
            @let gain = span.gain.map(|gain| format!(", {gain}")).unwrap_or_default();
            span style={ (place(panel.octaves_of(span))) ";background:" (colour(span.key)) }
                title={ (span.algorithm) " from " (Bytes(span.bytes.start)) (gain) } {
                @if span.key.is_some() { strong { (label(span.key)) } " " }
                (span.algorithm)
            }
        }
        @for sizes in panel.spans.iter().filter_map(|span| span.crossover) {
            i style=(place(octave(sizes.start().0)..octave(sizes.end().0))) {}
        }
    }
}
