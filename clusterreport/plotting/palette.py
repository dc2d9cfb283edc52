"""Colours and markers. A cluster's style is a number; -1 is noise."""

from clusterreport.catalog.limits import COLOURS

INK, MUTED, GRID, FAINT, ACCENT = "#1d2733", "#5d6875", "#e4e8ec", "#c3cad2", "#1f5f8f"

# From Okabe and Ito's and Paul Tol's colour-blind safe palettes. Ten colours and seven markers give
# seventy different pairs.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#332288", "#999933", "#882255", "#4d4d4d"),
)
_MARKERS = (("o", "●"), ("^", "▲"), ("s", "■"), ("D", "◆"), ("v", "▼"), ("*", "★"), ("<", "◀"))
# A heatmap's shades are no cluster's colours, so that a cell is not taken for one.
HIGH_SHADE, LOW_SHADE = "purple", "grey"
_HIGH, _LOW, _BLANK = (184, 160, 226), (192, 192, 190), 250


def heat(strength: float) -> str:
    """The shade of a heatmap's cell, for a strength from -1 to 1."""
    weight = min(abs(strength), 1)
    full = _HIGH if strength > 0 else _LOW
    return "#" + "".join(f"{round(_BLANK + (channel - _BLANK) * weight):02x}" for channel in full)


def colour(style: int) -> str:
    return "#a3abb5" if style < 0 else _COLOURS[style % COLOURS]


def marker(style: int) -> str:
    return "x" if style < 0 else _MARKERS[style % len(_MARKERS)][0]


def glyph(style: int) -> str:
    """The marker as a character, for text and tables."""
    return "×" if style < 0 else _MARKERS[style % len(_MARKERS)][1]
