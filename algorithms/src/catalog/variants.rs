//! The settings at which algorithms are proved.

use rustc_hash::FxHashSet;

use super::{Kind, Parameter, Value, entries};
use crate::{Algorithm, Collective, Layout, Name};

/// Every entry that can run on `layout`, with settings that reach its corners: segments of a few
/// bytes, odd counts, and every choice of nested algorithm.
pub fn variants(collective: Collective, layout: &Layout) -> Vec<Algorithm> {
    let mut all = Vec::new();
    for (index, entry) in entries(collective).iter().enumerate() {
        if entry.runs_on(layout) {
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

fn corner_values(parameter: &Parameter) -> Vec<Name> {
    match parameter.kind {
        Kind::Segment(_) => vec![Name::word(8)],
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
