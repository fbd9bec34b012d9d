//! `COLLSEL_TRACE`: which algorithms ran, how often, and for how long.

mod file;
pub(super) mod name;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use collsel_algorithms::{Algorithm, Collective, Form, Shape};
use collsel_system::locked;
use rustc_hash::FxHashMap;

use super::scribe::Scribe;
use crate::transport::{Network, decode, encode};
use file::TraceFile;

/// The first five columns.
type Row = (String, usize, usize, usize, String);
/// The calls, and their total time.
type Totals = (u64, Duration);

/// A collective, a layout, and the highest bit of a size that all ranks agree on.
type Class = (String, usize, usize, u32);

/// The calls on the communicators whose rank 0 this is, so that each call is counted once.
pub struct Trace {
    calls: Calls,
    /// This rank's part of the mean time over the ranks, for all its blocking calls.
    means: Mutex<FxHashMap<(Collective, Shape, u32), Duration>>,
    /// Rank 0 alone writes.
    scribe: Mutex<Option<(Scribe, Arc<Mutex<TraceFile>>)>>,
}

/// The calls that are not in the file yet.
#[derive(Clone, Default)]
pub struct Calls(Arc<Mutex<FxHashMap<Key, Totals>>>);

/// An algorithm, and the form, layout and bytes of its call.
type Key = (Algorithm, Form, Shape, usize);

impl Trace {
    /// `name` is the variable's value.
    pub fn new(name: &str, rank: usize) -> Self {
        let calls = Calls::default();
        let start = || {
            let (file, calls) = (TraceFile::named(name), calls.clone());
            let kept = file.clone();
            let update = move |has_ended| {
                let (rows, mut file) = (calls.take(), locked(&file));
                if !rows.is_empty() {
                    file.add(rows);
                }
                file.update(has_ended);
            };
            (Scribe::start("collsel-trace", update), kept)
        };
        let scribe = (rank == 0).then(start).into();
        Self { calls, means: Mutex::default(), scribe }
    }

    pub fn add_to_mean(&self, collective: Collective, shape: Shape, bytes: usize, part: Duration) {
        *locked(&self.means).entry((collective, shape, octave(collective, bytes))).or_default() +=
            part;
    }

    /// Finds out now, rather than when the job ends, whether the file can be written.
    pub fn check(name: &str) -> Result<(), String> {
        locked(&TraceFile::named(name)).check()
    }

    pub fn calls(&self) -> &Calls {
        &self.calls
    }

    /// Collective: rank 0 writes everyone's calls.
    pub fn finish(&self, network: &mut dyn Network) {
        let scribe = locked(&self.scribe).take();
        // Rank 0 leaves its own to the scribe, which goes on while late ranks are waited for.
        let own = if scribe.is_some() { Vec::new() } else { self.calls.take() };
        let class = |((collective, shape, octave), time): ((Collective, Shape, u32), _)| {
            ((collective.to_string(), shape.nodes, shape.ranks_per_node, octave), time)
        };
        let means = Vec::from_iter(locked(&self.means).drain().map(class));
        let all = network.gather(encode(&(own, means)));
        if let Some((_scribe, file)) = scribe {
            for (rows, means) in all
                .iter()
                .map(|bytes| decode::<(Vec<(Row, Totals)>, Vec<(Class, Duration)>)>(bytes))
            {
                locked(&file).add(rows);
                locked(&file).add_to_means(means);
            }
        }
    }
}

impl Calls {
    pub fn record(
        &self,
        (algorithm, form): (&Algorithm, Form),
        shape: Shape,
        bytes: usize,
        time: Duration,
    ) {
        add(locked(&self.0).entry((algorithm.clone(), form, shape, bytes)).or_default(), (1, time));
    }

    fn take(&self) -> Vec<(Row, Totals)> {
        let calls = std::mem::take(&mut *locked(&self.0));
        let row = |((algorithm, form, shape, bytes), totals): (Key, Totals)| {
            let collective = form.name(algorithm.collective());
            ((collective, shape.nodes, shape.ranks_per_node, bytes, algorithm.to_string()), totals)
        };
        calls.into_iter().map(row).collect()
    }
}

fn add(totals: &mut Totals, (calls, time): Totals) {
    *totals = (totals.0 + calls, totals.1 + time);
}

fn octave(collective: Collective, bytes: usize) -> u32 {
    if collective.has_private_counts() { 0 } else { bytes.max(1).ilog2() }
}
