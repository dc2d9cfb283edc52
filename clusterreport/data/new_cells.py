"""The cells of new rows, read as those of the training rows were."""

from typing import NoReturn

import numpy as np
import pandas as pd

from clusterreport.data.encoders import CategoryEncoder, NumberEncoder
from clusterreport.data.labeling import label_text
from clusterreport.data.names import fold
from clusterreport.data.numbers import BLANKS, decimal_mark, parse_numbers
from clusterreport.data.scales import as_points, lies_off
from clusterreport.data.ticks import as_ticks
from clusterreport.data.units import check_unit
from clusterreport.data.variables import Variable, as_categories, as_numbers, as_text, is_number, renamed
from clusterreport.errors import InputError


def read_like(encoder: NumberEncoder | CategoryEncoder, column: pd.Series) -> Variable:
    """A new column as the type that it had in training, whatever type its own few rows suggest."""
    if isinstance(encoder, CategoryEncoder):
        found, _ = as_categories(column, as_typed=True)
        blanks = BLANKS - {fold(level) for level in encoder.levels}
        found = renamed(found, ["" if fold(name) in blanks else name for name in found.names])
        return as_ticks(found) if encoder.blank else found
    if not encoder.answers:
        return _as_amounts(encoder, column)
    points, is_read = as_points(column, encoder.answers)
    others = column.astype("str") if isinstance(column.dtype, pd.CategoricalDtype) else column
    numbers = _as_amounts(encoder, others.mask(is_read))
    if (strays := lies_off(numbers, encoder.answers)).any():
        _refuse(encoder, int(strays.argmax()), label_text(column.iloc[strays.argmax()]))
    return np.where(is_read, points, numbers)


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
