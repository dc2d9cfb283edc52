"""The groups of a few rows, from a column, a file, a config or a Python object.

Each source gives the groups' names as text, on the rows' positions in the table.
"""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import counted, listed
from clusterreport.reading.frames import as_pandas
from clusterreport.reading.table import Table
from clusterreport.user_labels.known_file import ANSWERS, groups_in_file, id_positions
from clusterreport.values.labeling import label_text
from clusterreport.values.names import find, matching
from clusterreport.values.variables import (
    TEXT,
    as_categories,
    level_counts,
    renamed,
    spelling,
    to_pandas,
    with_labels,
)


def read_known(table: Table, options: Options, ids: pd.Series | None, clustered: list[str]) -> pd.Series:
    """From the file or the column that the options name. Empty if they name neither."""
    if options.known_file is not None:
        cells, source = groups_in_file(table, options, ids, clustered), Path(options.known_file).name
    elif options.known is not None:
        source = matching([options.known], table.frame.columns)[0]
        refuse_clustered(source, clustered)
        cells = table.frame[source]
        return _some(_as_text(cells, table.value_labels.get(source, {})), source)
    else:
        return pd.Series(dtype=TEXT)
    return _some(_as_text(cells), source)


def refuse_clustered(column: object, clustered: list[str]) -> None:
    if column in clustered:
        raise InputError(
            f"The column '{column}' was clustered, so it cannot give the known groups. "
            f"Pass known='{column}' or ignore='{column}' to cr.analyze."
        )


def stored_known(options: Options, sha256: str, n_rows: int) -> pd.Series:
    """`known_rows`, unless they were given for another table."""
    is_foreign = options.known_checksum not in (None, rows_checksum(options, sha256, n_rows))
    if options.known_rows and is_foreign:
        raise InputError(
            "The config's known rows are row numbers in another table, and would land on other cases here. "
            'Give them by ID with --known FILE, or do without them: --known "".'
        )
    if outside := [str(row) for row in options.known_rows if not 1 <= row <= n_rows]:
        raise InputError(f"The data has no row {listed(outside)}. In known_rows, count from 1 to {n_rows:,}.")
    rows = np.array(list(options.known_rows), dtype=int) - 1
    return pd.Series(list(options.known_rows.values()), rows, dtype=TEXT)


def rows_checksum(options: Options, sha256: str, n_rows: int) -> str:
    """Equal only where a row's number means the same case."""
    layout = options.sheet, options.header, options.per, options.transpose
    return hashlib.sha256(repr((sha256, n_rows, *layout)).encode()).hexdigest()


def known_from_python(given: Any, index: pd.Index, ids: pd.Series | None) -> pd.Series:
    """From a Series or mapping on the table's index or its IDs, or a vector as long as the table."""
    given = as_pandas(given)
    if isinstance(given, pd.DataFrame):
        if (column := find(ANSWERS, list(map(str, given.columns)))) is None:
            raise InputError(f"The table of known rows has no column '{ANSWERS}'. Pass a Series of groups.")
        given = given[column]
    if isinstance(given, Mapping):
        given = pd.Series(dict(given), dtype=object)
    if not isinstance(given, pd.Series):
        if np.ndim(given) != 1 or len(given) != len(index):
            raise InputError(
                f"known needs a value or a blank for each of the {len(index):,} rows. "
                "For a few rows, pass a Series on the index of study.cases."
            )
        given = pd.Series(list(given), index, dtype=object)
    names = _some(_as_text(given.reset_index(drop=True)), "known")
    if given.index.equals(index):
        return names
    return names.set_axis(_positions(given.index[names.index], index, ids))


def as_known_rows(names: pd.Series) -> dict[int, str]:
    return {int(row) + 1: name for row, name in names.items()}


def together(*sources: pd.Series) -> pd.Series:
    """In the table's order. A later source overrules an earlier one, and spellings of a name become one."""
    for names in sources:
        distinct = _as_text(names).reset_index().drop_duplicates().iloc[:, 0]
        if distinct.duplicated().any():
            rows = sorted(set(distinct[distinct.duplicated()] + 1))
            raise InputError(
                f"{counted(len(rows), 'known row')} came with two different groups, first the data's row "
                f"{rows[0]:,}. Keep one answer for each."
            )
    joined = pd.concat(sources)
    return _as_text(joined[~joined.index.duplicated(keep="last")].sort_index())


def _as_text(cells: pd.Series, value_labels: dict[str, str] | None = None) -> pd.Series:
    """Without the blanks, and each name in its commonest spelling, however short it is."""
    groups = with_labels(as_categories(cells.dropna())[0], value_labels or {})
    commonest: dict[str, str] = {}
    for code in np.argsort(-level_counts(groups), kind="stable"):
        commonest.setdefault(spelling(groups.names[code]), groups.names[code])
    groups = renamed(groups, [commonest[spelling(name)] for name in groups.names])
    return pd.Series(to_pandas(groups), cells.dropna().index).dropna().astype(TEXT)


def _some(names: pd.Series, source: str) -> pd.Series:
    if names.empty:
        raise InputError(f"No row has a group in '{source}'. Fill in those of a few rows first.")
    return names


def _positions(keys: pd.Index, index: pd.Index, ids: pd.Series | None) -> np.ndarray:
    """Keys go by the index, unless they bear the ID column's name or only that has them."""
    is_in_index = keys.nlevels == index.nlevels and keys.isin(index)
    if ids is not None and keys.nlevels == 1 and (keys.name == ids.name or not np.any(is_in_index)):
        return id_positions(ids, pd.Series(keys), "known")
    if not np.all(is_in_index):
        lacking = [label_text(key) for key in keys if key not in index]
        raise InputError(f"The data's index lacks {listed(lacking)}. Give known the index of study.cases.")
    is_single = ~index.duplicated(keep=False)
    places = index[is_single].get_indexer(keys)
    if (places < 0).any():
        raise InputError(
            "The data's index repeats, so it is unclear which rows are known. "
            "Analyze its reset_index(), or give a value or a blank for every row."
        )
    return np.flatnonzero(is_single)[places]
