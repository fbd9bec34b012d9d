"""imb.py FILE: from pairs of IMB's launches, writes each cell's medians, and prints their summary.

A line of input is `share_alloc_mem,buffers,collective,bytes,native_us,tuned_us`. A speed-up is the
median of the pairs' ratios.
"""

import csv
import sys
from collections import defaultdict
from statistics import geometric_mean, median


def main(path: str) -> None:
    pairs: dict[tuple[str, ...], list[tuple[float, float]]] = defaultdict(list)
    for *cell, native_us, tuned_us in csv.reader(sys.stdin):
        pairs[tuple(cell)].append((float(native_us), float(tuned_us)))
    speedups: dict[str, list[float]] = defaultdict(list)
    with open(path, "w", encoding="utf-8") as file:
        print("share_alloc_mem,buffers,collective,bytes,native_us,tuned_us,speedup", file=file)
        for key, times in pairs.items():
            speedup = median(native / tuned for native, tuned in times)
            figures = [*map(median, zip(*times)), speedup]
            print(*key, *(f"{it:.4g}" for it in figures), sep=",", file=file)
            speedups[f"{key[1]}, share_alloc_mem={key[0]}"].append(speedup)
    for case, cells in speedups.items():
        mean, losses = geometric_mean(cells), sum(it < 1 for it in cells)
        print(f"{case}: {mean:.2f}; worst {min(cells):.2f}; {losses} of {len(cells)} lose")


if __name__ == "__main__":
    main(sys.argv[1])
