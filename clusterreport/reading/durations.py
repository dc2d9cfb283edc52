"""Lengths of time as numbers: of minutes, or of days if any lasts a day."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.values.numbers import Parsed, blanked, first_values, like, no_number
from clusterreport.values.units import DAYS, MINUTES
from clusterreport.values.variables import TEXT

_CLOCK = r"-?\d+(:[0-5]\d){1,2}([.,]\d+)?"
_PART = r"\d+ ?(d|days?|h|hrs?|hours?|m|mins?|minutes?|s|secs?|seconds?)"
# As pandas, Python and PostgreSQL write them, ISO 8601, and 1h 23m.
_SPELT = rf"-?\d+ days?,? \+?{_CLOCK}|-?P(\d+D|(\d+D)?T([\d.]+[HMS])+)|{_PART}( ?{_PART})+"
_NAME = re.compile(r"(?i)duration|elapsed|spent|wait|finish|dauer|durée|duración")


def stored_durations(column: pd.Series) -> Parsed | None:
    """A column of a type for durations. None for any other."""
    if column.dtype.kind not in "mO" or not pd.api.types.infer_dtype(column).startswith("timedelta"):
        return None
    return _as_numbers(pd.to_timedelta(column), np.zeros(len(column), dtype=bool))


def written_durations(name: str, text: pa.Array, *, is_forced: bool) -> Parsed | None:
    """Text such as "3 days 04:00:00" or "2:43:18". None for any other, and for what may be times of day."""
    first = first_values(text[:10_000])
    if not like(first, f"^({_SPELT}|{_CLOCK})$").any():
        return None
    is_duration = like(text, f"^({_SPELT}|{_CLOCK}|-?{_PART})$")
    clocks = text.filter(is_duration)
    if like(clocks, f"^{_CLOCK}$").all() and not (is_forced or _are_durations(name, clocks)):
        return None
    text_read = pc.replace_substring_regex(blanked(text, ~is_duration), r"(\d),(\d)", r"\1.\2")
    text_read = pc.replace_substring_regex(text_read, r"^(-?)(\d+:[\d.]+)$", r"\10:\2")  # minutes, seconds
    text_read = pc.replace_substring_regex(text_read, r"(\d ?)d\b", r"\1D")
    lengths = pd.to_timedelta(pd.Series(text_read, dtype=TEXT), errors="coerce")
    return _as_numbers(lengths, lengths.isna().to_numpy() & ~no_number(text))


def _are_durations(name: str, clocks: pa.Array) -> bool:
    hours = pc.struct_field(pc.extract_regex(clocks, r"^(?P<hours>-?\d+)"), 0).cast(pa.float64()).to_numpy()
    if like(clocks, r"^\d+:\d\d[.,]").any():  # lap times
        return True
    are_slots = not like(clocks, ":.*:").any() and len(clocks.unique()) <= 10  # or ratios, such as 16:10
    return not are_slots and not may_be_times_of_day(name, hours)


def may_be_times_of_day(name: str, hours: np.ndarray) -> bool:
    """Those fit into a day, and do not keep to its small hours. Only then is the name asked."""
    fit_into_a_day = hours.min() >= 0 and hours.max() < 25
    are_early = np.median(hours) < 7 and hours.max() < 20
    return bool(fit_into_a_day and not are_early and not _NAME.search(name))


def _as_numbers(lengths: pd.Series, stray: np.ndarray) -> Parsed:
    unit = MINUTES if lengths.abs().max() < pd.Timedelta(days=1) else DAYS
    return Parsed((lengths / pd.Timedelta(1, unit)).to_numpy(np.float64, na_value=np.nan), stray, unit)
