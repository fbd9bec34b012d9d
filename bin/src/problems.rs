//! Problems in users' files, with those that repeat told once.

use std::collections::HashMap;

use collsel_profiles::Error;

/// The most further lines that are named.
const MAX_LINES: usize = 5;

/// The first problem with each message in each file, and words on its repeats.
pub fn grouped<'a>(problems: impl IntoIterator<Item = &'a Error>) -> Vec<(&'a Error, String)> {
    let (mut groups, mut places) = (Vec::<(&Error, Vec<_>)>::new(), HashMap::new());
    for problem in problems {
        let place = *places.entry((problem.origin(), problem.message())).or_insert(groups.len());
        match groups.get_mut(place) {
            Some((first, lines)) => {
                let last = lines.last().copied().or(first.line());
                lines.extend(problem.line().filter(|&line| Some(line) != last));
            }
            None => groups.push((problem, Vec::new())),
        }
    }
    let repeats = |lines: &[usize]| {
        let shown = Vec::from_iter(lines.iter().take(MAX_LINES).map(usize::to_string)).join(", ");
        match lines.len() {
            0 => String::new(),
            1 => format!(" (also on line {shown})"),
            2..=MAX_LINES => format!(" (also on lines {shown})"),
            count => format!(" (also on lines {shown} and {} more)", count - MAX_LINES),
        }
    };
    groups.into_iter().map(|(first, lines)| (first, repeats(&lines))).collect()
}
