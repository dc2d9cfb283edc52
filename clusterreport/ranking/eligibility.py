"""Which candidates may be recommended at all."""

from dataclasses import dataclass, field

import numpy as np

from clusterreport.data.labeling import present_codes
from clusterreport.data.names import counted
from clusterreport.indexes.clusterings import Clusterings
from clusterreport.indexes.connectedness import is_border
from clusterreport.methods.pool import Candidate, Pool
from clusterreport.options import Options

SMALLEST_ROWS, SMALLEST_SHARE = 5, 0.02
LARGEST_SHARE = 0.9
MOST_NOISE = 0.25
DISTINCT_ROWS, DISTINCT_SHARE = 10, 0.005
_MOST_BORDER_ROWS = 0.05
_FEWEST_ROWS_OF_A_GROUP = 3
_APART_BEYOND_CHANCE = 2.5
_NEVER = {"truth": "it is the known classes", "supervised": "it has seen the target"}


@dataclass
class Eligibility:
    ineligible: dict[str, str] = field(default_factory=dict)  # name -> reason
    notes: list[str] = field(default_factory=list)


def eligibility(pool: Pool, scored: Clusterings, options: Options) -> Eligibility:
    """`scored` holds the candidates in order."""
    n = len(pool.data.rows)
    chose_k, chose_methods = options.k != Options().k, bool(options.methods or options.estimators)
    separations = np.minimum.reduceat(scored.grouped(scored.sweep.nearest_other), scored.starts)
    past_a_gap = separations > scored.gaps
    # With many columns the edges inside a group are long too, but its rows remain each other's nearest.
    aloof = scored.cluster_sums(is_border(scored)) <= _MOST_BORDER_ROWS * scored.sizes
    # A few rows are distinct by luck, so a group that is only pointed out must be clearly so, and far away.
    striking = (separations > _APART_BEYOND_CHANCE * scored.gaps) & (separations > pool.space.pairs.mean / 2)
    striking &= scored.sizes >= _FEWEST_ROWS_OF_A_GROUP

    result, only_small, small_groups = Eligibility(), [], set()
    for candidate, first in zip(pool.candidates.values(), scored.first_ids, strict=True):
        sizes, least = candidate.estimated_sizes, _smallest(n, candidate.k)
        codes = present_codes(candidate.labels)
        ids = first + np.arange(len(codes))
        distinct = past_a_gap[ids] | (aloof[ids] & (sizes[codes] >= least))
        waived = np.zeros(candidate.k, dtype=bool)
        waived[codes] = distinct & (sizes[codes] >= max(DISTINCT_ROWS, DISTINCT_SHARE * n))
        too_small = ~waived & (sizes < least)
        if candidate.kind == "fitted":
            for code in codes[striking[ids] & too_small[codes]]:
                small_groups.add(frozenset(np.flatnonzero(candidate.labels == code).tolist()))
        if fault := _NEVER.get(candidate.kind) or _shape_fault(candidate, sizes, waived, n):
            result.ineligible[candidate.name] = fault
        elif chose_k and not chose_methods and candidate.kind == "fitted" and candidate.k not in pool.ks:
            result.ineligible[candidate.name] = "it has another number of clusters than was asked for"
        elif too_small.any():
            smallest = counted(round(sizes[too_small].min()), "row")
            result.ineligible[candidate.name] = f"a cluster has only {smallest}, and {least:,} are needed"
            only_small.append(candidate.name)

    asked = chose_k or chose_methods or pool.data.brought
    if asked and len(result.ineligible) == len(pool.candidates):
        brought = [name for name, c in pool.candidates.items() if c.kind == "brought" and c.k > 1]
        for name in only_small or brought:
            del result.ineligible[name]
        if only_small or brought:
            result.notes.append(
                "No clustering asked for meets the usual limits on sizes, so they were relaxed."
            )
    if small_groups:
        result.notes.append(_point_out(small_groups, n / pool.space.n))
    return result


def _smallest(n: int, k: int) -> int:
    """Tiny tables, and many clusters, lower the limit."""
    rows = min(SMALLEST_ROWS, max(2, n // 5))
    return int(np.ceil(max(rows, SMALLEST_SHARE * n * min(1, 10 / k))))


def _shape_fault(candidate: Candidate, sizes: np.ndarray, waived: np.ndarray, n: int) -> str | None:
    if candidate.k < 2:
        return "it has only one cluster"
    if (noise := 1 - sizes.sum() / n) > MOST_NOISE:
        return f"it calls {noise:.0%} of the rows noise"
    largest = sizes.max() / sizes.sum()
    if largest > LARGEST_SHARE and not np.delete(waived, sizes.argmax()).all():
        return f"one cluster holds {np.floor(100 * largest):.0f}% of the clustered rows"
    return None


def _point_out(groups: set[frozenset[int]], rows_per_sampled_row: float) -> str:
    sizes = sorted(
        (len(group) for group in groups if not any(group < other for other in groups)), reverse=True
    )
    about = "about " * (rows_per_sampled_row > 1)
    shown = ", ".join(about + counted(round(size * rows_per_sampled_row), "row") for size in sizes[:5])
    many = "A small group stands" if len(sizes) == 1 else f"{len(sizes)} small groups stand"
    return f"{many} apart from all other rows, with too few rows for a cluster ({shown})."
