"""Canonical discriminant analysis, as in SAS's PROC CANDISC."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from clusterreport.geometry.components import leading_axes, sparse_axes
from clusterreport.geometry.random import generator
from clusterreport.geometry.sparse import Points
from clusterreport.geometry.threads import thread_map

_TINY = 1e-10
_MOST_DIRECTIONS = 60
_MOST_COLUMNS = 300
_FOLDS = 5


@dataclass(frozen=True)
class Canonical:
    """`scores` has a row per row, noise included, and at most two columns.

    There is one correlation per canonical axis. If there is just one, the second column of `scores` is the
    leading principal direction of what is left.
    """

    scores: np.ndarray
    correlations: np.ndarray
    held_out_correlations: np.ndarray = field(default_factory=lambda: np.empty(0))  # of the first two axes

    @property
    def wilks_lambda(self) -> float:
        return float(np.prod(1 - self.correlations**2))


class Fold(NamedTuple):
    is_held_out: np.ndarray
    points: np.ndarray  # of all rows, in directions that the held-out ones had no part in


def leading_directions(points: Points, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The points or, if they have many columns for their rows, the leading principal components of `rows`.

    With nearly as many columns as rows, some direction separates any clusters perfectly.
    """
    most = min(_MOST_DIRECTIONS, max(2, points.shape[0] // 5))
    if not isinstance(points, np.ndarray):
        scores = points @ sparse_axes(points[rows], most)
        return scores - scores[rows].mean(axis=0)
    if points.shape[1] <= min(_MOST_COLUMNS, max(2, len(points) // 3)):
        return points
    centred = points - points[rows].mean(axis=0)
    if not centred[rows].any():
        return centred[:, :1]
    return centred @ leading_axes(centred[rows], most)


def folds_of(points: Points, seed: int) -> list[Fold]:
    places = generator(seed).permutation(points.shape[0]) % _FOLDS
    return thread_map(
        lambda at: Fold(places == at, leading_directions(points, places != at)), np.unique(places)
    )


def held_out(fitted: Canonical, codes: np.ndarray, folds: list[Fold]) -> Canonical:
    """With each row placed by the other folds alone, so that a separation by chance is gone.

    A canonical axis is the regression of its clusters' means on the points, over its squared correlation.
    Every fold regresses the same means, so their axes agree even where two are equally good.
    """
    axes, clustered = min(2, len(fitted.correlations)), codes >= 0
    means, scores = _cluster_means(fitted.scores[:, :axes], codes), fitted.scores.copy()
    for is_held_out, points in folds:
        if not (known := clustered & ~is_held_out).any():
            continue
        centred = points - points[known][0]
        centred -= centred[known].mean(axis=0)
        spreads = centred[known].std(axis=0)
        scaled, level = centred / np.where(spreads > 0, spreads, np.inf), means[known].mean(axis=0)
        slopes = np.linalg.lstsq(scaled[known], means[known] - level, rcond=_TINY**0.5)[0]
        scores[is_held_out, :axes] = level + scaled[is_held_out] @ slopes
    shown = np.einsum("ij,ij->j", *(unit_columns(each[clustered, :axes]) for each in (scores, means)))
    scores[:, :axes] /= np.maximum(fitted.correlations[:axes] ** 2, _TINY)
    return replace(fitted, scores=scores, held_out_correlations=np.maximum(shown, 0))


def _cluster_means(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each row, that of its cluster."""
    sizes = np.bincount(codes + 1)[codes + 1]
    return np.column_stack([np.bincount(codes + 1, column)[codes + 1] / sizes for column in values.T])


def canonical_analysis(points: np.ndarray, codes: np.ndarray, like: Canonical | None = None) -> Canonical:
    """Solves B v = r² T v, which has the axes of B v = λ W v even where W is singular.

    Axes have unit pooled variance within clusters, or unit total variance where nothing varies within.
    """
    clustered = codes >= 0
    groups = np.unique(codes[clustered], return_inverse=True)[1]
    sizes = np.bincount(groups)
    n, k = len(groups), len(sizes)
    centred = points - points[clustered][0]
    centred -= centred[clustered].mean(axis=0)
    spreads = centred[clustered].std(axis=0)
    scaled = centred / np.where(spreads > 0, spreads, 1)
    variances, axes = np.linalg.eigh(scaled[clustered].T @ scaled[clustered])
    kept = variances > _TINY * variances.max()
    whitened = scaled @ (axes[:, kept] / np.sqrt(variances[kept]))

    sums = np.zeros((k, whitened.shape[1]))
    np.add.at(sums, groups, whitened[clustered])
    _, correlations, directions = np.linalg.svd(sums / np.sqrt(sizes)[:, None], full_matrices=False)
    correlations = np.minimum(correlations[: k - 1], 1)
    within = 1 - correlations[:2] ** 2
    units = np.sqrt(np.where(within > _TINY, within / max(n - k, 1), 1 / max(n - 1, 1)))
    scores = whitened @ directions[: len(units)].T / units
    if scores.shape[1] == 1 and whitened.shape[1] > 1:
        rest = centred - scores @ np.linalg.lstsq(scores[clustered], centred[clustered], rcond=None)[0]
        second = rest @ np.linalg.svd(rest[clustered], full_matrices=False)[2][0]
        scores = np.column_stack([scores, second / second[clustered].std()])
    # Axes point the way of those of `like`, so that plots can be compared; else away from the first cluster.
    signs = -scores[clustered][groups == 0].mean(axis=0)
    if like is not None and like.scores.shape == scores.shape:
        signs = (scores * like.scores).sum(axis=0)
    return Canonical(scores * np.where(signs < 0, -1, 1), correlations)


def unit_columns(values: np.ndarray) -> np.ndarray:
    """Centred and of length 1, so that products are correlations. A missing value counts as the mean."""
    is_missing = np.isnan(values)
    centred = np.where(is_missing, 0.0, values)
    centred -= centred.sum(axis=0) / np.maximum(len(values) - is_missing.sum(axis=0), 1)
    centred[is_missing] = 0
    lengths = np.sqrt(np.einsum("ij,ij->j", centred, centred))
    centred /= np.where(lengths > 0, lengths, 1)
    return centred
