"""The rows under the header: which are data, and which are empty, totals, footers or broken."""

import re
from collections.abc import Callable
from functools import partial
from itertools import islice, takewhile
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.phrases import counted
from clusterreport.reading.grid import Grid
from clusterreport.reading.preview import COLUMNS_SEEN, ROWS_SEEN, Preview
from clusterreport.values.names import suggests
from clusterreport.values.numbers import flags, like, parse_numbers
from clusterreport.values.variables import as_numbers

_SUM = r"(?:sub-?)?totals?|totale|totaal|sum|summe|(?:ins)?gesamt|somme|suma"
_SAYS_TOTAL = rf"(?i)\b(?:{_SUM})\b"
_MEAN = "mean|average|avg|mittelwert|moyenne"
# What a row under each of these names may hold.
_STATISTICS = {
    _SUM: (np.sum, np.mean),
    _MEAN: (np.mean,),
    "median": (np.median,),
    "min(imum)?": (np.min,),
    "max(imum)?": (np.max,),
    r"sd|std\.? ?(dev)?": (np.std, partial(np.std, ddof=1)),
    "count|n": (np.size,),
}
_SUMMARY = r"(?i)((grand|overall) )?({})( ?\(.*\)| (of|over|for|per|all) .*)?:?"


def trim(grid: Grid, *, keep_empty: bool, keep_lines: bool) -> None:
    """Drop the rows under the header that are not data, and refuse those that do not fit it."""
    _drop_empty_rows(grid, keep_empty)
    if not len(grid.lines):
        return
    if not keep_lines:
        _drop_repeated_headers(grid)
        grid.skip(np.flatnonzero(grid.comments()), "comments")
        _drop_footer(grid, keep_empty)
        if _drop_statistics(grid):
            _drop_footer(grid, keep_empty)
    _check_widths(grid)
    # Margins, and the empty field after a delimiter at the end of each line.
    columns = zip(grid.header, grid.columns, strict=False)
    grid.keep_columns([at for at, (name, each) in enumerate(columns) if name or each.null_count < len(each)])


def _drop_repeated_headers(grid: Grid) -> None:
    """A tick box holds its own name or nothing, so only other columns can show a header."""
    named = [(name, column) for name, column in zip(grid.header, grid.columns, strict=False) if name]
    if len(named) < 2 or not any(name[0].isalpha() for name, _ in named[-3:]):
        return
    matches = (pc.equal(column, name) for name, column in reversed(named))
    if telling := list(islice((flags(each) for each in matches if each.false_count), 3)):
        grid.skip(np.flatnonzero(np.all(telling, axis=0)), "repeats of the header")


def _drop_empty_rows(grid: Grid, keep_empty: bool) -> None:
    """A row of empty fields stays, as a case with no values, where other cases have gaps and no ID."""
    filled = grid.filled()
    keep, width = filled > 0, len(grid.header)
    keep |= keep_empty & (grid.fields >= width)
    if len(used := np.flatnonzero(keep)):
        has_gaps = width == 1 or (filled[used[:-5]] < filled.max()).any()  # the last few may be a footer
        if has_gaps and not any("id" in suggests(name) for name in grid.header):
            keep[: used[-1]] |= width == 1 or grid.fields[: used[-1]] >= width
        if len(inner := np.flatnonzero(~keep[used[0] : used[-1]]) + used[0]):
            grid.decisions.append(Decision("Skipped empty rows", grid.place(inner)))
    if not keep.all():
        grid.keep(np.flatnonzero(keep))


