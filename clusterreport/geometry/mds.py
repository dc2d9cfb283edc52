"""Coordinates for rows that have only dissimilarities."""

import numpy as np
from scipy.sparse.linalg import eigsh

from clusterreport.errors import Undefined
from clusterreport.geometry.components import with_fixed_signs
from clusterreport.geometry.random import generator

_DENSE_ROWS = 500


def classical_mds(matrix: np.ndarray) -> np.ndarray:
    """Torgerson's scaling, exact for Euclidean distances.

    Otherwise an axis is kept if its eigenvalue outweighs every negative one (Sibson 1979), and at least two.
    """
    unit = matrix.max()
    if unit == 0:
        raise Undefined("all rows are equal")
    inner = np.square(matrix / unit)
    means = inner.mean(axis=0)
    inner -= means
    inner -= means[:, None] - means.mean()
    inner *= -0.5
    values, vectors = _leading_eigenpairs(inner)
    order = np.argsort(-values)
    values, vectors = values[order], vectors[:, order]
    keep = (values > 1e-10 * values[0]) & ((values > -values[-1]) | (np.arange(len(values)) < 2))
    return np.ascontiguousarray(with_fixed_signs(vectors[:, keep] * np.sqrt(values[keep]) * unit))


def _leading_eigenpairs(inner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Eigenpairs by falling magnitude, until one is not positive."""
    count = 16
    while len(inner) > max(_DENSE_ROWS, 16 * count):
        start = generator(0).normal(size=len(inner))
        values, vectors = eigsh(inner, count, v0=start, tol=1e-12)
        if values.min() <= 1e-10 * values.max():
            return values, vectors
        count *= 4
    return np.linalg.eigh(inner)
