//! What decides whether an algorithm may serve a call.

use std::fmt;

use crate::{Bytes, Collective, Layout};

/// What is known of a reduction's operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Operation {
    /// Whether the operands may be swapped.
    pub commutative: bool,
    /// Whether the result is the same however it is bracketed. If not, as with floating point,
    /// an allreduce must use the same expression on every rank.
    pub exact: bool,
}

/// The circumstances of a call, which are the same on every rank.
#[derive(Clone, Copy, Debug)]
pub struct Situation<'a> {
    /// Where the ranks are.
    pub layout: &'a Layout,
    /// The operation; ignored where data is only moved.
    pub operation: Operation,
    /// Whether inexact reductions must be bracketed canonically: adjacent ranks in pairs, level by
    /// level, with an odd last one carried up.
    pub reproducible: bool,
    /// Whether the MPI library can take the call.
    pub native: bool,
}

/// What an algorithm needs, and what it promises; it prints in words. [`Algorithm::fits`] applies
/// them, along with those of nested algorithms.
///
/// [`Algorithm::fits`]: crate::Algorithm::fits
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Restrictions {
    /// How it arranges the operands of a reduction.
    pub(crate) order: Order,
    /// Whether all ranks must be on one node.
    pub one_node: bool,
    /// Whether the MPI library must be able to take the call.
    pub(crate) native: bool,
}

/// How an algorithm arranges the operands of a reduction, from the weakest promise up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Order {
    /// In a way that differs from rank to rank.
    Private,
    /// In some order, the same on every rank.
    Shuffled,
    /// In rank order where every node holds consecutive ranks; otherwise shuffled.
    ByNode,
    /// In rank order where every domain holds consecutive ranks; otherwise shuffled.
    ByDomain,
    /// In rank order, bracketed the same on every rank.
    Ranks,
    /// Canonically where the number of ranks is a power of two; otherwise in rank order.
    Folded,
    /// Adjacent ranks in pairs, level by level, with an odd last one carried up.
    Canonical,
}

/// Why an algorithm cannot serve a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Unfit {
    /// The MPI library cannot take the call.
    #[error("the MPI library cannot take this call")]
    NotNative,
    /// The algorithm is for one node, and there are this many.
    #[error("it needs all ranks on one node, and they are on {0}")]
    SeveralNodes(usize),
    /// The operation does not commute.
    #[error("it reorders operands on this layout, and the operation is not commutative")]
    NotCommutative,
    /// The operation is not exact.
    #[error("it would round differently on different ranks, so it serves only exact operations")]
    NotExact,
    /// The result would depend on the algorithm.
    #[error("it does not bracket operands canonically on this layout, as `reproducible` demands")]
    NotReproducible,
    /// The algorithm declares more scratch than is allowed.
    #[error(
        "it may take {} of scratch, and max_scratch_bytes is {}",
        Bytes(*bytes),
        Bytes(*max_bytes)
    )]
    TooMuchScratch {
        /// What it declares for this call.
        bytes: usize,
        /// The limit.
        max_bytes: usize,
    },
}

impl Operation {
    /// Integer arithmetic, and the stand-in where data is only moved.
    pub const EXACT: Self = Self { commutative: true, exact: true };
}

impl Restrictions {
    /// Serves every call.
    pub(crate) const NONE: Self = Self::order(Order::Canonical);

    pub(crate) const fn order(order: Order) -> Self {
        Self { order, one_node: false, native: false }
    }

    pub(crate) const fn on_one_node(self) -> Self {
        Self { one_node: true, ..self }
    }

    pub(crate) fn check(self, collective: Collective, situation: &Situation) -> Result<(), Unfit> {
        let nodes = situation.layout.shape().nodes;
        if self.native && !situation.native {
            Err(Unfit::NotNative)
        } else if self.one_node && nodes > 1 {
            Err(Unfit::SeveralNodes(nodes))
        } else if collective.reduces() {
            self.order.check(situation)
        } else {
            Ok(())
        }
    }
}

impl Order {
    pub(crate) fn check(self, situation: &Situation) -> Result<(), Unfit> {
        let Situation { layout, operation, reproducible, .. } = *situation;
        let order = match self {
            Self::ByNode if layout.nodes_only().is_consecutive() => Self::Ranks,
            Self::ByDomain if layout.every_level().is_consecutive() => Self::Ranks,
            Self::Folded if layout.size().is_power_of_two() => Self::Canonical,
            order => order,
        };
        if !operation.commutative && order < Self::Ranks {
            Err(Unfit::NotCommutative)
        } else if !operation.exact && order == Self::Private {
            Err(Unfit::NotExact)
        } else if !operation.exact && reproducible && order < Self::Canonical {
            Err(Unfit::NotReproducible)
        } else {
            Ok(())
        }
    }
}

impl fmt::Display for Restrictions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = match self.order {
            Order::Private => Some("exact, commutative operations"),
            Order::Shuffled => Some("commutative operations; not reproducible"),
            Order::ByNode | Order::ByDomain => {
                Some("commutative operations, unless ranks are placed in order; not reproducible")
            }
            Order::Ranks if self.native => Some("its reductions are not reproducible"),
            Order::Ranks => Some("not reproducible"),
            Order::Folded => Some("reproducible only on a power of two of ranks"),
            Order::Canonical => None,
        };
        let native = self.native.then_some("calls that the MPI library can take");
        let all = [native, self.one_node.then_some("one node"), order];
        let all: Vec<_> = all.into_iter().flatten().collect();
        f.pad(&if all.is_empty() { "none".to_owned() } else { all.join("; ") })
    }
}
