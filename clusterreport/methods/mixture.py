"""Gaussian mixtures. Those with covariances lie on the leading principal axes, so they work at any width."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import entr

from clusterreport.indexes.external import adjusted_rand
from clusterreport.methods.assignment_rules import Mixture
from clusterreport.methods.em import Run, best_for_each_k, run_em
from clusterreport.methods.fit import Fit, Task
from clusterreport.methods.gaussians import Diagonal, Full, Tied
from clusterreport.methods.lloyd import Lloyd
from clusterreport.methods.starts import PLAIN, first_runs, following_weights

_SHARED_AXES, _FREE_AXES = 30, 15
_ROWS_PER_AXIS = 5
_MERGED, _MERGE_ROUNDS = ", merged", 2
_SAME_OPTIMUM = 0.9  # in ARI
_FIRST_NOISE = 0.1  # the share of rows, the loneliest, with which the noise component starts
_NOISE_NEIGHBOUR = 10
_CORE, _CORE_STARTS = "core", 3  # k-means without those rows
_BARELY_SHRUNKEN = 0.02  # rows of the shared covariance that keep a free one from collapsing
FORMS = {
    "spherical": "spherical clusters of varying size",
    "diag": "clusters that are stretched along the columns",
    "tied": "one covariance that all clusters share",
    "full": "a covariance of its own for each cluster",
}


class _Subspace(NamedTuple):
    """Some leading principal axes, the rows on them, and the least covariance there."""

    axes: np.ndarray
    points: np.ndarray
    floor: np.ndarray

    @classmethod
    def of(cls, task: Task, most: int) -> "_Subspace":
        space = task.space
        axes = space.axes[:, : min(most, max(2, space.n // _ROWS_PER_AXIS))]
        return cls(axes, space.components[:, : axes.shape[1]], axes.T * task.variance_floors @ axes)

    @property
    def shrunken(self) -> Full:
        return Full(self.points, self.floor, prior=self.points.shape[1] + 2)


def tied(task: Task) -> list[Fit]:
    axes = _Subspace.of(task, _SHARED_AXES).axes
    return [_fit(task, run, axes) for run in task.once_for_ks(_shared_runs)]


def shrunken(task: Task) -> list[Fit]:
    axes = _Subspace.of(task, _FREE_AXES).axes
    return [_fit(task, run, axes) for run in task.once_for_ks(_shrunken_runs)]


def noisy(task: Task) -> list[Fit]:
    subspace = _Subspace.of(task, _FREE_AXES)
    reach = task.space.neighbours(_NOISE_NEIGHBOUR)[1][:, -1]
    is_near = reach <= np.quantile(reach, 1 - _FIRST_NOISE)
    # The noise fills the rows' box, which the variance floor widens as it does the Gaussians.
    sides = np.sqrt(np.ptp(subspace.points, axis=0) ** 2 + 12 * subspace.floor.diagonal())
    level = float(-np.log(sides).sum())
    starts = []
    if task.refit_start != _CORE:
        starts += best_for_each_k(task.once_for_ks(_shrunken_runs))
    if not task.is_refit or task.refit_start == _CORE:
        results = Lloyd(subspace.points, task.row_weights * is_near).best(task.ks, task.seed, _CORE_STARTS)
        starts += [Run.of(each.labels, _CORE) for each in results]
    family, weights = subspace.shrunken, task.row_weights
    runs = [Run(run.memberships * is_near, run.start, level) for run in starts]
    runs = best_for_each_k(run_em(family, runs, weights, short=True))
    return [_fit(task, run, subspace.axes) for run in run_em(family, runs, weights)]


def _shared_runs(task: Task) -> list[Run]:
    """For each k, the run from k-means and, if another start leads somewhere likelier, that one too."""
    subspace = _Subspace.of(task, _SHARED_AXES)
    weights = task.row_weights
    family = Tied(subspace.points, subspace.floor, weights)
    if task.refit_start.endswith(_MERGED):  # a refit goes the way that its original went
        ks = [min(k + 1, task.space.n) for k in task.ks]
        finer = replace(task, ks=ks, refit_settings={"start": task.refit_start.removesuffix(_MERGED)})
        return run_em(family, [_merged(run) for run in _shared_runs(finer) if run.k > 2], weights)
    runs = run_em(family, first_runs(task), weights, short=True)
    for merges in range(0 if task.is_refit else _MERGE_ROUNDS):
        # A start with a component to spare often finds every group, and splits one.
        latest = [run for run in best_for_each_k(runs) if run.start.count(_MERGED) == merges]
        runs += run_em(family, [_merged(run) for run in latest if run.k - 1 in task.ks], weights, short=True)
    runs = following_weights(task, runs)
    plain = {run.k: run for run in runs if run.start == PLAIN}

    def is_other(run: Run) -> bool:
        return run.k not in plain or adjusted_rand(run.labels, plain[run.k].labels) < _SAME_OPTIMUM

    return run_em(family, [*plain.values(), *filter(is_other, best_for_each_k(runs))], weights)


def _merged(run: Run) -> Run:
    """Without the border that costs least by Ward's criterion, under the shared covariance."""
    means, roots = run.parameters
    costs = squareform(pdist(means @ roots[0], "sqeuclidean")) / np.add.outer(1 / run.shares, 1 / run.shares)
    kept, lost = np.unravel_index(np.argmin(costs + np.diag(np.full(run.k, np.inf))), costs.shape)
    memberships = run.memberships.copy()
    memberships[kept] += memberships[lost]
    return Run(np.delete(memberships, lost, axis=0), run.start + _MERGED)


