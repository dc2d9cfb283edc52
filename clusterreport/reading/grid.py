"""Cells as they stand in a text file or a sheet, and the limits on how many there may be."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import pyarrow as pa

from clusterreport.catalog.limits import MAX_CELLS, MAX_COLUMNS, MAX_MATRIX_ROWS, MAX_ROWS
from clusterreport.catalog.metrics import METRICS
from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.tallies import OtherParts
from clusterreport.values.numbers import like
from clusterreport.values.variables import trimmed

_UNTRIMMED_CELLS = 200_000  # at the top, among which the header may be
_BESIDE_MATRIX = 100  # columns of names and labels
_COMMENT = r"^(#[ #!]|#$|```|[-+=]{3,}$)"


@dataclass
class Grid:
    """Columns of trimmed text, null where empty."""

    source: str
    columns: list[pa.Array]
    lines: np.ndarray  # each row's line in the file
    fields: np.ndarray  # how many fields each row had; 0 for a blank line
    line_word: str = "line"
    points_usual: bool = False  # a point is the decimal mark unless values say otherwise
    ends_abruptly: bool = False  # no line end follows the last row
    stored_numbers: list[bool] = field(default_factory=list)  # per column: a sheet holds them as numbers
    header: list[str] = field(default_factory=list)
    headers: dict[str, str] = field(default_factory=dict)  # as `Table.headers`
    labels: list[str] = field(default_factory=list)  # per column, if the header has a row of question texts
    units: list[str] = field(default_factory=list)  # per column, if it has a row of units
    decisions: list[Decision] = field(default_factory=list)
    others: OtherParts = field(default_factory=OtherParts)

    def __post_init__(self) -> None:
        top = np.arange(min(len(self.lines), _UNTRIMMED_CELLS // max(1, len(self.columns))))
        self._top = [column.take(top) for column in self.columns]
        for place, column in enumerate(self.columns):
            self.columns[place] = trimmed(column)

    def untrimmed_row(self, row: int) -> list[str]:
        """Before any row is dropped."""
        return [column[row].as_py() or "" for column in self._top if row < len(column)]

    def row(self, row: int) -> list[str]:
        return [column[row].as_py() or "" for column in self.columns]

    def comments(self) -> np.ndarray:
        """The lines that start with "# ", a code fence or a ruled line, and are not split like the rest."""
        usual = np.median(self.fields[self.fields > 0]) if self.fields.any() else 0
        odd = self.fields != usual
        return odd & like(self.columns[0], _COMMENT) if odd.any() else odd

    def filled(self) -> np.ndarray:
        """How many cells of each row hold something."""
        counts = np.full(len(self.lines), len(self.columns))
        for column in self.columns:
            if column.null_count:
                counts -= column.is_null().to_numpy(zero_copy_only=False)
        return counts

    def place(self, rows: Sequence[int] | np.ndarray) -> str:
        """Where these rows are: "line 4", "lines 1, 2 and 9"."""
        shown = [f"{line:,}" for line in self.lines[rows[:4]]]
        last = shown.pop() if len(rows) <= 4 else f"{len(rows) - 4:,} more"
        return f"{self.line_word}s {', '.join(shown)} and {last}" if shown else f"{self.line_word} {last}"

    def keep(self, rows: np.ndarray) -> None:
        """Keep these rows, given in rising order."""
        in_one_piece = len(rows) and rows[-1] - rows[0] == len(rows) - 1
        for place, column in enumerate(self.columns):
            self.columns[place] = column.slice(rows[0], len(rows)) if in_one_piece else column.take(rows)
        self.lines, self.fields = self.lines[rows], self.fields[rows]

    def keep_columns(self, places: list[int]) -> None:
        self.columns, self.header = [self.columns[i] for i in places], [self.header[i] for i in places]
        self.stored_numbers = [self.stored_numbers[i] for i in places if self.stored_numbers]
        self.labels = [self.labels[i] for i in places if self.labels]
        self.units = [self.units[i] for i in places if self.units]

    def skip(self, rows: Sequence[int] | np.ndarray, what: str) -> None:
        """Drop rows that are not data, and say so."""
        if len(rows):
            self.decisions.append(
                Decision(f"Skipped {what}", self.place(rows), "--keep-lines", changes="row")
            )
            self.keep(np.delete(np.arange(len(self.lines)), rows))


def to_columns(rows: Sequence[Sequence[str]]) -> list[pa.Array]:
    """Rows of any lengths as columns of text."""
    return [pa.array(column, pa.large_string()) for column in zip_longest(*rows)]


def check_size(source: str, rows: int, columns: int, options: Options, cells: int = 0) -> None:
    """Refuse a table that is past a limit. The counts may be those reached so far."""
    if METRICS[options.metric].is_given:
        if max(rows, columns - _BESIDE_MATRIX) > MAX_MATRIX_ROWS:
            raise InputError(
                f"{source} is past the limit of {MAX_MATRIX_ROWS:,} rows and columns for a dissimilarity "
                "matrix. Use a sample of the cases, or their measurements instead."
            )
        return
    for count, limit, what, remedy in (
        (rows, MAX_ROWS, "rows", "Use a random sample of the rows"),
        (columns, MAX_COLUMNS, "columns", "Save fewer columns, with one row for each case"),
        (cells or rows * columns, MAX_CELLS, "cells (rows times columns)", "Save fewer rows or columns"),
    ):
        if count > limit:
            raise InputError(f"{source} has more than {limit:,} {what}, which is the limit. {remedy}.")
