"""What a slide holds. The deck's writer finds each part its place and size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from clusterreport.exhibits.blocks import Fact
from clusterreport.exhibits.formats import Number
from clusterreport.exhibits.tables import Cell, TableBlock
from clusterreport.exhibits.text import Text


@dataclass(frozen=True)
class Bars:
    """A bar chart beside a table, with a bar for each of its rows. NaN is no bar.

    Charts with the same `span`, from the lowest value to the highest, have the same scale.
    """

    heading: Cell
    values: Sequence[Number]
    colours: Sequence[str]
    span: tuple[float, float] | None = None
    shows_values: bool = True


@dataclass(frozen=True)
class Slide:
    """The `lead` is under the title, the `facts` in a panel of `colour`, and the `note` at the foot.

    A table that is too long goes on over further slides or, if it `is_ranked`, loses its last rows. One that
    `is_reference` has small type.
    """

    title: str
    table: TableBlock | None
    lead: Text = ""
    facts: Sequence[Fact] = ()
    colour: str = ""
    bars: Sequence[Bars] = ()
    note: Text = ""
    is_ranked: bool = False
    is_reference: bool = False


def on_one_scale(*charts: Bars) -> list[Bars]:
    known = [0, *(each.value for bars in charts for each in bars.values if math.isfinite(each.value))]
    return [replace(bars, span=(min(known), max(known))) for bars in charts]
