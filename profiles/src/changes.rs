//! What differs between two profiles.

use std::collections::BTreeSet;

use collsel_algorithms::{Algorithm, Bytes, Collective, Name, Shape};

use crate::{LayoutRules, Profile, Rule, Rules, Settings};

/// One thing that two profiles say differently.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// The layout, unless it is said of every one.
    pub shape: Option<Shape>,
    /// What it is said of.
    pub subject: Subject,
    /// What the first profile says, if anything.
    pub before: Option<String>,
    /// What the second says.
    pub after: Option<String>,
}

/// What a [`Change`] is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// A field of `match`.
    Match(&'static str),
    /// A parameter.
    Parameter(&'static str),
    /// The algorithm for a range of sizes.
    Rule {
        /// The collective.
        collective: Collective,
        /// The first size.
        from: Bytes,
        /// The size after the last, if there is a last.
        below: Option<Bytes>,
    },
}

/// The patterns, parameters and rules that differ. Records of measurements and spellings do not count.
pub fn changes(before: &Profile, after: &Profile) -> Vec<Change> {
    let patterns = before.matches.fields().into_iter().zip(after.matches.fields());
    let mut all = Vec::from_iter(patterns.filter_map(|((key, before), (_, after))| {
        change(None, Subject::Match(key), [before, after])
    }));
    all.extend(parameters(None, [&before.parameters, &after.parameters]));
    all.extend(rules(None, [&before.rules, &after.rules]));
    for shape in BTreeSet::from_iter(before.layouts.iter().chain(&after.layouts).map(|it| it.shape))
    {
        let empty = LayoutRules::new(shape);
        let layouts = [before, after]
            .map(|profile| profile.layouts.iter().find(|it| it.shape == shape).unwrap_or(&empty));
        all.extend(parameters(Some(shape), layouts.map(|it| &it.parameters)));
        all.extend(rules(Some(shape), layouts.map(|it| &it.rules)));
    }
    all
}

fn change<T: PartialEq + ToString>(
    shape: Option<Shape>,
    subject: Subject,
    pair: [Option<T>; 2],
) -> Option<Change> {
    let differs = pair[0] != pair[1];
    let [before, after] = pair.map(|it| it.as_ref().map(T::to_string));
    differs.then_some(Change { shape, subject, before, after })
}

fn parameters(shape: Option<Shape>, pair: [&Settings; 2]) -> impl Iterator<Item = Change> {
    let names = BTreeSet::from_iter(pair.iter().flat_map(|it| it.iter()).map(|(name, _)| name));
    (names.into_iter()).filter_map(move |name| {
        change(shape, Subject::Parameter(name), pair.map(|it| it.get(name)))
    })
}

fn rules(shape: Option<Shape>, pair: [&Rules; 2]) -> Vec<Change> {
    let mut all = Vec::new();
    for collective in Collective::ALL {
        let lists = pair.map(|rules| rules.get(&collective).map_or(&[][..], Vec::as_slice));
        let spell = |name: &Name| {
            Algorithm::resolve(collective, name).map_or(name.to_string(), |it| it.to_string())
        };
        let at =
            |from| (from, lists.map(|list| Rule::at(list, from).map(|it| spell(&it.algorithm))));
        let starts = BTreeSet::from_iter(lists.into_iter().flatten().map(|rule| rule.from));
        let mut steps = Vec::from_iter(starts.into_iter().map(at));
        steps.dedup_by(|later, earlier| later.1 == earlier.1);
        for (index, (from, names)) in steps.iter().cloned().enumerate() {
            let below = steps.get(index + 1).map(|next| next.0);
            all.extend(change(shape, Subject::Rule { collective, from, below }, names));
        }
    }
    all
}
