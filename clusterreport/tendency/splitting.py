"""Measures of how much a cloud of rows falls apart."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry.space import Space
from clusterreport.geometry.spanning import root_of, spanning_tree
from clusterreport.geometry.valleys import NO_VALLEY, Valley, deepest_valley
from clusterreport.methods.divisive import Plane, divide, plane_between, principal_plane, scatter

_SOFT_WINDOW, _DIP = 0.15, 0.55  # a soft window blurs a valley, so it may hold more
# The share of the squared distance between two centres that one discrete variable may hold.
_MOST_OF_A_STEP, _MOST_OF_A_STEP_IN_A_DIP = 0.6, 0.3
_OUTLYING = 1.7  # times the radius that holds three rows in four
_COMPANY, _ALONE = 5, 0.6  # a row is alone if its fifth neighbour is this share of its radius away
_ROWS_PER_DIRECTION, _STARTS = 10, 6
_MOST_PARTS = 10
_LLOYD_STEPS = 8
_CORE_NEIGHBOUR = 5


class Splitting(NamedTuple):
    valley: float  # the largest z of a valley across any split
    real_valley: float  # the same, without splits that follow the steps of one variable
    midway: float  # the rows about midway between the first two centres
    dip: Valley  # those rows against the rows about either centre
    log_errors: np.ndarray  # the log of the share of variance left after 1, 2, ... splits


def split_repeatedly(points: np.ndarray, stepped: np.ndarray) -> Splitting:
    """Search over k by bisecting k-means, and look for a valley across each split.

    `stepped` numbers, from 1, the discrete variable that each column belongs to; other columns have 0.
    """
    points = _without_outliers(points)
    valleys, real_valleys, gains = [0.0], [0.0], []
    middles: list[tuple[float, Valley]] = []

    def two_means(part: np.ndarray) -> Plane:
        normal, offset = principal_plane(part)
        total, count = np.ones(len(part)) @ part, 0
        for _ in range(_LLOYD_STEPS):
            beyond = part @ normal > offset
            previous, count = count, int(np.count_nonzero(beyond))
            if count in (0, len(part)):
                return normal, offset
            sums = beyond @ part
            normal, offset = plane_between((total - sums) / (len(part) - count), sums / count)
            if count == previous:
                break
        along, square = part @ normal, normal @ normal
        one_step = np.bincount(stepped, normal**2)[1:].max(initial=0) / square
        valleys.append(deepest_valley(along / square).z)
        if one_step <= _MOST_OF_A_STEP:
            real_valleys.append(valleys[-1])
        if not middles:
            midway, dip = _middle((along - offset) / square)
            middles.append((midway, dip if one_step <= _MOST_OF_A_STEP_IN_A_DIP else NO_VALLEY))
        gains.append(square * count * (1 - count / len(part)))
        return normal, offset

    divide(points, _MOST_PARTS, two_means)
    explained = np.cumsum(np.pad(gains, (0, _MOST_PARTS))[: _MOST_PARTS - 1]) / scatter(points)
    midway, dip = middles[0] if middles else (0.0, NO_VALLEY)
    return Splitting(max(valleys), max(real_valleys), midway, dip, np.log(np.maximum(1 - explained, 1e-6)))


def _without_outliers(points: np.ndarray) -> np.ndarray:
    """A few lone far rows would draw the splits to themselves."""
    radii = np.linalg.norm(points - points.mean(axis=0), axis=1)
    bulk, nearly_all = np.quantile(radii, [0.75, 0.96])
    far = np.flatnonzero(radii > max(_OUTLYING * bulk, nearly_all))
    if not len(far):
        return points
    company = np.partition(Space(points).to(points[far]), _COMPANY, axis=1)[:, _COMPANY]
    kept = np.delete(points, far[company > _ALONE * radii[far]], axis=0)
    return kept if scatter(kept) > 0 else points


def _middle(along: np.ndarray) -> tuple[float, Valley]:
    """The centres lie at -0.5 and 0.5. Soft windows see a valley even among a few steps."""
    first, midway, second = np.exp(-0.5 * ((along - [[-0.5], [0], [0.5]]) / _SOFT_WINDOW) ** 2).sum(axis=1)
    peak = min(first, second)
    if midway >= _DIP * peak:
        return midway, NO_VALLEY
    return midway, Valley((peak - midway) / np.sqrt(max(1, 0.7 * (peak + midway))), midway / peak)


def sphered_valley(points: np.ndarray) -> float:
    """The z of the deepest valley in any direction, however little the rows vary along it.

    Long parallel groups differ only in such a direction. It is sought as an independent component with short
    tails (Hyvärinen 1999), from the flattest principal axes and axes of the fourth moments.
    """
    n, p = points.shape
    if p < 2 or n < _ROWS_PER_DIRECTION * p:
        return 0.0
    centred = points - points.mean(axis=0)
    variances, axes = np.linalg.eigh(centred.T @ centred / n)
    used = variances > 1e-8 * variances[-1]
    sphered = centred @ (axes[:, used] / np.sqrt(variances[used]))

    def flattest(directions: np.ndarray, count: int) -> np.ndarray:
        return directions[:, np.argsort(-np.abs(sphered @ directions).mean(axis=0))[:count]]

    fourth = np.linalg.eigh((sphered.T * (sphered**2).sum(axis=1)) @ sphered)[1]
    directions = flattest(np.hstack([np.eye(len(fourth)), fourth]), _STARTS)
    for _ in range(_LLOYD_STEPS):
        squashed = np.tanh(sphered @ directions)
        directions = sphered.T @ squashed - directions * (1 - squashed**2).sum(axis=0)
        directions /= np.linalg.norm(directions, axis=0) + np.finfo(float).tiny
    return max(deepest_valley(sphered @ direction).z for direction in flattest(directions, 2).T)


def isolation(points: np.ndarray) -> float:
    """How far two dense regions of any shape stay apart, as a log ratio of distances.

    Rows are linked by mutual reachability. A region is born when it has enough rows, and dies when it joins
    an older one; this is the largest log(distance at death / distance at birth).
    """
    space, n = Space(points), len(points)
    neighbour = min(_CORE_NEIGHBOUR, n - 1)
    cores = np.partition(space.matrix, neighbour, axis=1)[:, neighbour].copy()
    tree = spanning_tree(space, np.arange(n), cores=cores)
    enough, blur = max(10, n // 60), np.median(cores) / 2 or tree.edges.max()
    order = np.argsort(tree.edges)
    roots, sizes, births, longest = list(range(n)), [1] * n, [np.inf] * n, 1.0
    edges = order.tolist(), tree.parents[order].tolist(), (tree.edges[order] + blur).tolist()
    for a, b, length in zip(*edges, strict=True):
        a, b = root_of(roots, a), root_of(roots, b)
        if a != b:
            a, b = (a, b) if sizes[a] >= sizes[b] else (b, a)
            longest = max(longest, length / max(births[a], births[b]))
            roots[b], sizes[a] = a, sizes[a] + sizes[b]
            births[a] = min(births[a], births[b], length if sizes[a] >= enough else np.inf)
    return float(np.log(longest))
