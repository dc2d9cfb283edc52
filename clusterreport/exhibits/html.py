"""Blocks as HTML, through the partials, with the facts that a page's layout needs."""

import math
import re
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from clusterreport.assets import TEMPLATES
from clusterreport.bidi import isolated
from clusterreport.exhibits.blocks import Block, Bullets, Chart, Heading, Paragraph
from clusterreport.exhibits.guard import guarded
from clusterreport.exhibits.table_layout import FittedTable, fit
from clusterreport.exhibits.tables import TableBlock
from clusterreport.exhibits.text import Span
from clusterreport.plotting.palette import heat, ink_on

_METADATA_KEY = "clusterreport"
_BREAK = "<!-- block -->"
_EMBEDDED_CHART = re.compile(r'<img class="chart" alt="[^"]*" src="data:image/svg\+xml;base64,([^"]*)">')


@dataclass(frozen=True)
class Fragment:
    """The HTML of something that a page may break before, and what it is."""

    html: str
    kind: str = ""  # a block's partial, or a paragraph's role
    lines: int = 0  # a rough height, of tables and lists
    letters: int = 0  # of a paragraph
    level: int = 0  # of a heading
    text: str = ""  # of a heading
    anchor: str = ""  # of a heading, once it is on a page


def render(block: Block | FittedTable) -> Markup:
    """One block as HTML."""
    if isinstance(block, TableBlock):
        return Markup("").join(map(render, fit(block)))
    return Markup(_PARTIALS.get_template(f"{_partial(block)}.html.j2").render(block=block))


def as_output(blocks: Iterable[Block]) -> tuple[str, dict[str, Any]]:
    """The HTML of a cell's output, and the metadata from which `fragments_of` gives its fragments back."""
    facts = [vars(fragment).copy() for fragment in as_fragments(blocks)]
    parts = [fragment.pop("html") for fragment in facts]
    # The last two classes stop Jupyter from reading "$5 to $9" as a formula.
    html = _BREAK.join(['<div class="cr tex2jax_ignore mathjax_ignore">', *parts, "</div>"]) if parts else ""
    given = [{key: value for key, value in fragment.items() if value} for fragment in facts]
    return html, {_METADATA_KEY: given}


def fragments_of(output: dict[str, Any]) -> list[Fragment] | None:
    """The fragments of an output that `as_output` made, for a page. None for any other output."""
    facts = output.get("metadata", {}).get(_METADATA_KEY)
    if facts is None:
        return None
    parts = output["data"]["text/html"].split(_BREAK)[1:-1]
    return [Fragment(_unpack_charts(html), **each) for html, each in zip(parts, facts, strict=True)]


def _unpack_charts(html: str) -> str:
    """Jupyter shows an untrusted notebook's SVG only as an image, in which it cannot use a page's fonts."""
    return _EMBEDDED_CHART.sub(lambda image: b64decode(image[1]).decode(), html)


def as_fragments(blocks: Iterable[Block]) -> Iterator[Fragment]:
    for block in blocks:
        match block:
            case TableBlock():
                yield from (Fragment(str(render(part)), "table", part.lines) for part in fit(block))
            case Heading(text, level):
                yield Fragment(str(render(block)), "heading", level=level, text=text)
            case Paragraph(text, role):
                yield Fragment(str(render(block)), role, letters=len(str(text)))
            case Bullets(items):
                yield Fragment(str(render(block)), "bullets", 2 * len(items))
            case _:
                yield Fragment(str(render(block)), _partial(block))


def _partial(block: Block | FittedTable) -> str:
    return "table" if isinstance(block, FittedTable) else type(block).__name__.lower()


@guarded("a figure")
def _drawn(chart: Chart) -> str:
    from clusterreport.plotting.canvas import to_svg  # the process that lays out a page draws nothing

    return b64encode(to_svg(chart.figure, chart.alt).encode()).decode()


def _finalize(value: Any) -> Any:
    """Of every value that a partial prints. Markup is a partial's own output, or was escaped by hand."""
    return value if isinstance(value, Markup) else isolated(str(value))


_PARTIALS = Environment(
    loader=PackageLoader(__package__, "partials"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=StrictUndefined,
    auto_reload=False,
    finalize=_finalize,
)
_PARTIALS.filters.update(render=render, drawn=_drawn, heat=heat, ink_on=ink_on)
_PARTIALS.tests.update(span=lambda text: isinstance(text, Span), finite=math.isfinite)
_PARTIALS.globals["css"] = lambda: Markup((TEMPLATES / "blocks.css").read_text(encoding="utf-8"))
