//! What `tune --dry-run` prints.

use collsel_algorithms::Shape;
use collsel_tuner::Tune;

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::table::{Format, Table};

pub fn print(tune: &Tune, allocation: Option<Shape>, format: Format) -> Outcome {
    let enclosing = tune.layouts.iter().copied().reduce(|a, b| Shape {
        nodes: a.nodes.max(b.nodes),
        ranks_per_node: a.ranks_per_node.max(b.ranks_per_node),
    });
    let allocation = allocation.or(enclosing).ok_or_else(|| {
        Failure::bad_input("name the allocation as nodes x ranks per node: --dry-run 64x128")
    })?;
    let mut table = Table::new(&[
        "collective",
        "nodes",
        "ranks_per_node",
        "min_bytes",
        "max_bytes",
        "sizes",
        "candidates",
        "seconds",
        "skipped_from_bytes",
    ]);
    let size = |bytes: Option<&usize>| bytes.map_or_else(String::new, |&bytes| format.size(bytes));
    for row in tune.plan(allocation)? {
        table.row([
            row.collective.to_string(),
            row.shape.nodes.to_string(),
            row.shape.ranks_per_node.to_string(),
            size(row.sizes_bytes.first()),
            size(row.sizes_bytes.last()),
            row.sizes_bytes.len().to_string(),
            row.candidates.to_string(),
            format!("{:.1}", row.time.as_secs_f64()),
            size(row.skipped_bytes.first()),
        ]);
    }
    table.print(format)?;
    if tune.memory_bytes.is_none() {
        output::note("memory", "the nodes are taken to have this machine's; -M sets the limit");
    }
    Ok(())
}
