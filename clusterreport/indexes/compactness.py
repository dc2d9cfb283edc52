"""Are the rows of a cluster close to each other?"""

import numpy as np

from clusterreport.errors import Undefined
from clusterreport.indexes.clusterings import Clusterings, Partial


def _within_pairs(c: Clusterings) -> tuple[np.ndarray, np.ndarray]:
    """The number of ordered within-cluster pairs, and their mean dissimilarity."""
    count = c.over_clusters(np.add, c.masses**2 - c.cluster_sums(np.broadcast_to(c.weights, c.ids.shape)))
    return count, c.total(c.sweep.own_sum) / count


def within_distance(c: Clusterings) -> Partial:
    """1 - (mean over all within-cluster pairs) / dmax."""
    return Partial(1 - c.standardised(_within_pairs(c)[1]), c.only_singletons)


def diameter(c: Clusterings) -> np.ndarray:
    """1 - (largest within-cluster dissimilarity) / dmax."""
    return 1 - c.standardised(c.diameters)


def centroid_fit(c: Clusterings) -> np.ndarray:
    """1 - SSE / TSS."""
    return 1 - c.total(c.squared_residuals) / c.total_squares


def medoid_fit(c: Clusterings) -> np.ndarray:
    """1 - (mean dissimilarity to the cluster's best medoid) / dmax."""
    costs = np.minimum.reduceat(c.grouped(c.sweep.own_sum), c.starts)
    return 1 - c.standardised(c.over_clusters(np.add, costs) / c.n)


def gamma(c: Clusterings) -> Partial:
    """The Pearson correlation, over pairs, of dissimilarity with "in different clusters"; floored at 0."""
    pairs = c.space.pairs
    if pairs.variance <= 1e-14 * pairs.mean**2:
        raise Undefined("all dissimilarities are equal")
    within, within_mean = _within_pairs(c)
    odds = within / (pairs.mass - within)
    correlation = (pairs.mean - within_mean) * np.sqrt(odds / pairs.variance)
    return Partial(np.maximum(0, correlation), c.one_cluster | c.only_singletons)
