//! Proves the whole catalog, or one collective or algorithm of it, on every core, and prints CSV:
//!
//! ```text
//! cargo run --release -p collsel-algorithms --example prove [-- COLLECTIVE [ALGORITHM]]
//! ```

use std::collections::{BTreeMap, HashSet};
use std::process::ExitCode;
use std::sync::Mutex;
use std::thread;

use collsel_algorithms::checker::sweep;
use collsel_algorithms::{Algorithm, Collective};

/// What became of one catalog entry.
#[derive(Default)]
struct Tally {
    variants: HashSet<Algorithm>,
    proved: usize,
    faults: usize,
    first_fault: Option<String>,
}

fn main() -> ExitCode {
    let (collectives, entry) = match arguments() {
        Ok(selection) => selection,
        Err(error) => {
            eprintln!("prove: {error}");
            return ExitCode::from(2);
        }
    };
    let (mut algorithms, mut proved, mut faults) = (0, 0, 0);
    println!("collective,algorithm,variants,proved,faults");
    for collective in collectives {
        for (name, tally) in prove_all(collective, entry.as_deref()) {
            let variants = tally.variants.len();
            println!("{collective},{name},{variants},{},{}", tally.proved, tally.faults);
            if let Some(failure) = tally.first_fault {
                eprintln!("fault: {failure}");
            }
            algorithms += 1;
            proved += tally.proved;
            faults += tally.faults;
        }
    }
    eprintln!("{algorithms} algorithms, {proved} cases proved, {faults} faults");
    if faults == 0 && proved > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn arguments() -> Result<(Vec<Collective>, Option<String>), Box<dyn std::error::Error>> {
    match &std::env::args().skip(1).collect::<Vec<_>>()[..] {
        [] => Ok((Collective::ALL.to_vec(), None)),
        [collective] => Ok((vec![collective.parse()?], None)),
        [collective, algorithm] => {
            let collective = collective.parse()?;
            let algorithm = Algorithm::parse(collective, algorithm)?;
            if algorithm.is_native() {
                return Err(
                    format!("\"{algorithm}\" has no schedule; name another algorithm").into()
                );
            }
            Ok((vec![collective], Some(algorithm.entry().name.to_owned())))
        }
        _ => Err("too many arguments; usage: prove [COLLECTIVE [ALGORITHM]]".into()),
    }
}

/// Small rank counts go first, so that an entry's first fault is an easy one to read.
fn prove_all(collective: Collective, entry: Option<&str>) -> BTreeMap<String, Tally> {
    let subjects = sweep::rank_counts()
        .flat_map(|ranks| sweep::subjects(collective, ranks))
        .filter(|subject| entry.is_none_or(|entry| subject.algorithm.entry().name == entry));
    let queue = Mutex::new(subjects);
    let next = || queue.lock().unwrap().next();
    let tallies = Mutex::new(BTreeMap::<String, Tally>::new());
    let work = || {
        while let Some(subject) = next() {
            let cases = subject.cases();
            let failures: Vec<_> =
                cases.iter().filter_map(|case| subject.prove(case).err()).collect();
            let mut tallies = tallies.lock().unwrap();
            let tally = tallies.entry(subject.algorithm.entry().name.to_owned()).or_default();
            tally.variants.insert(subject.algorithm);
            tally.proved += cases.len() - failures.len();
            tally.faults += failures.len();
            tally.first_fault = tally.first_fault.take().or(failures.into_iter().next());
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    tallies.into_inner().unwrap()
}
