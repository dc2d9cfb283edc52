"""Meta-features of how well each clustering's clusters describe their rows."""

import numpy as np

from clusterreport.geometry.space import Space
from clusterreport.methods.gaussians import Full, Tied
from clusterreport.selection.learned.consensus_features import MetaFeatures
from clusterreport.selection.learned.distinct_clusters import DistinctClusters
from clusterreport.selection.learned.spaces import Spaces

_AXES, _ROWS_PER_AXIS = 12, 10


def compactness_features(batch: DistinctClusters, space: Space) -> MetaFeatures:
    """The variance that the clusters explain, and their Calinski-Harabasz ratio."""
    points = space.components / np.abs(space.components).max()
    between = batch.used_by @ (np.square(batch.sums(points)).sum(axis=1) / batch.distinct_sizes)
    left = np.clip(1 - between / np.square(points).sum(), 1e-4, 1)
    return {
        "explained": -np.log(left),
        "variance_ratio": np.log((1 - left + 1e-4) / left / np.maximum(batch.k - 1, 1)),
    }


def likelihood_features(batch: DistinctClusters, spaces: Spaces) -> MetaFeatures:
    """With a Gaussian for each cluster: the penalised gain per row over one cloud."""
    n, points = batch.n, spaces.spaces["components"].components
    points = points[:, : min(_AXES, max(2, n // _ROWS_PER_AXIS))]
    points, p = points / points.std(axis=0), points.shape[1]
    floor = 1e-4 * np.eye(p)
    free, shared = Full(points, floor, prior=p + 2), Tied(points, floor, np.ones(n))
    families: dict[str, Full | Tied] = {"free": free, "shared": shared}
    all_sums, features = batch.sums(free.terms.T)[batch.distinct_ids], {}
    for name, family in families.items():
        sums = all_sums[:, : len(family.terms)]
        coefficients = family.estimate(sums, batch.k)[0]
        coefficients[:, 0] += np.log(batch.shares) + p * (np.log(2 * np.pi) + 1) / 2
        cost = (family.parameter_count(batch.k) - family.parameter_count(1) + batch.k - 1) * np.log(n) / 2
        features[f"icl_{name}"] = (batch.over_clusters(np.add, (coefficients * sums).sum(axis=1)) - cost) / n
    return features


def column_features(batch: DistinctClusters, spaces: Spaces) -> MetaFeatures:
    """How much of single columns the clusters explain. To explain a discrete one is only to restate it."""
    space, n, sizes = spaces.columns, batch.n, batch.distinct_sizes[:, None]
    varies = np.ptp(space.centred, axis=0) > 0
    totals = np.einsum("ij,ij->j", space.centred, space.centred)[varies] / n  # the columns' variances
    is_discrete, floors = spaces.is_discrete[varies], space.steps.floors[varies] / totals
    means, squares = (batch.means(space, power).compress(varies, axis=1) for power in (1, 2))
    between = np.square(means - (space.centre - space.shifted[1])[varies]) / totals
    explained = np.minimum(batch.used_by @ (between * (sizes / n)), 1)
    variances = (np.maximum(squares - means**2, 0) / totals * sizes + 2) / (sizes + 2)
    gains = -np.log((variances + floors) / (1 + floors)).sum(axis=1)[batch.distinct_ids] / 2
    likelihood = batch.over_clusters(np.add, (gains + np.log(batch.shares)) * batch.shares)
    by_irrelevant = batch.used_by @ (batch.sums(spaces.irrelevant) ** 2 / sizes / n)
    cost = (batch.k - 1) * len(totals) * np.log(n) / n
    return {
        "best_column": explained.max(axis=1),
        "mean_column": explained.mean(axis=1),
        "median_column": np.median(explained, axis=1),
        "best_discrete_column": explained[:, is_discrete].max(axis=1, initial=0),
        "mean_continuous_column": explained[:, ~is_discrete | is_discrete.all()].mean(axis=1),
        "best_irrelevant_column": by_irrelevant.max(axis=1),
        "icl_independent": (likelihood - cost) / np.sqrt(len(totals)),
    }
