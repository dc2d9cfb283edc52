"""Meta-features of how well each clustering's clusters describe their rows."""

import numpy as np

from clusterreport.geometry.space import Space
from clusterreport.methods.gaussians import Full, Tied
from clusterreport.selection.learned.consensus_features import MetaFeatures
from clusterreport.selection.learned.partition_batch import PartitionBatch
from clusterreport.selection.learned.spaces import Spaces

_AXES, _ROWS_PER_AXIS = 12, 10


def compactness_features(batch: PartitionBatch, space: Space) -> MetaFeatures:
    """The variance that the clusters explain, and their Calinski-Harabasz ratio."""
    points = space.components / np.abs(space.components).max()
    between = batch.used_by @ (np.square(batch.sums(points)).sum(axis=1) / batch.sizes)
    left = np.clip(1 - between / np.square(points).sum(), 1e-4, 1)
    return {
        "explained": -np.log(left),
        "variance_ratio": np.log((1 - left + 1e-4) / left / np.maximum(batch.ks - 1, 1)),
    }


def likelihood_features(batch: PartitionBatch, spaces: Spaces) -> MetaFeatures:
    """With a Gaussian for each cluster: the penalised gain per row over one cloud."""
    n, points = batch.n, spaces.spaces["components"].components
    points = points[:, : min(_AXES, max(2, n // _ROWS_PER_AXIS))]
    points, p = points / points.std(axis=0), points.shape[1]
    floor = 1e-4 * np.eye(p)
    free, shared = Full(points, floor, prior=p + 2), Tied(points, floor, np.ones(n))
    families: dict[str, Full | Tied] = {"free": free, "shared": shared}
    all_sums, features = batch.sums(free.terms.T)[batch.of_slot], {}
    for name, family in families.items():
        sums = all_sums[:, : len(family.terms)]
        coefficients = family.estimate(sums, batch.ks)[0]
        coefficients[:, 0] += np.log(batch.shares) + p * (np.log(2 * np.pi) + 1) / 2
        cost = (family.parameter_count(batch.ks) - family.parameter_count(1) + batch.ks - 1) * np.log(n) / 2
        features[f"icl_{name}"] = (batch.total((coefficients * sums).sum(axis=1)) - cost) / n
    return features


def column_features(batch: PartitionBatch, spaces: Spaces) -> MetaFeatures:
    """How much of single columns the clusters explain. One that explains a coarse column only restates it."""
    varies = spaces.columns.steps.values > 1
    points, is_discrete, n = spaces.columns.centred[:, varies], spaces.is_discrete[varies], batch.n
    spreads, sizes = points.std(axis=0), batch.sizes[:, None]
    floors = spaces.columns.steps.floors[varies] / spreads**2
    points = points / spreads
    means, squares = np.split(batch.sums(np.hstack([points, points**2])) / sizes, 2, axis=1)
    explained = np.minimum(batch.used_by @ (means**2 * sizes / n), 1)
    variances = (np.maximum(squares - means**2, 0) * sizes + 2) / (sizes + 2)
    gains = -np.log((variances + floors) / (1 + floors)).sum(axis=1)[batch.of_slot] / 2
    cost = (batch.ks - 1) * len(spreads) * np.log(n) / n
    return {
        "best_column": explained.max(axis=1),
        "mean_column": explained.mean(axis=1),
        "median_column": np.median(explained, axis=1),
        "best_coarse_column": explained[:, is_discrete].max(axis=1, initial=0),
        "mean_fine_column": explained[:, ~is_discrete | is_discrete.all()].mean(axis=1),
        "best_idle_column": (batch.used_by @ (batch.sums(spaces.irrelevant) ** 2 / sizes / n)).max(axis=1),
        "icl_independent": (batch.total((gains + np.log(batch.shares)) * batch.shares) - cost)
        / np.sqrt(len(spreads)),
    }
