//! The table of rules that `tune` and `fit` print.

use collsel_algorithms::{Collective, Shape};
use collsel_profiles::Rule;

use crate::failure::Outcome;
use crate::table::{Format, Table};

/// Prints each collective's rules on each layout.
pub fn print(
    lists: impl Iterator<Item = (Shape, Collective, Vec<Rule>)>,
    format: Format,
) -> Outcome {
    let mut table = Table::new(&[
        "collective",
        "nodes",
        "ranks_per_node",
        "from_bytes",
        "algorithm",
        "speedup",
        "crossover_min",
        "crossover_max",
        "speedup_min",
        "speedup_max",
    ]);
    for (shape, collective, rules) in lists {
        for Rule { from, algorithm, speedup, interval, crossover } in
            rules.into_iter().filter(|it| !it.inherits())
        {
            let [low, high] =
                interval.map(|ends| ends.map(|it| format!("{it:.2}"))).unwrap_or_default();
            let ends =
                crossover.map(|sizes| [sizes.start().0, sizes.end().0].map(|it| format.size(it)));
            let [min, max] = ends.unwrap_or_default();
            table.row([
                collective.to_string(),
                shape.nodes.to_string(),
                shape.ranks_per_node.to_string(),
                format.size(from.0),
                algorithm.to_string(),
                speedup.map_or_else(String::new, |speedup| format!("{speedup:.2}")),
                min,
                max,
                low,
                high,
            ]);
        }
    }
    table.print(format)
}
