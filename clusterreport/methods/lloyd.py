"""k-means for many k at once, on which several methods build."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from clusterreport.geometry.kernels import euclidean_table, plain
from clusterreport.geometry.random import generator, random_rows
from clusterreport.geometry.sparse import Points, cluster_sums
from clusterreport.geometry.threads import chunks
from clusterreport.methods.kernels import lloyd

_STEPS = 100
_STEPS_IN_CHUNKS = 20
_CHUNK_CELLS = 200_000
_SUBSAMPLE_ROWS, _FINAL = 400, 2
_TRIALS = 4  # of which each seed is the best


@dataclass(frozen=True, order=True)
class KMeansResult:
    """Results sort by their squared error."""

    error: float
    centres: np.ndarray = field(compare=False)
    labels: np.ndarray = field(compare=False)


class Lloyd:
    """Lloyd's algorithm on these rows."""

    def __init__(self, points: np.ndarray, weights: np.ndarray | None = None):
        self.points, self.columns = plain(points), plain(points.T)
        self.weights = np.ones(len(points)) if weights is None else plain(weights / weights.mean())

    def run(self, start: np.ndarray, steps: int = _STEPS) -> KMeansResult:
        centres, (k, p), n = np.array(start, order="C"), start.shape, len(self.points)
        labels = np.full((2, n), -1)
        work = np.empty((k + 1, n)), labels, np.zeros((k, p + 2))
        error = lloyd(self.points, self.columns, self.weights, centres, *work, steps)
        return KMeansResult(error, centres, labels[0])

    def run_from_labels(self, labels: np.ndarray) -> KMeansResult:
        return self.run(cluster_means(self.points, labels))

    def best(self, ks: Sequence[int], seed: int, starts: int) -> list[KMeansResult]:
        """For each k, the best of several starts. On many rows, a trial on some decides which go on."""
        if not ks:
            return []
        seeds = [self._seeds(max(ks), generator(seed, start)) for start in range(starts)]
        if starts <= _FINAL or len(self.points) < 2 * _SUBSAMPLE_ROWS:
            return [min(self.run(each[:k]) for each in seeds) for k in ks]
        rows = random_rows(len(self.points), max(_SUBSAMPLE_ROWS, len(self.points) // 6), seed)
        subsample = Lloyd(self.points[rows], self.weights[rows])
        leaders = (sorted(subsample.run(each[:k]) for each in seeds)[:_FINAL] for k in ks)
        return [min(self.run(each.centres) for each in runs) for runs in leaders]

    def _seeds(self, k: int, rng: np.random.Generator) -> np.ndarray:
        """Greedy k-means++. The first j of them are its seeds for j clusters."""
        rows: list[int] = []
        least, odds = np.full(len(self.points), np.inf), self.weights
        distances = np.empty((_TRIALS, len(least)))
        for draws in rng.uniform(size=(k, _TRIALS)):
            shares = odds.cumsum()
            trials = shares.searchsorted(draws * shares[-1])
            euclidean_table(self.points[trials], self.columns, distances)
            left = np.minimum(least, np.square(distances))
            best = (left @ self.weights).argmin() if rows else 0
            rows.append(trials[best])
            least = left[best]
            odds = least * self.weights
        return self.points[rows]


def run_by_products(
    points: Points, weights: np.ndarray | None, centres: np.ndarray, still_moving: float = 0
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and labels for rows that are sparse, or too many to copy.

    The share `still_moving` of the rows may change sides in the last step.
    """
    (n, p), k = points.shape, len(centres)
    labels, weights = np.full(n, -1, dtype=np.int16), np.ones(n) if weights is None else weights
    parts = chunks(n, _CHUNK_CELLS // p if isinstance(points, np.ndarray) else n)
    for steps_left in range(_STEPS_IN_CHUNKS if still_moving else _STEPS, -1, -1):
        previous, sums = labels.copy(), np.zeros_like(centres)
        normals = (centres - centres[0]).T.copy()  # which keeps their digits far from the origin
        offsets = np.einsum("ji,ij->i", normals, centres + centres[0]) / 2
        for part in parts:
            rows = points[part] if len(parts) > 1 else points
            labels[part] = (rows @ normals - offsets).argmax(axis=1)
            sums += cluster_sums(rows, labels[part], weights[part], k)
        if not steps_left or np.count_nonzero(labels != previous) <= still_moving * n:
            break
        masses = np.bincount(labels, weights, k)[:, None]
        centres = np.divide(sums, masses, out=centres.copy(), where=masses > 0)
    return centres, labels


def cluster_means(points: Points, labels: np.ndarray) -> np.ndarray:
    """One row for each code that occurs."""
    members = labels == np.unique(labels)[:, None]
    return members @ points / members.sum(axis=1, keepdims=True)
