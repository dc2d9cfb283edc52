"""What each cluster is like, column by column, in original units."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from clusterreport.disclosure.coarsening import discreet
from clusterreport.disclosure.control import Disclosure
from clusterreport.disclosure.counts import Tally
from clusterreport.disclosure.floor import FEWEST_ROWS, OTHER
from clusterreport.indexes.external import adjusted_rand
from clusterreport.profiling import weighted
from clusterreport.profiling.amounts import are_years
from clusterreport.profiling.axis_range import Scale, scale_of

_QUARTILES = (0.25, 0.5, 0.75)
_FAINT_STRENGTH = 0.05
_RESTATES_ARI = 0.95
_NEGLIGIBLE_STRENGTH = 0.1


@dataclass(frozen=True)
class Numbers:
    """A numeric column. Each array has one entry per cluster; `quartiles` has a last one for all rows.

    The quartiles are rounded where they would show one row's value.
    """

    quartiles: np.ndarray
    lean: np.ndarray
    ordered: np.ndarray  # every known value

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
    def lean(self) -> np.ndarray:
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
    lean: float
    level: str | None = None
    mark: str = ""


class Profiles:
    """Noise rows are left out. Row weights count in everything but `sizes`.

    A cluster's *lean* on a column is Cliff's delta against the other rows: 1 if all its values are higher,
    -1 if all are lower. For a level, that is the difference in share. Its *tightness* is 1 if it has one
    value, and below 0 if it spreads more widely than all rows. A column's *strength* is the share of its
    variation (of ranks, or of levels) that lies between clusters.
    """

    def __init__(
        self,
        values: pd.DataFrame,
        codes: np.ndarray,
        k: int,
        features: set[str],
        weights: np.ndarray | None = None,
    ):
        self.values = values[codes >= 0] if (codes < 0).any() else values
        self.codes, self.k = codes[codes >= 0], k
        self.features, self.rows_with_noise = features, len(codes)
        self.sizes = np.bincount(self.codes, minlength=k)
        self.weights = (np.ones(len(codes)) if weights is None else weights / weights.mean())[codes >= 0]
        # A cluster of nearly all rows is the norm, however much the few others differ from it.
        self.contrast = np.minimum(1, 4 * (1 - _shares(np.bincount(self.codes, self.weights, k))))
        # Whether both a cluster and the rest have so many rows that a comparison tells of no few.
        self.is_comparable = np.minimum(self.sizes, len(self.codes) - self.sizes) >= FEWEST_ROWS
        self.contrast[~self.is_comparable] = np.nan
        self.numbers, self.categories = cache(self._numbers), cache(self._categories)
        columns = {str(name): column.array for name, column in self.values.items()}
        self._levels = {c: a.categories for c, a in columns.items() if isinstance(a, pd.Categorical)}
        self.categorical = self._levels.keys()
        # Each column's numbers, or the codes of its levels.
        self.arrays = {c: a.codes if c in self._levels else np.asarray(a, float) for c, a in columns.items()}
        numeric = {name: array for name, array in self.arrays.items() if name not in self._levels}
        self.lean, self.tightness, strength = _rank_statistics(numeric, self.codes, k, self.weights)
        between_levels = {name: _gini_explained(self.crossed(name, self.weights)) for name in self._levels}
        self.strength = pd.Series({**strength, **between_levels}, dtype=float).sort_values(
            ascending=False, kind="stable"
        )

    @cached_property
    def by_strength(self) -> list[str]:
        """The clustered columns, the most telling first."""
        return [column for column in self.strength.index.tolist() if column in self.features]

    def crossed(self, column: str, weights: np.ndarray | None = None) -> np.ndarray:
        """The rows, or their weights, by cluster and level."""
        width = max(1, len(self._levels[column])) + 1  # the first is for missing values
        cells = self.codes.astype(np.intp) * width + self.arrays[column] + 1
        return np.bincount(cells, weights, self.k * width).reshape(self.k, width)[:, 1:]

    def _numbers(self, column: str) -> Numbers:
        values = self.arrays[column]
        known = ~np.isnan(values)
        groups = [known & (self.codes == code) for code in range(self.k)] + [known]
        ordered = np.sort(values[known])
        quartiles = [
            [discreet(q, ordered) for q in weighted.quantiles(values[rows], self.weights[rows], _QUARTILES)]
            if rows.sum() >= FEWEST_ROWS
            else [np.nan] * 3
            for rows in groups
        ]
        return Numbers(np.array(quartiles), self.lean[column].to_numpy(), ordered)

    def _categories(self, column: str) -> Categories:
        levels = self._levels[column].tolist() or [""]
        return Categories(
            levels, Disclosure().tally(self.crossed(column), self.crossed(column, self.weights))
        )

    def among(self, first: int, second: int, columns: list[str]) -> "Profiles":
        """Of two clusters alone, which get the codes 0 and 1."""
        rows = np.isin(self.codes, [first, second])
        codes = (self.codes[rows] == second).astype(int)
        return Profiles(self.values[columns][rows], codes, 2, self.features, self.weights[rows])

    def typical(self, column: str, code: int) -> Typical:
        """The code after the last cluster's stands for all rows. Of two levels, the second is given."""
        contrast, own = (self.contrast[code], code) if code < self.k else (np.nan, 0)
        if column not in self.categorical:
            numbers = self.numbers(column)
            return Typical(numbers.quartiles[code, 1], numbers.lean[own] * contrast)
        summary = self.categories(column)
        level = 1 if len(summary.levels) == 2 else summary.highest(summary.shares[code])
        share, mark = summary.tally.shown[code, level], str(summary.tally.marks[code, level])
        return Typical(share, summary.lean[own, level] * contrast, summary.levels[level], mark)

    def scales(self, most: int, columns: Sequence[str] = ()) -> dict[str, Scale]:
        """Of the numeric columns that can be drawn: those given, or the most telling of those clustered."""
        found: dict[str, Scale] = {}
        for column in columns or self.by_strength:
            is_idle = not columns and len(found) >= 2 and self.strength[column] < _FAINT_STRENGTH
            if len(found) == most or is_idle:
                break
            if column not in self.categorical and (scale := scale_of(self.arrays[column], self.codes)):
                found[column] = scale
        return found

    def restated_column(self) -> str | None:
        """The one clustered column that gives these clusters by itself, if there is one."""
        strength = self.strength[self.by_strength]
        if len(strength) < 2:
            return None
        for name in strength.index[:3]:
            if name in self.categorical:
                groups = self.arrays[name]
            elif strength.drop(name).max() < _NEGLIGIBLE_STRENGTH < strength[name] / 3:
                groups = self._bands(self.values[name])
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


