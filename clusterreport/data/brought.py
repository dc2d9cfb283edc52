"""Labels that come from outside the table: a second file, or vectors in Python."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.data.alignment import aligned, is_in_order
from clusterreport.data.labeling import label_text
from clusterreport.data.memberships import as_columns, soft_clusterings
from clusterreport.data.names import SAS_CLUSTER, find, is_sas_extra, matching, suggests
from clusterreport.data.reading.frames import as_pandas
from clusterreport.data.table import READING, Note, Table, read_table
from clusterreport.data.variables import as_text, is_number, is_row_number
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import counted


def attach_vectors(source: Any, values: Mapping[str, Any]) -> tuple[Any, dict[str, Any]]:
    """Turn labels, truth and target that are given as vectors into columns, and name those in the options."""
    values = dict(values)
    given = {role: _vectors(role, values.get(role)) for role in ("labels", "truth", "target")}
    if not any(given.values()):
        return source, values
    source = source if isinstance(source, PathLike) else as_pandas(source)
    reading = {name: values.pop(name, None) for name in READING}
    kept = {name: values.get(name) for name in ("id", "ignore", "numeric", "categorical", "metric")}
    frame = read_table(source, Options.parse(reading | {k: v for k, v in kept.items() if v != "geco"})).frame
    for role, vectors in given.items():
        names = []
        for name, vector in vectors.items():
            cells = _cells(name, as_pandas(vector), source, len(frame))
            # A column of the table passed as a vector must not stay a feature under its own name.
            while name in frame and not _keys(frame[name]).equals(_keys(cells)):
                name += " (given)"
            frame = frame.assign(**{name: cells})
            names.append(name)
        if role == "target" and len(names) > 1:
            raise InputError(f"target takes one outcome, not {len(names)}. Pass one vector.")
        if names:
            values[role] = names[0] if role == "target" else names
    return frame.set_axis(source.index) if isinstance(source, pd.DataFrame) else frame, values


def _vectors(role: str, given: Any) -> dict[str, Any]:
    if given is None or isinstance(given, str):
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


def side_options(options: Options) -> Options:
    """A second file has its own layout, so of the reading options only the encoding carries over."""
    return Options(encoding=options.encoding, id=options.id)


def join_labels(table: Table, options: Options) -> tuple[Table, list[str]]:
    """The table with the clusterings of --labels-file as further columns, and those columns' names."""
    if options.labels_file is None:
        return table, []
    other = read_table(options.labels_file, side_options(options))
    key = _shared_id(table, other, options)
    names = _label_columns(table, other, options, key)
    if key:
        positions, how = _positions_by_id(table, other, *key), f"by '{key[0]}'"
    else:
        positions, how = _positions_in_order(table, other), "by position, as the files share no ID column"
    text = f"The labels in {other.name} were joined {how}."
    if unlabelled := int((positions < 0).sum()):
        text += f" It has no label for {counted(unlabelled, 'row')}, which count as noise."
    if unused := len(other.frame) - len(np.unique(positions[positions >= 0])):
        text += f" The data lack {unused:,} of its IDs."
    joined = other.frame[names].reindex(positions).reset_index(drop=True)
    joined.columns = [f"{name} (labels file)" if name in table.frame else name for name in names]
    frame = pd.concat([table.frame, joined], axis="columns")
    return replace(table, frame=frame, notes=[*table.notes, Note(text, "--id")]), list(joined.columns)


def _id_columns(table: Table, options: Options) -> list[str]:
    """The columns that could identify the rows, the likeliest first."""
    frame = table.frame
    if options.id:
        return matching([options.id], frame.columns)
    names = [
        name
        for name in frame
        if "id" in suggests(name) or "serial" in suggests(name) and frame[name].is_unique
    ]
    names.sort(key=lambda name: (not frame[name].is_unique, is_row_number(frame[name])))
    return names + [
        name for name in frame.columns[:1] if frame[name].is_unique and frame[name].dtype.kind != "f"
    ]


def _shared_id(table: Table, other: Table, options: Options) -> tuple[str, str] | None:
    """The name of the ID column in each of the two files. Under another name, it shows by its values."""
    names = _id_columns(table, options)
    for name in names:
        if twin := find(name, other.frame.columns):
            return name, twin
    twins = _id_columns(other, Options()) if other.frame.shape[1] > 1 else []
    for name, twin in product(names, twins):
        if _loose(_keys(other.frame[twin])).isin(_loose(_keys(table.frame[name]))).mean() > 0.9:
            return name, twin
    if (
        names
        and twins
        and _row_numbers(other) is None
        and (options.id or not is_number(other.frame[twins[0]]) or "id" in suggests(names[0]))
    ):
        raise InputError(
            f"The IDs in '{twins[0]}' of {other.name} do not match those in the data's '{names[0]}'. "
            "Give the shared column one name in both files, or delete it to join them by position."
        )
    return None


