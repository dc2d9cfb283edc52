"""What a wave's clusters were like, in figures that a later wave can be compared with."""

from collections.abc import Mapping
from itertools import compress

import numpy as np
from pydantic import BaseModel

from clusterreport.disclosure.control import Disclosure
from clusterreport.preparation.preparation import Preparation
from clusterreport.values.labeling import NOISE, Labeling
from clusterreport.values.variables import Variable, codes_among

ABSENT = -2  # the code of a case that a wave does not have

Grid = list[list[float | None]]


class Label(BaseModel):
    """What a cluster is called, and its place among the colours and markers."""

    name: str
    number: str
    style: int


class Sizes(BaseModel):
    """For each cluster and, last, the noise: its rows, and the sums of their weights and squared weights."""

    rows: list[float]
    weights: list[float]
    squares: list[float]

    @classmethod
    def of(cls, codes: np.ndarray, k: int, weights: np.ndarray | None = None) -> "Sizes":
        places = slots(codes, k)
        powers = [None] * 3 if weights is None else [None, weights, weights**2]
        return cls.from_sums(np.array([np.bincount(places, each, k + 1) for each in powers]))

    @classmethod
    def from_sums(cls, sums: np.ndarray) -> "Sizes":
        return cls(**dict(zip(cls.model_fields, sums.tolist(), strict=True)))

    @property
    def sums(self) -> np.ndarray:
        return np.array([self.rows, self.weights, self.squares])

    @property
    def unweighted(self) -> "Sizes":
        return Sizes(rows=self.rows, weights=self.rows, squares=self.rows)

    def public(self, disclosure: Disclosure) -> "Sizes":
        """With a mean weight of about 1, and without any row's own."""
        rows, weights, squares = self.sums
        unit, counted = weights.sum() / rows.sum(), rows.clip(1)
        is_shown = disclosure.allows(rows) & (rows > 0)
        mean = np.where(is_shown, weights / counted / unit, 1)
        spread = np.sqrt(np.where(is_shown, squares / counted / unit**2 - mean**2, 0).round(12).clip(0))
        mean, spread, _ = disclosure.coarse_means(mean, spread, rows.clip(disclosure.min_count))
        return Sizes.from_sums(np.array([rows, rows * mean, rows * (mean**2 + spread**2)]))


class Means(BaseModel):
    """One column, with a line for each cluster and, last, for all. None is withheld or unknown.

    A numeric column has one mean in each line, and a categorical one the share of each of its `levels`.
    """

    column: str
    label: str
    is_outcome: bool = False
    levels: list[str] | None = None
    rows: list[float] = []  # effective rows with a value
    values: Grid = []
    spreads: Grid = []  # standard deviations
    errors: Grid = []  # the most by which disclosure control has moved a value

    def among(
        self, values: Variable, codes: np.ndarray, k: int, weights: np.ndarray | None, disclosure: Disclosure
    ) -> "Means | None":
        """The same figures for other rows, unless the column is of another type there."""
        if isinstance(values, Labeling) != (self.levels is not None):
            return None
        cells = codes_among(self.levels or [], values) if isinstance(values, Labeling) else values
        known = (codes != NOISE) & (cells >= 0 if self.levels else ~np.isnan(cells))
        known &= disclosure.allows(np.bincount(codes[known], minlength=k))[codes]
        if not known.any():
            return None
        cells, codes = cells[known], codes[known].astype(np.intp)
        weights = np.ones(len(codes)) if weights is None else weights[known]
        with np.errstate(divide="ignore", invalid="ignore"):
            rows = _sums(codes, weights, k) ** 2 / _sums(codes, weights**2, k)
            if self.levels:
                found = _shares(cells, len(self.levels), codes, k, weights, disclosure)
            else:
                found = _means(cells, codes, k, weights, disclosure)
        return self._with(np.nan_to_num(rows).round(1), *found)

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """The rows, values, spreads and errors in one shape, with NaN for None."""
        grids = [np.array(grid, float) for grid in (self.values, self.spreads, self.errors)]
        return np.broadcast_to(np.array(self.rows)[:, None], grids[0].shape), *grids

    def public(self, disclosure: Disclosure) -> "Means | None":
        """So coarse that the difference from another wave tells of no few rows."""
        if self.levels:  # a lower floor may have let rare categories in
            is_common = disclosure.allows(np.round(self.arrays[1][-1] * self.rows[-1]))
            if not is_common.all():
                levels = list(compress(self.levels, is_common))
                kept = self._with(np.array(self.rows), *(grid[:, is_common] for grid in self.arrays[1:]))
                return kept.model_copy(update={"levels": levels}).public(disclosure) if levels else None
        rows, values, spreads, errors = self.arrays
        blurred = np.ones_like(values) if self.levels else spreads
        values, blurred, moved = disclosure.coarse_means(values, blurred, rows.clip(1))
        if self.levels:
            values = values.clip(0, 1)
        spreads = np.sqrt(values * (1 - values)) if self.levels else blurred
        return self._with(rows[:, 0], values, spreads, errors + moved)

    def _with(self, rows: np.ndarray, *grids: np.ndarray) -> "Means":
        is_blank = np.isnan(grids[0])
        values, spreads, errors = (np.where(is_blank, np.array(None), grid).tolist() for grid in grids)
        return self.model_copy(
            update={"rows": rows.tolist(), "values": values, "spreads": spreads, "errors": errors}
        )


