"""A small classifier that imitates a clustering and holds no row.

Each cluster is cut into cells of at least five rows, whose means are landmarks. A logistic regression on a
row's place and its nearness to each landmark then draws the borders, straight or curved.
"""

from dataclasses import replace

import numpy as np

from clusterreport.disclosure.control import Disclosure
from clusterreport.methods.assignment_rules import Landmarks

_LANDMARKS = 100  # about; each cluster has one at least
_ROWS_PER_CELL = 7
_SETTLING_STEPS = 4
_SPARE_AXES = 15  # beyond one for each cluster
_RADIUS = 3.0  # squared, in squared gaps between landmarks
_NEARNESS_PENALTY = 0.05
_PLACE_PENALTY = 0.3
_FITTING_STEPS = 40
_USUAL_CURVATURE = 0.02  # of a row's loss, as most rows lie far from a border


def fit_stand_in(features: np.ndarray, codes: np.ndarray, disclosure: Disclosure) -> Landmarks:
    """The rows must be in random order. Each code, noise too, needs enough if the rule is stored."""
    outcomes, classes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    centre = features.mean(axis=0)
    centred = features - centre
    unit = float(np.sqrt(np.einsum("ij,ij->", centred, centred) / len(centred))) or 1.0
    points = centred / unit
    cells = _cells(points, classes, sizes, disclosure.fitting.min_count)
    landmarks, axes = _means(points, cells), np.array(1.0)
    if points.shape[1] > len(outcomes) + _SPARE_AXES:
        axes = _leading_axes(landmarks, np.bincount(cells), len(outcomes) + _SPARE_AXES)
        points, landmarks = points @ axes, landmarks @ axes
    radii = _RADIUS * _squared_gaps(points, cells, landmarks)
    rule = Landmarks(centre, axes / unit, landmarks, 1 / radii, np.empty(0), outcomes)
    penalties = np.r_[1e-6, [_PLACE_PENALTY] * points.shape[1], [_NEARNESS_PENALTY] * len(landmarks)]
    return replace(rule, weights=_logistic(rule.terms(features), classes, penalties))


def _cells(points: np.ndarray, classes: np.ndarray, sizes: np.ndarray, fewest: int) -> np.ndarray:
    """A few steps of k-means inside each class. The rows of a cell that ends too small join others."""
    wanted = np.minimum(_LANDMARKS * np.sqrt(sizes) / np.sqrt(sizes).sum(), sizes / _ROWS_PER_CELL)
    cells, count = np.zeros(len(points), dtype=int), 0
    for each, number in enumerate(np.maximum(wanted.astype(int), 1)):
        own = points[classes == each]
        nearest = _nearest(own, own[:number])
        for _ in range(_SETTLING_STEPS):
            nearest = _nearest(own, _means(own, nearest))
        held = np.bincount(nearest)
        is_kept = held >= min(fewest, held.max())
        means, strays = _means(own, nearest)[is_kept], ~is_kept[nearest]
        nearest = (np.cumsum(is_kept) - 1)[nearest]
        nearest[strays] = _closest(own[strays], means)
        cells[classes == each] = count + nearest
        count += len(means)
    return cells


def _closest(points: np.ndarray, means: np.ndarray) -> np.ndarray:
    return (np.einsum("ij,ij->i", means, means) / 2 - points @ means.T).argmin(axis=1)


def _nearest(points: np.ndarray, means: np.ndarray) -> np.ndarray:
    """Each point's cell, numbered without those that stay empty."""
    closest = _closest(points, means)
    return (np.cumsum(np.bincount(closest) > 0) - 1)[closest]


def _means(points: np.ndarray, cells: np.ndarray) -> np.ndarray:
    sizes = np.bincount(cells)
    return (cells == np.arange(len(sizes))[:, None]) @ points / sizes[:, None]


def _leading_axes(landmarks: np.ndarray, sizes: np.ndarray, most: int) -> np.ndarray:
    """The directions in which the landmarks spread most. Those of the rows could point at a single one."""
    weighted = landmarks * sizes[:, None] ** 0.25
    variances, mixes = np.linalg.eigh(weighted @ weighted.T)
    kept = np.flatnonzero(variances >= 1e-9 * variances[-1])[::-1][:most]
    axes = weighted.T @ mixes[:, kept] / np.sqrt(np.maximum(variances[kept], 1e-18))
    return axes * np.sign(axes[np.abs(axes).argmax(axis=0), np.arange(len(kept))])


def _squared_gaps(points: np.ndarray, cells: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """Around each landmark: the spread of its cell, plus the gap to the next landmark."""
    spreads = np.bincount(cells, ((points - landmarks[cells]) ** 2).sum(axis=1)) / np.bincount(cells)
    norms = np.einsum("ij,ij->i", landmarks, landmarks)
    gaps = norms + norms[:, None] - 2 * landmarks @ landmarks.T
    return spreads + gaps.min(axis=1, where=gaps > 1e-12, initial=4.0)


def _logistic(terms: np.ndarray, classes: np.ndarray, penalties: np.ndarray) -> np.ndarray:
    """Multinomial ridge weights. Sought in whitened terms, they take a few dozen steps and not hundreds."""
    from scipy.optimize import minimize

    truth = (classes == np.arange(classes.max() + 1)[:, None]).astype(float)
    variances, directions = np.linalg.eigh(_USUAL_CURVATURE * terms.T @ terms + np.diag(penalties))
    whitening, across = directions / np.sqrt(variances), np.ascontiguousarray(terms.T)

    def loss_and_slope(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(len(truth), -1) @ whitening.T
        scores = weights @ across
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        totals, pull = odds.sum(axis=0), weights * penalties
        loss = np.log(totals).sum() - np.vdot(scores, truth) + np.vdot(pull, weights) / 2
        return loss, (((odds / totals - truth) @ terms + pull) @ whitening).ravel()

    start, limits = np.zeros(len(truth) * len(penalties)), {"maxfun": _FITTING_STEPS, "ftol": 1e-4}
    found = minimize(loss_and_slope, start, jac=True, method="L-BFGS-B", options=limits)
    return whitening @ found.x.reshape(len(truth), -1).T
