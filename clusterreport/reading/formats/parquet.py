"""Parquet: one file, or a folder of parts."""

import json
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
from pyarrow.parquet import ParquetFile

from clusterreport.errors import InputError
from clusterreport.files import parts
from clusterreport.options import Options
from clusterreport.reading.formats.stored import Stored, undamaged
from clusterreport.reading.frames import from_arrow
from clusterreport.reading.grid import check_size

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_BUFFER = 2**16  # bytes, for each column


def read(path: Path, options: Options, rows: int | None) -> Stored:
    """All rows or, if `rows` is given, just the columns."""
    check_size(path.name, *shape(path), options)
    tables = []
    for file in parts(path):
        with undamaged(file, "Parquet"), ParquetFile(file) as part:
            table = part.schema_arrow.empty_table() if rows else part.read(use_threads=options.jobs != 1)
        tables.append(_with_partitions(table, file, path))
    with undamaged(path, "Parquet"):
        table = pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]
        return Stored(_as_frame(table))


def read_batches(path: Path, size: int) -> Iterator[pd.DataFrame]:
    """All rows, at most `size` at a time, however large the file's row groups are."""
    for file in parts(path):
        with undamaged(file, "Parquet"), ParquetFile(file, pre_buffer=False, buffer_size=_BUFFER) as part:
            index = _named_range(part.schema_arrow)
            for batch in part.iter_batches(size, use_threads=False):
                frame = _as_frame(_with_partitions(pa.Table.from_batches([batch]), file, path))
                if index is not None and len(index) >= len(frame):
                    frame.index, index = index[: len(frame)], index[len(frame) :]
                yield frame


def _named_range(schema: pa.Schema) -> pd.Index | None:
    """An index of consecutive IDs, which pandas stores as its ends and not as a column."""
    match (schema.pandas_metadata or {}).get("index_columns"):
        case [{"kind": "range", "name": str(name), "start": start, "stop": stop, "step": step}]:
            return pd.RangeIndex(start, stop, step, name=name)
    return None


def shape(path: Path) -> tuple[int, int]:
    """The numbers of rows and columns, if the files are parts of one table."""
    if (path / "_delta_log").is_dir():
        raise InputError(f"{path.name} is a Delta table, whose files include deleted rows. Export it first.")
    files, n_rows, columns = parts(path), 0, []
    for file in files:
        with undamaged(file, "Parquet"), ParquetFile(file) as part:
            n_rows += part.metadata.num_rows
            columns.append(_with_partitions(part.schema_arrow.empty_table(), file, path).column_names)
        if set(columns[-1]) != set(columns[0]):
            raise InputError(
                f"In {path.name}, {files[0].relative_to(path)} and {file.relative_to(path)} have different "
                "columns, so they are not parts of one table. Give one file, or all to `clusterreport batch`."
            )
    return n_rows, len(columns[0])


def _as_frame(table: pa.Table) -> pd.DataFrame:
    frame = from_arrow(table)
    frame.attrs = json.loads((table.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    return frame


def _with_partitions(table: pa.Table, file: Path, root: Path) -> pa.Table:
    """A folder named region=North stands for a column that the files in it lack."""
    for folder in file.relative_to(root).parts[:-1]:
        name, is_partition, value = map(unquote, folder.partition("="))
        if is_partition and name not in table.column_names:
            cell = pa.scalar(None if value == _NO_VALUE else value, pa.large_string())
            table = table.append_column(name, pa.repeat(cell, len(table)))
    return table
