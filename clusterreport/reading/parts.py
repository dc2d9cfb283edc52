"""Rows to assign, read a part at a time, from a file that may not fit into memory."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from clusterreport.decisions import Decision
from clusterreport.files import parts
from clusterreport.options import Options
from clusterreport.reading.formats import delimited, parquet, reader_for
from clusterreport.reading.formats.text import rough_shapes
from clusterreport.reading.header import take_header
from clusterreport.reading.rows import number_columns, says_total
from clusterreport.reading.table import Table, from_grid, read_table
from clusterreport.reading.tallies import OtherParts, Tally
from clusterreport.values.variables import as_numbers


def shape_in_parts(path: Path) -> tuple[int, int]:
    """About how many rows and columns the file has. Zeros if it can only be read whole."""
    reader = reader_for(path) if os.access(path, os.R_OK) and parts(path) else None
    if reader is parquet.read:
        return parquet.shape(path)
    return max(rough_shapes(path), default=(0, 0)) if reader is delimited.read else (0, 0)


def read_in_parts(path: Path, options: Options, size: int) -> Iterator[Table]:
    """As `read_table` reads new rows. A part of Parquet has `size` rows, and one of text some megabytes."""
    if reader_for(path) is not parquet.read:
        yield from _of_text(path, options, cache(lambda: _totals(path, options)))
        return
    for frame in parquet.read_batches(path, size):
        yield (table := read_table(frame, options, is_new=True))
        if table.decimal == ",":  # a later part may have too few numbers to show it
            options = options.model_copy(update={"decimal": ","})


def _totals(path: Path, options: Options) -> dict[str, float]:
    others = OtherParts()
    for _ in _of_text(path, options, None, others):
        pass
    return {name: tally.total for name, tally in others.before.items()}


def _of_text(
    path: Path,
    options: Options,
    totals: Callable[[], Mapping[str, float]] | None,
    others: OtherParts | None = None,
) -> Iterator[Table]:
    others, top = others or OtherParts(), None
    told: dict[str, Decision] = {}
    others.totals = totals
    for grid in delimited.read_parts(path, options, others):
        if top is None:
            take_header(grid, options)
            top, width = replace(grid, columns=[], decisions=[]), len(grid.columns)
        grid.header, grid.headers, grid.labels, grid.units = top.header, top.headers, top.labels, top.units
        grid.columns += [pa.nulls(len(grid.lines), pa.large_string())] * (width - len(grid.columns))
        total_lines = grid.lines[says_total(grid)]
        table = from_grid(grid, options, is_new=True)
        is_case, is_after = ~np.isin(grid.lines, total_lines), grid.lines > total_lines.max(initial=0)
        for name, column in number_columns(grid, table.frame):
            values = as_numbers(column)
            others.before[name] += Tally.of(values[is_case])
            carried = 0 if len(total_lines) else others.since_total[name]
            others.since_total[name] = carried + np.nansum(values[is_after])
            if not options.decimal and (
                table.decimal == "," or (values != np.rint(values))[values == values].any()
            ):
                options = options.model_copy(update={"decimal": table.decimal})
        # Lines of one kind may be skipped in every part.
        table.decisions = [
            each
            if each.columns or told.setdefault(each.effect, each) == each
            else replace(each, evidence="more further on")
            for each in table.decisions
        ]
        yield table
