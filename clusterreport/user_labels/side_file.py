"""Labels from a second file, and how its rows are joined to the table's."""

from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.reading.table import Table, read_table
from clusterreport.user_labels.memberships import soft_clusterings
from clusterreport.values.labeling import label_text
from clusterreport.values.names import SAS_CLUSTER, find, is_sas_extra, matching, suggests
from clusterreport.values.variables import TEXT, as_text, is_number, is_row_number


def side_options(options: Options) -> Options:
    """A second file has its own layout, so of the reading options only the encoding carries over."""
    return Options(encoding=options.encoding, id=options.id)


def join_labels(table: Table, options: Options) -> tuple[Table, list[str]]:
    """The table with the clusterings of --labels-file as further columns, and those columns' names."""
    if options.labels_file is None:
        return table, []
    other = read_table(options.labels_file, side_options(options))
    for name in filter(None, [options.target, options.row_weight, *(options.describe or [])]):
        if find(name, other.frame.columns) and not find(name, table.frame.columns):
            raise InputError(
                f"'{name}' is in {other.name}, which supplies only clusterings and known classes. "
                "Add that column to the data."
            )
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
    decision = Decision(text.removesuffix("."), flag="--id", changes="row" if unlabelled else None)
    return replace(table, frame=frame, decisions=[*table.decisions, decision]), list(joined.columns)


def id_columns(table: Table, options: Options) -> list[str]:
    """The columns that could identify the rows, the likeliest first."""
    frame = table.frame
    if options.id:
        return matching([options.id], frame.columns)
    serials = [name for name in frame if "serial" in suggests(name) and frame[name].is_unique]
    names = [name for name in frame if "id" in suggests(name) or name in serials]
    names.sort(key=lambda name: (not frame[name].is_unique, is_row_number(frame[name])))
    is_first_a_key = frame.iloc[:, 0].is_unique and frame.dtypes.iloc[0].kind != "f"
    return [*names, frame.columns[0]] if is_first_a_key else names


def _shared_id(table: Table, other: Table, options: Options) -> tuple[str, str] | None:
    """The name of the ID column in each of the two files. Under another name, it shows by its values."""
    names = id_columns(table, options)
    for name in names:
        if twin := find(name, other.frame.columns):
            return name, twin
    twins = id_columns(other, Options()) if other.frame.shape[1] > 1 else []
    for name, twin in product(names, twins):
        if loose_keys(as_keys(other.frame[twin])).isin(loose_keys(as_keys(table.frame[name]))).mean() > 0.9:
            return name, twin
    if not names or not twins or _row_numbers(other) is not None:
        return None
    if options.id or not is_number(other.frame[twins[0]]) or "id" in suggests(names[0]):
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


def as_keys(cells: pd.Series) -> pd.Series:
    """As text that is equal for 2 and 2.0."""
    if cells.dtype.kind == "f":
        cells = cells.map(label_text, na_action="ignore")
    return pd.Series(as_text(cells), dtype=TEXT)


def loose_keys(keys: pd.Series) -> pd.Series:
    """A spreadsheet may have dropped an ID's zeros or changed its letter case."""
    return keys.str.lower().str.lstrip("0")


def _positions_by_id(table: Table, other: Table, name: str, twin: str) -> np.ndarray:
    ours, theirs = as_keys(table.frame[name]), as_keys(other.frame[twin])
    if ours.equals(theirs):
        return np.arange(len(ours))
    if not ours.dropna().isin(theirs).all():
        loose = loose_keys(ours), loose_keys(theirs)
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
    numeric, others = (each.frame.select_dtypes("number").columns for each in (table, other))
    for name in numeric.intersection(others):
        ours, theirs = (each.frame[name].to_numpy(float, na_value=np.nan) for each in (table, other))
        same_values = np.allclose(np.sort(ours), np.sort(theirs), equal_nan=True)
        if same_values and not np.allclose(ours, theirs, equal_nan=True) and "class" not in suggests(name):
            raise InputError(
                f"{other.name} has the data's rows in another order, as column '{name}' shows. "
                "Put an ID column in both files and name it with --id, or use that file as the data."
            )
    return np.arange(len(table.frame))
