"""Do refits on subsamples find the same clusters? (Hennig 2007)"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

from clusterreport.errors import Undefined
from clusterreport.geometry.random import generator
from clusterreport.geometry.threads import thread_map
from clusterreport.geometry.view import View
from clusterreport.indexes.external import adjusted_rand, contingency
from clusterreport.methods.fit import Task
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.methods.views import task_on
from clusterreport.values.labeling import NOISE

REFITS = 10  # in a round
_SURE_ENOUGH = 0.03  # the standard error of the mean ARI
SHARE, MOST_ROWS = 0.8, 1200


@dataclass
class Stability:
    ari: float  # the mean agreement of the refits with the full fit, floored at 0
    jaccard: np.ndarray  # by cluster: the mean overlap with its best match
    refits: list[np.ndarray] = field(default_factory=list, repr=False)  # the labels of each draw

    @classmethod
    def of(cls, comparisons: list[np.ndarray], weights: list[float] | None = None) -> "Stability":
        mean = np.ma.filled(np.ma.average(np.ma.masked_invalid(comparisons), 0, weights), np.nan)
        return cls(max(0.0, float(mean[0])), mean[1:])


def stability(pool: Pool, names: Iterable[str], seed: int) -> dict[str, Stability]:
    """For those of `names` that have a method. A second round of refits follows where the first disagree."""
    candidates = [each for each in map(pool.candidates.__getitem__, names) if each.can_refit]
    refits = _round(candidates, range(REFITS), seed)

    def compared(candidate: Candidate) -> list[np.ndarray]:
        n, draws = len(candidate.labels), enumerate(refits[candidate])
        return [compare(candidate, drawn_rows(n, seed, draw), labels) for draw, labels in draws]

    found = {each: compared(each) for each in candidates}
    unsure = [each for each in candidates if np.std(found[each], axis=0)[0] > _SURE_ENOUGH * np.sqrt(REFITS)]
    for each, fits in _round(unsure, range(REFITS, 2 * REFITS), seed).items():
        refits[each] += fits
        found[each] = compared(each)
    return {each.name: replace(Stability.of(found[each]), refits=refits[each]) for each in candidates}


def drawn_rows(n: int, seed: int, draw: int) -> np.ndarray:
    """The positions in the sample on which all candidates are refitted in this draw."""
    return np.sort(generator(seed, draw).permutation(n)[: min(max(2, round(SHARE * n)), MOST_ROWS)])


def _round(candidates: list[Candidate], draws: range, seed: int) -> dict[Candidate, list[np.ndarray]]:
    """A refit for each draw. Candidates that one run of a method yields share it."""
    runs: dict[tuple[View, str, str], list[Candidate]] = defaultdict(list)
    for candidate in candidates:
        if candidate.fitter is not None:
            runs[candidate.view, candidate.method, repr(candidate.settings)].append(candidate)

    def refit(draw: int) -> dict[Candidate, np.ndarray]:
        rows = drawn_rows(len(candidates[0].labels), seed, draw)
        tasks = {view: task_on(view, [], seed + draw + 1, rows) for view in {key[0] for key in runs}}
        found = {each: each.refit(rows, seed + draw + 1) for each in candidates if each.refit}
        for (view, *_), run in runs.items():
            found.update(zip(run, refit_run(run, tasks[view]), strict=True))
        return found

    found = thread_map(refit, draws if candidates else [])
    return {candidate: [each[candidate] for each in found] for candidate in candidates}


def refit_on(candidate: Candidate, rows: np.ndarray, seed: int) -> np.ndarray:
    """Any candidate that `can_refit`, on these positions in the sample. The codes are the refit's own."""
    if candidate.refit is not None:
        return candidate.refit(rows, seed)
    return refit_run([candidate], task_on(candidate.view, [], seed, rows))[0]


def refit_run(run: list[Candidate], task: Task) -> list[np.ndarray]:
    """The labels for each of the candidates that one run of a method yields."""
    first, space = run[0], task.space
    assert first.fitter is not None
    ks = sorted({min(candidate.k, space.n) for candidate in run})
    try:
        fits = first.fitter(replace(task, method=first.method, ks=ks, refit_settings=first.settings))
    except Undefined:
        fits = []
    if not fits:  # such as a single mode: the clusters have dissolved
        return [np.zeros(space.n, dtype=int)] * len(run)
    return [fits[min(ks.index(min(candidate.k, space.n)), len(fits) - 1)].labels for candidate in run]


def compare(candidate: Candidate, rows: np.ndarray, refitted: np.ndarray) -> np.ndarray:
    """The ARI, with noise as a group of its own, and then each cluster's best Jaccard overlap."""
    original = candidate.labels[rows]
    table = contingency(original - NOISE, refitted - NOISE)
    union = table.sum(axis=1, keepdims=True) + table.sum(axis=0) - table
    best = (table / np.maximum(union, 1))[1:, 1:].max(axis=1, initial=0)
    overlaps = np.full(candidate.k, np.nan)
    overlaps[: len(best)] = np.where(table[1:].any(axis=1), best, np.nan)
    return np.r_[adjusted_rand(original - NOISE, refitted - NOISE), overlaps]