def _rank_statistics(
    numeric: dict[str, np.ndarray], codes: np.ndarray, k: int, weights: np.ndarray
) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, float]]:
    """Lean and tightness by cluster and column, and strength by column."""
    names = pd.Index(list(numeric), dtype=object)
    centred = np.zeros((len(codes), len(names)), order="F")
    known = np.zeros_like(centred, dtype=bool)
    for place, column in enumerate(numeric.values()):
        known[:, place], centred[:, place] = ~np.isnan(column), weighted.centred_ranks(column, weights)
    members = [codes == code for code in range(k)]
    counts, sums, squares = (
        np.array([weights[rows] @ part[rows] for rows in members]) for part in (known, centred, centred**2)
    )
    total, real = counts.sum(axis=0), np.array([known[rows].sum(axis=0) for rows in members])
    with np.errstate(divide="ignore", invalid="ignore"):
        lean = np.where(counts < total, 2 * sums / (counts * (total - counts)), np.nan)
        variance = np.maximum(squares / counts - (sums / counts) ** 2, 0)
        tightness = 1 - np.sqrt(variance / (squares.sum(axis=0) / total))
        strength = np.nansum(sums**2 / counts, axis=0) / squares.sum(axis=0)
    # Where one value prevails, a narrow cluster merely has that value.
    has_heap = squares.sum(axis=0) < 0.85 * (total**3 - total) / 12
    tightness[(real < FEWEST_ROWS) | has_heap] = 0
    return (
        pd.DataFrame(lean, columns=names),
        pd.DataFrame(tightness, columns=names),
        dict(zip(numeric, np.nan_to_num(strength), strict=True)),
    )


def _shares(counts: np.ndarray) -> np.ndarray:
    totals = counts.sum(axis=-1, keepdims=True)
    return counts / np.where(totals > 0, totals, 1)


def _gini_explained(counts: np.ndarray) -> float:
    """Goodman and Kruskal's tau."""
    overall = (_shares(counts.sum(axis=0)) ** 2).sum()
    within = _shares(counts.sum(axis=1)) @ (_shares(counts) ** 2).sum(axis=1)
    return float((within - overall) / (1 - overall)) if overall < 1 else 0.0
