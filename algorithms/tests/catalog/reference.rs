//! The catalog as a whole, and the part of its page that is generated from it.

use std::path::Path;
use std::{env, fs};

use collsel_algorithms::catalog::{Entry, entries};
use collsel_algorithms::{Collective, Family};

const REGENERATE: &str = "COLLSEL_TEST_UPDATE=1 cargo test -p collsel-algorithms reference";

/// The page is written by hand down to this.
const MARK: &str = "<!-- The rest is generated from the catalog by: ";

#[test]
fn the_page_is_current() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs/algorithms.md");
    let found = fs::read_to_string(&path).unwrap();
    let (head, _) = found.split_once(MARK).expect("the page marks where the catalog begins");
    let page = format!("{head}{MARK}{REGENERATE} -->\n{}", catalog());
    if env::var_os("COLLSEL_TEST_UPDATE").is_some() {
        fs::write(&path, page).unwrap();
    } else {
        assert!(found == page, "docs/algorithms.md is stale; run: {REGENERATE}");
    }
}

#[test]
fn every_collective_has_every_family() {
    let mut missing = Vec::new();
    for collective in Collective::ALL {
        for family in [Family::Flat, Family::Hierarchical, Family::Smp] {
            if entries(collective).iter().all(|entry| entry.family != family) {
                missing.push(format!("{family} {collective}"));
            }
        }
    }
    assert!(missing.is_empty(), "the catalog has no {missing:?}");
}

fn catalog() -> String {
    let pairs: usize = Collective::ALL.iter().map(|&each| entries(each).len() - 1).sum();
    let links = Collective::ALL.map(|each| format!("[{each}](#{each})")).join(", ");
    let sections = Collective::ALL.map(section).concat();
    format!(
        "\nThere are {pairs} (collective, algorithm) pairs besides `native`: {links}.\n{sections}"
    )
}

fn section(collective: Collective) -> String {
    let own = table(collective);
    match Collective::ALL.into_iter().find(|&first| first < collective && table(first) == own) {
        Some(first) => format!("\n### {collective}\n\nThe same as for [{first}](#{first}).\n"),
        None => format!("\n### {collective}\n\n{own}"),
    }
}

fn table(collective: Collective) -> String {
    let own = &entries(collective)[1..];
    let mut text =
        "| Algorithm | Family | Idea | Restrictions | Parameters | Rounds | Bytes |\n".to_owned();
    text += "|---|---|---|---|---|---|---|\n";
    for Entry { name, family, idea, restrictions, parameters, cost, .. } in own {
        let parameters: Vec<_> = parameters.iter().map(|each| format!("`{each}`")).collect();
        let (parameters, rounds, bytes) = (parameters.join(", "), cost.rounds, cost.bytes);
        text += &format!(
            "| `{name}` | {family} | {idea} | {restrictions} | {parameters} | {rounds} | {bytes} |\n"
        );
    }
    text + &glossary(own)
}

/// What each key means. Where that depends on the algorithm, it names the algorithms.
fn glossary(entries: &[Entry]) -> String {
    let all = entries.iter().flat_map(|entry| entry.parameters);
    let mut keys: Vec<_> = all.map(|parameter| (parameter.name, parameter.help)).collect();
    keys.sort_unstable();
    keys.dedup();
    let mut text = String::from(if keys.is_empty() { "" } else { "\n" });
    for &(name, help) in &keys {
        text += &format!("- `{name}`");
        if keys.iter().filter(|(other, _)| *other == name).count() > 1 {
            let has_key =
                |e: &&Entry| e.parameters.iter().any(|p| (p.name, p.help) == (name, help));
            let owners: Vec<_> = entries.iter().filter(has_key).map(|entry| entry.name).collect();
            text += &format!(" of {}", owners.join(", "));
        }
        text += &format!(": {help}\n");
    }
    text
}
