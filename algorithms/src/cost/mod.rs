//! Prices schedules with a small discrete-event model, as a first guess at which will win.
//!
//! Three kinds of resource each serve one job at a time, in the order asked: a rank's core, a
//! node's link outwards, and its link inwards.
//!
//! | Job | Takes |
//! |---|---|
//! | any message | the overhead on each end's core; it arrives a latency after its last byte left |
//! | bytes between nodes | both nodes' links, at the same time |
//! | bytes inside a node | both ends' cores, at the same time; a multicast takes its sender's once |
//! | a copy or a reduction | the core |
//!
//! No byte moves before both ends have started, but the latency runs from the start of the send.

mod simulation;

pub(crate) use simulation::Happening;

use crate::{Algorithm, Case, CountExchange, Layout, Schedule};

/// A machine, in a few numbers. The default is a cluster with a 100 Gbit/s fabric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Model {
    /// Messages between ranks of one node.
    pub inside_node: Link,
    /// Messages between nodes.
    pub between_nodes: Link,
    /// The time of a local copy.
    pub copy_us_per_byte: f64,
    /// The time of a reduction, per byte of its result.
    pub reduce_us_per_byte: f64,
}

/// What messages cost on one kind of route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Link {
    /// The time in transit, during which both ends are free.
    pub latency_us: f64,
    /// The time that each end's core spends on a message of any length.
    pub overhead_us: f64,
    /// The inverse of the bandwidth.
    pub us_per_byte: f64,
}

impl Default for Model {
    fn default() -> Self {
        Self {
            inside_node: Link { latency_us: 0.1, overhead_us: 0.03, us_per_byte: 1e-4 },
            between_nodes: Link { latency_us: 1.5, overhead_us: 0.3, us_per_byte: 8e-5 },
            copy_us_per_byte: 6e-5,
            reduce_us_per_byte: 8e-5,
        }
    }
}

impl Model {
    /// The slowest rank's time for a case, with the count exchange if the algorithm relays.
    ///
    /// The algorithm must fit the layout, and not be `native`.
    pub fn case_us(&self, algorithm: &Algorithm, layout: &Layout, case: &Case) -> f64 {
        let mut time_us = self.schedules_us(layout, &case.schedules(algorithm, layout));
        if algorithm.relays() {
            let exchange = |rank| CountExchange { algorithm, layout, rank }.schedule();
            let exchanges: Vec<_> = (0..layout.size()).map(exchange).collect();
            time_us += self.schedules_us(layout, &exchanges);
        }
        time_us
    }

    /// When the last of all ranks' well-formed schedules ends, if they start together. Infinite if
    /// they deadlock.
    pub fn schedules_us(&self, layout: &Layout, schedules: &[Schedule]) -> f64 {
        self.simulate(layout, schedules, |_| {})
    }
}
