"""Dissimilarities between two sets of rows."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from clusterreport.catalog.metrics import METRICS
from clusterreport.errors import InputError
from clusterreport.geometry import kernels
from clusterreport.geometry.threads import checkpoint, chunks

# From this many columns on, matrix products beat direct differences.
WIDE = 48
_GECO_CUTOFF = 0.1
_ROWS_PER_BLOCK = 20_000  # so that Ctrl-C is heard soon


@dataclass(frozen=True, eq=False)
class Metric:
    """A named dissimilarity. Gower needs `is_numeric`, and geco `region_distances`."""

    name: str = "euclidean"
    is_numeric: np.ndarray | None = None
    region_distances: np.ndarray | None = None
    weights: np.ndarray | None = None  # how many times each feature counts, in any metric but Euclid's

    @property
    def is_given(self) -> bool:
        return METRICS[self.name].is_given

    def between(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """One row for each row of `a`, one column for each row of `b`."""
        if len(b) <= _ROWS_PER_BLOCK or (self.name == "euclidean" and b.shape[1] < WIDE):
            return self._block(a, b)
        result = np.empty((len(a), len(b)))
        for part in chunks(len(b), _ROWS_PER_BLOCK):
            result[:, part] = self._block(a, b[part])
            checkpoint(0)
        return result

    def _block(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        weights = np.ones(a.shape[1]) if self.weights is None else self.weights
        match self.name:
            case "euclidean":
                return euclidean(a, b)
            case "gower":
                assert self.is_numeric is not None
                return _gower(a, b, self.is_numeric, weights)
            case "jaccard":
                shared = a * weights @ b.T
                either = (a @ weights)[:, None] + b @ weights - shared
                return np.maximum(either - shared, 0) / np.where(either > 0, either, 1)
            case "kulczynski":
                return (_unmatched(a * weights, 1 - b) + _unmatched(b * weights, 1 - a).T) / 2
            case "geco":
                from_a, from_b = self._remoteness(a), self._remoteness(b)
                return (_unmatched(a * weights, from_b) + _unmatched(b * weights, from_a).T) / 2
            case "cosine" | "correlation":
                return euclidean(self._directions(a, weights), self._directions(b, weights)) ** 2 / 2
            case _:
                return _scipy(a, b, {"manhattan": "cityblock", "hamming": "hamming"}[self.name], weights)

    def _remoteness(self, sets: np.ndarray) -> np.ndarray:
        """How far each region is from each set, from 0 (in it) to 1 (past the cutoff)."""
        assert self.region_distances is not None
        scaled = self.region_distances / (_GECO_CUTOFF * self.region_distances.max())
        return np.array([scaled[members > 0].min(axis=0, initial=1.0) for members in sets])

    def _directions(self, rows: np.ndarray, weights: np.ndarray) -> np.ndarray:
        means = np.average(rows, 1, self.weights, keepdims=True) if self.name == "correlation" else 0
        centred = (rows - means) * np.sqrt(weights)
        lengths = np.linalg.norm(centred, axis=1, keepdims=True)
        if (lengths <= 1e-14 * np.abs(rows).max(axis=1, keepdims=True)).any():
            fault = "the same value in every column" if self.name == "correlation" else "only zeros"
            raise InputError(
                f"The {self.name} dissimilarity is undefined for a row with {fault}. "
                "Remove such rows, or choose another metric."
            )
        return centred / lengths


def euclidean(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Distances that stay exact far from the origin."""
    return Targets(b).distances_from(a)


class Targets:
    """Rows to which Euclidean distances are taken, laid out once for any number of calls."""

    def __init__(self, rows: np.ndarray):
        self.is_wide = rows.shape[1] >= WIDE
        if self.is_wide:
            self.rows, self.centre = kernels.plain(rows), rows.mean(axis=0)
            self.centred, self.norms = self._centred(self.rows)
        else:
            self.columns = kernels.plain(rows.T)

    def distances_from(self, rows: np.ndarray) -> np.ndarray:
        rows = kernels.plain(rows)
        if not self.is_wide:
            distances = np.empty((len(rows), self.columns.shape[1]))
            kernels.euclidean_table(rows, self.columns, distances)
            return distances
        centred, norms = (self.centred, self.norms) if rows is self.rows else self._centred(rows)
        distances = centred @ self.centred.T
        kernels.products_to_distances(distances, rows, self.rows, norms, self.norms)
        return distances

    def _centred(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        centred = rows - self.centre
        return centred, np.einsum("ij,ij->i", centred, centred)


def _scipy(a: np.ndarray, b: np.ndarray, name: str, weights: np.ndarray) -> np.ndarray:
    return cdist(a, b, name, w=None if (weights == 1).all() else weights)


def _unmatched(sets: np.ndarray, remoteness: np.ndarray) -> np.ndarray:
    """The mean remoteness of each set's items from each other set. An empty set matches only another."""
    sizes = sets.sum(axis=1, keepdims=True)
    other_has_items = remoteness.min(axis=1) == 0
    return np.where(sizes > 0, sets @ remoteness.T / np.where(sizes > 0, sizes, 1), other_has_items)


def _gower(a: np.ndarray, b: np.ndarray, is_numeric: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Numbers arrive scaled by their range, categories as codes. Rows that share no column are 1 apart."""
    complete = ~(np.isnan(a).any(axis=0) | np.isnan(b).any(axis=0))
    total = np.zeros((len(a), len(b)))
    if (numbers := complete & is_numeric).any():
        total += _scipy(a[:, numbers], b[:, numbers], "cityblock", weights[numbers])
    if (categories := complete & ~is_numeric).any():
        mismatches = _scipy(a[:, categories], b[:, categories], "hamming", weights[categories])
        total += mismatches * weights[categories].sum()
    if complete.all():
        return total / weights.sum()
    for column in np.flatnonzero(~complete):
        difference = np.abs(a[:, column, None] - b[:, column])
        total += weights[column] * np.fmax(difference if is_numeric[column] else np.sign(difference), 0)
    compared = np.isfinite(a) * weights @ np.isfinite(b).T.astype(float)
    return np.divide(total, compared, out=np.ones_like(total), where=compared > 0)
