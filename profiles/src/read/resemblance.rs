//! Telling a profile, sound or not, from other text.

use collsel_algorithms::suggest;

use super::TOP_KEYS;
use crate::node::{Node, Value};
use crate::{Profile, yaml};

/// Whether text is meant as a profile: it has our version or several of a profile's keys, and
/// most of its top-level keys are a profile's. Many formats have a `version`, so any other than
/// ours counts against it.
pub(crate) fn resembles_profile(text: &str) -> bool {
    let entries = top_level(text);
    let meant = |(key, value): &(String, String)| {
        // A misspelling keeps the first letter, which tells `services` from `device`.
        suggest(key, TOP_KEYS.iter().copied().filter(|known| key.starts_with(&known[..1])))
            .filter(|&key| key != "version" || value.parse() == Ok(Profile::VERSION))
    };
    let known: Vec<_> = entries.iter().filter_map(meant).collect();
    2 * known.len() > entries.len() && (known.len() > 1 || known == ["version"])
}

/// Each top-level key, with its value if that is one word. Broken YAML is read line by line.
fn top_level(text: &str) -> Vec<(String, String)> {
    if let Ok(Node { value: Value::Map(entries), .. }) = yaml::parse(text) {
        let entry = |(key, node): (String, Node)| {
            let value = node.text(&key).unwrap_or_default().to_owned();
            (key, value)
        };
        return entries.into_iter().map(entry).collect();
    }
    let entry = |line: &str| {
        let line = line.replace(['"', '\''], "");
        let (key, rest) = line.split_once(':').unwrap_or((&line, ""));
        let value = rest.split_whitespace().next().unwrap_or_default();
        key.starts_with(char::is_alphanumeric).then(|| (yaml::normalize(key), value.to_owned()))
    };
    text.split(['\n', '\r']).filter_map(entry).collect()
}
