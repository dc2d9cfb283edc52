"""Colours and markers. A cluster's style is a number; -1 is noise."""

from typing import TYPE_CHECKING, NamedTuple

from clusterreport.catalog.limits import COLOURS

if TYPE_CHECKING:  # laying out a page must load no numerical code
    from clusterreport.methods.pool import Candidate

INK, MUTED, GRID, FAINT, ACCENT = "#1d2733", "#5d6875", "#e4e8ec", "#c3cad2", "#1f5f8f"

# The first ten are from Okabe and Ito's and Paul Tol's colour-blind safe palettes. The others lie about as
# far from each other, and from those, in CIELAB. With seven markers, 210 clusters have a pair of their own.
_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9"),
    *("#d55e00", "#332288", "#999933", "#882255", "#4d4d4d"),
    *("#66dd66", "#dd3355", "#8855cc", "#00dddd", "#552200"),
    *("#ffbbaa", "#116666", "#447711", "#7799ff", "#886655"),
    *("#ddbbff", "#224400", "#cccc99", "#991122", "#0099aa"),
    *("#665500", "#003355", "#cc8877", "#665577", "#442233"),
)
FEW_COLOURS = 10  # beyond these, colour alone does not tell clusters apart
_MARKERS = (("o", "●"), ("^", "▲"), ("s", "■"), ("D", "◆"), ("v", "▼"), ("*", "★"), ("<", "◀"))
# A heatmap's shades are no cluster's colours, so that a cell is not taken for one.
HIGH_SHADE, LOW_SHADE = "purple", "grey"
_HIGH, _LOW, _BLANK = (184, 160, 226), (192, 192, 190), 250


class Look(NamedTuple):
    place: int  # among the colours and markers: its style, which it keeps through edits and waves
    colour: str
    marker: str  # as matplotlib names it
    glyph: str


def look(candidate: "Candidate", code: int) -> Look:
    """How every output shows one cluster, or noise for -1. Its code alone does not say."""
    style = candidate.style(code)
    return Look(style, colour(style), marker(style), glyph(style))


def ink_on(background: str) -> str:
    """The colour of text that can be read on this one."""
    red, green, blue = bytes.fromhex(background[1:])
    return INK if 0.3 * red + 0.59 * green + 0.11 * blue > 140 else "#ffffff"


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
