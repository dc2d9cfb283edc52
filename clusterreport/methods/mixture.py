"""Gaussian mixtures."""

from contextlib import suppress
from typing import Any

import numpy as np

from clusterreport.errors import Undefined
from clusterreport.methods.centroid import kmeans_centres
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.rules import Mixture

_STARTS = 3
_MOST_COLUMNS_FOR_COVARIANCES = 60


def gmm(task: Task) -> list[Fit]:
    floor = _variance_floor(task.space.centred)
    return [_best_by_bic(task, k, floor) for k in task.ks]


def _variance_floor(points: np.ndarray) -> float:
    """The variance of rounding, so that no component shrinks onto one value of a coarse column."""
    variances = points.var(axis=0)
    if not variances.any():
        raise Undefined("all rows are equal")
    steps = np.diff(np.sort(points[:, variances > 0], axis=0), axis=0)
    rounding = np.where(steps > 0, steps, np.inf).min(axis=0).max() ** 2 / 12
    typical = np.median(variances[variances > 0])
    return float(np.clip(rounding, 1e-6 * typical, 0.1 * typical))


def _settings_to_try(n: int, p: int, k: int) -> list[dict[str, Any]]:
    forms = {
        "spherical": True,
        "diag": p > 1,
        "tied": p <= _MOST_COLUMNS_FOR_COVARIANCES and n > k + p,
        "full": 1 < p <= _MOST_COLUMNS_FOR_COVARIANCES and n > k * (p + 1),
    }
    plain = [{"covariance": form, "sphered_start": False} for form, possible in forms.items() if possible]
    return plain + [{"covariance": "full", "sphered_start": True}] * bool(forms["full"])


def _best_by_bic(task: Task, k: int, floor: float) -> Fit:
    from sklearn.mixture import GaussianMixture

    points, coordinates = task.space.centred, task.space.coordinates
    n, p = points.shape
    # These starts give all components one small covariance, so the first step is the k-means partition.
    plain = {"means_init": kmeans_centres(points, k, task.seed, _STARTS)}
    common = {"init_params": "random_from_data", "reg_covar": floor, "random_state": task.seed}
    fitted = []
    for settings in [task.like] if task.like else _settings_to_try(n, p, k):
        start = _sphered_start(points, k, task.seed, floor) if settings["sphered_start"] else plain
        model = GaussianMixture(k, covariance_type=settings["covariance"], **start, **common)
        with suppress(ValueError):  # a covariance has collapsed
            fitted.append((model.fit(points).bic(points), model, settings))
    if not fitted:
        raise Undefined("its covariances collapse")
    bic, best, settings = min(fitted, key=lambda each: each[0])
    rule = Mixture(best.weights_, best.means_ + (coordinates[0] - points[0]), _roots(best, k, p))
    memberships = rule.memberships(coordinates)
    return Fit(memberships.argmax(axis=1), rule, {"bic": bic, "memberships": memberships}, settings)


def _sphered_start(points: np.ndarray, k: int, seed: int, floor: float) -> dict[str, np.ndarray]:
    """k-means on rows with unit covariance, which finds long clusters that lie side by side."""
    values, vectors = np.linalg.eigh(points.T @ points / len(points))
    spreads = np.sqrt(np.maximum(values, 0) + floor)
    sphering = vectors / spreads
    means = kmeans_centres(points @ sphering, k, seed, _STARTS) * spreads @ vectors.T
    return {"means_init": means, "precisions_init": np.repeat([100 * (sphering @ sphering.T)], k, axis=0)}


def _roots(model: Any, k: int, p: int) -> np.ndarray:
    roots = model.precisions_cholesky_
    if model.covariance_type == "spherical":
        return np.repeat(roots[:, None], p, axis=1)
    return np.repeat(roots[None], k, axis=0) if model.covariance_type == "tied" else roots
