//! The page and its sections. The template escapes whatever is put into it.

use std::collections::{BTreeMap, BTreeSet};

use collsel_algorithms::Shape;
use collsel_profiles::{Profile, Rule};
use indexmap::{IndexMap, IndexSet};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::frame::count;
use super::guidelines::breaches;
use super::map::{gains, winners};
use super::panel::{MAX_PANELS, Panel, id, panels};
use super::plot::plot;
use super::program::Program;
use collsel_records::Records;

const STYLE: &str = include_str!("page.css");

/// The most launches or devices that are named.
const MAX_LISTED: usize = 20;

/// How every report's title begins.
const TITLE: &str = "collsel report";

/// Whether text is a page with a report's title.
pub(super) fn is_report(text: &str) -> bool {
    has_title(text, TITLE)
}

/// Whether text is a page whose title begins so.
pub(super) fn has_title(text: &str, start: &str) -> bool {
    let title = text.split_once("<title>").map_or("", |(_, title)| title);
    text.trim_start().starts_with('<') && title.trim_start().starts_with(start)
}

/// One device's samples, and the rules that are shown on them.
pub(super) struct Section<'a> {
    pub device: Option<&'a str>,
    pub records: Records,
    pub profile: Profile,
}

/// A whole page. It refers to nothing outside itself, and has no script.
pub(super) fn document(title: &str, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(STYLE)) }
            }
            body { h1 { (title) } (body) }
        }
    }
}

pub(super) fn page(
    mut sections: Vec<Section>,
    records: &Records,
    profile: &Profile,
    program: &Program,
) -> Markup {
    let devices: IndexSet<_> = sections.iter().filter_map(|it| it.device).collect();
    let is_split = sections.len() > 1;
    // The gains that a profile records are of its own device.
    for section in
        sections.iter_mut().filter(|it| is_split && it.device != Some(&it.profile.device))
    {
        let layouts = section.profile.layouts.iter_mut();
        for rule in layouts.flat_map(|layout| layout.rules.values_mut().flatten()) {
            *rule = Rule::new(rule.from, rule.algorithm.clone());
        }
    }
    let title = match profile.device.as_str() {
        device if device.is_empty() || is_split => TITLE.into(),
        device => format!("{TITLE}: {device}"),
    };
    document(
        &title,
        html! {
            @if profile.measured.oversubscribed {
                p .warning {
                    "Oversubscribed: ranks outnumbered cores, so these times say little about a real job."
                }
            }
            @if is_split {
                p .warning { "These samples are of " (count(sections.len(), "device")) ", which are shown apart." }
            }
            (program.section(records, profile))
            @for (index, section) in sections.iter().enumerate() {
                @if is_split { h1 { (section.device.unwrap_or("No device named")) } }
                (evidence(section, index, !program.is_known()))
            }
            h2 { "Machine and command" }
            (facts(records, profile, &devices))
        },
    )
}

/// The overall gain `leads` the page unless a program's own figure does.
fn evidence(Section { records, profile, .. }: &Section, index: usize, leads: bool) -> Markup {
    let mut panels = panels(records, profile);
    panels.iter_mut().for_each(|panel| panel.section = index);
    let (panels, surplus) = panels.split_at(panels.len().min(MAX_PANELS));
    html! {
        @if !surplus.is_empty() {
            p .warning { "Only the first " (MAX_PANELS) " pairs of collective and layout are shown." }
        }
        h2 { "Gains over native" }
        (gains(panels, leads, &id("overall", index)))
        h2 { "Winners by layout and size" }
        (winners(panels))
        h2 { "Time against size" }
        p .note {
            "Both axes are logarithmic, and size is one rank’s block. Yellow bands are the intervals \
             in which crossovers lie. Point at a grey line for its name, or at a dot for its time. \
             Algorithms are placed by their ratios within a visit, at the level of a typical visit. \
             Where the cores were at times near each other and at times far apart, a plot shows the \
             commoner state."
        }
        // A plot has a line to itself, so that `grep` can cut it out.
        div .plots { @for panel in panels { "\n" (plot(panel)) "\n" } }
        h2 { "The library against itself" }
        (guidelines(records, &id("guidelines", index)))
        h2 { "Sizes without samples" }
        (gaps(panels, surplus.first(), profile, &id("gaps", index)))
    }
}

