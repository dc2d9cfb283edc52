"""Usable names for columns, and numbers for text that holds numbers."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.decisions import Decision
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.reading.durations import days_in_text
from clusterreport.values.names import ROW_NAMES, distinct_names, find, matching, suggests
from clusterreport.values.numbers import (
    EXACT_INTEGERS,
    decimal_mark,
    is_padded,
    mostly_numbers,
    parse_numbers,
    without_errors,
)
from clusterreport.values.units import DAYS
from clusterreport.values.variables import as_text


@dataclass
class Typed:
    """Columns as numbers or text, the decimal mark of them all, and the units that numbers had."""

    columns: dict[str, Any]
    decimal: str
    units: dict[str, str]


def usable_names(header: Iterable[object], decisions: list[Decision]) -> list[str]:
    names, repeated = distinct_names(header)
    if repeated:
        decisions.append(Decision("Columns that share a name are numbered from (2)", columns=repeated))
    return names


def with_plain_axes(frame: pd.DataFrame, decisions: list[Decision]) -> pd.DataFrame:
    """Distinct text names and a plain index. An index that names the rows becomes the first column."""
    header = [" ".join(map(str, name)) if isinstance(name, tuple) else name for name in frame.columns]
    index = frame.index
    frame = frame.reset_index(drop=True)
    if (index.name or ROW_NAMES) not in header and (index.name is not None or index.dtype.kind not in "iu"):
        frame = pd.concat([pd.Series(index.to_flat_index()), frame], axis="columns")
        header.insert(0, index.name or ROW_NAMES)
    return frame.set_axis(usable_names(header, decisions), axis="columns")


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
    decisions: list[Decision],
    *,
    points_usual: bool,
    stored_numbers: Collection[str] = (),
) -> Typed:
    """Each column as numbers if all of it reads so, else as text."""
    as_typed = [*options.ignore, *options.categorical, *filter(None, [options.id])]
    left = set(matching(as_typed, list(columns), strict=False))
    left -= {find(options.target or "", list(columns))} - set(options.categorical)
    forced = set(matching(options.numeric, list(columns), strict=False))
    found = {name: days_in_text(name, text) for name, text in columns.items() if name not in left}
    durations = {name: days for name, days in found.items() if days is not None}
    numeric = {
        name: columns[name]
        for name in found
        if name not in durations and (name in forced or mostly_numbers(columns[name]))
    }
    written = {name: text for name, text in numeric.items() if name not in stored_numbers}
    mark = options.decimal or decimal_mark(written, place, points_usual=points_usual)
    if mark == ",":
        decisions.append(Decision("Numbers were read with a decimal comma", flag="--decimal"))

    result: dict[str, Any] = {}
    units: dict[str, str] = {}
    for name, text in columns.items():
        if name in durations:
            result[name], units[name] = durations[name], DAYS
            continue
        if name in numeric:
            parsed = parse_numbers(text, mark if name in written else ".")
            if name in forced:
                result[name], units[name] = parsed.values, parsed.unit
                if strays := int(parsed.stray.sum()):
                    fault = f"{counted(strays, 'cell')} with something other than a number"
                    decisions.append(Decision("Read as missing", fault, "--numeric", [name], "value"))
                continue
            if not parsed.stray.any() and (values := _narrowed(name, parsed.values, text)) is not None:
                result[name], units[name] = values, parsed.unit
                continue
        result[name] = pd.array(text if name in left else without_errors(text), dtype="str")
    units = {name: unit for name, unit in units.items() if unit}
    for name, unit in units.items():
        decisions.append(
            Decision("Numbers were read without their sign or unit", unit, "--categorical", [name])
        )
    return Typed(result, mark, units)


def _narrowed(name: str, values: np.ndarray, text: pa.Array) -> Any:
    """Integers where all are whole. None for codes that would lose digits as numbers: 007, or a long ID."""
    is_given = values == values
    if (np.rint(values) != values)[is_given].any():
        return values
    if is_padded(text):
        return None
    if not (np.abs(values) >= EXACT_INTEGERS).any():
        return values.astype(np.int64) if is_given.all() else values
    if "id" in suggests(name) or len(text.unique()) > len(pd.unique(values)):
        return None
    digits = pc.if_else(is_given, text, None)
    try:
        return pd.arrays.IntegerArray(digits.cast(pa.int64()).fill_null(0).to_numpy().copy(), ~is_given)
    except pa.ArrowInvalid:  # longer still, or written as 1e20
        # Measurements this large differ in length, and identifiers do not.
        lengths = pc.min_max(pc.utf8_length(digits)).as_py()
        is_code = pc.all(pc.utf8_is_decimal(digits)).as_py() and lengths["max"] - lengths["min"] <= 1
        return None if is_code or "serial" in suggests(name) else values
