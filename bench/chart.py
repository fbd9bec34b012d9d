"""The README's chart: a panel of bars for each band of sizes, with a row for each peer."""

from collections.abc import Iterator
from html import escape

from cells import BANDS, STATES, Series

WIDTH = 900
MARGIN = 24
PANELS_LEFT = 190
PANEL_WIDTH = 174
# What a panel leaves free for the figure after its longest bar.
FIGURE_WIDTH = 52
ROWS_TOP = 118
ROW_HEIGHT = 42
BAR_HEIGHT = 14

# The chart has a background of its own, so it is legible whichever theme the page has.
STYLE = """
text { font: 13px -apple-system, "Segoe UI", Helvetica, Arial, sans-serif; fill: #1f2328 }
.title { font-size: 18px; font-weight: 600 }
.heading { font-weight: 600 }
.figure { font-size: 12px }
.note { fill: #59636e }
.card { fill: #ffffff; stroke: #d1d9e0 }
.parity { stroke: #1f2328; stroke-dasharray: 3 3; opacity: 0.6 }
.near { fill: #2f7de1 }
.far { fill: #f0a43a }
@media (prefers-color-scheme: dark) {
  text { fill: #f0f6fc }
  .note { fill: #9198a1 }
  .card { fill: #0d1117; stroke: #3d444d }
  .parity { stroke: #f0f6fc }
}
"""

TITLE = "How many times faster collsel is than each MPI library"
SUBTITLE = "Geometric mean over nine collectives, two ranks on one node, tuned"


def draw(peers: list[Series]) -> str:
    """The chart as SVG. All panels have one scale, which starts at zero."""
    means = (peer.mean(cores, band) for peer in peers for cores in STATES for band in BANDS)
    unit = (PANEL_WIDTH - FIGURE_WIDTH) / max([1.0, *filter(None, means)])
    height = ROWS_TOP + len(peers) * ROW_HEIGHT + 34
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
        f'viewBox="0 0 {WIDTH} {height}" role="img">',
        f"<title>{TITLE}</title>",
        f"<style>{STYLE}</style>",
        f'<rect class="card" x="0.5" y="0.5" width="{WIDTH - 1}" height="{height - 1}" rx="8"/>',
        text(MARGIN, 38, TITLE, "title"),
        text(MARGIN, 60, SUBTITLE, "note"),
    ]
    for index, cores in enumerate(STATES):
        left = WIDTH - 230 + index * 112
        parts += [bar(left, 48, BAR_HEIGHT, cores), text(left + 20, 60, f"{cores} cores", "note")]
    for row, peer in enumerate(peers):
        parts.append(text(MARGIN, ROWS_TOP + row * ROW_HEIGHT + BAR_HEIGHT + 5, peer.title, "peer"))
    for column, band in enumerate(BANDS):
        parts += panel(peers, band, PANELS_LEFT + column * PANEL_WIDTH, unit)
    return "\n".join([*parts, "</svg>\n"])


def panel(peers: list[Series], band: str, left: float, unit: float) -> Iterator[str]:
    """One band's heading, bars, and line of equal speed. `unit` is the length of 1x."""
    yield text(left, ROWS_TOP - 16, "All sizes" if band == "all" else band, "heading")
    for row, peer in enumerate(peers):
        for index, cores in enumerate(STATES):
            top = ROWS_TOP + row * ROW_HEIGHT + index * (BAR_HEIGHT + 2)
            baseline = top + BAR_HEIGHT - 3
            if mean := peer.mean(cores, band):
                yield bar(left, top, mean * unit, cores)
                yield text(left + max(mean, 1) * unit + 5, baseline, f"{mean:.2f}", "figure")
            else:
                yield text(left + unit + 5, baseline, "not seen", "figure note")
    x, bottom = left + unit, ROWS_TOP + len(peers) * ROW_HEIGHT - 4
    yield f'<path class="parity" d="M{x:.1f} {ROWS_TOP - 6}V{bottom}"/>'
    yield text(x - 7, bottom + 16, "1×", "figure note")


def bar(left: float, top: float, width: float, style: str) -> str:
    """A bar in a class of `STYLE`."""
    return f'<rect class="{style}" x="{left}" y="{top}" width="{width:.1f}" height="{BAR_HEIGHT}" rx="2"/>'


def text(left: float, baseline: float, words: str, style: str) -> str:
    """A line of text in a class of `STYLE`."""
    return f'<text class="{style}" x="{left:.1f}" y="{baseline}">{escape(words)}</text>'
