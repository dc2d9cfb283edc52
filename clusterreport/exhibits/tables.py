"""Tables whose cells keep their unrounded values."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from clusterreport.exhibits.formats import Format, Number
from clusterreport.exhibits.text import Span, Text

Density = Literal["", "cards", "compact", "dense", "grid", "profile", "brief"]
ARROWS = {1: "↑", -1: "↓"}


@dataclass(frozen=True)
class Bar:
    """A length from 0 to 1. Without a colour it has the report's own."""

    share: float
    colour: str = ""
    label: str = ""  # on a part of a stack


@dataclass(frozen=True)
class Cell:
    """A value, and how it is shown.

    Attributes
    ----------
    content : str, Number or Span
    note : str, Number or Span
        Small print under the content.
    shade : float, optional
        From -1 to 1 in a heatmap. NaN is a heatmap's cell without a shade.
    bar : Bar, optional
        Drawn before the content.
    stack : tuple of Bar
        Parts of a whole, drawn in place of the content.
    sign : {0, 1, -1}
        Marks a value as significantly high or low.
    emphasis : {"", "best", "chosen", "faint", "ditto"}
        A page leaves a "ditto" cell blank, since the one above says the same.
    fit : {"", "nowrap", "wide", "tight"}
    width : int, optional
        Of a header's column, in percent of the table.
    """

    content: Text = ""
    note: Text = ""
    shade: float | None = None
    bar: Bar | None = None
    stack: tuple[Bar, ...] = ()
    sign: int = 0
    emphasis: Literal["", "best", "chosen", "faint", "ditto"] = ""
    fit: Literal["", "nowrap", "wide", "tight"] = ""
    width: int | None = None

    @property
    def value(self) -> float | str | None:
        """The unrounded number, or the plain text without clusters' marks. None if the cell is empty."""
        if isinstance(self.content, Number) and self.format:
            return self.content.value
        return plain(self.content).strip() or None

    @property
    def format(self) -> Format | None:
        """None for text, and for a bound, which no sum may take for a value."""
        content = self.content
        return content.format if isinstance(content, Number) and not content.format.bound else None

    @property
    def arrow(self) -> str:
        return ARROWS.get(self.sign, "")


def plain(text: Text) -> str:
    """Without clusters' marks."""
    if isinstance(text, Span) and text.style != "badge":
        return "" if text.style == "mark" else "".join(map(plain, text.parts))
    return str(text).replace("\u00a0", " ")


@dataclass(frozen=True)
class TableBlock:
    """The first column names the rows. `groups`, if any, names a band over each column."""

    header: list[Cell]
    rows: list[list[Cell]]
    groups: Sequence[str] = ()
    density: Density = ""

    @property
    def frame(self) -> pd.DataFrame:
        """The unrounded values, indexed by the first column."""
        first, *columns = (cell.value or "" for cell in self.header)
        body = [[cell.value for cell in row[1:]] for row in self.rows]
        return pd.DataFrame(body, pd.Index([row[0].value for row in self.rows], name=first), columns)


def table(
    header: Sequence[Cell | Text],
    rows: Iterable[Sequence[Cell | Text]],
    *,
    groups: Sequence[str] = (),
    density: Density = "",
) -> TableBlock | None:
    """Nothing, if there are no rows."""
    head, *body = ([c if isinstance(c, Cell) else Cell(c) for c in row] for row in [header, *rows])
    return TableBlock(head, body, groups, density) if body else None
