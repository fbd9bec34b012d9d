//! What the catalog records about an algorithm.

use std::fmt;

use super::{Arguments, Parameter};
use crate::builder::Builder;
use crate::call::Call;
use crate::relayed::Relayed;
use crate::situation::Order;
use crate::{Layout, Rank, Restrictions};

/// One algorithm for one collective.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    /// The head of its names.
    pub name: &'static str,
    /// How it treats the layout.
    pub family: Family,
    /// How it works, in one line.
    pub idea: &'static str,
    /// Which calls it serves.
    pub restrictions: Restrictions,
    /// What its name may set, besides the transport.
    pub parameters: &'static [Parameter],
    /// What it costs.
    pub cost: Cost,
    /// How many vectors of scratch it may take on so many ranks of a layout, besides the few that
    /// every algorithm may and those of nested ones. See [`scratch`](crate::scratch).
    pub(crate) extra_vectors: fn(usize, &Layout, &Arguments) -> usize,
    /// The settings that are worth racing, each as it would stand between the brackets.
    pub(crate) races: &'static [&'static str],
    /// Whether it saves rounds by moving much more data, and so is raced only on short messages.
    pub(crate) short_only: bool,
    /// Whether it is made to fill the links between nodes, and so is raced wherever there are some.
    pub(crate) streams: bool,
    /// Whether it passes on blocks of private sizes, and so needs the count exchange.
    pub(crate) relays: bool,
    /// The blocks of an alltoall that a rank passes on for others of its node.
    pub(crate) relayed: fn(&Layout, Rank, &Arguments) -> Relayed,
    pub(crate) build: Build,
}

/// How an algorithm treats the layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Family {
    /// The MPI library's own call.
    Native,
    /// Blind to placement.
    Flat,
    /// Follows the layout's domains.
    Hierarchical,
    /// Built on shared memory inside a node.
    Smp,
}

/// Formulas that are exact where `N` and `c` are `k`, `k²`, ... (2, 4, ... with no `k`), the data
/// divides evenly, and nested algorithms have their defaults. Tests hold them against the schedules.
///
/// `p` is the number of ranks, on `N` nodes of `c`; `m` the bytes of the vector or of a block; `n`
/// the number of segments; `k` the radix or other count; `L` the leaders, where `k` is taken; `lg`
/// the logarithm to base 2, and `log` to base `k`. A formula that starts with `≤` is a bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cost {
    /// The longest chain of rounds in which each waits for the one before.
    pub rounds: &'static str,
    /// The most that any rank sends, or receives. A multicast is sent once.
    pub bytes: &'static str,
}

/// Writes one rank's part of an algorithm.
type Build = fn(&mut Builder, Call, &Arguments);

impl Entry {
    pub(crate) const NATIVE: Self = Self {
        family: Family::Native,
        idea: "the MPI library's own call",
        restrictions: Restrictions { native: true, ..Restrictions::order(Order::Ranks) },
        races: &[],
        ..Self::new("native", |_, _, _| panic!("native has no schedule"))
    };

    /// A flat entry with no restrictions and no parameters, for the caller to fill in.
    pub(crate) const fn new(name: &'static str, build: Build) -> Self {
        Self {
            name,
            family: Family::Flat,
            idea: "",
            restrictions: Restrictions::NONE,
            parameters: &[],
            cost: Cost { rounds: "", bytes: "" },
            extra_vectors: |_, _, _| 0,
            races: &[""],
            short_only: false,
            streams: false,
            relays: false,
            relayed: |_, _, _| Relayed::default(),
            build,
        }
    }

    /// Whether it has schedules for `layout`.
    pub(super) fn runs_on(&self, layout: &Layout) -> bool {
        self.family != Family::Native && (!self.restrictions.one_node || layout.shape().nodes == 1)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Native => "native",
            Self::Flat => "flat",
            Self::Hierarchical => "hierarchical",
            Self::Smp => "smp-aware",
        })
    }
}
