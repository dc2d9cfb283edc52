"""Small groups that stand well apart get clusters of their own, however few of the rows they hold."""

import numpy as np

from clusterreport.catalog.methods import OUTLIER_GROUPS
from clusterreport.geometry.view import View
from clusterreport.indexes.external import adjusted_rand
from clusterreport.methods.assignment_rules import Centroids
from clusterreport.methods.fit import Fit
from clusterreport.methods.pool import codes_of_all_rows
from clusterreport.methods.search import Trial
from clusterreport.selection.learned.candidate_set import without_noise
from clusterreport.selection.learned.expected_ari import Posterior
from clusterreport.values.labeling import NOISE, present_codes

_MOSTLY = 0.5  # a cluster with less than this outside the groups was only their stand-in


def group_codes(view: View, groups: list[np.ndarray]) -> np.ndarray:
    """For each clustered row, its outlier group or -1."""
    codes = np.full(len(view.data.rows), NOISE, dtype=np.int16)
    for code, rows in enumerate(groups):
        codes[rows] = code
    return codes


def _with_groups(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The other rows of a cluster that was mostly such a group join the largest cluster."""
    outside = np.bincount(labels[groups == NOISE] + 1, minlength=labels.max() + 2)
    is_stray = (outside < _MOSTLY * np.bincount(labels + 1))[labels + 1] & (labels != NOISE)
    labels = np.where(is_stray, outside[1:].argmax(), labels)
    return np.where(groups == NOISE, labels, labels.max() + 1 + groups).astype(np.int16)


def posterior_with_groups(posterior: Posterior, view: View, groups: np.ndarray) -> Posterior:
    sampled = groups[view.sample]
    labels = [without_noise(view.space, _with_groups(codes, sampled)) for codes in posterior.labels]
    return Posterior(np.array(labels), posterior.probabilities)


def trials_with_groups(
    view: View, ranked: list[Trial], groups: np.ndarray, ks: list[int] | None
) -> list[Trial]:
    """The leading fit that has one of the `ks` once the groups are taken out of it, if there is any."""
    for trial in ranked:
        labels = trial.fit.labels
        with_groups = _with_groups(labels, groups[view.sample])
        if ks is not None and len(present_codes(with_groups)) not in ks:
            continue
        if trial.is_offered and adjusted_rand(labels + 1, with_groups + 1) == 1:
            break  # it has found them by itself
        if view.is_sampled:
            with_groups = _with_groups(codes_of_all_rows(trial.view, labels, trial.fit.rule), groups)
        return [_as_trial(view, Fit(with_groups, details={"made_from": trial}))]
    return []


def one_cluster(view: View) -> Trial:
    centre = view.space.features[:1]  # any will do
    return _as_trial(
        view, Fit(np.zeros(len(view.sample), dtype=np.int16), Centroids(centre)), is_offered=False
    )


def _as_trial(view: View, fit: Fit, *, is_offered: bool = True) -> Trial:
    return Trial(view, "prepared", OUTLIER_GROUPS, None, fit, is_offered, is_reference=False)
