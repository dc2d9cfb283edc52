"""Tables in memory, of any library, as pandas frames."""

from io import IOBase
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.grid import check_size
from clusterreport.values.numbers import EXACT_INTEGERS
from clusterreport.values.variables import TEXT


def as_frame(source: Any, options: Options) -> pd.DataFrame:
    """Any table, array or list of rows, unless it is past a limit."""
    shape = getattr(source, "shape", None)
    if shape and len(shape) <= 2:
        check_size("The table", shape[0], shape[1] if len(shape) == 2 else 1, options)
    source = as_pandas(source)
    if isinstance(source, pd.DataFrame):
        check_size("The table", len(source), source.shape[1], options)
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


def as_pandas(source: Any) -> Any:
    """A frame or series of Polars, Arrow and their like as one of pandas. Anything else stays as it is."""
    if isinstance(source, pd.DataFrame):
        return _with_usual_types(source)
    if isinstance(source, pd.Series | np.ndarray | list | str):
        return source
    if isinstance(source, pa.RecordBatch | pa.RecordBatchReader | pa.Table):
        return from_arrow(pa.table(source))
    if isinstance(source, pa.Array | pa.ChunkedArray):
        return _series(source)
    import narwhals

    wrapped = narwhals.from_native(source, pass_through=True, allow_series=True)
    if isinstance(wrapped, narwhals.LazyFrame):
        wrapped = wrapped.collect()
    if isinstance(wrapped, narwhals.Series):
        return as_pandas(wrapped.alias("values").to_frame())["values"].rename(wrapped.name or None)
    if isinstance(wrapped, narwhals.DataFrame):
        too_long = narwhals.selectors.by_dtype(narwhals.Int128, narwhals.UInt128)  # Arrow has no such type
        wrapped = wrapped.with_columns(too_long.cast(narwhals.String))
        return from_arrow(wrapped.to_arrow())
    return source


def from_arrow(table: pa.Table) -> pd.DataFrame:
    """With long whole numbers exact, also beside missing ones, where pandas would round them to floats."""
    exact = {
        name: column.to_pandas(types_mapper={pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}.get)
        for name, column in zip(table.column_names, table.columns, strict=True)
        if _would_be_rounded(column)
    }
    for place, column in enumerate(table.columns):
        if pa.types.is_string_view(column.type) or pa.types.is_date(column.type):  # else slow Python objects
            table = table.set_column(place, table.column_names[place], column.cast(pa.large_string()))
        elif pa.types.is_nested(column.type) and "_view" in str(column.type):
            table = table.set_column(place, table.column_names[place], pa.array(column.to_pylist()))
        elif pa.types.is_dictionary(column.type):  # pyarrow 22 converts no unsigned codes, which Polars has
            signed = pa.dictionary(pa.int32(), column.type.value_type, column.type.ordered)
            table = table.set_column(place, table.column_names[place], column.cast(signed))
    as_text = dict.fromkeys([pa.string(), pa.large_string()], TEXT)
    frame = table.to_pandas(split_blocks=True, use_threads=False, types_mapper=as_text.get)
    for name in exact.keys() & set(frame.columns):
        frame[name] = exact[name].array
    if frame.index.name in exact:
        frame.index = pd.Index(exact[frame.index.name], name=frame.index.name)
    return _with_usual_types(frame)


def _series(column: pa.Array | pa.ChunkedArray) -> pd.Series:
    return from_arrow(pa.table({"values": column}))["values"].rename(None)


def _would_be_rounded(column: pa.ChunkedArray) -> bool:
    if not (column.type in (pa.int64(), pa.uint64()) and 0 < column.null_count < len(column)):
        return False
    return max(abs(end) for end in pc.min_max(column).as_py().values()) >= EXACT_INTEGERS


def _with_usual_types(frame: pd.DataFrame) -> pd.DataFrame:
    """Without the Arrow types, such as lists and views of text, that pandas holds but cannot work on."""
    unusual = [place for place, dtype in enumerate(frame.dtypes) if _is_unusual(dtype)]
    if unusual:
        frame = frame.copy(deep=False)
    for place in unusual:
        frame.isetitem(place, _series(pa.array(frame.iloc[:, place].array)).array)
    return frame


def _is_unusual(dtype: Any) -> bool:
    if not isinstance(dtype, pd.ArrowDtype):
        return False
    kind = dtype.pyarrow_dtype
    is_text = kind in (pa.string(), pa.large_string())
    return not (is_text or pa.types.is_primitive(kind) or pa.types.is_decimal(kind)) or kind == pa.null()