class Wave(BaseModel):
    source: str  # the data's name
    clusters: list[Label]
    sizes: Sizes
    means: list[Means] | None = None  # formats 1 and 2 have none
    weight_column: str | None = None
    steered: list[int] = []  # the clusters that the search's recommendation did not have
    min_count: int = 1
    # No new cluster gets a number or style up to these, which clusters of this or earlier waves have had.
    highest_number: int = 0
    highest_style: int = 0

    @classmethod
    def of(
        cls, source: str | None, clusters: list[Label], sizes: Sizes, earlier: "Wave | None" = None
    ) -> "Wave":
        numbers = [int(text) for each in clusters for text in (each.number, each.name) if text.isdecimal()]
        return cls(
            source=source or "",
            clusters=clusters,
            sizes=sizes,
            highest_number=max([earlier.highest_number if earlier else 0, len(clusters), *numbers]),
            highest_style=max([earlier.highest_style if earlier else 0, *(each.style for each in clusters)]),
        )

    @property
    def unweighted(self) -> "Wave":
        """For comparison with a wave that has no weights. The means would not compare."""
        return self.model_copy(update={"sizes": self.sizes.unweighted, "means": [], "weight_column": None})

    def public(self, disclosure: Disclosure) -> "Wave":
        """As it may be stored."""
        if disclosure.min_count <= self.min_count:
            return self
        means = self.means and list(filter(None, (each.public(disclosure) for each in self.means)))
        changes = {"sizes": self.sizes.public(disclosure), "means": means, "min_count": disclosure.min_count}
        return self.model_copy(update=changes)


def slots(codes: np.ndarray, k: int) -> np.ndarray:
    """Places in a table that has the clusters, then the noise, and then the absent."""
    return np.where(codes < 0, k - 1 - codes.astype(np.intp), codes)


def clustered_columns(preparation: Preparation, variables: Mapping[str, Variable]) -> dict[str, Variable]:
    """A row pattern's values have names of their own, since they are in other units than their columns."""
    pattern = preparation.pattern
    names = {name: f"{name} ({pattern.kind})" for name in pattern.names} if pattern else {}
    return {names.get(name, name): values for name, values in preparation.plain_columns(variables).items()}


def _sums(codes: np.ndarray, amounts: np.ndarray, k: int) -> np.ndarray:
    return np.append(np.bincount(codes, amounts, k), amounts.sum())


def _means(
    values: np.ndarray, codes: np.ndarray, k: int, weights: np.ndarray, disclosure: Disclosure
) -> tuple[np.ndarray, ...]:
    weight = _sums(codes, weights, k)
    exact = _sums(codes, weights * values, k) / weight
    squares = np.bincount(codes, weights * (values - exact[codes]) ** 2, k)
    spreads = np.sqrt(np.append(squares, weights @ (values - exact[-1]) ** 2) / weight)
    groups = np.split(values[np.argsort(codes, kind="stable")], np.bincount(codes, minlength=k).cumsum()[:-1])
    means, marks = disclosure.means(exact, [*groups, values], weight[:-1])
    means[marks != ""] = np.nan  # its spread would tell of the few rows that differ
    return means[:, None], spreads[:, None], np.zeros((k + 1, 1))


def _shares(
    answers: np.ndarray, levels: int, codes: np.ndarray, k: int, weights: np.ndarray, disclosure: Disclosure
) -> tuple[np.ndarray, ...]:
    cells, width = codes * (levels + 1) + answers, levels + 1  # the last is any other level
    tally = disclosure.tally(
        *(np.bincount(cells, each, k * width).reshape(k, width) for each in (None, weights))
    )
    errors = (tally.marks != "") * disclosure.min_count / tally.rows.sum(axis=1, keepdims=True)
    shares = tally.shares[:, :-1]
    return shares, np.sqrt(np.abs(shares * (1 - shares))), errors[:, :-1]
