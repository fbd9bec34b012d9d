//! Which algorithms are worth racing, and which are worth proving.

use rustc_hash::FxHashSet;

use super::{Entry, Family, Kind, Parameter, Value, entries};
use crate::{Algorithm, Case, Collective, Layout, Name, Schedule};

/// Up to this many ranks, many algorithms coincide and comparing their schedules is cheap.
const FEW_RANKS: usize = 8;

/// Keeps a race from taking memory in proportion to all the ranks' vectors together.
const MAX_HOARD_BYTES: usize = 1 << 20;

/// The algorithms that may be the fastest for blocks of `bytes`, without `native` or transport
/// settings. Of several that come to the same schedules on a few ranks, only the first is listed.
pub fn candidates(collective: Collective, layout: &Layout, bytes: usize) -> Vec<Algorithm> {
    let settings = entries(collective)
        .iter()
        .filter(|entry| suits(entry, layout) && has_work(entry, layout))
        .filter(|entry| !entry.hoards || bytes.saturating_mul(layout.size()) <= MAX_HOARD_BYTES)
        .flat_map(|entry| entry.races.iter().map(|setting| format!("{}({setting})", entry.name)));
    let mut all: Vec<Algorithm> = settings
        .map(|name| Algorithm::parse(collective, &name).expect("races are in the catalog"))
        .filter(|algorithm| segments_split(algorithm, layout, layout.size(), bytes))
        .collect();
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

/// Every entry that can run on `layout`, with settings that reach its corners: segments of a few
/// bytes, odd counts, and every choice of nested algorithm.
pub fn variants(collective: Collective, layout: &Layout) -> Vec<Algorithm> {
    let mut all = Vec::new();
    for (index, entry) in entries(collective).iter().enumerate() {
        if suits(entry, layout) {
            let plain = Algorithm::with_defaults(collective, index);
            let awkward = awkward(&plain);
            all.extend([plain.clone(), awkward.clone()]);
            for parameter in entry.parameters {
                let base = if nests(parameter) { &awkward } else { &plain };
                let values = corner_values(parameter);
                all.extend(values.iter().map(|value| with(base, parameter, value)));
            }
        }
    }
    let mut seen = FxHashSet::default();
    all.retain(|algorithm| seen.insert(algorithm.clone()));
    all
}

fn suits(entry: &Entry, layout: &Layout) -> bool {
    entry.family != Family::Native && (!entry.restrictions.one_node || layout.shape().nodes == 1)
}

/// Whether the entry's schedules depend on where the ranks are.
fn is_placed(entry: &Entry) -> bool {
    entry.family != Family::Flat && !entry.restrictions.one_node
}

/// Whether the layout has the structure that the entry is meant to exploit.
fn has_work(entry: &Entry, layout: &Layout) -> bool {
    match entry.family {
        Family::Hierarchical => layout.every_level().teams(0, 0).len() > 1,
        Family::Smp if is_placed(entry) => layout.nodes_only().teams(0, 0).len() > 1,
        _ => true,
    }
}

/// Whether each segment size in the name, for `ranks` ranks, cuts the message up.
fn segments_split(algorithm: &Algorithm, layout: &Layout, ranks: usize, bytes: usize) -> bool {
    algorithm.arguments().iter().all(|(parameter, value)| match (parameter.kind, value) {
        (_, Value::Size(0)) => true,
        (Kind::Segment { per_rank: true }, Value::Size(size)) => size * ranks < bytes,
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

fn corner_values(parameter: &Parameter) -> Vec<Name> {
    match parameter.kind {
        Kind::Segment { .. } => vec![Name::word(8)],
        Kind::Count { least, .. } => [least, 3, 5].map(Name::word).to_vec(),
        Kind::Algorithm { collective, .. } => (entries(collective).iter().enumerate())
            .filter(|(_, entry)| parameter.admits(entry))
            .map(|(index, _)| awkward(&Algorithm::with_defaults(collective, index)).name())
            .collect(),
    }
}

/// `plain` with every parameter off its default at once, and segments within segments.
fn awkward(plain: &Algorithm) -> Algorithm {
    plain.arguments().iter().fold(plain.clone(), |algorithm, (parameter, value)| {
        let value = match value {
            Value::Size(_) if plain.entry().parameters.iter().any(nests) => Name::word(12),
            Value::Size(_) => Name::word(4),
            Value::Count(_) => Name::word(3),
            Value::Algorithm(inner) => awkward(&inner).name(),
        };
        with(&algorithm, parameter, &value)
    })
}

fn nests(parameter: &Parameter) -> bool {
    matches!(parameter.kind, Kind::Algorithm { .. })
}

fn with(algorithm: &Algorithm, parameter: &Parameter, value: &Name) -> Algorithm {
    let mut changed = algorithm.clone();
    changed.set(parameter.name, value).expect("the value is of the parameter's kind");
    changed
}
