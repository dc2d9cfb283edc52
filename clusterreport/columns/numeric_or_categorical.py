"""Whether a column's values are amounts or categories."""

from functools import cached_property

import numpy as np

from clusterreport.catalog.limits import RARE_LEVEL
from clusterreport.catalog.metrics import SET_METRICS
from clusterreport.columns.facts import ColumnFacts
from clusterreport.columns.questions import Questions
from clusterreport.columns.requests import Requests
from clusterreport.columns.screening import sparse_columns
from clusterreport.options import Options
from clusterreport.reading.table import Table
from clusterreport.values.names import suggests
from clusterreport.values.variables import as_numbers, is_number, level_counts

CODES = "Codes, by their name and values"


class NumericOrCategorical:
    """The answer for a column follows `questions`, and so can change once that has read it."""

    def __init__(self, table: Table, options: Options, asked: Requests, questions: Questions) -> None:
        self._table, self._options, self._asked, self._questions = table, options, asked, questions

    def why_categorical(self, facts: ColumnFacts) -> str | None:
        """None for a column that is used as numbers."""
        name = facts.name
        if self._options.metric in SET_METRICS and facts.is_zero_one:
            return "Present or absent"
        if name in self._asked.numeric or name in self._questions.readings:
            return None
        if name in self._questions.ticks:
            return "A tick box: a blank is no"
        if name in self._asked.categorical:
            return "Named in --categorical"
        if not facts.is_number:
            return f"{facts.distinct:,} categories"
        if self.is_sparse and name not in self._asked.roles and name not in self._table.value_labels:
            return None
        if facts.distinct == 2 and self._options.scale != "none":
            return "Only two values"
        if name in self._asked.ordinal:
            return None
        labels = self._table.value_labels.get(name, {})
        is_short = facts.distinct < 2 * len(labels)
        if is_short and len(labels.keys() & facts.categories.names) > facts.distinct / 2:
            return "The file labels its values"
        if suggests(name) & {"class", "outcome"} and name in self._asked.with_role("target"):
            return "Class numbers" if facts.distinct <= 10 and facts.is_whole else None
        return CODES if facts.is_named_as_code else None

    def is_scattered(self, facts: ColumnFacts) -> bool:
        """Whether it has many categories, and most rows are in rare ones."""
        if not self.why_categorical(facts) or facts.distinct <= 1 / RARE_LEVEL:
            return False
        shares = level_counts(facts.categories) / facts.present
        return bool(shares[shares >= RARE_LEVEL].sum() < 0.5)

    def is_measured(self, facts: ColumnFacts) -> bool:
        """Whether these numbers are amounts, such as incomes, and so cannot be classes."""
        if facts.distinct <= 10 or self.why_categorical(facts) or "class" in suggests(facts.name):
            return False
        if facts.name in self._asked.numeric or not facts.is_whole:
            return True
        return facts.distinct > 20 and not facts.counts_up

    @cached_property
    def is_sparse(self) -> bool:
        """Whether the rare values are the data."""
        frame = self._table.frame
        free = [name for name in frame if name not in self._asked.roles and self._asked.uses(name)]
        numbers = {name: as_numbers(cells) for name in free if is_number(cells := frame[name])}
        constant = sum(not np.fmin.reduce(values) < np.fmax.reduce(values) for values in numbers.values())
        return self._options.metric == "euclidean" and bool(sparse_columns(numbers, len(free) - constant))
