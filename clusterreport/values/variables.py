"""A column's cells as numbers or as categories, whatever type they came in."""

import math
import re
from collections.abc import Iterable
from itertools import repeat

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from clusterreport.values.labeling import NOISE, Labeling, encode_classes
from clusterreport.values.names import fold, suggests
from clusterreport.values.numbers import ACCOUNTING_DASH, BLANKS, blanked, flags

# A number or a row of numbers for each case, with NaN for missing; or categories, with the code -1.
Variable = np.ndarray | Labeling

# The type that pandas 3 calls "str". Earlier versions mean another by that name, which writes gaps as "nan".
TEXT = (
    pd.StringDtype("pyarrow_numpy")
    if pd.__version__.startswith("2.2.")
    else pd.StringDtype("pyarrow", np.nan)
)

LARGEST = 1e300  # programs write about 1e308 for infinity or "no data", and sums of those overflow
_FULL_STOP = re.compile(r"(?<=\w)\.$")
_ALLELES = re.compile(r"(([a-z])[/|]?\2+ ?)+")  # aa, a/a, aabb
_SHORT_WORDS = {"y", "n", "no", "ok", "m", "f"}


def is_number(column: pd.Series) -> bool:
    return column.dtype.kind in "iuf"


def is_row_number(column: pd.Series) -> bool:
    """Whether it is the unnamed column in which R or pandas numbered the rows as it saved them."""
    return "row" in suggests(str(column.name)) and is_number(column)


def as_numbers(column: pd.Series) -> np.ndarray:
    """A numeric column as float64, with infinities as missing. It may share the column's memory."""
    values = column.to_numpy(dtype=np.float64, na_value=np.nan)
    infinite = np.abs(values) > LARGEST
    return np.where(infinite, np.nan, values) if infinite.any() else values


def as_text(column: pd.Series) -> pa.Array:
    """Any column as trimmed text, with null for an empty cell."""
    if column.dtype == object:
        cells = list(map(_printable, column))
        column = pd.Series(cells, dtype=object)  # as floats, long IDs beside gaps would be rounded
    text = pa.array(column.astype(TEXT), pa.large_string())
    return trimmed(text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text)


def _printable(cell: object) -> object:
    """NumPy would print a vector rounded, and without the middle of a long one."""
    if isinstance(cell, np.ndarray) and (cell.dtype.kind == "f" or cell.size > 1000):
        return str(cell.tolist())
    return cell.decode(errors="replace") if isinstance(cell, bytes) else cell


def trimmed(text: pa.Array) -> pa.Array:
    """With null for an empty cell. The dash that the Accounting format writes for 0 keeps its spaces."""
    is_padded = pc.ends_with(text, ACCOUNTING_DASH)
    text = pc.utf8_trim_whitespace(text)
    if is_padded.true_count:
        text = pc.if_else(pc.and_(is_padded, pc.equal(text, "-")), ACCOUNTING_DASH, text)
    empty = pc.equal(text, "")
    return blanked(text, flags(empty)) if empty.true_count else text


def as_categories(column: pd.Series, *, as_typed: bool = False) -> tuple[Labeling, list[str]]:
    """Categories, and the spellings that joined a commoner one which differs only in case or spacing."""
    found = encode_classes(as_numbers(column) if column.dtype.kind == "f" else column)
    if as_typed or is_number(column):
        return found, []
    folded = [fold(name) for name in found.names]
    blanks = BLANKS.intersection(folded)
    if blanks:
        blanks -= _meant_literally(str(column.name), found.names)
    keys = [_FULL_STOP.sub("", text) for text in folded]
    if len(set(keys)) < len(keys) and _case_has_meaning(found, keys):
        keys = list(found.names)
    commonest: dict[str, str] = {}
    for code in np.argsort(-level_counts(found), kind="stable").tolist():
        commonest.setdefault(keys[code], found.names[code])
    names = ["" if text in blanks else commonest[key] for text, key in zip(folded, keys, strict=True)]
    merged = [old for old, new in zip(found.names, names, strict=True) if new and new != old]
    return renamed(found, names), merged


