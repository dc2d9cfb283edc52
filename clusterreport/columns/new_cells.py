"""The cells of new rows, read as those of the training rows were."""

import re
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa

from clusterreport.columns.answer_scales import as_points, lies_off
from clusterreport.columns.encoders import CategoryEncoder, NumberEncoder
from clusterreport.columns.tick_boxes import as_ticks
from clusterreport.errors import InputError
from clusterreport.reading.metadata import Declared
from clusterreport.values.labeling import Labeling, label_text
from clusterreport.values.names import fold
from clusterreport.values.numbers import BLANKS, decimal_mark, parse_numbers, without_errors
from clusterreport.values.units import check_unit, written_with
from clusterreport.values.variables import (
    Variable,
    as_categories,
    as_numbers,
    as_text,
    is_number,
    loose_spelling,
    renamed,
)

_PLAIN_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")


def has_worded_numbers(encoder: NumberEncoder | CategoryEncoder) -> bool:
    """Whether one of its categories or answers has digits, and is more than a plain number."""
    known = encoder.levels if isinstance(encoder, CategoryEncoder) else encoder.answers
    return any(re.search(r"\d", text) and not _PLAIN_NUMBER.fullmatch(text) for text in known)


def other_names(levels: list[str], about: Declared) -> dict[str, str]:
    """What else a cell may hold for these levels: the file's codes, or a number with its unit."""
    with_unit = {text: level for level in levels if about.unit for text in written_with(level, about.unit)}
    return with_unit | about.value_labels


def read_like(encoder: NumberEncoder | CategoryEncoder, column: pd.Series) -> Variable:
    """A new column as the type that it had in training, whatever type its own few rows suggest."""
    if isinstance(encoder, CategoryEncoder):
        return _as_levels(encoder, column)
    if not encoder.answers:
        return _as_amounts(encoder, column)
    points, is_read = as_points(column, encoder.answers)
    others = column.astype("str") if isinstance(column.dtype, pd.CategoricalDtype) else column
    numbers = _as_amounts(encoder, others.mask(is_read))
    if (strays := lies_off(numbers, encoder.answers)).any():
        _refuse(encoder, int(strays.argmax()), label_text(column.iloc[strays.argmax()]))
    return np.where(is_read, points, numbers)


def _as_levels(encoder: CategoryEncoder, column: pd.Series) -> Labeling:
    found, _ = as_categories(column, as_typed=True)
    cells = pa.array(found.names, pa.string())
    blanks = BLANKS - {fold(level) for level in encoder.levels}
    names = [
        "" if cell is None or fold(cell) in blanks else cell
        for cell in (cells if encoder.as_typed else without_errors(cells)).to_pylist()
    ]
    if encoder.blank:
        return as_ticks(renamed(found, names))
    return renamed(found, _labelled(names, encoder.value_labels) if encoder.value_labels else names)


def _labelled(cells: list[str], labels: dict[str, str]) -> list[str]:
    """Codes as their labels. A cell that could be either is a code, unless other cells are labels."""
    by_code = {loose_spelling(code): label for code, label in labels.items()}
    worded = set(map(loose_spelling, labels.values()))
    keys = list(map(loose_spelling, cells))
    holds_labels = any(key in worded and key not in by_code for key in keys)
    return [
        cell if holds_labels and key in worded else labels.get(cell, by_code.get(key, cell))
        for cell, key in zip(cells, keys, strict=True)
    ]


def _refuse(encoder: NumberEncoder, row: int, cell: object) -> NoReturn:
    wanted = "answers on its scale" if encoder.answers else "numbers"
    raise InputError(
        f"Column '{encoder.name}' must hold {wanted}, but new row {row + 1:,} has '{cell}'. "
        "Correct that cell or empty it."
    )


def _as_amounts(encoder: NumberEncoder, column: pd.Series) -> np.ndarray:
    if is_number(column) or column.dtype.kind == "b":
        return as_numbers(column)
    text = as_text(column)
    mark = decimal_mark({encoder.name: text}, lambda row: f"new row {row + 1:,}", points_usual=True)
    parsed = parse_numbers(text, mark)
    if parsed.stray.any():
        row = int(parsed.stray.argmax())
        _refuse(encoder, row, text[row])
    if encoder.unit is not None:
        check_unit(encoder.name, encoder.unit, parsed.unit)
    return as_numbers(pd.Series(parsed.values))
