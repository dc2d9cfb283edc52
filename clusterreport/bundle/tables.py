"""CSV whose text cells stay text in a spreadsheet, and read back as they were."""

import codecs
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

import numpy as np
import pandas as pd

from clusterreport.errors import InputError

# Text that already has apostrophes before a formula gets one more, so that reading can always remove one.
_FORMULA = re.compile(r"'*(?![+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\Z)[=+\-@\t\r]")
_AS_TEXT = {"dtype": str, "keep_default_na": False, "skip_blank_lines": False}
_ROWS_PER_PART = 200_000


@contextmanager
def csv_file(path: Path) -> Iterator[TextIO]:
    """A new file in UTF-8. Excel takes it for that only after a byte order mark, which ASCII does without."""
    with path.open("w", encoding="utf-8", newline="") as file:
        yield file
    with path.open("rb") as written:
        if all(block.isascii() for block in iter(partial(written.read, 2**20), b"")):
            return
    unmarked = path.rename(path.with_suffix(".unmarked"))
    with unmarked.open("rb") as source, path.open("wb") as target:
        target.write(codecs.BOM_UTF8)
        shutil.copyfileobj(source, target)
    unmarked.unlink()


def write_csv(table: pd.DataFrame, target: TextIO, *, header: bool = True) -> None:
    """With an apostrophe before text that a spreadsheet would take for a formula."""
    safe = table.copy(deep=False)
    texts = list(table.columns)
    # Nullable integers, such as labels, are quicker to write as text too.
    for name in [*table.select_dtypes(exclude=["number", "bool", "datetime"]), *table.select_dtypes("Int64")]:
        codes, values = pd.factorize(table[name])
        guarded = [_guard(str(value)) for value in values.tolist()]
        safe[name] = np.array([*guarded, ""], dtype=object)[codes]
        texts += guarded
    # The csv module quotes a carriage return only if lines end in one.
    line_end = "\r\n" if "\r" in "".join(texts) else "\n"
    safe.rename(columns=_guard).to_csv(target, index=False, header=header, lineterminator=line_end)


def read_csv(path: Path) -> pd.DataFrame:
    """Every cell as the text that `write_csv` was given; a missing value is empty text."""
    try:
        table = pd.read_csv(path, **_AS_TEXT)
    except (OSError, ValueError) as error:
        raise InputError(f"'{path}' is missing or damaged ({error}). Get the bundle again.") from None
    return _unguarded(table)


def read_csv_in_parts(path: Path) -> Iterator[pd.DataFrame]:
    """As `read_csv`, for a file that is known to be whole."""
    with pd.read_csv(path, chunksize=_ROWS_PER_PART, **_AS_TEXT) as parts:
        yield from map(_unguarded, parts)


def _unguarded(table: pd.DataFrame) -> pd.DataFrame:
    for name in table:
        guarded = table[name].str.startswith("'")
        table.loc[guarded, name] = table.loc[guarded, name].map(_unguard)
    return table.rename(columns=_unguard)


def row_keys(ids: pd.Series | None, n_rows: int) -> pd.Series:
    """What identifies rows in an output: the ID column, or `row` counting from 1."""
    return pd.Series(np.arange(1, n_rows + 1), name="row") if ids is None else ids


def side_by_side(key: pd.Series, columns: list[pd.Series]) -> pd.DataFrame:
    """One table with `key` first. Where names clash, the earlier of `columns` keeps its own."""
    named: dict[str, pd.Series] = {}
    for column in [*columns, key]:
        name = str(column.name)
        while name in named:
            name += "_"
        named[name] = column.reset_index(drop=True)
    return pd.DataFrame({name: named.pop(name), **named})


def _guard(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def _unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text
