"""Tick boxes, which survey tools export as a label or a blank."""

import numpy as np
import pandas as pd

from clusterreport.columns.facts import ColumnFacts
from clusterreport.reading.table import Table
from clusterreport.values.labeling import Labeling
from clusterreport.values.names import fold, words

NO, YES = "No", "Yes"
NOT_TICKS = ("0", "0.0", "no", "false", "off", "unchecked", "not selected", "not mentioned")
_MARKS = {"x", "y", "yes", "true", "on", "checked", "selected", "ticked", "mentioned", "✓", "✔"}


def tick_of(facts: ColumnFacts, table: Table) -> str | None:
    """What marks a tick, if the column is a tick box: a mark, its own name, or one value beside its like."""
    if facts.distinct != 1 or not facts.missing:
        return None
    tick, about = facts.categories.names[0], table.about(facts.name)
    text = about.value_labels.get(tick, tick)
    if fold(tick) in NOT_TICKS:
        return None
    is_own_name = any(f" {words(title)}".endswith(f" {words(text)}") for title in (facts.name, about.label))
    if fold(text) in _MARKS or (is_own_name and words(text) and not text.isdecimal()):
        return tick
    place, is_blank = table.frame.columns.get_loc(facts.name), facts.categories.codes < 0
    beside = (cells for _, cells in table.frame.iloc[:, max(0, place - 1) : place + 2].items())
    others = (ColumnFacts("", cells, as_typed=False) for cells in beside)
    is_one_of_many = any(
        other.distinct == 1 and other.missing and ((other.categories.codes < 0) != is_blank).any()
        for other in others
    )
    return tick if is_one_of_many else None


def as_ticks(categories: Labeling) -> Labeling:
    """Any cell is a tick, but for a blank or a plain no."""
    is_tick = [fold(name) not in NOT_TICKS for name in categories.names]
    return Labeling(np.array([*is_tick, False], dtype=np.int32)[categories.codes], (NO, YES))


def tick_cells(facts: ColumnFacts) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(as_ticks(facts.categories).codes, [NO, YES]))
