"""Which candidates may be recommended at all. A new rule is a function in `RULES`."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from clusterreport.columns.split_ballots import USUAL_SHARE, are_linked, follows_forms
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.selection import policy
from clusterreport.selection.isolation import Isolations
from clusterreport.values.variables import is_missing


class Fault(NamedTuple):
    """Why a candidate cannot be recommended."""

    kind: str
    reason: str  # a clause that can follow "because"


@dataclass(frozen=True)
class Eligibility:
    faults: dict[str, Fault]
    relaxed: bool  # whether the limits on size gave way, since nothing that was asked for met them
    small_groups: list[int]  # the rows of each group that stands apart but is too small, largest first


class Measured:
    """What the rules know of one candidate. Arrays have an entry for each cluster."""

    def __init__(self, candidate: Candidate, pool: Pool, options: Options, isolations: Isolations):
        self.candidate, self.pool, self.options = candidate, pool, options
        n = len(pool.data.rows)
        min_size = options.smallest_cluster(n)
        self.sizes = sizes = _sizes(candidate)
        self.noise, self.largest_share = 1 - sizes.sum() / n, sizes.max() / sizes.sum()
        self.least = min_size or _smallest(n, candidate.k)
        self.is_small = sizes < self.least
        self.is_distinct = np.zeros(candidate.k, dtype=bool)  # which waives the limits on its size
        self.remote_groups: dict[frozenset[int], int] = {}  # those too small for that, with their sizes
        is_dwarfed = (self.largest_share > policy.LARGEST_SHARE) & (sizes < sizes.max())
        for code in np.intersect1d(np.flatnonzero(self.is_small | is_dwarfed), candidate.labels):
            is_member = candidate.labels == code
            isolation = isolations.of(is_member)
            stands_apart = isolation.past_a_gap or (isolation.has_no_border and not self.is_small[code])
            if stands_apart and sizes[code] >= (min_size or policy.DISTINCT_ROWS):
                self.is_distinct[code] = True
            elif isolation.is_remote and self.is_small[code] and candidate.kind == "fitted":
                self.remote_groups[frozenset(np.flatnonzero(is_member).tolist())] = round(sizes[code])


def only_scored(m: Measured) -> Fault | None:
    reasons = {"truth": "it is the known classes", "supervised": "it has seen the target"}
    return None if m.candidate.competes else Fault(m.candidate.kind, reasons[m.candidate.kind])


def one_cluster(m: Measured) -> Fault | None:
    return Fault("one_cluster", "it has only one cluster") if m.candidate.k < 2 else None


def much_noise(m: Measured) -> Fault | None:
    return noise_fault(m.noise) if m.noise > policy.MOST_NOISE else None


def dominant_cluster(m: Measured) -> Fault | None:
    if m.largest_share <= policy.LARGEST_SHARE or np.delete(m.is_distinct, m.sizes.argmax()).all():
        return None
    return Fault("dominant", f"one cluster holds {int(100 * m.largest_share)}% of the clustered rows")


def other_k(m: Measured) -> Fault | None:
    """A method that the user named may find its own number."""
    if not m.options.k or m.candidate.kind != "fitted" or m.candidate.k in m.pool.ks:
        return None
    methods = {fit.method for fit in m.pool.fits if fit.candidate == m.candidate.name}
    if methods.isdisjoint(m.pool.named):
        return Fault("other_k", "it has another number of clusters than was asked for")
    return None


def small_cluster(m: Measured) -> Fault | None:
    too_small = m.sizes[m.is_small & ~m.is_distinct]
    return size_fault(too_small.min(), m.least) if len(too_small) else None


# The first rule that a candidate breaks is the reason that the report gives.
RULES = [only_scored, one_cluster, much_noise, dominant_cluster, other_k, small_cluster]


def noise_fault(share: float) -> Fault:
    return Fault("noise", f"it calls {share:.0%} of the rows noise")


def size_fault(size: float, least: float) -> Fault:
    return Fault("small", f"a cluster has only {counted(round(size), 'row')}, and {least:,.0f} are needed")


def eligibility(pool: Pool, outlier_groups: np.ndarray, options: Options) -> Eligibility:
    """`outlier_groups` has each sampled row's small outlier group, or -1."""
    isolations = Isolations(pool.space, outlier_groups, options.density_neighbours)
    faults: dict[str, Fault] = {}
    groups: dict[frozenset[int], int] = {}
    for name, candidate in pool.candidates.items():
        measured = Measured(candidate, pool, options, isolations)
        groups |= measured.remote_groups
        if fault := next(filter(None, (rule(measured) for rule in RULES)), None):
            faults[name] = fault
    follows = Fault("forms", "its clusters follow which questions were asked")
    faults |= dict.fromkeys(_following_forms(pool, faults), follows)
    relaxed = _relaxed(pool, options, faults)
    outermost = [size for rows, size in groups.items() if not any(rows < other for other in groups)]
    faults = {name: fault for name, fault in faults.items() if name not in relaxed}
    return Eligibility(faults, bool(relaxed), sorted(outermost, reverse=True))


def _relaxed(pool: Pool, options: Options, faults: dict[str, Fault]) -> list[str]:
    """Those that are eligible after all, if nothing that the user asked for is."""
    was_asked = options.k or options.named_methods or options.estimators or pool.data.user_labels
    if not was_asked or options.min_size or len(faults) < len(pool.candidates):
        return []
    own = [name for name, each in pool.candidates.items() if each.kind == "user" and each.k > 1]
    return [name for name, fault in faults.items() if fault.kind == "small"] or own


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
    sizes, rows = candidate.estimated_sizes, candidate.sizes(weighted=False)
    return np.where(rows < policy.SMALLEST_ROWS, np.minimum(sizes, rows), sizes)


def _smallest(n: int, k: int) -> int:
    """Tiny tables, and many clusters, lower the limit."""
    rows = min(policy.SMALLEST_ROWS, max(2, n // 5))
    return int(np.ceil(max(rows, policy.SMALLEST_SHARE * n * min(1, policy.CLUSTERS_AT_FULL_SHARE / k))))
