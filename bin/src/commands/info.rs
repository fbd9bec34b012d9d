//! `collsel info`.

use std::path::PathBuf;

use collsel::Communicator;

use crate::failure::Outcome;
use crate::job;
use crate::table::{FormatArg, Table};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  COLLSEL_PROFILE=tuned mpirun -n 8 collsel info

Launch it as you launch your program: the layout, the binding and the device depend on that.")]
pub struct Args {
    /// A profile, or a search path of folders [default: $COLLSEL_PROFILE]
    #[arg(long, value_name = "PATH")]
    profile: Option<PathBuf>,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: Args) -> Outcome {
    job::run(|world| {
        let comm = job::communicator(world, args.profile.as_deref())?;
        if comm.rank() == 0 { facts(&comm).print(args.output.format) } else { Ok(()) }
    })
}

fn facts(comm: &Communicator) -> Table {
    let (machine, layout, stack) = (comm.machine(), comm.layout(), comm.stack());
    let (device, shape) = (&machine.device, layout.shape());
    let inside_nodes = match (shape.ranks_per_node, machine.shared_memory, machine.single_copy) {
        (1, ..) => "none",
        (_, true, true) => "shared memory, single copy",
        (_, true, false) => "shared memory",
        (_, false, _) => "MPI",
    };
    let levels: Vec<_> = layout.levels().iter().map(ToString::to_string).collect();
    let rules = match stack.profiles().find_map(|profile| profile.nearest(shape)) {
        Some(nearest) => nearest.shape.to_string(),
        None => format!("none near {shape}"),
    };
    let mut table = Table::new(&["property", "value"]);
    table.row(["cpu", &device.cpu]);
    table.row(["network", &device.network]);
    table.row(["mpi", &device.mpi]);
    table.row(["class", device.class.name()]);
    table.row(["ranks", &comm.size().to_string()]);
    table.row(["layout", &layout.to_string()]);
    table.row(["levels", &if levels.is_empty() { "none".into() } else { levels.join(", ") }]);
    table.row(["binding", &machine.binding]);
    table.row(["oversubscribed", if machine.oversubscribed { "yes" } else { "no" }]);
    table.row(["transport_inside_nodes", inside_nodes]);
    table.row(["transport_between_nodes", if shape.nodes > 1 { "MPI" } else { "none" }]);
    if shape.nodes > 1 {
        table.row(["network_protocols", if machine.one_sided { "send, get, put" } else { "send" }]);
    }
    table.row(["profile", &stack.describe()]);
    table.row(["tuned_layout", &rules]);
    table
}
