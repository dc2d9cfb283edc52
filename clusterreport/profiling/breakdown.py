"""Every column by cluster, as in a survey's tables: means, shares, totals, and tests of the differences."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np

from clusterreport.disclosure.control import Disclosure
from clusterreport.disclosure.counts import ABOUT, FEW, MOST
from clusterreport.disclosure.floor import FEWEST_ROWS, is_telling, rows_with
from clusterreport.preparation.dataset import Dataset
from clusterreport.profiling import significance
from clusterreport.profiling.amounts import are_years, is_amount
from clusterreport.values.labeling import NOISE

# A mean tells of the few rows that hold this much of its sum.
_DOMINANT = 0.9
_LARGEST_ERROR = 0.05  # of a mean that is shown after "≈"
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

    Parameters
    ----------
    data : Dataset
    codes : ndarray
    k : int
    formed_by : set of str
        The columns that the clusters were made from. They differ by construction, and are not tested.
    is_commercial : bool
        Whether a column may be taken for an amount from its shape alone.
    """

    def __init__(self, data: Dataset, codes: np.ndarray, k: int, formed_by: set[str], is_commercial: bool):
        self._data, self._k, self._is_commercial = data, k, is_commercial
        self._rows = np.argsort(codes, kind="stable")[(codes == NOISE).sum() :]
        self._codes = codes[self._rows].astype(np.intp)
        self._weights = np.ones(len(self._rows)) if data.weights is None else data.weights[self._rows]
        self.tested = [column for column in data.values if column not in formed_by]
        self.of = cache(self._statistics)

    def find(self, column: str, kind: Kind, level: str = "") -> Statistic | None:
        return next((each for each in self.of(column) if (each.kind, each.level) == (kind, level)), None)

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

    def _statistics(self, column: str) -> list[Statistic]:
        series, scale = self._data.values[column], self._data.scales.get(column)
        if series.dtype == "category":
            answers = series.cat.codes.to_numpy()[self._rows]
            return [self._count(column, answers >= 0), *self._shares(column, answers, series.cat.categories)]
        values = series.to_numpy(dtype=float)[self._rows]
        known = ~np.isnan(values)
        found = [self._count(column, known)]
        if scale is None or scale.top:
            found += self._mean_and_total(column, values, is_rating=scale is not None)
        pattern = self._data.preparation.pattern
        if pattern and column in pattern.names and column in self._data.variables:
            clustered = np.asarray(self._data.variables[column])[self._rows]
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
            answers = np.where(known, len(off.categories), off.codes[self._rows])
            found += self._shares(column, answers, off.categories, "off")
        return found

    def _sums(self, rows: np.ndarray, amounts: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self._codes[rows], amounts, self._k)

    def _shown(self, known: np.ndarray) -> np.ndarray:
        """The figure for all rows would give away a cluster that is withheld, so it leaves that one out."""
        return known & (self._sums(known) >= FEWEST_ROWS)[self._codes]

    def _untested(self, column: str, kind: Kind, values: np.ndarray) -> Statistic:
        blank = np.full(self._k + 1, np.nan)
        return Statistic(column, kind, values, np.full(self._k + 1, ""), blank, blank, blank[1:])

    def _count(self, column: str, known: np.ndarray) -> Statistic:
        rows = _and_all(self._sums(self._shown(known)))
        return self._untested(column, "rows", np.where(rows > 0, rows, np.nan))

    @np.errstate(divide="ignore", invalid="ignore")
    def _mean_and_total(self, column: str, values: np.ndarray, *, is_rating: bool) -> list[Statistic]:
        shown = self._shown(~np.isnan(values))
        values, weights = values[shown], self._weights[shown]
        weight, sums = self._sums(shown, weights), _and_all(self._sums(shown, weights * values))
        means = sums / _and_all(weight)
        offsets = values - means[-1]
        first, second = self._sums(shown, weights * offsets), self._sums(shown, weights * offsets**2)
        p = significance.of_means(weight, self._sums(shown, weights**2), first, second)
        bounds = np.full(self._k + 1, "")
        is_ratio = not are_years(values) and bool((sums >= 0).all())
        if not is_rating:
            groups = [*np.split(values, self._sums(shown).cumsum()[:-1]), values]
            means, bounds = _discreet_means(means, groups, weight)
            is_ratio = is_ratio and not (bounds[-1] and is_telling(np.sort(values)))
        index = np.where(is_ratio & np.append(bounds[:-1] == "", True), 100 * means / means[-1], np.nan)
        effect = (means - means[-1]) / np.sqrt(second.sum() / weight.sum())
        p[np.isnan(means[:-1])] = np.nan
        mean = Statistic(column, "mean", means, bounds, index, effect, p)
        if is_rating or not is_amount(self._data.label(column), values, by_shape=self._is_commercial):
            return [mean]
        total = self._untested(column, "total", index / 100 * _and_all(weight) / weight.sum())
        marks = np.where(np.isnan(index[:-1]), "", bounds[-1])
        return [mean, replace(total, bounds=np.append(marks, ""), effect=effect)]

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
        shown, names = self._shown(answers >= 0), list(levels)
        weights, shape = self._weights[shown], (len(names) + 1, self._k)
        cells = answers[shown].astype(np.intp) * self._k + self._codes[shown]
        rows, hits = (np.bincount(cells, each, np.prod(shape)).reshape(shape) for each in (None, weights))
        weight, squared = hits.sum(axis=0)[:, None], self._sums(shown, weights**2)[:, None]
        p = significance.of_shares(weight, squared, hits.T)
        counted = Disclosure().tally(rows.T, hits.T, is_coarse=is_coarse)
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


def _discreet_means(
    exact: np.ndarray, groups: list[np.ndarray], weight: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """If a cluster's mean is withheld, that of all rows is made from the others, lest it give that away."""
    found = (_discreet_mean(mean, np.sort(group)) for mean, group in zip(exact, groups, strict=True))
    means, bounds = map(np.array, zip(*found, strict=True))
    is_changed = (means != exact) & ~np.isnan(exact)
    if is_changed[:-1].any() and not is_changed[-1]:
        rough = np.nan_to_num(means[:-1]) @ weight / weight.sum()
        is_near = abs(rough - exact[-1]) <= _LARGEST_ERROR * abs(exact[-1])
        means[-1], bounds[-1] = (rough, ABOUT) if is_near else (np.nan, "")
    return means, bounds


def _discreet_mean(mean: float, ordered: np.ndarray) -> tuple[float, str]:
    """The mean, unless it tells of a few rows. Then the value that all the others share, or nothing."""
    if is_telling(ordered):
        is_shared = len(ordered) and rows_with(ordered, ordered[len(ordered) // 2]) >= FEWEST_ROWS
        return (ordered[len(ordered) // 2], ABOUT) if is_shared else (np.nan, "")
    sizes = np.sort(np.abs(ordered))
    return np.nan if sizes[1 - FEWEST_ROWS :].sum() > _DOMINANT * sizes.sum() else mean, ""
