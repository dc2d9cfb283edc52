"""Figures of where the rows lie: clusters in a plane, and the silhouette plot."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from contourpy import ContourGenerator, contour_generator
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.path import Path

from clusterreport.disclosure.control import Disclosure
from clusterreport.geometry.random import random_rows
from clusterreport.plotting.canvas import FULL, HALF, add_axes, canvas, shorten, styled
from clusterreport.plotting.marks import add_legend, legend_height, number_ticks, points_style
from clusterreport.plotting.palette import FEW_COLOURS, GRID, INK, colour
from clusterreport.profiling.axis_range import AxisRange, bulk
from clusterreport.profiling.density import Density

MOST_POINTS = 1000
_MOST_NAMED, _MOST_STEPS = 60, 150
_LONGEST_LABEL = 6  # longer names would hide the points, so they go in a legend
_LABEL_BOX = {"boxstyle": "round,pad=0.22", "facecolor": "white", "linewidth": 0.8}
_LABEL_FONT = {"ha": "center", "va": "center", "weight": "bold"}
# Places for a name beside its cluster, nearest first, in points.
_TURNS = np.linspace(0, 2 * np.pi, 12, endpoint=False)
_AROUND = np.vstack([reach * np.column_stack([np.sin(_TURNS), np.cos(_TURNS)]) for reach in range(9, 60, 4)])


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
            _draw_regions(
                axes,
                contour_generator(x, y, z, line_type="SeparateCode", fill_type="OuterCode"),
                levels,
                shade,
            )
            peak = x.flat[z.argmax()], y.flat[z.argmax()]
            places[style] = np.vstack([peak, density.means[np.argsort(-density.at(density.means))]])
    return places


def _draw_regions(axes: Axes, tracer: ContourGenerator, levels: np.ndarray, shade: str) -> None:
    """As `contourf` and `contour` would, in a tenth of their time."""
    pieces: list[Any] = [tracer.filled(*levels), tracer.filled(levels[1], np.inf), tracer.lines(levels[0])]
    paths = [Path.make_compound_path(*map(Path, points, codes)) for points, codes in pieces]
    colours: dict[str, Any] = {
        "facecolors": [(shade, 0.22), (shade, 0.55), "none"],
        "edgecolors": ["none", "none", shade],
    }
    axes.add_collection(PathCollection(paths, linewidths=0.6, **colours), autolim=False)


@styled
def scatter(
    points: np.ndarray,
    codes: np.ndarray,
    styles: np.ndarray,
    names: Sequence[str],
    disclosure: Disclosure,
    axis_names: Sequence[str] = (),
    *,
    has_legend: bool = False,
) -> Figure:
    """Rows by cluster, with any `names` on them or below. Axes without names mean nothing, and are hidden."""
    has_legend |= max(map(len, names), default=0) > _LONGEST_LABEL or len(names) > _MOST_NAMED
    foot = legend_height(names, HALF) if has_legend else 0
    if axis_names:
        figure, axes = canvas(HALF, 140 + foot, left=28, bottom=24 + foot, top=5)
    else:
        figure, axes = canvas(HALF, 142 + foot, bottom=2 + foot)
    ranges = [bulk(values, codes, disclosure) for values in points.T]
    by_row = np.append(styles, -1)[codes]
    places = draw_clusters(axes, points, np.ones(len(points)), by_row, ranges, disclosure)
    if outlines := [path.vertices for regions in axes.collections for path in regions.get_paths()]:
        axes.update_datalim(np.vstack(outlines))
    axes.margins(0.06)
    if axis_names:
        axes.set(xlabel=axis_names[0], ylabel=axis_names[1])
        axes.xaxis.set_label_coords(0.5, -0.11)
        axes.yaxis.set_label_coords(-0.09, 0.5)
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
    else:
        _hide_axes(axes)
    if has_legend:
        add_legend(figure, names, styles)
        mark_centres(axes, places)
    else:
        _name_clusters(axes, places, styles, names)
    return figure


def mark_centres(axes: Axes, places: dict[int, np.ndarray]) -> None:
    """Each cluster's marker, which tells it from others without the help of colour."""
    for style, own in places.items():
        keywords = points_style(style, 5.2)
        keywords.update(color=colour(style), markeredgewidth=0.5, markeredgecolor="white")
        axes.plot(*own[0], **keywords)


