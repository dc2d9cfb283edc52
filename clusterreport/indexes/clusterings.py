"""Many clusterings of the same rows, and the intermediate results that their indexes share."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from clusterreport.errors import Undefined
from clusterreport.geometry.cached import cached
from clusterreport.geometry.metrics import euclidean
from clusterreport.geometry.space import TIE, Space
from clusterreport.geometry.spanning import SpanningTree, spanning_tree
from clusterreport.geometry.sparse import squared_distances
from clusterreport.geometry.sweep import Sweep, sweep
from clusterreport.geometry.threads import checkpoint, chunks, thread_map
from clusterreport.indexes.partition_batch import PartitionBatch, distinct
from clusterreport.options import Options
from clusterreport.progress import begin_pass
from clusterreport.values.labeling import NOISE

Result = TypeVar("Result")
_MOST_CENTROIDS = 10_000
_CACHED_CELLS = 100_000
_ROWS_WORTH_A_THREAD, _CELLS_WORTH_A_THREAD = 1000, 100_000


class Partial(NamedTuple):
    """An index's values, and for which clusterings it is undefined, by reason."""

    values: np.ndarray
    undefined: dict[str, np.ndarray]


class Clusterings(PartitionBatch):
    """`given` has one row of codes per clustering, with -1 for noise, and at least one cluster in each.

    Arrays "by row" have the shape of `given`. Sums and means over rows allow for the space's weights.
    """

    def __init__(
        self, space: Space, given: np.ndarray, options: Options | None = None, needs_minima: bool = True
    ):
        super().__init__(np.array([compact(attach_noise(space, codes)) for codes in given]))
        self.space, self.given, self.options = space, given, options or Options()
        self.weights, self.needs_minima = space.weights, needs_minima
        self.largest_k = self.k.max()  # among all clusterings compared, of which these may be only some
        self.masses = self.cluster_sums(np.ones(self.ids.shape))
        self.one_cluster = {"there is only one cluster": self.k == 1}
        self.only_singletons = {"every row is a cluster of its own": self.k == self.n}

    def cluster_sums(self, by_row: np.ndarray) -> np.ndarray:
        return np.bincount(self.ids.ravel(), (by_row * self.weights).ravel())

    def mean(self, by_row: np.ndarray) -> np.ndarray:
        return self.total(by_row) / self.n

    def total(self, by_row: np.ndarray) -> np.ndarray:
        return (by_row * self.weights).sum(axis=1)

    def size_weighted(self, by_cluster: np.ndarray) -> np.ndarray:
        return self.over_clusters(np.add, self.masses * by_cluster) / self.n

    def grouped(self, by_row: np.ndarray) -> np.ndarray:
        """A flat array in which each cluster's values begin at `starts`."""
        return np.take_along_axis(by_row, self.order, axis=1).ravel()

    def sort_within(self, grouped: np.ndarray) -> np.ndarray:
        ordered = grouped.copy()
        for start, size in zip(self.starts.tolist(), self.sizes.tolist(), strict=True):
            ordered[start : start + size].sort()
        return ordered

    def spread(self, by_cluster: np.ndarray) -> np.ndarray:
        """Each cluster's value for each of its places in a grouped array."""
        return np.repeat(by_cluster, self.sizes)

    def map_clusters(
        self, task: Callable[[np.ndarray], Result], members: list[np.ndarray] | None = None, passes: int = 1
    ) -> list[Result]:
        """`task(members)` for every cluster; once only for one that several clusterings share.

        `passes` says how often a task goes over its pairs of rows, for the display of progress.
        """
        clusters, positions = distinct(members or self.members)
        begin_pass("searching the clusters", passes * sum(len(rows) ** 2 for rows in clusters))
        is_large = self.n >= _ROWS_WORTH_A_THREAD or self.space.features.size >= _CELLS_WORTH_A_THREAD
        results = thread_map(task, clusters) if is_large else [task(rows) for rows in clusters]
        return [results[position] for position in positions]

    def standardised(self, dissimilarities: np.ndarray) -> np.ndarray:
        """As a share of the largest, mean or median dissimilarity, capped at 1."""
        kind, space = self.options.standardiser, self.space
        if space.pairs.largest == 0:
            raise Undefined("all rows are equal")
        unit = space.median if kind == "median" else {"mean": space.pairs.mean}.get(kind, space.pairs.largest)
        if unit == 0:
            raise Undefined("the median dissimilarity is 0")
        return np.minimum(1.0, dissimilarities / unit)

    @cached
    def sweep(self) -> Sweep:
        return sweep(self.space, self.ids, self.first_ids, self.masses, minima=self.needs_minima)

    @cached
    def trees(self) -> list[SpanningTree]:
        neighbour = self.options.shape_neighbour
        return self.map_clusters(lambda members: spanning_tree(self.space, members, neighbour=neighbour))

    @property
    def has_trees(self) -> bool:
        return "trees" in vars(self)

    @cached
    def diameters(self) -> np.ndarray:
        """The largest within-cluster dissimilarity of each clustering."""
        return self.over_clusters(np.maximum, np.array([tree.diameter for tree in self.trees]))

    @cached
    def gaps(self) -> np.ndarray:
        """The longest spanning-tree edge of each cluster."""
        return np.maximum.reduceat(np.concatenate([tree.edges for tree in self.trees]), self.starts)

    @cached
    def _scatters(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return self.map_clusters(lambda members: _scatter(self.space, members), passes=0)

    @cached
    def centroids(self) -> np.ndarray:
        return np.array([centroid for centroid, _ in self._scatters])

    @cached
    def squared_residuals(self) -> np.ndarray:
        """By row: the squared distance to its centroid."""
        grouped = np.concatenate([squares for _, squares in self._scatters]).reshape(self.order.shape)
        by_row = np.empty_like(grouped)
        np.put_along_axis(by_row, self.order, grouped, axis=1)
        return by_row

    @cached
    def total_squares(self) -> float:
        total = float(np.square(self.space.deviations).sum())
        if total == 0:
            raise Undefined("all rows are equal")
        return total

    @cached
    def centroid_distances(self) -> list[np.ndarray]:
        """One matrix per clustering, with an infinite diagonal."""
        if self.k.max() > _MOST_CENTROIDS:
            raise Undefined(f"there are more than {_MOST_CENTROIDS:,} clusters")
        rounding = 1e-14 * abs(self.space.shifted[0]).max()
        matrices = [euclidean(centroids, centroids) for centroids in self.by_partition(self.centroids)]
        for matrix in matrices:
            matrix[matrix <= rounding] = 0
            np.fill_diagonal(matrix, np.inf)
        return matrices

    @cached
    def in_shape_space(self) -> "Clusterings":
        space = self.space.shape_space
        return self if space is self.space else Clusterings(space, self.labels, self.options)


def _scatter(space: Space, members: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A cluster's mean, and each member's squared distance to it.

    The mean is taken from a member, so that the mean of equal rows is exactly that row.
    """
    shares = space.weights[members] / space.weights[members].sum()
    if space.sparse is not None:
        mean = shares @ (rows := space.sparse[members])
        return mean, squared_distances(rows, mean)
    points = space.narrowed
    mean, squares = points[members[0]].copy(), np.zeros(len(members))
    for columns in chunks(len(mean), max(64, _CACHED_CELLS // len(members))):
        own = points[members, columns]
        own -= mean[columns]
        shift = shares @ own
        own -= shift
        mean[columns] += shift
        squares += np.einsum("ij,ij->i", own, own)
    return mean, squares


def compact(codes: np.ndarray) -> np.ndarray:
    """Codes without noise, renumbered 0, 1, ... in their order."""
    return (np.cumsum(np.bincount(codes) > 0) - 1)[codes]


def attach_noise(space: Space, codes: np.ndarray) -> np.ndarray:
    """Each noise row joins the cluster of its nearest clustered row; on a tie, the nearer on average."""
    noise = np.flatnonzero(codes == NOISE)
    if not len(noise):
        return codes
    clustered = np.argsort(codes, kind="stable")[len(noise) :]
    clusters, starts, sizes = np.unique(codes[clustered], return_index=True, return_counts=True)
    attached = codes.copy()
    begin_pass("attaching noise", len(noise))
    for part in space.row_chunks(len(noise)):
        distances = space.between(noise[part]).take(clustered, axis=1)
        least = np.minimum.reduceat(distances, starts, axis=1)
        means = np.add.reduceat(distances, starts, axis=1) / sizes
        tied = least <= least.min(axis=1, keepdims=True) * (1 + TIE)
        attached[noise[part]] = clusters[np.where(tied, means, np.inf).argmin(axis=1)]
        checkpoint(len(distances))
    return attached