def _drop_footer(grid: Grid, keep_empty: bool) -> None:
    rows = np.arange(len(grid.lines))[-ROWS_SEEN:]
    if len(rows) < 3:
        return
    preview = Preview(grid, rows)
    filled, fields, lines = grid.filled()[rows], grid.fields[rows], grid.lines[rows]
    numeric = preview.number.sum(axis=0) > preview.word.sum(axis=0)

    def is_footer(row: int) -> bool:
        if not (cell := preview.first_cell(row)):
            return not (filled[row] or keep_empty)
        column = list(preview.text[row]).index(cell)
        is_short = fields[row] < np.median(fields)
        is_text = preview.word[row, column] or (preview.number[row, column] and not numeric[column])
        is_full = filled[row] > np.median(filled) / 2 and not is_short
        if not is_text or is_full or preview.recurs(row).any():
            return False
        is_remark = ": " in f"{cell} " or numeric[column] or lines[row] > lines[row - 1] + 1
        if preview.number[row, numeric].any():
            return bool(is_remark and (filled[row] <= 2 or is_short))
        most_words = max(len(other.split()) for other in preview.text[: len(rows) // 2, column])
        return bool(is_remark or is_short or not cell[0].isalnum() or len(cell.split()) > most_words + 1)

    end = len(rows)
    while end > len(rows) // 2 and is_footer(end - 1):
        end -= 1
    grid.ends_abruptly &= end == len(rows)
    grid.skip(rows[end:], "notes below the table")


def _drop_statistics(grid: Grid) -> bool:
    """Drop the last rows if they are named as totals, means and the like, and their numbers are those."""
    n = len(grid.lines)
    preview = Preview(grid, np.arange(n)[-ROWS_SEEN:])
    names = [preview.first_cell(row) for row in range(len(preview.text))]

    def may_be_statistic(name: str) -> bool:
        return not name or (bool(_statistics_named(name)) and names.count(name) == 1)

    last = list(takewhile(may_be_statistic, reversed(names)))[::-1]
    # Only beside a total or mean, since Max is also a name and SD a state.
    if not any(re.fullmatch(_SUMMARY.format(f"{_SUM}|{_MEAN}|median"), name) for name in last):
        return False
    start = n - len(last)
    subtotals = np.any([like(column[:start], _SAYS_TOTAL) for column in grid.columns[:2]], axis=0)
    found = set()
    for mark in ".,":  # which is not settled yet
        columns = [parse_numbers(column, mark).values for column in grid.columns[:COLUMNS_SEEN]]
        for row, name in enumerate(last, start):
            for cases in (np.arange(start), np.flatnonzero(~subtotals), np.arange(row)):
                if name and _summarises(columns, row, cases, _statistics_named(name)):
                    found.add(row)
    if kept := [row for row, name in enumerate(last, start) if name and row not in found]:
        effect = "Kept as cases, as their numbers are no sums or means of the other rows"
        grid.decisions.append(Decision(effect, grid.place(kept), changes="result"))
    grid.skip(sorted(found), "totals and averages")
    return bool(found)


def _statistics_named(name: str) -> tuple[Callable[..., Any], ...]:
    matches = (each for pattern, each in _STATISTICS.items() if re.fullmatch(_SUMMARY.format(pattern), name))
    return next(matches, ())


def _summarises(
    columns: list[np.ndarray], row: int, cases: np.ndarray, statistics: tuple[Callable[..., Any], ...]
) -> bool:
    """Whether most of the row's numbers are such statistics but for rounding, or any is an evident sum."""
    agreeing = []
    for column in columns:
        claimed, values = column[row], column[cases][np.isfinite(column[cases])]
        if not np.isfinite(claimed) or len(values) < 2:
            continue
        is_large = np.sum in statistics and abs(claimed) > 2 * np.abs(values).max()
        if is_large and np.isclose(claimed, values.sum(), rtol=0.005):
            return True  # beside it may stand ratios of sums
        exact = np.array([statistic(values) for statistic in statistics])
        is_rounded = any((exact.round(digits) == claimed).any() for digits in range(4))
        agreeing.append(is_rounded or (np.abs(exact - claimed) <= 0.03 * values.std()).any())
    return sum(agreeing) > len(agreeing) / 2


def _check_widths(grid: Grid) -> None:
    width = len(grid.header)
    beyond = [flags(column.is_valid()) for column in grid.columns[width:]]
    if len(long := np.flatnonzero(np.any(beyond, axis=0))):
        raise InputError(
            f"{grid.source} has {grid.fields[long[0]]} fields in {grid.place(long[:1])}, but "
            f"{counted(width, 'column')}. Put quotes around any value that holds the delimiter, or give "
            "--delimiter or --header."
        )
    width = max((place + 1 for place, name in enumerate(grid.header) if name), default=1)
    if not len(short := np.flatnonzero((grid.fields < width) & (grid.fields > 0))):
        return
    # Some programs leave out empty fields at the end of a line, but then they always do.
    writes_empty_ends = (flags(grid.columns[width - 1].is_null()) & (grid.fields >= width)).any()
    is_cut_off = short[0] == len(grid.lines) - 1 and grid.ends_abruptly
    if writes_empty_ends or is_cut_off:
        remedy = "The file seems cut off: export it again, or delete" if is_cut_off else "Complete or delete"
        raise InputError(
            f"{grid.source} has only {counted(grid.fields[short[0]], 'field')} in {grid.place(short[:1])}, "
            f"but {width} columns. {remedy} that line."
        )
    effect = "The last values are absent, and were read as missing"
    grid.decisions.append(Decision(effect, grid.place(short), changes="value"))


def drop_sums(grid: Grid, frame: pd.DataFrame) -> bool:
    """Drop rows whose numbers are the sums of other rows: the last, or any that says "total"."""
    n = len(frame)
    labelled = np.zeros(n, dtype=bool)
    for column, dtype in zip(grid.columns[:2], frame.dtypes, strict=False):
        if dtype.kind == "O":
            labelled |= like(column, _SAYS_TOTAL)
    columns = [name for name, dtype in frame.dtypes.iloc[:COLUMNS_SEEN].items() if dtype.kind in "if"]
    candidates = np.union1d(np.flatnonzero(labelled), [n - 1]).astype(int)
    if n < 5 or not columns or len(candidates) > n / 2:
        return False
    agreeing, given = np.zeros(len(candidates)), np.zeros(len(candidates))
    for name in columns:
        values = np.nan_to_num(as_numbers(frame[name]))
        claimed = values[candidates]
        values[np.flatnonzero(labelled)] = 0
        values[-1] = 0
        since_last = np.diff(values.cumsum()[candidates], prepend=0)
        last_case = 0 if labelled[-1] else claimed[-1]
        whole = values.sum() + np.where(candidates < n - 1, last_case, 0)
        telling = (claimed != 0) & (labelled[candidates] | (np.count_nonzero(values) >= 4))
        agreeing += telling & (np.isclose(claimed, since_last, 1e-4, 0) | np.isclose(claimed, whole, 1e-4, 0))
        given += claimed != 0
    sums = candidates[(agreeing > given / 2) & (labelled[candidates] | (agreeing > 1))]
    grid.skip(sums, "totals")
    return len(sums) > 0


def drop_means(grid: Grid, frame: pd.DataFrame) -> bool:
    """Drop a last row that has no text, and whose numbers are the rounded means of the others."""
    seen = frame.iloc[:, :COLUMNS_SEEN]
    text, numbers = seen.select_dtypes(exclude="number"), seen.select_dtypes("number")
    if len(frame) < 5 or text.empty or text.iloc[-1].notna().any():
        return False
    numbers = numbers.replace([np.inf, -np.inf], np.nan)
    others, claimed = numbers.iloc[:-1], numbers.iloc[-1]
    spread = others.std()
    agrees = (claimed - others.mean()).abs() <= 0.03 * spread
    if not agrees[claimed.notna()].all() or (agrees & (spread > 0)).sum() < 2:  # a constant shows nothing
        return False
    grid.skip([len(frame) - 1], "averages")
    return True
