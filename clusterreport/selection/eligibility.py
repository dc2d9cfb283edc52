"""Which candidates may be recommended at all."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from clusterreport.columns.split_ballots import USUAL_SHARE, are_linked, follows_forms
from clusterreport.geometry.space import TIE, Space
from clusterreport.geometry.spanning import spanning_tree
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.options import Options
from clusterreport.selection import policy
from clusterreport.values.labeling import NOISE
from clusterreport.values.variables import is_missing

_STEP_ROWS = 200

FaultKind = Literal[
    "truth",
    "supervised",
    "one_cluster",
    "noise",
    "dominant",
    "other_k",
    "small",
    "unstable",
    "no_mixture",
    "segment_count",
    "restates",
    "forms",
]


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


class _Isolation(NamedTuple):
    """How one cluster lies among all other rows."""

    past_a_gap: bool  # that is wider than any step inside it, or it is an outlier group
    has_no_border: bool  # next to none of its rows has a near neighbour outside
    is_remote: bool  # so far off that even a few rows are no accident


class _Isolations:
    """Measured once for each small cluster, however many candidates have it."""

    def __init__(self, space: Space, outlier_groups: np.ndarray, neighbours: int):
        self.space, self.outlier_groups = space, outlier_groups
        self.reach = space.neighbours(neighbours)[1][:, -1] * (1 + TIE)
        # Equal rows have no gaps of their own, so the usual step to a row that differs stands in.
        some = space.between(np.arange(0, space.n, 1 + space.n // _STEP_ROWS))
        self.step, self.far = np.median(some.min(axis=1, where=some > 0, initial=np.inf)), some.mean() / 2
        self.known: dict[bytes, _Isolation] = {}

    def of(self, members: np.ndarray) -> _Isolation:
        if (key := members.tobytes()) not in self.known:
            self.known[key] = self._measure(members)
        return self.known[key]

    def _measure(self, members: np.ndarray) -> _Isolation:
        is_other = np.ones(self.space.n, dtype=bool)
        is_other[members] = False
        to_others = self.space.between(members).min(axis=1, where=is_other, initial=np.inf)
        separation, gap = to_others.min(), spanning_tree(self.space, members).edges.max()
        group = np.bincount(self.outlier_groups[members] + 1).argmax() - 1
        shared, either = (
            (self.outlier_groups[members] == group).sum(),
            (is_other & (self.outlier_groups == group)).sum(),
        )
        is_outlier_group = group != NOISE and shared >= policy.SAME_GROUP * (len(members) + either)
        return _Isolation(
            is_outlier_group or separation > max(gap, self.step),
            (to_others <= self.reach[members]).mean() <= policy.MOST_BORDER_ROWS,
            len(members) >= policy.FEWEST_ROWS_OF_A_GROUP
            and separation > max(policy.APART_BEYOND_CHANCE * max(gap, self.step), self.far),
        )


def eligibility(pool: Pool, outlier_groups: np.ndarray, options: Options) -> Eligibility:
    """`outlier_groups` has each sampled row's small outlier group, or -1."""
    n, chose_methods = len(pool.data.rows), bool(options.methods or options.estimators)
    isolations = _Isolations(pool.space, outlier_groups, options.density_neighbours)
    asked, faults, small_groups = options.smallest_cluster(n), {}, {}
    for candidate in pool.candidates.values():
        sizes, least = _sizes(candidate), asked or _smallest(n, candidate.k)
        is_dominated = sizes.max() > policy.LARGEST_SHARE * sizes.sum()
        waived = np.zeros(candidate.k, dtype=bool)
        for code in np.flatnonzero((sizes < least) | (is_dominated & (sizes < sizes.max()))):
            if len(members := np.flatnonzero(candidate.labels == code)):
                isolation = isolations.of(members)
                is_distinct = isolation.past_a_gap or (isolation.has_no_border and sizes[code] >= least)
                waived[code] = is_distinct and sizes[code] >= (asked or policy.DISTINCT_ROWS)
                if (
                    isolation.is_remote
                    and candidate.kind == "fitted"
                    and sizes[code] < least
                    and not waived[code]
                ):
                    small_groups[frozenset(members.tolist())] = round(sizes[code])
        too_small = ~waived & (sizes < least)
        if fault := _fault_of(candidate, sizes, waived, n):
            faults[candidate.name] = fault
        elif options.k and not chose_methods and candidate.kind == "fitted" and candidate.k not in pool.ks:
            faults[candidate.name] = Fault("other_k", candidate.k)
        elif too_small.any():
            faults[candidate.name] = Fault("small", round(sizes[too_small].min()), least)

    faults |= dict.fromkeys(_following_forms(pool, faults), Fault("forms"))
    relaxed = []
    if (
        (options.k or chose_methods or pool.data.user_labels)
        and not asked
        and len(faults) == len(pool.candidates)
    ):
        user_labels = [name for name, c in pool.candidates.items() if c.kind == "user" and c.k > 1]
        relaxed = [name for name, fault in faults.items() if fault.kind == "small"] or user_labels
    outermost = [
        size for rows, size in small_groups.items() if not any(rows < other for other in small_groups)
    ]
    return Eligibility(
        {name: fault for name, fault in faults.items() if name not in relaxed},
        bool(relaxed),
        sorted(outermost, reverse=True),
    )


def _following_forms(pool: Pool, faults: dict[str, Fault]) -> list[str]:
    """In a split ballot, filled gaps part a group by its forms. Such candidates are out, if others remain."""
    variables = pool.data.variables.values()
    if pool.data.preparation.least_share == USUAL_SHARE or not are_linked(variables):
        return []
    gaps = np.column_stack([is_missing(each)[pool.sample] for each in variables])
    fitted = {name: c for name, c in pool.candidates.items() if c.kind == "fitted" and name not in faults}
    following = [name for name, candidate in fitted.items() if follows_forms(gaps, candidate.labels)]
    return following if len(following) < len(fitted) else []


def _sizes(candidate: Candidate) -> np.ndarray:
    """By weight, though heavy weights do not make a cluster of a handful of rows."""
    sizes, rows = candidate.estimated_sizes, candidate.estimated_rows
    return np.where(rows < policy.SMALLEST_ROWS, np.minimum(sizes, rows), sizes)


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
