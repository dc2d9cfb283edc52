"""Which candidates may be recommended at all."""

from dataclasses import dataclass, field

import numpy as np

from clusterreport.data.labeling import NOISE
from clusterreport.indexes.clusterings import Clusterings
from clusterreport.methods.pool import Candidate, Pool

SMALLEST_ROWS, SMALLEST_SHARE = 5, 0.02
LARGEST_SHARE = 0.9
MOST_NOISE = 0.25
DISTINCT_ROWS, DISTINCT_SHARE = 10, 0.005
_FEWEST_ROWS_OF_A_GROUP = 3
_APART_BEYOND_CHANCE = 2.5
_DISTINCT, _STRIKING = 1, 2
_NEVER = {"truth": "it is the known classes", "supervised": "it has seen the target"}


@dataclass
class Eligibility:
    ineligible: dict[str, str] = field(default_factory=dict)  # name -> reason
    notes: list[str] = field(default_factory=list)


def eligibility(pool: Pool, scored: Clusterings, *, asked: bool) -> Eligibility:
    """`scored` holds the candidates in order. `asked` says that the user chose what to try."""
    n = len(pool.data.rows)
    separations = np.minimum.reduceat(scored.grouped(scored.sweep.nearest_other), scored.starts)
    with np.errstate(all="ignore"):
        ratios = separations / scored.gaps
    # A few rows are distinct by luck, so a group that is only pointed out must be clearly so, and far away.
    striking = (ratios > _APART_BEYOND_CHANCE) & (separations > pool.space.pairs.mean / 2)
    distinctness = np.split(
        np.select([striking, ratios > 1], [_STRIKING, _DISTINCT], 0), scored.first_ids[1:]
    )
    result, only_small, small_groups = Eligibility(), [], set()
    for candidate, in_sample in zip(pool.candidates.values(), distinctness, strict=True):
        sizes = pool.sizes(candidate.name)
        apart = np.zeros(candidate.k)
        apart[np.unique(candidate.labels[candidate.labels != NOISE])] = in_sample
        waived = (apart >= _DISTINCT) & (sizes >= max(DISTINCT_ROWS, DISTINCT_SHARE * n))
        if candidate.kind == "fitted":
            rows = np.bincount(candidate.labels - NOISE, minlength=candidate.k + 1)[1:]
            small = ~waived & (rows >= _FEWEST_ROWS_OF_A_GROUP) & (sizes < _smallest(n, 2))
            for code in np.flatnonzero(small & (apart == _STRIKING)):
                small_groups.add(frozenset(np.flatnonzero(candidate.labels == code).tolist()))
        if fault := _NEVER.get(candidate.kind) or _shape_fault(candidate, sizes, waived, n):
            result.ineligible[candidate.name] = fault
        elif (sizes[~waived] < (least := _smallest(n, candidate.k))).any():
            smallest = _rows(sizes[~waived].min())
            result.ineligible[candidate.name] = f"a cluster has only {smallest}, and {least:,} are needed"
            only_small.append(candidate.name)

    if asked and len(result.ineligible) == len(pool.candidates):
        brought = [name for name, c in pool.candidates.items() if c.kind == "brought" and c.k > 1]
        for name in only_small or brought:
            del result.ineligible[name]
        if only_small or brought:
            result.notes.append(
                "No clustering asked for meets the usual limits on cluster sizes, so they were relaxed."
            )
    groups = [group for group in small_groups if not any(group < other for other in small_groups)]
    if groups:
        sizes_text = ", ".join(
            _rows(size * n / pool.space.n) for size in sorted(map(len, groups), reverse=True)[:5]
        )
        many = "A small group stands" if len(groups) == 1 else f"{len(groups)} small groups stand"
        result.notes.append(
            f"{many} apart from all other rows, with too few rows for a cluster ({sizes_text})."
        )
    return result


def _smallest(n: int, k: int) -> int:
    """Tiny tables, and many clusters, lower the limit."""
    rows = min(SMALLEST_ROWS, max(2, n // 10), max(2, n // (2 * k)))
    return int(np.ceil(max(rows, SMALLEST_SHARE * n * min(1, 10 / k))))


def _shape_fault(candidate: Candidate, sizes: np.ndarray, waived: np.ndarray, n: int) -> str | None:
    if candidate.k < 2:
        return "it has only one cluster"
    if (noise := 1 - sizes.sum() / n) > MOST_NOISE:
        return f"it calls {noise:.0%} of the rows noise"
    if sizes.max() > LARGEST_SHARE * n and not np.delete(waived, sizes.argmax()).all():
        return f"one cluster holds {np.floor(100 * sizes.max() / n):.0f}% of the rows"
    return None


def _rows(count: float) -> str:
    return f"{count:,.0f} row{'s' * (round(count) != 1)}"
