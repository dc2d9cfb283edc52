"""What sets each cluster apart, and which of those traits make its name."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.spatial.distance import pdist, squareform

from clusterreport.disclosure.control import Disclosure
from clusterreport.profiling import weighted
from clusterreport.profiling.profiles import Profiles

_MARKED, _FAINT = 0.3, 0.1
_MOST_TRAITS = 4
# Holding the middle of a column's range, both its ends, or the value that most rows have says less.
_DISCOUNT = 0.6
# The mean of the directions from a centre to rows all around it is shorter than this.
_ALL_AROUND = 0.3
# A name tells a cluster from its sibling if one of its traits parts them this well, beside the best column.
_ENOUGH_CONTRAST = 0.7
_MOST_COLUMNS_COMPARED = 60

Relation = Literal[">", "≥", "<", "≤"]


class Tail(NamedTuple):
    """The shares of a cluster and of the other rows that lie on one side of the cluster's median."""

    relation: Relation
    share: float
    others: float


@dataclass(frozen=True)
class Trait:
    """`value` is the cluster's median or its share of `level`, and `others` is that of the other rows."""

    column: str
    kind: Literal["high", "low", "middle", "extreme", "around", "level"]
    value: float
    others: float
    level: str = ""
    degree: Literal["slightly", "", "very"] = ""
    tail: Tail | None = None  # shows a difference that equal medians hide
    than: int | None = None  # the cluster that `others` is about, in place of the other rows
    others_mark: str = ""  # of their share of a level, as in a `Tally`

    @property
    def key(self) -> tuple[str, str, str]:
        return self.column, self.kind, self.level

    @property
    def is_spread(self) -> bool:
        """Whether it is about how widely the values spread, rather than where they lie."""
        return self.kind in ("middle", "extreme")

    @property
    def is_typical(self) -> bool:
        """Whether it is true of most of the cluster's rows."""
        if self.kind == "level":
            return self.value > 0.5
        return self.tail is None or self.value != self.others or self.tail.share > max(0.5, self.tail.others)

    @property
    def is_contradicted(self) -> bool:
        """Whether the medians, which the reader sees, point the other way than the ranks."""
        return {"high": self.value < self.others, "low": self.value > self.others}.get(self.kind, False)


class Sibling(NamedTuple):
    """The cluster that is most like one, and the profiles of just these two, of which it has code 1."""

    code: int
    pair: Profiles


def traits_of(profiles: Profiles, code: int, *, of_features: bool = True) -> list[Trait]:
    """What most sets a cluster apart, among the clustered columns or among the others.

    Nothing, if the cluster or the rest has so few rows that a trait would tell of them.
    """
    if not profiles.is_comparable[code]:
        return []
    tightness, strength = profiles.tightness.iloc[code].abs(), profiles.strength.to_dict()
    scores = np.maximum(profiles.delta.iloc[code].abs(), _DISCOUNT * tightness).to_dict()
    for column in profiles.categorical:
        if (column in profiles.features) != of_features:
            continue
        summary = profiles.categories(column)
        level = summary.highest(summary.delta[code])
        says_less = summary.shares[-1, level] > 0.7 or summary.shares[code, level] <= 0.5
        scores[column] = summary.delta[code, level] * (_DISCOUNT if says_less else 1)
        if (column, summary.levels[level]) in profiles.repeats:
            del scores[column]
    ranked = [c for c, score in scores.items() if score >= _FAINT and (c in profiles.features) == of_features]
    ranked.sort(key=lambda column: (-round(scores[column], 2), -strength[column]))
    marked = [c for c in ranked[:_MOST_TRAITS] if max(scores[c], tightness.get(c, 0)) >= _MARKED]
    traits = [_trait(profiles, column, code) for column in marked or (ranked[:2] if of_features else [])]
    return [trait for trait in traits if not trait.is_contradicted]


def _trait(profiles: Profiles, column: str, code: int) -> Trait:
    values, known, disclosure = profiles.column(column), profiles.known(column), profiles.disclosure
    own, rest = known & (profiles.codes == code), known & (profiles.codes != code)
    is_withheld = not disclosure.allows(rest.sum())
    if column in profiles.categorical:
        summary = profiles.categories(column)
        level = summary.highest(summary.delta[code])
        share = summary.shares[code, level]
        others = np.nan if is_withheld else np.clip(share - summary.delta[code, level], 0, 1)
        mark = summary.tally.mark_of_others(code, level)
        return Trait(column, "level", share, others, summary.levels[level], others_mark=mark)
    delta, tightness = profiles.delta.at[code, column], profiles.tightness.at[code, column]
    numbers, weights = profiles.numbers(column), profiles.weights
    median = numbers.quartiles[code, 1]
    if column in profiles.cycles:
        return Trait(column, "around" if delta >= _FAINT else "extreme", median, np.nan, f"{median:g}")
    [others] = weighted.quantiles(values[rest], weights[rest], [0.5])
    others = np.nan if is_withheld else disclosure.rounded(others, numbers.ordered)
    if abs(delta) < min(_MARKED, abs(tightness)):
        return Trait(column, "middle" if tightness > 0 else "extreme", median, others)
    kind: Literal["high", "low"] = "high" if delta > 0 else "low"
    tails = [
        Tail(relation, *(np.average(holds[rows], weights=weights[rows]) for rows in (own, rest)))
        for relation, holds in _sides_of(values, median, is_high=delta > 0)
    ]
    tail = max(tails, key=lambda tail: tail.share - tail.others)
    return Trait(column, kind, median, others, degree="slightly" if abs(delta) < _MARKED else "", tail=tail)


