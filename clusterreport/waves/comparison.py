"""What changed between two waves, as plain data that is fit to be passed on."""

from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from pydantic import BaseModel

from clusterreport.disclosure.control import Disclosure
from clusterreport.profiling.significance import ALPHA, holm
from clusterreport.waves import significance
from clusterreport.waves.lineage import Family, Fate
from clusterreport.waves.summary import Label, Means, Sizes, Wave, slots

NOISE_LABEL = Label(name="Noise", number="-1", style=-1)
_NOT_COMPARED = "so sizes go by rows, and profiles and outcomes are not compared."
NO_MEANS = f"The earlier bundle has an older format, without weights or means, {_NOT_COMPARED}"
ONE_SIDED_WEIGHTS = f"Only one of the waves has weights, {_NOT_COMPARED}"
_LEAST_EFFECT = 0.05  # Cohen's h of a cluster's share: from 25% to 27.2%
_LEAST_RATIO = 1.5  # enough for a cluster, however small it is
_CHANCE_MARGIN = 1.2
_LEAST_SHIFT = 0.1  # of a mean, in standard deviations

# "slight" is beyond chance but trivial. "borders" is a change that goes if the earlier rule sorts the rows.
Finding = Literal["moved", "slight", "borders", "chance", "untested"]
_WORDS = {"borders": "borders moved", "chance": "no clear change", "untested": "not tested"}


class Shift(BaseModel):
    then: float | None
    now: float | None
    finding: Finding
    p: float | None = None  # corrected; only if it is significant, as a larger one could count a few rows
    errors: tuple[float, float] = (0, 0)  # the most by which disclosure control has moved the two

    @property
    def has_risen(self) -> bool:
        return (self.now or 0) > (self.then or 0)

    @property
    def in_words(self) -> str:
        way = "up" if self.has_risen else "down"
        return {"moved": way, "slight": f"slightly {way}"}.get(self.finding) or _WORDS[self.finding]


class SizeShift(Shift):
    earlier: list[Label]
    present: list[Label]
    fate: Fate


class MeanShift(Shift):
    cluster: Label | None  # None for all rows
    column: str
    level: str | None
    effect: float  # in standard deviations


class Moves(BaseModel):
    """Cases by earlier and present cluster. The last line has those who joined, the last column who left."""

    earlier: list[Label]
    present: list[Label]
    cases: list[list[int]]
    step: int  # if above 1: counts are rounded to it, and 0 stands for any below it
    recurring: int
    stayed: int
    joined: int
    left: int
    is_as_by_chance: bool  # hardly more stayed than would if the IDs meant other cases


class Comparison(BaseModel):
    source: str  # of the earlier wave
    rows: tuple[int, int]
    sizes: list[SizeShift]
    outcomes: list[MeanShift] = []
    profiles: list[MeanShift] = []  # those that moved, the largest first
    columns_compared: int = 0
    moves: Moves | None = None
    is_weighted: bool = False
    notes: list[str] = []  # what could not be compared, and why

    @property
    def frame(self) -> pd.DataFrame:
        """The sizes."""
        rows = [
            [
                *(", ".join(label.name for label in own) for own in (size.earlier, size.present)),
                size.fate,
                size.then,
                size.now,
                size.in_words,
                size.p,
            ]
            for size in self.sizes
        ]
        columns = ["earlier", "present", "fate", "then", "now", "finding", "p"]
        return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(["then", "now", "p"], float))


class Grouped(NamedTuple):
    """The present rows in some clusters: their figures, and `count_moves` if any ID recurs."""

    sizes: Sizes
    means: list[Means]
    moves: np.ndarray | None


def count_moves(then: np.ndarray, m: int, now: np.ndarray, k: int) -> np.ndarray:
    """Cases by their codes among m earlier and k present clusters. Each side ends with noise, and absent."""
    cells = slots(then, m) * (k + 2) + slots(now, k)
    return np.bincount(cells, minlength=(m + 2) * (k + 2)).reshape(m + 2, k + 2)


