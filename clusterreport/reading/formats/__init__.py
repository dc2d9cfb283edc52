"""The file formats. A new one is a module here with a `read` function, and an entry in `FORMATS`."""

import codecs
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from clusterreport.errors import InputError
from clusterreport.files import PARQUET_START
from clusterreport.options import Options
from clusterreport.reading.formats import archive, arff, delimited, json_text, parquet, statistical, workbooks
from clusterreport.reading.formats.stored import Stored
from clusterreport.reading.formats.text import open_bytes
from clusterreport.reading.grid import Grid

# Given a number of rows, a reader may stop after them, as only the column names are wanted.
Reader = Callable[[Path, Options, int | None], Grid | Stored]


def _read_zip(path: Path, options: Options, rows: int | None) -> Grid | Stored:
    if archive.is_workbook(path):
        return workbooks.read(path, options, rows)
    with archive.unpacked(path) as table:
        return reader_for(table)(table, options, rows)


def _refuse_markup(path: Path, options: Options, rows: int | None) -> Grid:
    raise InputError(f"{path.name} holds HTML or XML, not a table. Save the data as CSV or Excel.")


# By a pattern for the first bytes. A file that fits none is delimited text.
FORMATS: dict[bytes, Reader] = {
    PARQUET_START + rb"\x15": parquet.read,
    rb"PK\x03\x04": _read_zip,
    rb"\xd0\xcf\x11\xe0": workbooks.read,
    rb"(?s).{12}\xc2\xea\x81\x60": partial(statistical.read, "sas7bdat"),
    rb"HEADER RECORD\*{7}": partial(statistical.read, "xport"),
    rb"\$FL[23]": partial(statistical.read, "sav"),
    rb"(?s).{,500}SPSSPORT": partial(statistical.read, "por"),
    rb"<stata_dta>|[\x66-\x73][\x00-\x02]\x01": partial(statistical.read, "dta"),
    rb"(?i)(\s|%[^\r\n]*+)*+@relation\s": arff.read,
    rb'(\s|(```|//).*+)*+([\[{]\s*[\[{]|\{\s*"[^"]*"\s*:)': json_text.read,
    rb"(?i)\s*<(\?xml|!doctype|html|table)": _refuse_markup,
}


def reader_for(path: Path) -> Reader:
    """The reader that the first bytes call for, whatever the file is named."""
    if path.is_dir():
        return parquet.read
    with open_bytes(path) as file:
        start = file.read(2**16).removeprefix(codecs.BOM_UTF8)
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        start = start[2:].replace(b"\0", b"")
    return next((read for pattern, read in FORMATS.items() if re.match(pattern, start)), delimited.read)
