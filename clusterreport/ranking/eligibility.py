"""Which candidates may be recommended at all."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from clusterreport.data.labeling import present_codes
from clusterreport.geometry.space import Space
from clusterreport.indexes.clusterings import Clusterings
from clusterreport.indexes.connectedness import is_border
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.options import Options
from clusterreport.ranking import policy

_STEP_ROWS = 200

FaultKind = Literal["truth", "supervised", "one_cluster", "noise", "dominant", "other_k", "small", "unstable"]


class Fault(NamedTuple):
    """Why a candidate cannot be recommended: what was measured, and the limit that it breaks."""

    kind: FaultKind
    value: float = np.nan
    limit: float = np.nan


@dataclass(frozen=True)
class Eligibility:
    faults: dict[str, Fault]
    relaxed: bool  # whether the limits on size gave way, since nothing that was asked for met them
    small_groups: list[int]  # the rows of each group that stands apart but is too small, largest first


def eligibility(pool: Pool, scored: Clusterings, options: Options) -> Eligibility:
    """`scored` holds the candidates in order."""
    n = len(pool.data.rows)
    chose_k, chose_methods = options.k != Options().k, bool(options.methods or options.estimators)
    separations = np.minimum.reduceat(scored.grouped(scored.sweep.nearest_other), scored.starts)
    past_a_gap = separations > scored.gaps
    aloof = scored.cluster_sums(is_border(scored)) <= policy.MOST_BORDER_ROWS * scored.sizes
    gaps = np.maximum(scored.gaps, _usual_step(pool.space))  # equal rows have no gaps of their own
    striking = separations > np.maximum(policy.APART_BEYOND_CHANCE * gaps, pool.space.pairs.mean / 2)
    striking &= scored.sizes >= policy.FEWEST_ROWS_OF_A_GROUP

    faults, small_groups = {}, set()
    for candidate, first in zip(pool.candidates.values(), scored.first_ids, strict=True):
        sizes, least = candidate.estimated_sizes, _smallest(n, candidate.k)
        codes = present_codes(candidate.labels)
        ids = first + np.arange(len(codes))
        distinct = past_a_gap[ids] | (aloof[ids] & (sizes[codes] >= least))
        waived = np.zeros(candidate.k, dtype=bool)
        waived[codes] = distinct & (sizes[codes] >= max(policy.DISTINCT_ROWS, policy.DISTINCT_SHARE * n))
        too_small = ~waived & (sizes < least)
        if candidate.kind == "fitted":
            for code in codes[striking[ids] & too_small[codes]]:
                small_groups.add(frozenset(np.flatnonzero(candidate.labels == code).tolist()))
        if fault := _fault_of(candidate, sizes, waived, n):
            faults[candidate.name] = fault
        elif chose_k and not chose_methods and candidate.kind == "fitted" and candidate.k not in pool.ks:
            faults[candidate.name] = Fault("other_k", candidate.k)
        elif too_small.any():
            faults[candidate.name] = Fault("small", round(sizes[too_small].min()), least)

    pardoned = []
    if (chose_k or chose_methods or pool.data.brought) and len(faults) == len(pool.candidates):
        brought = [name for name, c in pool.candidates.items() if c.kind == "brought" and c.k > 1]
        pardoned = [name for name, fault in faults.items() if fault.kind == "small"] or brought
    return Eligibility(
        {name: fault for name, fault in faults.items() if name not in pardoned},
        bool(pardoned),
        _outermost_sizes(small_groups, n / pool.space.n),
    )


def _usual_step(space: Space) -> float:
    """The median distance from a row to the nearest that differs from it."""
    distances = space.between(np.arange(0, space.n, 1 + space.n // _STEP_ROWS))
    return float(np.median(distances.min(axis=1, where=distances > 0, initial=np.inf)))


def _smallest(n: int, k: int) -> int:
    """Tiny tables, and many clusters, lower the limit."""
    rows = min(policy.SMALLEST_ROWS, max(2, n // 5))
    return int(np.ceil(max(rows, policy.SMALLEST_SHARE * n * min(1, policy.CLUSTERS_AT_FULL_SHARE / k))))


def _fault_of(candidate: Candidate, sizes: np.ndarray, waived: np.ndarray, n: int) -> Fault | None:
    if candidate.kind == "truth":
        return Fault("truth")
    if candidate.kind == "supervised":
        return Fault("supervised")
    if candidate.k < 2:
        return Fault("one_cluster")
    if (noise := 1 - sizes.sum() / n) > policy.MOST_NOISE:
        return Fault("noise", noise, policy.MOST_NOISE)
    largest = sizes.max() / sizes.sum()
    if largest > policy.LARGEST_SHARE and not np.delete(waived, sizes.argmax()).all():
        return Fault("dominant", largest, policy.LARGEST_SHARE)
    return None


def _outermost_sizes(groups: set[frozenset[int]], rows_per_sampled_row: float) -> list[int]:
    sizes = [len(group) for group in groups if not any(group < other for other in groups)]
    return [round(size * rows_per_sampled_row) for size in sorted(sizes, reverse=True)]
