"""Excel and OpenDocument workbooks."""

import re
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from clusterreport.decisions import Decision
from clusterreport.errors import InputError, unknown_name
from clusterreport.options import Options
from clusterreport.phrases import counted, listed
from clusterreport.reading.formats.sheet_layout import CellRange, Layout, check_sheet_size, layout_of, members
from clusterreport.reading.formats.stored import undamaged
from clusterreport.reading.grid import Grid, check_size, to_columns
from clusterreport.values.labeling import label_text
from clusterreport.values.names import find

_FEWEST_TABLE_ROWS = 10


def read(path: Path, options: Options, rows: int | None) -> Grid:
    """All rows of one sheet, or the first `rows`."""
    with undamaged(path, "a workbook"), path.open("rb") as file:
        is_ods = "mimetype" in members(path)
        book = CalamineWorkbook.from_filelike(file)

        def load(name: str) -> Any:
            check_sheet_size(path, name)
            return book.get_sheet_by_name(name, load_merged_cells=not is_ods)

        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        names = [sheet.name for sheet in sheets]
        wanted = [_named_sheet(options.sheet, names)] if options.sheet else visible or names
        sheet = _choose_sheet(map(load, wanted))
        check_size(path.name, sheet.height - 1, sheet.width, options)
        cells = sheet.to_python(nrows=rows) if sheet.height else []
        layout = layout_of(path, sheet.name)
    if not cells:
        raise InputError(f"The sheet '{sheet.name}' of {path.name} is empty. Choose another with --sheet.")
    _fill_merged(cells, sheet.start, layout.merged if is_ods else sheet.merged_cell_ranges or [])
    is_percent = [
        layout.percent_cells[place] > sum(type(cell) in (int, float) for cell in column) / 2
        for place, column in enumerate(zip(*cells, strict=True), sheet.start[1])
    ]
    grid = Grid(
        path.name,
        to_columns([list(map(_cell_text, row, is_percent)) for row in cells]),
        np.arange(len(cells)) + sheet.start[0] + 1,
        np.array([len(row) * any(cell != "" for cell in row) for row in cells]),
        line_word="row",
        points_usual=True,
        stored_numbers=[_holds_stored_numbers(column) for column in zip(*cells, strict=True)],
    )
    if others := [name for name in names if name != sheet.name]:
        effect = f"The sheet '{sheet.name}' was used. The workbook also has {listed(others)}"
        grid.decisions.append(Decision(effect, flag="--sheet", changes="row" if len(wanted) > 1 else None))
    grid.decisions += _hidden_cells(grid, layout, sheet.start)
    return grid


def _hidden_cells(grid: Grid, layout: Layout, start: tuple[int, int]) -> list[Decision]:
    """A filter or a folded group hides cells for viewing. They are still data, though easily forgotten."""

    def hidden(spans: list[range], first: int, is_filled: np.ndarray) -> int:
        return sum(int(is_filled[max(0, s.start - first) : max(0, s.stop - first)].sum()) for s in spans)

    filled_columns = np.array([column.null_count < len(column) for column in grid.columns])
    counts = {
        "hidden row": hidden(layout.hidden_rows, start[0], grid.fields > 0),
        "hidden column": hidden(layout.hidden_columns, start[1], filled_columns),
    }
    if not (found := [counted(count, what) for what, count in counts.items() if count]):
        return []
    text = (
        f"The sheet has {' and '.join(found)}, read like the others. "
        "To use only what shows, copy the visible cells to a new sheet"
    )
    return [Decision(text, changes="result")]


def _named_sheet(wanted: str, names: list[str]) -> str:
    if name := find(wanted, names):
        return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise unknown_name("sheet", wanted, names)


def _choose_sheet(sheets: Iterable[Any]) -> Any:
    """The first sheet with a table of numbers, passing over covers and notes; failing that, the largest."""
    seen = []
    for sheet in sheets:
        seen.append(sheet)
        if sheet.height >= _FEWEST_TABLE_ROWS and sheet.width > 1:
            first = sheet.to_python(nrows=100)
            with_numbers = [any(re.fullmatch(r"\W*\d[\d\W]*", str(cell)) for cell in row) for row in first]
            if np.mean(with_numbers) > 0.5:
                return sheet
    return max(seen, key=lambda sheet: sheet.height * sheet.width)


def _fill_merged(cells: list[list[Any]], start: tuple[int, int], merged: list[CellRange]) -> None:
    """A cell that is merged down a column of data shows its value for each of those rows."""
    top, left = start
    for (first, column), (last, last_column) in merged:
        rows, place = cells[first - top : last - top + 1], column - left
        if column == last_column and first > top and 0 <= place < len(cells[0]):
            for row in rows[1:]:
                row[place] = rows[0][place]


def _cell_text(cell: Any, is_percent: bool) -> str:
    """A percentage is written as the sheet shows it and saves it to CSV, but unrounded."""
    if isinstance(cell, str):
        return cell
    if is_percent and type(cell) in (int, float):
        return f"{100 * cell:.14g}%"
    return str(pd.Timedelta(cell)) if isinstance(cell, timedelta) else label_text(cell)


def _holds_stored_numbers(column: tuple[Any, ...]) -> bool:
    """Whether no number in it is typed as text, so that the decimal mark is not in question."""
    return not any(isinstance(cell, str) and re.search(r"\d[.,]\d", cell) for cell in column)
