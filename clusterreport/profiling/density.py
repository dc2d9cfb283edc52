"""Where a cluster's rows lie, for pictures that have no mark for any one row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from clusterreport.disclosure.control import Disclosure
from clusterreport.disclosure.counts import FEW
from clusterreport.geometry.random import random_rows
from clusterreport.profiling.axis_range import AxisRange
from clusterreport.profiling.profiles import Profiles
from clusterreport.profiling.weighted import quantiles

HELD = (0.9, 0.5)  # the shares of a cluster's rows inside its outer and its inner region
_MOST_ROWS, _MOST_GROUPS = 2000, 150
# By dimension: a kernel has the spread of this power of the number of groups, taken around its own.
_NEIGHBOURS = {1: 0.7, 2: 0.5}
_NARROWEST = 0.008  # of the axis
_CURVE_POINTS, _GRID_POINTS = 120, 64
_LEAST_IN_BARS = 0.8  # of the rows


class Density:
    """An adaptive kernel estimate from the means and covariances of groups of near rows, and nothing finer.

    There must be enough `points` for one group. Those far beyond their `ranges` are pulled in first.
    """

    def __init__(
        self, points: np.ndarray, weights: np.ndarray, ranges: Sequence[AxisRange], disclosure: Disclosure
    ):
        low, high = np.transpose([each.limits for each in ranges])
        rows, span = random_rows(len(points), _MOST_ROWS, 0), high - low
        self._points = points = np.clip(points[rows], low - span / 4, high + span / 4)
        self._weights = weights[rows]
        groups = disclosure.groups((points - low) / span, _MOST_GROUPS)
        order, sizes = np.concatenate(groups), np.array(list(map(len, groups)))
        self.means, covariances = _moments(points[order], sizes)
        self._masses = np.add.reduceat(self._weights[order], sizes.cumsum() - sizes) / self._weights.sum()
        nearest = np.argsort(cdist(self.means / span, self.means / span), axis=1, kind="stable")
        count = max(min(len(groups), 3), round(len(groups) ** _NEIGHBOURS[len(ranges)]))
        within = covariances[nearest[:, :count]].mean(axis=1)
        between = _moments(self.means[nearest[:, :count].ravel()], np.full(len(groups), count))[1]
        # A cluster of few groups is smoothed just enough to hide them, lest it look wider than it is.
        smoothing = between / 2 + (1 - count / len(groups)) * (within + between)
        narrowest = np.maximum(_NARROWEST * span, [each.step / 3 for each in ranges])
        self._kernels = within + smoothing + np.diag(narrowest**2)

    def at(self, points: np.ndarray) -> np.ndarray:
        # Each kernel's exponent is linear in the products of a point's coordinates and 1.
        means, precisions = self.means - self.means[0], np.linalg.inv(self._kernels)
        to_offsets = np.dstack([np.broadcast_to(np.eye(means.shape[1]), precisions.shape), -means])
        forms = to_offsets.swapaxes(1, 2) @ precisions @ to_offsets
        terms = np.vstack([(points - self.means[0]).T, np.ones(len(points))])
        exponents = forms.reshape(len(forms), -1) / -2 @ (terms[:, None] * terms).reshape(-1, len(points))
        heights = self._masses / np.sqrt(np.linalg.det(2 * np.pi * self._kernels))
        return heights @ np.exp(np.maximum(exponents, -50, out=exponents), out=exponents)

    def contours(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """In two dimensions: a grid's x, y and density, and the levels that enclose the `HELD` shares."""
        reach = 3.2 * np.sqrt(np.diagonal(self._kernels, axis1=1, axis2=2))
        fineness = min(_GRID_POINTS, 26 + len(self.means))
        ticks = np.linspace((self.means - reach).min(axis=0), (self.means + reach).max(axis=0), fineness)
        x, y = np.meshgrid(*ticks.T)
        z = self.at(np.column_stack([x.ravel(), y.ravel()])).reshape(x.shape)
        shares = 1 - np.array(HELD) + 0.5 / len(self._points)
        levels = quantiles(self.at(self._points), self._weights, shares.tolist())
        # Rounded down, so that no outline passes through a row, nor shrinks to a point where rows are equal.
        steps = np.floor(8 * np.log2(levels / z.max()))
        return x, y, z, z.max() * 2 ** (np.minimum(steps, [min(steps[1] - 1, -12), -4]) / 8)


def _moments(points: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and covariance of each run of so many points."""
    starts = sizes.cumsum() - sizes
    means = np.add.reduceat(points, starts) / sizes[:, None]
    offsets = points - means.repeat(sizes, axis=0)
    return means, np.add.reduceat(offsets[:, :, None] * offsets[:, None], starts) / sizes[:, None, None]


class Distribution(NamedTuple):
    """One column's outline over `places`, with `heights` for each cluster. Area stands for weight."""

    axis: AxisRange
    places: np.ndarray
    heights: np.ndarray


def distribution(profiles: Profiles, column: str, axis: AxisRange) -> Distribution:
    """Bars for a column of few values, unless too many would be withheld. Otherwise densities."""
    values = profiles.column(column)
    if axis.step and (bars := _bars(profiles, values, axis)):
        return bars
    places = np.linspace(*axis.limits, _CURVE_POINTS)
    heights = np.zeros((profiles.k, _CURVE_POINTS))
    for code, rows in enumerate(profiles.members(~np.isnan(values))):
        if profiles.disclosure.allows(len(rows)):
            weights = profiles.weights[rows]
            density = Density(axis.place(values[rows, None]), weights, [axis], profiles.disclosure)
            heights[code] = weights.sum() * density.at(places[:, None])
    return Distribution(axis, places, heights)


def _bars(profiles: Profiles, values: np.ndarray, axis: AxisRange) -> Distribution | None:
    """The rows beyond an end are counted at it."""
    steps = np.unique(values[(values >= axis.low) & (values <= axis.high)])
    bins = np.where(np.isnan(values), -1, steps[:-1].searchsorted(values))
    tally = profiles.tally(bins, len(steps), is_coarse=True)
    is_shown = tally.marks[:-1] != FEW
    if tally.rows[:-1][is_shown].sum() < _LEAST_IN_BARS * (bins >= 0).sum():
        return None
    heights = tally.weights[:-1] * is_shown
    is_drawn = heights.any(axis=0)
    half_width = max(0.42 * axis.step, (axis.high - axis.low) / 100)
    corners = steps[is_drawn, None] + half_width * np.array([-1, -1, 1, 1])
    return Distribution(axis, corners.ravel(), np.kron(heights[:, is_drawn], [0, 1, 1, 0]))
