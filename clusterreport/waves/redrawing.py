"""The earlier clusters stay, except where the rows have changed. There the search's own clusters take over.

A search that merely prefers another reading changes nothing, so the analyst's merges and splits last.
"""

from typing import NamedTuple

import numpy as np

from clusterreport.catalog.limits import MIN_COUNT
from clusterreport.disclosure.control import EXACT
from clusterreport.methods.pool import Candidate
from clusterreport.profiling.significance import holm
from clusterreport.values.labeling import NOISE, Labeling
from clusterreport.values.variables import select
from clusterreport.waves.earlier import Earlier
from clusterreport.waves.lineage import OUTSIDE, Family, Lineage
from clusterreport.waves.significance import Share, of_means, of_shares, of_wider_spread
from clusterreport.waves.summary import clustered_columns, slots

_USUALLY_OUTSIDE = 0.01
_RISK = 0.001  # for each cluster
_LEAST_EXCESS = 0.04  # of a cluster's rows, that lie outside it beyond the usual share
_LEAST_IN_COMMON, _CLEAR_IN_COMMON = 0.6, 0.8
_RISK_OF_SHIFT = 0.02


class Redrawn(NamedTuple):
    codes: np.ndarray  # from 0, by the slots of a row's earlier cluster and of its cluster in the search
    strained: list[int]  # earlier clusters that stay although their rows have changed


def redraw(earlier: Earlier, best: Candidate, structure: str) -> Redrawn | None:
    """`best` is the search's candidate. None if the earlier clusters do not fit most of the rows."""
    lineage = earlier.lineage(best)
    placed = lineage.placed
    excess = _excess_outside(earlier, lineage, np.ones(len(placed.codes), dtype=bool))
    hosts = lineage.table[:, :-1].argmax(axis=0)
    is_new = lineage.is_unrelated & np.append(excess > 0, True)[hosts]
    is_old = ~np.append(is_new, False)[lineage.codes]
    is_changed = _excess_outside(earlier, lineage, is_old) >= _LEAST_EXCESS

    def takes_over(family: Family) -> bool:
        in_common = _in_common(family, lineage)
        if structure != "none" and is_changed[family.then].all() and in_common >= _LEAST_IN_COMMON:
            return True
        # Less is enough for a clear split or merge of clusters that the search had found by itself.
        is_clear = (
            structure == "clear" and family.fate in ("split", "merged") and in_common >= _CLEAR_IN_COMMON
        )
        return is_clear and all(
            code not in earlier.wave.steered
            and _has_shifted(earlier, code, best, is_old & (placed.codes == code))
            for code in family.then
        )

    is_adopted, is_kept = is_new.copy(), np.ones(earlier.k, dtype=bool)
    for family in lineage.families:
        if family.fate == "gone" or (family.then and takes_over(family)):
            is_adopted[family.now], is_kept[family.then] = True, False
    strained = np.flatnonzero(is_changed & is_kept)
    rows = lineage.table[:-1, :-1][:, ~is_adopted].sum(axis=1)
    if rows[strained].sum() > placed.weights.sum() / 2 or not is_kept.any():
        return None
    return Redrawn(_codes(lineage, is_kept, is_adopted), strained.tolist())


def _excess_outside(earlier: Earlier, lineage: Lineage, among: np.ndarray) -> np.ndarray:
    """By earlier cluster: the share of its rows outside it beyond the usual, or 0 if chance explains it."""
    placed, sizes = lineage.placed, earlier.wave.sizes.rows[:-1]
    excess = np.zeros(earlier.k)
    for code, size in enumerate(sizes):
        rows = among & (placed.codes == code)
        if rows.any():
            share = np.average(placed.distances[rows] >= OUTSIDE, weights=placed.weights[rows])
            then = Share(
                min(size, max(_USUALLY_OUTSIDE * size, MIN_COUNT / 2) + (earlier.rule_error or 0) * size),
                size,
            )
            if of_shares(then, Share(share * rows.sum(), rows.sum())) < _RISK:
                excess[code] = max(0, share - then.value)
    return excess


def _in_common(family: Family, lineage: Lineage) -> float:
    shared = lineage.shared
    either = max(shared[family.then].sum(), shared[:, family.now].sum())
    return shared[np.ix_(family.then, family.now)].sum() / either


def _has_shifted(earlier: Earlier, code: int, best: Candidate, among: np.ndarray) -> bool:
    """Whether its mean has moved, or its spread grown, in a clustered column. Without means, it may have."""
    if earlier.wave.means is None:
        return True
    data, rows = best.view.data, best.view.sample[among]
    columns, weights = clustered_columns(data.preparation, data.variables), data.weights
    p = []
    for then in (each for each in earlier.wave.means if each.column in columns):
        values = select(columns[then.column], rows)
        now = then.among(
            values, np.zeros(len(rows), int), 1, None if weights is None else weights[rows], EXACT
        )
        if now is not None:
            p += of_means(then, now, ([code], [0])).ravel().tolist()
            p += [] if isinstance(values, Labeling) else [of_wider_spread(then, code, values)]
    return bool((holm(np.array(p)) < _RISK_OF_SHIFT).any())


def _codes(lineage: Lineage, is_kept: np.ndarray, is_adopted: np.ndarray) -> np.ndarray:
    """A row whose earlier cluster has ended goes where most rows of its cluster in the search go."""
    placed, m, k = lineage.placed, len(is_kept), lineage.k
    kept_rows = lineage.table[:-1] * is_kept[:, None]
    # One of the search's clusters that has no rows of a kept one can only stand for itself.
    is_adopted = is_adopted | (kept_rows[:, :-1].sum(axis=0) == 0) & (lineage.table[-1, :-1] == 0)
    codes = np.tile(np.where(kept_rows.any(axis=0), kept_rows.argmax(axis=0), NOISE), (m + 2, 1))
    codes[np.flatnonzero(is_kept)] = np.flatnonzero(is_kept)[:, None]
    codes[m] = NOISE
    codes[:, np.flatnonzero(is_adopted)] = m + np.flatnonzero(is_adopted)
    used = np.setdiff1d(codes[slots(placed.codes, m), slots(lineage.codes, k)], [NOISE])
    return np.where(np.isin(codes, used), used.searchsorted(codes), NOISE)
