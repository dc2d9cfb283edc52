"""Native tables, in the largest type that fits."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls
from pptx.util import Pt

from clusterreport.exhibits.formats import Number
from clusterreport.exhibits.tables import Cell, TableBlock
from clusterreport.exhibits.text import Span, join
from clusterreport.plotting.palette import FAINT, INK, heat
from clusterreport.writers.deck.template import Box
from clusterreport.writers.deck.text import Line, height_of, rgb

_SIDE, _ABOVE = 5, 3  # a cell's margins, in points
_GUTTER = 12  # more to the right, where columns of text stand side by side
_SIZES = (18, 16, 15, 14, 13, 12, 11, 10, 9, 8)
_LEAST_READABLE = 10  # smaller type is only for a table that is too wide
_MOST_AIR = 3.5  # what a row may gain to fill the slide, times the font's size
_NO_STYLE = "{2D5ABB26-0587-4C30-8999-92F81FD0307C}"


@dataclass(frozen=True)
class Grid:
    """A table with the size of its type, and in points those of its columns and rows, the header first."""

    table: TableBlock
    size: float
    widths: list[float]
    heights: list[float]
    align: str = "l"  # of a header without rows


def fitted(table: TableBlock, box: Box, headings: Grid | None, largest: float, *, is_split: bool) -> Grid:
    """The first rows that fit or, if it `is_split`, their even share.

    Beside charts, which have `headings`, all rows are equally high.
    """
    for size in (each for each in _SIZES if each <= largest):
        grid, is_narrow = _measured(table, size, box.width)
        if headings:
            head = max(
                grid.heights[0], _heights(headings.table, _lines(headings.table, size), headings.widths)[0]
            )
            grid = replace(grid, heights=[head] + [max(grid.heights[1:])] * len(table.rows))
        if is_narrow and (sum(grid.heights) <= box.height or size <= _LEAST_READABLE):
            break
    rows, room = len(table.rows), max(1, int((np.cumsum(grid.heights) <= box.height).sum()) - 1)
    if room < rows:
        kept = table.rows[: math.ceil(rows / math.ceil(rows / room)) if is_split else room]
        ends_in_a_heading = not is_split and len(kept) > 1 and [c.content for c in kept[-1][1:2]] == [""]
        if is_split:  # the rest will be set in the same type
            rest = replace(table, rows=table.rows[len(kept) :])
            largest = fitted(rest, box, headings, largest, is_split=True).size
        table = replace(table, rows=kept[:-1] if ends_in_a_heading else kept)
        return fitted(table, box, headings, largest, is_split=is_split)
    head, *body = grid.heights
    if head + max(body) * len(body) <= box.height and table.density != "cards":
        body = [max(body)] * len(body)
    air = np.clip((box.height - head - sum(body)) / len(body), 0, _MOST_AIR * size)
    return replace(grid, heights=[head, *(each + air for each in body)])


def natural_width(table: TableBlock, size: float) -> float:
    """If no line is broken."""
    return _widest(_lines(table, size), of_a_word=False).sum()


def _gutter(table: TableBlock) -> float:
    are_headings = len(table.header) > 1 and not table.rows
    is_described = any(str(row[0].note) for row in table.rows)
    return _GUTTER if table.density == "cards" or are_headings or is_described else 0


def add_table(slide: Any, grid: Grid, left: float, top: float, ink: str) -> Any:
    sides = map(Pt, (left, top, sum(grid.widths), sum(grid.heights)))
    shape = slide.shapes.add_table(1, len(grid.widths), *sides)
    for column, width in zip(shape.table.columns, grid.widths, strict=True):
        column.width = Pt(width)
    [element] = shape.element.xpath(".//a:tbl")
    element.remove(element[-1])
    element.xpath(".//a:tableStyleId")[0].text = _NO_STYLE
    for place, (row, height) in enumerate(
        zip(_lines(grid.table, grid.size, grid.align), grid.heights, strict=True)
    ):
        cells = grid.table.rows[place - 1] if place else grid.table.header
        xml = "".join(
            _cell(*each, ink, _gutter(grid.table), is_header=not place)
            for each in zip(cells, row, strict=True)
        )
        element.append(parse_xml(f'<a:tr {nsdecls("a")} h="{Pt(height)}">{xml}</a:tr>'))
    return shape


def _measured(table: TableBlock, size: float, width: float) -> tuple[Grid, bool]:
    """Columns are as wide as their headers ask, or as their words need. Also tells if that is possible."""
    rows = _lines(table, size)
    wanted = np.array([cell.width or 10 for cell in table.header], float)
    wanted *= width / wanted.sum()
    least = np.minimum(
        _widest(rows, of_a_word=True) + _gutter(table), np.maximum(wanted, width / 2)
    )  # an endless word breaks
    extra, is_narrow = np.maximum(wanted - least, 0) + 1e-9, least.sum() <= width + 1e-6
    widths = least + extra * (width - least.sum()) / extra.sum() if is_narrow else least * width / least.sum()
    if table.density != "cards":
        widths = _shared(widths, _widest(rows, of_a_word=False))
    return Grid(table, size, widths.tolist(), _heights(table, rows, widths.tolist())), is_narrow


def _shared(widths: np.ndarray, unbroken: np.ndarray) -> np.ndarray:
    """Columns give up to half of their spare room to those whose lines break."""
    spare, lacking = np.maximum(widths - unbroken, 0), np.maximum(unbroken + 1 - widths, 0)
    moved = min(spare.sum() / 2, lacking.sum())
    return widths + moved * (lacking / lacking.sum() - spare / spare.sum()) if moved else widths


def _widest(rows: list[list[list[Line]]], *, of_a_word: bool) -> np.ndarray:
    widths = [[max(line.width(of_a_word=of_a_word) for line in cell) for cell in row] for row in rows]
    return np.max(widths, axis=0) + 2 * _SIDE


def _heights(table: TableBlock, rows: list[list[list[Line]]], widths: list[float]) -> list[float]:
    inner = [each - 2 * _SIDE - _gutter(table) for each in widths]
    return [max(map(height_of, row, inner)) + 2 * _ABOVE for row in rows]


def _lines(table: TableBlock, size: float, align: str = "l") -> list[list[list[Line]]]:
    """The paragraphs of each cell. Cards have a column for each cluster, under its name."""
    small, is_cards = max(min(size, _LEAST_READABLE), round(0.85 * size)), table.density == "cards"
    aligns = ["ctr" if all(map(_is_figure, column)) else "l" for column in zip(*table.rows, strict=True)]
    found = []
    for place, row in enumerate([table.header, *table.rows]):
        cells = []
        for at, cell in enumerate(row):
            is_label = is_cards and not at
            is_small = is_label or not (place or is_cards)
            line = Line("", small if is_small else size, is_label or not place or cell.emphasis == "best")
            line = replace(line, align=aligns[at] if aligns else align, colour=INK if _fill(cell) else "")
            cells.append(_paragraphs(cell, line, small, small if is_cards else size))
        found.append(cells)
    return found


def _paragraphs(cell: Cell, line: Line, small: float, listed: float) -> list[Line]:
    if isinstance(cell.content, Span) and cell.content.style == "lines" and cell.content.parts:
        return [replace(line, text=each, size=listed, space_before=4) for each in cell.content.parts]
    # An empty cell would have type of the default size, which makes its row higher.
    text = join(cell.content, cell.arrow, between="\u00a0") if cell.sign else cell.content
    note = [Line(cell.note, small, is_muted=True, align=line.align)] if str(cell.note) else []
    return [replace(line, text=text if str(text) else "\u00a0"), *note]


def _is_figure(cell: Cell) -> bool:
    return isinstance(cell.content, Number) or not cell.content


def _fill(cell: Cell) -> str:
    return heat(cell.shade) if cell.shade and math.isfinite(cell.shade) else ""


def _cell(cell: Cell, lines: list[Line], ink: str, gutter: float, *, is_header: bool) -> str:
    colour = cell.bar.colour if is_header and cell.bar else ""
    weight, colour = (3, colour) if colour else (1 if is_header else 0.5, FAINT)
    rule = f'<a:lnB w="{Pt(weight)}"><a:solidFill>{rgb(colour)}</a:solidFill></a:lnB>'
    fill = f"<a:solidFill>{rgb(shade)}</a:solidFill>" if (shade := _fill(cell)) else "<a:noFill/>"
    margins = f'marL="{Pt(_SIDE)}" marR="{Pt(_SIDE + gutter)}" marT="{Pt(_ABOVE)}" marB="{Pt(_ABOVE)}"'
    text = "".join(line.xml(ink) for line in lines)
    look = f'<a:tcPr {margins} anchor="{"b" if is_header else "ctr"}">{rule}{fill}</a:tcPr>'
    return f"<a:tc><a:txBody><a:bodyPr/><a:lstStyle/>{text}</a:txBody>{look}</a:tc>"
