"""Ratings, counts and indicators have gaps between their values that are not clusters."""

import numpy as np

from clusterreport.catalog.metrics import METRICS
from clusterreport.geometry.random import generator
from clusterreport.geometry.space import Space
from clusterreport.geometry.valleys import CONTINUOUS_VALUES, jitter


def without_steps(space: Space, seed: int) -> Space:
    """The space with each column of only a few values spread over its steps; itself if there is none."""
    metric = space.metric
    if not METRICS[metric.name].of_amounts:
        return space
    changes = np.diff(np.sort(space.features, axis=0), axis=0) > 0
    coarse = changes.sum(axis=0) + 1 < min(CONTINUOUS_VALUES, space.n / 2)
    if METRICS[metric.name].codes_categories:
        coarse &= metric.is_numeric
    if not coarse.any():
        return space
    features, rng = space.features.copy(), generator(seed)
    for column in np.flatnonzero(coarse):
        known = ~np.isnan(features[:, column])
        features[known, column] = jitter(features[known, column], rng)
    return Space(features, metric, weights=space.weights)
