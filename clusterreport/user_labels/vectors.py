"""Labels, truths, targets and known groups that are passed in Python as vectors."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.frames import as_pandas
from clusterreport.reading.metadata import attach_decisions
from clusterreport.reading.table import READING, read_table
from clusterreport.user_labels.alignment import aligned, is_in_order
from clusterreport.user_labels.memberships import as_columns
from clusterreport.user_labels.side_file import as_keys

_SINGLE = {"target": "outcome", "known": "column"}
_NEEDED_TO_READ = ("id", "ignore", "numeric", "categorical", "missing", "zero", "metric", "region_distances")


def attach_vectors(source: Any, values: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Turn the options that are given as vectors into columns, and name those in the options."""
    values = dict(values)
    given = {role: vectors_in(role, values.get(role)) for role in ("labels", "truth", "target", "known")}
    if not any(given.values()):
        return source, values
    source = source if isinstance(source, PathLike) else as_pandas(source)
    reading = {name: values.pop(name, None) for name in READING}
    kept = {name: values.get(name) for name in _NEEDED_TO_READ}
    table = read_table(source, Options.parse(reading | kept))
    frame = table.frame
    for role, vectors in given.items():
        names = []
        for name, vector in vectors.items():
            cells = _cells(name, as_pandas(vector), source, len(frame))
            # A column of the table passed as a vector must not stay a feature under its own name.
            while name in frame and not as_keys(frame[name]).equals(as_keys(cells)):
                name += " (given)"
            frame = frame.assign(**{name: cells})
            names.append(name)
        if role in _SINGLE and len(names) > 1:
            raise InputError(f"{role} takes one {_SINGLE[role]}, not {len(names)}. Pass one vector.")
        if names:
            values[role] = names[0] if role in _SINGLE else names
    attach_decisions(frame, table.decisions)
    return frame.set_axis(source.index) if isinstance(source, pd.DataFrame) else frame, values


def vectors_in(role: str, given: Any) -> dict[str, Any]:
    if given is None or isinstance(given, str | PathLike):
        return {}
    given = as_columns(as_pandas(given))
    if isinstance(given, Mapping | pd.DataFrame):
        return {str(name): vector for name, vector in given.items()}
    is_text = isinstance(given, list | tuple | pd.Index) and all(isinstance(name, str) for name in given)
    if is_text and len(set(given)) == len(given):  # names of columns, since labels repeat
        return {}
    name = getattr(given, "name", None)
    return {name if isinstance(name, str) else role: given}


def _cells(name: str, vector: Any, source: Any, n_rows: int) -> pd.Series:
    vector = aligned(name, vector, source)
    if np.ndim(vector) != 1 or len(vector) != n_rows:
        raise InputError(
            f"'{name}' needs one value for each of the {n_rows:,} rows, but has shape {np.shape(vector)}. "
            "Pass several vectors as a dict."
        )
    # The file may have been saved before the vector was sorted, or after.
    if isinstance(source, str | PathLike) and isinstance(vector, pd.Series) and not is_in_order(vector.index):
        raise InputError(
            f"'{name}' was sorted or shuffled, so it is unclear which row of the file each value belongs to. "
            "Pass its .sort_index() or, if it is in the file's order, its .to_numpy()."
        )
    return pd.Series(vector).reset_index(drop=True)
