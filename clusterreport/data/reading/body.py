"""The rows under the header: which are data, and which are empty, totals, footers or broken."""

import re

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from clusterreport.data.names import counted, fold, suggests
from clusterreport.data.numbers import flags
from clusterreport.data.reading.grid import Grid, Note
from clusterreport.data.reading.view import COLUMNS_SEEN, ROWS_SEEN, View
from clusterreport.errors import InputError

_TOTAL = r"(?i)(^|\b)((sub-?)?totals?|totale|totaal|sum|summe|(ins)?gesamt|somme|suma)\b|合計|合计|итого"
_SUMMARY = re.compile(
    r"((grand|sub|overall)[- ]?)?(totals?|totale|totaal|sum|summe|gesamt|insgesamt|somme|suma|mean|average|avg"
    r"|median|min(imum)?|max(imum)?|sd|std\.? ?(dev)?|count|mittelwert|moyenne|合計|合计|итого)( ?\(.*\))?:?",
    re.IGNORECASE,
)


def trim(grid: Grid) -> None:
    """Drop the rows under the header that are not data, and refuse those that do not fit it."""
    if not grid.columns or not len(grid.lines):
        return
    _drop_empty_rows(grid)
    if not len(grid.lines):
        return
    repeats = np.ones(len(grid.lines), dtype=bool)
    for name, column in list(zip(grid.names, grid.columns, strict=True))[-2:]:
        repeats &= flags(pc.equal(column, name)) & (name[-1:].isalpha() or not name.isdecimal())
    grid.skip(np.flatnonzero(repeats), "repeats of the header")
    if len(grid.columns) > 1:
        remarks = flags(pc.starts_with(grid.columns[0], "#")) & (grid.fields < np.median(grid.fields))
        grid.skip(
            np.flatnonzero(remarks & ~flags(pc.match_substring_regex(grid.columns[0], r"^#\w"))), "comments"
        )
    _drop_footer(grid)
    _check_widths(grid)


def _drop_empty_rows(grid: Grid) -> None:
    """A row of empty fields stays, as a case with no values, where other cases have gaps and no ID."""
    filled = grid.filled()
    used = np.flatnonzero(filled)
    keep = filled > 0
    has_gaps = len(grid.columns) == 1 or (filled[used[:-5]] < filled.max()).any()
    if len(used) and has_gaps and not any("id" in suggests(name) for name in grid.names):
        inside = slice(0, used[-1])
        keep[inside] |= grid.fields[inside] >= len(grid.columns) - (len(grid.columns) == 1)
    if len(used):
        inner = np.flatnonzero(~keep[used[0] : used[-1]]) + used[0]
        grid.notes += [Note(f"Skipped empty rows: {grid.place(inner)}.")] if len(inner) else []
    if not keep.all():
        grid.keep(np.flatnonzero(keep))


