"""The look that all figures share, and their way out as SVG."""

import re
from collections.abc import Callable
from functools import wraps
from html import escape, unescape
from io import BytesIO, StringIO
from typing import Any, ParamSpec, TypeVar

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clusterreport.bidi import isolated
from clusterreport.geometry.process_state import SharedSetting, quiet_libraries
from clusterreport.plotting.palette import GRID, INK, MUTED

P = ParamSpec("P")
R = TypeVar("R")

# Widths in points, which are the sizes in print.
FULL, HALF, THIRD = 504, 244, 160
LETTER = 4.4  # the room to allow for one

_STYLE: Any = {
    **matplotlib.rcParamsDefault,
    "font.size": 7.5,
    "text.color": INK,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "clusterreport",
    "axes.edgecolor": "#b9c0c9",
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0.6,
    "axes.facecolor": "none",
    "axes.axisbelow": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.limits": (-4, 6),
    "grid.color": GRID,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.1,
    **{f"{axis}tick.color": MUTED for axis in "xy"},
    **{f"{axis}tick.labelsize": 7 for axis in "xy"},
    **{f"{axis}tick.major.size": 0 for axis in "xy"},
}
del _STYLE["backend"]
_report_style = SharedSetting(lambda: matplotlib.rc_context(_STYLE))

# Every element has an id and a list of fonts, and a marker repeats its style at every point.
_SURPLUS = re.compile(r' id="[a-zA-Z0-9.]+(?:_[a-z]+)?_\d+"|font-family: [^;"]*;? ?')
_MARKERS = re.compile(r'<use [^>]*?( style="[^"]*")/>(?:\s*<use [^>]*?\1/>)+')
_INDENT = re.compile(r"\n +(?=<)")
_WORDS = re.compile(r">([^<\n][^<]*)<")
_LONG_DECIMAL = re.compile(r"(?<=\.\d\d)\d+")


def styled(draw: Callable[P, R]) -> Callable[P, R]:
    """Draw in the report's style, whatever the user's own settings, and leave those as they were."""

    @wraps(draw)
    def wrapper(*args: P.args, **kwargs: P.kwargs) -> R:
        with _report_style:
            return draw(*args, **kwargs)

    return wrapper


class ReportFigure(Figure):
    """A Figure that keeps the report's style when it is saved, and shows in Jupyter without pyplot."""

    @styled
    def draw(self, renderer: Any) -> None:
        super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        stream = BytesIO()
        with quiet_libraries:
            self.savefig(stream, format="png", dpi=216)
        return stream.getvalue(), {"width": round(108 * self.get_figwidth())}


def blank(width: float, height: float) -> Figure:
    """A figure without axes, in points."""
    return ReportFigure((width / 72, height / 72), dpi=144, facecolor="white")


def add_axes(figure: Figure, left: float, top: float, width: float, height: float) -> Axes:
    """Axes at a fixed place, in points from the top left. Fixed places spare a second drawing."""
    across, down = figure.get_size_inches() * 72
    place = left / across, 1 - (top + height) / down, width / across, height / down
    return figure.add_axes(place)


def canvas(
    width: float, height: float, *, left: float = 2, bottom: float = 2, right: float = 2, top: float = 2
) -> tuple[Figure, Axes]:
    """A figure with one axes inside fixed margins, all in points."""
    figure = blank(width, height)
    return figure, add_axes(figure, left, top, width - left - right, height - top - bottom)


def _printable(text: str) -> str:
    return " ".join("".join(letter if letter.isprintable() else " " for letter in text).split())


def shorten(text: str, most: int) -> str:
    """One line of at most `most` characters. The end stays, since long names often differ only there."""
    text = _printable(text)
    tail = (most - 1) // 3
    return text if len(text) <= most else f"{text[: most - 1 - tail]}…{text[len(text) - tail :]}"


@styled
def to_svg(figure: Figure, alt: str) -> str:
    """Text stays text, so the page's fonts draw it, in any script.

    Give an artist a translucent colour rather than an `alpha`, which makes the PDF fall back on a bitmap.
    """
    stream = StringIO()
    with quiet_libraries:
        figure.savefig(stream, format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))
    svg = stream.getvalue()
    parts = _WORDS.split(svg[svg.index("<svg") :])  # markup and words in turn
    parts[::2] = (_LONG_DECIMAL.sub("", _SURPLUS.sub("", markup)) for markup in parts[::2])
    parts[1::2] = (f">{escape(isolated(unescape(words)), quote=False)}<" for words in parts[1::2])
    svg = "".join(parts)
    svg = _MARKERS.sub(lambda run: f"<g{run[1]}>{run[0].replace(run[1], '')}</g>", _INDENT.sub("", svg))
    start = f'<svg class="chart" role="img" aria-label="{escape(_printable(alt))}"'
    return svg.replace("<svg", f'{start} font-family="Inter, system-ui, sans-serif"', 1)
