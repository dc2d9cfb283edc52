"""An edited clustering's refit: its method is fitted to a subsample, and the edits are made again."""

from dataclasses import replace

import numpy as np

from clusterreport.indexes.clusterings import attach_noise
from clusterreport.methods.pool import Candidate
from clusterreport.methods.views import task_on
from clusterreport.profiling.overlap import matching_codes
from clusterreport.selection.stability import refit_on, refit_run
from clusterreport.values.labeling import NOISE


def replay_merge(parent: Candidate, merged: list[int], rows: np.ndarray, seed: int) -> np.ndarray:
    labels = _refitted(parent, rows, seed)
    return np.where(np.isin(labels, merged), merged[0], labels)


def replay_split(parent: Candidate, code: int, parts: Candidate, rows: np.ndarray, seed: int) -> np.ndarray:
    """The method that found the `parts` is fitted to whichever rows the refit puts in that cluster."""
    labels = _refitted(parent, rows, seed)
    inside = np.flatnonzero(labels == code)
    if len(inside) <= 2 * parts.k:
        return labels
    whole = parent.view
    view = replace(parts.view, data=whole.data, sample=whole.sample[rows[inside]], sampling_weights=None)
    [found] = refit_run([parts], task_on(view, [], seed))
    if (found != NOISE).any():
        labels[inside] = labels.max() + 1 + attach_noise(view.space, found)
    return labels


def _refitted(parent: Candidate, rows: np.ndarray, seed: int) -> np.ndarray:
    """Each of the parent's codes goes to one cluster of the refit at most, so no edit repairs a refit."""
    labels = refit_on(parent, rows, seed)
    matches = matching_codes(parent.labels[rows], parent.k, labels, int(labels.max()) + 1)
    return np.append(matches, NOISE)[labels]
