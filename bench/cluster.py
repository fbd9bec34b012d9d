"""The cluster's times beside the least that its links allow."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from cells import Row, read_rows

# The cluster that scripts/compare makes.
NODES = 4
RANKS_PER_NODE = 2
LINK_BYTES_PER_MS = 1e9 / 8 / 1e3

REMOTE_RANKS = (NODES - 1) * RANKS_PER_NODE

# The blocks that must cross one node's link in one direction, whatever the algorithm.
BLOCKS_ON_A_LINK = {
    "bcast": 1,
    # A node gives out the parts that others reduce, and then its own part to each of them.
    "allreduce": 2 * (NODES - 1) / NODES,
    # Each remote rank's block comes in once, for all ranks of the node.
    "allgather": REMOTE_RANKS,
    # The node's sum for each remote rank goes out.
    "reduce_scatter_block": REMOTE_RANKS,
    "alltoall": RANKS_PER_NODE * REMOTE_RANKS,
}


def beside_limits(launches: Iterable[Path]) -> Iterator[Row]:
    """A row for each cell. A launch's file name ends in its placement, as in `launch-slot.csv`."""
    for path in launches:
        for row in read_rows(path):
            limit_ms = BLOCKS_ON_A_LINK[row["collective"]] * int(row["bytes"]) / LINK_BYTES_PER_MS
            tuned_ms, native_ms = float(row["tuned_us"]) / 1e3, float(row["native_us"]) / 1e3
            figures = {
                "wire_limit_ms": limit_ms,
                "tuned_ms": tuned_ms,
                "native_ms": native_ms,
                "over_limit": tuned_ms / limit_ms,
                "speedup": native_ms / tuned_ms,
            }
            yield {
                "collective": row["collective"],
                "bytes": row["bytes"],
                "map_by": path.stem.rpartition("-")[2],
                **{column: f"{figure:.2f}" for column, figure in figures.items()},
            }
