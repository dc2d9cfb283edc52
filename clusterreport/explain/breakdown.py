"""Every column by cluster, as in a survey's tables: means, shares, totals, and tests of the differences."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Literal

import numpy as np

from clusterreport.data.dataset import Dataset
from clusterreport.data.labeling import NOISE
from clusterreport.data.privacy import FEWEST_ROWS, is_telling, rows_with
from clusterreport.explain import significance
from clusterreport.explain.amounts import are_years, is_amount

# A mean tells of the few rows that hold this much of its sum.
_DOMINANT = 0.9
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
        "≈" where the value that nearly all rows have stands for their mean.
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
        found += self._shares(
            column, np.where(known, np.searchsorted(scale.points, values), -1), scale.levels
        )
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
        for code, group in enumerate(
            [] if is_rating else [*np.split(values, self._sums(shown).cumsum()[:-1]), values]
        ):
            means[code], bounds[code] = _discreet_mean(means[code], np.sort(group))
        is_ratio = not are_years(values) and (sums >= 0).all()
        index = np.where(
            bounds == "", 100 * means / (means[-1] if is_ratio and not bounds[-1] else np.nan), np.nan
        )
        effect = (means - means[-1]) / np.sqrt(second.sum() / weight.sum())
        p[np.isnan(means[:-1])] = np.nan
        mean = Statistic(column, "mean", means, bounds, index, effect, p)
        if is_rating or not is_amount(self._data.label(column), values, by_shape=self._is_commercial):
            return [mean]
        total = self._untested(column, "total", np.where(np.isnan(index), np.nan, sums / sums[-1]))
        return [mean, replace(total, effect=effect)]

    def _shares(
        self, column: str, answers: np.ndarray, levels: Iterable[str], kind: Kind = "share"
    ) -> list[Statistic]:
        """`answers` are places in `levels`. A later place is another answer, and -1 is none."""
        shown, names = self._shown(answers >= 0), list(levels)
        weights, shape = self._weights[shown], (len(names) + 1, self._k)
        cells = answers[shown].astype(np.intp) * self._k + self._codes[shown]
        rows, hits = (np.bincount(cells, each, np.prod(shape)).reshape(shape) for each in (None, weights))
        weight, squared, base = hits.sum(axis=0), self._sums(shown, weights**2), _and_all(rows.sum(axis=0))
        found = []
        for place, name in enumerate(names):
            with np.errstate(divide="ignore", invalid="ignore"):
                exact = _and_all(hits[place]) / _and_all(weight)
                shares, bounds = _bounded(exact, _and_all(rows[place]), base)
                index = np.where((bounds == "") & (bounds[-1] == ""), 100 * shares / shares[-1], np.nan)
            spread = np.maximum(np.sqrt(np.abs(exact[-1] * (1 - exact[-1]))), _LEAST_SPREAD_OF_A_SHARE)
            p = significance.of_shares(weight, squared, hits[place])
            effect = (exact - exact[-1]) / spread
            effect = np.where(bounds == "", effect, np.round(4 * effect) / 4)  # lest a shade give the count
            found.append(Statistic(column, kind, shares, bounds, index, effect, p, name))
        return found


def _and_all(by_cluster: np.ndarray) -> np.ndarray:
    return np.append(by_cluster, by_cluster.sum())


def _discreet_mean(mean: float, ordered: np.ndarray) -> tuple[float, str]:
    """The mean, unless it tells of a few rows. Then the value that all the others share, or nothing."""
    if is_telling(ordered):
        is_shared = len(ordered) and rows_with(ordered, ordered[len(ordered) // 2]) >= FEWEST_ROWS
        return (ordered[len(ordered) // 2], "≈") if is_shared else (np.nan, "")
    sizes = np.sort(np.abs(ordered))
    return np.nan if sizes[1 - FEWEST_ROWS :].sum() > _DOMINANT * sizes.sum() else mean, ""


def _bounded(shares: np.ndarray, rows: np.ndarray, base: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A share that would count a few rows gives way to the whole percentage that just enough rows make."""
    fewer = np.minimum(rows, base - rows)
    is_few, is_low = (fewer > 0) & (fewer < FEWEST_ROWS), rows == fewer
    margin = np.ceil(100 * np.maximum(FEWEST_ROWS / base, np.where(is_low, shares, 1 - shares))) / 100
    bounded = np.where(margin > 0.5, np.nan, np.where(is_low, margin, 1 - margin))
    return np.where(is_few, bounded, shares), np.where(is_few, np.where(is_low, "<", ">"), "")
