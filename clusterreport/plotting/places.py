"""The map of where the clusters lie on Earth."""

import json
from functools import cache
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from clusterreport.disclosure.control import Disclosure
from clusterreport.plotting.canvas import FULL, canvas, styled
from clusterreport.plotting.palette import FAINT, GRID
from clusterreport.plotting.rows import draw_clusters, mark_centres
from clusterreport.profiling.axis_range import bulk
from clusterreport.values.cycles import Cycle

_LONGITUDES = Cycle(360, -180)
_WIDTH, _HEIGHT = FULL - 44, 130
_LEAST_FOR_LAND = 6  # degrees from south to north; on a closer map, the rough coast would mislead
_STEEPEST = 75  # degrees of latitude, beyond which the map is stretched no further


@styled
def map_figure(places: np.ndarray, styles: np.ndarray, weights: np.ndarray, disclosure: Disclosure) -> Figure:
    """`places` are latitudes and longitudes. The map is true to scale along its middle parallel."""
    points = np.column_stack([_LONGITUDES.cut_open(places[:, 1]), places[:, 0]])
    ranges = [bulk(values, styles, disclosure) for values in points.T]
    figure, axes = canvas(FULL, _HEIGHT + 18, left=38, bottom=14, right=6, top=4)
    mark_centres(axes, draw_clusters(axes, points, weights, styles, ranges, disclosure))
    (west, east), (south, north) = (each.limits for each in ranges)
    x, y = (west + east) / 2, (south + north) / 2
    shape = _WIDTH / _HEIGHT / np.cos(np.radians(min(abs(y), _STEEPEST)))  # degrees across for each one up
    height = max(north - south, (east - west) / shape)
    half = min(height * shape, 360) / 2
    axes.set(xlim=(x - half, x + half), ylim=(max(y - height / 2, -90), min(y + height / 2, 90)))
    axes.set_aspect(shape * _HEIGHT / _WIDTH)
    if height >= _LEAST_FOR_LAND:
        _draw_land(axes)
    axes.locator_params(axis="x", nbins=7, steps=[1, 2, 3, 6, 10])
    axes.locator_params(axis="y", nbins=4, steps=[1, 2, 3, 6, 10])
    axes.xaxis.set_major_formatter(lambda value, _: _degrees(_LONGITUDES.wrapped(value), "E", "W"))
    axes.yaxis.set_major_formatter(lambda value, _: _degrees(value, "N", "S"))
    axes.spines[:].set(visible=True, color=GRID)
    axes.grid()
    return figure


def _degrees(value: float, positive: str, negative: str) -> str:
    size = round(abs(value), 6)
    side = positive if value > 0 else negative
    return f"{size:.9g}°{'' if size in (0, 180) else side}"


def _draw_land(axes: Axes) -> None:
    low, high = np.transpose([axes.get_xlim(), axes.get_ylim()])
    outlines = (outline + (turn, 0) for outline in _land() for turn in (-360, 0, 360, 720))
    seen = [each for each in outlines if (each.max(axis=0) > low).all() and (each.min(axis=0) < high).all()]
    land = PolyCollection(seen, facecolor="#f1f3f5", edgecolor=FAINT, linewidth=0.4, zorder=0)
    axes.add_collection(land, autolim=False)


@cache
def _land() -> list[np.ndarray]:
    """Natural Earth's outlines at 1:110 million (public domain), as steps of a tenth of a degree."""
    outlines = json.loads(Path(__file__).with_name("land.json").read_text("utf-8"))
    return [np.reshape(steps, (-1, 2)).cumsum(axis=0) / 10 for steps in outlines]
