//! One profile from several.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::slice::from_ref;

use collsel_algorithms::{Bytes, Collective, Shape};

use crate::vendor::{Library, merge_by_ranks};
use crate::{Error, LayoutRules, Measured, Parameter, Profile, Rule, Rules, Settings};

/// What [`merge`] does with profiles whose `match` patterns exclude each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Devices {
    /// It refuses them.
    Same,
    /// The later pattern wins.
    Any,
}

/// How a part of a profile bears on one layout.
#[derive(Clone, Copy, PartialEq)]
enum Standing {
    /// It is for every layout.
    General,
    /// It is for the nearest other layout, which would have stood in.
    Borrowed,
    Own,
}

type Part<'a> = (Standing, &'a Rules, &'a Settings);

/// Merges profiles, or those of tuning folders. The later wins where both have a rule or set a
/// parameter, but a layout's own rule never yields to that of a layout near it. Profiles for
/// export are merged for each size of communicator, as an export reads them.
pub fn merge(paths: &[PathBuf], devices: Devices) -> Result<Profile, Error> {
    let (mut merged, mut profiles, mut is_for_export) = (Profile::default(), Vec::new(), None);
    for path in paths.iter().map(|path| Profile::file(path)) {
        let profile = Profile::load(&path)?;
        if let Some(own) = profile.is_for_export()
            && is_for_export.replace(own) == Some(!own)
        {
            let fault = "a profile for export and one for collsel's runtime cannot be merged";
            return Err(Error::new(fault).within(path.display()));
        }
        if let Some(own) = sole_library(from_ref(&profile))
            && let Some(other) = sole_library(&profiles).filter(|&it| it != own)
        {
            let fault = format!("its algorithms are {own}'s, and the earlier ones {other}'s");
            return Err(
                Error::new(format!("{fault}; export each by itself")).within(path.display())
            );
        }
        let (matches, conflicts) = merged.matches.join(&profile.matches);
        if devices == Devices::Same && !conflicts.is_empty() {
            let fault = format!("it is for another device: {}", conflicts.join(", and "));
            let remedy =
                "keep both in one folder, or add --across-devices to merge them for this one";
            return Err(Error::new(format!("{fault}; {remedy}")).within(path.display()));
        }
        merged.matches = matches;
        if !profile.device.is_empty() {
            merged.device.clone_from(&profile.device);
        }
        if profile.measured != Measured::default() {
            let oversubscribed = merged.measured.oversubscribed || profile.measured.oversubscribed;
            merged.measured = Measured { oversubscribed, ..profile.measured.clone() };
        }
        profiles.push(profile);
    }
    let general =
        Vec::from_iter(profiles.iter().map(|it| vec![(Standing::Own, &it.rules, &it.parameters)]));
    (merged.rules, merged.parameters) = (rules(&general), parameters(&general));
    let shapes = BTreeSet::from_iter(profiles.iter().flat_map(|it| &it.layouts).map(|it| it.shape));
    for shape in shapes {
        let parts = Vec::from_iter(profiles.iter().map(|profile| parts(profile, shape)));
        merged.layouts.push(LayoutRules {
            shape,
            parameters: parameters(&parts),
            rules: rules(&parts),
        });
    }
    if let Some(library) = sole_library(&profiles) {
        merge_by_ranks(library, &profiles, &mut merged, |lists| {
            overlay(&Vec::from_iter(lists.iter().map(|&rules| vec![(Standing::Own, rules)])))
        })?;
    }
    Ok(merged)
}

/// The library whose algorithms `profiles` name, if they name no others.
fn sole_library(profiles: &[Profile]) -> Option<Library> {
    let heads = profiles.iter().flat_map(Profile::named);
    let mut libraries = heads.map(|head| head.split_once('.')?.0.parse().ok());
    libraries.next().filter(|first| libraries.all(|it| it == *first))?
}

/// Strongest first.
fn parts(profile: &Profile, shape: Shape) -> Vec<Part<'_>> {
    let standing =
        |it: &LayoutRules| if it.shape == shape { Standing::Own } else { Standing::Borrowed };
    let nearest = profile.nearest(shape).map(|it| (standing(it), &it.rules, &it.parameters));
    nearest.into_iter().chain([(Standing::General, &profile.rules, &profile.parameters)]).collect()
}

/// Of what each profile says, what the layout itself must hold.
fn winner<T>(said: impl Iterator<Item = (Standing, T)>) -> Option<(Standing, T)> {
    let yields = |earlier, later| (earlier, later) != (Standing::Own, Standing::Borrowed);
    said.reduce(|earlier, later| if yields(earlier.0, later.0) { later } else { earlier })
        .filter(|(standing, _)| *standing != Standing::General)
}

fn rules(profiles: &[Vec<Part>]) -> Rules {
    let list = |collective| {
        let lists = profiles.iter().map(|parts| {
            Vec::from_iter(parts.iter().filter_map(|it| Some((it.0, &it.1.get(&collective)?[..]))))
        });
        (collective, overlay(&Vec::from_iter(lists)))
    };
    Collective::ALL.into_iter().map(list).filter(|(_, list)| !list.is_empty()).collect()
}

/// One list from each profile's lists for a collective.
fn overlay(profiles: &[Vec<(Standing, &[Rule])>]) -> Vec<Rule> {
    let all = profiles.iter().flatten().flat_map(|it| it.1);
    let pick = |from: Bytes| {
        winner(profiles.iter().filter_map(|lists| {
            lists.iter().find_map(|&(standing, list)| Some((standing, Rule::at(list, from)?)))
        }))
    };
    let starts = BTreeSet::from_iter(all.map(|rule| rule.from).chain([Bytes(0)]));
    let mut picks = Vec::from_iter(starts.into_iter().map(|from| (from, pick(from))));
    picks.dedup_by_key(|(_, pick)| pick.map(|(_, rule)| std::ptr::from_ref(rule)));
    let rule = |(from, pick): (Bytes, Option<(Standing, &Rule)>)| match pick {
        None => Rule::inheriting(from),
        Some((Standing::Own, rule)) if rule.from == from => rule.clone(),
        Some((Standing::Own, rule)) => Rule { from, crossover: None, ..rule.clone() },
        // What was measured on another layout is no evidence for this one.
        Some((_, rule)) => Rule::new(from, rule.algorithm.clone()),
    };
    picks.pop_if(|(from, pick)| from.0 == 0 && pick.is_none());
    picks.into_iter().map(rule).collect()
}

fn parameters(profiles: &[Vec<Part>]) -> Settings {
    let mut settings = Settings::default();
    let names = profiles.iter().flatten().flat_map(|part| part.2.iter()).map(|(name, _)| name);
    for name in BTreeSet::from_iter(names) {
        let capped = Collective::ALL
            .into_iter()
            .find(|&it| Parameter::smp_cap(it).is_some_and(|cap| cap.name == name));
        // One profile's cap must not bind another's rules.
        let lifts = |part: &&Part| {
            let rules = capped.and_then(|collective| part.1.get(&collective));
            rules.is_some_and(|rules| rules.iter().any(|rule| rule.algorithm.head() == "smp"))
        };
        let said = profiles.iter().filter_map(|parts| {
            let set = parts.iter().find_map(|part| Some((part.0, part.2.get(name)?)));
            set.or_else(|| parts.iter().find(lifts).map(|part| (part.0, "unlimited")))
        });
        if let Some((_, value)) = winner(said) {
            settings.set(name, value).expect("a value that was set before, or no limit");
        }
    }
    settings
}
