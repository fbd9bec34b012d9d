//! `collsel diff`.

use std::path::PathBuf;

use collsel_algorithms::Shape;
use collsel_profiles::{Change, Rule, Subject, changes};
use collsel_records::{Drift, Point, Snapshot, Trend};
use collsel_tuner::{DRIFT_OUTPUT, drift_page};

use crate::criteria::percent;
use crate::failure::{Failure, Outcome};
use crate::output;
use crate::table::{Format, FormatArg, Table};

const COLUMNS: [&str; 11] = [
    "collective",
    "nodes",
    "ranks_per_node",
    "from_bytes",
    "before",
    "after",
    "what",
    "below_bytes",
    "ratio",
    "ratio_min",
    "ratio_max",
];

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  collsel diff old.yaml new.yaml
  collsel diff tuned-openmpi4 tuned-openmpi5 --check -o upgrade.html

Times are in microseconds, and their ratio is the later over the earlier.
Exit status: 0 whatever differs, but 1 under --check if a time rose or a collective could not be compared.")]
pub struct Args {
    /// A profile, a folder that `collsel tune` wrote, or measurements (*.csv)
    before: PathBuf,
    /// Another of the same kind
    after: PathBuf,
    /// Write a page of plots of the times
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Exit with 1 if a call got slower
    #[arg(long)]
    check: bool,
    /// The least change of a time that counts
    #[arg(long, value_name = "PERCENT", default_value = "20", value_parser = |it: &str| percent(it, 0.0, 10000.0))]
    threshold: f64,
    #[command(flatten)]
    table: FormatArg,
}

pub fn run(args: Args) -> Outcome {
    args.output.as_deref().map(|path| DRIFT_OUTPUT.check(path)).transpose()?;
    let (before, after) = (Snapshot::open(&args.before)?, Snapshot::open(&args.after)?);
    let drift = Drift::between(&before, &after, args.threshold.ln_1p())?;
    let has_times = before.records.is_some() && after.records.is_some();
    if !has_times && (args.check || args.output.is_some()) {
        return Err(Failure::bad_input(
            "--check and -o compare times; name two tuning folders, or two measurement files",
        ));
    }
    let records = [&before.records, &after.records].into_iter().flatten();
    records.flat_map(|it| &it.warnings).for_each(output::warn);

    let (mut table, format) = (Table::new(&COLUMNS), args.table.format);
    let profiles = before.profile.as_ref().zip(after.profile.as_ref());
    let changes = profiles.map(|(before, after)| changes(before, after));
    changes.iter().flatten().for_each(|change| table.row(changed(change, format)));
    for ((collective, shape, line), points) in &drift.lines {
        for Point { bytes, times_us, ratio, trend } in points {
            let Some(trend) = trend else { continue };
            let place = [collective.to_string()].into_iter().chain(layout(Some(*shape)));
            let [low, high] = ratio.interval().unwrap_or([ratio.factor; 2]);
            table.row(
                (place.chain([format.size(*bytes)]).chain(times_us.map(|it| format!("{it:.3}"))))
                    .chain([format!("{line} {trend}"), String::new()])
                    .chain([ratio.factor, low, high].map(|it| format!("{it:.2}"))),
            );
        }
    }
    table.print(format)?;
    if let Some(changes) = changes {
        output::note(
            "profiles",
            format!("{} difference{}", changes.len(), if changes.len() == 1 { "" } else { "s" }),
        );
    }
    if has_times { judge(&drift, &args) } else { Ok(()) }
}

fn changed(Change { shape, subject, before, after }: &Change, format: Format) -> Vec<String> {
    let (mut collective, mut sizes) = (String::new(), [None; 2]);
    let (what, absent) = match subject {
        Subject::Match(key) => (format!("match {key}"), "*"),
        Subject::Parameter(name) => (format!("parameter {name}"), Rule::INHERIT),
        Subject::Rule { collective: of, from, below } => {
            (collective, sizes) = (of.to_string(), [Some(*from), *below]);
            ("rule".into(), Rule::INHERIT)
        }
    };
    let [from, below] = sizes.map(|size| size.map(|it| format.size(it.0)).unwrap_or_default());
    let [before, after] = [before, after].map(|it| it.as_deref().unwrap_or(absent).to_owned());
    let [nodes, ranks_per_node] = layout(*shape);
    let mut row = vec![collective, nodes, ranks_per_node, from, before, after, what, below];
    row.resize(COLUMNS.len(), String::new());
    row
}

fn layout(shape: Option<Shape>) -> [String; 2] {
    shape.map(|it| [it.nodes, it.ranks_per_node].map(|count| count.to_string())).unwrap_or_default()
}

fn judge(drift: &Drift, args: &Args) -> Outcome {
    if let Some(path) = &args.output {
        let [before, after] = [&args.before, &args.after].map(|it| it.to_string_lossy());
        DRIFT_OUTPUT.replace(path, drift_page(drift, [&before, &after]))?;
    }
    if drift.unlike > 0 {
        let why =
            "the two sides timed them under different conditions; tune both with a larger --budget";
        output::warn(format!("{} times are not compared: {why}", drift.unlike));
    }
    for (collective, shape) in &drift.uncompared {
        output::warn(format!(
            "no time of {collective} on {shape} is compared: the later side has none like it"
        ));
    }
    let [slower, faster, same] =
        [Some(Trend::Slower), Some(Trend::Faster), None].map(|it| drift.count(it));
    let summary = match slower + faster + same {
        0 => "none can be compared; time the same layouts and sizes on both sides".into(),
        _ => format!("{slower} slower, {faster} faster, {same} alike"),
    };
    if args.check && (slower > 0 || drift.lines.is_empty() || !drift.uncompared.is_empty()) {
        return Err(Failure::work(format!("times: {summary}")));
    }
    output::note("times", summary);
    Ok(())
}
