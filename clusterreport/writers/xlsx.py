"""Tables as the sheets of a workbook: numbers as numbers with formats, and text as text."""

import math
from dataclasses import replace
from datetime import datetime
from functools import cache
from pathlib import Path
from textwrap import wrap
from typing import Any

from xlsxwriter import Workbook

from clusterreport.bidi import is_mixed, isolated
from clusterreport.exhibits.blocks import Paragraph
from clusterreport.exhibits.formats import Format, Number
from clusterreport.exhibits.tables import Cell, TableBlock, plain
from clusterreport.plotting.palette import GRID, INK, MUTED, heat
from clusterreport.sections.workbook import the_sheets
from clusterreport.study_view import StudyView
from clusterreport.values.units import CURRENCY_SYMBOLS

# Widths are in characters, and heights in points.
_NARROWEST, _WIDEST, _WIDEST_NOTE, _HEADER_WRAPS_AT, _LINE = 10, 48, 110, 18, 15
_MOST_COLUMNS_ON_A_PAGE = 14
_HEADER = {"bold": True, "font_color": "#ffffff", "bg_color": INK, "text_wrap": True, "valign": "bottom"}
_LEFT_TO_RIGHT = 1
_CREATED = datetime(2000, 1, 1)  # so that the same study gives the same bytes


def write_workbook(study: StudyView, path: Path) -> list[str]:
    """A sheet for each exhibit that has a table, with its header in row 1. A last sheet has the notes."""
    notes = []
    with Workbook(path, {"in_memory": True}) as book:
        book.set_properties({"title": study.title, "created": _CREATED})
        writer = _Writer(book)
        for name, exhibit in the_sheets(study).items():
            if table := next((block for block in exhibit.blocks if isinstance(block, TableBlock)), None):
                writer.add(name, table)
                notes += [[Cell(name), Cell(b.text)] for b in exhibit.blocks if isinstance(b, Paragraph)]
        writer.add("Notes", TableBlock([Cell("Sheet"), Cell("Note")], notes), _WIDEST_NOTE)
    return []


class _Writer:
    def __init__(self, book: Workbook):
        self._book = book
        self._style = cache(lambda **properties: book.add_format(properties))

    def add(self, name: str, table: TableBlock, widest: int = _WIDEST) -> None:
        sheet = self._book.add_worksheet(name)
        columns = list(zip(table.header, *table.rows, strict=True))
        widths = [_width(top, cells, widest) for top, *cells in columns]
        has_groups = any(row[0].emphasis == "ditto" for row in table.rows)
        for place, (top, *cells) in enumerate(columns):
            sheet.set_column(place, place, widths[place])
            align = "right" if any(isinstance(cell.content, Number) for cell in cells) else "left"
            style = _HEADER | {"align": align, "indent": int(align == "left")}
            self._text(sheet, 0, place, plain(top.content).strip(), style)
        sheet.set_row(0, _LINE * max(map(_lines, table.header, widths)) + 4)
        for line, row in enumerate(table.rows, 1):
            starts_group = has_groups and row[0].emphasis != "ditto"
            for place, cell in enumerate(row):
                self._cell(sheet, line, place, cell, {"top": 1, "top_color": MUTED} if starts_group else {})
            if (lines := max(map(_lines, row, widths))) > 1:
                sheet.set_row(line, _LINE * lines)
        sheet.freeze_panes(1, 2 if has_groups else 1)
        if has_groups:
            sheet.autofilter(0, 0, len(table.rows), 1)
        sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})  # a cluster may be called 1
        sheet.set_landscape()
        sheet.set_paper(9)  # A4
        sheet.set_footer("&L&A&R&P")
        sheet.repeat_rows(0)
        sheet.repeat_columns(0)
        sheet.fit_to_pages(math.ceil(len(columns) / _MOST_COLUMNS_ON_A_PAGE), 0)

    def _cell(self, sheet: Any, line: int, place: int, cell: Cell, border: dict[str, Any]) -> None:
        style = {"valign": "top", "bottom": 1, "bottom_color": GRID, **border}
        if cell.shade and math.isfinite(cell.shade):
            style["bg_color"] = heat(round(cell.shade, 1))
        if cell.sign:
            style["bold"] = True
        if cell.emphasis == "ditto":
            style["font_color"] = MUTED
        arrow = f" {cell.arrow}" if cell.sign else ""
        if not isinstance(number := cell.content, Number):
            style |= {"align": "left", "indent": 1, "text_wrap": cell.emphasis != "ditto"}
            self._text(sheet, line, place, plain(number).strip(), style)
        elif math.isnan(number.value):
            sheet.write_blank(line, place, None, self._style(**style))
        elif cell.format and math.isfinite(number.value):
            code = _number_format(number.value, number.format) + (f'"{arrow}"' if arrow else "")
            sheet.write_number(line, place, number.value, self._style(**style, num_format=code))
        else:
            self._text(sheet, line, place, f"{number}{arrow}", style | {"align": "right"})

    def _text(self, sheet: Any, line: int, place: int, text: str, properties: dict[str, Any]) -> None:
        if is_mixed(text):  # a name on its own stays as it is, so that formulas can look it up
            text, properties = isolated(text), properties | {"reading_order": _LEFT_TO_RIGHT}
        write_text(sheet, line, place, text, self._style(**properties))


def write_text(sheet: Any, line: int, place: int, text: str, style: Any) -> None:
    """Never as a formula, a link or markup."""
    if not text:
        sheet.write_blank(line, place, None, style)
    elif text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would store this as markup
        sheet.write_rich_string(line, place, text[:1], text[1:2], text[2:], style)
    else:
        sheet.write_string(line, place, text, style)


def _number_format(value: float, written: Format) -> str:
    if written.kind == "percent":
        return "0.0%"
    text = replace(written, unit="").write(value)
    if "e" in text:
        return "0.00E+00"
    whole, point, decimals = text.partition(".")
    code = ("#,##0" if "," in whole else "0") + point + "0" * len(decimals)
    if written.unit in CURRENCY_SYMBOLS:
        return f'"{written.unit}"{code}'
    return f'{code}"%"' if written.unit == "%" else code


def _width(top: Cell, cells: list[Cell], widest: int) -> int:
    header = plain(top.content).strip()
    unbroken = [header[:_HEADER_WRAPS_AT], *header.split(), *(plain(cell.content) for cell in cells)]
    return min(max(_NARROWEST, max(map(len, unbroken)) + 3), widest)


def _lines(cell: Cell, width: int) -> int:
    """Excel does not make a row of a new file taller for text that wraps."""
    return 1 if cell.emphasis == "ditto" else max(1, len(wrap(plain(cell.content), width - 1)))
