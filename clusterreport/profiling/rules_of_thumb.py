"""A short rule for each cluster: up to three conditions that pick its rows from the rest."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from clusterreport.disclosure.control import OTHER
from clusterreport.disclosure.counts import Tally
from clusterreport.profiling.profiles import Profiles
from clusterreport.profiling.traits import traits_of

_MOST_CONDITIONS = 3
_MOST_COLUMNS = 12
_MOST_LEVELS = 4
_SEARCH_ROWS = 2000
# In F1: what a further condition must add, and what a rounder threshold may cost.
_LEAST_GAIN = 0.02
_ROUNDING_LOSS = 0.004
Relation = Literal["≤", ">", "=", "≠"]


@dataclass(frozen=True)
class Condition:
    """Never true of a missing value."""

    column: str
    relation: Relation
    value: float | str


@dataclass(frozen=True)
class RuleOfThumb:
    """A rule on one column's categories has `tallies`, from which a report takes its recall and precision.

    They count the hits and misses among the cluster's rows, and among those that meet the rule.
    """

    conditions: list[Condition]
    recall: float
    precision: float
    tallies: Tally | None = None


def find_rule(profiles: Profiles, code: int) -> RuleOfThumb | None:
    """Greedy search for the best F1. Recall and precision are counted on all the profiled rows."""
    if not profiles.is_comparable[code]:
        return None
    search = _Search(profiles, code)
    chosen: list[Condition] = []
    while len(chosen) < _MOST_CONDITIONS and (found := search.best_addition(chosen)):
        longer = [*chosen, found]
        for _ in chosen:  # an earlier condition may no longer be the best one
            again = [*longer[1:], search.best_addition(longer[1:]) or longer[0]]
            longer = max([*longer[1:], longer[0]], again, key=search.f1)
        if search.f1(longer) < search.f1(chosen) + _LEAST_GAIN:
            break
        chosen = longer
    if not chosen:
        return None
    for condition in list(chosen):  # a later condition can make an earlier one idle
        rest = [other for other in chosen if other is not condition]
        if rest and search.f1(rest) >= search.f1(chosen) - _ROUNDING_LOSS:
            chosen = rest
    chosen.sort(key=lambda condition: (search.columns.index(condition.column), condition.relation))
    matches = np.all([_holds(c, profiles.column(c.column), profiles) for c in chosen], axis=0)
    inside, weights = profiles.codes == code, profiles.weights
    if not profiles.disclosure.allows((matches & inside).sum()):
        return None
    hits = weights[matches & inside].sum()
    tallies = None
    if len({each.column for each in chosen}) == 1 and chosen[0].column in profiles.categorical:
        cells = np.array([[matches & inside, side & (matches != inside)] for side in (inside, matches)])
        tallies = profiles.disclosure.tally(cells.sum(axis=2), cells @ weights)
    return RuleOfThumb(chosen, hits / weights[inside].sum(), hits / weights[matches].sum(), tallies)


def _holds(condition: Condition, values: np.ndarray, profiles: Profiles) -> np.ndarray:
    if isinstance(condition.value, str):
        is_level = values == profiles.categories(condition.column).levels.index(condition.value)
        return is_level if condition.relation == "=" else ~is_level & (values >= 0)
    return values <= condition.value if condition.relation == "≤" else values > condition.value


def _roundings(value: float, finest: float) -> list[float]:
    """From one significant digit up. Past the second, none is finer than `finest`, lest it point at a row."""
    first = 10.0 ** np.floor(np.log10(abs(value) or 1))
    return [float(f"{value:.{n}g}") for n in range(1, 17) if n <= 2 or first / 10 ** (n - 1) >= finest]


class _Search:
    """Looks at evenly spaced rows of the cluster and of the rest, weighted to stand for all of them."""

    def __init__(self, profiles: Profiles, code: int):
        self.profiles = profiles
        strongest = profiles.by_strength[:_MOST_COLUMNS]
        self.columns = list(dict.fromkeys([*(t.column for t in traits_of(profiles, code)), *strongest]))
        sides = [np.flatnonzero((profiles.codes == code) == side) for side in (True, False)]
        picked = [side[:: -(-len(side) // _SEARCH_ROWS)] for side in sides]
        rows = np.concatenate(picked)
        stands_for = [np.full(len(p), len(s) / len(p)) for s, p in zip(sides, picked, strict=True)]
        self.weight = profiles.weights[rows] * np.concatenate(stands_for)
        self.inside = self.weight * (profiles.codes[rows] == code)
        self.values = {column: profiles.column(column)[rows] for column in self.columns}
        self.orders: dict[str, np.ndarray] = {}
        self.levels: list[Condition] = []
        for column, values in self.values.items():
            if column in profiles.categorical:
                summary = profiles.categories(column)
                delta = np.nan_to_num(summary.delta[code])
                for level in np.argsort(-np.abs(delta))[:_MOST_LEVELS]:
                    if (delta[level] > 0 or len(delta) > 2) and summary.levels[level] != OTHER:
                        own = column, summary.levels[level]
                        name, value = profiles.repeats.get(own, own)
                        self.levels.append(Condition(name, "=" if delta[level] > 0 else "≠", value))
            else:
                self.orders[column] = np.argsort(values)[: (~np.isnan(values)).sum()]
        self.values |= {each.column: profiles.column(each.column)[rows] for each in self.levels}
        self.columns = list(self.values)

    def _matches(self, conditions: list[Condition]) -> np.ndarray:
        tests = [_holds(condition, self.values[condition.column], self.profiles) for condition in conditions]
        return np.all([self.weight > 0, *tests], axis=0)

    def f1(self, conditions: list[Condition]) -> float:
        matches = self._matches(conditions)
        return 2 * (self.inside @ matches) / (self.weight @ matches + self.inside.sum())

    def best_addition(self, chosen: list[Condition]) -> Condition | None:
        matches = self._matches(chosen)
        cuts = [cut for column in self.orders for cut in self._best_cuts(column, matches)]
        options = [(self.f1([*chosen, level]), level) for level in self.levels] + cuts
        if not options:
            return None
        score, best = max(options, key=lambda option: option[0])
        if isinstance(best.value, str):
            return best
        ordered = self.profiles.numbers(best.column).ordered
        is_whole = not (ordered % 1 > 0).any()
        disclosure = self.profiles.disclosure
        finest = 0 if disclosure.is_exact else disclosure.reach(best.value, ordered)
        for value in [*_roundings(best.value, finest), disclosure.rounded(best.value, ordered)]:
            rounded = Condition(best.column, best.relation, value // 1 if is_whole else value)
            if self.f1([*chosen, rounded]) >= score - _ROUNDING_LOSS:
                break
        return rounded

    def _best_cuts(self, column: str, matches: np.ndarray) -> list[tuple[float, Condition]]:
        order = self.orders[column][matches[self.orders[column]]]
        values = self.values[column][order]
        steps = np.flatnonzero(np.diff(values) > 0)
        if not len(steps):
            return []
        hits, taken = self.inside[order].cumsum(), self.weight[order].cumsum()
        below = 2 * hits[steps] / (taken[steps] + self.inside.sum())
        above = 2 * (hits[-1] - hits[steps]) / (taken[-1] - taken[steps] + self.inside.sum())
        middles = (values[steps] + values[steps + 1]) / 2
        return [
            (below.max(), Condition(column, "≤", middles[below.argmax()])),
            (above.max(), Condition(column, ">", middles[above.argmax()])),
        ]
