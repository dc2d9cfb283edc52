"""Features that are mostly zeros, as the indicators of many categories are."""

from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_array, issparse, vstack

Points: TypeAlias = np.ndarray | csr_array
_FEWEST_COLUMNS, _MOST_FILLED = 500, 0.1
_ROUNDING = 1e-12


def thinned(points: np.ndarray) -> Points:
    """The same as a sparse array, if products with that are quicker."""
    if points.shape[1] < _FEWEST_COLUMNS:
        return points
    is_filled = points != 0
    if np.count_nonzero(is_filled) > _MOST_FILLED * points.size:
        return points
    # Quicker than SciPy's own conversion. scikit-learn takes only 32-bit indices.
    places = np.array(np.divmod(np.flatnonzero(is_filled), points.shape[1]), dtype=np.int32)
    return csr_array((points[tuple(places)], places), points.shape)


def dense(points: Points) -> np.ndarray:
    return points if isinstance(points, np.ndarray) else points.toarray()


def stacked(blocks: list[Points]) -> Points:
    """One below the other, and sparse if any is."""
    return vstack(list(map(csr_array, blocks)), "csr") if any(map(issparse, blocks)) else np.vstack(blocks)


def squared_lengths(points: csr_array) -> np.ndarray:
    return points.power(2).sum(axis=1)


def squared_distances(points: csr_array, target: np.ndarray) -> np.ndarray:
    """What is left of 0 by rounding is 0."""
    lengths = squared_lengths(points) + target @ target
    squares = lengths - 2 * (points @ target)
    return np.where(squares > _ROUNDING * lengths, squares, 0)


def cluster_sums(points: Points, labels: np.ndarray, weights: np.ndarray, k: int) -> np.ndarray:
    """A row for each cluster."""
    members = csr_array((weights, labels, np.arange(len(labels) + 1)), (len(labels), k)).T
    return members @ points if isinstance(points, np.ndarray) else (members.tocsr() @ points).toarray()
