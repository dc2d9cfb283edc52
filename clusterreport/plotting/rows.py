"""Figures with a mark for each row: scatter plots and the silhouette plot."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clusterreport.plotting.canvas import FULL, HALF, canvas, shorten, styled
from clusterreport.plotting.marks import add_legend, legend_height, points_style
from clusterreport.plotting.palette import GRID, INK, colour

_MOST_NAMED = 20
_LONGEST_LABEL = 6  # longer names would hide the points, so they go in a legend
_LABEL_BOX = {"boxstyle": "round,pad=0.22", "facecolor": "white", "linewidth": 0.8}
_LABEL_FONT = {"ha": "center", "va": "center", "weight": "bold", "size": 7}


@styled
def scatter(
    points: np.ndarray,
    codes: np.ndarray,
    styles: np.ndarray,
    names: Sequence[str],
    axis_names: Sequence[str] = (),
) -> Figure:
    """Rows by cluster, with any `names` on them or below. Axes without names mean nothing, and are hidden."""
    has_legend = max(map(len, names), default=0) > _LONGEST_LABEL
    foot = legend_height(names, HALF) if has_legend else 0
    if axis_names:
        figure, axes = canvas(HALF, 140 + foot, left=28, bottom=24 + foot, top=5)
    else:
        figure, axes = canvas(HALF, 142 + foot, bottom=2 + foot)
    size = float(np.clip(52 / np.sqrt(len(points)), 2.1, 5))
    for code in np.unique(codes):
        axes.plot(
            *points[codes == code].T, **points_style(styles[code] if code >= 0 else -1, size), clip_on=False
        )
    axes.margins(0.06)
    if axis_names:
        axes.set(xlabel=axis_names[0], ylabel=axis_names[1])
        axes.xaxis.set_label_coords(0.5, -0.11)
        axes.yaxis.set_label_coords(-0.09, 0.5)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    else:
        axes.set(xticks=[], yticks=[])
        axes.spines[:].set(visible=True, color=GRID)
        axes.set_aspect("equal", adjustable="datalim")
        axes.apply_aspect()
    if has_legend:
        add_legend(figure, names, styles)
    elif len(names) <= _MOST_NAMED:
        _name_clusters(axes, points, codes, styles, names)
    return figure


def _name_clusters(
    axes: Axes, points: np.ndarray, codes: np.ndarray, styles: np.ndarray, names: Sequence[str]
) -> None:
    """Each name sits at the most central row of its cluster where it covers no other name, if any."""
    room = np.array(axes.bbox.size) * 72 / axes.figure.dpi  # in points, as are all sizes here
    low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
    places = (points - low) / (high - low) * room
    taken: list[tuple[np.ndarray, np.ndarray]] = []
    for code, name in enumerate(names):
        own = places[codes == code]
        if not len(own):
            continue
        distances = np.abs(own - np.median(own, axis=0)).sum(axis=1)
        own = own[np.argsort(distances, kind="stable")[: math.ceil(0.9 * len(own))]]
        half = np.array([2.5 + 3.5 * len(name), 5.5])
        # A name would hide much of a small or tight cluster.
        lift = 9 if len(own) < 30 or np.ptp(own, axis=0).max() < 20 else 0
        spots = np.clip(own + (0, lift), half, room - half)
        for centre, other_half in taken:
            spots = spots[(np.abs(spots - centre) >= half + other_half).any(axis=1)]
        if len(spots):
            taken.append((spots[0], half))
            box = {**_LABEL_BOX, "edgecolor": colour(styles[code])}
            x, y = spots[0] / room
            axes.text(x, y, name, _LABEL_FONT, transform=axes.transAxes, bbox=box)


@styled
def silhouettes(
    values: np.ndarray, codes: np.ndarray, styles: np.ndarray, names: Sequence[str], mean: float
) -> Figure:
    """Each cluster's rows from best placed to worst, side by side."""
    figure, axes = canvas(FULL, 115, left=26, bottom=14, top=5)
    start, spacing = 0.0, 0.12 * len(values) / max(len(names), 10)
    letter = len(values) / 85  # the width of one, in rows
    ticks, free_from = {}, -3 * letter
    for code, name in enumerate(names):
        heights = np.sort(values[(codes == code) & ~np.isnan(values)])[::-1]
        if not len(heights):
            continue
        steps = np.unique(np.linspace(0, len(heights), 150).astype(int))
        outline = heights[np.minimum(steps, len(heights) - 1)]
        axes.fill_between(start + steps, outline, step="post", color=colour(styles[code]), linewidth=0)
        label = shorten(name, max(4, int((len(heights) + spacing) / letter)))
        middle, half = start + len(heights) / 2, letter * (len(label) + 0.6) / 2
        if middle - half >= free_from:
            ticks[middle], free_from = label, middle + half
        start += len(heights) + spacing
    axes.axhline(mean, color=INK, linewidth=0.7, linestyle=(0, (4, 3)))
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(-spacing, start), ylim=(min(np.nanmin(values) - 0.03, 0), 1))
    axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    axes.grid(axis="y")
    return figure
