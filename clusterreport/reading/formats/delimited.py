"""CSV and its relatives, and their dialect."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import Any

from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.formats.fields import split_fields, split_in_parts, tidied
from clusterreport.reading.formats.text import check_limits, open_text
from clusterreport.reading.grid import Grid
from clusterreport.reading.tallies import OtherParts

# In order of preference when they fit equally well: a comma can be a decimal mark, a space part of a name.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "vertical bars", ",": "commas", " ": "spaces"}
_SPELLINGS = {"tab": "\t", "\\t": "\t", "space": " "}
_HEAD_LINES = 100


def read(path: Path, options: Options, rows: int | None) -> Grid:
    check_limits(path, options)
    with _opened(path, options) as (text, dialect):
        return _with_dialect(split_fields(path.name, text, dialect, rows, options), text, dialect)


def read_parts(path: Path, options: Options, others: OtherParts) -> Iterator[Grid]:
    with _opened(path, options) as (text, dialect):
        for grid in split_in_parts(path.name, text, dialect, others):
            yield _with_dialect(grid, text, dialect)


@contextmanager
def _opened(path: Path, options: Options) -> Iterator[tuple[TextIOWrapper, dict[str, Any]]]:
    try:
        with open_text(path, options) as text:
            dialect = _dialect([tidied(line) for line in islice(text, _HEAD_LINES)], options.delimiter)
            text.seek(0)
            yield text, dialect
    except csv.Error as error:
        raise InputError(f"{path.name} cannot be split into fields: {error}. Check its quotes.") from None


def _with_dialect(grid: Grid, text: TextIOWrapper, dialect: dict[str, Any]) -> Grid:
    grid.points_usual = dialect["delimiter"] == ","
    encoding = text.encoding.upper().replace("-SIG", "").replace("WINDOWS", "Windows")
    between = _DELIMITERS.get(dialect["delimiter"], repr(dialect["delimiter"]))
    effect = f"The file was read as {encoding} text, with {between} between its fields"
    grid.decisions.append(Decision(effect, flag="--encoding, --delimiter"))
    return grid


def _dialect(head: list[str], given: str | None) -> dict[str, Any]:
    """The delimiter that splits the most lines into the same number of fields."""
    lines = [line for line in head if line.strip() and not line.startswith("#")]
    single_quotes = any(re.match(r"'[^']*'[,;\t|] ?'", line) for line in lines) and '"' not in "".join(lines)
    quoting: dict[str, Any] = {"quotechar": "'" if single_quotes else '"', "skipinitialspace": True}

    def agreement(delimiter: str) -> float:
        if sum(delimiter in line for line in lines) <= len(lines) / 10:  # a quoted cell may span many lines
            return 0
        rows = csv.reader((line.strip(" \n") for line in lines), delimiter=delimiter, **quoting)
        widths = list(map(len, rows))
        width, count = Counter(widths).most_common(1)[0]
        # A lone column of names or of decimal commas has no such mark in its header.
        is_lone_column = delimiter in ", " and widths[0] == 1 and _is_one_column(lines, delimiter)
        if width == 1 or is_lone_column:
            return 0
        return 0.01 if delimiter == " " else count / len(widths)

    if given is None:
        scores = {delimiter: agreement(delimiter) for delimiter in _DELIMITERS}
        if any(scores.values()):
            given = max(scores, key=scores.__getitem__)
        else:
            has_decimal_commas = _is_one_column(lines, ",") and any("," in line for line in lines)
            given = ";" if has_decimal_commas else ","
    delimiter = _SPELLINGS.get(given, given)
    if len(delimiter) != 1 or delimiter in "\"'\r\n":
        raise InputError(f"--delimiter cannot be {given!r}. Give one character such as ';', or 'tab'.")
    return quoting | {"delimiter": delimiter}


def _is_one_column(lines: list[str], mark: str) -> bool:
    value = r"-?\d+(,\d+)?\s*" if mark == "," else r"\D+\d*\s*"
    return len(lines) > 1 and mark not in lines[0] and all(re.fullmatch(value, line) for line in lines[1:])
