"""Small groups that stand well apart get clusters of their own, however few of the rows they hold."""

from dataclasses import replace

import numpy as np

from clusterreport.catalog.methods import CARVED
from clusterreport.geometry.view import View
from clusterreport.indexes.external import agreement
from clusterreport.methods.fit import Fit
from clusterreport.methods.pool import codes_of_all_rows
from clusterreport.methods.search import Find
from clusterreport.selection.learned.candidate_set import completed
from clusterreport.selection.learned.expected_ari import Beliefs
from clusterreport.values.labeling import NOISE, present_codes

_MOSTLY = 0.5  # a cluster with less than this outside the groups was only their stand-in


def group_codes(view: View, groups: list[np.ndarray]) -> np.ndarray:
    """For each clustered row, its detached group or -1."""
    codes = np.full(len(view.data.rows), NOISE, dtype=np.int16)
    for code, rows in enumerate(groups):
        codes[rows] = code
    return codes


def _carved(labels: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """The stray rows of a cluster that was mostly such a group join the largest cluster."""
    outside = np.bincount(labels[groups == NOISE] + 1, minlength=labels.max() + 2)
    is_stray = (outside < _MOSTLY * np.bincount(labels + 1))[labels + 1] & (labels != NOISE)
    labels = np.where(is_stray, outside[1:].argmax(), labels)
    return np.where(groups == NOISE, labels, labels.max() + 1 + groups).astype(np.int16)


def carved_beliefs(beliefs: Beliefs, view: View, groups: np.ndarray, *, rest_is_one: bool) -> Beliefs:
    if rest_is_one:
        beliefs = Beliefs(np.zeros_like(beliefs.labels[:1]), np.ones(1))
    labels = [completed(view.space, _carved(codes, groups[view.sample])) for codes in beliefs.labels]
    return replace(beliefs, labels=np.array(labels))


def carved_finds(
    view: View, ranked: list[Find], groups: np.ndarray, ks: list[int] | None, *, rest_is_one: bool
) -> list[Find]:
    """The leading fit that then has one of the `ks`, or all other rows as one, with the groups taken out."""
    for find in [None] if rest_is_one else ranked:
        labels = np.zeros(len(view.sample), dtype=np.int16) if find is None else find.fit.labels
        carved = _carved(labels, groups[view.sample])
        if ks is not None and len(present_codes(carved)) not in ks:
            continue
        if find is not None and find.is_offered and agreement(labels + 1, carved + 1) == 1:
            break  # it has found them by itself
        if view.is_sampled:
            rest = (
                np.zeros_like(groups) if find is None else codes_of_all_rows(find.view, labels, find.fit.rule)
            )
            carved = _carved(rest, groups)
        return [Find(view, "prepared", CARVED, None, Fit(carved), is_offered=True, is_witness=False)]
    return []