fn guidelines(records: &Records, id: &str) -> Markup {
    let all = breaches(records, |_| true);
    html! {
        p .note {
            "A call should not be slower than others that do at least its work, nor than itself with \
             more data. " @if all.is_empty() { "None surely is." } @else { "These surely are, which its vendor may want to know." }
        }
        ul id=(id) { @for breach in all.iter().take(MAX_PANELS) { li { (breach) } } }
    }
}

/// Collectives and layouts with the same gaps share a row.
fn gaps(panels: &[Panel], first_hidden: Option<&Panel>, profile: &Profile, id: &str) -> Markup {
    let mut all = BTreeMap::new();
    for layout in &profile.layouts {
        all.extend(layout.rules.keys().map(|&it| ((it, layout.shape), "all sizes".to_owned())));
    }
    all.extend(panels.iter().map(|it| ((it.collective, it.shape), it.gaps().join(", "))));
    all.retain(|place, sizes| {
        !sizes.is_empty() && first_hidden.is_none_or(|it| *place < (it.collective, it.shape))
    });
    let mut layouts = IndexMap::<_, BTreeSet<Shape>>::new();
    for ((collective, shape), sizes) in all {
        layouts.entry((sizes, collective)).or_default().insert(shape);
    }
    let mut rows = IndexMap::<_, Vec<_>>::new();
    for ((sizes, collective), shapes) in layouts {
        rows.entry((sizes, shapes)).or_default().push(collective.name());
    }
    html! {
        @if rows.is_empty() { p { "None." } }
        ul id=(id) {
            @for ((sizes, shapes), collectives) in rows {
                @let shapes: Vec<_> = shapes.iter().map(Shape::to_string).collect();
                li { strong { (sizes) } ": " (collectives.join(", ")) " on " (shapes.join(", ")) }
            }
        }
    }
}

fn facts(records: &Records, profile: &Profile, devices: &IndexSet<&str>) -> Markup {
    let Profile { measured, matches, .. } = profile;
    let own = profile.layouts.iter().flat_map(|it| {
        it.parameters.iter().map(|(name, value)| format!("{name} = {value} on {}", it.shape))
    });
    let parameters =
        profile.parameters.iter().map(|(name, value)| format!("{name} = {value}")).chain(own);
    let facts = [
        ("Command", &measured.command),
        ("Date", &measured.date),
        ("CPU", &measured.cpu),
        ("MPI", &measured.mpi),
        ("MPI settings", &measured.native),
        ("Binding", &measured.binding),
        ("Matches CPU", &matches.cpu),
        ("Matches network", &matches.network),
        ("Matches MPI", &matches.mpi),
        ("Parameters", &list(parameters)),
        ("Devices sampled", &list(devices.iter())),
        ("Launches", &list(records.launches.iter().map(|launch| &launch.name))),
        ("Warnings", &list(records.warnings.iter())),
    ];
    html! {
        table .facts {
            @for (name, value) in facts {
                @if let Some(value) = value { tr { th { (name) } td { (value) } } }
            }
        }
    }
}

/// The first few items, if there are any.
fn list(mut items: impl Iterator<Item = impl ToString>) -> Option<String> {
    let mut shown: Vec<_> = items.by_ref().take(MAX_LISTED).map(|item| item.to_string()).collect();
    shown.extend(Some(items.count()).filter(|&more| more > 0).map(|more| format!("{more} more")));
    (!shown.is_empty()).then(|| shown.join("; "))
}
