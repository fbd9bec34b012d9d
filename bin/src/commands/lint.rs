//! `collsel lint`.

use std::path::PathBuf;

use collsel_profiles::{Finding, Severity};

use crate::failure::{Failure, Outcome};
use crate::table::{Format, FormatArg, Table};
use crate::{output, problems};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  collsel lint tuned/profile.yaml

Exit status: 0 if it has no errors, 1 if it has some, 2 if there is nothing to check.")]
pub struct Args {
    /// A profile, a folder of profiles, or a selection file of Open MPI's or MPICH's
    #[arg(value_name = "FILE")]
    path: PathBuf,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: Args) -> Outcome {
    let lint = collsel_profiles::lint(&args.path)?;
    let kind = if lint.is_rule_file { "rule file" } else { "profile" };
    match args.output.format {
        Format::Text => output::print(text(&lint.findings))?,
        Format::Csv => table(&lint.findings).print(Format::Csv)?,
    }
    let (errors, warnings) = (lint.count(Severity::Error), lint.count(Severity::Warning));
    let [files, errors_text, warnings_text] =
        [(lint.files, kind), (errors, "error"), (warnings, "warning")]
            .map(|(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
    let summary = format!("{errors_text} and {warnings_text} in {files}");
    if errors > 0 || (args.strict && warnings > 0) {
        return Err(Failure::work(summary));
    }
    output::note("ok", summary);
    Ok(())
}

/// In the form that editors and CI logs turn into links. The errors come last, where the eye falls.
fn text(findings: &[Finding]) -> String {
    let of =
        |severity| findings.iter().filter(move |it| it.severity == severity).map(|it| &it.problem);
    let warnings =
        problems::grouped(of(Severity::Warning)).into_iter().map(|it| (Severity::Warning, it));
    let errors = of(Severity::Error).map(|problem| (Severity::Error, (problem, String::new())));
    String::from_iter(warnings.chain(errors).map(|(severity, (problem, repeats))| {
        let line = problem.line().map(|line| format!(":{line}")).unwrap_or_default();
        let text =
            format!("{}{line}: {severity}: {}{repeats}", problem.origin(), problem.message());
        output::printable(&text) + "\n"
    }))
}

fn table(findings: &[Finding]) -> Table {
    let mut table = Table::new(&["file", "line", "severity", "message"]);
    for Finding { severity, problem } in findings {
        let line = problem.line().map(|line| line.to_string()).unwrap_or_default();
        table.row([problem.origin(), &line, &severity.to_string(), problem.message()]);
    }
    table
}
