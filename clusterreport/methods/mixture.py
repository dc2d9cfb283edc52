"""Gaussian mixtures."""

from typing import Any

import numpy as np

from clusterreport.methods.centroid import kmeans_centres
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.rules import Mixture

_STARTS = 3
_MOST_COLUMNS_FOR_COVARIANCES = 60


def gmm(task: Task) -> list[Fit]:
    points = task.space.centred
    floor = _variance_floor(points)
    return [_best_form(task, points, k, floor) for k in task.ks]


def _variance_floor(points: np.ndarray) -> float:
    """The variance of rounding, so that no component shrinks onto one value of a coarse column."""
    variances = points.var(axis=0)
    steps = np.diff(np.sort(points[:, variances > 0], axis=0), axis=0)
    rounding = np.where(steps > 0, steps, np.inf).min(axis=0).max() ** 2 / 12
    typical = np.median(variances[variances > 0])
    return float(np.clip(rounding, 1e-6 * typical, 0.1 * typical))


def _best_form(task: Task, points: np.ndarray, k: int, floor: float) -> Fit:
    from sklearn.mixture import GaussianMixture

    n, p = points.shape
    forms = ["spherical"] + ["diag"] * (p > 1)
    if p <= _MOST_COLUMNS_FOR_COVARIANCES:
        forms += ["tied"] * (n > k + p) + ["full"] * (n > k * (p + 1) and p > 1)
    means = kmeans_centres(points, k, task.seed, _STARTS)
    # This start gives all components one small variance, so the first step is the k-means partition.
    start = {"init_params": "random_from_data", "means_init": means, "random_state": task.seed}
    models = [
        GaussianMixture(k, covariance_type=form, reg_covar=floor, **start).fit(points)
        for form in (forms if task.like is None else [task.like["covariance"]])
    ]
    bics = [model.bic(points) for model in models]
    best = models[int(np.argmin(bics))]
    coordinates = task.space.coordinates
    rule = Mixture(best.weights_, best.means_ + (coordinates[0] - points[0]), _roots(best, k, p))
    memberships = rule.memberships(coordinates)
    details = {"bic": min(bics), "memberships": memberships}
    return Fit(memberships.argmax(axis=1), rule, details, {"covariance": best.covariance_type})


def _roots(model: Any, k: int, p: int) -> np.ndarray:
    roots = model.precisions_cholesky_
    if model.covariance_type == "spherical":
        return np.repeat(roots[:, None], p, axis=1)
    return np.repeat(roots[None], k, axis=0) if model.covariance_type == "tied" else roots
