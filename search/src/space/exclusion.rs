//! The algorithms that the user wants left out.

use std::str::FromStr;

use collsel_algorithms::{Collective, Name, catalog, suggest};

use super::Candidate;
use crate::ParseError;

/// Algorithms that are never run, written like `ring,bcast:chain(segment=8KiB)`.
///
/// A bare name covers all its parameters, and its use as a level of another algorithm.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Exclusions(Vec<(Option<Collective>, Name)>);

impl Exclusions {
    /// Whether `candidate` is one of them.
    pub fn covers(&self, candidate: &Candidate) -> bool {
        let (collective, name) = (candidate.collective(), candidate.name());
        let mut own = self.0.iter().filter(|(only, _)| only.is_none_or(|it| it == collective));
        own.any(|(_, excluded)| match excluded.arguments().next() {
            None => mentions(&name, excluded.head()),
            Some(_) => Candidate::named(collective, excluded) == *candidate,
        })
    }
}

impl FromStr for Exclusions {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let mut depth = 0_i64;
        let items = text.split(|character| {
            depth += i64::from(character == '(') - i64::from(character == ')');
            character == ',' && depth == 0
        });
        let items = items.filter(|item| !item.trim().is_empty());
        items.map(|item| parse(item).map_err(ParseError)).collect::<Result<_, _>>().map(Self)
    }
}

impl FromIterator<Self> for Exclusions {
    fn from_iter<I: IntoIterator<Item = Self>>(lists: I) -> Self {
        Self(lists.into_iter().flat_map(|list| list.0).collect())
    }
}

fn parse(item: &str) -> Result<(Option<Collective>, Name), String> {
    let (only, name) = item.split_once(':').map_or((None, item), |(only, name)| (Some(only), name));
    let only = only.map(str::parse::<Collective>).transpose().map_err(|error| error.to_string())?;
    let name = name.parse::<Name>().map_err(|error| error.to_string())?;
    let collectives = Collective::ALL.into_iter().filter(|&one| only.is_none_or(|it| it == one));
    let is_vendors = name.head().contains('.');
    if is_vendors || collectives.clone().any(|one| Candidate::named(one, &name).own().is_some()) {
        return Ok((only, name));
    }
    let heads = collectives.flat_map(catalog::entries).map(|entry| entry.name);
    let remedy = match suggest(name.head(), heads).filter(|&head| head != name.head()) {
        Some(head) => format!("did you mean \"{head}\"?"),
        None => "`collsel algorithms` lists them, with their parameters".into(),
    };
    Err(format!("there is no algorithm {name}; {remedy}"))
}

fn mentions(name: &Name, head: &str) -> bool {
    name.head() == head || name.arguments().any(|(_, value)| mentions(value, head))
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::Collective::{Bcast, Reduce};

    use super::*;

    #[test]
    fn a_name_covers_its_variants_and_a_variant_only_itself() {
        let list: Exclusions = "Bcast: chain, knomial(radix=8, segment=4k),".parse().unwrap();
        let covers = |one, name: &str| list.covers(&Candidate::named(one, &name.parse().unwrap()));
        assert!(covers(Bcast, "chain(segment=8KiB)") && !covers(Reduce, "chain"));
        assert!(covers(Bcast, "hierarchical(network=chain)") && !covers(Bcast, "hierarchical"));
        assert!(covers(Reduce, "knomial(segment=4KiB,radix=8)") && !covers(Reduce, "knomial"));
    }

    #[test]
    fn a_misspelt_name_is_refused() {
        for (text, says) in [("rng", "\"ring\""), ("bcst:ring", "bcast"), ("ring(a=1)", "lists")] {
            let error = text.parse::<Exclusions>().unwrap_err().to_string();
            assert!(error.contains(says), "{error}");
        }
    }
}