def _row_numbers(other: Table) -> np.ndarray | None:
    """The first column's values, if they number the rows from 0 or 1 in any order."""
    first = other.frame.iloc[:, 0]
    is_count = first.dtype.kind == "i" and first.is_unique and first.min() in (0, 1)
    return first.to_numpy() if is_count and first.max() - first.min() == len(first) - 1 else None


def _label_columns(table: Table, other: Table, options: Options, key: tuple[str, str] | None) -> list[str]:
    columns = [name for name in other.frame if not key or name != key[1]]
    truths = [name for name in matching(options.truth, columns, strict=False) if name not in table.frame]
    if named := matching(options.labels, columns, strict=False):
        return [name for name in named if name not in table.frame] + truths or named
    if sas := find(SAS_CLUSTER, columns):
        return [sas, *truths]

    def is_clustering(name: str) -> bool:
        cells = other.frame[name]
        if is_sas_extra(name) or cells.nunique() > max(2, len(cells) / 2):
            return False
        return not is_number(cells) or bool((cells.dropna() % 1 == 0).all())

    found = [name for name in columns if is_clustering(name)]
    new = {name: other.frame[name] for name in columns if not find(name, table.frame.columns)}
    found = list(dict.fromkeys(found + [name for each in soft_clusterings(new).values() for name in each]))
    found = [name for name in found if not find(name, table.frame.columns)] or found
    if not found:
        raise InputError(f"No column of {other.name} looks like cluster labels. Name one with --labels.")
    return found


def _keys(cells: pd.Series) -> pd.Series:
    if cells.dtype.kind == "f":
        cells = cells.map(label_text, na_action="ignore")
    return pd.Series(as_text(cells), dtype="str")


def _loose(keys: pd.Series) -> pd.Series:
    """A spreadsheet may have dropped an ID's zeros or changed its letter case."""
    return keys.str.lower().str.lstrip("0")


def _positions_by_id(table: Table, other: Table, name: str, twin: str) -> np.ndarray:
    ours, theirs = _keys(table.frame[name]), _keys(other.frame[twin])
    if ours.equals(theirs):
        return np.arange(len(ours))
    if not ours.dropna().isin(theirs).all():
        loose = _loose(ours), _loose(theirs)
        if loose[0].nunique() == ours.nunique() and loose[1].nunique() == theirs.nunique():
            ours, theirs = loose
    theirs = theirs.dropna()
    if theirs.duplicated().any():
        row = int(theirs.duplicated().idxmax())
        raise InputError(
            f"{other.name} repeats the ID '{other.frame[twin][row]}' in {other.place(row)}. "
            "Keep one row for each ID, or name another column with --id."
        )
    positions = np.append(theirs.index, -1)[pd.Index(theirs).get_indexer(ours)]
    if (positions < 0).all():
        raise InputError(
            f"No value of '{twin}' in {other.name} is among the data's IDs. "
            "Check that the files belong together, or name the shared column with --id."
        )
    return positions


def _positions_in_order(table: Table, other: Table) -> np.ndarray:
    if len(other.frame) != len(table.frame):
        raise InputError(
            f"{other.name} has {counted(len(other.frame), 'row')} and the data {len(table.frame):,}, so they "
            "cannot be joined by position. Put an ID column in both files and name it with --id."
        )
    if (numbers := _row_numbers(other)) is not None:
        return np.argsort(numbers)
    # Measurements that both files carry show whether the rows are in the same order.
    for name in table.frame.select_dtypes("number").columns.intersection(
        other.frame.select_dtypes("number").columns
    ):
        ours, theirs = (each.frame[name].to_numpy(float, na_value=np.nan) for each in (table, other))
        same_values = np.allclose(np.sort(ours), np.sort(theirs), equal_nan=True)
        if same_values and not np.allclose(ours, theirs, equal_nan=True) and "class" not in suggests(name):
            raise InputError(
                f"{other.name} has the data's rows in another order, as column '{name}' shows. "
                "Put an ID column in both files and name it with --id, or use that file as the data."
            )
    return np.arange(len(table.frame))
