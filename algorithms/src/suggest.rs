//! "Did you mean ...?"

/// The candidate that `word` is most likely a misspelling of, in any letter case.
///
/// ```
/// use collsel_algorithms::suggest;
/// assert_eq!(suggest("rng", ["chain", "ring"]), Some("ring"));
/// assert_eq!(suggest("butterfly", ["chain", "ring"]), None);
/// ```
pub fn suggest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    candidates
        .into_iter()
        .filter(|candidate| word.len() <= 2 * candidate.len())
        .map(|candidate| (strsim::osa_distance(&word, &candidate.to_lowercase()), candidate))
        .filter(|&(edits, candidate)| edits <= word.len().max(candidate.len()).div_ceil(3))
        .min_by_key(|&(edits, _)| edits)
        .map(|(_, candidate)| candidate)
}

/// What to tell someone who wrote `word`, which is not one of `known`.
pub(crate) fn remedy<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match suggest(word, known.iter().copied()) {
        Some(nearest) => format!("did you mean {nearest:?}?"),
        None => format!("use one of {}", known.join(", ")),
    }
}

/// A word that is not among the few that may stand in its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {what} {word:?}; {remedy}")]
pub struct UnknownWord {
    what: &'static str,
    word: String,
    remedy: String,
}

/// The choice that is spelled `word`, in any letter case.
pub(crate) fn choose<T: Copy>(
    what: &'static str,
    word: &str,
    choices: &[T],
    spelling: fn(T) -> &'static str,
) -> Result<T, UnknownWord> {
    let word = word.trim();
    let choices = choices.iter().copied();
    choices.clone().find(|&choice| spelling(choice).eq_ignore_ascii_case(word)).ok_or_else(|| {
        UnknownWord { what, word: word.to_owned(), remedy: remedy(word, choices.map(spelling)) }
    })
}
