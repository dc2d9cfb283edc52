"""Many partitions of the same rows, laid out so that one array holds a value for each of their clusters."""

from collections.abc import Iterable

import numpy as np

from clusterreport.geometry.cached import cached


class PartitionBatch:
    """`labels` has a row of codes 0, 1, ... for each partition, without noise.

    Clusters are numbered consecutively through all partitions, and arrays "by cluster" follow these `ids`.
    """

    def __init__(self, labels: np.ndarray):
        self.labels, self.n = labels, labels.shape[1]
        self.k = labels.max(axis=1).astype(int) + 1
        self.first_ids = np.cumsum(self.k) - self.k
        self.ids = labels + self.first_ids[:, None]
        self.owners = np.arange(len(labels)).repeat(self.k)  # the partition of each cluster
        self.sizes = np.bincount(self.ids.ravel())
        self.starts = np.cumsum(self.sizes) - self.sizes

    def over_clusters(self, reduce: np.ufunc, by_cluster: np.ndarray) -> np.ndarray:
        """One value per partition."""
        return reduce.reduceat(by_cluster, self.first_ids)

    def by_partition(self, by_cluster: np.ndarray) -> list[np.ndarray]:
        return np.split(by_cluster, self.first_ids[1:])

    @cached
    def order(self) -> np.ndarray:
        """Each partition's rows, cluster after cluster."""
        return np.argsort(self.labels.astype(np.min_scalar_type(self.k.max())), axis=1, kind="stable")

    @cached
    def members(self) -> list[np.ndarray]:
        return np.split(self.order.ravel(), self.starts[1:])


def distinct(arrays: Iterable[np.ndarray]) -> tuple[list[np.ndarray], np.ndarray]:
    """Each different array once, in the order of first appearance, and the position of each among those."""
    seen: dict[bytes, tuple[int, np.ndarray]] = {}
    positions = [seen.setdefault(each.tobytes(), (len(seen), each))[0] for each in arrays]
    return [each for _, each in seen.values()], np.array(positions)
