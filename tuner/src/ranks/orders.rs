//! What rank 0 tells the other ranks.

use std::time::Duration;

use collsel::Communicator;
use collsel_algorithms::{Algorithm, Collective};

use crate::{Cell, Error, Result, TimedCandidate, Visit};

/// Gives every rank the text that `work` returns on rank 0, or its error.
pub(crate) fn share(
    control: &Communicator,
    work: impl FnOnce() -> Result<String>,
) -> Result<String> {
    const FINE: usize = 0;
    const BAD_INPUT: usize = 1;
    const FAILED: usize = 2;
    let (status, text) = match (control.rank() == 0).then(work) {
        None => (FINE, String::new()),
        Some(Ok(text)) => (FINE, text),
        Some(Err(error)) if error.is_bad_input() => (BAD_INPUT, error.to_string()),
        Some(Err(error)) => (FAILED, error.to_string()),
    };
    let mut header = [status, text.len()];
    control.bcast(&mut header, 0)?;
    let mut bytes = text.into_bytes();
    bytes.resize(header[1], 0);
    control.bcast(&mut bytes, 0)?;
    let text = String::from_utf8_lossy(&bytes).into_owned();
    match header[0] {
        FINE => Ok(text),
        BAD_INPUT => Err(Error::BadInput(text)),
        _ => Err(Error::Failed(text)),
    }
}

/// One value a line: the collective, five numbers, and the candidates.
pub(super) fn encode(visit: &Visit) -> String {
    let Visit { cell, candidates, rounds, warm_up_calls, timed_calls, limit } = visit;
    let limit_us = usize::try_from(limit.as_micros()).unwrap_or(usize::MAX);
    let numbers = [cell.bytes, *rounds, *warm_up_calls, *timed_calls, limit_us];
    let mut lines = vec![cell.collective.to_string()];
    lines.extend(numbers.map(|number| number.to_string()));
    lines.extend(candidates.iter().map(|candidate| match candidate {
        TimedCandidate::Forced(algorithm) => format!("={algorithm}"),
        TimedCandidate::Vendor(name) => format!("@{name}"),
        TimedCandidate::Setting(name, value) => format!("+{name} {value}"),
        other => other.to_string(),
    }));
    lines.join("\n")
}

/// The visit that was encoded; `None` for any other text.
pub(super) fn decode(text: &str) -> Option<Visit> {
    let mut lines = text.lines();
    let collective: Collective = lines.next()?.parse().ok()?;
    let mut number = || lines.next()?.parse::<usize>().ok();
    let cell = Cell { collective, bytes: number()? };
    let (rounds, warm_up_calls, timed_calls) = (number()?, number()?, number()?);
    let limit = Duration::from_micros(number()? as u64);
    let candidate = |line: &str| match line.split_at_checked(1)? {
        ("@", name) => name.parse().ok().map(TimedCandidate::Vendor),
        ("=", name) => Algorithm::parse(collective, name).ok().map(TimedCandidate::Forced),
        ("+", setting) => setting
            .split_once(' ')
            .map(|(name, value)| TimedCandidate::Setting(name.into(), value.into())),
        _ => [
            TimedCandidate::Native,
            TimedCandidate::Tuned,
            TimedCandidate::SecondProfile,
            TimedCandidate::Exchange,
        ]
        .into_iter()
        .find(|candidate| candidate.to_string() == line),
    };
    let candidates = lines.map(candidate).collect::<Option<_>>()?;
    Some(Visit { cell, candidates, rounds, warm_up_calls, timed_calls, limit })
}

#[cfg(test)]
mod tests {
    use collsel_algorithms::catalog;

    use super::*;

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
            let (cell, limit) = (Cell { collective, bytes: 64 }, Duration::from_millis(7));
            let visit =
                Visit { cell, candidates, rounds: 3, warm_up_calls: 2, timed_calls: 9, limit };
            assert_eq!(decode(&encode(&visit)), Some(visit));
        }
    }

    #[test]
    fn every_rank_gets_the_first_ranks_error() {
        let refuse = || Err(Error::BadInput("no".into()));
        let errors = collsel::testing::run("2+1", |comm| share(comm, refuse).unwrap_err());
        assert!(errors.iter().all(|error| error.is_bad_input() && error.to_string() == "no"));
    }
}
