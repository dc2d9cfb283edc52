"""Usable names for columns, and numbers for text that holds numbers."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.decisions import Decision
from clusterreport.options import Options
from clusterreport.phrases import counted
from clusterreport.reading.degrees import written_degrees
from clusterreport.reading.durations import written_durations
from clusterreport.reading.metadata import Typed
from clusterreport.reading.zeros import read_zeros
from clusterreport.values.choice_lists import are_code_lists
from clusterreport.values.names import ROW_NAMES, distinct_names, find, matching, suggests
from clusterreport.values.numbers import (
    EXACT_INTEGERS,
    blanked,
    decimal_mark,
    first_values,
    is_padded,
    like,
    mostly_numbers,
    parse_numbers,
    starts_with_plain_numbers,
    without_errors,
)
from clusterreport.values.variables import TEXT, as_text

# What a spreadsheet makes of 5.3 or 5.30 where the decimal mark is a comma: 05. Mär, 5.III, May-30 or a date.
_DAY_AND_MONTH = r"^(\d\d?[-./] ?\pL{1,5}\.?|\pL{3,5}\.?[-./ ]\d\d|\d{4}-\d\d-\d\d|\d\d\.\d\d\.\d{4})$"
_SOME_MONTH = r"(?i)jan|feb|m[aä]r|apr|ma[yij]|sep|o[ck]t|nov|янв|мар|май|μαρ|\.III|\d{4}"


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
    *,
    is_new: bool,
    points_usual: bool = True,
    stored_numbers: Collection[str] = (),
) -> Typed:
    """Each column as numbers if all of it reads so, else as text."""
    result, names = Typed(), list(columns)
    as_typed = [*options.ignore, *options.categorical, *filter(None, [options.id])]
    left = set(matching(as_typed, names, strict=False))
    left -= {find(options.target or "", names)} - set(options.categorical)
    forced = set(matching(options.numeric, names, strict=False))
    free = {name: text for name, text in columns.items() if name not in left}

    plain = {name for name, text in free.items() if starts_with_plain_numbers(text)}
    may_be_lists = [] if options.decimal == "," else free.keys() - plain - forced
    left |= {name for name in may_be_lists if are_code_lists(free[name])}
    free = {name: text for name, text in free.items() if name not in left}
    measures = {
        name: written_durations(name, text, is_forced=is_new or name in forced) or written_degrees(text)
        for name, text in free.items()
        if name not in plain
    }
    numeric = [
        name
        for name, text in free.items()
        if name in plain or (not measures[name] and (name in forced or mostly_numbers(text)))
    ]
    written = {name: free[name] for name in numeric if name not in stored_numbers}
    result.decimal = options.decimal or decimal_mark(written, place, points_usual=points_usual)
    if result.decimal == ",":
        result.decisions.append(Decision("Numbers were read with a decimal comma", flag="--decimal"))
    found = {name: parse_numbers(free[name], result.decimal if name in written else ".") for name in numeric}
    read_zeros(result, free, found, options, guess=not is_new)

    for name, text in columns.items():
        is_measure, parsed = name not in found, measures.pop(name, None) or found.pop(name, None)
        if name in left:
            result.columns[name] = pd.array(text, dtype=TEXT)
        elif parsed and name in forced:
            result.add_numbers(name, parsed.values, parsed.unit)
            if strays := int(parsed.stray.sum()):
                fault = f"{counted(strays, 'cell')} with something other than a number"
                result.decisions.append(Decision("Read as missing", fault, "--numeric", [name], "value"))
        elif parsed and is_measure and not parsed.stray.any():
            result.add_numbers(name, parsed.values, parsed.unit, changes="value")
        elif (
            parsed
            and not parsed.stray.any()
            and (values := _as_integers(name, parsed.values, text)) is not None
        ):
            result.add_numbers(name, values, parsed.unit)
        else:
            result.columns[name] = pd.array(without_errors(text), dtype=TEXT)
            if parsed and is_measure and parsed.stray.mean() < 0.5:
                row = int(parsed.stray.argmax())
                result.facts[name]["doubt"] = (
                    f"Column '{name}' holds durations or degrees, but {place(row)} has '{text[row]}'. "
                    "Correct the file, or name the column in --numeric to read such cells as missing."
                )
            elif date := _date_among_numbers(text):
                result.facts[name]["doubt"] = (
                    f"A spreadsheet has turned numbers in column '{name}' into dates such as '{date}': "
                    "import the original file again with that column as text, or name it in --ignore."
                )
    return result


def _date_among_numbers(text: pa.Array) -> str:
    """One of the dates in a column whose other cells are numbers, and neither years nor codes for no date."""
    first = first_values(text[:10_000])
    is_number = like(first, r"^\d{1,4}([.,]\d+)?$")
    if is_number.all() or not like(first.filter(is_number), r"^([1-9]|[1-8]\d)$|[.,]").any():
        return ""
    others = first.filter(~is_number)
    return str(others[0]) if like(others, _DAY_AND_MONTH).all() and like(others, _SOME_MONTH).any() else ""


def _as_integers(name: str, values: np.ndarray, text: pa.Array) -> Any:
    """Integers where all are whole. None for codes that would lose digits as numbers: 007, or a long ID."""
    is_given = ~np.isnan(values)
    if (np.rint(values) != values)[is_given].any():
        return values
    if is_padded(text):
        return None
    if not (np.abs(values) >= EXACT_INTEGERS).any():
        return values.astype(np.int64) if is_given.all() else values
    digits = blanked(text, ~is_given)
    if "id" in suggests(name) or len(digits.unique()) > len(pd.unique(values)):
        return None
    try:
        return pd.arrays.IntegerArray(digits.cast(pa.int64()).fill_null(0).to_numpy().copy(), ~is_given)
    except pa.ArrowInvalid:  # longer still, or written as 1e20
        # Measurements this large differ in length, and identifiers hardly do.
        lengths = pc.min_max(pc.utf8_length(digits)).as_py()
        is_even = lengths["max"] - lengths["min"] <= 1 or "serial" in suggests(name)
        return None if is_even and pc.all(pc.utf8_is_decimal(digits)).as_py() else values
