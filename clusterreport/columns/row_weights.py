"""Survey weights: which column holds them, and whether they can be used."""

import numpy as np

from clusterreport.catalog.methods import METHODS
from clusterreport.columns.requests import Requests
from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.reading.table import Table
from clusterreport.values.names import suggests
from clusterreport.values.numbers import mostly_numbers, parse_numbers
from clusterreport.values.variables import as_numbers, as_text, is_number

_ROWS_READ = 500
# How far the mean of weights that were scaled to 1 may lie from it.
_ROUNDING, _SUBSAMPLE = 0.001, 0.1


def weight_columns(table: Table, asked: Requests) -> list[str]:
    """The column in --row-weight, if any, and those without another role that evidently hold weights."""
    free = [name for name in table.frame if name not in asked.roles and name not in asked.insisted]
    return [*asked.with_role("weight"), *(name for name in free if _is_evident(table, name))]


def _is_evident(table: Table, name: str) -> bool:
    """A name may be that of a parcel's weight. So it needs a mean of 1, or a questionnaire around it."""
    about = table.about(name)
    hints = suggests(name) | suggests(about.label)
    if about.is_weight or about.unit or "weight" not in hints:
        return about.is_weight
    values, _ = _numbers(table, name)
    values = values[~np.isnan(values)]
    if not len(values) or values.min() == values.max():
        return False
    if (values == np.rint(values)).all():  # each row stands for this many people
        return "survey weight" in hints and values.mean() >= 100 and _is_questionnaire(table)
    excess = abs(values.mean() - 1)
    is_likely = "survey weight" in hints or excess <= _SUBSAMPLE
    return bool(excess <= _ROUNDING or (is_likely and _is_questionnaire(table)))


def _is_questionnaire(table: Table) -> bool:
    """Whether most columns have only a few different answers."""
    asked = [
        cells for name, cells in table.frame[:_ROWS_READ].items() if not table.about(name).is_bookkeeping
    ]
    closed = sum(len((cells if is_number(cells) else as_text(cells)).unique()) <= 12 for cells in asked)
    return closed >= max(4, len(asked) / 2)


def _numbers(table: Table, name: str) -> tuple[np.ndarray, np.ndarray]:
    """The values, and which cells hold something else."""
    cells = table.frame[name]
    if is_number(cells):
        return as_numbers(cells), np.zeros(len(cells), dtype=bool)
    text = as_text(cells)
    if not mostly_numbers(text):
        return np.full(len(cells), np.nan), cells.notna().to_numpy()
    parsed = parse_numbers(text, table.decimal)
    return parsed.values, parsed.stray


def read_weights(table: Table, name: str, rows: np.ndarray, *, is_guess: bool) -> np.ndarray:
    """The weights of these rows, none of them negative or missing."""
    values, is_text = (each[rows] for each in _numbers(table, name))
    faults = {"not a number": is_text, "missing": np.isnan(values) & ~is_text, "negative": values < 0}
    found = [
        f"{fault} in {counted(int(marks.sum()), 'row')} (first in {table.place(rows[marks.argmax()])})"
        for fault, marks in faults.items()
        if marks.any()
    ]
    if found:
        otherwise = f"name '{name}' in --ignore" if is_guess else "drop --row-weight"
        raise InputError(
            f"The weight '{name}' is {' and '.join(found)}. Give each row a number above 0, or 0 to leave "
            f"it out. To do without weights, {otherwise}."
        )
    return values


def weight_decisions(name: str, weights: np.ndarray, options: Options) -> list[Decision]:
    """Where the weights count and where they do not, and the rows that they leave out."""
    tried = [METHODS[key] for key in (METHODS if options.searches_all(False) else options.methods)]
    kinds = [method.name for method in tried if method.takes_weights]
    text = (
        f"Rows are weighted by '{name}'. Weights count in sizes, profiles and scaling, but not in the "
        "scores, the test for groups, the pictures of rows or a prediction"
    )
    decisions = [
        Decision(text, flag="--row-weight", changes="result"),
        Decision("Methods that use the weights", ", ".join(kinds) or "none"),
    ]
    if zeros := int((weights == 0).sum()):
        evidence = f"{counted(zeros, 'row')} with a weight of 0"
        decisions.append(Decision("Got no cluster", evidence, "--row-weight", changes="row"))
    return decisions
