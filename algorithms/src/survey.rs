//! The exchange of counts that precedes an algorithm which relays blocks of private sizes.

use crate::builder::Builder;
use crate::patterns::{Blocks, allgather};
use crate::schedule::{Buffer, Span};
use crate::{Layout, Rank, Schedule};

/// An allgather inside the node of `rank`: the input is its own record of `record_bytes`, and the
/// output gets the records of the node's ranks, in rank order.
///
/// With [`Problem::counts`](crate::Problem::counts) as the record, the output is the `node_counts`
/// that an algorithm needs if it [`relays`](crate::Algorithm::relays).
pub fn survey(layout: &Layout, rank: Rank, record_bytes: usize) -> Schedule {
    Builder::build(layout, rank, 1, |b| {
        b.within_node(|b| {
            let own = Span::start_of(Buffer::Input, record_bytes);
            let all = Span::start_of(Buffer::Output, b.size() * record_bytes);
            let records = Blocks::even(b, all);
            b.copy(own, records.get(b.rank()));
            allgather::multicast(b, records, None);
        });
    })
}
