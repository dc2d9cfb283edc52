"""Figures of where the rows lie: clusters in a plane, and the silhouette plot."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from clusterreport.disclosure.control import Disclosure
from clusterreport.geometry.random import random_rows
from clusterreport.plotting.canvas import FULL, HALF, canvas, shorten, styled
from clusterreport.plotting.marks import add_legend, legend_height, points_style
from clusterreport.plotting.palette import GRID, INK, colour, marker
from clusterreport.profiling.axis_range import AxisRange, bulk
from clusterreport.profiling.density import Density

MOST_POINTS = 1000
_MOST_NAMED, _MOST_STEPS = 20, 150
_LONGEST_LABEL = 6  # longer names would hide the points, so they go in a legend
_LABEL_BOX = {"boxstyle": "round,pad=0.22", "facecolor": "white", "linewidth": 0.8}
_LABEL_FONT = {"ha": "center", "va": "center", "weight": "bold", "size": 7}


def draw_clusters(
    axes: Axes,
    points: np.ndarray,
    weights: np.ndarray,
    styles: np.ndarray,
    ranges: Sequence[AxisRange],
    disclosure: Disclosure,
) -> dict[int, np.ndarray]:
    """Each style's rows as the regions that hold most of them or, if all may be exact, as points.

    Returns some places in each cluster that was drawn, the most central first.
    """
    if disclosure.is_exact:
        rows = random_rows(len(points), MOST_POINTS, 0)
        points, styles = points[rows], styles[rows]
    places = {}
    for style in np.unique(styles).tolist():
        own = points[styles == style]
        if disclosure.is_exact:
            axes.plot(*own.T, **points_style(style, float(np.clip(52 / np.sqrt(len(points)), 2.1, 5))))
            places[style] = own[np.argsort(np.abs(own - np.median(own, axis=0)).sum(axis=1), kind="stable")]
        elif disclosure.allows(len(own)):
            density, shade = Density(own, weights[styles == style], ranges, disclosure), colour(style)
            x, y, z, levels = density.contours()
            shades = [(shade, 0.22), (shade, 0.55)]
            axes.contourf(x, y, z, [*levels, 2 * z.max()], colors=shades)
            axes.contour(x, y, z, levels[:1], colors=[shade], linewidths=0.6)
            peak = x.flat[z.argmax()], y.flat[z.argmax()]
            places[style] = np.vstack([peak, density.means[np.argsort(-density.at(density.means))]])
    return places


@styled
def scatter(
    points: np.ndarray,
    codes: np.ndarray,
    styles: np.ndarray,
    names: Sequence[str],
    disclosure: Disclosure,
    axis_names: Sequence[str] = (),
) -> Figure:
    """Rows by cluster, with any `names` on them or below. Axes without names mean nothing, and are hidden."""
    has_legend = max(map(len, names), default=0) > _LONGEST_LABEL
    foot = legend_height(names, HALF) if has_legend else 0
    if axis_names:
        figure, axes = canvas(HALF, 140 + foot, left=28, bottom=24 + foot, top=5)
    else:
        figure, axes = canvas(HALF, 142 + foot, bottom=2 + foot)
    ranges = [bulk(values, codes, disclosure) for values in points.T]
    by_row = np.append(styles, -1)[codes]
    places = draw_clusters(axes, points, np.ones(len(points)), by_row, ranges, disclosure)
    if outlines := [path.vertices for regions in axes.collections for path in regions.get_paths()]:
        axes.ignore_existing_data_limits, axes.use_sticky_edges = True, False  # those of the contours' grids
        axes.update_datalim(np.vstack(outlines))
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
    if has_legend or len(names) > _MOST_NAMED:
        mark_centres(axes, places)
    else:
        _name_clusters(axes, places, styles, names)
    return figure


def mark_centres(axes: Axes, places: dict[int, np.ndarray]) -> None:
    """Each cluster's marker, which tells it from others without the help of colour."""
    for style, own in places.items():
        axes.plot(*own[0], marker(style), color=colour(style), markersize=4.5, mec="white", mew=0.5)


def _name_clusters(
    axes: Axes, places: dict[int, np.ndarray], styles: np.ndarray, names: Sequence[str]
) -> None:
    """Each name sits at the most central of its cluster's places where it covers no other name, if any."""
    room = np.array(axes.bbox.size) * 72 / axes.figure.dpi  # in points, as are all sizes here
    low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
    taken: list[tuple[np.ndarray, np.ndarray]] = []
    for style, name in zip(styles, names, strict=False):
        if style not in places:
            continue
        own = (places[style][: math.ceil(0.9 * len(places[style]))] - low) / (high - low) * room
        half = np.array([2.5 + 3.5 * len(name), 5.5])
        # A name would hide much of a small or tight cluster.
        lift = 9 if np.ptp(own, axis=0).max() < 20 else 0
        spots = np.clip(own + (0, lift), half, room - half)
        for centre, other_half in taken:
            spots = spots[(np.abs(spots - centre) >= half + other_half).any(axis=1)]
        if len(spots):
            taken.append((spots[0], half))
            box = {**_LABEL_BOX, "edgecolor": colour(style)}
            x, y = spots[0] / room
            axes.text(x, y, name, _LABEL_FONT, transform=axes.transAxes, bbox=box)


@styled
def silhouettes(
    values: np.ndarray,
    codes: np.ndarray,
    names: Sequence[str],
    mean: float,
    disclosure: Disclosure,
    styles: Sequence[int],
) -> Figure:
    """Each cluster's rows from best placed to worst, side by side. A step is the mean of enough rows."""
    figure, axes = canvas(FULL, 115, left=26, bottom=14, top=5)
    start, lowest, spacing = 0.0, 0.0, 0.12 * len(values) / max(len(names), 10)
    letter = len(values) / 85  # the width of one, in rows
    ticks, free_from = {}, -3 * letter
    for code, name in enumerate(names):
        heights = np.sort(values[(codes == code) & ~np.isnan(values)])[::-1]
        if not disclosure.allows(len(heights)):
            continue
        outline, steps = disclosure.steps(heights, _MOST_STEPS)
        axes.stairs(outline, start + steps, fill=True, color=colour(styles[code]), linewidth=0)
        lowest = min(lowest, outline[-1] - 0.03)
        label = shorten(name, max(4, int((len(heights) + spacing) / letter)))
        middle, half = start + len(heights) / 2, letter * (len(label) + 0.6) / 2
        if middle - half >= free_from:
            ticks[middle], free_from = label, middle + half
        start += len(heights) + spacing
    axes.axhline(mean, color=INK, linewidth=0.7, linestyle=(0, (4, 3)))
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(-spacing, start or 1), ylim=(lowest, 1))
    axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    axes.grid(axis="y")
    return figure