def compare(
    earlier: Wave,
    clusters: list[Label],
    now: Grouped,
    families: list[Family],
    disclosure: Disclosure,
    *,
    by_earlier_rule: Grouped | None = None,
    risk: float = ALPHA,
) -> Comparison:
    """`now` is by the present `clusters`. A change must hold `by_earlier_rule` too, if that is given."""
    m, k = len(earlier.clusters), len(clusters)
    groups = [*families, Family([m], [k], "same")]
    labels = [*earlier.clusters, NOISE_LABEL], [*clusters, NOISE_LABEL]
    sizes = _sizes(earlier.sizes, now, groups, labels, by_earlier_rule, risk)
    found = Comparison(
        source=earlier.source,
        rows=(round(sum(earlier.sizes.rows)), round(sum(now.sizes.rows))),
        sizes=sizes if sizes[-1].then or sizes[-1].now else sizes[:-1],
        moves=None if now.moves is None else _moves(now.moves, groups, labels, disclosure),
        is_weighted=earlier.weight_column is not None,
    )
    # In `Means`, all rows have the noise's place.
    same = [family for family in groups if family.fate == "same"]
    for is_outcome in (True, False):
        columns = [each for each in earlier.means or [] if each.is_outcome == is_outcome]
        shifts = _means(columns, now, same, clusters, by_earlier_rule)
        if is_outcome:
            found.outcomes = shifts
        else:
            found.columns_compared = len({each.column for each in shifts})
            moved = [each for each in shifts if each.finding == "moved" and each.cluster]
            found.profiles = sorted(moved, key=lambda each: -abs(each.effect))
    return found


def _members(groups: list[Family], labels: tuple[list[Label], list[Label]]) -> tuple[np.ndarray, np.ndarray]:
    """The matrices that add up the earlier and the present clusters to these groups."""
    old = [np.isin(range(len(labels[0])), group.then) for group in groups]
    new = [np.isin(range(len(labels[1])), group.now) for group in groups]
    return np.array(old, dtype=float).T, np.array(new, dtype=float).T


def _sizes(
    then: Sizes,
    now: Grouped,
    groups: list[Family],
    labels: tuple[list[Label], list[Label]],
    by_earlier_rule: Grouped | None,
    risk: float,
) -> list[SizeShift]:
    old, new = _members(groups, labels)

    def tested(grouped: Grouped, members: np.ndarray) -> np.ndarray:
        shared = np.zeros((len(old), len(members))) if grouped.moves is None else grouped.moves[:-1, :-1]
        if (shared.sum(axis=1) > then.sums[0]).any():  # IDs repeat, or the rule is approximate
            shared = shared * np.minimum(1, then.sums[0] / shared.sum(axis=1).clip(1))[:, None]
        return significance.of_sizes(then.sums @ old, grouped.sizes.sums @ members, old.T @ shared @ members)

    p = tested(now, new)
    p_by_rule = p if by_earlier_rule is None else tested(by_earlier_rule, old)
    before, after = then.sums[1] @ old, now.sizes.sums[1] @ new
    before, after = before / before.sum(), after / (after.sum() or 1)
    found = []
    for at, group in enumerate(groups):
        low, high = sorted([before[at], after[at]])
        matters = significance.cohens_h(low, high) >= _LEAST_EFFECT or high >= _LEAST_RATIO * low
        is_tested = group.fate not in ("new", "gone")
        found.append(
            SizeShift(
                earlier=[labels[0][code] for code in group.then],
                present=[labels[1][code] for code in group.now],
                fate=group.fate,
                then=before[at] if group.then else None,
                now=after[at] if group.now else None,
                **_judged(p[at] if is_tested else np.nan, p_by_rule[at], matters, risk),
            )
        )
    return found


