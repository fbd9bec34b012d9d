//! What rank 0 tells the other ranks.

use collsel::Communicator;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Error, Result};

/// Gives every rank the value that `work` returns on rank 0, or its error.
pub(crate) fn share<T: Serialize + DeserializeOwned>(
    control: &Communicator,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let mut bytes = Vec::new();
    if control.rank() == 0 {
        let outcome = work().map_err(|error| (error.is_bad_input(), error.to_string()));
        bytes = postcard::to_stdvec(&outcome).expect("plain data");
    }
    let mut length = [bytes.len()];
    control.bcast(&mut length, 0)?;
    bytes.resize(length[0], 0);
    control.bcast(&mut bytes, 0)?;
    match postcard::from_bytes(&bytes).expect("all ranks run one program") {
        Ok(value) => Ok(value),
        Err((true, text)) => Err(Error::BadInput(text)),
        Err((false, text)) => Err(Error::Failed(text)),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use collsel_algorithms::{Algorithm, Collective, catalog};

    use super::*;
    use crate::{Cell, TimedCandidate, Visit};

    #[test]
    fn a_visit_survives_the_trip() {
        for collective in Collective::ALL {
            let mut candidates =
                vec![TimedCandidate::Native, TimedCandidate::Tuned, TimedCandidate::Exchange];
            let mut algorithms = catalog::candidates(collective, &"4x2".parse().unwrap(), 1 << 20);
            algorithms.push(Algorithm::native(collective));
            candidates.extend(algorithms.into_iter().map(TimedCandidate::Forced));
            candidates.push(TimedCandidate::Vendor("openmpi.chain(fanout=4)".parse().unwrap()));
            candidates.extend([
                TimedCandidate::SecondProfile,
                TimedCandidate::Setting("far_ns".into(), "0".into()),
            ]);
            let visit = Visit::new(Cell { collective, bytes: 64 }, candidates).with_control(2);
            let visit = Visit {
                habit: collsel_search::Habit::Late,
                lateness: Duration::from_millis(7),
                ..visit
            };
            let send = |comm: &Communicator| share(comm, || Ok(visit.clone())).unwrap();
            assert_eq!(collsel::testing::run("1x2", send), [visit.clone(), visit]);
        }
    }

    #[test]
    fn every_rank_gets_the_first_ranks_error() {
        let refuse = || Err(Error::BadInput("no".into()));
        let errors = collsel::testing::run("2+1", |comm| share::<()>(comm, refuse).unwrap_err());
        assert!(errors.iter().all(|error| error.is_bad_input() && error.to_string() == "no"));
    }
}
