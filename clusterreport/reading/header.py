"""Finding the column names: under titles and comments, above units, or not there at all."""

import re

import numpy as np
import pandas as pd

from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.reading.grid import Grid
from clusterreport.reading.preview import ROWS_SEEN, Preview
from clusterreport.reading.survey_tools import survey_header
from clusterreport.values.answer_words import is_off_scale, number_and_words, strengths
from clusterreport.values.names import as_written, suggests

_UNIT = re.compile(r"(?i)[(\[].*[)\]]|units?:?|[-%$€£]|°\w?|[mckµ]?[mgls]|min|h|days|years|usd|eur|count")
_MOST_DETAIL_ROWS = 15


def take_header(grid: Grid, options: Options) -> None:
    """Set `grid.header`, and drop every row above the first row of data."""
    given, filled = options.header, grid.filled()
    rows = np.flatnonzero((filled > 0) & (grid.lines >= given if given else ~grid.comments()))[:ROWS_SEEN]
    if given and (not len(rows) or grid.lines[rows[0]] != given):
        raise InputError(f"{grid.source} has no column names in {grid.line_word} {given}. Check --header.")
    if not len(rows):
        raise InputError(f"{grid.source} is empty. Export the data again.")
    if given != 0 and (survey := survey_header([grid.row(row) for row in rows[:3]])):
        grid.header, grid.labels = survey.names, survey.labels
        grid.headers = as_written(grid.untrimmed_row(rows[0]))
        effect = f"Read as a survey export, with its header in {grid.place(rows[: survey.height])}"
        grid.decisions.append(Decision(effect))
        grid.keep(np.arange(rows[survey.height - 1] + 1, len(grid.lines)))
        return
    preview = Preview(grid, rows)
    top, has_names = _top_of_table(preview, filled[rows]) if given is None else (0, given > 0)
    if above := int(np.count_nonzero(filled[: rows[top]])):
        effect = f"Skipped {counted(above, grid.line_word)} above the table"
        grid.decisions.append(Decision(effect, flag="--header", changes="row"))

    if has_names:
        if given is None and preview.numbers[top] and not preview.word[top].any():
            effect = "Taken as the column names, though they are numbers"
            grid.decisions.append(Decision(effect, grid.place(rows[[top]]), "--header", changes="row"))
        start = top + 1
        while not options.keep_lines and start < len(rows) - 1 and _describes_columns(preview, start):
            start += 1
        for row in range(top + 1, start):
            if _is_units(preview, row):
                grid.units = [cell.strip("()[]") for cell in grid.row(rows[row])]
        if start > top + 1:
            skipped = grid.place(rows[top + 1 : start])
            grid.decisions.append(
                Decision("Skipped units or descriptions", skipped, "--keep-lines", [], "row")
            )
        grid.header = _names(grid, rows[top], rows[start:])
        grid.headers = as_written(grid.untrimmed_row(rows[top]))
        grid.keep(np.arange(rows[start - 1] + 1, len(grid.lines)))
        return
    if given is None:
        text = "The first row looks like data, not names, so the columns are called x1, x2 and so on"
        grid.decisions.append(Decision(text, flag="--header"))
    width = len(grid.columns) if _is_triangle(filled[rows]) else int(np.median(grid.fields[rows[top:]]))
    grid.header = [f"x{place + 1}" for place in range(width)]
    grid.keep(np.arange(rows[top], len(grid.lines)))


def _is_triangle(filled: np.ndarray) -> bool:
    return len(filled) > 2 and bool((np.diff(filled) == 1).all())


