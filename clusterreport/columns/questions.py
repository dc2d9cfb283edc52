"""The columns of a table that are tick boxes or ordered answers."""

from functools import cached_property

import pandas as pd

from clusterreport.catalog.metrics import SET_METRICS
from clusterreport.columns.answer_points import as_scaled, off_scale_answers
from clusterreport.columns.answer_scales import MOST_ANSWERS, Reading, find_scale
from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.requests import Requests
from clusterreport.columns.tick_boxes import tick_cells, tick_of
from clusterreport.disclosure.control import Disclosure
from clusterreport.options import Options
from clusterreport.reading.table import Table
from clusterreport.values.answer_words import is_off_scale
from clusterreport.values.labeling import Labeling
from clusterreport.values.variables import as_text, is_number


class Questions:
    """How each of them is read, gathered column by column."""

    def __init__(self, table: Table, options: Options, asked: Requests) -> None:
        self._table, self._metric, self._asked = table, options.metric, asked
        self._disclosure = Disclosure(options.min_count)
        self.readings: dict[str, Reading] = {}  # of ordered answers
        self.off_scale: dict[str, Labeling] = {}
        self.ticks: dict[str, str] = {}  # what marks a tick, by tick box

    def read(self, facts: ColumnFacts) -> ColumnFacts | None:
        """A tick box as yes or no, or ordered answers as their points. None for any other column."""
        name, asked, about = facts.name, self._asked, self._table.about(facts.name)
        if name in asked.numeric or (about.is_bookkeeping and name not in asked.insisted):
            return None
        if tick := tick_of(facts, self._table):
            self.ticks[name] = tick
            return ColumnFacts(name, tick_cells(facts), as_typed=True)
        is_class = facts.is_named_as_classes and name not in asked.insisted
        if name in asked.categorical or is_class or self._metric in SET_METRICS:
            return None
        order = asked.ordinal.get(name)
        if not (reading := find_scale(facts, about, self._disclosure, order, lambda: self._short_lists)):
            return None
        self.readings[name] = reading
        if reading.scale.off:
            self.off_scale[name] = off_scale_answers(facts, about)
        return ColumnFacts(name, as_scaled(facts, reading), as_typed=False)

    @cached_property
    def _short_lists(self) -> list[list[str]]:
        """The answers in each text column that has few different ones."""
        ignored = self._asked.with_role("ignored")
        columns = (cells for name, cells in self._table.frame.items() if name not in ignored)
        found = (cells.dropna().unique() for cells in columns if not is_number(cells))
        short = (as_text(pd.Series(each)).drop_null() for each in found if len(each) <= MOST_ANSWERS)
        return [[answer for answer in each.to_pylist() if not is_off_scale(answer)] for each in short]
