"""Usable names for columns, and numbers for text that holds numbers."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from clusterreport.data.names import ROW_NAMES, counted, distinct_names, find, listed, matching, suggests
from clusterreport.data.numbers import decimal_mark, is_padded, mostly_numbers, parse_numbers
from clusterreport.data.reading.grid import Note
from clusterreport.data.variables import as_text
from clusterreport.options import Options

_EXACT_INTEGERS = 2**53


def usable_names(header: Iterable[object], notes: list[Note]) -> list[str]:
    names, repeated = distinct_names(header)
    if repeated:
        notes.append(
            Note(f"Several columns share the name {listed(repeated)}; later ones are numbered from (2).")
        )
    return names


def with_plain_axes(frame: pd.DataFrame, notes: list[Note]) -> pd.DataFrame:
    """Distinct text names and a plain index. An index that names the rows becomes the first column."""
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame.columns]
    index = frame.index
    frame = frame.reset_index(drop=True)
    if (index.name or ROW_NAMES) not in header and (index.name is not None or index.dtype.kind not in "iu"):
        frame = pd.concat([pd.Series(index.to_flat_index()), frame], axis="columns")
        header.insert(0, index.name or ROW_NAMES)
    return frame.set_axis(usable_names(header, notes), axis="columns")


def text_columns(frame: pd.DataFrame, options: Options) -> dict[str, pa.Array]:
    """The columns of text or of Python objects. A pandas Categorical stays one, unless --numeric names it."""
    forced = set(matching(options.numeric, frame.columns, strict=False))
    return {
        name: as_text(frame[name])
        for name, dtype in frame.dtypes.items()
        if dtype.kind in "OUS" and (name in forced or not isinstance(dtype, pd.CategoricalDtype))
    }


def typed(
    columns: Mapping[str, pa.Array],
    options: Options,
    place: Callable[[int], str],
    notes: list[Note],
    *,
    points_usual: bool,
    stored_numbers: Collection[str] = (),
) -> tuple[dict[str, Any], str]:
    """Each column as numbers if all of it reads so, else as text; and the decimal mark of the whole table."""
    as_typed = [*options.ignore, *options.categorical, *filter(None, [options.id])]
    left = set(matching(as_typed, list(columns), strict=False))
    left -= {find(options.target or "", list(columns))} - set(options.categorical)
    forced = set(matching(options.numeric, list(columns), strict=False))
    numeric = {
        name: text
        for name, text in columns.items()
        if name not in left and (name in forced or mostly_numbers(text))
    }
    written = {name: text for name, text in numeric.items() if name not in stored_numbers}
    mark = options.decimal or decimal_mark(written, place, points_usual=points_usual)
    if mark == ",":
        notes.append(Note("Numbers were read with a decimal comma.", "--decimal"))

    result: dict[str, Any] = {}
    with_units = []
    for name, text in columns.items():
        if name in numeric:
            parsed = parse_numbers(text, mark if name in written else ".")
            if name in forced:
                result[name] = parsed.values
                if strays := int(parsed.stray.sum()):
                    fault = f"'{name}' has {counted(strays, 'cell')} with something other than a number"
                    notes.append(Note(f"{fault}, read as missing.", "--numeric", is_warning=True))
                continue
            if not parsed.stray.any() and (values := _narrowed(name, parsed.values, text)) is not None:
                result[name] = values
                with_units += [f"{name} ({parsed.unit})"] if parsed.unit else []
                continue
        result[name] = pd.array(text, dtype="str")
    if with_units:
        notes.append(
            Note(f"Numbers were read without their sign or unit in {listed(with_units)}.", "--categorical")
        )
    return result, mark


def _narrowed(name: str, values: np.ndarray, text: pa.Array) -> np.ndarray | None:
    """Integers where all are whole. None for codes that would lose digits as numbers: 007, or a long ID."""
    if (np.rint(values) != values)[values == values].any():
        return values
    too_long = bool((np.abs(values) >= _EXACT_INTEGERS).any())
    if (
        is_padded(text)
        or too_long
        and (len(text.unique()) > len(pd.unique(values)) or "id" in suggests(name))
    ):
        return None
    return values if too_long or np.isnan(values).any() else values.astype(np.int64)