def _judged(p: float, p_by_rule: float, matters: bool, risk: float = ALPHA) -> dict:
    if np.isnan(p):
        return {"finding": "untested"}
    if p >= risk:
        return {"finding": "chance"}
    if not p_by_rule < risk:
        return {"finding": "borders"}
    return {"finding": "moved" if matters else "slight", "p": float(f"{max(p, p_by_rule):.2g}")}


def _means(
    columns: list[Means],
    now: Grouped,
    same: list[Family],
    clusters: list[Label],
    by_earlier_rule: Grouped | None,
) -> list[MeanShift]:
    """For each cluster that is the same and for all rows, with Holm's correction over all these columns."""
    old, new = [family.then[0] for family in same], [family.now[0] for family in same]
    present = {each.column: each for each in now.means}
    by_rule = {each.column: each for each in by_earlier_rule.means} if by_earlier_rule else present
    columns = [each for each in columns if each.column in present and each.column in by_rule]
    if not columns:
        return []
    p, p_by_rule = (
        holm(np.hstack([significance.of_means(each, other[each.column], (old, places)) for each in columns]))
        for other, places in ((present, new), (by_rule, old if by_earlier_rule else new))
    )
    found: list[MeanShift] = []
    for then in columns:
        _, before, spreads, errors = (array[old] for array in then.arrays)
        _, after, new_spreads, new_errors = (array[new] for array in present[then.column].arrays)
        spreads = np.sqrt((spreads**2 + new_spreads**2) / 2)
        # A cluster without a spread takes that of all rows.
        spreads = np.where(spreads > 1e-9 * spreads[-1], spreads, spreads[-1])
        effects = np.nan_to_num((after - before) / np.where(spreads > 0, spreads, np.nan))
        for place, level in enumerate(then.levels or [None]):
            test = len(found) // len(same)
            for line, code in enumerate(new):
                at = line, place
                shift = MeanShift(
                    cluster=clusters[code] if code < len(clusters) else None,
                    column=present[then.column].label,
                    level=level,
                    then=None if np.isnan(before[at]) else before[at],
                    now=None if np.isnan(after[at]) else after[at],
                    errors=tuple(np.nan_to_num([errors[at], new_errors[at]])),
                    effect=round(effects[at], 2),
                    **_judged(p[line, test], p_by_rule[line, test], abs(effects[at]) >= _LEAST_SHIFT),
                )
                found.append(shift)
    return found


def _moves(
    exact: np.ndarray, groups: list[Family], labels: tuple[list[Label], list[Label]], disclosure: Disclosure
) -> Moves:
    """A case has stayed if its two clusters are of one family."""
    exact = exact.copy()
    exact[-1, -1] = 0  # rows that neither wave has clustered
    old, new = _members(groups, labels)
    shared = old.T @ exact[:-1, :-1] @ new
    totals = [shared.sum(), shared.trace(), exact[-1].sum(), exact[:, -1].sum()]
    counts, step = disclosure.coarse_counts(np.append(totals, exact).astype(int))
    (recurring, stayed, joined, left), cases = counts[:4], counts[4:].reshape(exact.shape)
    by_chance = shared.sum(axis=0) @ shared.sum(axis=1) / max(1, shared.sum())
    # Only a noise that is empty is left out.
    lines, columns = (
        [at for at in range(len(sums)) if sums[at] or at != len(sums) - 2]
        for sums in (exact.sum(axis=1), exact.sum(axis=0))
    )
    return Moves(
        earlier=[labels[0][at] for at in lines[:-1]],
        present=[labels[1][at] for at in columns[:-1]],
        cases=cases[np.ix_(lines, columns)].tolist(),
        step=step,
        recurring=recurring,
        stayed=stayed,
        joined=joined,
        left=left,
        is_as_by_chance=shared.trace() < min(_CHANCE_MARGIN * by_chance, (shared.sum() + by_chance) / 2),
    )
