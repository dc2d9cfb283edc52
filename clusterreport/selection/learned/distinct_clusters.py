"""Many clusterings of the same rows, as the distinct clusters that they are made of."""

import numpy as np
from scipy import sparse

from clusterreport.geometry.space import Space
from clusterreport.geometry.sparse import dense
from clusterreport.indexes.external import ari_of_pairs
from clusterreport.indexes.partition_batch import PartitionBatch, distinct


class DistinctClusters(PartitionBatch):
    """A set of rows is measured once, however many clusterings have it as a cluster."""

    def __init__(self, labels: np.ndarray):
        super().__init__(labels)
        members, self.distinct_ids = distinct(self.members)  # by cluster
        self.has_row = np.zeros((len(members), self.n), dtype=bool)
        for has_row, rows in zip(self.has_row, members, strict=True):
            has_row[rows] = True
        self.indicators, self._exact_indicators = self.has_row.astype(np.float32), self.has_row.astype(float)
        self.distinct_sizes = self._exact_indicators.sum(axis=1)
        self._means: dict[tuple[Space, int], np.ndarray] = {}
        self.shares = self.sizes / self.n
        self.overlaps = self.indicators @ self.indicators.T
        self.used_by = sparse.csr_array((np.ones(len(self.owners)), (self.owners, self.distinct_ids)))
        # For each two clusterings: the ordered pairs of rows that both put together, and their ARI.
        overlaps = self.overlaps.astype(float)
        self.together = self.used_by @ (self.used_by @ (overlaps * (overlaps - 1))).T
        own = self.together.diagonal()
        self.agreements = ari_of_pairs(self.together, own[:, None], own, self.n * (self.n - 1))

    def average(self, by_cluster: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return self.over_clusters(np.add, by_cluster * weights) / self.over_clusters(np.add, weights)

    def sums(self, by_row: np.ndarray) -> np.ndarray:
        """Each distinct cluster's sum of each column."""
        return self._exact_indicators @ by_row

    def means(self, space: Space, power: int = 1) -> np.ndarray:
        """Each distinct cluster's mean of each of the space's `shifted` columns, raised to this power."""
        if (space, power) not in self._means:
            members = self._exact_indicators if space.sparse is None else sparse.csr_array(self.has_row)
            sums = dense(members @ space.shifted[0] ** power)
            self._means[space, power] = sums / self.distinct_sizes[:, None]
        return self._means[space, power]
