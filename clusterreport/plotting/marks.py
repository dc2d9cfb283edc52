"""What several figures draw alike: a cluster's points, the legend, and ticks in the data's units."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from clusterreport.plotting.canvas import LETTER, shorten
from clusterreport.plotting.palette import colour, marker

_LONGEST_KEY = 26
_LEGEND_LINE = 10  # points
_MILLIONS = ((1e12, "T"), (1e9, "bn"), (1e6, "M"))


def points_style(style: int, size: float) -> dict[str, Any]:
    """Keywords for `plot`. All markers look about as large as a dot of `size` points."""
    shape = marker(style)
    return {
        "linestyle": "",
        "marker": shape,
        "markersize": size * {"*": 1.5, "s": 0.88, "D": 0.8, "o": 1}.get(shape, 1.1),
        "markeredgewidth": 0.6 if style < 0 else 0,
        "color": (colour(style), 0.8),
    }


def legend_height(names: Sequence[str], width: float) -> float:
    """The room, in points, to leave for `add_legend` at the foot of a figure."""
    if not names:
        return 0
    return 4 + _LEGEND_LINE * math.ceil(len(names) / _keys_across(names, width))


def add_legend(
    figure: Figure, names: Sequence[str], styles: Iterable[int], *, in_corner: bool = False
) -> None:
    """At the foot of the figure, or as a list in its upper right corner."""
    width = figure.get_figwidth() * 72
    if legend_height(names, width):
        figure.legend(
            [Line2D([], [], **points_style(style, 5)) for style in styles],
            [shorten(name, _LONGEST_KEY) for name in names],
            loc="upper right" if in_corner else "lower center",
            ncols=1 if in_corner else _keys_across(names, width),
            fontsize=7,
            frameon=False,
            borderaxespad=0,
            columnspacing=1,
            labelspacing=0.35,
            handlelength=1,
            handletextpad=0.3,
        )


def _keys_across(names: Sequence[str], width: float) -> int:
    return max(1, int(width / (18 + LETTER * min(_LONGEST_KEY, max(map(len, names))))))


def number_ticks(axis: Axis, low: float, high: float, *, is_whole: bool = False) -> None:
    """As many round ticks as a narrow plot has room for."""
    largest = max(abs(low), abs(high))
    most = 5 - int(largest >= 1e4) - int(largest >= 1e5)
    steps = [1, 2, 2.5, 5, 10] if largest >= 1e4 else [1, 2, 5, 10]
    axis.set_major_locator(MaxNLocator(most, steps=steps, integer=is_whole))
    axis.set_major_formatter(lambda value, _: tick_text(value, largest))


def tick_text(value: float, largest: float = 0) -> str:
    """`largest` is the largest value on the axis. Up to 3000 it may be a year, which takes no comma."""
    for size, name in _MILLIONS:
        if largest and abs(value) >= size and value % (size / 100) == 0:
            return f"{value / size:g}{name}".replace("-", "−")
    return f"{value:{',' if max(largest, abs(value)) > 3000 else ''}.12g}".replace("-", "−")
