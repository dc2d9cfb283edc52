"""Figures with a mark for each row: scatter plots and the silhouette plot."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clusterreport.figures.canvas import FULL, HALF, canvas, shorten, styled
from clusterreport.figures.palette import INK, colour, marker

_MOST_NAMED = 20
_LABEL_BOX = {"boxstyle": "round,pad=0.22", "facecolor": (1, 1, 1, 0.9), "linewidth": 0.8}


@styled
def scatter(
    points: np.ndarray,
    codes: np.ndarray,
    styles: np.ndarray,
    names: Sequence[str],
    axis_names: tuple[str, str] | None = None,
) -> Figure:
    """Rows by cluster, with any `names` written on them. Axes without names mean nothing, and are hidden."""
    figure, axes = canvas(HALF, 160, left=28, bottom=24) if axis_names else canvas(HALF, 150)
    size = float(np.clip(52 / np.sqrt(len(points)), 2.1, 5))
    for code in np.unique(codes):
        style = styles[code] if code >= 0 else -1
        shape = marker(style)
        axes.plot(
            *points[codes == code].T,
            linestyle="",
            marker=shape,
            markersize=size * {"*": 1.5, "s": 0.88, "D": 0.8, "o": 1}.get(shape, 1.1),
            markeredgewidth=0.6 if code < 0 else 0,
            color=(colour(style), 0.8),
            clip_on=False,
        )
    axes.margins(0.06)
    if axis_names:
        axes.set(xlabel=axis_names[0], ylabel=axis_names[1])
        axes.xaxis.set_label_coords(0.5, -0.11)
        axes.yaxis.set_label_coords(-0.09, 0.5)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    else:
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color="#e4e8ec")
    if len(names) <= _MOST_NAMED:
        _name_clusters(axes, points, codes, styles, names)
    return figure


def _name_clusters(
    axes: Axes, points: np.ndarray, codes: np.ndarray, styles: np.ndarray, names: Sequence[str]
) -> None:
    """Each name sits at the most central row of its cluster that no other name covers, if there is one."""
    unit = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-300)
    is_free = np.ones(len(points), dtype=bool)
    for code, name in enumerate(names):
        members = codes == code
        if not members.any():
            continue
        distances = np.abs(unit - np.median(unit[members], axis=0)).sum(axis=1)
        places = members & is_free & (distances <= np.quantile(distances[members], 0.9))
        if places.any():
            at = np.where(places, distances, np.inf).argmin()
            is_free &= (np.abs(unit - unit[at]) > (0.04 + 0.02 * len(name), 0.1)).any(axis=1)
            axes.annotate(
                name,
                points[at],
                xytext=(0, 9 if members.sum() < 30 else 0),
                textcoords="offset points",
                ha="center",
                va="center",
                weight="bold",
                size=7,
                bbox={**_LABEL_BOX, "edgecolor": colour(styles[code])},
            )


@styled
def silhouettes(
    values: np.ndarray, codes: np.ndarray, styles: np.ndarray, names: Sequence[str], mean: float
) -> Figure:
    """Each cluster's rows from best placed to worst, side by side."""
    figure, axes = canvas(FULL, 115, left=26, bottom=14, top=5)
    start, spacing = 0.0, 0.12 * len(values) / max(len(names), 10)
    ticks = {}
    for code, name in enumerate(names):
        heights = np.sort(values[(codes == code) & ~np.isnan(values)])[::-1]
        if not len(heights):
            continue
        steps = np.unique(np.linspace(0, len(heights), 150).astype(int))
        outline = heights[np.minimum(steps, len(heights) - 1)]
        axes.fill_between(start + steps, outline, step="post", color=colour(styles[code]), linewidth=0)
        if (room := int(90 * (len(heights) + spacing) / len(values))) >= min(len(name), 4):
            ticks[start + len(heights) / 2] = shorten(name, room)
        start += len(heights) + spacing
    axes.axhline(mean, color=INK, linewidth=0.7, linestyle=(0, (4, 3)))
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(-spacing, start), ylim=(min(np.nanmin(values) - 0.03, 0), 1))
    axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    axes.grid(axis="y")
    return figure
