//! Every algorithm that collsel knows.
//!
//! Each collective has a folder with a file for each algorithm, and a list of their [`Entry`]s.
//! The list starts with `native` and the fallback; after that, the more general come first.
//!
//! A new algorithm is a file like `allreduce/ring.rs` and its name in that list. From there it is
//! listed, raced and proved, and its stated restrictions and cost are held against its schedules.

mod candidates;
mod entry;
mod parameter;
mod variants;

pub use candidates::candidates;
pub use entry::{Cost, Entry, Family};
pub use parameter::Parameter;
pub(crate) use parameter::{Arguments, Kind, Per, Value};
pub use variants::variants;

use crate::Collective;

/// The algorithms for a collective, `native` first.
pub fn entries(collective: Collective) -> &'static [Entry] {
    match collective {
        Collective::Barrier => crate::barrier::ENTRIES,
        Collective::Bcast => crate::bcast::ENTRIES,
        Collective::Reduce => crate::reduce::ENTRIES,
        Collective::Allreduce => crate::allreduce::ENTRIES,
        Collective::Alltoall => crate::alltoall::ENTRIES,
        Collective::Alltoallv | Collective::Alltoallw => crate::alltoallv::ENTRIES,
        Collective::ReduceScatter | Collective::ReduceScatterBlock => {
            crate::reduce_scatter::ENTRIES
        }
        Collective::Scan => crate::scan::INCLUSIVE_ENTRIES,
        Collective::Exscan => crate::scan::EXCLUSIVE_ENTRIES,
        Collective::Allgather | Collective::Allgatherv => crate::allgather::ENTRIES,
        Collective::Gather => crate::gather::ENTRIES,
        Collective::Gatherv => crate::gatherv::ENTRIES,
        Collective::Scatter => crate::scatter::ENTRIES,
        Collective::Scatterv => crate::scatterv::ENTRIES,
    }
}
