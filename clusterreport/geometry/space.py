"""Rows with a dissimilarity, and everything about them that does not depend on labels."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from scipy.sparse import csr_array

from clusterreport.catalog.limits import MAX_MATRIX_ROWS
from clusterreport.errors import InputError, Undefined
from clusterreport.geometry.cached import cached
from clusterreport.geometry.components import leading_axes, sparse_axes
from clusterreport.geometry.kernels import plain, products_to_distances
from clusterreport.geometry.mds import classical_mds
from clusterreport.geometry.metrics import WIDE, Metric, Targets
from clusterreport.geometry.sparse import Points, squared_distances, squared_lengths, thinned
from clusterreport.geometry.steps import Steps, steps_of
from clusterreport.geometry.threads import checkpoint, chunks, thread_map
from clusterreport.progress import begin_pass

# Dissimilarities within this relative distance are tied.
TIE = 1e-9
# Up to this many rows, dissimilarities are stored; beyond, they are streamed in linear memory.
STORED_ROWS = 6000
_SQUARABLE = 1e140  # sums of squares of larger numbers overflow, and those of their inverses vanish
_CHUNK_CELLS, _FEWEST_ROWS = 500_000, 8
# Matrix products need tall chunks, but Ctrl-C is heard only between two.
_TALL, _MOST_CELLS, _MOST_PRODUCTS = 256, 10_000_000, 5_000_000_000
_LEADING_AXES = 40
_FIRST_COLUMNS = 200
_WORTH_TURNING, _MANY_COLUMNS = 3, 1000  # columns for each row, and in all
_USUAL_NEIGHBOURS = 15  # one search then serves every index and method

Rows = np.ndarray | slice
Result = TypeVar("Result")
ALL = slice(None)


class PairSummary(NamedTuple):
    """Over all ordered pairs of different rows."""

    mass: float  # their number, allowing for weights
    largest: float
    mean: float
    variance: float


def in_float_range(features: np.ndarray) -> np.ndarray:
    """Unscaled features, unless they are too large or too small for arithmetic."""
    low, high = np.fmin.reduce(features), np.fmax.reduce(features)
    largest = np.fmax.reduce(np.fmax(-low, high))
    size = largest if largest > _SQUARABLE else np.fmax.reduce(high - low)
    if size > _SQUARABLE or 0 < size < 1 / _SQUARABLE:
        raise InputError(
            f"The values are of the order of {size:.0e}, and their squares cannot be computed. "
            "Divide them all by that number."
        )
    return features


class Space:
    """`features` has one row per row. A precomputed one holds dissimilarities to every original row,
    and `rows` says which of those are in this space.

    In a sample whose rows stand for different numbers of others, the indexes count each by its `weights`.
    """

    def __init__(
        self,
        features: np.ndarray,
        metric: Metric | None = None,
        rows: np.ndarray | None = None,
        weights: np.ndarray | None = None,
    ):
        self.features = plain(features)
        self.metric = metric or Metric()
        self.n = len(features)
        self.rows = np.arange(self.n) if rows is None else rows
        self.weights = np.ones(self.n) if weights is None or not np.ptp(weights) else weights / weights.mean()
        self.is_weighted = bool((self.weights != 1).any())
        self.uses_mds = self.metric.name != "euclidean"
        self.is_direct = not self.uses_mds and features.shape[1] < WIDE  # distances by direct differences
        self._neighbours = (np.empty((self.n, 0), dtype=np.intp), np.empty((self.n, 0)))

    def __getstate__(self) -> dict[str, object]:
        """A pickle leaves out what is large and quick to compute again."""
        left_out = ("matrix", "centred", "_targets")
        return {name: value for name, value in vars(self).items() if name not in left_out}

    def subset(self, rows: np.ndarray) -> "Space":
        """Some of the rows, as a space of their own."""
        features = self.between(rows, rows) if self.metric.is_given else self.features[rows]
        part = Space(features, self.metric, weights=self.weights[rows])
        if "matrix" in vars(self) and not self.metric.is_given:
            part.matrix = self.between(rows, rows)
        if self.uses_mds and "coordinates" in vars(self):
            part.coordinates = self.coordinates[rows]
        if not self.uses_mds:
            part.sparse = None if self.sparse is None else self.sparse[rows]
        return part

    @property
    def is_stored(self) -> bool:
        return self.n <= STORED_ROWS or "matrix" in vars(self)

    def to(self, features: np.ndarray, rows: Rows = ALL) -> np.ndarray:
        """Dissimilarities from other rows, given by their features, to `rows` of this space."""
        if self.metric.is_given:
            return features.take(self.rows[rows], axis=1)
        if rows is ALL and not self.uses_mds:
            return self._targets.distances_from(features)
        return self.metric.between(features, self.features[rows])

    @cached
    def _targets(self) -> Targets:
        return Targets(self.features)

    def between(self, a: Rows, b: Rows = ALL) -> np.ndarray:
        """Dissimilarities among rows of this space. The result may be a view: never write to it."""
        if not self.is_stored:
            return self.to(self.features[a], b)
        if isinstance(a, slice) or isinstance(b, slice):
            return self.matrix[a, b]
        if 8 * len(b) < self.n:
            return self.matrix[np.ix_(a, b)]
        gathered = np.empty((len(a), len(b)))
        for part in chunks(len(a), 64):  # whole rows first is much quicker, if they stay in the cache
            self.matrix.take(a[part], axis=0).take(b, axis=1, out=gathered[part], mode="clip")
        return gathered

    def row_chunks(self, count: int, width: int | None = None) -> list[slice]:
        """Slices of `count` rows, few enough that their dissimilarities to `width` rows stay small."""
        width, p = max(1, width or self.n), self.features.shape[1]
        tall = min(_TALL, _MOST_CELLS // width, _MOST_PRODUCTS // (width * p)) if p >= WIDE else 0
        return chunks(count, max(_FEWEST_ROWS, tall, _CHUNK_CELLS // width))

    def map_rows(self, task: Callable[[slice, np.ndarray], Result]) -> list[Result]:
        """`task(rows, their dissimilarities to all rows)`, chunk by chunk."""

        def visit(rows: slice) -> Result:
            checkpoint(rows.stop - rows.start)
            return task(rows, self.between(rows))

        begin_pass("comparing all rows", self.n)
        return thread_map(visit, self.row_chunks(self.n))

    @cached
    def matrix(self) -> np.ndarray:
        if self.n > MAX_MATRIX_ROWS:
            raise Undefined(f"it needs all dissimilarities in memory, so at most {MAX_MATRIX_ROWS:,} rows")
        if self.metric.is_given and np.array_equal(self.rows, range(self.features.shape[1])):
            return self.features
        if self.sparse is not None:
            matrix, squares = (self.sparse @ self.sparse.T).toarray(), squared_lengths(self.sparse)
            products_to_distances(matrix, self.features, self.features, squares, squares)
            return matrix
        if not self.uses_mds or self.metric.name == "geco":
            return self.to(self.features)
        matrix = np.empty((self.n, self.n))
        parts = self.row_chunks(self.n)
        thread_map(lambda rows: np.copyto(matrix[rows], self.to(self.features[rows])), parts)
        return matrix

    @cached
    def coordinates(self) -> np.ndarray:
        """The features themselves under the Euclidean metric, and classical MDS under any other."""
        return classical_mds(self.matrix) if self.uses_mds else self.features

    @cached
    def sparse(self) -> csr_array | None:
        """The coordinates, if they are mostly zeros."""
        points = None if self.uses_mds else thinned(self.features)
        return points if isinstance(points, csr_array) else None

    @property
    def points(self) -> Points:
        """The coordinates, as a sparse array if there is one."""
        return self.coordinates if self.sparse is None else self.sparse

    @property
    def shifted(self) -> tuple[Points, np.ndarray]:
        """The coordinates in the form that suits products, and the point from which they are counted."""
        if self.sparse is None:
            return self.centred, self.centre
        return self.sparse, np.zeros(self.sparse.shape[1])

    @cached
    def centred(self) -> np.ndarray:
        shifted = self.coordinates - self.coordinates[0]  # exact, and keeps constant columns at 0
        return shifted - shifted.mean(axis=0)

    @property
    def centre(self) -> np.ndarray:
        return self.coordinates[0] - self.centred[0] if self.sparse is None else self.sparse.mean(axis=0)

    @cached
    def squares(self) -> np.ndarray:
        """Each row's squared distance from the centre."""
        if self.sparse is not None:
            return squared_distances(self.sparse, self.centre)
        return np.square(self.centred).sum(axis=1)

    @property
    def is_very_wide(self) -> bool:
        return self.is_stored and self.coordinates.shape[1] >= max(_WORTH_TURNING * self.n, _MANY_COLUMNS)

    @cached
    def narrowed(self) -> np.ndarray:
        """The centred rows, turned so that they need no more columns than there are rows, if that pays."""
        if not self.is_very_wide:
            return self.centred
        firsts = (self.matrix <= 0).argmax(axis=1)  # equal rows stay exactly so
        return np.transpose(np.linalg.qr(self.centred.T, "r"))[firsts]

    @cached
    def deviations(self) -> np.ndarray:
        """The coordinates around their mean, such that sums of their squares allow for the weights."""
        if not self.is_weighted:
            return self.centred
        return (self.centred - self.weights @ self.centred / self.n) * np.sqrt(self.weights)[:, None]

    @cached
    def axes(self) -> np.ndarray:
        """The leading principal axes of the coordinates, as columns."""
        if self.sparse is not None:
            return sparse_axes(self.sparse, _LEADING_AXES)
        return leading_axes(self.centred, _LEADING_AXES)

    @cached
    def components(self) -> np.ndarray:
        if self.sparse is not None:
            return self.sparse @ self.axes - self.centre @ self.axes
        return self.centred @ self.axes

    @cached
    def steps(self) -> Steps:
        return steps_of(self.centred)

    @cached
    def pairs(self) -> PairSummary:
        w = self.weights

        def summary(rows: slice, d: np.ndarray) -> tuple[float, float, float]:
            weighted = d * w[rows, None] * w if self.is_weighted else d  # a copy of every chunk is slow
            return d.max(), weighted.sum(), np.einsum("ij,ij->", weighted, d)

        parts = np.array(self.map_rows(summary))
        mass = float(self.n**2 - w @ w)
        mean, square = parts[:, 1:].sum(axis=0) / (mass or 1)
        return PairSummary(mass, parts[:, 0].max(), mean, max(0.0, square - mean**2))

    @cached
    def median(self) -> float:
        return float(np.median(self.matrix[np.tri(self.n, k=-1, dtype=bool)]))

    def neighbours(self, count: int) -> tuple[np.ndarray, np.ndarray]:
        """Positions of, and dissimilarities to, each row's nearest other rows, nearest first."""
        count = min(count, self.n - 1)
        found = self._neighbours
        if found[0].shape[1] < count:
            sought = min(max(count, _USUAL_NEIGHBOURS), self.n - 1)
            parts = self.map_rows(lambda rows, distances: _nearest_others(rows, distances, sought))
            found = self._neighbours = np.vstack([p[0] for p in parts]), np.vstack([p[1] for p in parts])
        return found[0][:, :count], found[1][:, :count]

    def nearest(self, features: np.ndarray, rows: Rows = ALL) -> tuple[np.ndarray, np.ndarray]:
        """For other rows: which of `rows` is nearest, counted within `rows`, and how far it is."""

        def search(part: slice) -> tuple[np.ndarray, np.ndarray]:
            distances = self.to(features[part], rows)
            at = distances.argmin(axis=1)
            return at, distances[np.arange(len(at)), at]

        parts = thread_map(search, self.row_chunks(len(features), len(self.rows[rows])) or [slice(0, 0)])
        return np.concatenate([p[0] for p in parts]), np.concatenate([p[1] for p in parts])

    @cached
    def shape_space(self) -> "Space":
        """Where shapes are judged: without one-hot, constant or redundant directions, if there are any."""
        points = self.centred
        if self.uses_mds:
            return Space(points, weights=self.weights)
        if self.n <= points.shape[1] or _is_of_full_rank(points):
            return self
        many_valued = ((points > points.min(axis=0)) & (points < points.max(axis=0))).any(axis=0)
        if not many_valued.any():
            raise Undefined("no column has more than two values")
        points = points[:, many_valued]
        return Space(points @ _principal_axes(points), weights=self.weights)


def _nearest_others(rows: slice, distances: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    near = np.argpartition(distances, count, axis=1)[:, : count + 1]
    values = np.take_along_axis(distances, near, axis=1)
    values[near == np.arange(rows.start, rows.stop)[:, None]] = np.inf  # the row itself goes last
    order = np.argsort(values, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(near, order, axis=1), np.take_along_axis(values, order, axis=1)


def _is_of_full_rank(centred: np.ndarray) -> bool:
    """The first columns mostly show that they are not, and far more quickly than thousands would."""
    parts = [centred[:, :_FIRST_COLUMNS], centred] if centred.shape[1] > _FIRST_COLUMNS else [centred]
    return all(_principal_axes(part).shape[1] == part.shape[1] for part in parts)


def _principal_axes(centred: np.ndarray) -> np.ndarray:
    """An orthonormal basis of the directions in which the rows vary, whatever the columns' units."""
    scatter = centred.T @ centred
    spreads = np.sqrt(np.diag(scatter))
    units = np.where(spreads > 0, spreads, 1.0)
    values, vectors = np.linalg.eigh(scatter / np.outer(units, units))
    return np.linalg.qr(vectors[:, values > 1e-10] * spreads[:, None])[0]
