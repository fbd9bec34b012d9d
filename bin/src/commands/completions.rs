//! `collsel completions`.

use clap_complete::Shell;

use crate::failure::Outcome;
use crate::output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  source <(collsel completions bash)")]
pub struct Args {
    /// The shell that will read the script
    #[arg(ignore_case = true)]
    shell: Shell,
}

pub fn run(args: Args, mut cli: clap::Command) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut cli, "collsel", &mut script);
    output::print(script)
}
