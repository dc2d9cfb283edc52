"""Are the clusters far from each other?"""

import numpy as np

from clusterreport.geometry.space import TIE
from clusterreport.indexes.clusterings import Clusterings, Partial


def separation(c: Clusterings) -> Partial:
    """The mean distance to another cluster, over the share of each cluster that is nearest to one; / dmax."""
    distances = c.sweep.nearest_other
    # No value lies strictly between the order statistics that a quantile interpolates, so the lower serves.
    ranks = np.floor(c.options.border_share * (c.sizes - 1) + TIE).astype(int)
    kept = distances <= c.sort_within(c.grouped(distances))[c.starts + ranks][c.ids] * (1 + TIE)
    return Partial(c.standardised(c.total(distances * kept) / c.total(kept)), c.one_cluster)


def min_separation(c: Clusterings) -> Partial:
    """The smallest between-cluster dissimilarity / dmax."""
    return Partial(c.standardised(c.sweep.nearest_other.min(axis=1)), c.one_cluster)


def centroid_separation(c: Clusterings) -> Partial:
    """The smallest distance between centroids / dmax."""
    return Partial(c.standardised(np.array([matrix.min() for matrix in c.centroid_distances])), c.one_cluster)
