"""New rows in parts of a size that memory can hold."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from clusterreport.files import parts
from clusterreport.options import Options
from clusterreport.progress import advance, begin_pass, turn_to
from clusterreport.reading.formats import parquet, reader_for
from clusterreport.reading.table import Table, read_new_rows

_CELLS_PER_PART, _MOST_ROWS_PER_PART = 2_000_000, 100_000


class Part(NamedTuple):
    table: Table
    start: int  # the rows that came before


def read_in_parts(
    path: Path, options: Options, original: str | None, worded: Sequence[str], reading: Mapping[str, Any]
) -> Iterator[Part]:
    """Parquet is read as it is needed. In other files, the last line can change how the first is read."""
    path = path.expanduser()
    rows, columns = parquet.shape(path) if _is_parquet(path) else (0, 0)
    if rows > _rows_per_part(columns):
        tables = _batches(path, _rows_per_part(columns), options, worded, reading)
    else:
        whole = read_new_rows(path, options, original, worded, **reading)
        rows, columns = whole.frame.shape
        tables = _slices(whole, _rows_per_part(columns))
    turn_to("Assigning")
    begin_pass(f"{rows:,} rows", rows)
    start = 0
    for table in tables:
        yield Part(table, start)
        start += len(table.frame)
        advance(len(table.frame))


def _is_parquet(path: Path) -> bool:
    return os.access(path, os.R_OK) and bool(parts(path)) and reader_for(path) is parquet.read


def _rows_per_part(columns: int) -> int:
    return min(_MOST_ROWS_PER_PART, _CELLS_PER_PART // max(1, columns))


def _batches(
    path: Path, size: int, options: Options, worded: Sequence[str], reading: Mapping[str, Any]
) -> Iterator[Table]:
    for frame in parquet.read_batches(path, size):
        table = read_new_rows(frame, options, None, worded, **reading)
        if table.decimal == ",":  # a later part may have too few numbers to show it
            reading = {"decimal": ",", **reading}
        yield table


def _slices(table: Table, size: int) -> Iterator[Table]:
    for start in range(0, len(table.frame), size):
        yield replace(table, frame=table.frame.iloc[start : start + size].reset_index(drop=True))