def _sides_of(values: np.ndarray, median: float, *, is_high: bool) -> list[tuple[Relation, np.ndarray]]:
    """Without the median itself, and with it."""
    if is_high:
        return [(">", values > median), ("≥", values >= median)]
    return [("<", values < median), ("≤", values <= median)]


def naming_traits(traits: list[list[Trait]], nearest: list[Sibling | None]) -> list[list[Trait]]:
    """For each cluster its first trait, then those that best tell it from clusters which share that.

    They are true of most of its rows, if any is.
    A further one is added wherever these would fit the cluster's sibling nearly as well.
    """
    keys = [{trait.key for trait in own} for own in traits]
    names = []
    for code, own in enumerate(traits):
        own = [trait for trait in own if trait.is_typical] or own[:1]
        chosen = own[:1]
        while rest := [trait for trait in own if trait not in chosen]:
            named = {trait.key for trait in chosen}
            rivals = [other for c, other in enumerate(keys) if c != code and named <= other]
            best = min(rest, key=lambda trait: sum(trait.key in rival for rival in rivals))
            helps = any(best.key not in rival for rival in rivals)
            if len(chosen) >= (3 if helps else 2):
                break
            chosen.append(best)
        names.append(chosen)
    _grade_namesakes(names)
    return [
        _distinguished(name, names[sibling.code], sibling) if name and sibling else name
        for name, sibling in zip(names, nearest, strict=True)
    ]


def _grade_namesakes(names: list[list[Trait]]) -> None:
    """Of clusters with the same name, the one that lies farthest out is very high or very low."""
    namesakes = defaultdict(list)
    for name in names:
        namesakes[frozenset((trait.key, trait.degree) for trait in name)].append(name)
    for alike in namesakes.values():
        if not alike[0] or (first := alike[0][0]).kind not in ("high", "low") or first.degree:
            continue
        places = [[trait.key for trait in name].index(first.key) for name in alike]
        values = np.array([name[place].value for name, place in zip(alike, places, strict=True)])
        if np.ptp(values) > 0:  # and none is withheld
            farthest = int(values.argmax() if first.kind == "high" else values.argmin())
            name, place = alike[farthest], places[farthest]
            name[place] = replace(name[place], degree="very")


def siblings(profiles: Profiles) -> list[Sibling | None]:
    """By mean ranks and shares in the clustered columns. Of two clusters, neither has one."""
    columns = profiles.by_strength[:_MOST_COLUMNS_COMPARED]
    is_shown = profiles.disclosure.allows(profiles.sizes)
    if is_shown.sum() < 3 or not columns:
        return [None] * profiles.k
    # Cliff's delta times the share of the other rows is twice the mean rank's distance from the middle.
    rest = 1 - np.bincount(profiles.codes, profiles.weights, profiles.k) / profiles.weights.sum()
    places = []
    for column in columns:
        if column in profiles.categorical:
            places.append(profiles.categories(column).shares[:-1])
        elif column in profiles.cycles:
            centres = profiles.centres(column) / np.sqrt(3)  # as wide as ranks are
            places += [centres.real, centres.imag]
        else:
            places.append(profiles.delta[column].to_numpy() * rest)
    distances = squareform(pdist(np.nan_to_num(np.column_stack(places))))
    distances[:, ~is_shown] = np.inf
    np.fill_diagonal(distances, np.inf)
    return [
        Sibling(nearest, profiles.among(code, nearest, columns)) if is_shown[code] else None
        for code, nearest in enumerate(distances.argmin(axis=1).tolist())
    ]


def _distinguished(name: list[Trait], other: list[Trait], sibling: Sibling) -> list[Trait]:
    contrasts = [trait for trait in traits_of(sibling.pair, 0) if trait.is_typical and not trait.is_spread]
    if not contrasts or (best := _contrast(sibling.pair, contrasts[0])) < _MARKED:
        return name
    shared = {(trait.key, trait.degree) for trait in other}
    own = [trait for trait in name if (trait.key, trait.degree) not in shared]
    if any(_contrast(sibling.pair, trait) >= _ENOUGH_CONTRAST * best for trait in own):
        return name
    kept = [trait for trait in name if trait.column != contrasts[0].column][:2]
    return [*kept, replace(contrasts[0], than=sibling.code, degree="")] if kept else name


def _contrast(pair: Profiles, trait: Trait) -> float:
    """How much more the trait holds of the first cluster than of the second."""
    if trait.column not in pair.values:
        return 0
    if trait.kind == "level":
        summary = pair.categories(trait.column)
        return summary.delta[0, summary.levels.index(trait.level)]
    delta = pair.delta.at[0, trait.column]
    return {"high": delta, "low": -delta, "middle": abs(delta), "around": delta, "extreme": 0}[trait.kind]


def surrounds(points: np.ndarray, codes: np.ndarray, k: int, disclosure: Disclosure) -> np.ndarray:
    """Whether one cluster (row) lies all around another (column), with no third in between."""
    around = np.zeros((k, k), dtype=bool)
    members = {code: codes == code for code in range(k) if disclosure.allows((codes == code).sum())}
    for inner, inside in members.items():
        offsets = points - inside @ points / inside.sum()
        radii = np.sqrt(np.einsum("ij,ij->i", offsets, offsets))
        edge = np.quantile(radii[inside], 0.9)
        for outer, outside in members.items():
            beyond = outside & (radii > edge)
            if beyond.sum() >= 0.9 * outside.sum():
                direction = beyond / np.where(beyond, radii, 1) @ offsets / beyond.sum()
                around[outer, inner] = np.linalg.norm(direction) < _ALL_AROUND
    return around & ~(around @ around)
