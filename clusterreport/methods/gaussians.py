"""Families of Gaussian components. Their parameters are the means and the roots of the precisions.

`floor` is added to every covariance, so that no component shrinks onto one value of a discrete column.
"""

import numpy as np
from scipy.linalg.lapack import dtrtri

from clusterreport.geometry.sparse import Points, stacked

_LOG_2PI = np.log(2 * np.pi)


class Diagonal:
    """Diagonal covariances or, if `spherical`, one variance for each component."""

    def __init__(self, points: Points, floor: np.ndarray, *, spherical: bool):
        self.p, self.floor, self.spherical = points.shape[1], floor, spherical
        self.terms = stacked([np.ones((1, points.shape[0])), points.T, points.T**2])

    def estimate(self, sums: np.ndarray, ks: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
        means, squares = np.split(sums[:, 1:] / sums[:, :1], 2, axis=1)
        variances = np.maximum(squares - means**2, 0) + self.floor
        if self.spherical:
            variances[:] = variances.mean(axis=1, keepdims=True)
        constants = -(np.log(variances) + _LOG_2PI + means**2 / variances).sum(axis=1) / 2
        return np.column_stack([constants, means / variances, -0.5 / variances]), (means, variances**-0.5)

    def parameter_count(self, k: int) -> int:
        return k * (self.p + (1 if self.spherical else self.p))


class Tied:
    """One covariance for all components.

    The part of the log density that is common to all components is replaced by its mean over the rows.
    """

    def __init__(self, points: np.ndarray, floor: np.ndarray, weights: np.ndarray):
        self.p, self.floor, self.n = points.shape[1], floor, len(points)
        self.terms = np.vstack([np.ones(len(points)), points.T])
        self.squares = (points.T * weights) @ points / len(points)

    def estimate(self, sums: np.ndarray, ks: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
        means = sums[:, 1:] / sums[:, :1]
        ends = ks.cumsum()
        between = [sums[end - k : end, 1:].T @ means[end - k : end] for k, end in zip(ks, ends, strict=True)]
        covariances = self.squares - np.array(between) / self.n + self.floor
        roots = _precision_roots(covariances)
        precisions = roots @ roots.swapaxes(-1, -2)
        common = _log_volumes(roots) - np.einsum("mij,ij->m", precisions, self.squares) / 2
        own = np.split(means, ends[:-1])
        slopes = np.concatenate([each @ precision for each, precision in zip(own, precisions, strict=True)])
        constants = common.repeat(ks) - (slopes * means).sum(axis=1) / 2
        return np.column_stack([constants, slopes]), (means, roots.repeat(ks, axis=0))

    def parameter_count(self, k: int) -> int:
        return k * self.p + self.p * (self.p + 1) // 2


class Full:
    """A covariance for each component, drawn towards their mean by `prior` rows."""

    def __init__(self, points: np.ndarray, floor: np.ndarray, prior: float):
        self.p, self.floor, self.prior = points.shape[1], floor, prior
        self.pairs = rows, columns = np.triu_indices(self.p)
        self.places = np.empty((self.p, self.p), dtype=int)
        self.places[rows, columns] = self.places[columns, rows] = 1 + self.p + np.arange(len(rows))
        values = np.ascontiguousarray(points.T)
        self.terms = np.vstack([np.ones(len(points)), values, values[rows] * values[columns]])

    def moments(self, sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each component's mean, and its sums of squares and products around that."""
        totals = sums[:, 1 : 1 + self.p]
        means = totals / sums[:, :1]
        return means, sums[:, self.places] - totals[:, :, None] * means[:, None, :]

    def estimate(self, sums: np.ndarray, ks: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
        means, scatters = self.moments(sums)
        sizes, firsts = sums[:, 0, None, None], ks.cumsum() - ks
        pooled = np.add.reduceat(scatters, firsts) / np.add.reduceat(sizes, firsts)
        covariances = (scatters + self.prior * pooled.repeat(ks, axis=0)) / (sizes + self.prior)
        roots = _precision_roots(covariances + self.floor)
        precisions = roots @ roots.swapaxes(-1, -2)
        slopes = (precisions @ means[:, :, None])[:, :, 0]
        constants = _log_volumes(roots) - (slopes * means).sum(axis=1) / 2
        rows, columns = self.pairs
        curvatures = precisions[:, rows, columns] * np.where(rows == columns, -0.5, -1)
        return np.column_stack([constants, slopes, curvatures]), (means, roots)

    def parameter_count(self, k: int) -> int:
        return k * (self.p + self.p * (self.p + 1) // 2)


def _precision_roots(covariances: np.ndarray) -> np.ndarray:
    """Upper triangles R with R R' the inverse."""
    return np.array([dtrtri(lower.T, overwrite_c=True)[0] for lower in np.linalg.cholesky(covariances)])


def _log_volumes(roots: np.ndarray) -> np.ndarray:
    return np.log(roots.diagonal(axis1=1, axis2=2)).sum(axis=1) - roots.shape[1] * _LOG_2PI / 2
