"""A figure outside the report, where no page gives it a caption and a legend."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from clusterreport.plotting.canvas import shorten, styled
from clusterreport.plotting.marks import points_style

# In points.
_PAD, _TITLE, _KEY_WIDTH, _KEY_HEIGHT, _LETTER = 8, 16, 38, 12, 4.5
_LONGEST_KEY, _LONGEST_TITLE = 30, 80

LegendEntry = tuple[str, Line2D]


def cluster_keys(names: Sequence[str], styles: Sequence[int]) -> list[LegendEntry]:
    keys = zip(names, styles, strict=True)
    return [(name, Line2D([], [], **points_style(style, 5))) for name, style in keys]


def line_key(name: str, shade: str, dashes: Any = "solid") -> LegendEntry:
    return name, Line2D([], [], color=shade, linestyle=dashes, linewidth=1.1)


@styled
def alone(figure: Figure, title: str, keys: Sequence[LegendEntry] = (), zoom: float = 1) -> Figure:
    """Enlarge a figure of the report by `zoom`, and add room for a title above and a legend beside it."""
    inner = figure.get_size_inches() * 72 * zoom
    labels = [shorten(label, _LONGEST_KEY) for label, _ in keys]
    columns = int(np.ceil(len(keys) * _KEY_HEIGHT / inner[1]))
    beside = columns * (_KEY_WIDTH + _LETTER * max(map(len, labels), default=0))
    outer = inner + 2 * _PAD + (beside, _TITLE)
    for axes in figure.axes:
        box = axes.get_position(original=True)
        axes.set_position((*(box.p0 * inner + _PAD) / outer, *box.size * inner / outer))
    figure.set_size_inches(outer / 72)
    left, top = _PAD / outer[0], 1 - _PAD / outer[1]
    figure.suptitle(shorten(title, _LONGEST_TITLE), x=left, y=top, ha="left", size=9, weight="bold")
    if keys:
        corner = tuple((inner + _PAD) / outer)
        handles = [handle for _, handle in keys]
        figure.legend(handles, labels, loc="upper left", bbox_to_anchor=corner, ncols=columns, frameon=False)
    return figure
