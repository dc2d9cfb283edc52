"""Tables that fit the page: one that is too wide is split into several."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import unescape
from itertools import groupby
from typing import Any

from markupsafe import Markup, escape

from clusterreport.sections.blocks import tag

# Widths are counted in characters of table text.
_PAGE_WIDTH = 112
_PAGE_WIDTH_BY_CLASS = {"compact": 130, "dense": 185}
_PADDING = 2
_WRAPS_AT = 22
_BAR_WIDTH = 9
_TAGS = re.compile(r"<[^>]*>")
_NUMBER = re.compile(r"[-−+<>]?[\d.,∞]+(e[-−+]?\d+)?%?|–")


@dataclass(frozen=True)
class Cell:
    """A table cell with a class or a style. Any other value is a plain cell."""

    content: Any
    cls: str = ""
    style: str = ""


def shaded(content: Any, strength: float, cls: str = "") -> Cell:
    """A heatmap cell: blue for a strength up to 1, orange for one down to -1."""
    if strength != strength:
        return Cell(content, f"heat {cls}")
    hue, weight = (128, 180, 220) if strength > 0 else (243, 182, 124), min(abs(strength), 1)
    colour = "".join(f"{round(250 + (channel - 250) * weight):02x}" for channel in hue)
    return Cell(content, f"heat {cls}", f"background:#{colour}")


def table(
    header: Sequence[Any],
    rows: Iterable[Sequence[Any]],
    *,
    groups: Sequence[str] = (),
    fixed: int = 1,
    cls: str = "",
) -> list[Markup]:
    """Columns of numbers are set flush right. `groups` names a band over each column.

    If the table has to be split, its first `fixed` columns are repeated in every part.
    """
    grid = [[cell if isinstance(cell, Cell) else Cell(cell) for cell in row] for row in [header, *rows]]
    if len(grid) == 1:
        return []
    texts = [[unescape(_TAGS.sub(" ", escape(cell.content))).strip() for cell in row] for row in grid]
    columns = list(zip(*texts, strict=True))
    kinds = [_kind([row[c] for row in grid[1:]], column[1:]) if c else "" for c, column in enumerate(columns)]

    def cells(name: str, r: int, part: list[int]) -> str:
        written = []
        for c in part:
            cell = grid[r][c]
            classes = " ".join(dict.fromkeys(f"{kinds[c]} {cell.cls}".split()))
            attributes = (f' class="{classes}"' if classes else "") + (
                f' style="{cell.style}"' if cell.style else ""
            )
            written.append(f"<{name}{attributes}>{escape(cell.content)}</{name}>")
        return f"<tr>{''.join(written)}</tr>"

    widths = [
        column_width(column[:1], column[1:], wraps=c > 0 and kinds[c] != "number")
        + _BAR_WIDTH * ('"bar"' in str(grid[1][c].content))
        for c, column in enumerate(columns)
    ]
    parts = []
    for part in split_columns(widths, fixed, _PAGE_WIDTH_BY_CLASS.get(cls, _PAGE_WIDTH)):
        band = _band([groups[c] for c in part]) if groups else ""
        head = f"<thead>{band}{cells('th', 0, part)}</thead>"
        body = f"<tbody>{''.join(cells('td', r, part) for r in range(1, len(grid)))}</tbody>"
        parts.append(tag("div", tag("table", Markup(head + body), cls=cls), cls="scroll"))
    return parts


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


def _kind(cells: list[Cell], texts: Sequence[str]) -> str:
    if any("heat" in cell.cls for cell in cells):
        return "heat"
    is_plain = not any("text" in cell.cls or '"bar"' in str(cell.content) for cell in cells)
    return "number" if is_plain and all(_NUMBER.fullmatch(text.split()[0]) for text in texts if text) else ""


def _band(names: list[str]) -> Markup:
    spans = [(name, len(list(run))) for name, run in groupby(names)]
    return tag("tr", (tag("th", name, cls="band" if name else "no-band", colspan=n) for name, n in spans))
