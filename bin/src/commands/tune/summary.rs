//! What `tune` prints when it ends.

use std::time::Instant;

use collsel_tuner::{Cause, Incident, Omission, Prediction, Purpose, Tuned};

use crate::failure::{Failure, Outcome};
use crate::grid::{TOO_LARGE, warn_of};
use crate::table::Format;
use crate::{output, rules};

/// How many of the guidelines that the library breaks are printed.
const LISTED_BREACHES: usize = 5;

pub fn print(
    tuned: &Tuned,
    purpose: &Purpose,
    resumes: bool,
    started: Instant,
    format: Format,
) -> Outcome {
    let findings = tuned.findings.iter().flat_map(|(&shape, findings)| {
        findings.iter().map(move |finding| (shape, finding.collective, finding.rules()))
    });
    rules::print(findings, format)?;
    for (name, value) in tuned.settings.iter() {
        output::note("parameter", format!("{name} is now {value}"));
    }
    for (shape, omission, cells) in &tuned.omissions {
        let reason = match omission {
            Omission::Time if tuned.was_stopped => "not measured",
            Omission::Time => "not measured, for want of a larger --budget",
            Omission::Evidence => "no new rule, since the samples support none",
            Omission::Baseline => "left out, since neither native nor the fallback may run",
            Omission::Memory => TOO_LARGE,
        };
        warn_of(cells, &format!("{shape}: {reason}"));
    }
    tuned.warnings.iter().for_each(output::warn);
    for incident in &tuned.incidents {
        output::warn(format!("{incident}, so no new rule uses it"));
    }
    tuned.native.iter().for_each(|settings| {
        output::note("native", format!("the MPI library ran under {settings}"))
    });
    tuned
        .breaches
        .iter()
        .take(LISTED_BREACHES)
        .for_each(|breach| output::note("guideline", breach));
    if let more @ 1.. = tuned.breaches.len().saturating_sub(LISTED_BREACHES) {
        output::note("guideline", format!("report.html lists {more} more"));
    }
    if tuned.disturbance.is_serious() {
        output::warn(tuned.disturbance);
    }
    match &tuned.finished_before {
        None if resumes => output::note("resume", "the folder had no run to go on with"),
        None => {}
        Some(shapes) => shapes.iter().for_each(|shape| {
            output::note("resume", format!("{shape} was finished before, and keeps its rules"));
        }),
    }
    tuned.prediction.inspect(|&prediction| predict(prediction));

    let Tuned { profile, .. } = tuned;
    let wrote =
        format!("wrote {} after {:.1} s", profile.display(), started.elapsed().as_secs_f64());
    if tuned.was_stopped {
        return Err(Failure::work(format!("stopped by a signal; {wrote}; add --resume to go on")));
    }
    let next = match purpose {
        Purpose::Runtime { .. } => {
            let folder = profile.parent().unwrap_or(profile).display();
            format!("use it with `collsel run --profile {folder}`, or COLLSEL_PROFILE in Rust")
        }
        Purpose::Export { assumed } => {
            let names: Vec<_> = assumed.iter().map(|assumption| assumption.name()).collect();
            let flag = if names.is_empty() { "" } else { " with --assume " };
            format!("give it to `collsel export`{flag}{}", names.join(","))
        }
    };
    match tuned.findings.values().all(Vec::is_empty) {
        true if tuned.disturbance.is_serious() => {
            return Err(Failure::work(format!(
                "the disturbed samples support no rule; {wrote}, with none added"
            )));
        }
        true => output::warn(format!("no rule was found; {wrote}, with none added")),
        false => output::note("tune", format!("{wrote}, and report.html beside it; {next}")),
    }
    let is_our_fault = |Incident { cause, algorithm, .. }: &Incident| {
        *cause == Cause::Wrong && algorithm.head() != "native" && !algorithm.head().contains('.')
    };
    if tuned.incidents.iter().any(is_our_fault) {
        return Err(Failure::work("collsel gave wrong results; `collsel verify` shows the cases"));
    }
    Ok(())
}

fn predict(Prediction { traced_us, covered_us, saved_us, margin_us }: Prediction) {
    let percent = |part_us: f64| 100.0 * part_us / traced_us.max(f64::MIN_POSITIVE);
    let [saved, margin, covered] = [saved_us, margin_us, covered_us].map(percent);
    let [traced_s, saved_s] = [traced_us, saved_us].map(|time_us| time_us / 1e6);
    let message = format!(
        "predicted saving {saved_s:.4} s, {saved:.0}% (±{margin:.0}) of the traced {traced_s:.4} s in \
         collectives; {covered:.0}% of that time is in calls that were measured"
    );
    output::note("workload", message);
}
