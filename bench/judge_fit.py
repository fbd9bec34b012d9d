#!/usr/bin/env python3
"""Prints the loss of `collsel fit` in each cell of some recorded measurements.

    judge_fit.py COLLSEL FOLDER

FOLDER holds pairs of files, NAME.tune.csv and NAME.judge.csv. A profile is fitted to the first.
Its loss in a cell is the median time in the second of what it picks, over the best median there.
"""

import csv
import statistics
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

Cell = tuple[str, str, str, int]


def place(row: dict[str, str], size_column: str) -> Cell:
    return row["collective"], row["nodes"], row["ranks_per_node"], int(row[size_column])


def fitted_rules(collsel: str, samples: Path) -> dict[Cell, str]:
    with tempfile.TemporaryDirectory() as folder:
        command = [collsel, "fit", str(samples), "-o", f"{folder}/profile.yaml", "--format", "csv"]
        table = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return {place(row, "from_bytes"): row["algorithm"] for row in csv.DictReader(table.splitlines())}


def median_times(samples: Path) -> dict[Cell, dict[str, float]]:
    times: dict[Cell, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for row in csv.DictReader(samples.read_text().splitlines()):
        times[place(row, "bytes")][row["algorithm"]].append(float(row["time_us"]))
    return {cell: {name: statistics.median(own) for name, own in by_name.items()} for cell, by_name in times.items()}


def main(collsel: str, folder: str) -> None:
    print("data,cells,mean_loss,worst_loss")
    losses: dict[str, list[float]] = defaultdict(list)
    for samples in sorted(Path(folder).glob("*.tune.csv")):
        name = samples.name.removesuffix(".tune.csv")
        rules = fitted_rules(collsel, samples)
        for cell, medians in median_times(samples.with_name(f"{name}.judge.csv")).items():
            pick = rules[max(start for start in rules if start[:3] == cell[:3] and start <= cell)]
            losses[name].append(medians[pick] / min(medians.values()))
    losses["all"] = [loss for own in losses.values() for loss in own]
    for name, own in losses.items():
        print(f"{name},{len(own)},{statistics.geometric_mean(own):.4f},{max(own):.4f}")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(*sys.argv[1:])