def _case_has_meaning(categories: Labeling, keys: list[str]) -> bool:
    """As in AA, Aa and aa, or mW and MW. If a word is spelt in two ways, letter case is just careless."""
    rows: dict[str, list[int]] = {}
    for key, count in zip(keys, level_counts(categories).tolist(), strict=True):
        rows.setdefault(key, []).append(count)
    varied = {key: counts for key, counts in rows.items() if len(counts) > 1 and key not in BLANKS}
    if any(key in _SHORT_WORDS or (len(key) > 2 and not _ALLELES.fullmatch(key)) for key in varied):
        return False
    are_slips = all(max(counts) > 0.9 * sum(counts) for counts in varied.values())
    return not are_slips or all(_ALLELES.fullmatch(key) for key in rows.keys() - BLANKS)


def spelling(level: str) -> str:
    """What is left of a category without its letter case, spacing and closing full stop."""
    return _FULL_STOP.sub("", fold(level))


def loose_spelling(level: str) -> str:
    """What a level still shares with itself in a file that was typed or read another way: 07 and 7.0."""
    try:
        return repr(float(level))
    except ValueError:
        return {"true": "1.0", "false": "0.0"}.get(spelling(level), spelling(level))


def _meant_literally(name: str, levels: tuple[str, ...]) -> set[str]:
    """NA is Namibia or North America among such codes, and a minus is a value beside a plus."""
    literal = {"-", "--"} if "+" in levels else set()
    others = [level for level in levels if level != "NA" and fold(level) not in ("no", "ok")]
    codes = sum(bool(re.fullmatch("[A-Z]{2}|EMEA|APAC|LATAM", level)) for level in others)
    if codes and (2 * codes >= len(others) or "place" in suggests(name)):
        literal.add("na")
    return literal


def renamed(categories: Labeling, names: list[str]) -> Labeling:
    """Give each level a new name. Levels of one name merge, and "" is missing."""
    if tuple(names) == categories.names:
        return categories
    levels = encode_classes(names)
    return Labeling(np.append(levels.codes, NOISE)[categories.codes], levels.names)


def with_labels(categories: Labeling, value_labels: dict[str, str]) -> Labeling:
    """Under the names that the file gives to its codes."""
    return renamed(categories, [value_labels.get(name, name) for name in categories.names])


def level_counts(categories: Labeling) -> np.ndarray:
    return np.bincount(categories.codes + 1, minlength=len(categories.names) + 1)[1:]


def codes_among(levels: list[str], categories: Labeling) -> np.ndarray:
    """Each row's place in `levels`, however it is spelt: one past the end for any other, -1 if missing."""
    known = {level: code for code, level in enumerate(levels)}
    if not known.keys() >= set(categories.names):
        known = {loose_spelling(level): code for level, code in reversed(known.items())} | known
    codes = [
        known[name] if name in known else known.get(loose_spelling(name), len(levels))
        for name in categories.names
    ]
    return np.array([*codes, -1])[categories.codes]


def is_missing(variable: Variable) -> np.ndarray:
    if isinstance(variable, Labeling):
        return variable.codes < 0
    gaps = np.isnan(variable)
    return gaps if gaps.ndim == 1 else 2 * gaps.sum(axis=1) > gaps.shape[1]


def select(variable: Variable, rows: np.ndarray) -> Variable:
    """A copy of these rows, in any order."""
    return variable.take(rows) if isinstance(variable, Labeling) else variable[rows]


def take(variable: Variable, rows: np.ndarray) -> Variable:
    """These rows, given in rising order, without a copy if they are all."""
    size = len(variable.codes if isinstance(variable, Labeling) else variable)
    return variable if len(rows) == size else select(variable, rows)


def values_per_row(variables: Iterable[Variable], counts: Iterable[int] | None = None) -> np.ndarray:
    """Each variable that a row has counts as so many values."""
    pairs = zip(variables, counts or repeat(1), strict=False)
    return np.asarray(sum(~is_missing(variable) * np.int16(count) for variable, count in pairs))


def fewest_values(share: float, columns: int) -> int:
    return math.ceil(round(share * columns, 6))


def usable_rows(variables: list[Variable], counts: list[int], share: float) -> np.ndarray:
    """The rows that have at least this share of the values."""
    return np.flatnonzero(values_per_row(variables, counts) >= fewest_values(share, sum(counts)))


def to_pandas(variable: Variable) -> np.ndarray | pd.Categorical:
    if isinstance(variable, Labeling):
        categories = pd.Categorical.from_codes(variable.codes, list(variable.names))
        return categories if level_counts(variable).all() else categories.remove_unused_categories()
    return variable