def _name_clusters(
    axes: Axes, places: dict[int, np.ndarray], styles: np.ndarray, names: Sequence[str]
) -> None:
    """Each name sits at the most central of its cluster's places where it covers no other name.

    If there is none, or it would hide the cluster, it sits as near as it can, at the end of a line.
    """
    room = np.array(axes.bbox.size) * 72 / axes.figure.dpi  # in points, as are all sizes here
    low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
    scale = 1 if len(names) <= FEW_COLOURS else 0.75
    own_places = {style: (own - low) / (high - low) * room for style, own in places.items()}
    # The middle of a small cluster stays in sight.
    taken = [(own[0], np.full(2, 2.0)) for own in own_places.values() if _is_small(own)]
    for style, name in zip(styles, names, strict=False):
        if style not in places:
            continue
        own, half = own_places[style], scale * np.array([2.5 + 2.7 * len(name), 5.5])
        inside = own[: 0 if _is_small(own) else math.ceil(0.9 * len(own))]
        spots = np.clip(np.vstack([inside, own[0] + _AROUND]), half, room - half)
        is_free = np.ones(len(spots), dtype=bool)
        for centre, other_half in taken:
            is_free &= (np.abs(spots - centre) >= half + other_half).any(axis=1)
        spot = spots[is_free.argmax()]
        taken.append((spot, half))
        if is_free.argmax() >= len(inside):
            ends = np.array([spot, own[0]]) / room
            axes.add_artist(Line2D(*ends.T, color=colour(style), linewidth=0.5, transform=axes.transAxes))
        box = {**_LABEL_BOX, "edgecolor": colour(style)}
        x, y = spot / room
        axes.text(x, y, name, _LABEL_FONT, size=7 * scale, transform=axes.transAxes, bbox=box)


def _is_small(places: np.ndarray) -> bool:
    """Whether a name on the first place would hide the cluster, or one island of it."""
    return bool(np.quantile(np.hypot(*(places - places[0]).T), 0.3) < 2.5)


@styled
def shaded(points: np.ndarray, values: np.ndarray, disclosure: Disclosure) -> Figure:
    """A dot for each group of near rows, shaded by their median. No axis means anything."""
    figure, axes = canvas(HALF, 142, right=44)
    points, values = points[~np.isnan(values)], values[~np.isnan(values)]
    groups = disclosure.groups(points, MOST_POINTS)
    places = np.array([points[group].mean(axis=0) for group in groups])
    ordered = np.sort(values)
    medians = [disclosure.rounded(np.median(values[group]), ordered) for group in groups]
    low, high = np.quantile(medians, [0.02, 0.98])
    size = np.clip(2500 / len(groups), 5, 40)
    dots = axes.scatter(
        places[:, 0], places[:, 1], size, medians, cmap="viridis", vmin=low, vmax=high, linewidths=0
    )
    bar = figure.colorbar(dots, cax=add_axes(figure, HALF - 39, 6, 5, 130))
    bar.outline.set_visible(False)
    number_ticks(bar.ax.yaxis, low, high)
    _hide_axes(axes)
    return figure


def _hide_axes(axes: Axes) -> None:
    axes.set(xticks=[], yticks=[])
    axes.spines[:].set(visible=True, color=GRID)
    axes.set_aspect("equal", adjustable="datalim")
    axes.apply_aspect()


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
    figure, axes = canvas(FULL, 122, left=26, bottom=21, top=5)
    start, lowest, spacing = 0.0, 0.0, 0.12 * len(values) / max(len(names), 10)
    letter = len(values) / 85  # the width of one, in rows
    ticks, ends = {}, [-3 * letter] * 2
    for code, name in enumerate(names):
        heights = np.sort(values[(codes == code) & ~np.isnan(values)])[::-1]
        if not disclosure.allows(len(heights)):
            continue
        outline, steps = disclosure.steps(heights, _MOST_STEPS)
        axes.stairs(outline, start + steps, fill=True, color=colour(styles[code]), linewidth=0)
        lowest = min(lowest, outline[-1] - 0.03)
        label = shorten(name, max(4, int((len(heights) + spacing) / letter)))
        middle, half = start + len(heights) / 2, letter * (len(label) + 0.6) / 2
        # A label that has no room beside the last one goes on a second line.
        if lines := [line for line, end in enumerate(ends) if middle - half >= end]:
            ticks[middle], ends[lines[0]] = "\n" * lines[0] + label, middle + half
        start += len(heights) + spacing
    axes.axhline(mean, color=INK, linewidth=0.7, linestyle=(0, (4, 3)))
    axes.set_xticks(list(ticks), list(ticks.values()))
    axes.set(xlim=(-spacing, start or 1), ylim=(lowest, 1))
    axes.locator_params(axis="y", nbins=5, steps=[1, 2, 5, 10])
    axes.grid(axis="y")
    return figure
