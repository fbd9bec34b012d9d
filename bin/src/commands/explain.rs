//! `collsel explain`.

use std::env;
use std::path::PathBuf;

use clap::value_parser;
use collsel_algorithms::{Bytes, Collective, Layout, Operation, Shape, Situation};
use collsel_profiles::{Choice, DeviceClass, Overrides, Stack};

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::table::{FormatArg, Table};

/// The choice is made on a model of the layout, whose cost grows with its ranks.
const MAX_RANKS: u64 = 1 << 22;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  collsel explain --nodes 4 --ranks-per-node 2 --profile tuned
  collsel explain -c bcast --bytes 64KiB --nodes 4 --ranks-per-node 2 --profile tuned

COLLSEL_* variables count, as they do in a job. Rules that were passed over are listed on stderr.
The choice is that of `collsel run`: a Rust program also passes over `native` for very long buffers
and for collectives with displacements.")]
pub struct Args {
    /// The collective, such as allreduce [default: all]
    #[arg(short, long)]
    collective: Option<Collective>,
    /// One rank's block, such as 4096 or 64KiB [default: list the rules for every size]
    #[arg(long, value_name = "SIZE", requires = "collective", allow_negative_numbers = true)]
    bytes: Option<Bytes>,
    /// Nodes in the communicator
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_RANKS))]
    nodes: u64,
    /// The most ranks on one node
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..=MAX_RANKS))]
    ranks_per_node: u64,
    /// A profile or a search path of folders, or layers of them, as in app+site [default: $COLLSEL_PROFILE]
    #[arg(long, value_name = "PATH")]
    profile: Option<PathBuf>,
    /// Instead of this machine: a class (shared-memory, tcp, rdma), or the `device` of a profile
    #[arg(long)]
    device: Option<String>,
    /// What a reduction combines
    #[arg(long, value_enum, default_value = "float", ignore_case = true)]
    operation: Reduction,
    #[command(flatten)]
    output: FormatArg,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Reduction {
    /// One of MPI's operations on floating-point numbers
    Float,
    /// One of MPI's operations on integers
    Integer,
    /// A Rust program's own commutative closure
    Commutative,
    /// A Rust program's own closure, applied in rank order
    Ordered,
}

pub fn run(args: Args) -> Outcome {
    if args.nodes * args.ranks_per_node > MAX_RANKS {
        let shape = format!("{}x{}", args.nodes, args.ranks_per_node);
        return Err(Failure::bad_input(format!(
            "layout {shape} exceeds the limit of {MAX_RANKS} ranks"
        )));
    }
    let shape = Shape { nodes: args.nodes as usize, ranks_per_node: args.ranks_per_node as usize };
    let stack = stack(&args)?;
    stack.warnings().iter().for_each(output::warn);

    let (parameters, layout) = (stack.parameters(shape), Layout::uniform(shape));
    let stack = if parameters.shared_memory { stack } else { stack.without_shared_memory() };
    let situation = |collective: Collective| {
        let reduction = if collective.reduces() { args.operation } else { Reduction::Integer };
        Situation {
            layout: &layout,
            operation: Operation {
                commutative: reduction != Reduction::Ordered,
                exact: reduction == Reduction::Integer,
            },
            reproducible: parameters.reproducible,
            native: matches!(reduction, Reduction::Float | Reduction::Integer),
        }
    };
    let (rules, format, mut passed_over) = (stack.table(shape), args.output.format, Vec::new());
    let mut cells = |choice: Choice| {
        passed_over.extend(
            choice.passed_over.iter().map(|(source, reason)| format!("{source}: {reason}")),
        );
        [choice.algorithm.to_string(), choice.source.to_string()]
    };
    // A barrier has only one size.
    let bytes = args.bytes.or((args.collective == Some(Collective::Barrier)).then_some(Bytes(0)));
    let mut table;
    if let (Some(collective), Some(Bytes(bytes))) = (args.collective, bytes) {
        table = Table::new(&["algorithm", "source"]);
        table.row(cells(rules.choose(collective, bytes, &situation(collective))?));
    } else {
        table = Table::new(&["collective", "from_bytes", "algorithm", "source"]);
        for collective in args.collective.map_or(Collective::ALL.into(), |it| vec![it]) {
            for (from_bytes, choice) in rules.choices(collective, &situation(collective))? {
                table.row(
                    [[collective.to_string(), format.size(from_bytes)], cells(choice)].concat(),
                );
            }
        }
    }
    passed_over.dedup();
    passed_over.iter().for_each(|rule| output::note("passed over", rule));
    if stack.profiles().any(|it| !it.layouts.is_empty())
        && stack.profiles().all(|it| it.nearest(shape).is_none())
    {
        output::note("note", format!("the profile has no layout near {shape}; tune one"));
    }
    table.print(format)
}

fn stack(args: &Args) -> Outcome<Stack> {
    let mut device = collsel::detect_device();
    let mut overrides = Overrides::default();
    if let Some(path) = &args.profile {
        overrides = overrides.profile(path);
    }
    if let Some(name) = &args.device {
        let has_profiles = args.profile.is_some()
            || env::var_os("COLLSEL_PROFILE").is_some_and(|path| !path.is_empty());
        match name.parse::<DeviceClass>() {
            Ok(class) => device.class = class,
            Err(error) if !has_profiles => return Err(error.into()),
            Err(_) => overrides = overrides.device(name),
        }
    }
    // Unlike `env::vars`, this does not panic over some other program's variable.
    let variables = env::vars_os()
        .map(|(key, value)| (key.to_string_lossy().into(), value.to_string_lossy().into()));
    Ok(Stack::assemble(&overrides, variables, &device)?)
}
