//! How a run's findings join the rules that are there.

use collsel_algorithms::Bytes;
use collsel_profiles::{LayoutRules, Parameter, Rule, Settings};

use crate::Finding;

pub(crate) fn adopt(layout: &mut LayoutRules, finding: &Finding) {
    let rules = layout.rules.entry(finding.collective).or_default();
    *rules = splice(rules, finding);
    let Some(cap) = Parameter::smp_cap(finding.collective) else { return };
    let cap_bytes = smp_cap_bytes(rules).filter(|_| layout.shape.nodes > 1).map(|b| b.to_string());
    let mut settings = Settings::default();
    let others = layout.parameters.iter().filter(|&(name, _)| name != cap.name);
    for (name, value) in others.chain(cap_bytes.as_deref().map(|bytes| (cap.name, bytes))) {
        settings.set(name, value).expect("a size, or a value that was set before");
    }
    layout.parameters = settings;
}

/// The finding's rules for the sizes that it measured. The other sizes keep their `old` rules, or
/// are left to the next layer, unless that could mean a `native` that has been ruled out.
fn splice(old: &[Rule], finding: &Finding) -> Vec<Rule> {
    let elsewhere = finding
        .stand_in
        .as_ref()
        .map_or(Rule::inheriting(Bytes(0)), |it| Rule::new(Bytes(0), it.name()));
    let at = |bytes| {
        let rule = old.iter().rfind(|rule| rule.from.0 <= bytes).unwrap_or(&elsewhere);
        Rule { from: Bytes(bytes), crossover: None, ..rule.clone() }
    };
    let within = |sizes: std::ops::Range<usize>| {
        old.iter().filter(move |rule| sizes.contains(&rule.from.0)).cloned()
    };
    let mut new = finding.rules();
    let Some(end_bytes) = finding.end_bytes else { return new };
    let mut rules = Vec::new();
    if let min_bytes @ 1.. = new[0].from.0 {
        rules.extend([at(0)].into_iter().chain(within(1..min_bytes)));
    }
    rules.append(&mut new);
    if !finding.is_open_ended || within(end_bytes..usize::MAX).any(|rule| !rule.inherits()) {
        rules.extend(
            [at(end_bytes)].into_iter().chain(within(end_bytes.saturating_add(1)..usize::MAX)),
        );
    }
    // A speed-up holds only for the sizes at which it was measured.
    rules.dedup_by(|next, rule| (&next.algorithm, next.speedup) == (&rule.algorithm, rule.speedup));
    rules
}

/// Where the node-leader scheme stops winning, if it wins at first and never again.
fn smp_cap_bytes(rules: &[Rule]) -> Option<usize> {
    let is_smp = |rule: &Rule| rule.algorithm.head() == "smp";
    let (first, rest) = rules.split_at(rules.iter().position(|rule| !is_smp(rule))?);
    (!first.is_empty() && !rest.iter().any(is_smp)).then(|| rest[0].from.0)
}
