"""Whether the rows thin out at the borders of given clusters, or chance could have drawn those."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from clusterreport.geometry.cached import cached
from clusterreport.geometry.components import leading_scores
from clusterreport.geometry.graph import are_mutual
from clusterreport.geometry.space import Space
from clusterreport.geometry.valleys import NO_VALLEY, Valley
from clusterreport.methods.divisive import plane_between, principal_plane, scatter
from clusterreport.tendency.continuum import even_curve

_NEIGHBOURS, _NEAREST = 15, 5
_DENSE = 0.75  # the share of a cluster's rows that are not its fringe
_NARROW = 0.05  # of two clusters' links to near rows; a cut through a curve severs fewer
_FEWEST_NODES = 13  # a coarser curve also winds through two small clouds
_MOST_AXES, _ROWS_PER_AXIS = 60, 4
# Where the two clusters' medians are 0 and 1: the middles of the windows, and their widths.
_PLACES, _WIDTHS = np.linspace(-0.2, 1.2, 57), np.array([[0.15], [0.25], [0.4], [0.6]])
_ON_OWN_SIDE = 0.85  # of each cluster's rows, or the valley is not their border
_HIGHEST_FLOOR = 0.6
_REAL_Z = 2.9  # k-means cuts through one cloud reach this about once in thirty
_CLEAR_SPLIT = Valley(z=3.5, floor=0.25)
_FEWEST_IN_A_PART = 10


@dataclass(frozen=True, eq=False)
class Borders:
    """Judges any clustering of one sample."""

    points: np.ndarray  # of the sampled `rows`, without steps
    rows: np.ndarray  # one for each case
    seed: int

    def by_chance(self, codes: np.ndarray) -> list[tuple[int, int]]:
        """The pairs of clusters that touch, and between which the rows thin out no more than by chance.

        Noise must have been attached, or leaving it out would make valleys.
        """
        codes, (edges, reach, is_nearest) = codes[self.rows], self._graph
        ends, limits = np.sort(codes[edges], axis=0), np.zeros(codes.max() + 1)
        for code in np.unique(codes):
            limits[code] = np.quantile(reach[codes == code], _DENSE)
        crosses = ends[0] < ends[1]
        # No straight line divides rings, but no two near rows of their dense parts join them.
        is_bridge = (is_nearest & (reach[edges].max(axis=0) <= limits[ends].max(axis=0)))[crosses]
        pairs, pair_of = np.unique(ends[:, crosses], axis=1, return_inverse=True)
        links, bridges = np.bincount(pair_of.ravel()), np.bincount(pair_of.ravel(), is_bridge)
        found = []
        for (a, b), linked, bridged in zip(pairs.T.tolist(), links, bridges, strict=True):
            inside = np.isin(codes, (a, b))
            points = self.points[inside]
            lacks_valley = bridged and _valley(points, codes[inside] == b).z < _REAL_Z
            is_narrow = linked <= _NARROW * _NEIGHBOURS * len(points)
            at_border = np.isin(np.flatnonzero(inside), edges[:, (ends[0] == a) & (ends[1] == b)])
            if lacks_valley or (is_narrow and self._is_one_curve(points, at_border, may_fork=bridged > 0)):
                found.append((a, b))
        return found

    def with_split_inside(self, codes: np.ndarray, rivals: Iterable[np.ndarray]) -> list[int]:
        """The clusters that have a deep valley between two halves, or around a cluster of a rival."""
        codes, others, found = codes[self.rows], [each[self.rows] for each in rivals], []
        for code in np.unique(codes[codes >= 0]).tolist():
            points = self.points[codes == code]
            if len(points) < 2 * _FEWEST_IN_A_PART or not scatter(points) > 0:
                continue
            cuts = [_halves(points), *(_largest(each[codes == code]) for each in others)]
            valleys = (
                _valley(points, cut, _CLEAR_SPLIT.floor)
                for cut in np.unique(cuts, axis=0)
                if min(cut.sum(), (~cut).sum()) >= _FEWEST_IN_A_PART
            )
            if any(each.z >= _CLEAR_SPLIT.z for each in valleys) and not self._is_one_curve(points):
                found.append(code)
        return found

    def _is_one_curve(
        self, points: np.ndarray, at: np.ndarray | None = None, *, may_fork: bool = True
    ) -> bool:
        curve = even_curve(points, self.seed, at)
        if curve is None or len(curve.tree.nodes) < _FEWEST_NODES:
            return False
        return may_fork or not curve.tree.branches.any()

    @cached
    def _graph(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Both ends of each link to a near row, each row's longest link, and which are short and mutual."""
        near, distances = Space(self.points).neighbours(_NEIGHBOURS)
        starts, ranks = np.indices(near.shape).reshape(2, -1)
        return (
            np.array([starts, near.ravel()]),
            distances[:, -1],
            (ranks < _NEAREST) & are_mutual(near).ravel(),
        )


def _halves(points: np.ndarray) -> np.ndarray:
    normal, offset = principal_plane(points)
    beyond = points @ normal > offset
    normal, offset = plane_between(points[~beyond].mean(axis=0), points[beyond].mean(axis=0))
    return points @ normal > offset


def _largest(codes: np.ndarray) -> np.ndarray:
    return codes == np.bincount(codes).argmax()


def _valley(points: np.ndarray, is_second: np.ndarray, highest_floor: float = _HIGHEST_FLOOR) -> Valley:
    """The surest one between two sets of rows, on the line that best tells them apart."""
    along = _held_out_discriminant(points, is_second)
    low, high = np.median(along[~is_second]), np.median(along[is_second])
    if high <= low:
        return NO_VALLEY
    along = (along - low) / (high - low)
    ordered = np.sort(along)
    counts = ordered.searchsorted(_PLACES + _WIDTHS / 2) - ordered.searchsorted(_PLACES - _WIDTHS / 2)
    before, after = np.maximum.accumulate(counts, 1), np.maximum.accumulate(counts[:, ::-1], 1)[:, ::-1]
    peaks = np.minimum(before, after)
    first, second = (
        np.quantile(along[~is_second], _ON_OWN_SIDE),
        np.quantile(along[is_second], 1 - _ON_OWN_SIDE),
    )
    is_valley = (first <= _PLACES) & (second >= _PLACES) & (counts <= highest_floor * peaks)
    z = np.where(is_valley, (peaks - counts) / np.sqrt(np.maximum(1, peaks + counts)), 0).ravel()
    best = z.argmax()
    return Valley(float(z[best]), float(counts.flat[best] / peaks.flat[best])) if z[best] else NO_VALLEY


def _held_out_discriminant(points: np.ndarray, is_second: np.ndarray) -> np.ndarray:
    """Each row's score on the other rows' discriminant. With its own, many columns part any two sets."""
    n = len(points)
    scores = leading_scores(points, min(_MOST_AXES, max(2, n // _ROWS_PER_AXIS)))
    basis, target = scores / np.linalg.norm(scores, axis=0), is_second - is_second.mean()
    leverage = np.minimum(np.square(basis).sum(axis=1) + 1 / n, 0.99)
    return (basis @ (target @ basis) - leverage * target) / (1 - leverage)
