"""Is the clustering convenient to use?"""

import numpy as np

from clusterreport.indexes.clusterings import Clusterings, Partial
from clusterreport.values.labeling import NOISE


def entropy(c: Clusterings) -> Partial:
    """The entropy of the cluster sizes / ln k."""
    return Partial(-c.size_weighted(np.log(c.masses / c.n)) / np.log(c.k), c.one_cluster)


def parsimony(c: Clusterings) -> np.ndarray:
    """1 - k / max(10, the largest k compared)."""
    return 1 - c.k / max(10, c.largest_k)


def coverage(c: Clusterings) -> np.ndarray:
    """The share of rows that the clustering does not call noise."""
    return c.mean(c.given != NOISE)
