"""Dates as people write them, as days since 1970."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from clusterreport.errors import InputError
from clusterreport.values.numbers import BLANKS
from clusterreport.values.variables import TEXT, as_numbers, as_text, is_number

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"
_EPOCH, _DAY = pd.Timestamp("1970-01-01"), pd.Timedelta(days=1)
_SPREADSHEET_EPOCH = 25_569  # its number for 1 January 1970
_SECONDS = 86_400
_IN_FIGURES = r"^(?:[A-Za-z]+,? )?(\d\d?)[-/.] ?(\d\d?)[-/.] ?(?:\d\d){1,2}(?!\d)"
_ZONE = r"(?i)(:\d\d(?:[.,]\d+)?) ?(?:z|utc|[-+]\d\d(?::?\d\d)?)$"
_HAS_YEAR = r"\d{4}|[^-/., :]+[-/. ]+[^-/., :]+[-/., ]+\d\d(?:$|[^:])"
_CELLS_LOOKED_AT = 1000
# What databases and spreadsheets write for no date, and how many days from all others that shows.
_PLACEHOLDERS = ["0001-01-01", "1753-01-01", "1899-12-30", "1900-01-01", "1970-01-01", "9999-12-31"]
_FAR = 3653


def date_text(day: float) -> str:
    return (_EPOCH + np.floor(day) * _DAY).date().isoformat()


def day_of(date: str) -> float:
    return (pd.Timestamp(date) - _EPOCH) / _DAY


def has_years(cells: pd.Series) -> bool:
    """Whether these are whole dates, and not times of day or days of a month."""
    if is_number(cells) or cells.dtype.kind == "M":
        return True
    return bool(cells.dropna()[:_CELLS_LOOKED_AT].astype(TEXT).str.contains(_HAS_YEAR).mean() > 0.5)


def date_order(cells: pd.Series, otherwise: str | None = None) -> str | None:
    """Which comes first in dates such as 03/04/2021, as the other dates show. None if none is written so."""
    if is_number(cells) or cells.dtype.kind == "M":
        return None
    texts = pd.Series(as_text(cells).drop_null().unique(), dtype=TEXT)
    figures = texts[texts.str.contains(r"^\D*\d\d?[-/.]")].str.extract(_IN_FIGURES).dropna().astype(int)
    if figures.empty:
        return None
    is_day_first, is_month_first = (figures > 12).any()
    if is_day_first and is_month_first:
        raise InputError(
            f"Some dates in '{cells.name}' have the day first and others the month: write all in one way."
        )
    if is_day_first or is_month_first:
        return DAY_FIRST if is_day_first else MONTH_FIRST
    if otherwise is None:
        raise InputError(
            f"The dates in '{cells.name}' could have the day or the month first: "
            f"give --dates {DAY_FIRST} or --dates {MONTH_FIRST}."
        )
    return otherwise


def as_days(cells: pd.Series, order: str | None, place: Callable[[int], str]) -> np.ndarray:
    """By the clock on the wall, whatever its time zone. A blank is NaN."""
    if cells.dtype.kind == "M":
        return ((cells.dt.tz_localize(None) - _EPOCH) / _DAY).to_numpy(float, na_value=np.nan)
    if is_number(cells):
        return _from_numbers(as_numbers(cells))
    codes, distinct = pd.factorize(pd.Series(as_text(cells), dtype=TEXT))
    texts = pd.Series(distinct).str.replace(_ZONE, r"\1", regex=True)
    days = _parsed(texts, order == DAY_FIRST)
    is_unread = np.isnan(days) & ~texts.str.lower().isin(BLANKS).to_numpy()
    if is_unread.any():
        first = int(is_unread.argmax())
        raise InputError(
            f"Column '{cells.name}' holds dates, but {place(int((codes == first).argmax()))} has "
            f"'{distinct[first]}': correct or empty that cell."
        )
    return np.append(days, np.nan)[codes]


def without_placeholders(days: np.ndarray) -> np.ndarray:
    """One 31 December 9999 would be the day from which everyone's recency counts."""
    is_placeholder = np.isin(np.floor(days), np.array(_PLACEHOLDERS, "datetime64[D]").astype(float))
    if not is_placeholder.any():
        return days
    others = pd.Series(days[~is_placeholder])
    return np.where((days < others.min() - _FAR) | (days > others.max() + _FAR), np.nan, days)


def _parsed(texts: pd.Series, is_day_first: bool) -> np.ndarray:
    """One format for all is quick. Only the texts that it does not fit are parsed one by one."""
    days = np.full(len(texts), np.nan)
    is_year_first = texts.str.contains(r"^\d{4}").to_numpy()
    others = ~is_year_first & texts.str.contains(_HAS_YEAR).to_numpy()
    for rows, dayfirst in ((is_year_first, False), (others, is_day_first)):
        if not rows.any():
            continue
        usual = guess_datetime_format(texts[rows].iloc[0], dayfirst=dayfirst)
        for form in filter(None, [usual, "mixed"]):
            rows = rows & np.isnan(days)
            dates = pd.to_datetime(texts[rows], format=form, dayfirst=dayfirst, errors="coerce", utc=True)
            days[rows] = (dates.dt.tz_localize(None) - _EPOCH) / _DAY
    return days


def _from_numbers(numbers: np.ndarray) -> np.ndarray:
    """Dates that lost their format: a spreadsheet's days, 20230716, or Unix seconds or milliseconds."""
    largest = np.fmax.reduce(numbers, initial=0)
    if largest < 1e6:
        return numbers - _SPREADSHEET_EPOCH
    if largest < 1e8:
        parts = {"year": numbers // 10_000, "month": numbers // 100 % 100, "day": numbers % 100}
        dates = pd.to_datetime(pd.DataFrame(parts), errors="coerce")
        return np.asarray((dates - _EPOCH) / _DAY, dtype=float)
    return numbers / (_SECONDS if largest < 1e11 else 1000 * _SECONDS)
