"""Three measures of how much a cloud of rows falls apart."""

from typing import NamedTuple

import numpy as np

from clusterreport.geometry.space import Space
from clusterreport.geometry.spanning import spanning_tree
from clusterreport.methods.divisive import Plane, divide, plane_between, principal_plane, scatter

# A valley's window is at least a fair part of the spread, so that digit preference makes none.
_WIDTHS = (0.35, 0.5, 0.7, 1.0, 1.4)
_STEPS = 4  # per width
_DEEP = 0.4  # the most that a valley holds, as a share of the lower peak
_MOST_PARTS = 10
_LLOYD_STEPS = 8
_CORE_NEIGHBOUR = 5


class Valley(NamedTuple):
    z: float  # how many standard errors the count in the valley lies below the lower peak's
    floor: float  # the count in the valley as a share of the lower peak's
    at: float


NO_VALLEY = Valley(0.0, 1.0, 0.0)


def deepest_valley(values: np.ndarray, in_peaks: np.ndarray | None = None) -> Valley:
    """Compare windows of equal width. With one mode, none holds fewer values than a window on each side.

    Values that are not `in_peaks` can fill a valley, but make no peak.
    """
    least, spread = values.min(), values.std()
    best, window = NO_VALLEY, np.ones(_STEPS)
    for width in _WIDTHS if spread > 0 else ():
        steps = ((values - least) / (width * spread) * _STEPS).astype(int)
        lows = np.convolve(np.bincount(steps), window)[_STEPS:-_STEPS]
        counts = np.convolve(np.bincount(steps, in_peaks), window)
        before, after = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
        peaks = np.minimum(before[: -2 * _STEPS], after[2 * _STEPS :])
        z = np.where(lows <= _DEEP * peaks, (peaks - lows) / np.sqrt(np.maximum(1, peaks + lows)), 0)
        if len(z) and z.max() > best.z:
            step = z.argmax()
            at = least + ((step + 1) / _STEPS + 0.5) * width * spread
            best = Valley(float(z[step]), float(lows[step] / peaks[step]), float(at))
    return best


class Splitting(NamedTuple):
    valley: float  # the largest z of a valley across any split
    log_errors: np.ndarray  # the log of the share of variance left after 1, 2, ... splits


def split_repeatedly(points: np.ndarray) -> Splitting:
    """Search over k by bisecting k-means, and look for a valley across each split."""
    valleys, gains = [0.0], []

    def two_means(part: np.ndarray) -> Plane:
        normal, offset = principal_plane(part)
        for _ in range(_LLOYD_STEPS):
            beyond = part @ normal > offset
            if beyond.all() or not beyond.any():
                return normal, offset
            normal, offset = plane_between(~beyond @ part / (~beyond).sum(), beyond @ part / beyond.sum())
        valleys.append(deepest_valley(part @ normal).z)
        gains.append(normal @ normal * beyond.sum() * (~beyond).mean())
        return normal, offset

    divide(points, _MOST_PARTS, two_means)
    explained = np.cumsum(np.pad(gains, (0, _MOST_PARTS))[: _MOST_PARTS - 1]) / scatter(points)
    return Splitting(max(valleys), np.log(np.maximum(1 - explained, 1e-6)))


def isolation(points: np.ndarray) -> float:
    """How far two dense regions of any shape stay apart, as a log ratio of distances.

    Rows are linked by mutual reachability. A region is born when it has enough rows, and dies when it joins
    an older one; this is the largest log(distance at death / distance at birth).
    """
    space, n = Space(points), len(points)
    cores = np.partition(space.matrix, min(_CORE_NEIGHBOUR, n - 1), axis=1)[
        :, min(_CORE_NEIGHBOUR, n - 1)
    ].copy()
    tree = spanning_tree(space, np.arange(n), cores=cores)
    enough, blur = max(10, n // 60), np.median(cores) / 2 or tree.edges.max()
    order = np.argsort(tree.edges)
    roots, sizes, births, longest = list(range(n)), [1] * n, [np.inf] * n, 1.0
    for a, b, length in zip(
        order.tolist(), tree.parents[order].tolist(), (tree.edges[order] + blur).tolist(), strict=True
    ):
        while roots[a] != a:
            a = roots[a]
        while roots[b] != b:
            b = roots[b]
        if a != b:
            a, b = (a, b) if sizes[a] >= sizes[b] else (b, a)
            longest = max(longest, length / max(births[a], births[b]))
            roots[b], sizes[a] = a, sizes[a] + sizes[b]
            births[a] = min(births[a], births[b], length if sizes[a] >= enough else np.inf)
    return float(np.log(longest))