def _drop_footer(grid: Grid) -> None:
    n = len(grid.lines)
    rows = np.arange(max(0, n - ROWS_SEEN), n)
    if n < 3:
        return
    view, filled = View(grid, rows), grid.filled()[rows]
    numeric = view.number.sum(axis=0) > view.word.sum(axis=0)
    usual_fields, usual_filled = np.median(grid.fields[rows]), np.median(filled)

    def is_footer(row: int) -> bool:
        cell = view.first_cell(row)
        if not filled[row]:
            return True
        column = list(view.text[row]).index(cell)
        if _SUMMARY.fullmatch(cell) and numeric.any():
            return sum(fold(other) == fold(cell) for other in view.text[:, column]) == 1
        is_short = grid.fields[rows[row]] < usual_fields
        if not view.word[row, column] or view.recurs(row) or filled[row] > usual_filled / 2 and not is_short:
            return False
        is_remark = ":" in cell or numeric[column] or grid.lines[rows[row]] > grid.lines[rows[row - 1]] + 1
        if view.number[row, numeric].any():
            return bool(is_remark and (filled[row] <= 2 or is_short))
        longest = max(len(other.split()) for other in view.text[: len(rows) // 2, column])
        return bool(is_remark or is_short or not cell[0].isalnum() or len(cell.split()) > longest)

    end = len(rows)
    while end > len(rows) // 2 and is_footer(end - 1):
        end -= 1
    grid.ends_abruptly &= end == len(rows)
    grid.skip(rows[end:], "totals or notes below the table")
    unnamed = [
        i
        for i, column in enumerate(grid.columns)
        if column.null_count == len(column) and grid.names[i] == f"column {i + 1}"
    ]
    for place in reversed(unnamed):
        del grid.columns[place], grid.names[place], grid.stored_numbers[place : place + 1]


def _check_widths(grid: Grid) -> None:
    if not len(grid.lines):
        return
    width = grid.header_fields or int(np.median(grid.fields))
    beyond = np.zeros(len(grid.lines), dtype=bool)
    for column in grid.columns[width:]:
        beyond |= flags(column.is_valid())
    if (long := np.flatnonzero(beyond & (grid.fields > width))).size:
        raise InputError(
            f"{grid.source} has {grid.fields[long[0]]} fields in {grid.place(long[:1])}, but {width} columns. "
            "Put quotes around any value that holds the delimiter, or give --delimiter or --header."
        )
    short = np.flatnonzero((grid.fields < min(width, len(grid.columns))) & (grid.fields > 0))
    if not len(short):
        return
    # Some programs leave out empty fields at the end of a line, but then they always do.
    writes_empty_ends = (flags(grid.columns[-1].is_null()) & (grid.fields >= width)).any()
    is_cut_off = short[0] == len(grid.lines) - 1 and grid.ends_abruptly
    if writes_empty_ends or is_cut_off:
        remedy = "The file seems cut off: export it again, or delete" if is_cut_off else "Complete or delete"
        raise InputError(
            f"{grid.source} has only {counted(grid.fields[short[0]], 'field')} in {grid.place(short[:1])}, "
            f"but {width} columns. {remedy} that line."
        )
    grid.notes.append(
        Note(f"The last values were read as missing where fields are lacking: {grid.place(short)}.")
    )


def drop_sums(grid: Grid, frame: pd.DataFrame) -> bool:
    """Drop rows whose numbers are the sums of other rows: the last, or any that says "total"."""
    n = len(frame)
    labelled = np.zeros(n, dtype=bool)
    for column, dtype in zip(grid.columns[:2], frame.dtypes, strict=False):
        if dtype.kind == "O":
            labelled |= flags(pc.match_substring_regex(column, _TOTAL))
    columns = [name for name, dtype in frame.dtypes.iloc[:COLUMNS_SEEN].items() if dtype.kind in "if"]
    candidates = np.union1d(np.flatnonzero(labelled), [n - 1]).astype(int)
    if n < 5 or not columns or len(candidates) > n / 2:
        return False
    agreeing, given = np.zeros(len(candidates)), np.zeros(len(candidates))
    for name in columns:
        values = np.nan_to_num(frame[name].to_numpy(float), posinf=0, neginf=0)
        claimed = values[candidates]
        values[np.flatnonzero(labelled)] = 0
        values[-1] = 0
        since_last = np.diff(values.cumsum()[candidates], prepend=0)
        whole = values.sum() + (claimed[-1] * ~labelled[-1]) * (candidates < n - 1)
        telling = (claimed != 0) & (labelled[candidates] | (np.count_nonzero(values) >= 4))
        agreeing += telling & (np.isclose(claimed, since_last, 1e-4, 0) | np.isclose(claimed, whole, 1e-4, 0))
        given += claimed != 0
    sums = candidates[(agreeing > given / 2) & (labelled[candidates] | (agreeing > 1))]
    grid.skip(sums, "totals")
    return len(sums) > 0
