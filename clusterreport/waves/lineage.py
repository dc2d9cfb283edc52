"""Which present clusters come from which earlier ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from clusterreport.indexes.external import contingency
from clusterreport.values.labeling import NOISE
from clusterreport.waves.summary import slots

# Where a row lies: within the distance from an earlier centre that held 99% of its cluster, beyond, or far.
INSIDE, OUTSIDE, FAR = range(3)
# Hennig (2007) trusts no cluster below this Jaccard overlap. Above a half, none can have two matches.
_LEAST_OVERLAP = 0.6
_REMNANT = 0.25  # of a cluster's earlier share: so much may be its neighbours' tails
_LEAST_PART = 0.2
_STICKS_OUT, _LEAST_OUTSIDE = 3, 0.04

Fate = Literal["same", "redrawn", "split", "merged", "new", "gone"]


class Placed(NamedTuple):
    """A sample of the present rows, as the earlier wave's rule sees them."""

    codes: np.ndarray
    distances: np.ndarray  # INSIDE, OUTSIDE or FAR
    weights: np.ndarray  # the rows that each stands for
    shares: np.ndarray  # of the earlier rows, in each earlier cluster


class Family(NamedTuple):
    """The codes of earlier and present clusters that have their rows in common."""

    then: list[int]
    now: list[int]
    fate: Fate


@dataclass(frozen=True, eq=False)
class Lineage:
    placed: Placed
    codes: np.ndarray  # of the same rows, now
    k: int

    def _count(self, rows: np.ndarray | slice) -> np.ndarray:
        """These rows by earlier and present cluster, each with the noise last."""
        m, k = len(self.placed.shares), self.k
        cells = slots(self.placed.codes[rows], m).clip(max=m) * (k + 1) + slots(self.codes[rows], k)
        return np.bincount(cells, self.placed.weights[rows], (m + 1) * (k + 1)).reshape(m + 1, k + 1)

    @cached_property
    def table(self) -> np.ndarray:
        return self._count(slice(None))

    @cached_property
    def _expected(self) -> np.ndarray:
        return self.placed.shares * self.placed.weights.sum()

    @cached_property
    def is_unrelated(self) -> np.ndarray:
        """By present cluster: whether the rule puts its rows in earlier ones only for want of a choice.

        Such a cluster lies outside them. It is related all the same if it took their place: as one that
        moved a little, as a part of one that came apart, or between two that came together.
        """
        table, sizes = self.table[:-1, :-1], self.table.sum(axis=0)[:-1]
        outside, far = (
            self._count(self.placed.distances >= each).sum(axis=0)[:-1] / sizes.clip(1)
            for each in (OUTSIDE, FAR)
        )
        # Or it sticks out of one, where another lies well inside.
        hosts = table.argmax(axis=0)
        least = np.array([outside[hosts == host].min() for host in hosts])
        is_outside, is_far = (outside > 0.5) | (outside >= _STICKS_OUT * (least + _LEAST_OUTSIDE)), far > 0.5
        staying = table[:, ~is_outside].sum(axis=1)
        is_vacated = staying < _REMNANT * self._expected
        # A cluster that has lost about as many rows as now lie beside it has shed them.
        has_shed = np.abs(table.sum(axis=1) - self._expected) < np.abs(staying - self._expected) / 2
        replaces = (table >= _LEAST_PART * sizes) & is_outside & is_vacated[:, None]
        is_one_of_several = (replaces.sum(axis=0) > 1) | replaces[replaces.sum(axis=1) > 1].any(axis=0)
        has_moved = (table[is_vacated | has_shed].sum(axis=0) > sizes / 2) & ~is_far
        return is_outside & ~is_one_of_several & ~has_moved

    @cached_property
    def shared(self) -> np.ndarray:
        """Rows by earlier and present cluster, each with those in none last."""
        table, unrelated = self.table.copy(), np.flatnonzero(self.is_unrelated)
        table[-1, unrelated], table[:-1, unrelated] = table[:, unrelated].sum(axis=0), 0
        return table

    @cached_property
    def matches(self) -> dict[int, int]:
        """By earlier cluster, the present one that is the same. One that halved, merged or went has none."""
        return {
            int(then): int(now) for then, now in np.argwhere(jaccard(self.shared)[:-1, :-1] >= _LEAST_OVERLAP)
        }

    @cached_property
    def families(self) -> list[Family]:
        """Two clusters are linked if one has most of the other's rows. Present clusters' order decides."""
        table, m = self.shared[:-1, :-1], len(self.placed.shares)
        then_rows, now_rows = self.shared.sum(axis=1)[:-1], self.shared.sum(axis=0)[:-1]
        is_remnant = (then_rows < _REMNANT * self._expected) & ~np.isin(range(m), list(self.matches))
        graph = np.zeros((m + self.k,) * 2, dtype=bool)
        graph[:m, m:] = (table > np.minimum(then_rows[:, None], now_rows) / 2) & ~is_remnant[:, None]
        groups = connected_components(graph, directed=False)[1]
        found = []
        for group in dict.fromkeys([*groups[m:], *groups[:m]]):
            then, now = (np.flatnonzero(part == group).tolist() for part in (groups[:m], groups[m:]))
            found.append(Family(then, now, self._fate(then, now)))
        return found

    def _fate(self, then: list[int], now: list[int]) -> Fate:
        match len(then), len(now):
            case 0, _:
                return "new"
            case _, 0:
                return "gone"
            case 1, 1:
                return "same" if then[0] in self.matches else "redrawn"
            case 1, _:
                return "split"
            case _, 1:
                return "merged"
        return "redrawn"


def jaccard(shared: np.ndarray) -> np.ndarray:
    """From a table of the rows that two clusterings share."""
    return shared / (shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared).clip(1)


def best_overlaps(labels: np.ndarray, others: np.ndarray) -> np.ndarray:
    """Each cluster's Jaccard overlap with the likest of the others."""
    return jaccard(contingency(labels - NOISE, others - NOISE))[1:, 1:].max(axis=1, initial=0)
