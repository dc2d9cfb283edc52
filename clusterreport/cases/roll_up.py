"""The stored way from lines to cases, for the training table and for any new one."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.cases.aggregates import Aggregate, Aggregator
from clusterreport.cases.clock import Clock
from clusterreport.cases.dates import date_text, day_of
from clusterreport.cases.lines import Lines
from clusterreport.catalog.aggregates import AGGREGATES
from clusterreport.columns.types.numeric import NumberEncoder
from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.phrases import counted, listed
from clusterreport.reading.metadata import Declared, attach
from clusterreport.reading.table import Table
from clusterreport.values.names import find

_WORDS = AGGREGATES | {"per_order": "The sum of {} divided by the number of orders"}
_LIKE_SPAN = (0.75, 1.33)  # of a new log, as a multiple of the original's


@dataclass
class RollUp:
    key: str
    aggregates: list[Aggregate]
    clock: Clock | None = None
    order: str | None = None
    amount: list[str] = field(default_factory=list)  # its columns, if a negative one is a return
    readers: dict[str, dict[str, Any]] = field(default_factory=dict)  # each number's unit and codes
    key_codes: list[str] = field(default_factory=list)  # that mean no entity
    span: list[float] = field(default_factory=list)  # a log's first day, and the one that recency counts from

    @property
    def is_curves(self) -> bool:
        return any(each.function == "curve" for each in self.aggregates)

    @property
    def columns(self) -> list[str]:
        """Of the cases."""
        return [self.key, *(name for each in self.aggregates for name in each.names)]

    @property
    def counts(self) -> list[str]:
        """The columns of the cases that say how many orders or lines each rests on."""
        return [each.names[0] for each in self.aggregates if each.function in ("orders", "lines")]

    @property
    def constants(self) -> list[str]:
        """The columns that the cases take over from the lines."""
        return [each.columns[0] for each in self.aggregates if each.function == "constant"]

    @property
    def shared_columns(self) -> list[str]:
        """Those of the lines that any aggregate may need."""
        time = self.clock.column if self.clock else None
        return list(filter(None, [self.key, time, self.order, *self.amount]))

    def apply(self, lines: Lines, times: np.ndarray | None, now: float = np.inf) -> Table:
        """A row for each entity, in the order of their IDs. Lines from after the day `now` are left out."""
        groups, decisions = lines.codes, []
        if nameless := int((groups < 0).sum()):
            evidence = f"{counted(nameless, 'line')} without a '{self.key}'"
            decisions.append(Decision("Left out", evidence, "--per", changes="row"))
        if times is not None and (is_late := (times >= now + 1) & (groups >= 0)).any():
            groups = np.where(is_late, -1, groups)
            evidence = f"{counted(int(is_late.sum()), 'line')} from after {self.time_text(now)}"
            decisions.append(Decision("Left out", evidence, "--as-of", changes="row"))
        if times is not None and (timeless := int(np.isnan(times[groups >= 0]).sum())):
            effect = "Left out" if self.is_curves else "Counted, but not for recency or tenure"
            decisions.append(
                Decision(effect, f"{counted(timeless, 'line')} without a time", "--time", [], "row")
            )
        has_lines = lines.sizes_of(groups) > 0
        if not has_lines.any():
            causes = ", and ".join(each.evidence for each in decisions)
            raise InputError(f"No line is left to roll up: there are {causes}.")
        rows = lines.in_order[has_lines[lines.in_order]]

        numbers = {name: self._numbers(lines.table, name) for name in self.readers if name in lines.frame}
        aggregator = Aggregator(lines, groups, numbers, times, now, self.order, self.amount)
        columns = {self.key: lines.ids.array[rows]}
        declared: dict[str, Declared] = {}
        for aggregate in self.aggregates:
            columns |= {name: values[rows] for name, values in aggregator.columns(aggregate).items()}
            declared |= self._declared(aggregate, lines.table)
        frame = pd.DataFrame(columns, copy=False)
        attach(frame, declared)
        return Table(
            frame,
            lines.table.name,
            lines.table.sha256,
            decisions + lines.table.decisions,
            lines.table.decimal,
            declared,
            line_word="case",
            index=pd.Index(frame[self.key]),
        )

    def _numbers(self, table: Table, name: str) -> np.ndarray:
        reader = NumberEncoder(name, **self.readers[name])
        return reader.read([reader.in_own_unit(table.frame[name], table.about(name).unit)])

    def _declared(self, aggregate: Aggregate, table: Table) -> dict[str, Declared]:
        if aggregate.function in ("constant", "first", "last"):
            about = table.about(aggregate.columns[0])
            label = about.label if aggregate.function == "constant" else ""
            return {aggregate.names[0]: replace(about, label=label, block=aggregate.block)}
        if aggregate.function == "curve":
            return dict.fromkeys(aggregate.names, Declared(curve=aggregate.columns[0]))
        what = " × ".join(f"'{name}'" for name in aggregate.columns) or "the lines"
        origin = _WORDS[aggregate.function].format(what)
        origin += ", once for each order" if aggregate.once_per_order else ""
        is_net = aggregate.function in ("sum", "per_order")
        return dict.fromkeys(aggregate.names, Declared(origin=origin, block=aggregate.block, is_net=is_net))

    def time_text(self, time: float) -> str:
        return date_text(time) if self.clock and self.clock.has_dates else f"{time:g}"

    def check_as_of(self, as_of: str | None) -> None:
        if as_of and not (self.span and self.clock and self.clock.has_dates):
            raise InputError("--as-of needs a log with dates: leave it out, or name them with --time.")

    def of_new_lines(
        self, table: Table, needed: Collection[str], as_of: str | None, dates: str | None
    ) -> Table:
        """The cases of another table. One that holds the `needed` columns of the cases stays as it is."""
        used = [each for each in self.aggregates if not set(each.names).isdisjoint(needed)]
        required = list(dict.fromkeys(self.shared_columns + [name for each in used for name in each.columns]))
        if absent := [name for name in required if not find(name, table.frame.columns)]:
            if all(find(name, table.frame.columns) for name in needed):
                return table
            raise InputError(
                f"The new lines lack {listed(absent)}, which the cases were made from. "
                "Give lines like the original ones, or cases with the columns that were clustered."
            )
        table = _spelt_like(table, required + [name for each in self.aggregates for name in each.columns])
        possible = [each for each in self.aggregates if all(name in table.frame for name in each.columns)]
        own, lines = replace(self, aggregates=possible), Lines(table, self.key, self.key_codes)
        times = self.clock.for_new(lines, dates).read(lines) if self.clock else None
        self.check_as_of(as_of)
        if times is not None and self.is_curves:
            self._check_overlap(times)
        if times is None or self.is_curves:
            return own.apply(lines, times)
        now = day_of(as_of) if as_of else np.floor(np.fmax.reduce(times, initial=self.span[1]))
        cases = own.apply(lines, times, now)
        cases.decisions += self._about_span(np.fmin.reduce(times, initial=now), now, is_given=bool(as_of))
        return cases

    def _check_overlap(self, times: np.ndarray) -> None:
        assert self.clock is not None
        grid = next(each.points for each in self.aggregates if each.function == "curve")
        if np.fmax.reduce(times) < grid[0] or np.fmin.reduce(times) > grid[-1]:
            raise InputError(
                f"All times in '{self.clock.column}' of the new lines lie outside those of the curves. Give "
                "lines of the same period, or count the times from the start of each period in both tables."
            )

    def _about_span(self, start: float, now: float, *, is_given: bool) -> list[Decision]:
        why = "the original log's last day" if now == self.span[1] else "the new log's last day"
        why = "" if is_given else f", {why}; --as-of gives another"
        said = [f"Recency and tenure are counted back from {self.time_text(now)}{why}"]
        length, original = now - np.floor(start) + 1, self.span[1] - self.span[0] + 1
        if not _LIKE_SPAN[0] <= length / original <= _LIKE_SPAN[1]:
            said.append(
                f"The new log covers {length:,.0f} days and the original {original:,.0f}, "
                "so their totals and numbers of orders may not be comparable"
            )
        return [Decision(text, flag="--as-of", changes="result") for text in said]

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "RollUp":
        aggregates = [Aggregate(**each) for each in stored["aggregates"]]
        return cls(
            **{**stored, "aggregates": aggregates, "clock": stored["clock"] and Clock(**stored["clock"])}
        )


def _spelt_like(table: Table, names: list[str]) -> Table:
    """With these columns under exactly these names."""
    respelt = {found: name for name in names if (found := find(name, table.frame.columns))}
    declared = {respelt.get(name, name): about for name, about in table.declared.items()}
    return replace(table, frame=table.frame.rename(columns=respelt), declared=declared)
