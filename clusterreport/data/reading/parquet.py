"""Parquet: one file, or a folder of parts."""

import json
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa

from clusterreport.data.reading.frames import from_arrow
from clusterreport.data.reading.grid import check_size
from clusterreport.data.reading.stored import Stored, undamaged
from clusterreport.errors import InputError
from clusterreport.files import parts
from clusterreport.options import Options

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def read(path: Path, options: Options, rows: int | None) -> Stored:
    """All rows or, if `rows` is given, just the columns."""
    from pyarrow.parquet import ParquetFile

    if (path / "_delta_log").is_dir():
        raise InputError(f"{path.name} is a Delta table, whose files include deleted rows. Export it first.")
    files, n_rows, tables = parts(path), 0, []
    for file in files:
        with undamaged(file, "Parquet"), ParquetFile(file) as part:
            n_rows += part.metadata.num_rows
            check_size(path.name, n_rows, len(part.schema_arrow), options)
    for file in files:
        with undamaged(file, "Parquet"), ParquetFile(file) as part:
            table = part.schema_arrow.empty_table() if rows else part.read(use_threads=False)
        tables.append(_with_partitions(table, file.relative_to(path).parts[:-1]))
        if set(tables[-1].column_names) != set(tables[0].column_names):
            raise InputError(
                f"In {path.name}, {files[0].relative_to(path)} and {file.relative_to(path)} have different "
                "columns, so they are not parts of one table. Give one file, or all to `clusterreport batch`."
            )
    with undamaged(path, "Parquet"):
        table = pa.concat_tables(tables, promote_options="permissive") if len(tables) > 1 else tables[0]
        frame = from_arrow(table)
        frame.attrs = json.loads((table.schema.metadata or {}).get(b"PANDAS_ATTRS", "{}"))
    return Stored(frame)


def _with_partitions(table: pa.Table, folders: tuple[str, ...]) -> pa.Table:
    """A folder named region=North stands for a column that the files in it lack."""
    for folder in folders:
        name, is_partition, value = map(unquote, folder.partition("="))
        if is_partition and name not in table.column_names:
            cell = pa.scalar(None if value == _NO_VALUE else value, pa.large_string())
            table = table.append_column(name, pa.repeat(cell, len(table)))
    return table
