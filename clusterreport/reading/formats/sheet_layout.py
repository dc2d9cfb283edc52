"""What calamine does not tell of an .xlsx or .ods sheet: its size in advance, hidden cells, percentages."""

import posixpath
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from pathlib import Path
from xml.etree import ElementTree

from clusterreport.errors import InputError
from clusterreport.options import Options
from clusterreport.reading.grid import check_size

CellRange = tuple[tuple[int, int], tuple[int, int]]  # the first and last cell, each as row and column from 0

_BLOCK = 2**22
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_HIDDEN = rb'hidden="(?:1|true)"'


@dataclass
class Layout:
    """Rows and columns count from 0. `merged` is filled only for .ods."""

    hidden_rows: list[range] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    merged: list[CellRange] = field(default_factory=list)
    percent_cells: Counter[int] = field(default_factory=Counter)  # by column


def members(path: Path) -> list[str]:
    """The files in a workbook. None in the old .xls format."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        return archive.namelist()


def check_sheet_size(path: Path, sheet: str) -> None:
    """A sheet is loaded as one full rectangle, so first look at the size that it declares."""
    corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', next(_xlsx_blocks(path, sheet), b""))
    if not corner:
        return
    source = f"The sheet '{sheet}' of {path.name}"
    try:
        check_size(source, int(corner[2]) - 1, _column_number(corner[1]), Options())
    except InputError:  # that size includes cells that only have a format
        width = 0
        for block in _xlsx_blocks(path, sheet):
            if cells := re.findall(rb'c [^>]*?\br="([A-Z]+)(\d+)"[^>]*><(?:\w+:)?(?:v|is|f)\b', block):
                width = max(width, *map(_column_number, {letters for letters, _ in cells}))
                check_size(source, int(cells[-1][1]) - 1, width, Options())


def layout_of(path: Path, sheet: str) -> Layout:
    if "content.xml" in members(path):
        return _ods_layout(path, sheet)
    layout, styles = Layout(), _percent_styles(path)
    for block in _xlsx_blocks(path, sheet):
        if styles:
            cells = re.findall(rb'c r="([A-Z]+)\d+"[^>]* s="(?:' + styles + rb')"[^>]*><(?:\w+:)?[vf]', block)
            layout.percent_cells.update(_column_number(letters) - 1 for letters in cells)
        if not re.search(_HIDDEN, block):
            continue
        for tag, attributes in re.findall(rb"<(?:\w+:)?(row|col)( [^>]*" + _HIDDEN + rb"[^>]*)>", block):
            given = {name: int(value) for name, value in re.findall(rb' (\w+)="(\d+)"', attributes)}
            if tag == b"col":
                layout.hidden_columns.append(range(given[b"min"] - 1, given[b"max"]))
            elif b"r" in given:
                layout.hidden_rows.append(range(given[b"r"] - 1, given[b"r"]))
    return layout


def _percent_styles(path: Path) -> bytes:
    """The numbers of the cell styles that show a percentage, as a pattern."""
    if "xl/styles.xml" not in members(path):
        return b""
    with zipfile.ZipFile(path) as archive:
        styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    formats = {"9", "10"}  # built in
    for custom in styles.iterfind("{*}numFmts/{*}numFmt"):
        if "%" in re.sub(r'"[^"]*"|[\\_].', "", custom.attrib["formatCode"]):  # and not as literal text
            formats.add(custom.attrib["numFmtId"])
    cell_styles = enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
    return b"|".join(b"%d" % number for number, style in cell_styles if style.get("numFmtId") in formats)


def _column_number(letters: bytes) -> int:
    return reduce(lambda total, letter: 26 * total + letter - ord("A") + 1, letters, 0)


def _xlsx_blocks(path: Path, sheet: str) -> Iterator[bytes]:
    """The sheet's XML, in blocks of whole rows. Nothing for another format."""
    if "xl/workbook.xml" not in members(path):
        return
    with zipfile.ZipFile(path) as archive:
        book, links = (
            ElementTree.fromstring(archive.read(name))
            for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
        )
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        key = next(value for name, value in entry.items() if name.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
        with archive.open(posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")) as xml:
            rest = b""
            while block := xml.read(_BLOCK):
                whole, end, rest = (rest + block).rpartition(b"row>")
                yield whole + end
            yield rest


def _ods_layout(path: Path, sheet: str) -> Layout:
    layout, is_wanted, row, column = Layout(), False, 0, 0
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as xml:
        for event, element in ElementTree.iterparse(xml, ("start", "end")):
            tag = element.tag.removeprefix(_TABLE)
            if event == "start" and tag == "table":
                is_wanted = element.get(f"{_TABLE}name") == sheet
            if event == "start" or tag not in ("table-row", "table-column"):
                continue
            is_hidden = element.get(f"{_TABLE}visibility", "visible") != "visible"
            if is_wanted and tag == "table-column":
                columns = range(column, column := column + _count(element, "columns-repeated"))
                layout.hidden_columns += [columns] if is_hidden else []
            elif is_wanted:
                _add_ods_cells(layout, element, row)
                rows = range(row, row := row + _count(element, "rows-repeated"))
                layout.hidden_rows += [rows] if is_hidden else []
            element.clear()
    return layout


def _add_ods_cells(layout: Layout, cells: ElementTree.Element, row: int) -> None:
    column, repeats = 0, _count(cells, "rows-repeated")
    for cell in cells:
        if (height := _count(cell, "rows-spanned")) > 1:
            last = (row + height - 1, column + _count(cell, "columns-spanned") - 1)
            layout.merged.append(((row, column), last))
        end = column + _count(cell, "columns-repeated")
        if cell.get(_VALUE_TYPE) == "percentage":
            layout.percent_cells.update(dict.fromkeys(range(column, end), repeats))
        column = end


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
