//! `collsel params`.

use collsel_profiles::Parameter;

use crate::failure::Outcome;
use crate::output;
use crate::table::{Format, FormatArg, Table};

#[derive(clap::Args)]
#[command(after_help = "Example:\n  collsel params max_smp_bcast_bytes")]
pub struct Args {
    /// The parameters to show [default: all]
    #[arg(value_name = "NAME", value_parser = Parameter::named)]
    names: Vec<&'static Parameter>,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: Args) -> Outcome {
    let parameters =
        if args.names.is_empty() { Parameter::ALL.iter().collect() } else { args.names };
    if args.output.format == Format::Text {
        return output::print(parameters.into_iter().map(paragraph).collect::<Vec<_>>().join("\n"));
    }
    let mut table = Table::new(&["parameter", "default", "variable", "values", "help"]);
    for p in parameters {
        table.row([p.name, &p.default_value(), &p.variable(), &p.domain().to_string(), p.help]);
    }
    table.print(args.output.format)
}

/// The help is too long for a column.
fn paragraph(parameter: &Parameter) -> String {
    let Parameter { name, help, .. } = parameter;
    let (default, variable) = (parameter.default_value(), parameter.variable());
    format!("{name} = {default}\n    {help}\n    {variable}: {}\n", parameter.domain())
}
