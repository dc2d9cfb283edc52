"""The rows under the header: which are data, and which are empty, totals, footers or broken."""

import re
from itertools import islice, takewhile

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.phrases import counted
from clusterreport.reading.grid import Grid
from clusterreport.reading.preview import COLUMNS_SEEN, ROWS_SEEN, Preview
from clusterreport.reading.tallies import Tally
from clusterreport.values.names import suggests
from clusterreport.values.numbers import flags, like, parse_numbers
from clusterreport.values.variables import as_numbers

_SUM = r"(?:sub-?)?totals?|totale|totaal|sum|summe|(?:ins)?gesamt|somme|suma"
_SAYS_TOTAL = rf"(?i)\b(?:{_SUM})\b"
_MEAN = "mean|average|avg|mittelwert|moyenne"
# What a row under each of these names may hold, of a `Tally`.
_STATISTICS = {
    _SUM: ("total", "mean"),
    _MEAN: ("mean",),
    "median": ("median",),
    "min(imum)?": ("low",),
    "max(imum)?": ("high",),
    r"sd|std\.? ?(dev)?": ("sd", "sample_sd"),
    "count|n": ("count",),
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
    if not keep_lines and grid.others.is_last:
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
            end = used[-1] if grid.others.is_last else len(keep)
            keep[:end] |= width == 1 or grid.fields[:end] >= width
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
    subtotals, found = says_total(grid)[:start], set()
    before = [grid.others.before.get(name, Tally()) for name in grid.header] + [Tally()] * len(grid.columns)
    for mark in ".,":  # which is not settled yet
        columns = [parse_numbers(column, mark).values for column in grid.columns[:COLUMNS_SEEN]]
        for row, name in enumerate(last, start):
            for cases in (np.arange(start), np.flatnonzero(~subtotals), np.arange(row)):
                if name and _summarises(columns, before, row, cases, _statistics_named(name)):
                    found.add(row)
    if kept := [row for row, name in enumerate(last, start) if name and row not in found]:
        effect = "Kept as cases, as their numbers are no sums or means of the other rows"
        grid.decisions.append(Decision(effect, grid.place(kept), changes="result"))
    grid.skip(sorted(found), "totals and averages")
    return bool(found)


def says_total(grid: Grid) -> np.ndarray:
    return np.any([like(column, _SAYS_TOTAL) for column in grid.columns[:2]], axis=0)


def _statistics_named(name: str) -> tuple[str, ...]:
    matches = (each for pattern, each in _STATISTICS.items() if re.fullmatch(_SUMMARY.format(pattern), name))
    return next(matches, ())


def _summarises(
    columns: list[np.ndarray], before: list[Tally], row: int, cases: np.ndarray, statistics: tuple[str, ...]
) -> bool:
    """Whether most of the row's numbers are such statistics but for rounding, or any is an evident sum."""
    agreeing = []
    for column, earlier in zip(columns, before, strict=False):
        claimed, tally = column[row], earlier + Tally.of(column[cases])
        if not np.isfinite(claimed) or tally.count < 2:
            continue
        if "total" in statistics and tally.is_dwarfed_by(claimed) and np.isclose(claimed, tally.total, 0.005):
            return True  # beside it may stand ratios of sums
        exact = np.array([getattr(tally, statistic) for statistic in statistics])
        is_rounded = any((exact.round(digits) == claimed).any() for digits in range(4))
        agreeing.append(is_rounded or (np.abs(exact - claimed) <= 0.03 * tally.sd).any())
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
    others, short = grid.others, np.flatnonzero((grid.fields < width) & (grid.fields > 0))
    # Some programs leave out empty fields at the end of a line, but then they always do.
    if (is_whole := grid.fields >= width).any():
        others.writes_empty_ends |= bool((flags(grid.columns[width - 1].is_null()) & is_whole).any())
    if len(short) and not others.short_line:
        others.short_line = f"{counted(grid.fields[short[0]], 'field')} in {grid.place(short[:1])}"
        is_cut_off = short[0] == len(grid.lines) - 1 and grid.ends_abruptly
    else:
        is_cut_off = False
    if is_cut_off or (others.short_line and others.writes_empty_ends):
        remedy = "The file seems cut off: export it again, or delete" if is_cut_off else "Complete or delete"
        raise InputError(
            f"{grid.source} has only {others.short_line}, but {width} columns. {remedy} that line."
        )
    if len(short):
        effect = "The last values are absent, and were read as missing"
        grid.decisions.append(Decision(effect, grid.place(short), changes="value"))


def number_columns(grid: Grid, frame: pd.DataFrame) -> list[tuple[str, pd.Series]]:
    """Among the first columns of the grid's frame, each with its header."""
    seen = zip(grid.header[:COLUMNS_SEEN], frame.items(), strict=False)
    return [(header, column) for header, (_, column) in seen if column.dtype.kind in "if"]


def drop_sums(grid: Grid, frame: pd.DataFrame) -> bool:
    """Drop rows whose numbers are the sums of other rows: the last, or any that says "total"."""
    n, others, columns = len(frame), grid.others, number_columns(grid, frame)
    labelled = np.zeros(n, dtype=bool)
    for text, dtype in zip(grid.columns[:2], frame.dtypes, strict=False):
        if dtype.kind == "O":
            labelled |= like(text, _SAYS_TOTAL)
    candidates = np.union1d(np.flatnonzero(labelled), [n - 1] * others.is_last).astype(int)
    if n < 5 or not columns or not 0 < len(candidates) <= n / 2:
        return False
    agreeing, given = np.zeros(len(candidates)), np.zeros(len(candidates))
    for name, column in columns:
        values, before = np.nan_to_num(as_numbers(column)), others.before[name]
        claimed = values[candidates]
        values[candidates] = 0
        since_last = np.diff(values.cumsum()[candidates], prepend=-others.since_total[name])
        is_sum = np.isclose(claimed, since_last, 1e-4, 0)
        if others.is_last:
            last_case = 0 if labelled[-1] else claimed[-1]
            whole = before.total + values.sum() + np.where(candidates < n - 1, last_case, 0)
            is_sum |= np.isclose(claimed, whole, 1e-4, 0)
        elif others.totals and any(map(Tally.of(values).is_dwarfed_by, claimed[~is_sum])):
            is_sum |= np.isclose(claimed, others.totals().get(name, np.nan), 1e-4, 0)
        has_terms = before.nonzero + np.count_nonzero(values) >= 4
        agreeing += (claimed != 0) & (labelled[candidates] | has_terms) & is_sum
        given += claimed != 0
    sums = candidates[(agreeing > given / 2) & (labelled[candidates] | (agreeing > 1))]
    grid.skip(sums, "totals")
    return len(sums) > 0


def drop_means(grid: Grid, frame: pd.DataFrame) -> bool:
    """Drop a last row that has no text, and whose numbers are the rounded means of the others."""
    text = frame.iloc[-1:, :COLUMNS_SEEN].select_dtypes(exclude="number")
    if not grid.others.is_last or len(frame) < 5 or text.empty or text.notna().any(axis=None):
        return False
    telling = 0
    for name, column in number_columns(grid, frame):
        values = as_numbers(column)
        tally = grid.others.before[name] + Tally.of(values[:-1])
        if np.isfinite(values[-1]):
            if not abs(values[-1] - tally.mean) <= 0.03 * tally.sample_sd:
                return False
            telling += tally.low < tally.high  # a constant shows nothing
    if telling < 2:
        return False
    grid.skip([len(frame) - 1], "averages")
    return True
