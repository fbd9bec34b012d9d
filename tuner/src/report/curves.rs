//! Each algorithm's time against size, in one state of the cores.
//!
//! A size that was seen only in another state, as a bisected one often is, keeps its ratios. Its
//! times move together onto the lines between the sizes round it.

use std::collections::BTreeMap;

use collsel_algorithms::Name;

use super::axis::octave;
use super::levels::{Sighting, levels, middle};
use crate::{Proximity, Stage};

/// The visits to one collective on one layout, by size.
pub(super) type Visits = BTreeMap<usize, Vec<Sighting>>;

pub(super) struct Curves<'a> {
    /// Each algorithm's time in microseconds, by ascending size.
    pub times_us: BTreeMap<&'a Name, Vec<(usize, f64)>>,
    /// The state that they show, if the visits saw several: the commonest outside bisection.
    pub cores: Option<Proximity>,
    /// How many points are missing, for want of anything to compare them with.
    pub unlinked: usize,
}

impl<'a> Curves<'a> {
    /// `native` is an index into `names`, as the visits' algorithms are.
    pub fn new(all: &Visits, names: &'a [Name], native: Option<usize>) -> Self {
        let mut states = BTreeMap::<Proximity, usize>::new();
        for visit in all.values().flatten() {
            *states.entry(visit.cores).or_default() +=
                usize::from(visit.stage != Some(Stage::Bisecting));
        }
        let (&cores, _) = states.iter().max_by_key(|it| it.1).expect("a panel has a visit");

        let mut logs = BTreeMap::<usize, BTreeMap<usize, f64>>::new();
        let (mut adrift, mut unlinked) = (Vec::new(), 0);
        for (&bytes, visits) in all {
            let levels = levels(visits, native, cores);
            let linked: Vec<_> = levels.iter().filter_map(|&(it, log)| Some((it, log?))).collect();
            unlinked += levels.len() - linked.len();
            if visits.iter().any(|visit| visit.cores == cores) {
                for (name, log) in linked {
                    logs.entry(name).or_default().insert(bytes, log);
                }
            } else {
                adrift.push((bytes, linked));
            }
        }
        let mut moved = Vec::new();
        for (bytes, linked) in adrift {
            let gap = |(name, log): &(usize, f64)| Some(interpolate(logs.get(name)?, bytes)? - log);
            let shift = middle(linked.iter().filter_map(gap)).unwrap_or(0.0);
            moved.extend(linked.into_iter().map(|(name, log)| (name, bytes, log + shift)));
        }
        for (name, bytes, log) in moved {
            logs.entry(name).or_default().insert(bytes, log);
        }

        let curve = |(name, logs): (usize, BTreeMap<usize, f64>)| {
            (&names[name], logs.into_iter().map(|(bytes, log)| (bytes, log.exp())).collect())
        };
        let times_us = logs.into_iter().map(curve).collect();
        Self { times_us, cores: (states.len() > 1).then_some(cores), unlinked }
    }
}

/// The log time at a size on the plot's straight line between its neighbours, if it has both.
fn interpolate(logs: &BTreeMap<usize, f64>, bytes: usize) -> Option<f64> {
    let (&below, low) = logs.range(..bytes).next_back()?;
    let (&above, high) = logs.range(bytes..).next()?;
    let width = (octave(above) - octave(below)).max(f64::MIN_POSITIVE);
    Some(low + (high - low) * ((octave(bytes) - octave(below)) / width))
}
