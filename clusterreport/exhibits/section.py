"""What a notebook's cell displays: one exhibit, or a section of several."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from clusterreport.errors import InputError, unknown_name
from clusterreport.exhibits.blocks import Block, Chart, Panels, Stylesheet
from clusterreport.exhibits.guard import guarded
from clusterreport.exhibits.html import as_output
from clusterreport.exhibits.tables import TableBlock
from clusterreport.exhibits.text import flatten


class _Displayed:
    """Blocks that show themselves in Jupyter. Figures are drawn then, with any changes made to them."""

    blocks: list[Block]

    @property
    def figures(self) -> list[Figure]:
        """The matplotlib figures, in reading order."""
        return [block.figure for block in walk(self.blocks) if isinstance(block, Chart)]

    @property
    def tables(self) -> list[pd.DataFrame]:
        """A copy of each table, with unrounded values."""
        return [block.frame for block in walk(self.blocks) if isinstance(block, TableBlock)]

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict, dict]:
        html, metadata = as_output(self.blocks)
        return {"text/html": html, "text/plain": repr(self) if html else ""}, metadata

    def _repr_html_(self) -> str:
        return as_output(self.blocks)[0]


class Exhibit(_Displayed):
    """A text, table or chart with its heading and notes. It is empty where it does not apply.

    Attributes
    ----------
    blocks : list
        The typed content, in reading order.

    Examples
    --------
    >>> plot = sections.the_pictures(study)["silhouettes"]
    >>> plot.figure.axes[0].set_ylim(-1, 1)
    >>> plot
    """

    def __init__(self, *blocks: Any) -> None:
        self.blocks = list(flatten(blocks))

    @property
    def figure(self) -> Figure:
        """The first figure."""
        return _first(self.figures, "figure")

    @property
    def table(self) -> pd.DataFrame:
        """The first table."""
        return _first(self.tables, "table")

    def __bool__(self) -> bool:
        return bool(self.blocks)

    def __repr__(self) -> str:
        return "<report exhibit>"


class Section(_Displayed):
    """Named exhibits under one opening. `section[name]` is one of them, and iterating gives the names.

    Parameters
    ----------
    *opening
        The heading and any lead-in. It is left out if there are exhibits and all are empty.
    of : object
        What the exhibits are about.
    **exhibits : callable
        Each makes its blocks from `of`, once, when it is first needed. One that crashes leaves a notice.
    """

    def __init__(self, *opening: Any, of: Any = None, **exhibits: Callable[[Any], Any]) -> None:
        self._opening, self._subject, self._makers = Exhibit(opening), of, exhibits
        self._made: dict[str, Exhibit] = {}

    @property
    def opening(self) -> Exhibit:
        """The heading and lead-in."""
        return self._opening if not self._makers or any(self[name] for name in self) else Exhibit()

    @property
    def blocks(self) -> list[Block]:  # type: ignore[override]
        return [*self.opening.blocks, *(block for name in self for block in self[name].blocks)]

    def __getitem__(self, name: str) -> Exhibit:
        if name not in self._makers:
            raise unknown_name("exhibit", name, self._makers)
        if name not in self._made:
            make = guarded(f"the exhibit “{name}”")(self._makers[name])
            self._made[name] = Exhibit(make(self._subject))
        return self._made[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._makers)

    def __repr__(self) -> str:
        return f"<report section: {', '.join(self)}>" if self._makers else "<report section>"


def stylesheet() -> Exhibit:
    """The report's look, for Jupyter. The HTML and PDF bring their own."""
    return Exhibit(Stylesheet())


def walk(blocks: Iterable[Block]) -> Iterator[Block]:
    """The blocks in reading order, with the content of panels in place of the panels."""
    for block in blocks:
        if isinstance(block, Panels):
            yield from walk(inner for panel in block.items for inner in panel.blocks)
        else:
            yield block


def _first(found: list, kind: str) -> Any:
    if not found:
        raise InputError(
            f"This exhibit has no {kind} for this study. Loop over `.{kind}s` to allow for that."
        )
    return found[0]
