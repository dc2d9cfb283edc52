"""Matching a vector that was passed in Python to the rows of a table."""

from typing import Any

import numpy as np
import pandas as pd

from clusterreport.errors import InputError


def aligned(name: Any, vector: Any, table: Any) -> Any:
    """The vector in the order of the table's rows.

    A pandas vector goes by its index if the table is of pandas too. Where the indexes do not correspond, it
    goes by position only if one of them merely counts the rows, and the other shows no reordering.
    """
    if not isinstance(vector, pd.Series) or not isinstance(table, pd.DataFrame | pd.Series):
        return vector
    theirs = vector.index
    ours = _key_column(theirs, table) if isinstance(table, pd.DataFrame) else None
    ours = table.index if ours is None else ours
    if ours.equals(theirs):
        return vector
    is_as_long = len(ours) == len(theirs)
    # After pd.concat, an index that repeats may fit a plain count by accident.
    may_be_a_count = is_as_long and _counts(theirs) and not ours.is_unique
    if theirs.is_unique and ours.nlevels == theirs.nlevels and not may_be_a_count:
        positions = theirs.get_indexer(ours)
        if (positions >= 0).all():
            return vector.iloc[positions]
    goes_by_position = (_counts(ours) and is_in_order(theirs)) or (_counts(theirs) and is_in_order(ours))
    if goes_by_position or not is_as_long:
        return vector
    raise InputError(
        f"The index of '{name}' does not match that of the data, so it is unclear which row each value "
        "belongs to. Give both the same index or, if they are in the same order, pass its .to_numpy()."
    )


def _key_column(index: pd.Index, table: pd.DataFrame) -> pd.Index | None:
    """The table's column of IDs, if that is what the vector is indexed by."""
    if index.equals(table.index) or index.nlevels > 1 or not index.is_unique:
        return None
    for name, cells in table.items():
        may_be_names = index.dtype.kind == cells.dtype.kind == "O" and _counts(table.index)
        is_likely = name == index.name or (may_be_names and cells.is_unique)
        if is_likely and cells.isin(index).all():
            return pd.Index(cells)
    return None


def _counts(index: pd.Index) -> bool:
    return index.dtype.kind in "iu" and index.equals(pd.RangeIndex(len(index)))


def is_in_order(index: pd.Index) -> bool:
    """Whether it holds names, or row numbers that rise and start again only where tables were stacked."""
    if index.dtype.kind not in "iu" or index.name is not None:
        return True
    numbers = index.to_numpy(np.int64)
    return bool((numbers[1:][np.diff(numbers) <= 0] == numbers[0]).all())
