"""Which of a search's many fits are worth a reader's attention."""

from collections import defaultdict
from itertools import filterfalse

import numpy as np

from clusterreport.methods.search import Search, Trial
from clusterreport.selection.learned.candidate_set import CandidateSet
from clusterreport.selection.learned.expected_ari import discounted
from clusterreport.values.labeling import NOISE

_LEADERS = 20
_BULK, _HANDFUL = 0.9, 5  # a share of the rows, and a number of them
_FEWER_COLUMNS = 0.01  # of two near-copies, the one without the irrelevant columns is steadier and plainer
# The ARI from which a fit only copies a classic one, or a better one, of as many clusters.
_COPY_OF_CLASSIC, _COPY = 0.985, 0.95


def shortlist(
    search: Search, candidate_set: CandidateSet, probabilities: np.ndarray, *, keep_all: bool
) -> list[Trial]:
    """Classic or named methods' fits, and of others the leaders, each method's best and each k's.

    Fits that differ only in their noise rows count once. Of identical ones, the first should give the name.
    """
    trials, places = search.trials, candidate_set.places[: len(search.trials)]
    noise = np.array([np.count_nonzero(trial.fit.labels == NOISE) for trial in trials])
    scores = discounted((candidate_set.agreements @ probabilities)[places], noise / search.view.space.n)
    scores += _FEWER_COLUMNS * np.array([trial.view_name == "selected" for trial in trials])
    ks = candidate_set.labels.max(axis=1)[places] + 1
    offered = [i for i in np.argsort(-scores.round(9), kind="stable") if trials[i].is_offered]

    def is_classic(i: int) -> bool:
        trial = trials[i]
        is_usual = ks[i] <= search.ks[-1] or "bic" in trial.fit.details  # the lowest BIC must be there
        is_kept = trial.method.key in search.named or (trial.method.keeps_all_fits and is_usual)
        return keep_all or (is_kept and trial.view_name == "prepared")

    def copies(i: int, others: list[int], least: float) -> bool:
        is_alike = candidate_set.agreements[places[i], places[others]] >= least
        return bool((is_alike & (ks[others] == ks[i])).any())

    classics: list[int] = []
    for i in filter(is_classic, offered):
        siblings = [j for j in classics if trials[j].method == trials[i].method]
        if not (noise[i] and copies(i, siblings, _COPY_OF_CLASSIC)):
            classics.append(i)
    if not keep_all:
        classics = _without_outlier_splits(trials, classics)
    others: list[int] = []
    seen: set[object] = set()
    for i in filterfalse(is_classic, offered):
        if 0 < noise[i] < _HANDFUL and trials[i].method.key == "noisy":
            continue  # it found no noise to speak of, and only leaves a few rows without a cluster
        kinds = {trials[i].method.key, min(ks[i], search.ks[-1] + 1)}
        is_wanted = len(others) < _LEADERS or not kinds <= seen
        if is_wanted and not copies(i, classics, _COPY_OF_CLASSIC) and not copies(i, others, _COPY):
            others.append(i)
        seen |= kinds
    # A fit that gave exactly a kept partition costs nothing, and earns its method the credit.
    partitions = {places[i] for i in classics + others if not noise[i]}
    kept = {*classics, *others, *(i for i in offered if places[i] in partitions and not noise[i])}
    order = sorted(kept, key=lambda i: (not is_classic(i), trials[i].view_name != "selected", i))
    return [trials[i] for i in order]


def _without_outlier_splits(trials: list[Trial], kept: list[int]) -> list[int]:
    """Of a method's fits that only split off a few outliers, the first and last tell the whole story.

    Each would cost as much to score as the whole table.
    """
    outlier_splits = defaultdict(list)
    for i in sorted(kept):
        labels = trials[i].fit.labels
        sizes = np.bincount(labels[labels != NOISE])
        if sizes.max() > _BULK * len(labels) and sizes.min() < _HANDFUL:
            outlier_splits[trials[i].method.key].append(i)
    dropped = {i for fits in outlier_splits.values() for i in fits[1:-1]}
    return [i for i in kept if i not in dropped]
