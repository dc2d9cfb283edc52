"""k-means for a table without groups, where nothing but chance would decide between equally good cuts."""

from dataclasses import replace

import numpy as np

from clusterreport.geometry.random import random_rows
from clusterreport.geometry.sample import DEFAULT_SAMPLE, content_order
from clusterreport.geometry.space import Space
from clusterreport.geometry.sparse import cluster_sums
from clusterreport.geometry.threads import thread_map
from clusterreport.geometry.view import View
from clusterreport.indexes.external import adjusted_rand
from clusterreport.methods.centroid import kmeans, refine_on_all_rows
from clusterreport.methods.search import Trial
from clusterreport.methods.views import task_on

_REFITS, _SHARE, _MOST_ROWS = 6, 0.8, 1200
_LEAST_AGREEMENT = 0.01  # an ARI can be negative


def with_fixed_slices(view: View, trials: list[Trial], ks: list[int]) -> list[Trial]:
    """The same trials, with k-means fitted so that it follows from the table alone, and not from the seed.

    It starts on rows that are picked by their values, and then follows all rows. Its details hold its
    `slice_score` on those first rows: `per_slice`, times how well it comes back in parts of them.
    """
    places = {
        trial.k: place
        for place, trial in enumerate(trials)
        if trial.method.key == "kmeans" and trial.view_name == "prepared" and trial.k in ks
    }
    if not places or view.space.uses_mds:
        return trials
    rows = content_order(view.features)[:DEFAULT_SAMPLE]
    fixed, ks = view.with_sample(rows, np.ones(len(rows))), sorted(places)
    trials, fits = list(trials), kmeans(task_on(fixed, ks, seed=0))

    def agreements(draw: int) -> list[float]:
        part = random_rows(len(rows), min(max(ks[-1], round(_SHARE * len(rows))), _MOST_ROWS), draw)
        pairs = zip(fits, kmeans(task_on(fixed, ks, draw, part)), strict=True)
        return [adjusted_rand(fit.labels[part], refit.labels) for fit, refit in pairs]

    repeats = np.mean(thread_map(agreements, range(1, _REFITS + 1)), axis=0).clip(_LEAST_AGREEMENT)
    for k, fit, repeat in zip(ks, fits, repeats, strict=True):
        fit.details["slice_score"] = per_slice(fixed.space, fit.labels) * repeat
        if len(rows) < len(view.data.rows):
            fit = refine_on_all_rows(fit, view.points, view.data.weights)
        else:
            fit.labels = fit.labels[np.argsort(rows)]
        labels = fit.labels if view.is_sampled else fit.labels[view.sample]
        trial = trials[places[k]]
        trials[places[k]] = replace(
            trial, method=replace(trial.method, refine=""), fit=replace(fit, labels=labels)
        )
    return trials


def per_slice(space: Space, codes: np.ndarray) -> float:
    """The share of the variance that lies between the clusters, divided by their number. Noise is one too."""
    total = np.vdot(space.deviations, space.deviations) if space.is_weighted else space.squares.sum()
    return float(between_squares(space, codes).sum() / total / len(np.unique(codes)))


def between_squares(space: Space, codes: np.ndarray) -> np.ndarray:
    """For each column, the sum of squares between the clusters."""
    codes = np.unique(codes, return_inverse=True)[1]
    masses = np.bincount(codes, space.weights)
    sums = cluster_sums(space.shifted[0], codes, space.weights, len(masses))
    return masses @ np.square(sums / masses[:, None] - sums.sum(axis=0) / masses.sum())
