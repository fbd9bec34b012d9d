"""The cells of two-rank launches: their medians, and the means that summarise them."""

import csv
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

Row = dict[str, str]

STATES = ("near", "far")

# Ranges of a block's size in bytes. A barrier counts as 0.
BANDS = {
    "all": range(1 << 31),
    "to 2 KiB": range((2 << 10) + 1),
    "8 to 128 KiB": range((2 << 10) + 1, 512 << 10),
    "from 512 KiB": range(512 << 10, 1 << 31),
}


@dataclass(frozen=True)
class Cell:
    """A collective at one size, over the launches in which the cores were in one state."""

    cores: str
    collective: str
    size_bytes: int
    speedup: float
    over_exchange: float | None

    def __str__(self) -> str:
        for unit, shift in (("MiB", 20), ("KiB", 10), ("B", 0)):
            if self.size_bytes >> shift:
                return f"{self.collective} {self.size_bytes / (1 << shift):g} {unit}"
        return self.collective


@dataclass(frozen=True)
class Series:
    """All cells against one library."""

    name: str
    title: str
    cells: list[Cell]

    def seen(self, cores: str) -> list[Cell]:
        """The cells that were measured in this state."""
        return [cell for cell in self.cells if cell.cores == cores]

    def mean(self, cores: str, band: str) -> float | None:
        """The geometric mean of the speed-ups, if the band was seen in this state."""
        speedups = [cell.speedup for cell in self.seen(cores) if cell.size_bytes in BANDS[band]]
        return geometric_mean(speedups) if speedups else None

    def worst(self, cores: str) -> Cell | None:
        """The cell with the least speed-up."""
        return min(self.seen(cores), key=lambda cell: cell.speedup, default=None)

    def over_exchange(self, cores: str, collective: str) -> float | None:
        """The time of the smallest call over that of a bare exchange."""
        cells = (cell for cell in self.seen(cores) if cell.collective == collective)
        return next((cell.over_exchange for cell in cells if cell.over_exchange), None)


def read_rows(path: Path) -> list[Row]:
    """The rows of a CSV file."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def read_series(name: str, title: str, path: Path) -> Series:
    """Reads what `medians` gave."""
    cells = [
        Cell(
            row["cores"],
            row["collective"],
            int(row["bytes"]),
            float(row["speedup"]),
            float(row["over_exchange"]) if row["over_exchange"] else None,
        )
        for row in read_rows(path)
    ]
    return Series(name, title, cells)


def medians(launches: Iterable[Path]) -> Iterator[Row]:
    """A row for each cell and state. Ratios are taken within a launch, as times vary between them."""
    groups: dict[tuple[str, int, str], list[Row]] = defaultdict(list)
    for path in launches:
        for row in read_rows(path):
            groups[row["collective"], int(row["bytes"]), row["cores"]].append(row)
    for (collective, size_bytes, cores), rows in sorted(groups.items()):
        ratios = [float(it["tuned_us"]) / float(it["exchange_us"]) for it in rows if it["exchange_us"]]
        yield {
            "collective": collective,
            "bytes": str(size_bytes),
            "cores": cores,
            "launches": str(len(rows)),
            **{
                column: f"{median(float(row[column]) for row in rows):.3f}"
                for column in ("tuned_us", "native_us", "speedup")
            },
            "over_exchange": f"{median(ratios):.3f}" if ratios else "",
        }
