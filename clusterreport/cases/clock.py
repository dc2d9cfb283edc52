"""How a column of times is read."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from clusterreport.cases.curves import since_first
from clusterreport.cases.dates import as_days, date_order, without_placeholders
from clusterreport.cases.lines import Lines
from clusterreport.errors import InputError
from clusterreport.values.variables import TEXT, as_numbers, as_text, is_number

_NUMBER = r"^[^\d-]*(-?\d+(?:\.\d+)?)\D*$"  # 3, t3, week 3 or 3 months
_UNIT = r"(?<![a-z])(sec|min|h|hr|hour|d|day|w|wk|week|m|mo|month|y|yr|year)s?(?![a-z])"


@dataclass
class Clock:
    column: str
    has_dates: bool  # which are read as days since 1970
    date_order: str | None = None
    # For curves: the calendar months that are one step, and the time that is 0, or else each entity's first.
    months: int = 0
    origin: float | None = 0.0

    def read(self, lines: Lines) -> np.ndarray:
        cells = lines.frame[self.column]
        if self.has_dates:
            times = without_placeholders(as_days(cells, self.date_order, lines.table.place))
        elif (numbers := numbered_times(cells)) is not None:
            times = numbers
        else:
            raise InputError(
                f"'{self.column}' holds neither dates nor numbers in one unit: name the times with --time."
            )
        if self.months:
            times = _in_months(times) // self.months
        return since_first(lines.codes, times) if self.origin is None else times - self.origin

    def for_new(self, lines: Lines, dates: str | None) -> "Clock":
        """New dates are read as the earlier ones were, unless they show another order or `dates` gives it."""
        if not self.has_dates:
            return self
        return replace(self, date_order=date_order(lines.frame[self.column], dates or self.date_order))


def numbered_times(cells: pd.Series) -> np.ndarray | None:
    """Numbers, or texts with one number each and in one unit. None for anything else."""
    if is_number(cells):
        return as_numbers(cells)
    codes, texts = pd.factorize(pd.Series(as_text(cells), dtype=TEXT))
    texts = pd.Series(texts).str.lower()
    if texts.str.contains("[a-z]-").all():  # as in week-1, where it is no minus sign
        texts = texts.str.replace("-", " ")
    numbers = texts.str.extract(_NUMBER)[0].astype(float)
    has_one_unit = texts.str.extract(_UNIT)[0].dropna().str[0].nunique() <= 1
    are_times = numbers.notna().all() and numbers.is_unique and has_one_unit
    return np.append(numbers, np.nan)[codes] if are_times else None


def months_per_step(days: np.ndarray) -> int:
    """12 for yearly dates, 1 for monthly or quarterly ones, and else 0."""
    distinct = np.unique(days[~np.isnan(days)])
    steps = np.diff(_in_months(distinct))
    if len(distinct) < 2 or steps.min() == 0 or np.diff(distinct).min() < 28:
        return 0
    return 1 if (steps % 12).any() else 12


def _in_months(days: np.ndarray) -> np.ndarray:
    months = np.nan_to_num(np.floor(days)).astype("datetime64[D]").astype("datetime64[M]")
    return np.where(np.isnan(days), np.nan, months.astype(float))
