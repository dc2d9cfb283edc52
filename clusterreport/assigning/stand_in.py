"""A small classifier that imitates a clustering and holds no row.

Each cluster is cut into cells of at least five rows, whose means are landmarks. A logistic regression on a
row's place and its nearness to each landmark then draws the borders, straight or curved.
"""

from dataclasses import replace

import numpy as np

from clusterreport.disclosure.control import Disclosure
from clusterreport.geometry.components import leading_axes
from clusterreport.geometry.metrics import euclidean
from clusterreport.methods.assignment_rules import Landmarks
from clusterreport.methods.lloyd import Lloyd, cluster_means

_LANDMARKS = 100  # about; each cluster has one at least
_ROWS_PER_CELL = 7
_SPARE_AXES = 15  # beyond one for each cluster
_RADIUS = 3.0  # squared, in squared gaps between landmarks
_NEARNESS_PENALTY = 0.05
_PLACE_PENALTY = 0.3
_TOLERANCE = 1e-3


def fit_stand_in(features: np.ndarray, codes: np.ndarray, disclosure: Disclosure) -> Landmarks:
    """The rows must be in random order. Each code, noise too, needs enough if the rule is stored."""
    outcomes, classes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    centre = features.mean(axis=0)
    centred = features - centre
    unit = float(np.sqrt(np.einsum("ij,ij->", centred, centred) / len(centred))) or 1.0
    points = centred / unit
    cells = _cells(points, classes, sizes, disclosure.fitting.min_count)
    landmarks, axes = cluster_means(points, cells), np.array(1.0)
    if points.shape[1] > len(outcomes) + _SPARE_AXES:
        # Those of the landmarks, since an axis of the rows could point at a single one.
        axes = leading_axes(landmarks * np.bincount(cells)[:, None] ** 0.25, len(outcomes) + _SPARE_AXES)
        points, landmarks = points @ axes, landmarks @ axes
    radii = _RADIUS * _squared_gaps(points, cells, landmarks)
    rule = Landmarks(centre, axes / unit, landmarks, 1 / radii, np.empty(0), outcomes)
    penalties = np.r_[[_PLACE_PENALTY] * points.shape[1], [_NEARNESS_PENALTY] * len(landmarks)]
    return replace(rule, weights=_logistic(rule.terms(features)[:, 1:], classes, penalties))


def _cells(points: np.ndarray, classes: np.ndarray, sizes: np.ndarray, fewest: int) -> np.ndarray:
    """k-means inside each class. The rows of a cell that ends too small join others."""
    wanted = np.minimum(_LANDMARKS * np.sqrt(sizes) / np.sqrt(sizes).sum(), sizes / _ROWS_PER_CELL)
    cells, count = np.zeros(len(points), dtype=int), 0
    for each, number in enumerate(np.maximum(wanted.astype(int), 1)):
        own = points[classes == each]
        kmeans = Lloyd(own).run(own[:number])
        labels, held = kmeans.labels, np.bincount(kmeans.labels)
        kept = np.flatnonzero(held >= min(fewest, held.max()))
        nearest = euclidean(own, kmeans.centres[kept]).argmin(axis=1)
        cells[classes == each] = count + np.where(np.isin(labels, kept), kept.searchsorted(labels), nearest)
        count += len(kept)
    return cells


def _squared_gaps(points: np.ndarray, cells: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Around each landmark: the spread of its cell, plus the gap to the next landmark."""
    spreads = np.bincount(cells, ((points - landmarks[cells]) ** 2).sum(axis=1)) / np.bincount(cells)
    gaps = euclidean(landmarks, landmarks) ** 2
    return spreads + gaps.min(axis=1, where=gaps > 1e-12, initial=4.0)


def _logistic(terms: np.ndarray, classes: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Ridge weights: the intercepts and then a row for each term, with a column for each class."""
    from sklearn.linear_model import LogisticRegression

    if not classes.any():
        return np.zeros((len(penalties) + 1, 1))
    is_binary, scales = classes.max() == 1, np.sqrt(penalties)
    # Two classes share one vector of weights, which is the difference of theirs.
    model = LogisticRegression(C=2.0 if is_binary else 1.0, solver="newton-cg", tol=_TOLERANCE)
    model.fit(terms / scales, classes)
    weights = np.vstack([model.intercept_, (model.coef_ / scales).T])
    return np.hstack([-weights, weights]) / 2 if is_binary else weights
