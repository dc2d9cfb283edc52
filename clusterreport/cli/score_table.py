"""The index table for a terminal: an index a line, and as many clusterings side by side as fit."""

import math
import shutil
import textwrap
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby, zip_longest

import pandas as pd
from rich.cells import cell_len, chop_cells

from clusterreport.catalog.indexes import INDEXES, index_of
from clusterreport.exhibits.table_layout import split_columns
from clusterreport.terminal import printable

_GAP = 2
_LONGEST_NAME = 24
_LOWER = " (-)"


def score_lines(scores: pd.DataFrame) -> Iterator[str]:
    """`scores` has a row for each clustering, and the reasons for undefined values in its attrs."""
    width = shutil.get_terminal_size().columns
    keys = [key for key in scores.columns if key != "k"]
    labels = {key: f"  {printable(key)}{'' if index_of(key).higher_is_better else _LOWER}" for key in keys}
    label_width = max(map(cell_len, labels.values()))
    columns = {
        name: {"k": f"{row['k']:.0f}", **{key: _number(row[key]) for key in keys}}
        for name, row in scores.iterrows()
    }
    headers = {name: chop_cells(" ".join(printable(name).split()), _LONGEST_NAME) or [""] for name in columns}
    widths = {name: _GAP + max(map(cell_len, [*headers[name], *columns[name].values()])) for name in columns}

    def line(label: str, cells: dict[str, str]) -> str:
        padded = (" " * (widths[name] - cell_len(text)) + text for name, text in cells.items())
        return (label + " " * (label_width - cell_len(label)) + "".join(padded)).rstrip()

    for part in split_columns(list(widths.values()), 0, width - label_width):
        names = [scores.index[place] for place in part]
        for texts in zip_longest(*(headers[name] for name in names), fillvalue=""):
            yield line("", dict(zip(names, texts, strict=True)))
        yield line("k", {name: columns[name]["k"] for name in names})
        for aim, group in groupby(keys, lambda key: index_of(key).aim):
            yield aim
            yield from (line(labels[key], {name: columns[name][key] for name in names}) for key in group)
        yield ""
    for note in _notes(scores):
        yield from textwrap.wrap(note, width, subsequent_indent="  ")


def _notes(scores: pd.DataFrame) -> Iterator[str]:
    yield f"Higher is better, but for those marked{_LOWER}."
    if scores["k"].nunique() > 1:
        keys = [key for key in scores.columns if key in INDEXES and not INDEXES[key].across_k]
        yield f"Compare only at equal k: {', '.join(keys)}."
    reasons: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, reasons_by_key in scores.attrs["undefined"].items():
        for key, reason in reasons_by_key.items():
            reasons[reason][key].append(name)
    for reason, by_key in reasons.items():
        where = (
            key if len(names) == len(scores) else f"{key} of {', '.join(names)}"
            for key, names in by_key.items()
        )
        yield f"n/a in {'; '.join(where)}: {reason}"


def _number(value: float) -> str:
    if math.isnan(value):
        return "n/a"
    return f"{value:.3f}" if value == 0 or 0.0005 <= abs(value) < 1e5 else f"{value:.3g}"
