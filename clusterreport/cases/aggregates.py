"""What an entity's lines can be summed up to."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.cases.curves import on_grid
from clusterreport.cases.lines import Lines, distinct_by_group
from clusterreport.values.variables import as_categories, codes_among, with_labels

_FAMILIES = ({"orders", "lines", "per_order"}, {"recency", "tenure"})
_IN_PANDAS = {"mean": "mean", "median": "median", "min": "min", "max": "max", "sd": "std"}


@dataclass
class Aggregate:
    """One function of an entity's lines, and the columns of the cases that it gives."""

    names: list[str]  # one, or one for each of `points`
    function: str  # a key of `catalog.aggregates.AGGREGATES`, or one that only the roll-up itself uses
    columns: list[str] = field(default_factory=list)  # of the lines; two are multiplied
    points: list[Any] = field(default_factory=list)  # a mix's categories, or a curve's times
    block: str = ""  # the aggregates of one block together count as one column
    once_per_order: bool = False  # the column repeats an order's total on each of its lines

    def overlaps(self, other: "Aggregate") -> bool:
        """Whether both are made from one column, or one could give the other away."""
        are_related = any({self.function, other.function} <= family for family in _FAMILIES)
        return are_related or bool(set(self.columns) & set(other.columns))


@dataclass
class Aggregator:
    """Computes aggregates. `groups` has each line's entity, and -1 for a line that is left out."""

    lines: Lines
    groups: np.ndarray
    numbers: dict[str, np.ndarray]
    times: np.ndarray | None
    now: float  # the time from which recency is counted
    order: str | None
    amount: list[str]  # if a negative one is a return

    def columns(self, aggregate: Aggregate) -> dict[str, Any]:
        if aggregate.function == "mix":
            found = self._mix(aggregate)
        elif aggregate.function == "curve":
            assert self.times is not None
            values, grid = self._values(aggregate.columns), np.array(aggregate.points)
            found = list(on_grid(self.groups, self.lines.count, self.times, values, grid).T)
        else:
            found = [self._single(aggregate)]
        return dict(zip(aggregate.names, found, strict=True))

    def _single(self, aggregate: Aggregate) -> Any:
        match aggregate.function:
            case "lines":
                return self.lines.sizes_of(self.groups)
            case "orders":
                return self._orders
            case "recency":
                return self.now - self._by_entity(self._days, self._purchases).max().to_numpy()
            case "tenure":
                return self.now - self._by_entity(self._days, self._purchases).min().to_numpy()
            case "sum":
                return self._sum(aggregate)
            case "per_order":
                totals = self._sum(aggregate) if aggregate.columns else self.lines.sizes_of(self.groups)
                return totals / np.where(self._orders > 0, self._orders, np.nan)
            case "distinct":
                codes = as_categories(self.lines.frame[aggregate.columns[0]])[0].codes
                return distinct_by_group(self.groups, codes, self.lines.count)
            case "first" | "last" | "constant":
                return self._at_an_end(aggregate.columns[0], is_first=aggregate.function == "first")
        by_entity = self._by_entity(self._values(aggregate.columns), self.groups)
        return by_entity.agg(_IN_PANDAS[aggregate.function]).to_numpy()

    def _by_entity(self, values: np.ndarray, groups: np.ndarray) -> Any:
        keys = pd.Categorical.from_codes(groups, pd.RangeIndex(self.lines.count), validate=False)
        return pd.Series(values, copy=False).groupby(keys, observed=False)

    def _values(self, columns: list[str]) -> np.ndarray:
        """A return may have a negative quantity, a negative price or both."""
        if len(columns) == 1:
            return self.numbers[columns[0]]
        quantity, price = (self.numbers[name] for name in columns)
        return np.where(price < 0, np.abs(quantity), quantity) * price

    def _sum(self, aggregate: Aggregate) -> np.ndarray:
        groups = self.groups
        if aggregate.once_per_order:
            is_repeat = pd.DataFrame({"entity": groups, "order": self._order_codes}).duplicated()
            groups = np.where(is_repeat, -1, groups)
        return self._by_entity(self._values(aggregate.columns), groups).sum(min_count=1).to_numpy()

    @cached_property
    def _purchases(self) -> np.ndarray:
        """As `groups`, without the returns."""
        return np.where(self._values(self.amount) < 0, -1, self.groups) if self.amount else self.groups

    @property
    def _days(self) -> np.ndarray:
        assert self.times is not None
        return np.floor(self.times)

    @property
    def _order_codes(self) -> np.ndarray:
        """Without a column of orders, a day's lines are one. Any line that has neither is one of its own."""
        if self.order is None and self.times is None:
            return np.arange(len(self.groups))
        codes, known = pd.factorize(self.lines.frame[self.order] if self.order else self._days)
        codes[codes < 0] = len(known) + np.arange(np.count_nonzero(codes < 0))
        return codes

    @cached_property
    def _orders(self) -> np.ndarray:
        return distinct_by_group(self._purchases, self._order_codes, self.lines.count)

    def _mix(self, aggregate: Aggregate) -> list[np.ndarray]:
        name, width = aggregate.columns[0], len(aggregate.points) + 1
        categories = as_categories(self.lines.frame[name])[0]
        categories = with_labels(categories, self.lines.table.value_labels.get(name, {}))
        codes = codes_among(aggregate.points, categories)
        cells = (self._purchases.astype(np.int64) * width + codes)[(self._purchases >= 0) & (codes >= 0)]
        counts = np.bincount(cells, minlength=self.lines.count * width).reshape(-1, width)
        totals = counts.sum(axis=1).clip(min=1)
        return [100 * column / totals for column in counts.T[:-1]]

    def _at_an_end(self, name: str, *, is_first: bool) -> Any:
        """The cell of the earliest or latest line that has one. Of several at that time, the largest."""
        cells = self.lines.frame[name]
        codes, values = pd.factorize(cells, sort=True)
        groups = np.where(codes >= 0, self.groups, -1)
        if self.times is not None:
            lateness = np.nan_to_num(-self.times if is_first else self.times, nan=-np.inf)
            latest = self._by_entity(lateness, groups).max().to_numpy()
            groups = np.where(lateness == latest[groups], groups, -1)
        chosen = self._by_entity(codes, groups).max().fillna(-1).to_numpy(int)
        return pd.Series(values).reindex(chosen).array
