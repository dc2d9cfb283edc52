"""Latent classes: inside a class, every column is independent of the others."""

import numpy as np
from scipy.sparse import csr_array

from clusterreport.errors import Undefined
from clusterreport.geometry.sparse import stacked
from clusterreport.methods.assignment_rules import Classes
from clusterreport.methods.em import best_for_each_k, run_em
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.gaussians import Diagonal
from clusterreport.methods.starts import PLAIN, first_runs, following_weights

_PRIOR_ROWS = 2  # with the whole table's shares, so that no class rules a category out
_FIRST_DOUBT = 0.2


class _Items:
    """Each category has a probability in each class, and each number a Gaussian."""

    def __init__(self, task: Task):
        space, points = task.space, task.space.coordinates
        self.numeric = np.setdiff1d(np.arange(points.shape[1]), np.concatenate(task.categories))
        self.centre = space.centre
        floors = space.steps.floors[self.numeric]
        self.numbers = Diagonal(points[:, self.numeric] - self.centre[self.numeric], floors, spherical=False)
        # Each level's indicator is offset + slope * feature. A yes/no column has one feature for both.
        levels, largest = [], points.max(axis=0)
        for features in task.categories:
            slope = 1 / (largest[features].max() or 1)
            levels += [(feature, 0, slope) for feature in features]
            levels += [(features[0], 1, -slope)] if len(features) == 1 else []
        self.features, self.offsets, self.slopes = map(np.array, zip(*levels, strict=True))
        if space.sparse is None:
            indicators = self.offsets + self.slopes * points[:, self.features]
        else:
            offsets = csr_array(np.ones((space.n, 1))) @ csr_array(self.offsets[None])
            indicators = offsets + space.sparse[:, self.features] * self.slopes
        self.overall = indicators.mean(axis=0) + 1e-9
        self.terms = stacked([self.numbers.terms, indicators.T])

    def estimate(self, sums: np.ndarray, ks: np.ndarray) -> tuple[np.ndarray, tuple[np.ndarray, ...]]:
        of_numbers, counts = np.split(sums, [len(self.numbers.terms)], axis=1)
        logs = np.log((counts + _PRIOR_ROWS * self.overall) / (sums[:, :1] + _PRIOR_ROWS))
        gaussians = self.numbers.estimate(of_numbers, ks)[0]
        return np.hstack([gaussians, logs]), (gaussians, logs)

    def rule(self, shares: np.ndarray, gaussians: np.ndarray, logs: np.ndarray) -> Classes:
        slopes, curvatures = np.zeros((2, len(shares), len(self.centre)))
        slopes[:, self.numeric], curvatures[:, self.numeric] = np.split(gaussians[:, 1:], 2, axis=1)
        np.add.at(slopes.T, self.features, (logs * self.slopes).T)
        at_centre = logs @ (self.offsets + self.slopes * self.centre[self.features])
        return Classes(self.centre, np.log(shares) + gaussians[:, 0] + at_centre, slopes, curvatures)


def latent(task: Task) -> list[Fit]:
    if not task.categories:
        raise Undefined("it needs a categorical column, and the Euclidean metric")
    items, weights = _Items(task), task.row_weights
    runs = first_runs(task, [PLAIN, "ward", "local"])
    for run in runs:
        run.memberships = (1 - _FIRST_DOUBT) * run.memberships + _FIRST_DOUBT / run.k
    runs = following_weights(task, run_em(items, runs, weights, short=True))
    runs = run_em(items, best_for_each_k(runs), weights)
    fits = []
    for run in runs:
        rule = items.rule(run.shares, *run.parameters)
        fits.append(Fit(run.labels, rule, {"memberships": run.memberships.T}, {"start": run.start}))
    return fits
