"""A table as it was read, before any column has a role."""

import hashlib
from dataclasses import dataclass, field, replace
from io import IOBase
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from clusterreport.data.reading import cells, delimited, formats
from clusterreport.data.reading.body import drop_means, drop_sums, trim
from clusterreport.data.reading.grid import Grid, Note, check_size
from clusterreport.data.reading.header import take_header
from clusterreport.data.variables import as_text
from clusterreport.errors import InputError
from clusterreport.options import Options

__all__ = ["Note", "Table", "column_names", "read_new_rows", "read_table"]

READING = ("sheet", "encoding", "delimiter", "decimal", "header")
_PREVIEW_ROWS = 300


@dataclass
class Table:
    """`frame` has distinct text names and a plain index; text that holds numbers has become numbers."""

    frame: pd.DataFrame
    name: str | None = None  # the file's name, without its folder
    sha256: str = ""
    notes: list[Note] = field(default_factory=list)
    decimal: str = "."
    value_labels: dict[str, dict[str, str]] = field(default_factory=dict)
    lines: np.ndarray | None = None  # where each row stands in its file
    line_word: str = "row"
    index: pd.Index | None = None  # a DataFrame's own, with which results should align
    taken_from: tuple[np.ndarray, int] | None = None

    def place(self, row: int) -> str:
        """Where the user finds this row: "line 12"."""
        position = self.taken_from[0][row] if self.taken_from else row
        return f"{self.line_word} {position + 1 if self.lines is None else self.lines[position]:,}"

    def origin(self) -> tuple[np.ndarray, int]:
        """The rows' positions in the table as it was read, and that table's length."""
        return self.taken_from or (np.arange(len(self.frame)), len(self.frame))

    def take(self, rows: np.ndarray) -> "Table":
        positions, length = self.origin()
        frame = self.frame.iloc[rows].reset_index(drop=True)
        return replace(self, frame=frame, index=None, taken_from=(positions[rows], length))


def read_table(source: Any, options: Options, *, keep_empty: bool = False) -> Table:
    """Read a file, a DataFrame or an array. The source is never changed.

    With `keep_empty`, a row of empty fields is always a case.
    """
    if not isinstance(source, str | PathLike):
        frame = _as_frame(source, options)
        table = _typed(formats.Stored(frame), options)
        return replace(table, sha256=_hash_frame(frame), index=frame.index)
    path = Path(source).expanduser()
    content = _read_file(path, options, None)
    table = (
        _from_grid(content, options, keep_empty) if isinstance(content, Grid) else _typed(content, options)
    )
    del content
    pa.default_memory_pool().release_unused()
    if not len(table.frame):
        raise InputError(f"{path.name} has column names but no rows of data. Export it again with its rows.")
    with path.open("rb") as file:
        return replace(table, name=path.name, sha256=hashlib.file_digest(file, "sha256").hexdigest())


def read_new_rows(source: Any, options: Options, original: str | None, **reading: Any) -> Table:
    """Read rows to assign, as the file named `original` was read with `options`.

    Its layout applies only to a file of the same type, and `reading` overrides it.
    """
    is_alike = isinstance(source, str | PathLike) and Path(source).suffix == Path(original or "").suffix
    kept = options.model_dump(
        include={"id", "ignore", "numeric", "categorical", *(READING if is_alike else ())}
    )
    return read_table(source, Options.parse(kept | reading), keep_empty=True)


def column_names(source: Any, options: Options) -> list[str]:
    """The names that `read_table` would give, from the first rows alone."""
    if not isinstance(source, str | PathLike):
        return list(cells.with_plain_axes(_as_frame(source, options), []).columns)
    content = _read_file(Path(source).expanduser(), options, _PREVIEW_ROWS)
    if isinstance(content, Grid):
        take_header(content, options.header)
        return cells.usable_names(content.header, [])
    return list(cells.with_plain_axes(content.frame, []).columns)


def _as_frame(source: Any, options: Options) -> pd.DataFrame:
    shape = np.shape(source) if hasattr(source, "shape") else None
    if shape and len(shape) <= 2:
        check_size("The table", shape[0], shape[1] if len(shape) == 2 else 1, options)
    if isinstance(source, pd.DataFrame):
        return source
    if isinstance(source, IOBase):
        raise InputError("The data cannot be an open file. Pass its path, or read it into a DataFrame first.")
    try:
        frame = pd.DataFrame(source.toarray() if hasattr(source, "toarray") else source)
    except (TypeError, ValueError):
        given = f"an array of shape {shape}" if shape else f"this {type(source).__name__}"
        raise InputError(
            f"The data cannot be {given}. Pass a file's path, a DataFrame, or an array with one row per case."
        ) from None
    if isinstance(frame.columns, pd.RangeIndex):
        frame.columns = [f"x{place + 1}" for place in frame.columns]
    return frame


def _hash_frame(frame: pd.DataFrame) -> str:
    """Of the cells as they were given, so that no option changes it."""
    frame = cells.with_plain_axes(frame, [])
    for name in frame.columns[frame.dtypes == "object"]:  # such cells may be unhashable
        frame[name] = pd.array(as_text(frame[name]), dtype="str")
    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    digest.update(pd.util.hash_pandas_object(frame, index=False).to_numpy())
    return digest.hexdigest()


def _read_file(path: Path, options: Options, rows: int | None) -> Grid | formats.Stored:
    if not path.is_file():
        fault = "not a regular file" if path.exists() else "not there"
        raise InputError(f"'{path}' is {fault}. Give the path of a data file.")
    try:
        return (formats.reader_for(path) or delimited.read)(path, options, rows)
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}. Check its permissions.") from None


def _typed(stored: formats.Stored, options: Options) -> Table:
    table = Table(stored.frame, notes=stored.notes, value_labels=stored.value_labels)
    table.frame = cells.with_plain_axes(stored.frame, table.notes)
    text = cells.text_columns(table.frame, options)
    typed, table.decimal = cells.typed(text, options, table.place, table.notes, points_usual=True)
    if typed:
        table.frame = pd.DataFrame(
            {name: typed.get(name, column) for name, column in table.frame.items()}, copy=False
        )
    return table


def _from_grid(grid: Grid, options: Options, keep_empty: bool) -> Table:
    take_header(grid, options.header)
    trim(grid, keep_empty)
    names = cells.usable_names(grid.header, grid.notes)
    stored = set(compress(names, grid.stored_numbers))
    while True:  # a totals row shows only in numbers, and its label can keep a column from being numbers
        table = Table(pd.DataFrame(), notes=list(grid.notes), lines=grid.lines, line_word=grid.line_word)
        text = dict(zip(names, grid.columns, strict=False))
        typed, table.decimal = cells.typed(
            text, options, table.place, table.notes, points_usual=grid.points_usual, stored_numbers=stored
        )
        table.frame = pd.DataFrame(typed, copy=False)
        if not (drop_sums(grid, table.frame) or drop_means(grid, table.frame)):
            return table
