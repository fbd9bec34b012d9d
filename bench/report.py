"""Turns the benchmark's rows into results, for scripts/compare.

  report.py cells LAUNCH.csv...      prints each cell's median, near and far cores apart
  report.py cluster LAUNCH.csv...    prints the cluster's cells beside their wire limits
  report.py summary FOLDER           writes README.md and chart.svg from FOLDER/*/cells.csv,
                                     given `scripts/peers list` on standard input
"""

import csv
import sys
from collections.abc import Iterable
from pathlib import Path

from cells import BANDS, STATES, Row, Series, medians, read_series
from chart import draw
from cluster import beside_limits

# The series that are in the tables but not in the chart.
OTHERS = {
    "shipped": "Open MPI 4.1, collsel not tuned",
    "control": "Open MPI 4.1 against itself",
}

PAGE = """\
# Two ranks against each MPI library

`scripts/compare` writes this folder. Every pair of figures is for near / far cores; a dash means that
the cores were never in that state. Each folder holds the cells, and the profile that was tuned.

## Speed-up

The library's time over collsel's: the geometric mean of each cell's median over the launches.

{speedups}

## Distance from the hardware

collsel's time over that of a bare exchange of one cache line, timed in turns with it.

{exchanges}
"""


def main(arguments: list[str]) -> None:
    """Runs one of the commands above."""
    match arguments:
        case ["cells", *launches] if launches:
            print_csv(medians(map(Path, launches)))
        case ["cluster", *launches] if launches:
            print_csv(beside_limits(map(Path, launches)))
        case ["summary", folder]:
            titles = dict(line.strip().split(" ", 1) for line in sys.stdin)
            summarise(Path(folder), titles)
        case _:
            sys.exit(__doc__)


def print_csv(rows: Iterable[Row]) -> None:
    """Prints rows that have the same columns."""
    table = list(rows)
    if not table:
        sys.exit("report: the launches have no rows")
    writer = csv.DictWriter(sys.stdout, list(table[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(table)


def summarise(folder: Path, titles: dict[str, str]) -> None:
    """Writes the page and the chart for the series that have been measured, and prints the page."""
    found = [
        read_series(name, title, path)
        for name, title in (titles | OTHERS).items()
        if (path := folder / name / "cells.csv").exists()
    ]
    if not found:
        sys.exit(f"report: {folder} has no cells; run scripts/compare")
    page = PAGE.format(
        speedups=markdown(map(speedup_row, found)),
        exchanges=markdown(exchange_row(series) for series in found if series.name != "control"),
    )
    (folder / "README.md").write_text(page, encoding="utf-8")
    chart = draw([series for series in found if series.name in titles])
    (folder / "chart.svg").write_text(chart, encoding="utf-8")
    print(page, end="")


def speedup_row(series: Series) -> Row:
    """The means of the bands, the worst cell, and how many cells they rest on."""
    worst = map(series.worst, STATES)
    return {
        "Against": f"[{series.title}]({series.name})",
        **{band: pair(series.mean(cores, band) for cores in STATES) for band in BANDS},
        "worst cell": " / ".join(f"{cell.speedup:.2f} ({cell})" if cell else "-" for cell in worst),
        "cells seen": " / ".join(str(len(series.seen(cores))) for cores in STATES),
    }


def exchange_row(series: Series) -> Row:
    """The two smallest calls over the bare exchange."""
    return {
        "Under": series.title,
        "8-byte allreduce": pair(series.over_exchange(cores, "allreduce") for cores in STATES),
        "barrier": pair(series.over_exchange(cores, "barrier") for cores in STATES),
    }


def pair(figures: Iterable[float | None]) -> str:
    """The figures for near and far cores."""
    return " / ".join(f"{figure:.2f}" if figure else "-" for figure in figures)


def markdown(rows: Iterable[Row]) -> str:
    """A table of rows that have the same columns."""
    table = list(rows)
    header = list(table[0]) if table else []
    lines = [header, ["---"] * len(header), *(list(row.values()) for row in table)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines if line)


if __name__ == "__main__":
    main(sys.argv[1:])
