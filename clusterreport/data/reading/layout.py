"""Finding the table in a grid: its header under titles, and its rows among units, totals and footers."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.data.names import counted, fold, suggests
from clusterreport.data.numbers import flags, looks_numeric, no_number
from clusterreport.data.reading.cells import usable_names
from clusterreport.data.reading.grid import Grid, Note
from clusterreport.errors import InputError
from clusterreport.options import Options

_ROWS_SEEN = 120
_COLUMNS_SEEN = 60
_UNIT = re.compile(
    r"[(\[].*[)\]]|units?:?|[-%$€£]|°\w?|[mckµ]?[mgls]|min|h|days|years|usd|eur|count", re.IGNORECASE
)
_TOTAL = r"(?i)(^|\b)((sub-?)?totals?|totale|totaal|sum|summe|(ins)?gesamt|somme|suma)\b|合計|合计|итого"
_SUMMARY = re.compile(
    r"((grand|sub|overall)[- ]?)?(totals?|totale|totaal|sum|summe|gesamt|insgesamt|somme|suma|mean|average|avg"
    r"|median|min(imum)?|max(imum)?|sd|std\.? ?(dev)?|count|mittelwert|moyenne|合計|合计|итого)( ?\(.*\))?:?",
    re.IGNORECASE,
)


class _View:
    """Some rows of the first columns, with what each cell holds and which columns hold numbers."""

    def __init__(self, grid: Grid, rows: np.ndarray) -> None:
        columns = [column.take(rows) for column in grid.columns[:_COLUMNS_SEEN]]
        cells, shape = pa.concat_arrays(columns), (len(columns), len(rows))
        self.text = np.array(cells.fill_null("").to_pylist(), dtype=object).reshape(shape).T
        self.number = looks_numeric(cells).reshape(shape).T
        self.word = ~no_number(cells).reshape(shape).T & ~self.number
        lower = slice(len(rows) // 2, None)
        self.numeric = self.number[lower].sum(axis=0) > self.word[lower].sum(axis=0)
        self.numbers = self.number[:, self.numeric].sum(axis=1)
        self.words = self.word[:, self.numeric].sum(axis=1)  # where numbers belong

    def recurs(self, row: int) -> bool:
        """Whether any of the row's words is also in another row of its column."""
        same = (self.text == self.text[row]).sum(axis=0) > 1
        return bool((same & self.word[row]).any())

    def first_cell(self, row: int) -> str:
        return next(filter(None, self.text[row]), "")


def find_header(grid: Grid, options: Options) -> Grid:
    """Name the columns, and drop the header and everything above the first row of data."""
    filled = grid.filled()
    first = grid.columns[0][: 100 * _ROWS_SEEN] if grid.columns else pa.array([], pa.large_string())
    comments = np.flatnonzero(flags(pc.match_substring_regex(first, r"^(#[ #!]|#$|```)")))
    comments = (
        comments[grid.fields[comments] != np.median(grid.fields[grid.fields > 0])]
        if len(comments)
        else comments
    )
    rows = np.setdiff1d(np.flatnonzero(filled[: 100 * _ROWS_SEEN]), comments)
    if options.header:
        rows = np.flatnonzero((filled > 0) & (grid.lines >= options.header))
        if not len(rows) or grid.lines[rows[0]] != options.header:
            raise InputError(
                f"{grid.source} has no column names in {grid.line_word} {options.header}. Check --header."
            )
    if not len(rows):
        raise InputError(f"{grid.source} is empty. Export the data again.")
    rows = rows[:_ROWS_SEEN]
    view = _View(grid, rows)
    header, start = _locate(view, filled[rows], options.header)

    if above := int(np.count_nonzero(filled[: rows[start if header is None else header]])):
        grid.notes.append(Note(f"Skipped {counted(above, grid.line_word)} above the table.", "--header"))
    if header is None:
        names = [f"x{place + 1}" for place in range(len(grid.columns))]
        text = "The first row looks like data, not names, so the columns are called x1, x2 and so on."
        grid.notes += [Note(text, "--header")] if options.header is None else []
        end = rows[start]
    else:
        names, end = _header_names(grid, rows[header], rows[start:]), rows[start - 1] + 1
        if start > header + 1:
            grid.notes.append(Note(f"Skipped units or descriptions: {grid.place(rows[header + 1 : start])}."))
    grid.keep(np.arange(end, len(grid.lines)))

    used = [
        i
        for i, column in enumerate(grid.columns)
        if column.null_count < len(column) or header is not None and names[i]
    ]
    grid.columns = [grid.columns[place] for place in used]
    grid.stored_numbers = [grid.stored_numbers[place] for place in used if grid.stored_numbers]
    grid.names = usable_names([names[place] for place in used], grid.notes)
    return grid


