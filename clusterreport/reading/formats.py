"""Which reader a file needs."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from clusterreport.errors import InputError
from clusterreport.files import PARQUET_START
from clusterreport.options import Options
from clusterreport.reading import delimited, parquet, statistical, workbooks
from clusterreport.reading.grid import Grid
from clusterreport.reading.stored import Stored

Reader = Callable[[Path, Options, int | None], Grid | Stored]


def reader_for(path: Path) -> Reader:
    """The reader that the first bytes call for, whatever the file is named."""
    if path.is_dir():
        return parquet.read
    with path.open("rb") as file:
        start = file.read(512)
    if start.startswith(PARQUET_START + b"\x15"):
        return parquet.read
    if start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return workbooks.read
    if re.match(
        rb"\s*(<\?xml|<!doctype|<html|<table|[\[{]\s*[\[{]|\{\s*\"[^\"]*\"\s*:)", start, re.IGNORECASE
    ):
        raise InputError(f"{path.name} holds HTML, XML or JSON, not a table. Save the data as CSV or Excel.")
    kinds = {
        "sas7bdat": start[12:16] == b"\xc2\xea\x81\x60",
        "xport": start.startswith(b"HEADER RECORD*******"),
        "sav": start.startswith((b"$FL2", b"$FL3")),
        "por": b"SPSSPORT" in start.replace(b"\r", b"").replace(b"\n", b""),
        "dta": start.startswith(b"<stata_dta>") or bool(start) and path.suffix.lower() == ".dta",
    }
    kind = next((kind for kind, matches in kinds.items() if matches), None)
    return partial(statistical.read, kind) if kind else delimited.read
