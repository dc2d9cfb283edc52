"""CSV and its relatives, plain or compressed: their size, encoding and dialect."""

import codecs
import csv
import gzip
import io
import re
import zlib
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import IO, Any

import chardet
import numpy as np

from clusterreport.catalog.limits import MAX_TEXT_BYTES
from clusterreport.decisions import Decision
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.fields import split_fields
from clusterreport.reading.grid import Grid, check_size

# In order of preference when they fit equally well: a comma can be a decimal mark, a space part of a name.
_DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "vertical bars", ",": "commas", " ": "spaces"}
_SPELLINGS = {"tab": "\t", "\\t": "\t", "space": " "}
_UNICODE = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be")
# A few accents in cp1252 can pass for Cyrillic or Greek, but only narrowly, so those must win by a margin.
# They pass for cp1250 as well as real cp1250 does, so that one is not listed.
_MARGINS_OVER_CP1252 = {"cp1251": 5, "cp1253": 5}
_ENCODINGS = (*_UNICODE, "cp1252", "cp1254", "cp932", "cp949", "gb18030", *_MARGINS_OVER_CP1252)
_COMMON_ENCODINGS = {
    "utf-8": "any script",
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp932": "Japanese",
    "gb18030": "Chinese",
}
_BLOCK = 2**22
_HEAD_LINES = 100


def read(path: Path, options: Options, rows: int | None) -> Grid:
    """All rows, or the first `rows`."""
    try:
        return _read(path, options, rows)
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise InputError(
            f"{path.name} is a damaged or cut-off gzip file. Copy or compress it again."
        ) from None
    except UnicodeError as error:
        tried = options.encoding or getattr(error, "encoding", "utf-8")
        raise InputError(
            f"{path.name} is not valid {tried} text throughout. {encoding_advice(tried)}"
        ) from None
    except csv.Error as error:
        raise InputError(f"{path.name} cannot be split into fields: {error}. Check its quotes.") from None


def known_encoding(given: str) -> str:
    """Python's own name for the encoding in --encoding."""
    try:
        "a".encode(given)
    except LookupError:
        raise InputError(f"There is no --encoding '{given}'. Try utf-8 or cp1252.") from None
    return codecs.lookup(given).name


def encoding_advice(tried: str) -> str:
    """The remedy for text that could not be read as `tried`."""
    others = [f"{name} ({use})" for name, use in _COMMON_ENCODINGS.items() if name != known_encoding(tried)]
    return f"Save it as UTF-8, or name its encoding with --encoding, such as {', '.join(others)}."


def _read(path: Path, options: Options, rows: int | None) -> Grid:
    _check_limits(path, options)
    encoding = _encoding(path, options, -1 if rows is None else 4 * _BLOCK)
    with _open_text(path, encoding) as text:
        dialect = _dialect(list(islice(text, _HEAD_LINES)), options.delimiter)
        text.seek(0)
        grid = split_fields(path.name, text, dialect, rows, options)
    grid.points_usual = dialect["delimiter"] == ","
    between = _DELIMITERS.get(dialect["delimiter"], repr(dialect["delimiter"]))
    read_as = (
        f"The file was read as {encoding.upper().replace('-SIG', '').replace('WINDOWS', 'Windows')} text"
    )
    said = f"{read_as}, with {between} between its fields"
    if not options.encoding and known_encoding(encoding) not in _UNICODE:
        said += ". If letters look wrong, name another, such as cp1250 (Central European)"
    grid.decisions.append(Decision(said, flag="--encoding, --delimiter"))
    return grid


def _open(path: Path) -> Any:
    with path.open("rb") as file:
        is_compressed = file.read(2) == b"\x1f\x8b"
    return gzip.open(path) if is_compressed else path.open("rb")


def _open_text(path: Path, encoding: str) -> IO[str]:
    return io.TextIOWrapper(_open(path), encoding)


def _check_limits(path: Path, options: Options) -> None:
    """Count without keeping anything, and stop as soon as a limit is passed."""
    size = ends = width = 0
    with _open(path) as file:
        while block := file.read(_BLOCK):
            line_end = b"\n" if b"\n" in block else b"\r"
            width = width or _rough_width(block.split(line_end, _HEAD_LINES))
            size += len(block)
            ends += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(line_end)))
            check_size(path.name, ends - 1, width, options)
            if max(size, path.stat().st_size) > MAX_TEXT_BYTES:
                raise InputError(
                    f"{path.name} holds more than {MAX_TEXT_BYTES / 1e9:g} GB of text, which is the limit. "
                    "Save fewer rows or columns, or save it as Parquet."
                )
    if not size:
        raise InputError(f"{path.name} is empty. Export the data again.")


def _rough_width(lines: list[bytes]) -> int:
    """The number of fields, before anything is decoded, from the middle line of the first few."""
    outside_quotes = b"".join(lines[(len(lines) - 1) // 2].split(b'"')[::2])
    return 1 + max(outside_quotes.count(delimiter) for delimiter in b"\t;|,")


def _encoding(path: Path, options: Options, size: int) -> str:
    if options.encoding:
        return known_encoding(options.encoding)
    with _open(path) as file:
        content = file.read(size)
    guesses = chardet.detect_all(
        content, ignore_threshold=True, max_bytes=len(content), include_encodings=_ENCODINGS
    )
    best_first = {name: guess["confidence"] for guess in guesses if (name := guess["encoding"])}
    western = best_first.get("Windows-1252", 0)
    for name, confidence in best_first.items():
        if confidence >= _MARGINS_OVER_CP1252.get(known_encoding(name), 0) * western:
            return name
    raise InputError(
        f"{path.name} holds binary data, not a table in a known format. Save it as CSV, Excel, Parquet, SAS, "
        "SPSS or Stata; if it is text after all, give --encoding."
    )


def _dialect(head: list[str], given: str | None) -> dict[str, Any]:
    """The delimiter that splits the most lines into the same number of fields."""
    lines = [line for line in head if line.strip() and not line.startswith("#")]
    single_quotes = any(re.match(r"'[^']*'[,;\t|] ?'", line) for line in lines) and '"' not in "".join(lines)
    quoting: dict[str, Any] = {"quotechar": "'" if single_quotes else '"', "skipinitialspace": True}

    def agreement(delimiter: str) -> float:
        if sum(delimiter in line for line in lines) <= len(lines) / 2:
            return 0
        widths = [
            len(row)
            for row in csv.reader((line.strip(" \n") for line in lines), delimiter=delimiter, **quoting)
        ]
        width, count = Counter(widths).most_common(1)[0]
        # A lone column of names or of decimal commas has no such mark in its header.
        if width == 1 or delimiter in ", " and widths[0] == 1 and _is_one_column(lines, delimiter):
            return 0
        return 0.01 if delimiter == " " else count / len(widths)

    if given is None:
        scores = {delimiter: agreement(delimiter) for delimiter in _DELIMITERS}
        given = max(scores, key=scores.__getitem__) if any(scores.values()) else ","
        if not any(scores.values()) and _is_one_column(lines, ",") and any("," in line for line in lines):
            given = ";"
    delimiter = _SPELLINGS.get(given, given)
    if len(delimiter) != 1 or delimiter in "\"'\r\n":
        raise InputError(f"--delimiter cannot be {given!r}. Give one character such as ';', or 'tab'.")
    return quoting | {"delimiter": delimiter}


def _is_one_column(lines: list[str], mark: str) -> bool:
    value = r"-?\d+(,\d+)?\s*" if mark == "," else r"\D+\d*\s*"
    return len(lines) > 1 and mark not in lines[0] and all(re.fullmatch(value, line) for line in lines[1:])
