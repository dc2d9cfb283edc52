"""Finding the column names: under titles and comments, above units, or not there at all."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.data.names import counted, suggests
from clusterreport.data.numbers import flags
from clusterreport.data.reading.cells import usable_names
from clusterreport.data.reading.grid import Grid, Note
from clusterreport.data.reading.view import ROWS_SEEN, View
from clusterreport.errors import InputError
from clusterreport.options import Options

_UNIT = re.compile(
    r"[(\[].*[)\]]|units?:?|[-%$€£]|°\w?|[mckµ]?[mgls]|min|h|days|years|usd|eur|count", re.IGNORECASE
)


def find_header(grid: Grid, options: Options) -> Grid:
    """Name the columns, and drop the header and everything above the first row of data."""
    filled = grid.filled()
    first = grid.columns[0][: 100 * ROWS_SEEN] if grid.columns else pa.array([], pa.large_string())
    comments = np.flatnonzero(flags(pc.match_substring_regex(first, r"^(#[ #!]|#$|```)")))
    comments = (
        comments[grid.fields[comments] != np.median(grid.fields[grid.fields > 0])]
        if len(comments)
        else comments
    )
    rows = np.setdiff1d(np.flatnonzero(filled[: 100 * ROWS_SEEN]), comments)
    if options.header:
        rows = np.flatnonzero((filled > 0) & (grid.lines >= options.header))
        if not len(rows) or grid.lines[rows[0]] != options.header:
            raise InputError(
                f"{grid.source} has no column names in {grid.line_word} {options.header}. Check --header."
            )
    if not len(rows):
        raise InputError(f"{grid.source} is empty. Export the data again.")
    rows = rows[:ROWS_SEEN]
    view = View(grid, rows)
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


def _locate(view: View, filled: np.ndarray, given: int | None) -> tuple[int | None, int]:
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


def _is_units(view: View, row: int) -> bool:
    cells = [cell for cell in view.text[row, view.numeric] if cell]
    if set(cells) == {"-"} and view.word[row].any():  # a case whose numbers are missing
        return False
    return row > 0 and len(cells) > 0 and all(_UNIT.fullmatch(cell) for cell in cells)


def _names_by_number(view: View, row: int) -> bool:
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
