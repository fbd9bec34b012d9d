//! How much scratch an algorithm may take, from what all ranks know.
//!
//! The unit is the **vector**: the longest buffer of the call on any rank. Every algorithm may take
//! a few, and its entry declares any more. A test holds the sum against the schedules.

use crate::catalog::{Kind, Per, Value};
use crate::{Algorithm, Collective, Family, Layout, Unfit};

/// What any algorithm may take without declaring it.
const USUAL_VECTORS: usize = 4;

/// So many are a small multiple of the call's own buffers, and pass any limit.
const MODEST_VECTORS: usize = 2 * USUAL_VECTORS;

impl Algorithm {
    /// A bound on the scratch of any rank, alignment aside, for blocks of at most `bytes`. It
    /// includes the counts that a rank is sent if the algorithm [`relays`](Self::relays).
    ///
    /// ```
    /// use collsel_algorithms::{Algorithm, Collective};
    /// let algorithm = Algorithm::parse(Collective::Allreduce, "allgather_reduce")?;
    /// assert!(algorithm.scratch_bytes(&"1000x128".parse()?, 1024) >= 128_000 * 1024);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn scratch_bytes(&self, layout: &Layout, bytes: usize) -> usize {
        let vector_bytes = self.vector_bytes(layout, bytes);
        let extra_bytes = self.extra_bytes(layout, layout.size(), vector_bytes);
        vector_bytes.saturating_mul(USUAL_VECTORS).saturating_add(extra_bytes)
    }

    /// Whether its [scratch](Self::scratch_bytes) is within `max_bytes`, or else within eight times
    /// the call's longest buffer. `native` and the fallbacks always pass.
    pub fn fits_scratch(
        &self,
        layout: &Layout,
        bytes: usize,
        max_bytes: usize,
    ) -> Result<(), Unfit> {
        let modest_bytes = self.vector_bytes(layout, bytes).saturating_mul(MODEST_VECTORS);
        match self.scratch_bytes(layout, bytes) {
            bytes if bytes <= max_bytes.max(modest_bytes) => Ok(()),
            bytes => Err(Unfit::TooMuchScratch { bytes, max_bytes }),
        }
    }

    /// The longest buffer of a call. A block that is relayed brings its count along.
    fn vector_bytes(&self, layout: &Layout, bytes: usize) -> usize {
        use Collective::*;
        let count_bytes = if self.relays() { size_of::<usize>() } else { 0 };
        match self.collective() {
            Barrier | Bcast | Reduce | Allreduce | Scan | Exscan => bytes,
            _ => bytes.saturating_add(count_bytes).saturating_mul(layout.size()),
        }
    }

    /// What it and its nested algorithms declare, when it runs on `ranks` of the layout.
    fn extra_bytes(&self, layout: &Layout, ranks: usize, vector_bytes: usize) -> usize {
        let at_once_bytes =
            self.arguments().iter().fold(vector_bytes, |whole, (key, value)| {
                match (key.kind, value) {
                    (Kind::Segment(Per::Message), Value::Size(segment @ 1..)) => whole.min(segment),
                    _ => whole,
                }
            });
        let nested = self.arguments().iter().map(|(key, value)| match (key.kind, value) {
            (Kind::Algorithm { inside_node, .. }, Value::Algorithm(inner)) => {
                let (ranks, levels) = self.reach(layout, ranks, inside_node);
                inner.extra_bytes(layout, ranks, at_once_bytes).saturating_mul(levels)
            }
            _ => 0,
        });
        let own = (self.entry().extra_vectors)(ranks, layout, self.arguments());
        nested.fold(own.saturating_mul(at_once_bytes), usize::saturating_add)
    }

    /// The most ranks that run a nested algorithm together, and at how many levels they may.
    fn reach(&self, layout: &Layout, ranks: usize, inside_node: bool) -> (usize, usize) {
        let (shape, family) = (layout.shape(), self.family());
        // A scan cannot follow a layout whose ranks are out of order.
        let is_scan = matches!(self.collective(), Collective::Scan | Collective::Exscan);
        if family == Family::Flat || is_scan && !layout.nodes_only().is_consecutive() {
            return (ranks, 1);
        }
        let ranks =
            if inside_node || shape.nodes == 1 { shape.ranks_per_node } else { shape.nodes };
        (ranks, if family == Family::Hierarchical { layout.levels().len() + 1 } else { 1 })
    }
}
