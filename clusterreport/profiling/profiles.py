"""What each cluster is like, column by column, in original units."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betainccinv

from clusterreport.disclosure.control import DEFAULT, OTHER, Disclosure
from clusterreport.disclosure.counts import Tally
from clusterreport.indexes.external import adjusted_rand
from clusterreport.profiling import weighted
from clusterreport.profiling.axis_range import AxisRange, axis_range
from clusterreport.profiling.repeated_levels import Level, repeated_levels
from clusterreport.values.amounts import are_years
from clusterreport.values.column_labels import ColumnLabel
from clusterreport.values.cycles import Cycle
from clusterreport.values.labeling import NOISE, Labeling
from clusterreport.values.variables import to_pandas

_QUARTILES = (0.25, 0.5, 0.75)
_NOTICEABLE = 0.05  # of the interquartile range
_FAINT_STRENGTH, _TELLING_STRENGTH = 0.05, 0.15
_FEW_COLUMNS, _CHANCE = 20, 1e-5  # so small, since the clusters were fitted to these columns
_ROUNDING = 1e-14
_CYCLE_DECIMALS = 10  # so that a turn there and back leaves a value as it was
_RESTATES_ARI = 0.95
_NEGLIGIBLE_STRENGTH = 0.1


@dataclass(frozen=True)
class Numbers:
    """A numeric column. `quartiles` has a line per cluster and one for all rows, rounded for disclosure."""

    quartiles: np.ndarray
    ordered: np.ndarray  # every known value
    is_rough: bool  # whether the rounding moved a median noticeably
    unit: str = ""

    @cached_property
    def could_be_years(self) -> bool:
        return are_years(self.quartiles)

    @cached_property
    def decimals(self) -> int:
        """Decimals beyond these are noise beside the spread of even the narrowest cluster."""
        spreads = self.quartiles[:, 2] - self.quartiles[:, 0]
        return max(0, 2 - int(np.floor(np.log10(spreads[spreads > 0].min())))) if (spreads > 0).any() else 300

    @cached_property
    def digits(self) -> int:
        """The significant digits that tell its quartiles apart: 3, or more for 1000.01 and 1000.02."""
        known = self.quartiles[~np.isnan(self.quartiles)]
        if not len(known) or not np.ptp(known):
            return 3
        return max(3, int(np.log10(np.abs(known).max() / np.ptp(known))) + 2)


@dataclass(frozen=True)
class Categories:
    """A categorical column, cluster by level. All its figures come from the `tally`."""

    levels: list[str]
    tally: Tally

    @property
    def shares(self) -> np.ndarray:
        """In each cluster and, last, in all rows."""
        return self.tally.shares

    @cached_property
    def delta(self) -> np.ndarray:
        return self.shares[:-1] - _shares(self.tally.weights[-1] - self.tally.weights[:-1])

    @property
    def purity(self) -> float:
        return self.tally.weights[:-1].max(axis=1).sum() / (self.tally.weights[-1].sum() or np.nan)

    @property
    def chance_purity(self) -> float:
        return self.shares[-1].max()

    def highest(self, by_level: np.ndarray) -> int:
        """The level with the highest value. Pooled rare levels come last, since they describe nothing."""
        return int(np.where(np.array(self.levels) == OTHER, -np.inf, np.nan_to_num(by_level)).argmax())


class Typical(NamedTuple):
    """A median or, with a `level`, the share of that level and its `mark` from a `Tally`."""

    value: float
    delta: float
    level: str | None = None
    mark: str = ""


class Profiles:
    """Rows with the code of noise are left out. Row weights count in everything but `sizes`.

    A cluster's `delta` on a column is Cliff's delta against the other rows: 1 if all its values are higher,
    -1 if all are lower. For a level, that is the difference in share. Its `tightness` is 1 if it has one
    value, and below 0 if it spreads more widely than all rows. A column's `strength` is the share of its
    variation (of ranks, or of levels) that lies between clusters. Each is computed when it is asked for.

    In one of the `cycles`, nothing is high or low: `delta` is for nearness to the cluster's circular mean.
    """

    def __init__(
        self,
        values: pd.DataFrame,
        codes: np.ndarray,
        k: int,
        features: set[str],
        weights: np.ndarray | None = None,
        disclosure: Disclosure = DEFAULT,
        cycles: Mapping[str, Cycle] | None = None,
        labels: Mapping[str, ColumnLabel] | None = None,
    ):
        self.cycles, self._labels = cycles or {}, labels or {}
        self.values, self.k, self.features, self.disclosure = values, k, features, disclosure
        self._all_codes, self._all_weights = codes, weights
        self.rows = np.flatnonzero(codes != NOISE) if (codes == NOISE).any() else slice(None)
        self.codes = codes[self.rows].astype(np.intp)
        self.sizes = np.bincount(self.codes, minlength=k)
        self.weights = np.ones(len(self.codes)) if weights is None else weights[self.rows] / weights.mean()
        # Whether both a cluster and the rest have so many rows that a comparison tells of no few.
        self.is_comparable = disclosure.allows(np.minimum(self.sizes, len(self.codes) - self.sizes))
        # A cluster of nearly all rows is the norm, however much the few others differ from it.
        self.contrast = np.minimum(1, 4 * (1 - _shares(np.bincount(self.codes, self.weights, k))))
        self.contrast[~self.is_comparable] = np.nan
        self.numbers, self.categories = cache(self._numbers), cache(self._categories)
        columns = {str(name): column.array for name, column in values.items()}
        self._levels = {c: a.categories for c, a in columns.items() if isinstance(a, pd.Categorical)}
        self.categorical = self._levels.keys()
        self._arrays = {c: a.codes if c in self._levels else np.asarray(a, float) for c, a in columns.items()}

    def column(self, name: str) -> np.ndarray:
        """Its numbers, or the codes of its levels."""
        return self._arrays[name][self.rows]

    def label(self, name: str) -> ColumnLabel:
        return self._labels.get(name) or ColumnLabel(name)

    def known(self, name: str) -> np.ndarray:
        return self.column(name) >= 0 if name in self.categorical else ~np.isnan(self.column(name))

    def members(self, among: np.ndarray) -> list[np.ndarray]:
        """For each cluster, the positions of those of its rows that are `among` these."""
        return [rows[among[rows]] for rows in self._members]

    @cached_property
    def _members(self) -> list[np.ndarray]:
        return np.split(np.argsort(self.codes, kind="stable"), self.sizes.cumsum()[:-1])

    @cached_property
    def _ranks(self) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, float]]:
        """Cliff's delta and tightness by cluster and numeric column, and strength by column."""
        names = [name for name in self._arrays if name not in self.categorical]
        real, counts, sums, squares = table = np.zeros((4, self.k, len(names)))
        for place, name in enumerate(names):
            known, ranks = self.known(name), weighted.centred_ranks(self.column(name), self.weights)
            parts = known, self.weights * known, self.weights * ranks, self.weights * ranks**2
            table[:, :, place] = [np.bincount(self.codes, part, self.k) for part in parts]
        total = counts.sum(axis=0)
        with np.errstate(divide="ignore", invalid="ignore"):
            delta = np.where(counts < total, 2 * sums / (counts * (total - counts)), np.nan)
            variance = np.maximum(squares / counts - (sums / counts) ** 2, 0)
            tightness = 1 - np.sqrt(variance / (squares.sum(axis=0) / total))
            strength = np.nansum(sums**2 / counts, axis=0) / squares.sum(axis=0)
        # Where one value prevails, a narrow cluster merely has that value.
        has_heap = squares.sum(axis=0) < 0.85 * (total**3 - total) / 12
        tightness[~self.disclosure.allows(real) | has_heap] = 0
        for place in (place for place, name in enumerate(names) if name in self.cycles):
            delta[:, place], tightness[:, place] = self._nearness(names[place]), 0
            strength[place] = (
                np.nansum(counts[:, place] * np.abs(self.centres(names[place])) ** 2) / total[place]
            )
        strengths = dict(zip(names, np.nan_to_num(strength), strict=True))
        return pd.DataFrame(delta, columns=names), pd.DataFrame(tightness, columns=names), strengths

    def _nearness(self, column: str) -> np.ndarray:
        cycle, values, known = self.cycles[column], self.column(column), self.known(column)
        deltas, total = np.full(self.k, np.nan), self.weights[known].sum()
        for code, rows in enumerate(self.members(known)):
            if 0 < len(rows) < known.sum():
                weights = self.weights[rows]
                distances = np.abs(cycle.offsets(values, cycle.mean(values[rows], weights)))
                ranks = weighted.centred_ranks(-distances, self.weights)[rows]
                deltas[code] = 2 * weights @ ranks / (weights.sum() * (total - weights.sum()))
        return deltas

    def centres(self, column: str) -> np.ndarray:
        """Of a cyclic column: each cluster's mean point on the circle, standardised, as a complex number."""
        cycle, values, known = self.cycles[column], self.column(column), self.known(column)
        groups = [*self.members(known), np.flatnonzero(known)]
        *means, overall = (cycle.resultant(values[rows], self.weights[rows]) for rows in groups)
        variance = 1 - abs(overall) ** 2
        return (np.array(means) - overall) / np.sqrt(variance) if variance > _ROUNDING else np.zeros(self.k)

    @property
    def delta(self) -> pd.DataFrame:
        return self._ranks[0]

    @property
    def tightness(self) -> pd.DataFrame:
        return self._ranks[1]

    @cached_property
    def strength(self) -> pd.Series:
        of_levels = {
            name: _gini_explained(self.crosstab(self.column(name), len(levels), self.weights))
            for name, levels in self._levels.items()
        }
        return pd.Series(self._ranks[2] | of_levels, dtype=float).sort_values(ascending=False, kind="stable")

    @cached_property
    def by_strength(self) -> list[str]:
        """The clustered columns, the most telling first."""
        return [column for column in self.strength.index.tolist() if column in self.features]

    @cached_property
    def repeats(self) -> dict[Level, Level]:
        """The levels that mark the same rows as one of another column, or nearly, each with that one."""
        return repeated_levels(self.values, self.features)

    def only_repeats(self, column: str) -> bool:
        levels = self._levels.get(column, ())
        return len(levels) > 0 and all((column, level) in self.repeats for level in levels)

    @property
    def telling(self) -> list[str]:
        """Those of them in which the clusters really differ."""
        least = max(_TELLING_STRENGTH, self._by_chance)
        return [column for column in self.by_strength if self.strength[column] >= least]

    @cached_property
    def _by_chance(self) -> float:
        """In a wide table, a strength that the best of so many columns of noise could have."""
        n, p = len(self.codes), len(self.features)
        if p <= max(_FEW_COLUMNS, n / 3) or not 1 < self.k < n:
            return 0.0
        return float(betainccinv((self.k - 1) / 2, (n - self.k) / 2, _CHANCE / p))

    def crosstab(self, answers: np.ndarray, levels: int, weights: np.ndarray | None = None) -> np.ndarray:
        """The rows, or their weights, by cluster and level. An answer of -1 is missing."""
        width = max(1, levels) + 1
        counts = np.bincount(self.codes * width + answers + 1, weights, self.k * width)
        return counts.reshape(-1, width)[:, 1:]

    def tally(self, answers: np.ndarray, levels: int, *, is_coarse: bool = False) -> Tally:
        """The crosstab as it may be shown."""
        rows, weights = self.crosstab(answers, levels), self.crosstab(answers, levels, self.weights)
        return self.disclosure.tally(rows, weights, is_coarse=is_coarse)

    def _numbers(self, column: str) -> Numbers:
        values, known = self.column(column), self.known(column)
        ordered, exact = np.sort(values[known]), np.full((self.k + 1, 3), np.nan)
        for code, rows in enumerate([*self.members(known), np.flatnonzero(known)]):
            if self.disclosure.allows(len(rows)):
                exact[code] = self._quartiles(column, values[rows], self.weights[rows])
        shown = np.array([[self.disclosure.rounded(each, ordered) for each in line] for line in exact])
        is_moved = np.abs(shown - exact)[:, 1] > _NOTICEABLE * np.ptp(exact[-1])
        return Numbers(shown, ordered, bool(is_moved.any()), self.label(column).unit)

    def _quartiles(self, column: str, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """Those of a cyclic column lie around its circular mean, and so may run from 22 to 3."""
        if not (cycle := self.cycles.get(column)):
            return weighted.quantiles(values, weights, _QUARTILES)
        mean = cycle.mean(values, weights)
        turns = np.round((mean + cycle.offsets(values, mean) - values) / cycle.period)
        unrolled = weighted.quantiles(values + turns * cycle.period, weights, _QUARTILES)
        return cycle.wrapped(unrolled).round(_CYCLE_DECIMALS)

    def _categories(self, column: str) -> Categories:
        levels = self._levels[column].tolist() or [""]
        return Categories(levels, self.tally(self.column(column), len(levels)))

    def among(self, first: int, second: int, columns: list[str]) -> "Profiles":
        """Of two clusters alone, which get the codes 0 and 1."""
        codes = np.select([self._all_codes == first, self._all_codes == second], [0, 1], NOISE)
        values, weights = self.values[columns], self._all_weights
        pair = Profiles(values, codes, 2, self.features, weights, self.disclosure, self.cycles)
        pair.repeats = {repeat: first for repeat, first in self.repeats.items() if first[0] in columns}
        return pair

    def typical(self, column: str, code: int) -> Typical:
        """The code after the last cluster's stands for all rows. Of two levels, the second is given."""
        contrast, own = (self.contrast[code], code) if code < self.k else (np.nan, 0)
        if column in self.cycles:
            return Typical(self.numbers(column).quartiles[code, 1], np.nan)
        if column not in self.categorical:
            return Typical(self.numbers(column).quartiles[code, 1], self.delta[column][own] * contrast)
        summary = self.categories(column)
        level = 1 if len(summary.levels) == 2 else summary.highest(summary.shares[code])
        share, mark = summary.tally.shown[code, level], str(summary.tally.marks[code, level])
        return Typical(share, summary.delta[own, level] * contrast, summary.levels[level], mark)

    def axis_ranges(self, most: int, columns: Sequence[str] = ()) -> dict[str, AxisRange]:
        """Of the numeric columns that can be drawn: those given, or the most telling of those clustered."""
        found: dict[str, AxisRange] = {}
        for column in columns or self.by_strength:
            is_idle = not columns and len(found) >= 2 and self.strength[column] < _FAINT_STRENGTH
            if len(found) == most or is_idle or (not columns and self.strength[column] < self._by_chance):
                break
            if column in self.categorical:
                continue
            if axis := axis_range(self.column(column), self.codes, self.disclosure):
                found[column] = axis
        return found

    def restated_column(self) -> str | None:
        """The one clustered column that gives these clusters by itself, if there is one."""
        strength = self.strength[self.by_strength]
        if len(strength) < 2:
            return None
        for name in strength.index[:3]:
            if name in self.categorical:
                groups = self.column(name)
            elif strength.drop(name).max() < _NEGLIGIBLE_STRENGTH < strength[name] / 3:
                groups = self._bands(pd.Series(self.column(name)))
            else:
                continue
            if (groups >= 0).sum() > 1 and adjusted_rand(self.codes, groups) >= _RESTATES_ARI:
                return name
        return None

    def _bands(self, column: pd.Series) -> np.ndarray:
        """The column cut into bands as large as the clusters, in the order of their medians."""
        clusters = column.groupby(self.codes).agg(["median", "count"]).sort_values("median")
        bands = np.searchsorted(clusters["count"].cumsum().to_numpy(), column.rank().to_numpy())
        return np.where(column.notna(), bands, -1)


def shown_categories(
    values: pd.Categorical, disclosure: Disclosure, least_share: float = 0
) -> pd.Categorical:
    """With the categories of too few rows, or of under `least_share` of them, pooled."""
    exact = Labeling(values.codes.astype(np.intp), tuple(values.categories))
    return pd.Categorical(to_pandas(disclosure.rare_pooled(exact, least_share * (values.codes >= 0).sum())))


def _shares(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def _gini_explained(counts: np.ndarray) -> float:
    """Goodman and Kruskal's tau."""
    overall = (_shares(counts.sum(axis=0)) ** 2).sum()
    within = _shares(counts.sum(axis=1)) @ (_shares(counts) ** 2).sum(axis=1)
    return float((within - overall) / (1 - overall)) if overall < 1 else 0.0
