//! Which algorithms are worth racing.

use super::{Entry, Family, Kind, Per, Value, entries};
use crate::{Algorithm, Case, Collective, Layout, Name, Schedule};

/// Up to this many ranks, many algorithms coincide and comparing their schedules is cheap.
const FEW_RANKS: usize = 8;

/// A message is short while all the ranks' together are no longer than this.
const MAX_SHORT_BYTES: usize = 1 << 20;

/// The algorithms that may be the fastest for blocks of `bytes`, without `native` or transport
/// settings. The simplest names come first, and of several that come to the same schedules on a
/// few ranks, only the first is listed.
pub fn candidates(collective: Collective, layout: &Layout, bytes: usize) -> Vec<Algorithm> {
    let settings = entries(collective)
        .iter()
        .filter(|entry| entry.runs_on(layout) && has_work(entry, layout))
        .filter(|entry| !entry.short_only || bytes.saturating_mul(layout.size()) <= MAX_SHORT_BYTES)
        .flat_map(|entry| entry.races.iter().map(|setting| format!("{}({setting})", entry.name)));
    let mut all: Vec<Algorithm> = settings
        .map(|name| Algorithm::parse(collective, &name).expect("races are in the catalog"))
        .filter(|algorithm| segments_split(algorithm, layout, layout.size(), bytes))
        .collect();
    all.sort_by_cached_key(|algorithm| count_settings(&algorithm.name()));
    if layout.size() <= FEW_RANKS && !collective.varies() {
        let mut seen = Vec::new();
        all.retain(|algorithm| {
            // A rule serves every placement of its shape, so one that follows the layout is never
            // the same as one that does not.
            let follows_layout = is_placed(algorithm.entry());
            let conduct = (follows_layout, schedules(algorithm, layout, bytes));
            let is_new = !seen.contains(&conduct);
            seen.push(conduct);
            is_new
        });
    }
    all
}

/// How many keys a name sets, at any depth.
fn count_settings(name: &Name) -> usize {
    name.arguments().map(|(_, value)| 1 + count_settings(value)).sum()
}

/// Whether the entry's schedules depend on where the ranks are.
fn is_placed(entry: &Entry) -> bool {
    entry.family != Family::Flat && !entry.restrictions.one_node
}

/// Whether the layout has the structure that the entry is meant to exploit.
fn has_work(entry: &Entry, layout: &Layout) -> bool {
    match entry.family {
        _ if entry.streams => layout.shape().nodes > 1,
        Family::Hierarchical => layout.every_level().teams(0, 0).len() > 1,
        Family::Smp if is_placed(entry) => layout.nodes_only().teams(0, 0).len() > 1,
        _ => true,
    }
}

/// Whether each segment size in the name, for `ranks` ranks, cuts the message up.
fn segments_split(algorithm: &Algorithm, layout: &Layout, ranks: usize, bytes: usize) -> bool {
    algorithm.arguments().iter().all(|(parameter, value)| match (parameter.kind, value) {
        (_, Value::Size(0)) => true,
        (Kind::Segment(Per::Rank), Value::Size(size)) => size * ranks < bytes,
        (Kind::Segment(Per::Node), Value::Size(size)) => size * layout.shape().nodes < bytes,
        (_, Value::Size(size)) => size < bytes,
        (_, Value::Algorithm(inner)) => segments_split(&inner, layout, layout.shape().nodes, bytes),
        (_, Value::Count(_)) => true,
    })
}

/// Every rank's schedule, for the first root and for the last.
fn schedules(algorithm: &Algorithm, layout: &Layout, bytes: usize) -> Vec<Schedule> {
    let collective = algorithm.collective();
    let last = if collective.is_rooted() { layout.size() - 1 } else { 0 };
    let cases = [0, last].map(|root| Case { root, ..Case::even(collective, bytes) });
    cases.iter().flat_map(|case| case.schedules(algorithm, layout)).collect()
}
