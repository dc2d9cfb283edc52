"""Replay a stored model on new rows: read them as cases, encode and place them, and count them for drift."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from clusterreport.assigning.drift import DriftMonitor
from clusterreport.assigning.training_labels import TrainingLabels
from clusterreport.cases.transpose import transposed
from clusterreport.errors import InputError
from clusterreport.methods.model import Model
from clusterreport.options import Options
from clusterreport.progress import LOGGER, advance, begin_pass, turn_to
from clusterreport.reading.parts import read_in_parts, shape_in_parts
from clusterreport.reading.table import Table, options_for_new_rows, read_table
from clusterreport.values.names import find

ROLL_UP_FLAGS = ("--per", "--time", "--as-of")  # of the decisions that a new log brings
_CELLS_PER_PART, _MOST_ROWS_PER_PART = 2_000_000, 100_000


class Part(NamedTuple):
    table: Table
    start: int  # the rows that came before
    assigned: pd.DataFrame


@dataclass
class Pipeline:
    """`options` and `original` say how the training table was read, and what it was called."""

    model: Model
    options: Options
    original: str | None
    monitor: DriftMonitor | None = None
    known: TrainingLabels | None = None
    reading: Mapping[str, Any] = field(default_factory=dict)  # flags that override the original's layout
    stand_in: Model | None = None  # to point to, where it needs fewer columns

    def assign(self, source: Any) -> pd.DataFrame:
        """All rows of a file, DataFrame or array at once, on their own index."""
        table = self._read(source)
        for decision in table.decisions:
            if decision.flag in ROLL_UP_FLAGS:
                LOGGER.warning("%s", decision.text)
        assigned = self._place(table.frame)
        if self.monitor:
            self.monitor.refuse_empty_columns()
        return assigned if table.index is None else assigned.set_axis(table.index)

    def assign_by_slices(self, source: Any) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
        """The rows of a file, DataFrame or array, each slice with what it is assigned."""
        whole = self._read(source)
        for table in _slices(whole, _rows_per_part(whole.frame.shape[1])):
            yield table.frame, self._place(table.frame)

    def assign_in_parts(self, path: Path) -> Iterator[Part]:
        """Parquet and text are read as they are needed. In a log, the last line bears on the first."""
        has_a_line_per_case = not (self.model.preparation.roll_up or self.options.transpose)
        rows, columns = shape_in_parts(path) if has_a_line_per_case else (0, 0)
        if rows > _rows_per_part(columns):
            read = read_in_parts(path, self._options_for(path), _rows_per_part(columns))
        else:
            read = iter([whole := self._read(path)])
            rows, columns = whole.frame.shape
        tables = (table for each in read for table in _slices(each, _rows_per_part(columns)))
        turn_to("Assigning")
        begin_pass(f"{rows:,} rows", rows)
        start = 0
        for table in tables:
            try:
                assigned = self._place(table.frame)
            except InputError as error:
                raise InputError(self._in_context(error, table.frame, start)) from None
            yield Part(table, start, assigned)
            start += len(table.frame)
            advance(len(table.frame))
        if self.monitor:
            self.monitor.refuse_empty_columns()

    @property
    def _text_columns(self) -> list[str]:
        text = self.model.preparation.text_columns + (self.monitor.text_columns if self.monitor else [])
        roll_up = self.model.preparation.roll_up
        return [name for name in text if not roll_up or name in roll_up.constants]

    def _options_for(self, source: Any) -> Options:
        options = options_for_new_rows(
            source, self.options, self.original, self._text_columns, **self.reading
        )
        if options.as_of and not self.model.preparation.roll_up:
            raise InputError("These clusters were not made from a log, so --as-of has no use. Leave it out.")
        return options

    def _read(self, source: Any) -> Table:
        """A row for each case."""
        preparation, given = self.model.preparation, self._options_for(source)
        table = read_table(source, given, is_new=True)
        if roll_up := preparation.roll_up:
            return roll_up.of_new_lines(table, preparation.columns, given.as_of, given.dates)
        if self.options.transpose and not _has_columns(self.model, table.frame):
            return transposed(table, self.options, self._text_columns)
        return table

    def _place(self, frame: pd.DataFrame) -> pd.DataFrame:
        assigned = self.model.assign(frame)
        if self.monitor:
            self.monitor.add(frame, assigned)  # the summary expects what the rule gives
        return self.known.keep_labels(frame, assigned) if self.known else assigned

    def _in_context(self, error: InputError, frame: pd.DataFrame, start: int) -> str:
        if start:
            return f"After the first {start:,} rows: {error}"
        if self.stand_in and _has_columns(self.stand_in, frame) and not _has_columns(self.model, frame):
            return f"{error} Or use the short form, with --portable."
        return str(error)


def _has_columns(model: Model, frame: pd.DataFrame) -> bool:
    return all(find(name, frame.columns) for name in model.preparation.columns)


def _rows_per_part(columns: int) -> int:
    return min(_MOST_ROWS_PER_PART, _CELLS_PER_PART // max(1, columns))


def _slices(table: Table, size: int) -> Iterator[Table]:
    for start in range(0, len(table.frame), size):
        yield replace(table, frame=table.frame.iloc[start : start + size].reset_index(drop=True))
