"""The cluster's times beside the least that its links allow."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from statistics import median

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
    """Each cell's median over the launches, whose file names end in their placement, as in `launch-slot.csv`."""
    cells: dict[tuple[str, int, str], list[Row]] = defaultdict(list)
    for path in launches:
        for row in read_rows(path):
            cells[row["collective"], int(row["bytes"]), path.stem.rpartition("-")[2]].append(row)
    for (collective, block_bytes, placement), rows in sorted(cells.items()):
        limit_ms = BLOCKS_ON_A_LINK[collective] * block_bytes / LINK_BYTES_PER_MS
        tuned_ms, native_ms = ([float(row[side]) / 1e3 for row in rows] for side in ("tuned_us", "native_us"))
        figures = {
            "wire_limit_ms": limit_ms,
            "tuned_ms": median(tuned_ms),
            "native_ms": median(native_ms),
            "over_limit": median(tuned_ms) / limit_ms,
            "best_over_limit": min(tuned_ms) / limit_ms,
            "worst_over_limit": max(tuned_ms) / limit_ms,
            "speedup": median(native / tuned for native, tuned in zip(native_ms, tuned_ms)),
        }
        yield {
            "collective": collective,
            "bytes": str(block_bytes),
            "map_by": placement,
            **{column: f"{figure:.2f}" for column, figure in figures.items()},
        }
