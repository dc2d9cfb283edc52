"""JSON and JSON Lines."""

import json
import re
from pathlib import Path
from typing import Any

import pandas as pd

from clusterreport.decisions import Decision
from clusterreport.options import Options
from clusterreport.reading.formats.stored import Stored, undamaged
from clusterreport.reading.formats.text import blocks, open_text
from clusterreport.reading.frames import as_frame
from clusterreport.reading.grid import check_size


def read(path: Path, options: Options, rows: int | None) -> Stored:
    _check_limits(path, options)
    with undamaged(path, "a table in JSON"), open_text(path, options) as text:
        content = re.sub(r"(?m)^[ \t]*(```|//).*", "", text.read())  # code fences and comments
        is_lines = re.match(r"\s*[\[{].*[\]}]\s*\n\s*[\[{]", content)
        lines = filter(str.strip, content.split("\n")) if is_lines else [content]
        documents = [json.loads(line, parse_int=_exact_integer) for line in lines]
        document = documents if is_lines else documents[0]
        frame = as_frame(_table_in(document), options)
    keys = document if isinstance(document, dict) else {}
    details = [key for key in keys if not isinstance(keys[key], dict | list)]
    return Stored(frame, [Decision("Left out", "a single value", None, details, "column")] if details else [])


def _check_limits(path: Path, options: Options) -> None:
    """Before anything is parsed: each record repeats the first key, and a comma follows each cell."""
    records = cells = 0
    first_key = None
    for block in blocks(path):
        first_key = first_key or re.search(rb'\{\s*("[^"]*"\s*:)\s*[^\s\[{]', block)
        records += block.count(first_key[1]) if first_key else 0
        cells += block.count(b",")
        check_size(path.name, records, 1, options, cells)


def _table_in(document: Any) -> Any:
    match document:
        case {"columns": list(names), "data": [list(), *_] as rows}:  # as pandas writes it when split
            return pd.DataFrame(rows, document.get("index"), names)
        case [dict(), *_]:
            return pd.json_normalize(document)
        case dict():
            records = [each for each in document.values() if _is_records(each)]
            if len(records) == 1:  # such as {"count": 90, "results": [...]}
                return _table_in(records[0])
            document = {key: each for key, each in document.items() if isinstance(each, dict | list)}
            if not document:
                raise ValueError("it holds neither a list of records nor a list for each column")
            frame = pd.DataFrame(document)
            if frame.index.dtype.kind != "i" and frame.shape[1] > len(frame):  # an object for each row
                frame = pd.DataFrame.from_dict(document, orient="index")
            is_numbered = list(frame.index) == list(map(str, range(len(frame))))
            return frame.reset_index(drop=True) if is_numbered else frame
    return document


def _is_records(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 0 and isinstance(value[0], dict)


def _exact_integer(digits: str) -> int | str:
    """A long ID stays text, since pandas would round it beside a gap."""
    return int(digits) if len(digits) < 16 else digits
