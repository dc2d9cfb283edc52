"""A table as it was read, before any column has a role."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.files import hash_file, parts
from clusterreport.options import Options
from clusterreport.reading import cells
from clusterreport.reading.durations import stored_durations
from clusterreport.reading.formats import reader_for
from clusterreport.reading.formats.stored import Stored
from clusterreport.reading.frames import as_frame
from clusterreport.reading.grid import Grid
from clusterreport.reading.header import take_header
from clusterreport.reading.metadata import Declared, Typed, attach, attached, attached_decisions, declare
from clusterreport.reading.rows import drop_means, drop_sums, trim
from clusterreport.reading.survey_tools import bookkeeping
from clusterreport.values.labeling import label_text
from clusterreport.values.names import as_written
from clusterreport.values.units import usual_spelling
from clusterreport.values.variables import TEXT, as_text, is_number

READING = ("sheet", "encoding", "delimiter", "decimal", "header", "keep_lines")
_PREVIEW_ROWS = 300


@dataclass
class Table:
    """`frame` has distinct text names and a plain index; text that holds numbers has become numbers."""

    frame: pd.DataFrame
    name: str | None = None  # the file's name, without its folder
    sha256: str = ""
    decisions: list[Decision] = field(default_factory=list)
    decimal: str = "."
    declared: dict[str, Declared] = field(default_factory=dict)
    lines: np.ndarray | None = None  # where each row stands in its file
    line_word: str = "row"
    index: pd.Index | None = None  # a DataFrame's own, with which results should align
    taken_from: tuple[np.ndarray, int] | None = None
    headers: dict[str, str] = field(default_factory=dict)  # names that the source spaces another way

    def about(self, name: str) -> Declared:
        """What the source says about this column: its label, level of measurement, unit and so on."""
        return self.declared.get(name, Declared())

    @cached_property
    def value_labels(self) -> dict[str, dict[str, str]]:
        return {name: each.value_labels for name, each in self.declared.items() if each.value_labels}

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


def read_table(source: Any, options: Options, *, is_new: bool = False) -> Table:
    """Read a file, a DataFrame or an array. The source is never changed.

    With `is_new` they are rows to assign: an empty row is a case, and training settled what words mean.
    """
    if not isinstance(source, str | PathLike):
        frame = as_frame(source, options)
        table = _from_frame(Stored(frame), options, is_new)
        return replace(table, sha256=_hash_frame(frame), index=frame.index)
    path = Path(source).expanduser()
    content = _read_file(path, options, None)
    if isinstance(content, Grid):
        take_header(content, options)
        table = from_grid(content, options, is_new=is_new)
    else:
        table = _from_frame(content, options, is_new)
    del content
    pa.default_memory_pool().release_unused()
    if not len(table.frame):
        raise InputError(f"{path.name} has column names but no rows of data. Export it again with its rows.")
    return replace(table, name=path.absolute().name, sha256=hash_file(path))


def read_new_rows(
    source: Any, options: Options, original: str | None, worded: Sequence[str] = (), **reading: Any
) -> Table:
    """Read rows to assign, with `options_for_new_rows`."""
    return read_table(source, options_for_new_rows(source, options, original, worded, **reading), is_new=True)


def options_for_new_rows(
    source: Any, options: Options, original: str | None, worded: Sequence[str] = (), **reading: Any
) -> Options:
    """To read them as the file named `original` was read with `options`.

    Its layout applies only to a file of the same type, and `reading` overrides it. The columns in `worded`
    stay text, even if these few rows could all be numbers.
    """
    is_alike = isinstance(source, str | PathLike) and Path(source).suffix == Path(original or "").suffix
    kept = options.model_dump(
        include={"id", "ignore", "numeric", "categorical", "missing", "zero", *(READING if is_alike else ())}
    )
    kept["categorical"] += worded
    return Options.parse(kept | reading)


def column_names(source: Any, options: Options) -> list[str]:
    """The names that `read_table` would give, from the first rows alone."""
    if not isinstance(source, str | PathLike):
        return list(cells.with_plain_axes(as_frame(source, options), []).columns)
    content = _read_file(Path(source).expanduser(), options, _PREVIEW_ROWS)
    if isinstance(content, Grid):
        take_header(content, options)
        return cells.usable_names(content.header, [])
    return list(cells.with_plain_axes(content.frame, []).columns)


def _hash_frame(frame: pd.DataFrame) -> str:
    """Of the cells as they were given, so that no option changes it."""
    frame = cells.with_plain_axes(frame, [])
    for name in frame.columns[frame.dtypes == "object"]:  # such cells may be unhashable
        inferred = frame[name].map(lambda cell: cell)  # stored hashes are of 1.0, for a 1 beside None
        frame[name] = pd.array(pc.utf8_trim_whitespace(as_text(inferred)), dtype=TEXT)
    digest = hashlib.sha256(repr(list(frame.columns)).encode())
    digest.update(pd.util.hash_pandas_object(frame, index=False).to_numpy())
    return digest.hexdigest()


def _read_file(path: Path, options: Options, rows: int | None) -> Grid | Stored:
    try:
        if parts(path):
            return reader_for(path)(path, options, rows)
    except OSError as error:
        raise InputError(f"{path.name} cannot be opened: {error.strerror}. Check its permissions.") from None
    fault = "not a regular file or a folder of Parquet files" if path.exists() else "not there"
    raise InputError(f"'{path}' is {fault}. Give the path of a data file.")


def _from_frame(stored: Stored, options: Options, is_new: bool) -> Table:
    decisions = attached_decisions(stored.frame) + stored.decisions
    table = Table(stored.frame, decisions=decisions, declared=stored.declared or attached(stored.frame))
    frame = cells.with_plain_axes(stored.frame, table.decisions)
    table.headers = as_written(list(map(str, stored.frame.columns)))
    durations = {name: found for name, column in frame.items() if (found := stored_durations(column))}
    for name, dtype in frame.dtypes.items():
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            declare(table.declared, name, level="ordinal", order=list(map(label_text, dtype.categories)))
    text = cells.text_columns(frame.drop(columns=list(durations)), options)
    typed = cells.typed(text, options, table.place, is_new=is_new)
    for name, found in durations.items():
        typed.add_numbers(name, found.values, found.unit)
    columns = {name: typed.columns.get(name, each) for name, each in frame.items()}
    table.frame = pd.DataFrame(columns, copy=False) if typed.columns else frame
    return _described(table, typed)


def from_grid(grid: Grid, options: Options, *, is_new: bool) -> Table:
    """Its header must have been taken."""
    trim(grid, keep_empty=is_new, keep_lines=options.keep_lines)
    names = cells.usable_names(grid.header, grid.decisions)
    stored = set(compress(names, grid.stored_numbers))
    while True:  # a totals row shows only in numbers, and its label can keep a column from being numbers
        table = Table(pd.DataFrame(), decisions=grid.decisions, lines=grid.lines, line_word=grid.line_word)
        text = dict(zip(names, grid.columns, strict=False))
        typed = cells.typed(
            text, options, table.place, is_new=is_new, points_usual=grid.points_usual, stored_numbers=stored
        )
        table.frame = pd.DataFrame(typed.columns, copy=False)
        if options.keep_lines or not (drop_sums(grid, table.frame) or drop_means(grid, table.frame)):
            break
    table.headers = grid.headers
    for name, label in zip(names, grid.labels, strict=False):
        if label not in ("", name):
            declare(table.declared, name, label=" ".join(label.split()))
    for name, unit in zip(names, grid.units, strict=False):
        if unit.strip("-") and is_number(table.frame[name]):
            declare(table.declared, name, unit=usual_spelling(unit))
    return _described(table, typed)


def _described(table: Table, typed: Typed) -> Table:
    """Add what is known of any table's columns, whatever its source."""
    table.decimal = typed.decimal
    table.decisions += typed.decisions
    for name, facts in typed.facts.items():
        declare(table.declared, name, **facts)
    for name in bookkeeping(table.frame.columns):
        declare(table.declared, name, is_bookkeeping=True)
    attach(table.frame, table.declared)
    return table