def _shrunken_runs(task: Task) -> list[Run]:
    starts = [run.again() for run in task.once_for_ks(_shared_runs)]
    return run_em(_Subspace.of(task, _FREE_AXES).shrunken, starts, task.row_weights)


def _fit(task: Task, run: Run, axes: np.ndarray | None) -> Fit:
    means, roots = run.parameters
    means = means + (task.space.shifted[1] if axes is None else task.space.centre @ axes)
    rule = Mixture(run.shares, means, roots, axes, run.noise_level)
    return Fit(run.labels, rule, {"memberships": run.memberships.T}, {"start": run.start})


def gmm(task: Task) -> list[Fit]:
    """For each k, the covariance form with the lowest BIC."""
    fits = [fit for form in task.to_try("covariance", FORMS) for fit in _fits_with_bic(task, form)]
    best: dict[int, Fit] = {}
    for fit in sorted(fits, key=lambda fit: round(fit.details["bic"], 6)):
        best.setdefault(fit.details["components"], fit)
    if one_cloud := best.pop(1, None):
        for fit in best.values():
            fit.details["one_cloud"] = {key: one_cloud.details[key] for key in ("bic", "icl", "covariance")}
    return [best[k] for k in sorted(best)]


def _fits_with_bic(task: Task, form: str) -> list[Fit]:
    """One component too, unless this is a refit. Lower values are better."""
    space, weights, axes = task.space, task.row_weights, None
    family: Diagonal | Tied | Full
    if form in ("spherical", "diag"):
        family = Diagonal(space.shifted[0], task.variance_floors, spherical=form == "spherical")
        starts, rest, further = first_runs(task, [PLAIN]), 0.0, 0
    else:
        axes, points, floor = _Subspace.of(task, _SHARED_AXES if form == "tied" else _FREE_AXES)
        if form == "tied":
            family, starts = Tied(points, floor, weights), best_for_each_k(task.once_for_ks(_shared_runs))
        else:
            family = Full(points, floor, _BARELY_SHRUNKEN)
            starts = best_for_each_k(task.once_for_ks(_shrunken_runs))
            starts = [run for run in starts if task.is_refit or run.k * (axes.shape[1] + 1) < space.n]
        rest, count = _beyond(task, axes.shape[1])
        further = count - family.parameter_count(1)
    if not task.is_refit:
        starts = [Run(np.ones((1, space.n)), PLAIN), *starts]
    fits = []
    for run in run_em(family, [run.again() for run in starts], weights):
        if form == "full" and not task.is_refit and run.shares.min() * space.n < family.p + 2:
            continue  # so few rows fit a covariance of their own perfectly
        count = family.parameter_count(run.k) + run.k - 1 + further
        bic = float(np.log(space.n) * count - 2 * space.n * (run.likelihood + rest))
        icl = bic + 2 * float(entr(run.memberships).sum(axis=0) @ weights)
        fit = _fit(task, run, axes)
        details = {"bic": bic, "icl": icl, "covariance": form, "components": run.k}
        fits.append(replace(fit, details=fit.details | details, settings=fit.settings | {"covariance": form}))
    return fits


def _beyond(task: Task, used: int) -> tuple[float, int]:
    """The mean log density in the directions past the `used` axes, which all components share.

    With it, the parameters of one such cloud: a mean, the leading axes with their variances, and one
    variance for all other directions.
    """
    space, weights = task.space, task.row_weights
    p, known = space.axes.shape
    variances, floors = weights @ space.components**2 / space.n, task.variance_floors @ space.axes**2
    if others := p - known:
        left = max(0.0, weights @ space.squares / space.n - variances.sum())
        variances = np.r_[variances, np.full(others, left / others)]
        floors = np.r_[floors, np.full(others, max(task.variance_floors.sum() - floors.sum(), 0) / others)]
    fitted = np.maximum(variances + floors, task.variance_floors.min())[used:]
    density = -(np.log(2 * np.pi * fitted) + variances[used:] / fitted).sum() / 2
    return float(density), p + p * known - known * (known - 1) // 2 + min(others, 1)
