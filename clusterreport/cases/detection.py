"""Whether a table is evidently a log or a long table. In any doubt, its lines stay the cases."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from clusterreport.cases.clock import Clock
from clusterreport.cases.dates import DAY_FIRST
from clusterreport.cases.layout import Layout
from clusterreport.cases.lines import Lines, is_constant_within
from clusterreport.columns.facts import ColumnFacts
from clusterreport.errors import InputError
from clusterreport.reading.table import Table
from clusterreport.values.names import suggests
from clusterreport.values.variables import as_numbers

FEWEST_ENTITIES = 20
_FEWEST_TIMES = 4  # for a typical entity; fewer make no curve
_MOST_CURVES = 3
_MOST_CHANGING = _MOST_CURVES + 4  # with the time in two forms, an outcome and the lines' numbers
_MOST_COLUMNS_IN_A_LONG_TABLE = 50
_MOST_MEASUREMENTS_IN_A_LOG = 8
_LEAST_PERSISTENCE = 0.3
_LINES_LOOKED_AT = 2000


def possible_keys(table: Table, given_id: str | None) -> Iterator[str]:
    """The columns whose names and first cells allow it, with customers and their like first."""
    head = table.frame[:_LINES_LOOKED_AT]
    texts = [name for name, dtype in head.dtypes.items() if dtype.kind not in "iuf"]
    customers = [name for name in head if "customer" in suggests(name)]
    others = []
    if head.shape[1] <= _MOST_COLUMNS_IN_A_LONG_TABLE:
        others = [name for name in head if name in texts or suggests(name) & {"id", "entity", "series"}]
    if not (customers or others):
        return
    has_time = any(suggests(name) & {"time", "axis", "date"} for name in head)
    if has_time or any(_is_date(head[name]) for name in texts):
        for name in [given_id] if given_id else dict.fromkeys(customers + others):
            if (name in customers or _may_have_curves(head, name)) and not _is_date(head[name]):
                yield name


def _is_date(cells: pd.Series) -> bool:
    return cells.notna().any() and ColumnFacts(str(cells.name), cells, as_typed=False).is_date


def _may_have_curves(head: pd.DataFrame, key: str) -> bool:
    """A quick test, since most tables have some column of text: few other columns change with the key."""
    groups = pd.factorize(head[key])[0]
    changing = (name for name in head if not is_constant_within(groups, head[name]))
    return len(list(islice(changing, _MOST_CHANGING + 1))) <= _MOST_CHANGING


def has_entities(lines: Lines) -> bool:
    """Whether there are many, most lines have one, and they repeat."""
    named = lines.sizes.sum()
    return bool(
        lines.count >= FEWEST_ENTITIES and 1.5 * lines.count <= named and 2 * named >= len(lines.codes)
    )


def is_long_table(layout: Layout) -> bool:
    """Each entity has a few numbers at each of its times, and nothing else that changes."""
    lines, values = layout.lines, curve_columns(layout)
    others = [name for name in layout.varying if name not in values and not _is_bookkeeping(layout, name)]
    if layout.time is None or others or not layout.is_once_each(layout.time):
        return False
    is_asked = layout.options.per is not None
    if not values or (len(values) > _MOST_CURVES and not is_asked):
        return False
    has_amounts = any(suggests(name) & {"amount", "quantity", "price"} for name in values)
    if has_amounts and layout.is_date(layout.time) and not _is_panel(layout):
        return False
    if is_asked:
        return bool(np.median(lines.sizes) >= 3)
    return (
        bool(np.median(lines.sizes) >= _FEWEST_TIMES) and _persistence(layout, values) >= _LEAST_PERSISTENCE
    )


def curve_columns(layout: Layout) -> list[str]:
    return [name for name in layout.varying if layout.is_measured(name) and not _is_bookkeeping(layout, name)]


def _is_bookkeeping(layout: Layout, name: str) -> bool:
    """The outcome, the lines' numbers, or the time in another form."""
    facts, time = layout.lines.facts(name), layout.time
    if name == layout.target or (suggests(name) & {"id", "row"} and facts.is_unique):
        return True
    restates_time = time is not None and layout.lines.frame.groupby(time)[name].nunique().max() == 1
    return restates_time and _is_panel(layout)


def _is_panel(layout: Layout) -> bool:
    """Whether most entities have most of the times."""
    lines = layout.lines
    return lines.facts(str(layout.time)).distinct * lines.count <= 2 * lines.distinct(str(layout.time)).sum()


def _persistence(layout: Layout, values: list[str]) -> float:
    """The largest rank correlation of a value with the same entity's next one."""
    lines, time = layout.lines, str(layout.time)
    try:
        clock = Clock(time, layout.is_date(time)).for_new(lines, layout.options.dates or DAY_FIRST)
        rows = np.lexsort((clock.read(lines), lines.codes))
    except InputError:
        return 0.0
    follows = np.diff(lines.codes[rows]) == 0
    correlations = [0.0]
    for name in values:
        if lines.facts(name).is_number and lines.facts(name).distinct > 2:
            ordered = as_numbers(lines.frame[name])[rows]
            pairs = pd.DataFrame({"then": ordered[:-1][follows], "next": ordered[1:][follows]})
            correlations.append(pairs.corr("spearman").iloc[0, 1])
    return float(np.nanmax(correlations))


def is_log(layout: Layout) -> bool:
    """Customers or their like come back on days of their own, and the lines are neither people nor texts."""
    lines, time = layout.lines, layout.time
    if "customer" not in suggests(lines.key) or time is None or not layout.is_date(time):
        return False
    if not lines.facts(lines.key).is_whole:
        return False
    come_back = np.mean(lines.distinct(time) > 1) >= 0.1
    is_daily_record = _is_panel(layout) and layout.is_once_each(time)
    lists_people = any(
        suggests(name) & {"customer", "entity"} and lines.facts(name).is_unique for name in layout.varying
    )
    has_few_numbers = sum(map(layout.is_measured, layout.varying)) <= _MOST_MEASUREMENTS_IN_A_LOG
    texts = [lines.facts(name) for name in layout.varying if not lines.facts(name).is_number]
    has_texts = any(each.is_unique and each.is_prose for each in texts)
    lists_texts = has_texts and not layout.find_amount(None)
    return bool(come_back and has_few_numbers and not (is_daily_record or lists_people or lists_texts))
