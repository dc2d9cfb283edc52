"""The earlier clusters stay, except where the rows have changed. There the search's own clusters take over.

A search that merely prefers another reading changes nothing, so the analyst's merges and splits last.
"""

from typing import NamedTuple

import numpy as np

from clusterreport.catalog.limits import MIN_COUNT
from clusterreport.values.labeling import NOISE
from clusterreport.waves.earlier import Earlier
from clusterreport.waves.lineage import OUTSIDE, Family, Lineage
from clusterreport.waves.significance import Share, of_shares
from clusterreport.waves.summary import slots

_USUALLY_OUTSIDE = 0.01
_RISK = 0.001  # for each cluster
_LEAST_EXCESS = 0.04  # of a cluster's rows, that lie outside it beyond the usual share
_LEAST_IN_COMMON = 0.6


class Redrawn(NamedTuple):
    codes: np.ndarray  # from 0, by the slots of a row's earlier cluster and of its cluster in the search
    strained: list[int]  # earlier clusters that stay although their rows have changed


def redraw(earlier: Earlier, lineage: Lineage, has_groups: bool) -> Redrawn | None:
    """`lineage` leads to the search's clusters. None if the earlier ones do not fit most of the rows."""
    m, k, placed = earlier.k, lineage.k, lineage.placed
    excess = _excess_outside(earlier, lineage, np.ones(len(placed.codes), dtype=bool))
    hosts = lineage.table()[:, :-1].argmax(axis=0)
    is_new = lineage.is_unrelated & np.append(excess > 0, True)[hosts]
    is_changed = _excess_outside(earlier, lineage, ~np.append(is_new, False)[lineage.codes]) >= _LEAST_EXCESS

    is_adopted, is_kept = is_new.copy(), np.ones(m, dtype=bool)
    for family in lineage.families:
        if family.fate == "gone":
            is_kept[family.then] = False
        elif has_groups and family.then and _takes_over(family, lineage, is_changed):
            is_adopted[family.now], is_kept[family.then] = True, False
    strained = np.flatnonzero(is_changed & is_kept)
    rows = lineage.table()[:-1, :-1][:, ~is_adopted].sum(axis=1)
    if rows[strained].sum() > placed.weights.sum() / 2 or not is_kept.any():
        return None
    return Redrawn(_codes(lineage, is_kept, is_adopted, m, k), strained.tolist())


def _excess_outside(earlier: Earlier, lineage: Lineage, among: np.ndarray) -> np.ndarray:
    """By earlier cluster: the share of its rows outside it beyond the usual, or 0 if chance explains it."""
    placed, (*sizes, noise) = lineage.placed, earlier.wave.sizes.rows
    # A rule without noise puts those rows into clusters.
    misplaced = earlier.rule_error + (0 if (placed.codes == NOISE).any() else noise / (sum(sizes) + noise))
    excess = np.zeros(earlier.k)
    for code, size in enumerate(sizes):
        rows = among & (placed.codes == code)
        if rows.any():
            share = np.average(placed.distances[rows] >= OUTSIDE, weights=placed.weights[rows])
            then = Share(min(size, max(_USUALLY_OUTSIDE * size, MIN_COUNT / 2) + misplaced * size), size)
            if of_shares(then, Share(share * rows.sum(), rows.sum())) < _RISK:
                excess[code] = max(0, share - then.value)
    return excess


def _takes_over(family: Family, lineage: Lineage, is_changed: np.ndarray) -> bool:
    shared = lineage.shared
    either = max(shared[family.then].sum(), shared[:, family.now].sum())
    in_common = shared[np.ix_(family.then, family.now)].sum() / either
    return bool(is_changed[family.then].all()) and in_common >= _LEAST_IN_COMMON


def _codes(lineage: Lineage, is_kept: np.ndarray, is_adopted: np.ndarray, m: int, k: int) -> np.ndarray:
    """A row whose earlier cluster has ended goes where most rows of its cluster in the search go."""
    placed = lineage.placed
    kept_rows = lineage.table()[:-1] * is_kept[:, None]
    # One of the search's clusters that has no rows of a kept one can only stand for itself.
    is_adopted = is_adopted | (kept_rows[:, :-1].sum(axis=0) == 0) & (lineage.table()[-1, :-1] == 0)
    codes = np.tile(np.where(kept_rows.any(axis=0), kept_rows.argmax(axis=0), NOISE), (m + 2, 1))
    codes[np.flatnonzero(is_kept)] = np.flatnonzero(is_kept)[:, None]
    codes[m] = NOISE
    codes[:, np.flatnonzero(is_adopted)] = m + np.flatnonzero(is_adopted)
    used = np.setdiff1d(codes[slots(placed.codes, m), slots(lineage.codes, k)], [NOISE])
    return np.where(np.isin(codes, used), used.searchsorted(codes), NOISE)
