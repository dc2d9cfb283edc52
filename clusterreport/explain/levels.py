"""Clusters that are only more and less of everything, which hides any difference in mix or pattern."""

import numpy as np

from clusterreport.data.labeling import NOISE
from clusterreport.data.patterns import is_rating
from clusterreport.methods.means import cluster_means
from clusterreport.methods.pool import Candidate, Pool

_FEWEST_COLUMNS = 4
_LEVEL_SHARE = 0.9  # of the variance between the clusters
_ALIKE = 10  # the largest ratio of two columns' means at which they can still be added up


def rows_to_try(pool: Pool, candidate: Candidate) -> str | None:
    """The value of --rows that looks past the level, if these clusters differ in little else."""
    preparation, clustered = pool.view.preparation, candidate.labels != NOISE
    numeric = preparation.is_numeric
    if preparation.pattern or numeric.sum() < max(_FEWEST_COLUMNS, len(numeric) / 2) or candidate.k < 2:
        return None
    if not _is_only_level(pool.space.features[np.ix_(clustered, numeric)], candidate.labels[clustered]):
        return None
    names = np.array(preparation.feature_columns)[numeric]
    columns = [np.asarray(pool.data.variables[name])[pool.sample] for name in names]
    if sum(map(is_rating, columns)) >= max(_FEWEST_COLUMNS, len(columns) / 2):
        return "centred"
    return "shares" if _are_amounts(np.nan_to_num(columns)) else None


def _is_only_level(features: np.ndarray, labels: np.ndarray) -> bool:
    """Whether the clusters' means lie along the line on which all columns rise together."""
    scores = np.nan_to_num(features - np.nanmean(features, axis=0))
    scores /= np.where(scores.any(axis=0), scores.std(axis=0), 1)
    means, sizes = cluster_means(scores, labels), np.unique(labels, return_counts=True)[1]
    along = sizes @ np.square(means.mean(axis=1))
    return bool(along > _LEVEL_SHARE * (sizes @ np.square(means).mean(axis=1)))


def _are_amounts(columns: np.ndarray) -> bool:
    """Like spending by category: none is negative, they are of one size, and the totals vary widely."""
    means, totals = columns.mean(axis=1), columns.sum(axis=0)
    is_alike = np.quantile(means, 0.75) <= _ALIKE * np.quantile(means, 0.25)
    return bool(columns.min() >= 0 and is_alike and totals.std() > totals.mean() / 2)
