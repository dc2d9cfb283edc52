"""Rows that are near-copies of each other, as when an entity was measured several times but is not named."""

import numpy as np

from clusterreport.geometry.space import Space
from clusterreport.geometry.valleys import CONTINUOUS_VALUES
from clusterreport.tendency.null_model import Copula

_FEWEST_CLUMPS, _MOST_COPIES = 25, 50  # fewer or larger clumps are groups
GROUP_OR_COPIES = 18  # clumps of this many rows may as well be small groups
_PROBES = 200
_LEAST_JUMP = 1.5  # from the distance to a row's last copy to that to the next row
_RARE_JUMP = 30  # such a jump comes by chance once in this many rows of a plane
_WIDEST = 0.25  # a clump's diameter, for each unit of the usual distance between rows
_IN_LINE = 0.85  # a cosine
_LEAST_SHARE = 0.17  # of the rows, beyond those that seem to have copies by chance


def without_near_copies(points: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The positions of one row from each tight little clump if the table is made of many, and else of all."""
    everything = np.arange(len(points))
    points = points[:, np.ptp(points, axis=0) > 0]
    if len(points) < 2 * _FEWEST_CLUMPS or points.shape[1] < 2:
        return everything
    probes = rng.permutation(len(points))[:_PROBES]
    diameters, sizes = _clumps(points, probes)
    needed = _LEAST_SHARE * len(probes)
    if len(diameters) < needed or all(len(np.unique(each)) < CONTINUOUS_VALUES for each in points.T):
        return everything
    if len(points) * np.mean(1 / sizes) < _FEWEST_CLUMPS:
        return everything
    drawn = np.take_along_axis(points, Copula.fit(points, rng).draw(rng), axis=0)
    by_chance = _clumps(drawn, probes)[1]
    # In a plane, pairs and triples of near rows are common. Larger clumps tell more, and count twice.
    if len(sizes) + (sizes > 3).sum() - len(by_chance) - (by_chance > 3).sum() < needed:
        return everything
    space, reach = Space(points), 1.3 * np.quantile(diameters, 0.9)
    kept = np.ones(len(points), dtype=bool)
    for row in rng.permutation(len(points)):
        if kept[row]:
            kept &= space.to(points[[row]])[0] > reach
            kept[row] = True
    # Thinning merges clumps that touch, so fewer may be left. But few clumps of many rows are groups.
    fewest = _FEWEST_CLUMPS if len(points) >= GROUP_OR_COPIES * kept.sum() else _FEWEST_CLUMPS / 2
    return np.flatnonzero(kept) if kept.sum() >= fewest else everything


def _clumps(points: np.ndarray, probes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The diameter and rows of the clump of each probe whose nearest rows are far nearer than the next."""
    most = min(_MOST_COPIES, 2 * len(points) // _FEWEST_CLUMPS)
    distances = Space(points).to(points[probes])
    rows = np.argpartition(distances, most, axis=1)[:, : most + 1]
    rows = np.take_along_axis(rows, np.take_along_axis(distances, rows, axis=1).argsort(axis=1), axis=1)
    nearest, offsets = np.take_along_axis(distances, rows, axis=1), points[rows] - points[probes, None]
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
