"""Ratings, counts and indicators have gaps between their values that are not clusters."""

import numpy as np

from clusterreport.geometry.chance import generator
from clusterreport.geometry.space import Space

CONTINUOUS_VALUES = 12


def unround(column: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Spread tied values over their rounding interval, which ends before any real gap begins."""
    values, inverse, counts = np.unique(column, return_inverse=True, return_counts=True)
    gaps = np.diff(values)
    if not len(gaps):
        return column
    widths = np.minimum(np.r_[gaps[0], gaps], np.r_[gaps, gaps[-1]])
    if len(gaps) > 2:  # an end value has one neighbour, which may lie across a real gap
        widths[0], widths[-1] = min(gaps[0], 2 * gaps[1]), min(gaps[-1], 2 * gaps[-2])
    return column + np.where(counts > 1, widths, 0)[inverse] * rng.uniform(-0.5, 0.5, len(column))


def without_steps(space: Space, seed: int) -> Space:
    """The space with each column of only a few values spread over its steps; itself if there is none."""
    metric = space.metric
    if metric.name not in ("euclidean", "manhattan", "gower"):
        return space
    changes = np.diff(np.sort(space.features, axis=0), axis=0) > 0
    coarse = changes.sum(axis=0) + 1 < min(CONTINUOUS_VALUES, space.n / 2)
    if metric.name == "gower":
        coarse &= metric.is_numeric  # its categories are codes
    if not coarse.any():
        return space
    features, rng = space.features.copy(), generator(seed)
    for column in np.flatnonzero(coarse):
        known = ~np.isnan(features[:, column])
        features[known, column] = unround(features[known, column], rng)
    return Space(features, metric)
