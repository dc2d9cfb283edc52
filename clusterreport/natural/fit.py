"""Signs of how well each clustering's clusters describe their rows."""

from collections.abc import Iterator

import numpy as np

from clusterreport.geometry.space import Space
from clusterreport.methods.gaussians import Free, Shared
from clusterreport.natural.pieces import Pieces
from clusterreport.natural.scene import Scene
from clusterreport.natural.support import Signs

_ROWS = 800  # on which means over rows are taken; the sample's order is as good as random
_AXES, _ROWS_PER_AXIS = 12, 10


def _by_row(
    pieces: Pieces, by_slot: np.ndarray
) -> Iterator[tuple[np.ndarray, tuple[np.ndarray, np.ndarray]]]:
    """Each clustering's part of a table of slots by rows, and the place in it of each row's own cluster."""
    rows = np.arange(by_slot.shape[1])
    for slots, codes in zip(pieces.each(), pieces.labels[:, : len(rows)], strict=True):
        yield by_slot[slots], (codes, rows)


def compactness_signs(pieces: Pieces, space: Space) -> Signs:
    """The variance left, Calinski-Harabasz, and the silhouette of root mean squared distances."""
    points = space.components / np.abs(space.components).max()
    squares = np.square(points).sum(axis=1)
    means = pieces.sums(np.column_stack([points, squares])) / pieces.sizes[:, None]
    centres, mean_squares = means[:, :-1], means[:, -1]
    variances = (mean_squares - np.square(centres).sum(axis=1))[pieces.of_slot]
    left = np.clip(pieces.total(variances * pieces.shares) / squares.mean(), 1e-4, 1)
    apart = squares[:_ROWS] + mean_squares[:, None] - 2 * centres @ points[:_ROWS].T
    silhouettes = []
    for distances, own in _by_row(
        pieces, np.sqrt(np.maximum(apart, 1e-24), dtype=np.float32)[pieces.of_slot]
    ):
        inside = distances[own]
        distances[own] = distances.max()
        outside = distances.min(axis=0)
        silhouettes.append(((outside - inside) / np.maximum(inside, outside)).mean())
    return {
        "explained": -np.log(left),
        "variance_ratio": np.log((1 - left + 1e-4) / left / np.maximum(pieces.ks - 1, 1)),
        "silhouette": np.array(silhouettes),
    }


def likelihood_signs(pieces: Pieces, scene: Scene) -> Signs:
    """With a Gaussian for each cluster: the penalised gain per row over one cloud, and how sure rows are."""
    n, points = pieces.n, scene.spaces["components"].components
    points = points[:, : min(_AXES, max(2, n // _ROWS_PER_AXIS))]
    points, p = points / points.std(axis=0), points.shape[1]
    floor = 1e-4 * np.eye(p)
    free, shared = Free(points, floor, prior=p + 2), Shared(points, floor, np.ones(n))
    families: dict[str, Free | Shared] = {"free": free, "shared": shared}
    sums = pieces.sums(free.terms.T)[pieces.of_slot]
    signs: Signs = {}
    for name, family in families.items():
        coefficients = family.estimate(sums[:, : len(family.terms)], pieces.ks)[0]
        coefficients[:, 0] += np.log(pieces.shares) + p * (np.log(2 * np.pi) + 1) / 2
        means = []
        for logs, own in _by_row(pieces, (coefficients @ family.terms[:, :_ROWS]).astype(np.float32)):
            highest, mine = logs.max(axis=0), logs[own]
            mixed = np.log(np.exp(np.maximum(logs - highest, -30)).sum(axis=0)) + highest
            means.append([(mixed - mine).mean(), np.exp(np.maximum(mine - mixed, -30)).mean()])
        doubt, sure = np.array(means).T
        classified = pieces.total((coefficients * sums[:, : len(family.terms)]).sum(axis=1)) / n
        cost = (family.parameter_count(pieces.ks) - family.parameter_count(1) + pieces.ks - 1) / n
        signs |= {
            f"bic_{name}": classified + doubt - cost * np.log(n) / 2,
            f"aic_{name}": classified + doubt - cost,
            f"icl_{name}": classified - cost * np.log(n) / 2,
            f"unsure_{name}": np.log(1.005 - sure),
        }
    return signs


def column_signs(pieces: Pieces, scene: Scene) -> Signs:
    """How much of single columns the clusters explain. One that explains a coarse column only restates it."""
    varies = scene.columns.steps.values > 1
    points, is_coarse, n = scene.columns.centred[:, varies], scene.is_coarse[varies], pieces.n
    spreads, sizes = points.std(axis=0), pieces.sizes[:, None]
    floors = scene.columns.steps.floors[varies] / spreads**2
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
        "best_idle_column": (pieces.used_by @ (pieces.sums(scene.idle) ** 2 / sizes / n)).max(axis=1),
        "icl_independent": (pieces.total((gains + np.log(pieces.shares)) * pieces.shares) - cost)
        / np.sqrt(len(spreads)),
    }
