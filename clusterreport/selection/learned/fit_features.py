"""Signs of how well each clustering's clusters describe their rows."""

import numpy as np

from clusterreport.geometry.space import Space
from clusterreport.methods.gaussians import Free, Shared
from clusterreport.selection.learned.consensus_features import Signs
from clusterreport.selection.learned.partition_batch import PartitionBatch
from clusterreport.selection.learned.spaces import Spaces

_AXES, _ROWS_PER_AXIS = 12, 10


def compactness_signs(pieces: PartitionBatch, space: Space) -> Signs:
    """The variance that the clusters explain, and their Calinski-Harabasz ratio."""
    points = space.components / np.abs(space.components).max()
    between = pieces.used_by @ (np.square(pieces.sums(points)).sum(axis=1) / pieces.sizes)
    left = np.clip(1 - between / np.square(points).sum(), 1e-4, 1)
    return {
        "explained": -np.log(left),
        "variance_ratio": np.log((1 - left + 1e-4) / left / np.maximum(pieces.ks - 1, 1)),
    }


def likelihood_signs(pieces: PartitionBatch, spaces: Spaces) -> Signs:
    """With a Gaussian for each cluster: the penalised gain per row over one cloud."""
    n, points = pieces.n, spaces.spaces["components"].components
    points = points[:, : min(_AXES, max(2, n // _ROWS_PER_AXIS))]
    points, p = points / points.std(axis=0), points.shape[1]
    floor = 1e-4 * np.eye(p)
    free, shared = Free(points, floor, prior=p + 2), Shared(points, floor, np.ones(n))
    families: dict[str, Free | Shared] = {"free": free, "shared": shared}
    all_sums, signs = pieces.sums(free.terms.T)[pieces.of_slot], {}
    for name, family in families.items():
        sums = all_sums[:, : len(family.terms)]
        coefficients = family.estimate(sums, pieces.ks)[0]
        coefficients[:, 0] += np.log(pieces.shares) + p * (np.log(2 * np.pi) + 1) / 2
        cost = (family.parameter_count(pieces.ks) - family.parameter_count(1) + pieces.ks - 1) * np.log(n) / 2
        signs[f"icl_{name}"] = (pieces.total((coefficients * sums).sum(axis=1)) - cost) / n
    return signs


def column_signs(pieces: PartitionBatch, spaces: Spaces) -> Signs:
    """How much of single columns the clusters explain. One that explains a coarse column only restates it."""
    varies = spaces.columns.steps.values > 1
    points, is_coarse, n = spaces.columns.centred[:, varies], spaces.is_coarse[varies], pieces.n
    spreads, sizes = points.std(axis=0), pieces.sizes[:, None]
    floors = spaces.columns.steps.floors[varies] / spreads**2
    points = points / spreads
    means, squares = np.split(pieces.sums(np.hstack([points, points**2])) / sizes, 2, axis=1)
    explained = np.minimum(pieces.used_by @ (means**2 * sizes / n), 1)
    variances = (np.maximum(squares - means**2, 0) * sizes + 2) / (sizes + 2)
    gains = -np.log((variances + floors) / (1 + floors)).sum(axis=1)[pieces.of_slot] / 2
    cost = (pieces.ks - 1) * len(spreads) * np.log(n) / n
    return {
        "best_column": explained.max(axis=1),
        "mean_column": explained.mean(axis=1),
        "median_column": np.median(explained, axis=1),
        "best_coarse_column": explained[:, is_coarse].max(axis=1, initial=0),
        "mean_fine_column": explained[:, ~is_coarse | is_coarse.all()].mean(axis=1),
        "best_idle_column": (pieces.used_by @ (pieces.sums(spaces.idle) ** 2 / sizes / n)).max(axis=1),
        "icl_independent": (pieces.total((gains + np.log(pieces.shares)) * pieces.shares) - cost)
        / np.sqrt(len(spreads)),
    }
