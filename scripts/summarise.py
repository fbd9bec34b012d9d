#!/usr/bin/env python3
"""Summarises several launches of `collsel bench --format csv`, near and far cores apart.

A cell's speed-up is its median over the launches in which the cores were in that state.
"""

import csv
import sys
from collections import defaultdict
from statistics import geometric_mean, median

CORE = ("barrier", "bcast", "reduce", "allreduce")
Cell = tuple[str, int]


def speedups(path: str, cores: str) -> dict[Cell, float]:
    """Each cell that was measured with the cores in this state."""
    samples: dict[Cell, list[float]] = defaultdict(list)
    with open(path, newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["cores"] == cores:
                cell = (row["collective"], int(row["bytes"]))
                samples[cell].append(float(row["native_us"]) / float(row["tuned_us"]))
    return {cell: median(values) for cell, values in samples.items()}


def main(path: str) -> None:
    """Prints a row for the whole grid, for its core, and for each collective."""
    print("cores,collectives,cells,geometric_mean,worst,worst_cell")
    for cores in ("near", "far"):
        cells = speedups(path, cores)
        names = tuple(dict.fromkeys(name for name, _ in cells))
        for title, members in [("all", names), ("+".join(CORE), CORE), *((n, (n,)) for n in sorted(names))]:
            part = {cell: ratio for cell, ratio in cells.items() if cell[0] in members}
            if part:
                name, size = worst = min(part, key=part.__getitem__)
                mean = geometric_mean(part.values())
                print(f"{cores},{title},{len(part)},{mean:.2f},{part[worst]:.2f},{name} {size}")


if __name__ == "__main__":
    main(sys.argv[1])
