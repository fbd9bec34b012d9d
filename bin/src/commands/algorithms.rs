//! `collsel algorithms`.

use collsel_algorithms::{Collective, catalog};

use crate::failure::Outcome;
use crate::grid::Selection;
use crate::table::{FormatArg, Table};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  collsel algorithms -c bcast,allreduce")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: Args) -> Outcome {
    const COLUMNS: [&str; 6] =
        ["collective", "algorithm", "family", "parameters", "restrictions", "idea"];
    let asked = &args.selection.collectives;
    let wanted = |collective: &_| asked.is_empty() || asked.contains(collective);
    let mut table = Table::new(&COLUMNS);
    for collective in Collective::ALL.into_iter().filter(wanted) {
        for entry in catalog::entries(collective) {
            let parameters: Vec<_> = entry.parameters.iter().map(ToString::to_string).collect();
            let (family, restrictions) = (entry.family.to_string(), entry.restrictions.to_string());
            let parameters = parameters.join(", ");
            table.row([
                collective.name(),
                entry.name,
                &family,
                &parameters,
                &restrictions,
                entry.idea,
            ]);
        }
    }
    table.print(args.output.format)
}
