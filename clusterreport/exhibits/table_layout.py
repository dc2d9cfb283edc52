"""Tables that fit the page: a wide one is set smaller or split, and a long one is set in halves or parts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, zip_longest

from clusterreport.exhibits.formats import Number
from clusterreport.exhibits.tables import Cell, TableBlock

MOST_LINES_KEPT_TOGETHER = 48  # what a page holds
_LINES_OF_A_PART = 38  # which leaves room for headings and notes
# Widths are counted in characters of table text.
_PAGE_WIDTH = 112
# In a density's own type, and in small type. Profiles are nearly all digits and arrows, which are wide.
_PAGE_WIDTHS = {
    "compact": (130, 148),
    "grid": (130, 148),
    "profile": (110, 145),
    "brief": (96, 145),
    "dense": (176, 192),
}
_PADDING = 2
_WRAPS_AT = 22
_BAR_WIDTH = 9
_LETTERS_PER_LINE = 100
_GRID_LINE = 0.66  # of an ordinary line
_ROOMY, _NOTE_WIDTH = 7, 2  # columns, and characters
_NARROW, _LONG = 9, 30  # columns and rows


@dataclass(frozen=True)
class FittedTable:
    """A table no wider than the page. A column's kind is "heat", "number" or ""."""

    header: list[Cell]
    rows: list[list[Cell]]
    kinds: list[str]
    bands: list[tuple[str, int]]  # each group's name and number of columns
    density: str

    @property
    def lines(self) -> int:
        """A rough height."""
        if self.density.startswith(("grid", "dense")):
            return round(_GRID_LINE * (1 + len(self.rows)))
        has_notes_below = "roomy" not in self.density
        return bool(self.bands) + sum(
            row_lines((str(cell.content) for cell in row), has_notes_below and any(cell.note for cell in row))
            for row in [self.header, *self.rows]
        )


def fit(table: TableBlock) -> list[FittedTable]:
    """Every part repeats the first column."""
    header, rows = table.header, table.rows
    kinds = ["", *(_kind(column) for column in list(zip(*rows, strict=True))[1:])]
    if table.density == "dense" and len(header) <= _NARROW and len(rows) > _LONG:
        half = -(-len(rows) // 2)
        pairs = zip_longest(rows[:half], rows[half:], fillvalue=[Cell()] * len(header))
        header, kinds, rows = header * 2, kinds * 2, [[*left, *right] for left, right in pairs]
    widths = [
        column_width([_text(top)], map(_text, cells), wraps=c > 0 and kinds[c] != "number")
        + (_BAR_WIDTH if cells[0].bar else 0)
        for c, (top, *cells) in enumerate(zip(header, *rows, strict=True))
    ]
    page, widest = _PAGE_WIDTHS.get(table.density, (_PAGE_WIDTH, _PAGE_WIDTH))
    density = str(table.density)
    if page < sum(widths) <= widest:
        page, density = widest, f"{density} small"
    elif density == "profile" and len(header) <= _ROOMY and sum(widths) + _NOTE_WIDTH * len(header) <= page:
        density = "profile roomy"  # the notes stand beside the values
    side_by_side = [
        FittedTable(
            [header[c] for c in part],
            [[row[c] for c in part] for row in rows],
            [kinds[c] for c in part],
            [(name, len(list(run))) for name, run in groupby(table.groups[c] for c in part if table.groups)],
            density,
        )
        for part in split_columns(widths, 1, page)
    ]
    return [part for each in side_by_side for part in _short_parts(each)]


def _short_parts(table: FittedTable) -> list[FittedTable]:
    """Even parts that each fit on a page. Rows that share their first cell stay together."""
    count, rows = -(-table.lines // _LINES_OF_A_PART), table.rows
    if count < 2 or table.density.startswith("brief"):  # a brief is set smaller until it fits
        return [table]
    starts = [place for place, row in enumerate(rows) if place == 0 or row[0].emphasis != "ditto"]
    even = (len(rows) * part / count for part in range(count))
    cuts = sorted({min(starts, key=lambda start: abs(start - place)) for place in even})
    return [replace(table, rows=rows[start:end]) for start, end in pairwise([*cuts, len(rows)])]


def row_lines(texts: Iterable[str], has_note: bool = False) -> int:
    """Small print takes a line, and much text wraps."""
    return max(1 + has_note, 1 + sum(map(len, texts)) // _LETTERS_PER_LINE)


def _text(cell: Cell) -> str:
    return f"{cell.content}{cell.arrow} {cell.note}".strip()


def _kind(cells: Sequence[Cell]) -> str:
    if any(cell.shade is not None for cell in cells):
        return "heat"
    filled = [cell for cell in cells if cell.content]
    is_numeric = all(isinstance(cell.content, Number) and not cell.bar for cell in filled)
    return "number" if filled and is_numeric else ""


def column_width(headers: Iterable[str], texts: Iterable[str], *, wraps: bool = False) -> int:
    """The room that a column needs. Headers and long texts always wrap."""
    widest = max([*map(_longest_word, headers), *map(_longest_word if wraps else len, texts), 1])
    return min(widest, _WRAPS_AT) + _PADDING


def split_columns(widths: Sequence[int], fixed: int, page: int = _PAGE_WIDTH) -> list[list[int]]:
    """The columns of each part of a table, in as few and as even parts as fit the page."""
    room, needed = max(page - sum(widths[:fixed]), _WRAPS_AT + _PADDING), sum(widths[fixed:])
    target = needed / -(-needed // room) if needed else 0
    parts: list[list[int]] = [[]]
    used = 0
    for column in range(fixed, len(widths)):
        if used + widths[column] > room or used >= target:
            parts.append([])
            used = 0
        parts[-1].append(column)
        used += widths[column]
    return [[*range(fixed), *part] for part in parts]


def _longest_word(text: str) -> int:
    return max(map(len, text.split(" ")))
