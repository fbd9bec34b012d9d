//! The steps that send or receive, seen alike.

use crate::Rank;
use crate::schedule::{Lane, Span, Step};

/// What the four kinds of transfer have in common.
#[derive(Clone, Copy)]
pub(crate) struct Transfer {
    pub sends: bool,
    pub lane: Lane,
    pub span: Span,
}

/// A sender, a receiver and a lane.
pub(crate) type Channel = (Rank, Rank, Lane);

impl Step {
    /// The ranks at the other ends of a transfer; none for any other step.
    pub(crate) fn peers(&self) -> &[Rank] {
        match self {
            Self::Multicast { to, .. } => to,
            Self::Send { to: peer, .. }
            | Self::Recv { from: peer, .. }
            | Self::RecvReduce { from: peer, .. } => std::slice::from_ref(peer),
            _ => &[],
        }
    }

    /// The channels that this step of `rank` uses, each with whether it sends.
    pub(crate) fn channels(&self, rank: Rank) -> impl Iterator<Item = (Channel, bool)> {
        let transfer = self.transfer();
        self.peers().iter().filter_map(move |&peer| {
            let Transfer { sends, lane, .. } = transfer?;
            Some((if sends { (rank, peer, lane) } else { (peer, rank, lane) }, sends))
        })
    }

    /// What a step sends or receives, if it is a transfer.
    pub(crate) fn transfer(&self) -> Option<Transfer> {
        match *self {
            Self::Send { lane, data, .. } | Self::Multicast { lane, data, .. } => {
                Some(Transfer { sends: true, lane, span: data })
            }
            Self::Recv { lane, into, .. } | Self::RecvReduce { lane, into, .. } => {
                Some(Transfer { sends: false, lane, span: into })
            }
            _ => None,
        }
    }
}
