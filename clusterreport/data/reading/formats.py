"""Workbooks, Parquet and the files of SAS, SPSS and Stata."""

import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from clusterreport.data.labeling import label_text
from clusterreport.data.names import find, listed
from clusterreport.data.reading.grid import Grid, Note, check_size, to_columns
from clusterreport.errors import InputError, unknown_name
from clusterreport.options import Options

_FEWEST_TABLE_ROWS = 10
_XPORT_RECORD = 80


@dataclass
class Stored:
    """A table from a format that stores names and types."""

    frame: pd.DataFrame
    notes: list[Note] = field(default_factory=list)
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)


Reader = Callable[[Path, Options, int | None], Grid | Stored]


def reader_for(path: Path) -> Reader | None:
    """The reader that the first bytes call for, whatever the file is named. None for text."""
    with path.open("rb") as file:
        start = file.read(64)
    if start.startswith(b"PAR1\x15"):
        return _parquet
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return _workbook
    if re.match(
        rb"\s*(<\?xml|<!doctype|<html|<table|[\[{]\s*[\[{]|\{\s*\"[^\"]*\"\s*:)", start, re.IGNORECASE
    ):
        raise InputError(f"{path.name} holds HTML, XML or JSON, not a table. Save the data as CSV or Excel.")
    kinds = {
        "sas7bdat": start[12:16] == b"\xc2\xea\x81\x60",
        "xport": start.startswith(b"HEADER RECORD*******"),
        "sav": start.startswith((b"$FL2", b"$FL3")),
        "dta": start.startswith(b"<stata_dta>") or bool(start) and path.suffix.lower() == ".dta",
    }
    return next((partial(_statistical, kind) for kind, matches in kinds.items() if matches), None)


@contextmanager
def _undamaged(path: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        cause = str(error).strip().partition("\n")[0].replace(str(path), path.name).rstrip(".")
        raise InputError(
            f"{path.name} cannot be read as {kind} ({cause}). It may be cut off, damaged or protected: "
            "save it again, or as CSV."
        ) from None


def _parquet(path: Path, options: Options, rows: int | None) -> Stored:
    from pyarrow.parquet import ParquetFile

    with _undamaged(path, "Parquet"), ParquetFile(path) as file:
        check_size(path.name, file.metadata.num_rows, len(file.schema_arrow), options)
        table = file.schema_arrow.empty_table() if rows else file.read(use_threads=False)
        return Stored(table.to_pandas(split_blocks=True, self_destruct=True, use_threads=False))


def _statistical(kind: str, path: Path, options: Options, rows: int | None) -> Stored:
    import pyreadstat

    read = partial(getattr(pyreadstat, f"read_{kind}"), path, encoding=options.encoding)
    with _undamaged(path, {"sav": "an SPSS file", "dta": "a Stata file"}.get(kind, "a SAS file")):
        frame, about = read(metadataonly=True)
        size = path.stat().st_size
        if kind == "xport" and size % _XPORT_RECORD:
            raise EOFError("it ends inside a record")
        n_rows = about.number_rows or size // max(1, sum(about.variable_storage_width.values()))
        check_size(path.name, n_rows, about.number_columns, options)
        if rows is None:
            frame, about = read()
    labels = {
        name: {label_text(code): str(label).strip() or label_text(code) for code, label in codes.items()}
        for name, codes in about.variable_value_labels.items()
    }
    return Stored(frame, value_labels=labels)


def _workbook(path: Path, options: Options, rows: int | None) -> Grid:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    with _undamaged(path, "a workbook"), path.open("rb") as file:
        _check_declared_sizes(path)
        book = CalamineWorkbook.from_filelike(file)
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        visible = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        names = [sheet.name for sheet in sheets]
        sheet = _choose_sheet(
            book, [_named_sheet(options.sheet, names)] if options.sheet else visible or names
        )
        check_size(path.name, sheet.height - 1, sheet.width, options)
        cells = sheet.to_python(nrows=rows) if sheet.height else []
    if not cells:
        raise InputError(f"The sheet '{sheet.name}' of {path.name} is empty. Choose another with --sheet.")
    _fill_merged(cells, sheet)
    grid = Grid(
        path.name,
        to_columns([[_cell_text(cell) for cell in row] for row in cells]),
        np.arange(len(cells)) + sheet.start[0] + 1,
        np.array([len(row) * any(cell != "" for cell in row) for row in cells]),
        line_word="row",
        points_usual=True,
        stored_numbers=[_holds_stored_numbers(column) for column in zip(*cells, strict=True)],
    )
    if others := [name for name in names if name != sheet.name]:
        grid.notes.append(
            Note(f"The sheet '{sheet.name}' was used. The workbook also has {listed(others)}.", "--sheet")
        )
    return grid


def _check_declared_sizes(path: Path) -> None:
    """A sheet is loaded as one full rectangle, so first look at the size that it declares."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if not {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            raise InputError(f"{path.name} is a zip archive. Unpack it, and give the table inside.")
        for member in archive.namelist():
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", member):
                with archive.open(member) as xml:
                    corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', xml.read(4096))
                if corner:
                    width = reduce(lambda total, letter: 26 * total + letter - ord("A") + 1, corner[1], 0)
                    check_size(f"A sheet of {path.name}", int(corner[2]) - 1, width, Options())


def _named_sheet(wanted: str, names: list[str]) -> str:
    if name := find(wanted, names):
        return name
    if wanted.isdecimal() and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise unknown_name("sheet", wanted, names)


def _choose_sheet(book: Any, names: list[str]) -> Any:
    """The first sheet with a table of numbers, passing over covers and notes; failing that, the largest."""
    seen = []
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        seen.append(sheet)
        if sheet.height >= _FEWEST_TABLE_ROWS and sheet.width > 1:
            first = sheet.to_python(nrows=100)
            with_numbers = [any(re.fullmatch(r"\W*\d[\d\W]*", str(cell)) for cell in row) for row in first]
            if np.mean(with_numbers) > 0.5:
                return sheet
    return max(seen, key=lambda sheet: sheet.height * sheet.width)


def _fill_merged(cells: list[list[Any]], sheet: Any) -> None:
    """A cell that is merged down a column of data shows its value for each of those rows."""
    top, left = sheet.start
    for (first, column), (last, last_column) in sheet.merged_cell_ranges or []:
        rows, place = cells[first - top : last - top + 1], column - left
        if column == last_column and first > top and 0 <= place < sheet.width:
            for row in rows[1:]:
                row[place] = rows[0][place]


def _cell_text(cell: Any) -> str:
    return cell if isinstance(cell, str) else label_text(cell)


def _holds_stored_numbers(column: tuple[Any, ...]) -> bool:
    """Whether no number in it is typed as text, so that the decimal mark is not in question."""
    return not any(isinstance(cell, str) and re.search(r"\d[.,]\d", cell) for cell in column)
