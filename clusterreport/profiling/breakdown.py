"""Every column by cluster, as in a survey's tables: means, shares, totals, and tests of the differences."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Literal

import numpy as np

from clusterreport.disclosure.counts import FEW, MOST
from clusterreport.preparation.dataset import Dataset
from clusterreport.profiling import significance
from clusterreport.profiling.profiles import Profiles, shown_categories
from clusterreport.values.amounts import are_years, is_amount, may_be_amount, parts_of_takings
from clusterreport.values.names import fold

# The standard deviation of a rare answer is so small that any difference would look large beside it.
_LEAST_SPREAD_OF_A_SHARE = 0.3

Kind = Literal["rows", "mean", "total", "top", "share", "off", "shares", "centred"]


@dataclass(frozen=True, eq=False)
class Statistic:
    """One figure of a column for each cluster and, last, for all rows. NaN is withheld or unknown.

    Attributes
    ----------
    kind : {"rows", "mean", "total", "top", "share", "off", "shares", "centred"}
        The real rows with a value; the mean; the share of the total; the share with a rating's top two
        points; with one `level`; or with an answer that is off the scale. The last two are the mean of
        what was clustered under `rows`.
    bounds : ndarray
        "<" or ">" where too few rows lie on one side of a share, and the value is only a bound.
        "≈" where the value that nearly all rows have stands for their mean, or where the exact value
        would give away one that is withheld.
    index : ndarray
        100 times the value over that of all rows.
    effect : ndarray
        The difference from all rows, in standard deviations.
    p : ndarray
        Of each cluster against the other rows, not yet corrected.
    """

    column: str
    kind: Kind
    values: np.ndarray
    bounds: np.ndarray
    index: np.ndarray
    effect: np.ndarray
    p: np.ndarray
    level: str = ""


class Breakdown:
    """Of all rows but noise. A cluster with too few values in a column is left out of all its figures.

    The clusters were `formed_by` some columns, which differ by construction and are not tested. If
    `is_commercial`, a column may be taken for an amount from its shape alone.
    """

    def __init__(self, data: Dataset, profiles: Profiles, formed_by: set[str], is_commercial: bool):
        self._data, self._profiles, self._k, self._is_commercial = data, profiles, profiles.k, is_commercial
        self.tested = [column for column in data.values if column not in formed_by]
        self.of = cache(self._statistics)

    def find(self, column: str, kind: Kind, level: str = "") -> Statistic | None:
        label = self._data.labels.get(column, column)
        if kind == "total" and not may_be_amount(label, by_shape=self._is_commercial):
            return None
        return next((each for each in self.of(column) if (each.kind, each.level) == (kind, level)), None)

    @cached_property
    def summed(self) -> dict[str, list[str]]:
        """Clustered takings that come in parts, by the name under which `of` has their sum.

        Every part must be known and shown in full, or else the sum would give it away.
        """
        data = self._data
        found = parts_of_takings({name: data.label(name) for name in data.values})
        taken = {fold(each) for name in data.values for each in (name, data.label(name))}
        return {
            name: parts
            for name, parts in found.items()
            if fold(name) not in taken
            and len({self._profiles.label(part).unit for part in parts}) == 1
            and all(map(self._can_be_added, parts))
        }

    def _can_be_added(self, column: str) -> bool:
        total = None if column in self.tested else self.find(column, "total")
        is_shown = total is not None and not np.isnan(total.values).any() and not any(total.bounds)
        return is_shown and bool(self._profiles.known(column).all())

    @cached_property
    def corrected(self) -> dict[Statistic, np.ndarray]:
        """The p-values of the tested columns' statistics, corrected for all of them together."""
        found = [each for column in self.tested for each in self.of(column)]
        return dict(zip(found, significance.holm(np.array([each.p for each in found])), strict=True))

    def direction(self, statistic: Statistic, code: int) -> int:
        """1 or -1 if a cluster is significantly higher or lower than the other rows, and else 0."""
        if code == self._k or statistic not in self.corrected:
            return 0
        is_significant = self.corrected[statistic][code] < significance.ALPHA
        return int(np.sign(np.nan_to_num(statistic.effect[code]))) if is_significant else 0

    def portions(self, share: Statistic) -> np.ndarray:
        """Of the rows with a level, the share that each cluster holds. It follows from what is shown."""
        shown = self._shown(self._profiles.known(share.column))
        weight = self._sums(shown, self._profiles.weights[shown])
        overall = np.nan if share.bounds[-1] in (FEW, MOST) else share.values[-1] or np.nan
        return share.values[:-1] / overall * weight / weight.sum()

    def _statistics(self, column: str) -> list[Statistic]:
        profiles, scale = self._profiles, self._data.scales.get(column)
        if column not in profiles.values:
            whole = np.sum([profiles.column(part) for part in self.summed[column]], axis=0)
            return self._mean_and_total(column, whole, is_rating=False)
        values, known = profiles.column(column), profiles.known(column)
        rows = _and_all(self._sums(self._shown(known)))
        found = [self._untested(column, "rows", np.where(rows > 0, rows, np.nan))]
        if column in profiles.categorical:
            return found + self._shares(column, values, profiles.values[column].cat.categories)
        if column in profiles.cycles:
            return [*found, self._circular_mean(column, values)]
        if scale is None or scale.top:
            found += self._mean_and_total(column, values, is_rating=scale is not None)
        pattern = self._data.preparation.pattern
        if pattern and column in pattern.names and column in self._data.variables:
            clustered = np.asarray(self._data.variables[column])[profiles.rows]
            mean = self._mean_and_total(column, clustered, is_rating=False)[0]
            kind: Kind = "shares" if pattern.kind == "shares" else "centred"
            found.append(replace(mean, kind=kind, index=mean.index * (1 if kind == "shares" else np.nan)))
        if scale is None:
            return found
        if scale.top:
            found += self._shares(column, np.where(known, ~np.isin(values, scale.top), -1), [""], "top")
        points = np.where(known, np.searchsorted(scale.points, values), -1)
        found += self._shares(column, points, scale.levels, is_coarse=bool(scale.top))
        if (off := self._data.off_scale.get(column)) is not None:
            off = shown_categories(off, profiles.disclosure)
            answers = np.where(known, len(off.categories), off.codes[profiles.rows])
            found += self._shares(column, answers, off.categories, "off")
        return found

    def _sums(self, rows: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self._profiles.codes[rows], amounts, self._k)

    def _shown(self, known: np.ndarray) -> np.ndarray:
        """The figure for all rows would give away a cluster that is withheld, so it leaves that one out."""
        is_allowed = self._profiles.disclosure.allows(
            self._profiles.sizes if known.all() else self._sums(known)
        )
        return known if is_allowed.all() else known & is_allowed[self._profiles.codes]

    def _untested(self, column: str, kind: Kind, values: np.ndarray) -> Statistic:
        blank = np.full(self._k + 1, np.nan)
        return Statistic(column, kind, values, np.full(self._k + 1, ""), blank, blank, blank[1:])

    @np.errstate(divide="ignore", invalid="ignore")
    def _mean_and_total(self, column: str, values: np.ndarray, *, is_rating: bool) -> list[Statistic]:
        shown = self._shown(~np.isnan(values))
        groups = [values[rows] for rows in self._profiles.members(shown)]
        values, weights, disclosure = values[shown], self._profiles.weights[shown], self._profiles.disclosure
        by_cluster = partial(np.bincount, self._profiles.codes[shown].astype(np.intp), minlength=self._k)
        weight, sums = by_cluster(weights), _and_all(by_cluster(weights * values))
        means = sums / _and_all(weight)
        offsets = values - means[-1]
        first, second = by_cluster(weights * offsets), by_cluster(weights * offsets**2)
        p = significance.of_means(weight, by_cluster(weights**2), first, second)
        bounds = np.full(self._k + 1, "")
        is_ratio = not are_years(values) and bool((sums >= 0).all())
        if not is_rating:
            means, bounds = disclosure.means(means, [*groups, values], weight)
            is_ratio = is_ratio and not (bounds[-1] and disclosure.is_telling(np.sort(values)))
        index = np.where(is_ratio & np.append(bounds[:-1] == "", True), 100 * means / means[-1], np.nan)
        effect = (means - means[-1]) / np.sqrt(second.sum() / weight.sum())
        p[np.isnan(means[:-1])] = np.nan
        mean = Statistic(column, "mean", means, bounds, index, effect, p)
        if is_rating or not is_amount(
            self._data.labels.get(column, column), values, by_shape=self._is_commercial
        ):
            return [mean]
        total = self._untested(column, "total", index / 100 * _and_all(weight) / weight.sum())
        marks = np.where(np.isnan(index[:-1]), "", bounds[-1])
        return [mean, replace(total, bounds=np.append(marks, ""), effect=effect)]

    def _circular_mean(self, column: str, values: np.ndarray) -> Statistic:
        """Nothing is high or low on a circle, so it has neither an index nor a test."""
        profiles, shown = self._profiles, self._shown(~np.isnan(values))
        cycle, groups = profiles.cycles[column], [*profiles.members(shown), np.flatnonzero(shown)]
        means = np.array([cycle.mean(values[rows], profiles.weights[rows]) for rows in groups])
        is_telling = np.array([profiles.disclosure.is_telling(np.sort(values[rows])) for rows in groups])
        means[is_telling] = np.nan
        if (is_telling & [len(rows) > 0 for rows in groups]).any():
            means[-1] = np.nan  # it would give the other away
        turned = np.sign(cycle.offsets(means[:-1], cycle.mean(values[shown], profiles.weights[shown])))
        effect = np.append(turned * np.abs(profiles.centres(column)), 0)
        return replace(self._untested(column, "mean", means), effect=effect)

    def _shares(
        self,
        column: str,
        answers: np.ndarray,
        levels: Iterable[str],
        kind: Kind = "share",
        *,
        is_coarse: bool = False,
    ) -> list[Statistic]:
        """`answers` are places in `levels`. A later place is another answer, and -1 is none."""
        profiles, shown, names = self._profiles, self._shown(answers >= 0), list(levels)
        answers = np.where(shown, answers, -1)
        hits = profiles.crosstab(answers, len(names) + 1, profiles.weights)
        squared = self._sums(shown, profiles.weights[shown] ** 2)
        p = significance.of_shares(hits.sum(axis=1)[:, None], squared[:, None], hits)
        counted = profiles.tally(answers, len(names) + 1, is_coarse=is_coarse)
        shares, overall = counted.shares, counted.shares[-1]
        is_bound = np.isin(counted.marks, [FEW, MOST])
        index = 100 * shares / np.where(is_bound | is_bound[-1] | (overall == 0), np.nan, overall)
        spread = np.maximum(np.sqrt(np.abs(overall * (1 - overall))), _LEAST_SPREAD_OF_A_SHARE)
        shown, marks, effect = counted.shown, counted.marks, (shares - overall) / spread
        return [
            Statistic(column, kind, shown[:, at], marks[:, at], index[:, at], effect[:, at], p[:, at], name)
            for at, name in enumerate(names)
        ]


def _and_all(by_cluster: np.ndarray) -> np.ndarray:
    return np.append(by_cluster, by_cluster.sum())
