"""What the text formats share: gzip, the encoding, and the limits on size."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from clusterreport.catalog.limits import MAX_TEXT_BYTES
from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.grid import check_size

ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]
ENCODINGS += ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp932", "cp949", "gb18030"]
_BLOCK = 2**22


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    with path.open("rb") as file:
        try:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (EOFError, gzip.BadGzipFile, zlib.error):
            raise InputError(f"{path.name} is a damaged or cut-off gzip file. Compress it again.") from None


@contextmanager
def open_text(path: Path, options: Options) -> Iterator[io.TextIOWrapper]:
    with open_bytes(path) as file:
        content = file.read(_BLOCK) if options.encoding else _telling_bytes(file)
    encoding = known_encoding(options.encoding) if options.encoding else _detected_encoding(content)
    newline = "\n" if re.match(rb"[^\r\n]*\n", content) else None  # then a lone CR is part of a cell
    del content
    with open_bytes(path) as file, io.TextIOWrapper(file, encoding, newline=newline) as text:
        try:
            yield text
        except UnicodeError:
            raise undecodable(path, encoding) from None


def _telling_bytes(file: Any) -> bytes:
    """The first lines and, of the others, enough of those that are not plain ASCII."""
    content = file.read(_BLOCK) + file.readline(_BLOCK)
    if b"\0" in content:  # UTF-16, whose lines do not end with that byte
        return content[:_BLOCK]
    while len(content) < 3 * _BLOCK and (block := file.read(_BLOCK) + file.readline(_BLOCK)):
        if not block.isascii():
            content += b"".join(line for line in block.splitlines(keepends=True) if not line.isascii())
    return content


def _detected_encoding(content: bytes) -> str:
    if content.isascii() and b"\0" not in content:  # chardet is slow to start
        return "ascii"
    import chardet

    return chardet.detect(content, max_bytes=len(content), include_encodings=ENCODINGS)["encoding"] or "utf-8"


def known_encoding(given: str) -> str:
    """Python's own name for the encoding in --encoding."""
    try:
        "a".encode(given)
    except LookupError:
        raise InputError(f"There is no --encoding '{given}'. Try utf-8 or cp1252.") from None
    return codecs.lookup(given).name


def undecodable(path: Path, tried: str) -> InputError:
    return InputError(
        f"{path.name} is not valid {tried} text, or holds binary data. Save it as UTF-8, or give --encoding, "
        "such as cp1252 (Western European), cp1250 (Central European) or cp1251 (Cyrillic)."
    )


def check_bytes(path: Path, size: int) -> None:
    if size > MAX_TEXT_BYTES:
        raise InputError(
            f"{path.name} holds more than {MAX_TEXT_BYTES / 1e9:g} GB of text, which is the limit. "
            "Save fewer rows or columns, or save it as Parquet."
        )


def blocks(path: Path) -> Iterator[bytes]:
    """The file's bytes, as long as they are within the limit."""
    check_bytes(path, path.stat().st_size)
    with open_bytes(path) as file:
        while block := file.read(_BLOCK):
            check_bytes(path, file.tell())
            yield block


def rough_shapes(path: Path) -> Iterator[tuple[int, int]]:
    """For a file with a line for each row: the rows so far and the columns, after each block."""
    lines = width = 0
    for block in blocks(path):
        line_end = b"\n" if b"\n" in block else b"\r"
        width = width or _rough_width(block.split(line_end, 100))
        lines += block.count(line_end)
        yield lines - 1, width


def check_limits(path: Path, options: Options) -> None:
    """Count without keeping anything, and stop at a limit."""
    width = 0
    for rows, width in rough_shapes(path):
        check_size(path.name, rows, width, options)
    if not width:
        raise InputError(f"{path.name} is empty. Export the data again.")


def _rough_width(lines: list[bytes]) -> int:
    """The number of fields, before anything is decoded, from the middle line of the first few."""
    outside_quotes = b"".join(lines[(len(lines) - 1) // 2].split(b'"')[::2])
    return 1 + max(outside_quotes.count(delimiter) for delimiter in b"\t;|,")
