//! The collectives and what kind each one is.

use std::{fmt, str::FromStr};

use crate::suggest::{UnknownWord, choose};

macro_rules! collectives {
    ($($variant:ident = $name:literal,)*) => {
        /// One of MPI's blocking collectives.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Collective {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Collective {
            /// Every collective, in the order of its discriminant.
            pub const ALL: [Self; 17] = [$(Self::$variant,)*];

            /// The spelling in flags, profiles and output: MPI's, in lower case.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

collectives! {
    Barrier = "barrier",
    Bcast = "bcast",
    Reduce = "reduce",
    Allreduce = "allreduce",
    Allgather = "allgather",
    Allgatherv = "allgatherv",
    Alltoall = "alltoall",
    Alltoallv = "alltoallv",
    Alltoallw = "alltoallw",
    Gather = "gather",
    Gatherv = "gatherv",
    Scatter = "scatter",
    Scatterv = "scatterv",
    ReduceScatter = "reduce_scatter",
    ReduceScatterBlock = "reduce_scatter_block",
    Scan = "scan",
    Exscan = "exscan",
}

impl Collective {
    /// Whether one rank is the source or the destination of all the data.
    #[inline]
    pub fn is_rooted(self) -> bool {
        use Collective::*;
        matches!(self, Bcast | Reduce | Gather | Gatherv | Scatter | Scatterv)
    }

    /// Whether it combines elements with an operation.
    #[inline]
    pub fn reduces(self) -> bool {
        use Collective::*;
        matches!(self, Reduce | Allreduce | ReduceScatter | ReduceScatterBlock | Scan | Exscan)
    }

    /// Whether blocks may differ in size from rank to rank.
    #[inline]
    pub fn varies(self) -> bool {
        self.has_private_counts() || matches!(self, Self::Allgatherv | Self::ReduceScatter)
    }

    /// Whether some rank does not know all the counts.
    #[inline]
    pub fn has_private_counts(self) -> bool {
        use Collective::*;
        matches!(self, Gatherv | Scatterv | Alltoallv | Alltoallw)
    }
}

/// One of the ways to make a collective call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Form {
    /// As `allreduce`.
    Blocking,
    /// As `iallreduce`.
    Nonblocking,
    /// As `allreduce_init`, which is then started.
    Persistent,
}

impl Form {
    /// MPI's name for `collective` in this form, in lower case.
    pub fn name(self, collective: Collective) -> String {
        match self {
            Self::Blocking => collective.name().into(),
            Self::Nonblocking => format!("i{collective}"),
            Self::Persistent => format!("{collective}_init"),
        }
    }

    /// What is left of a [name](Self::name) without its form. No collective's starts with `i`.
    pub fn strip(name: &str) -> &str {
        let ending = name.split_at_checked(name.len().saturating_sub("_init".len()));
        match ending.filter(|(_, end)| end.eq_ignore_ascii_case("_init")) {
            Some((collective, _)) => collective,
            None => name.strip_prefix(['i', 'I']).unwrap_or(name),
        }
    }
}

impl fmt::Display for Collective {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Collective {
    type Err = UnknownWord;

    fn from_str(word: &str) -> Result<Self, UnknownWord> {
        choose("collective", word, &Self::ALL, Self::name)
    }
}