def _locate(view: _View, filled: np.ndarray, given: int | None) -> tuple[int | None, int]:
    """The positions in the view of the header, if there is one, and of the first row of data."""
    if given == 0:
        return None, 0
    header = 0
    if given is None:
        wide = filled > np.median(filled[len(filled) // 2 :]) / 2
        is_data = wide & (view.numbers > view.words)
        # A header can hold numbers, such as years, and a line of export details can be as wide as the table.
        data = int(is_data.argmax())
        while is_data[data] and view.first_cell(data).endswith(":") and is_data[data + 1 :].any():
            data += 1 + int(is_data[data + 1 :].argmax())
        named = np.flatnonzero(wide[:data] & (view.words[:data] > 0))
        later = np.flatnonzero(wide & (view.words == view.numeric.sum()) & (view.words > 0))
        if (
            not len(named)
            and len(later)
            and later[0] < 15
            and view.word[later[0]].all()
            and not view.recurs(later[0])
        ):
            named = later[:1]
        if len(named):
            names = [row for row in named if not _is_units(view, row)] or list(named)
            distinct = {row: (len(set(view.text[row]) - {""}), view.words[row]) for row in names}
            names = [row for row in names if distinct[row] == max(distinct.values())]
            header = names[-1] if view.text.shape[1] <= 3 else names[0]
        elif not is_data.any():
            header = int((filled >= 0.8 * filled.max()).argmax())
        elif _names_by_number(view, data):
            header = data
        else:
            return None, data
    start = header + 1
    while (
        start < len(filled) - 1
        and not view.numbers[start]
        and (view.words[start] > 1 or _is_units(view, start))
    ):
        start += 1
    return header, start


def _is_units(view: _View, row: int) -> bool:
    cells = [cell for cell in view.text[row, view.numeric] if cell]
    if set(cells) == {"-"} and view.word[row].any():  # a case whose numbers are missing
        return False
    return row > 0 and len(cells) > 0 and all(_UNIT.fullmatch(cell) for cell in cells)


def _names_by_number(view: _View, row: int) -> bool:
    """Whether a row with numbers where numbers belong names the columns, as years or wavelengths do."""
    cells = view.text[row]
    if view.words[row] or not cells[0] and all(view.text[row + 1 :, 0]) and all(cells[1:]):
        return True
    if len(set(cells)) < len(cells) or view.recurs(row) or not (view.number[row] | view.word[row]).all():
        return False
    if any(suggests(cell) for cell in cells[view.word[row]]):
        return True
    numbers = (
        pd.DataFrame(view.text[row:, view.numeric]).apply(pd.to_numeric, errors="coerce").to_numpy(float)
    )
    steps = np.diff(numbers, axis=1)
    if not steps.size:
        return False
    if len(steps) > 1 and not ((steps[0] > 0).all() or (steps[0] < 0).all()):
        return False
    counts = (steps[0] == 1).all() and (numbers[0, 0] in (0, 1) or numbers[0, 0] > 1800)
    rest_alike = (
        (np.sign(steps[1:]) == np.sign(steps[0])).all(axis=1).mean() > 0.5 if len(steps) > 1 else False
    )
    if steps.shape[1] < 4:
        return bool(counts and ((numbers[1:] % 1 > 0).any() or numbers[0, 0] > 1800))
    return bool(counts or not rest_alike and (steps.shape[1] > 8 or np.ptp(steps[0]) < 1e-9))


def _header_names(grid: Grid, header: int, data: np.ndarray) -> list[str]:
    names = grid.row(header)
    width = grid.fields[header]
    if (
        len(data)
        and np.median(grid.fields[data]) == width + 1
        and grid.columns[width].take(data).null_count < len(data)
    ):
        if len(grid.columns[0].take(data).unique()) == len(data):
            return ["", *names[:-1]]  # R leaves out the name of its row names
    grid.header_fields = int(width)
    return names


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
    rows = np.arange(max(0, n - _ROWS_SEEN), n)
    if n < 3:
        return
    view, filled = _View(grid, rows), grid.filled()[rows]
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
    columns = [name for name, dtype in frame.dtypes.iloc[:_COLUMNS_SEEN].items() if dtype.kind in "if"]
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