def _top_of_table(preview: Preview, filled: np.ndarray) -> tuple[int, bool]:
    """The table's first row in the preview, and whether it holds names."""
    if _is_triangle(filled) and not preview.word[0].any():
        return 0, False
    is_wide = filled > np.median(filled[len(filled) // 2 :]) / 2
    # A detail of the export, such as "Year:", 2024.
    is_detail = np.array([preview.first_cell(row).endswith(":") for row in range(len(filled))])
    has_numbers = (preview.numbers > preview.words) & ~is_detail
    if not (is_wide & has_numbers).any():
        return _top_without_numbers(preview, filled)
    data = int((is_wide & has_numbers).argmax())

    worded = np.flatnonzero(is_wide & (preview.words > 0)).tolist()
    if above := [row for row in worded if row < data]:
        return _likeliest_names(preview, above), True
    for row in worded:  # under export details that are as wide as the table and hold numbers
        if row < _MOST_DETAIL_ROWS and preview.word[row].all() and not preview.recurs(row).any():
            return row, True
    if data and _names_beside_row_numbers(preview, data - 1):
        return data - 1, True
    if _names_by_number(preview, data):
        return data, True
    return int(has_numbers.argmax()), False


def _top_without_numbers(preview: Preview, filled: np.ndarray) -> tuple[int, bool]:
    """Names are not repeated as values, though a whole header can be, where files were joined."""
    top = int((filled >= 0.8 * filled.max()).argmax())
    same = preview.text[top + 1 :] == preview.text[top]
    is_blank = preview.text[top + 1 :] == ""
    is_tick_box = (same | is_blank).all(axis=0) & is_blank.any(axis=0)  # its name, or nothing
    same &= ~is_tick_box
    in_part = same.shape[1] == 1 or (same.any(axis=1) != same.all(axis=1)).any()
    return top, not (in_part and same.any(axis=0).mean() > 0.5)


def _names_beside_row_numbers(preview: Preview, row: int) -> bool:
    """Whether the only numbers are the unnamed first columns, in which pandas and R number the rows."""
    unnamed = int(preview.numeric.sum())
    cells, below = preview.text[row], preview.text[row + 1 :]
    if any(cells[:unnamed]) or not (preview.numeric[:unnamed].all() and all(cells[unnamed:])):
        return False
    is_index = len(set(map(tuple, below[:, :unnamed]))) == len(below) and all(map(str.isdecimal, below[:, 0]))
    return is_index or not preview.recurs(row).any()


def _likeliest_names(preview: Preview, rows: list[int]) -> int:
    """Among equals, the first; but the last in a narrow table, where a title is easily as wide."""
    if len(rows) == 1:
        return rows[0]

    def score(row: int) -> tuple[bool, bool, bool, bool, int, int]:
        cells = preview.text[row]
        return (
            not _is_units(preview, row),
            _has_letters(cells),
            not _holds_answers(cells[preview.numeric]),
            not cells[0].startswith("# "),
            preview.words[row],
            len(set(cells) - {""}),
        )

    return max(rows if preview.text.shape[1] > 3 else reversed(rows), key=score)


def _describes_columns(preview: Preview, row: int) -> bool:
    """A description may start with a number, as "01 fruit" does, but has no cell that is only one."""
    cells = preview.text[row, preview.numeric]
    is_prose = preview.words[row] > max(1, preview.numbers[row]) and not _holds_answers(cells)
    are_worded = all(re.search(r"[^\W\d]{3}", cell) for cell in cells[preview.number[row, preview.numeric]])
    return bool(is_prose and are_worded and _has_letters(cells)) or _is_units(preview, row)


def _has_letters(cells: np.ndarray) -> bool:
    """Unlike a row of values such as <0.5."""
    return any(re.search(r"[^\W\d]", cell) for cell in cells)


def _holds_answers(cells: np.ndarray) -> bool:
    """Whether these words among numbers are the labelled ends of a scale, or "Don't know"."""
    said = [number_and_words(cell)[1] for cell in cells if cell]
    return all(is_off_scale(words) or strengths([words]) for words in said)


def _is_units(preview: Preview, row: int) -> bool:
    cells = [cell for cell in preview.text[row, preview.numeric] if cell]
    if set(cells) == {"-"} and preview.word[row].any():  # a case whose numbers are missing
        return False
    return row > 0 and len(cells) > 0 and all(_UNIT.fullmatch(cell) for cell in cells)


def _names_by_number(preview: Preview, row: int) -> bool:
    """Whether a row with numbers where numbers belong names the columns, as years or doses do."""
    cells, below = preview.text[row], preview.text[row + 1 :]
    has_row_names = not cells[0] and all(below[:, 0]) and all(cells[1:])
    if preview.words[row] or has_row_names:
        return True
    if len(set(cells)) < len(cells) or preview.recurs(row).any() or not all(cells):
        return False
    for column in np.flatnonzero(preview.word[row]):
        if suggests(cells[column]) or len(set(below[:, column])) < len(below) / 10:
            return True
    written = pd.DataFrame(preview.text[row:, preview.numeric])
    numbers = written.apply(pd.to_numeric, errors="coerce").to_numpy(float)
    if len(below) and np.isnan(numbers[0]).all() and not np.isnan(numbers[1]).any():  # "5 mg" above 0.3
        return True
    with np.errstate(all="ignore"):  # infinities
        return _is_series(numbers[0], numbers[1:])


def _is_series(first: np.ndarray, others: np.ndarray) -> bool:
    """Whether the first row runs one way, too regularly or too long for chance, as the others do not."""
    steps = np.diff(first)
    if not len(steps) or not ((steps > 0).all() or (steps < 0).all()):
        return False
    counts = (steps == 1).all() and (first[0] in (0, 1) or first[0] > 1800)
    if len(first) < 5:
        return bool(counts and (first[0] > 1800 or (others % 1 > 0).any()))
    alike = (np.sign(np.diff(others)) == np.sign(steps)).all(axis=1)
    is_beyond_chance = len(first) > 9 or np.ptp(steps) < 1e-9
    return bool(counts or (is_beyond_chance and alike.sum() <= len(others) / 2))


def _names(grid: Grid, header: int, data: np.ndarray) -> list[str]:
    names = grid.row(header)[: grid.fields[header]]
    if names[0].count(" ") == 1:
        names[0] = names[0].removeprefix("# ")  # as NumPy writes a header
    # R gives its row names no name, so that its header is one field short.
    if len(data) and np.median(grid.fields[data]) == len(names) + 1:
        first, last = grid.columns[0].take(data), grid.columns[len(names)].take(data)
        if len(first.unique()) == len(data) and last.null_count < len(data):
            return ["", *names]
    return names
