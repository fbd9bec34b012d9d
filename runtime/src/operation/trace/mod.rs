//! `COLLSEL_TRACE`: which algorithms ran, how often, and for how long.

mod file;
mod name;
mod scribe;

use std::sync::{Arc, Mutex};
use std::time::Duration;

use collsel_algorithms::{Algorithm, Form, Shape};
use collsel_system::locked;
use rustc_hash::FxHashMap;

use crate::transport::{Network, decode, encode};
use file::TraceFile;
use scribe::Scribe;

/// The first five columns.
type Row = (String, usize, usize, usize, String);
/// The calls, and their total time.
type Totals = (u64, Duration);

/// The calls on the communicators whose rank 0 this is, so that each call is counted once.
pub struct Trace {
    calls: Calls,
    /// Rank 0 alone writes.
    scribe: Mutex<Option<Scribe>>,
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
        let scribe = (rank == 0).then(|| Scribe::start(TraceFile::named(name), calls.clone()));
        Self { calls, scribe: scribe.into() }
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
        let all = network.gather(encode(&own));
        if let Some(scribe) = scribe {
            scribe.finish(all.iter().flat_map(|bytes| decode::<Vec<(Row, Totals)>>(bytes)));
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
