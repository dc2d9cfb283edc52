"""From the layout of the lines to the roll-up and its decisions: what logs and long tables share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from clusterreport.cases.aggregates import Aggregate
from clusterreport.cases.clock import Clock
from clusterreport.cases.dates import date_order
from clusterreport.cases.layout import Layout
from clusterreport.cases.lines import Lines, distinct_by_group
from clusterreport.cases.roll_up import RollUp
from clusterreport.catalog.aggregates import AGGREGATES
from clusterreport.catalog.limits import RARE_LEVEL
from clusterreport.columns.missing_codes import MissingCodes
from clusterreport.columns.stray_cells import Strays
from clusterreport.decisions import Decision
from clusterreport.disclosure.control import Disclosure
from clusterreport.errors import InputError, unknown_name
from clusterreport.phrases import counted, listed
from clusterreport.reading.grid import check_size
from clusterreport.reading.table import Table
from clusterreport.values.column_labels import OF_LINES
from clusterreport.values.names import distinct_names, find, matching, suggests
from clusterreport.values.variables import level_counts, with_labels

_MOST_CATEGORIES = 30  # in one mix
_LEAST_COVERED = 0.2  # the share of the lines that those must cover
_NO_CODE = -99  # a negative amount above this, such as -1, shows that the column has returns
_OF_NUMBERS = ("sum", "per_order", "mean", "median", "min", "max", "sd", "curve")
_MIX, _CONSTANTS = "categories", "constants"  # the blocks


class Planner(ABC):
    """`roll_up` grows step by step. It is planned on `layout`'s sample, and applied to all `lines`."""

    def __init__(self, lines: Lines, layout: Layout, key_codes: list[str]) -> None:
        self.lines, self.layout, self.options = lines, layout, layout.options
        self.fewest = Disclosure(self.options.min_count).fitting.min_count  # entities behind a column
        self.roll_up = RollUp(lines.key, [], key_codes=key_codes)
        self.decisions: list[Decision] = []
        self.times = self._read_times()
        self._add_aggregates()
        self.roll_up.check_as_of(self.options.as_of)
        self._add_constants()
        self._hold_out_target()
        self._name_distinctly()
        self._add_readers()
        self._note_blocks()

    @abstractmethod
    def _add_aggregates(self) -> None:
        """All but the constants and the outcome."""

    def cases(self) -> Table:
        roll_up = self.roll_up
        check_size("The rolled-up table", self.lines.count, len(roll_up.columns), self.options)
        table = roll_up.apply(self.lines, self.times, roll_up.span[1] if roll_up.span else np.inf)
        what = "curves" if roll_up.is_curves else "totals"
        text = f"The {len(self.lines.codes):,} lines were rolled up to {what}, with one row for each of "
        text += f"the {len(table.frame):,} values of '{roll_up.key}'"
        headline = Decision(text, flag="--per, --roll-up", changes="row")
        return replace(table, decisions=[headline, *self.decisions, *table.decisions])

    def _note(self, effect: str, evidence: str, flag: str) -> None:
        self.decisions.append(Decision(effect, evidence, flag, changes="value"))

    def _add(self, name: str, function: str, columns: list[str], block: str = "") -> None:
        is_total = function in ("sum", "per_order") and len(columns) == 1
        once = is_total and self.layout.is_order_total(columns[0], self.roll_up.order)
        self.roll_up.aggregates.append(Aggregate([name], function, columns, [], block, once))
        if once:
            effect = "Counted once for each order, whose lines all repeat it"
            self.decisions.append(Decision(effect, "", "--order", columns, "value"))

    def _leave_out(self, name: str, why: str) -> None:
        self.decisions.append(Decision("Left out", why, "--per", [name], "column"))

    def _read_times(self) -> np.ndarray | None:
        if (name := self.layout.time) is None:
            return None
        clock = self.roll_up.clock = Clock(name, self.layout.is_date(name))
        if clock.has_dates:
            clock.date_order = date_order(self.lines.frame[name], self.options.dates)
        if clock.date_order and self.options.dates not in (None, clock.date_order):
            raise InputError(f"The dates in '{name}' can only be {clock.date_order}: leave out --dates.")
        if clock.date_order:
            self._note(f"Times from '{name}'", f"read {clock.date_order.replace('-', ' ')}", "--dates")
        times = clock.read(self.lines)
        if np.isnan(times).all():
            raise InputError(f"'{name}' holds no times: name another column with --time.")
        return times

    def _adds_up(self, name: str) -> bool:
        """Amounts and counts do. Prices, rates and anything unknown are averaged."""
        facts = self.layout.lines.facts(name)
        is_rate = self.lines.table.about(name).unit == "%" or (
            facts.is_number and np.abs(facts.ordered).max() <= 1
        )
        return bool(suggests(name) & {"amount", "quantity", "additive"}) and not is_rate

    def _add_mix(self, name: str, called: str) -> None:
        """Over the commonest categories that enough entities have. Only those are ever named."""
        sample = self.layout.lines
        levels, covered = [], 0.0
        if sample.facts(name).distinct <= sample.facts(name).present / 2:
            categories = with_labels(sample.facts(name).categories, sample.table.value_labels.get(name, {}))
            counts = level_counts(categories)
            holders = distinct_by_group(categories.codes, sample.codes, len(categories.names))
            is_common = holders >= max(self.fewest, RARE_LEVEL * sample.count)
            commonest = np.argsort(-counts, kind="stable")
            codes = commonest[is_common[commonest]][:_MOST_CATEGORIES]
            levels, covered = [categories.names[code] for code in codes], counts[codes].sum() / counts.sum()
        if not levels or (covered < _LEAST_COVERED and not called):
            self._leave_out(name, "too many categories for a mix")
            return
        if covered < 1:
            evidence = f"{counted(len(levels), 'category', 'categories')} with {covered:.0%} of the lines"
            self.decisions.append(
                Decision("Only the commonest have a share", evidence, None, [name], "value")
            )
        elif len(levels) == 2:
            levels = levels[:1]
        taken = {level for each in self.roll_up.aggregates for level in each.points}
        are_telling = taken.isdisjoint(levels) and all(re.search(r"[^\W\d]{3}", level) for level in levels)
        prefix = "" if are_telling and not called and len(levels) > 2 else f"{called or name} "
        names = [f"{prefix}{level}{OF_LINES}" for level in levels]
        self.roll_up.aggregates.append(Aggregate(names, "mix", [name], levels, called or _MIX))

    def _add_own(self) -> None:
        for called, text in self.options.aggregates.items():
            function, _, column = text.strip().removesuffix(")").partition("(")
            if function not in AGGREGATES:
                raise unknown_name("aggregate", function, AGGREGATES)
            if bool(column) != ("{}" in AGGREGATES[function]):
                right = function if column else f"{function}(COLUMN)"
                raise InputError(f"The aggregate '{called}' cannot be '{text}'. Write {right}.")
            columns = self._columns_in(column)
            if function in ("recency", "tenure", "first", "last") and self.times is None:
                raise InputError(f"The aggregate '{called}' needs times. Name their column with --time.")
            if len(columns) > (2 if function in _OF_NUMBERS else 1):
                raise InputError(f"The aggregate '{called}' names too many columns. Give it one.")
            if function == "mix":
                self._add_mix(columns[0], called)
            else:
                self._add(called, function, columns)

    def _columns_in(self, text: str) -> list[str]:
        """One name, or two with a star between them."""
        names = self.lines.frame.columns
        parts = [text] if find(text, names) else [part.strip() for part in text.split("*")]
        return [matching([part], names)[0] for part in parts if part]

    def _add_constants(self) -> None:
        for name in self.layout.constant:
            if name not in self.roll_up.amount:
                block = "" if self.roll_up.is_curves else _CONSTANTS
                self._add(name, "constant", [name], block)

    def _hold_out_target(self) -> None:
        """Nothing that is made from the outcome's column is a feature."""
        roll_up, target = self.roll_up, self.layout.target
        is_own = find(self.options.target or "", list(self.options.aggregates))
        if target in self.layout.varying and not is_own:
            if not self.layout.is_measured(target):
                raise InputError(
                    f"The outcome '{target}' differs among the lines of one '{roll_up.key}': "
                    f"give --per none, or add '{target}: last({target})' to a config's aggregates."
                )
            function = "sum" if self._adds_up(target) and not roll_up.is_curves else "mean"
            self._add(target, function, [target])
            self._note(f"The outcome is the {function} of '{target}' over a case's lines", "", "--target")
        outcome = next(
            (each for each in roll_up.aggregates if find(self.options.target or "", each.names)), None
        )
        if outcome is None:
            return
        alike = [each for each in roll_up.aggregates if each is not outcome and each.overlaps(outcome)]
        roll_up.aggregates = [each for each in roll_up.aggregates if each not in alike]
        if outcome.function == "mix":  # its other shares add up to the outcome
            place = outcome.names.index(str(find(str(self.options.target), outcome.names)))
            outcome.names, outcome.points = [outcome.names[place]], [outcome.points[place]]
        if set(outcome.columns) & set(roll_up.amount):
            roll_up.amount = []
        if names := [name for each in alike for name in each.names]:
            self.decisions.append(Decision("Left out", "made from the outcome", "--target", names, "column"))

    def _name_distinctly(self) -> None:
        """A column that is carried over keeps its name."""
        aggregates = sorted(self.roll_up.aggregates, key=lambda each: each.function != "constant")
        wanted = [self.roll_up.key, *(name for each in aggregates for name in each.names)]
        names = iter(distinct_names(wanted)[0][1:])
        for each in aggregates:
            each.names = [next(names) for _ in each.names]

    def _add_readers(self) -> None:
        """Codes for no value must go before anything is added up."""
        sample, table = self.layout.lines, self.lines.table
        names = list(dict.fromkeys(self._number_columns()))
        missing = self.options.missing
        if isinstance(missing, dict):
            missing = {pattern: codes for pattern, codes in missing.items() if self.layout.named([pattern])}
        codes = MissingCodes(sample.table, self.options.model_copy(update={"missing": missing}))
        for name in names:
            facts, about = sample.facts(name), table.about(name)
            if about.doubt:
                raise InputError(about.doubt)
            may_be_returned = bool(suggests(name) & {"amount", "quantity", "price"}) and facts.is_number
            has_returns = may_be_returned and ((facts.numbers < 0) & (facts.numbers > _NO_CODE)).any()
            if codes.emptied(facts, guess=not has_returns).dtype.kind not in "biuf":
                self._refuse_text(name)
            own = codes.for_new_rows([name]).get(name, [])
            self.roll_up.readers[name] = {"unit": about.unit, "zeros": about.zeros, "missing_codes": own}
        self.decisions += codes.decisions(names)

    def _note_blocks(self) -> None:
        blocks = {_MIX: "The shares of these categories", _CONSTANTS: "Those of these that are clustered"}
        for block, subject in blocks.items():
            members = [each.columns[0] for each in self.roll_up.aggregates if each.block == block]
            if len(members) > (block == _CONSTANTS):
                self.decisions.append(
                    Decision(f"{subject} together count once", "", "--column-weights", members)
                )

    def _number_columns(self) -> Iterator[str]:
        yield from self.roll_up.amount
        for each in self.roll_up.aggregates:
            yield from each.columns if each.function in _OF_NUMBERS else ()

    def _refuse_text(self, name: str) -> None:
        strays = Strays(self.lines.table, [])
        strays.check(self.lines.facts(name))
        strays.refuse()
        raise InputError(
            f"{listed([name])} cannot be added up or averaged, since it holds text. "
            "Name it in --numeric to read that text as missing, or in --categorical."
        )
