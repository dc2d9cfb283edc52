"""Are the clusters dense regions without gaps?"""

import numpy as np

from clusterreport.errors import Undefined
from clusterreport.geometry.space import TIE
from clusterreport.indexes.clusterings import Clusterings, Partial


def is_border(c: Clusterings) -> np.ndarray:
    """By row: whether a row of another cluster is among its nearest neighbours, ties included."""
    _, distances = c.space.neighbours(c.options.density_neighbours)
    return c.sweep.nearest_other <= distances[:, -1] * (1 + TIE)


def _densities(c: Clusterings) -> np.ndarray:
    if c.space.pairs.largest == 0:
        raise Undefined("all rows are equal")
    _, distances = c.space.neighbours(c.options.density_neighbours)
    densities = distances.shape[1] / (2 * distances.mean(axis=1))
    finite = np.isfinite(densities)
    return np.where(finite, densities, 2 * densities[finite].max() if finite.any() else 1.0)


def density(c: Clusterings) -> Partial:
    """1 - min(1, (1 - q) r1 + q r2), where r2 is mean border density / mean interior density, r1 the mean
    of that ratio over clusters, weighted by interior rows, and q = 0.5 - abs(share of border rows - 0.5).
    """
    densities, border = _densities(c), is_border(c)
    totals = [c.cluster_sums(part) for part in (border, ~border, border * densities, ~border * densities)]
    borders, interiors, border_density, interior_density = totals
    ratios = np.where(borders * interiors > 0, (border_density / borders) / (interior_density / interiors), 0)
    weighted_ratios = c.over_clusters(np.add, interiors * ratios)

    borders, interiors, border_density, interior_density = (c.over_clusters(np.add, t) for t in totals)
    overall = (border_density / borders) / (interior_density / interiors)
    q = 0.5 - np.abs(borders / c.n - 0.5)
    values = 1 - np.minimum(1, (1 - q) * weighted_ratios / interiors + q * overall)
    return Partial(np.select([borders == 0, interiors == 0], [1.0, 0.0], values), c.one_cluster)


def gap(c: Clusterings) -> np.ndarray:
    """1 - (mean over clusters of the longest edge of the minimum spanning tree) / dmax."""
    return 1 - c.standardised(c.over_clusters(np.add, c.gaps) / c.k)


def widest_gap(c: Clusterings) -> np.ndarray:
    """1 - (the longest edge of any cluster's minimum spanning tree) / dmax."""
    return 1 - c.standardised(c.over_clusters(np.maximum, c.gaps))
