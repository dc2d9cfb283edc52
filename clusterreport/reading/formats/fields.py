"""Delimited text, split into a grid one block at a time."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.grid import Grid, check_size, to_columns
from clusterreport.reading.preview import ROWS_SEEN
from clusterreport.reading.tallies import OtherParts

_BLOCK, _PART, _FIRST_BLOCK = 2**24, 2**23, 2**20  # characters
_SMALL_BLOCK = 2**17


class _Block(NamedTuple):
    table: pa.Table
    lines: np.ndarray
    fields: np.ndarray
    ends_abruptly: bool


def split_fields(
    source: str, text: IO[str], dialect: dict[str, Any], rows: int | None, options: Options
) -> Grid:
    """All rows, or at least the first `rows`."""
    blocks = _blocks(source, text, dialect, rows, partial(check_size, source, options=options), _BLOCK)
    return _grid(source, list(blocks), OtherParts())


def split_in_parts(source: str, text: IO[str], dialect: dict[str, Any], others: OtherParts) -> Iterator[Grid]:
    """The first part and the last have enough rows to show a header and a footer."""
    held: list[_Block] = []
    for block in _blocks(source, text, dialect, None, lambda *shape: None, _PART):
        if (
            min(np.count_nonzero(block.fields), sum(np.count_nonzero(each.fields) for each in held))
            > ROWS_SEEN
        ):
            others.is_last = False
            yield _grid(source, held, others)
        held.append(block)
    others.is_last = True
    yield _grid(source, held, others)


def _blocks(
    source: str,
    text: IO[str],
    dialect: dict[str, Any],
    rows: int | None,
    check: Callable[[int, int], None],
    size: int,
) -> Iterator[_Block]:
    """Arrow splits regular blocks, and Python any others. `check` gets the rows and columns so far."""
    line = 1
    # The first block is small, since titles make it irregular.
    while block := tidied(text.read(size if line > 1 else min(size, _FIRST_BLOCK)) + text.readline()):
        if rows is None and (table := _split_regular(block, dialect)) is not None:
            starts = np.arange(line, line + len(table))
            counts = np.full(len(table), table.num_columns)
            line += len(table)
        else:
            records = list(islice(_records(source, block, map(tidied, text), dialect, line), rows))
            starts, counts = np.array([(start, len(fields)) for start, fields, _ in records]).T
            check(starts[-1] - 1, counts.max())
            columns = to_columns([fields or [""] for _, fields, _ in records])
            table = pa.table(columns, names=_names(len(columns)))
            line = starts[-1] + records[-1][2].count("\n")
            del records
        check(line - 2, table.num_columns)
        yield _Block(table, starts, counts, not block.endswith("\n"))
        if rows is not None and line > rows:
            break


def _grid(source: str, blocks: list[_Block], others: OtherParts) -> Grid:
    """This empties `blocks`, so that their memory can be freed."""
    if not blocks:
        raise InputError(f"{source} is empty. Export the data again.")
    columns = pa.concat_tables([each.table for each in blocks], promote_options="default").columns
    lines, fields = (
        np.concatenate([each.lines for each in blocks]),
        np.concatenate([each.fields for each in blocks]),
    )
    ends_abruptly = others.is_last and blocks[-1].ends_abruptly
    blocks.clear()
    return Grid(source, _joined(columns), lines, fields, ends_abruptly=ends_abruptly, others=others)


def tidied(lines: str) -> str:
    """With one kind of line end, and without the Ctrl-Z that closes a file from DOS."""
    return lines.replace("\r\n", "\n").replace("\r", " ").replace("\x1a", "")


def _names(width: int) -> list[str]:
    return [str(place) for place in range(width)]


def _split_regular(block: str, dialect: dict[str, Any]) -> pa.Table | None:
    """The fast way, for a block with one row of the same width on every line. None for any other."""
    delimiter, quote = dialect["delimiter"], dialect["quotechar"]
    is_padded = delimiter == " " or f"{delimiter} {quote}" in block
    if len(block) < _SMALL_BLOCK or is_padded or "\0" in block or "\ufeff" in block:
        return None
    names = _names(len(next(csv.reader([block[: block.find("\n")]], **dialect))) or 1)
    content = np.frombuffer(block.encode(), np.uint8)
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(content),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=len(content) + 1, column_names=names),
            pyarrow.csv.ParseOptions(delimiter=delimiter, quote_char=quote, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != np.count_nonzero(content[:-1] == ord("\n")) + 1:
        return None
    ends_inside_quotes = table.column(len(names) - 1)[-1].as_py().endswith("\n")
    return None if ends_inside_quotes else table


def _records(
    source: str, block: str, rest: Iterable[str], dialect: dict[str, Any], line: int
) -> Iterator[tuple[int, list[str], str]]:
    """Each row's first line number, fields and raw text. The block's last row may go on in `rest`."""
    consumed: list[str] = []

    def remembered() -> Iterator[str]:
        for each in chain(io.StringIO(block), rest):
            consumed.append(each)
            each = each.lstrip("\ufeff").replace("\0", "")
            yield each.strip(" \n") + "\n" if dialect["delimiter"] == " " else each
        consumed.append("")

    left = len(block)
    for fields in csv.reader(remembered(), **dialect):
        raw = "".join(consumed)
        if len(consumed) > 1:  # an unclosed quote would swallow rows
            try:
                list(csv.reader(consumed, strict=True, **dialect))
            except csv.Error:
                raise InputError(
                    f"{source} has a quote in line {line:,} that is not closed properly. "
                    "Close or remove it; if the file was cut off, export it again."
                ) from None
        yield line, fields if raw.strip(" \n") else [], raw
        line, left = line + len(consumed), left - len(raw)
        if left <= 0:
            return
        consumed.clear()


def _joined(columns: list[Any]) -> list[pa.Array]:
    """Each column in one piece. One at a time, so that only one is ever held twice."""
    for place, column in enumerate(columns):
        columns[place] = column.combine_chunks()
        if column.nbytes > _BLOCK // 4:
            pa.default_memory_pool().release_unused()
    return columns
