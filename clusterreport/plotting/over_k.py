"""Figures along the number of clusters: curves, and how clusters split."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.ticker import EngFormatter, MaxNLocator

from clusterreport.plotting.canvas import FULL, THIRD, canvas, styled
from clusterreport.plotting.palette import FAINT, FEW_COLOURS, INK, colour
from clusterreport.plotting.rows import mark_centres
from clusterreport.profiling.overlap import Lineage

# Lines stand for methods, so they keep clear of the clusters' colours. The second is the CSS line style.
LINES = (("#17324d", "solid"), ("#b8452e", "solid"), ("#3d8f8a", "dashed"), ("#8a6bbe", "dotted"))
_RIBBON = [Path.MOVETO, *[Path.CURVE4] * 3, Path.LINETO, *[Path.CURVE4] * 3, Path.CLOSEPOLY]


@styled
def curves(
    values: pd.DataFrame, lines: Mapping[str, tuple[str, str]], chosen_k: int, width: float = THIRD
) -> Figure:
    """One line per column of `values` over its index, k. Methods without an entry in `lines` are faint."""
    figure, axes = canvas(width, 98, left=25, bottom=13, right=5, top=5)
    if chosen_k in values.index:
        axes.axvline(chosen_k, color="#e6eff6", linewidth=8, zorder=0)
    for method, curve in values.items():
        if method in lines:
            shade, dashes = lines[str(method)]
            order = 9 - list(lines).index(str(method))
            axes.plot(curve.dropna(), color=shade, linestyle=dashes, marker="o", markersize=1.8, zorder=order)
        else:
            axes.plot(curve.dropna(), color=FAINT, linewidth=0.6)
    if (named := values[[method for method in lines if method in values]]).size:
        low, high = named.min(axis=None), named.max(axis=None)
        if low < high:  # a method that goes astray must not flatten the named ones
            axes.set_ylim(low - 0.15 * (high - low), high + 0.15 * (high - low))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    if values.abs().max(axis=None) >= 1000:
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
    axes.grid(axis="y")
    return figure


@styled
def split_diagram(splits: Lineage, ks: Sequence[int], styles: Sequence[int]) -> Figure:
    """A bar for each cluster at each k, joined by ribbons in the colours of the reference clusters."""
    figure, axes = canvas(FULL, min(max(135, 6 * ks[-1]), 160), bottom=15)
    total = splits.sizes[0].sum()
    space = 0.4 * total / max(map(len, splits.sizes))
    tops = [np.cumsum([0, *(sizes[:-1] + space)]) - space * len(sizes) / 2 for sizes in splits.sizes]
    ribbons: dict[int, list[tuple[float, float]]] = {}
    widest: dict[int, tuple[int, float, float]] = {}  # by reference: the rows and middle of a ribbon
    for x, flows in enumerate(splits.flows):
        leaving, arriving = tops[x].copy(), tops[x + 1].copy()
        for flow in flows:
            a, b, rows = leaving[flow.source], arriving[flow.target], flow.rows
            leaving[flow.source] += rows
            arriving[flow.target] += rows
            upper = [(x, a), (x + 0.5, a), (x + 0.5, b), (x + 1, b)]
            lower = [(along, y + rows) for along, y in reversed(upper)]
            ribbons.setdefault(flow.reference, []).extend([*upper, *lower, upper[0]])
            if x == flow.reference % len(splits.flows):  # in turns, so that markers do not meet
                here = rows, x + 0.5, (a + b + rows) / 2
                widest[flow.reference] = max(here, widest.get(flow.reference, here))
    for reference, corners in ribbons.items():
        path = Path(corners, _RIBBON * (len(corners) // len(_RIBBON)))
        shade = colour([*styles, -1][reference])
        axes.add_artist(PathPatch(path, facecolor=(shade, 0.6), linewidth=0))
    if len(styles) > FEW_COLOURS:
        mark_centres(axes, {styles[code]: np.array([at[1:]]) for code, at in widest.items() if code >= 0})
    for x, (top, sizes) in enumerate(zip(tops, splits.sizes, strict=True)):
        axes.vlines(np.full(len(top), x), top, top + sizes, color=INK, linewidth=4)
    axes.set_xticks(range(len(ks)), [f"k = {k}" for k in ks])
    for label, k in zip(axes.get_xticklabels(), ks, strict=True):
        if k == len(styles):
            label.set(weight="bold", color=INK)
    axes.set(xlim=(-0.04 * len(ks), 1.04 * len(ks) - 1), ylim=(1.2 * total, -0.21 * total), yticks=[])
    axes.spines[:].set_visible(False)
    return figure
