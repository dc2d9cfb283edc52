"""The pieces that every section is made of. Plain strings are escaped; `Markup` passes through."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from typing import Any

from markupsafe import Markup, escape

from clusterreport.assets import TEMPLATES

# Marks where one block of a section ends, so that the page layout need not parse the HTML.
BLOCK_BREAK = "<!-- block -->"
# The last two classes stop Jupyter from reading "$5 to $9" as a formula.
SECTION_START, SECTION_END = '<div class="cr tex2jax_ignore mathjax_ignore">', "</div>"


class Section:
    """Blocks that a notebook cell displays. Lists and generators are flattened, and None is left out."""

    def __init__(self, *blocks: Any) -> None:
        self.blocks = [escape(block) for block in _flatten(blocks)]

    def _repr_html_(self) -> str:
        return SECTION_START + BLOCK_BREAK.join(self.blocks) + SECTION_END

    def __repr__(self) -> str:
        return "<report section>"


def _flatten(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if isinstance(item, list | tuple | Iterator):
            yield from _flatten(item)
        elif item is not None:
            yield item


def join(*children: Any) -> Markup:
    return Markup("".join(map(escape, _flatten(children))))


def tag(name: str, *children: Any, cls: str = "", **attributes: Any) -> Markup:
    """One HTML element. Empty attributes are left out."""
    pairs = {"class": cls, **attributes}.items()
    written = "".join(f' {key}="{escape(value)}"' for key, value in pairs if value)
    return Markup(f"<{name}{written}>{join(*children)}</{name}>")


def stylesheet() -> Section:
    """The report's look, for Jupyter. The HTML and PDF bring their own."""
    return Section(tag("style", Markup((TEMPLATES / "blocks.css").read_text(encoding="utf-8"))))


def title(text: str, subtitle: str = "") -> Markup:
    return tag("header", tag("h1", text), tag("p", subtitle, cls="subtitle") if subtitle else None)


def heading(text: str, level: int = 2) -> Markup:
    """Levels 2 and 3 appear in the navigation and the PDF's bookmarks."""
    return tag(f"h{level}", text)


def paragraph(*children: Any) -> Markup:
    return tag("p", *children)


def hint(*children: Any) -> Markup:
    """How to read the table or figure that follows."""
    return tag("p", *children, cls="hint")


def footnote(*sentences: Any) -> Markup | None:
    """Small print under a table or figure; nothing if every sentence is empty."""
    kept = [escape(sentence) for sentence in _flatten(sentences) if sentence]
    return tag("div", Markup(" ").join(kept), cls="footnote") if kept else None


def bullets(items: Iterable[Any]) -> Markup | None:
    listed = [tag("li", item) for item in items]
    return tag("ul", listed) if listed else None


def strong(*children: Any) -> Markup:
    return tag("strong", *children)


def muted(*children: Any) -> Markup:
    return tag("span", *children, cls="muted")


def badge(text: str) -> Markup:
    """A word on the standing of what it follows."""
    return join(" ", tag("span", text, cls="badge"))


def code(text: str) -> Markup:
    return tag("code", text)


def link(text: str, href: str) -> Markup:
    return tag("a", text, href=href)


def bar(share: float, text: str = "", colour: str = "") -> Markup:
    """A horizontal bar, filled to `share`, with `text` beside it."""
    style = f"width:{100 * min(max(share, 0), 1):.0f}%" + (f";background:{colour}" if colour else "")
    track = tag("span", tag("span", style=style), cls="track")
    return tag("span", track, tag("span", text, cls="value") if text else None, cls="bar")


def picture(figure: Any, alt: str) -> Markup:
    """A matplotlib Figure as an image, with the text that stands for it in a screen reader."""
    from clusterreport.figures.canvas import to_svg

    source = b64encode(to_svg(figure).encode()).decode()
    return Markup('<img class="chart" alt="{}" src="data:image/svg+xml;base64,{}">').format(alt, source)


def panel(caption: Any, *content: Any) -> Markup:
    return tag("figure", tag("figcaption", caption), *content)


def panels(figures: Iterable[Markup], per_row: int = 2) -> list[Markup]:
    """Panels side by side. Each row is a block, so that a page can break between rows."""
    listed = list(figures)
    return [
        tag("div", listed[start : start + per_row], cls=f"panels of-{per_row}")
        for start in range(0, len(listed), per_row)
    ]
