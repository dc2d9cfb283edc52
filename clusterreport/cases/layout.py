"""What the columns of the lines are. Names suggest a column, and its values must bear that out."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from clusterreport.cases.clock import numbered_times
from clusterreport.cases.dates import has_years
from clusterreport.cases.lines import NEARLY_ALL, Lines, is_constant_within
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.values.names import find, matching, suggests

NONE = "none"
_FEWEST_AMOUNTS = 10  # different ones, so that an order's lines do not agree by chance


@dataclass
class Layout:
    """`lines` are a sample. Each column that is not ignored is the key, the time, constant or varying."""

    lines: Lines
    options: Options
    time: str | None = None
    constant: list[str] = field(default_factory=list)
    varying: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, lines: Lines, options: Options) -> "Layout":
        layout = cls(lines.sample, options)
        ignored = set(layout.named(options.ignore)) - set(layout.named([options.target or ""]))
        for name in lines.frame:
            if name != lines.key and name not in ignored:
                (layout.constant if layout.lines.is_constant(name) else layout.varying).append(name)
        layout.time = layout._given("time") if options.time else layout._find_time()
        for names in (layout.constant, layout.varying):
            if layout.time in names:
                names.remove(layout.time)
        return layout

    def named(self, patterns: list[str]) -> list[str]:
        """A pattern may also mean columns of the cases, and so none of these."""
        return matching(patterns, self.lines.frame.columns, strict=False)

    @property
    def target(self) -> str | None:
        return find(self.options.target or "", self.lines.frame.columns)

    def _given(self, option: str) -> str | None:
        name = getattr(self.options, option)
        return None if name == NONE else matching([name], self.lines.frame.columns)[0]

    def is_date(self, name: str) -> bool:
        facts = self.lines.facts(name)
        return facts.present > 0 and facts.is_date and has_years(facts.cells)

    def _find_time(self) -> str | None:
        """The fullest column of dates, or else a column that numbers each entity's times."""
        free = [name for name in self.varying if name != self.target]
        if dates := [name for name in free if self.is_date(name)]:
            return max(dates, key=lambda name: (self.lines.facts(name).present, "order" in name.lower()))
        named = [name for name in free if suggests(name) & {"time", "axis"}]
        others = [name for name in free if self.options.per and self._is_schedule(name)]
        times = [name for name in named + others if self.is_once_each(name)]
        return next((name for name in times if numbered_times(self.lines.frame[name]) is not None), None)

    def is_once_each(self, name: str) -> bool:
        """Whether an entity hardly ever has a value of this column twice."""
        return bool(self.lines.distinct(name).sum() >= 0.9 * self.lines.facts(name).present)

    def _is_schedule(self, name: str) -> bool:
        return self.lines.facts(name).distinct * self.lines.count <= 1.5 * len(self.lines.codes)

    def is_measured(self, name: str) -> bool:
        """Whether it holds numbers that are neither codes nor dates. A few other cells may be among them."""
        facts = self.lines.facts(name)
        if name in self.named(self.options.categorical) or not facts.present:
            return False
        if name in self.named(self.options.numeric):
            return True
        is_labelled = name in self.lines.table.value_labels
        is_code = facts.is_whole and bool(suggests(name) & {"id", "code", "order"})
        return (facts.is_number or facts.has_numbers) and not (is_labelled or is_code or facts.is_date)

    def find_order(self) -> str | None:
        """A column whose values each belong to one entity, and either are named as orders or share a day."""
        if self.options.order:
            return self._given("order")
        found = []
        for name in self.varying:
            facts, is_named = self.lines.facts(name), "order" in suggests(name)
            is_code = is_named or "id" in suggests(name) or not facts.is_number
            if name == self.target or not is_code or not facts.is_whole or facts.is_date:
                continue
            has_one_owner = facts.distinct >= NEARLY_ALL * self.lines.distinct(name).sum()
            has_one_time = self.time is not None and is_constant_within(
                pd.factorize(facts.cells)[0], self.lines.frame[self.time]
            )
            if has_one_owner and (is_named or (has_one_time and facts.distinct < 0.9 * facts.present)):
                found.append((not is_named, facts.distinct, name))
        return min(found)[2] if found else None

    def is_order_total(self, name: str, order: str | None) -> bool:
        """Whether the lines of an order, of which there are often several, all repeat one amount."""
        if order is None or self.lines.facts(name).distinct <= _FEWEST_AMOUNTS:
            return False
        orders = pd.factorize(self.lines.frame[order])[0]
        several = int(np.count_nonzero(np.bincount(orders[orders >= 0]) > 1))
        return several >= _FEWEST_AMOUNTS and is_constant_within(orders, self.lines.frame[name])

    def find_amount(self, order: str | None) -> list[str]:
        """One column, a quantity and a price, or none. Where the outcome is the amount, nothing stands in."""
        if given := self.options.amount:
            return [] if given == [NONE] else self._given_amount(given)
        numbers = [name for name in self.varying + self.constant if self.is_measured(name)]
        amounts, quantities, prices = (
            [name for name in numbers if kind in suggests(name)] for kind in ("amount", "quantity", "price")
        )
        if amounts := [name for name in amounts if name in self.varying]:
            found = [min(amounts, key=lambda name: self.is_order_total(name, order))]
        elif any("quantity" in suggests(name) for name in self.lines.frame):
            found = quantities[:1] + prices[:1] if quantities and prices else []
        else:
            found = prices[:1]
        return [] if self.target in found else found

    def _given_amount(self, given: list[str]) -> list[str]:
        names = matching(given, self.lines.frame.columns)
        if len(names) > 2 or not all(self.lines.facts(name).is_number for name in names):
            raise InputError("--amount takes one column of numbers, or two to multiply, as Quantity,Price.")
        if self.target in names:
            raise InputError(f"'{self.target}' is named in both --target and --amount. Keep one of them.")
        return names
