//! What the launcher says of this process, for when MPI cannot be asked.

use std::env::var_os;

/// Open MPI's `mpirun`, PMIx and PMI set these for each rank.
const RANK: [&str; 3] = ["OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"];
/// Slurm sets this for a batch script too, so it shows no launch.
const SLURM_RANK: &str = "SLURM_PROCID";
/// Open MPI's `mpirun`, Hydra and Slurm number the ranks of a node in these.
const RANK_ON_NODE: [&str; 3] = ["OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"];

/// Whether a launcher started this process as a rank of an MPI job.
pub fn is_launched() -> bool {
    RANK.into_iter().any(|name| var_os(name).is_some())
}

/// Whether the launcher calls this process rank 0, or says nothing.
pub fn is_first_rank() -> bool {
    RANK.into_iter().chain([SLURM_RANK]).find_map(var_os).is_none_or(|rank| rank == "0")
}

/// Whether the launcher calls this process the first of its node, or says nothing of that.
pub fn is_first_on_node() -> bool {
    RANK_ON_NODE.into_iter().find_map(var_os).is_none_or(|rank| rank == "0")
}

/// Whether the launcher says that all ranks are on this node.
pub fn has_one_node() -> bool {
    let counts =
        [["OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_COMM_WORLD_SIZE"], ["MPI_LOCALNRANKS", "PMI_SIZE"]];
    let is_all = counts.into_iter().find_map(|[here, all]| Some(var_os(here)? == var_os(all)?));
    is_all.unwrap_or_else(|| var_os("SLURM_STEP_NUM_NODES").is_some_and(|nodes| nodes == "1"))
}
