"""Rows that are near-copies of each other, as when an entity was measured several times but is not named."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from clusterreport.geometry.space import Space
from clusterreport.geometry.steps import discrete_columns
from clusterreport.tendency.null_model import Copula
from clusterreport.tendency.result import TestResult

_FEWEST_CLUMPS, _MOST_COPIES = 25, 50  # fewer or larger clumps are groups
_GROUP_OR_COPIES, _GROUP = 18, 20  # the rows from which a clump may be a small group, and is one
_PROBES = 200
_LEAST_JUMP = 1.5  # from the distance to a row's last copy to that to the next row
_RARE_JUMP = 30  # such a jump comes by chance once in this many rows of a plane
_WIDEST = 0.25  # a clump's diameter, for each unit of the usual distance between rows
_IN_LINE = 0.85  # a cosine
_LEAST_SHARE = 0.17  # of the rows, beyond those that seem to have copies by chance


class Clumps(NamedTuple):
    """The tight little clumps that a sample is made of."""

    kept: np.ndarray  # the position of one row from each
    rows: int  # of the sample
    copies: float  # that a row has in the sample, on average and at the least
    is_planar: bool

    def as_groups(self, table_rows: int) -> TestResult | None:
        """Whether the clumps, at the size that they have in the whole table, are too large to be copies."""
        share, seen = self.rows / table_rows, self.rows / len(self.kept)
        # A sample misses some clumps altogether, so those that it has look larger than their share.
        size = brentq(lambda size: share * size / (1 - (1 - share) ** size) - seen, 0.5, 2 * seen / share)
        name, z, count = "Many tight clumps", size**0.5, float(f"{table_rows / size:.2g}")
        # Clumps that touch also look larger, so the rows' own copies must bear the size out.
        is_large = round(size, 6) >= _GROUP and self.copies / share >= _GROUP / 2
        if is_large and not self.is_planar:  # in a plane, the pieces of a thin curve look like clumps too
            return TestResult(name, z, "clear", f"The rows fall into about {count:,.0f} tight groups.")
        if round(size, 6) >= _GROUP_OR_COPIES or self.is_planar:
            finding = f"About {count:,.0f} tight clumps of rows may be either small groups or repeated cases."
            return TestResult(name, z, "weak", finding)
        return None


def find_clumps(points: np.ndarray, rng: np.random.Generator) -> Clumps | None:
    """None unless the rows are made of many."""
    points = points[:, np.ptp(points, axis=0) > 0]
    n, p = points.shape
    if n < 2 * _FEWEST_CLUMPS or p < 2:
        return None
    probes = rng.permutation(n)[:_PROBES]
    diameters, sizes = _clumps(points, probes)
    needed = _LEAST_SHARE * len(probes)
    if len(sizes) < needed or discrete_columns(points).all() or n * np.mean(1 / sizes) < _FEWEST_CLUMPS:
        return None
    drawn = np.take_along_axis(points, Copula.fit(points, rng).draw(rng), axis=0)
    by_chance = _clumps(drawn, probes)[1]
    # In a plane, pairs and triples of near rows are common. Larger clumps tell more, and count twice.
    if len(sizes) + (sizes > 3).sum() - len(by_chance) - (by_chance > 3).sum() < needed:
        return None
    space, reach = Space(points), 1.3 * np.quantile(diameters, 0.9)
    kept = np.ones(n, dtype=bool)
    for row in rng.permutation(n):
        if kept[row]:
            kept &= space.to(points[[row]])[0] > reach
            kept[row] = True
    # Thinning merges clumps that touch, so fewer may be left. But few clumps of many rows are groups.
    fewest = _FEWEST_CLUMPS if n >= _GROUP_OR_COPIES * kept.sum() else _FEWEST_CLUMPS / 2
    copies = ((sizes - 1).sum() - (by_chance - 1).sum()) / len(probes)
    return Clumps(np.flatnonzero(kept), n, copies, p == 2) if fewest <= kept.sum() < n else None


def _clumps(points: np.ndarray, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The diameter and rows of the clump of each probe whose nearest rows are far nearer than the next."""
    most = min(_MOST_COPIES, 2 * len(points) // _FEWEST_CLUMPS)
    distances = Space(points).to(points[probes])
    rows = np.argsort(distances, axis=1, kind="stable")[:, : most + 1]
    nearest = np.take_along_axis(distances, rows, axis=1)
    offsets = points[rows] - points[probes, None]
    inner, outer = nearest[:, 1:-1], nearest[:, 2:]
    jumps = np.maximum(_LEAST_JUMP, _RARE_JUMP ** (0.5 / np.arange(1, most)))
    if points.shape[1] > 2:
        jumps = np.minimum(jumps, 3)
    is_edge = (outer > jumps * inner) & (inner <= _WIDEST * distances.mean())
    # Along a thin curve such jumps are common, but there the next row lies in line with the last.
    is_edge &= np.abs((offsets[:, 1:-1] * offsets[:, 2:]).sum(axis=2)) <= _IN_LINE * inner * outer
    sharpest = np.where(is_edge, inner / np.where(is_edge, outer, 1), np.inf).argmin(axis=1)
    found = np.flatnonzero(is_edge.any(axis=1))
    return inner[found, sharpest[found]], sharpest[found] + 2
