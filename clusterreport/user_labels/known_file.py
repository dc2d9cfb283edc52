"""The file of cases to label: what goes into it, and how its rows find the table's again."""

from pathlib import Path

import numpy as np
import pandas as pd

from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import listed
from clusterreport.reading.table import Table, column_names, read_table
from clusterreport.user_labels.side_file import as_keys, loose_keys
from clusterreport.values.names import find, matching
from clusterreport.values.variables import TEXT, loose_spelling

ANSWERS = "known"
# A spreadsheet saves a long number as 1.23457E+11, and takes 2E5, 3-4 and MAR1 for numbers and dates.
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_FRAGILE = rf"\d{{12,}}|\d+e\d+|\d+([-/.:,]\d+)+.*|({_MONTHS})[a-z]*[- ]?\d+|\d+[- ]?({_MONTHS})[a-z]*"
_GUARD = r"^'('*[=+\-@])"  # keeps text from becoming a formula
_ROUNDING = 0.01
_MOST_CHANGED = 0.25  # of a row's cells, as a spreadsheet rewrites some


def cases_to_label(table: Table, ids: pd.Series | None, new: np.ndarray, answers: pd.Series) -> pd.DataFrame:
    """The `new` rows and then those with `answers`: what identifies each, its group, and its cells."""
    rows = np.append(new, answers.index).astype(int)
    cells = _cells(table, rows)
    if ids is not None and _survive_a_spreadsheet(as_keys(ids), rows):
        key = cells.pop(ids.name)
    else:
        key = pd.Series(rows + 1, name=_row_column(table))
    cells = cells.rename(columns=lambda name: f"{name} (data)" if find(ANSWERS, [name]) else name)
    return pd.concat([key, answers.reindex(rows).reset_index(drop=True).rename(ANSWERS), cells], axis=1)


def _survive_a_spreadsheet(keys: pd.Series, rows: np.ndarray) -> bool:
    """Whether the keys of these rows will still find them after a spreadsheet has saved them."""
    is_unique = keys.notna().all() and loose_keys(keys).is_unique
    return is_unique and not keys.iloc[rows].str.lower().str.fullmatch(f"(?:{_FRAGILE})").any()


def groups_in_file(table: Table, options: Options, ids: pd.Series | None, clustered: list[str]) -> pd.Series:
    """The file's answers, on the positions of their rows in the table."""
    path = Path(str(options.known_file))
    names = column_names(path, Options())
    answers = _answer_column(path, names, table, options.known)
    key, ours = _key_columns(path, [name for name in names if name != answers], table, ids)
    other = read_table(path, Options(id=key, categorical=[answers]))
    frame = other.frame.reindex(columns=list(dict.fromkeys([*other.frame, answers])))
    frame = frame[frame[answers].notna()].apply(_unguarded)
    if frame.empty:
        return pd.Series(dtype=TEXT)
    if (keyless := frame[key].isna()).any():
        raise InputError(
            f"{path.name} has a group but no '{key}' in {other.place(keyless.idxmax())}. Fill it in."
        )
    if ours is not None:
        return frame[answers].set_axis(id_positions(ours, frame[key], path.name))
    rows = id_positions(pd.Series(range(1, len(table.frame) + 1), name=key), frame[key], path.name)
    shared = [name for name in clustered if name in frame and name in table.frame and name != answers]
    changed = _differ(_cells(table, rows)[shared], frame[shared]).sum(axis=1) > _MOST_CHANGED * len(shared)
    if changed.any():
        raise InputError(
            f"The data's row {rows[changed][0] + 1:,} is not the case that {path.name} shows under that "
            "number. Use the data that it was made from, or put an ID column in both files."
        )
    return frame[answers].set_axis(rows)


def id_positions(ids: pd.Series, wanted: pd.Series, source: str) -> np.ndarray:
    """The row of each wanted ID, though a spreadsheet may have dropped its zeros or changed its case."""
    ours, theirs = as_keys(ids).reset_index(drop=True), as_keys(wanted).reset_index(drop=True)
    shown = theirs
    if not theirs.isin(ours).all():
        ours, theirs = loose_keys(ours), loose_keys(theirs)
    if lacking := shown[~theirs.isin(ours)].tolist():
        raise InputError(
            f"The data has no {ids.name} {listed(lacking)}, as in {source}. "
            "Correct that, or check that the two belong together."
        )
    ours = ours[ours.isin(theirs)]
    if repeated := shown[theirs.isin(ours[ours.duplicated()])].tolist():
        raise InputError(
            f"Several rows of the data have the {ids.name} {listed(repeated)}, so it is unclear which is "
            "known. Identify them by a column that does not repeat, or put the groups into the data."
        )
    return ours.index[pd.Index(ours).get_indexer(theirs)].to_numpy()


def _row_column(table: Table) -> str:
    name = "row"
    while find(name, table.frame.columns):
        name += "_"
    return name


def _answer_column(path: Path, names: list[str], table: Table, asked: str | None) -> str:
    if asked is not None:
        return matching([asked], names)[0]
    if found := find(ANSWERS, names):
        return found
    new = [name for name in names if not find(name, [*table.frame, _row_column(table)])]
    if len(new) == 1 or len(names) == 2:
        return new[0] if len(new) == 1 else names[1]
    raise InputError(f"It is unclear which column of {path.name} holds the groups. Call it '{ANSWERS}'.")


def _key_columns(
    path: Path, names: list[str], table: Table, ids: pd.Series | None
) -> tuple[str, pd.Series | None]:
    """The file's column that identifies its rows, and the table's. None stands for the rows' numbers."""
    if found := find(_row_column(table), names):
        return found, None
    if ids is not None and (found := find(str(ids.name), names)):
        return found, ids
    if names and (own := find(names[0], table.frame.columns)) and table.frame[own].is_unique:
        return names[0], table.frame[own]
    if ids is not None and len(names) == 1:
        return names[0], ids
    raise InputError(
        f"Nothing in {path.name} says which rows it means. Give it the data's ID column, and name "
        f"that with --id, or a column '{_row_column(table)}' that counts from 1."
    )


def _cells(table: Table, rows: np.ndarray) -> pd.DataFrame:
    cells = table.frame.iloc[rows].reset_index(drop=True)
    for name, labels in table.value_labels.items():
        if name in cells:
            cells[name] = as_keys(cells[name]).replace(labels)
    return cells


def _unguarded(cells: pd.Series) -> pd.Series:
    return cells.str.replace(_GUARD, r"\1", regex=True) if pd.api.types.is_string_dtype(cells) else cells


def _differ(ours: pd.DataFrame, theirs: pd.DataFrame) -> np.ndarray:
    """By cell, whether two are filled and differ by more than spelling or rounding."""

    def differs(a: object, b: object) -> bool:
        if pd.isna(a) or pd.isna(b):
            return False
        if isinstance(a, int | float) and isinstance(b, int | float):
            return abs(a - b) > _ROUNDING * abs(a) and b not in (round(a, digits) for digits in range(4))
        return loose_spelling(str(a)) != loose_spelling(str(b))

    return np.vectorize(differs, otypes=[bool])(ours.to_numpy(object), theirs.to_numpy(object))
