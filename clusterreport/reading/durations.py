"""Lengths of time, as numbers of days."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.values.numbers import like, no_number

_CLOCK = r"\d+:[0-5]\d:[0-5]\d(\.\d+)?"
# As pandas, Python and PostgreSQL write them, and ISO 8601.
_SPELT = rf"-?\d+ days?,? [-+]?{_CLOCK}|-?P(\d+D|(\d+D)?T([\d.]+[HMS])+)"
_PAST_MIDNIGHT = r"^(2[5-9]|[3-9]\d|\d{3,}):"
_NAME = re.compile(r"(?i)duration|elapsed|spent|wait|dauer|durée|duración")
_FIRST_CELLS = 200


def days_in_column(column: pd.Series) -> np.ndarray | None:
    """A column of a type for durations. None for any other."""
    if column.dtype.kind != "m" and (
        column.dtype != object or pd.api.types.infer_dtype(column) != "timedelta"
    ):
        return None
    return (pd.to_timedelta(column) / pd.Timedelta(days=1)).to_numpy(np.float64, na_value=np.nan)


def days_in_text(name: str, text: pa.Array) -> np.ndarray | None:
    """Text such as "3 days 04:00:00". None for any other, and for what may be times of day."""
    first = text[: 50 * _FIRST_CELLS].drop_null()[:_FIRST_CELLS]
    if not like(first, f"^({_SPELT}|{_CLOCK})$").any():
        return None
    text = pc.if_else(no_number(text), None, text)
    given = text.drop_null()
    if not like(given, rf"^({_SPELT}|-?{_CLOCK}|-?\d+ days?)$").all():
        return None
    if not (_NAME.search(name) or like(given, f"[dP]|{_PAST_MIDNIGHT}").any()):
        return None
    return days_in_column(pd.to_timedelta(pd.Series(text, dtype="str"), errors="coerce"))
