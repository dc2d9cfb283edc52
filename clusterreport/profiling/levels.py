"""Clusters that are more and less of everything, which hides any difference in mix or pattern."""

import numpy as np

from clusterreport.methods.lloyd import cluster_means
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.preparation.row_patterns import is_rating
from clusterreport.values.labeling import NOISE

_FEWEST_COLUMNS = 4
_ONLY_LEVEL = 0.9  # the share of the variance between the clusters that is one of level
_FOLLOWS_LEVEL = 0.4  # the share of the level's variance that lies between the clusters
_ALIKE = 10  # the largest ratio of two columns' means at which they can still be added up
_WIDE = 0.75  # an amount's standard deviation over its mean


def rows_to_try(pool: Pool, candidate: Candidate) -> str | None:
    """The value of --rows that looks past the level, if these clusters differ largely in that."""
    preparation, clustered = pool.view.preparation, candidate.labels != NOISE
    numeric = preparation.by_feature(lambda each: each.is_amount).astype(bool)
    if preparation.pattern or numeric.sum() < max(_FEWEST_COLUMNS, len(numeric) / 2) or candidate.k < 2:
        return None
    features = pool.space.features[np.ix_(clustered, numeric)]
    of_clusters, of_level = _level_shares(features, candidate.labels[clustered])
    names = np.array(preparation.feature_columns)[numeric]
    columns = [np.asarray(pool.data.variables[name])[pool.sample] for name in names]
    if _are_amounts(np.nan_to_num(columns)) and not pool.data.scales.keys() & set(names):
        is_by_size = of_clusters > _ONLY_LEVEL or of_level > _FOLLOWS_LEVEL
        if is_by_size and not all(map(is_rating, columns)):
            return "shares"
    are_ratings = sum(map(is_rating, columns)) >= max(_FEWEST_COLUMNS, len(columns) / 2)
    return "centred" if are_ratings and of_clusters > _ONLY_LEVEL else None


def _level_shares(features: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """The clusters' variance in level, over their variance in all directions and over the rows' in level."""
    scores = np.nan_to_num(features - np.nanmean(features, axis=0))
    scores /= np.where(scores.any(axis=0), scores.std(axis=0), 1)
    means, sizes = cluster_means(scores, labels), np.unique(labels, return_counts=True)[1]
    along = float(sizes @ np.square(means.mean(axis=1)))
    between, in_rows = sizes @ np.square(means).mean(axis=1), np.square(scores.mean(axis=1)).sum()
    return (along / between, along / in_rows) if along else (0.0, 0.0)


def _are_amounts(columns: np.ndarray) -> bool:
    """Like spending by category: none is negative, they are of one size, and they vary widely."""
    means = columns.mean(axis=1)
    is_alike = np.quantile(means, 0.75) <= _ALIKE * np.quantile(means, 0.25)
    return bool(columns.min() >= 0 and is_alike and (columns.std(axis=1) > _WIDE * means).mean() > 0.5)
