//! `collsel verify`.

use std::collections::BTreeMap;

use collsel_tuner::{Verdict, verify};

use crate::failure::{Failure, Outcome};
use crate::grid::Selection;
use crate::progress::Progress;
use crate::table::{Format, FormatArg, Table};
use crate::{job, output};

#[derive(clap::Args)]
#[command(after_help = "\
Example:
  mpirun -n 6 collsel verify -c reduce,allreduce

The exit status is 1 if collsel gave a wrong result. A wrong result from the MPI library's own
collective, `native`, is a warning.")]
pub struct Args {
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    output: FormatArg,
}

pub fn run(args: Args) -> Outcome {
    job::run(|world| {
        let comm = job::communicator(world, None)?;
        let (mut progress, speaks) = (Progress::new("verify"), comm.rank() == 0);
        let verdicts = verify(&comm, &args.selection.collectives, move |done, all, next| {
            if speaks {
                progress.count(done, all, format_args!("{} {next}", next.collective()));
            }
        })?;
        let failed = verdicts.iter().filter(|verdict| !verdict.faults.is_empty());
        let (native, own): (Vec<_>, Vec<_>) = failed.partition(|v| v.algorithm.is_native());
        if speaks {
            table(&verdicts, args.output.format)?;
            for Verdict { algorithm, faults, .. } in native {
                let warn =
                    |fault| output::warn(format!("native {}: {fault}", algorithm.collective()));
                faults.iter().for_each(warn);
            }
            let cases: usize = verdicts.iter().map(|verdict| verdict.cases).sum();
            let wrong: usize = verdicts.iter().map(|verdict| verdict.faults.len()).sum();
            let checked = format!("{cases} cases of {} variants", verdicts.len());
            output::note("verify", format!("{checked} on {}; {wrong} wrong", comm.layout()));
        }
        match own.len() {
            0 => Ok(()),
            count => {
                Err(Failure::work(format!("{count} of collsel's variants gave wrong results")))
            }
        }
    })
}

/// One row for all the variants of an algorithm.
fn table(verdicts: &[Verdict], format: Format) -> Outcome {
    let mut entries = BTreeMap::<_, Vec<&Verdict>>::new();
    for verdict in verdicts {
        let algorithm = &verdict.algorithm;
        entries.entry((algorithm.collective(), algorithm.entry().name)).or_default().push(verdict);
    }
    let mut table =
        Table::new(&["collective", "algorithm", "variants", "cases", "wrong", "first_fault"]);
    for ((collective, name), variants) in entries {
        let mut faults =
            variants.iter().flat_map(|it| it.faults.iter().map(|fault| (&it.algorithm, fault)));
        table.row([
            collective.to_string(),
            name.into(),
            variants.len().to_string(),
            variants.iter().map(|it| it.cases).sum::<usize>().to_string(),
            faults.clone().count().to_string(),
            faults
                .next()
                .map_or_else(String::new, |(variant, fault)| format!("{variant}: {fault}")),
        ]);
    }
    table.print(format)
}
