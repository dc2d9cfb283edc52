"""Running text with emphasis. `str` gives any of it as plain text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from clusterreport.exhibits.formats import Number


@dataclass(frozen=True)
class Span:
    """Parts that share a style. A link has an `href`, and a cluster's mark has a `colour`.

    On a slide, each part of "lines" is a paragraph.
    """

    parts: tuple["Text", ...]
    style: Literal["", "strong", "muted", "badge", "code", "link", "mark", "lines"] = ""
    href: str = ""
    colour: str = ""

    def __str__(self) -> str:
        text = "".join(map(str, self.parts))
        return f"({text})" if self.style == "badge" else text


Text = str | Number | Span


def flatten(items: Iterable[Any]) -> Iterator[Any]:
    """The items of nested lists and generators, without None."""
    for item in items:
        if isinstance(item, list | tuple | Iterator):
            yield from flatten(item)
        elif item is not None:
            yield item


def join(*parts: Any, between: Text = "") -> Span:
    """Empty parts are left out."""
    kept = [part for part in flatten(parts) if part]
    return Span(tuple(each for part in kept for each in (between, part))[1:] if between else tuple(kept))


def strong(*parts: Any) -> Span:
    return Span(join(parts).parts, "strong")


def muted(*parts: Any) -> Span:
    return Span(join(parts).parts, "muted")


def badge(text: str) -> Span:
    """A word on the standing of what it follows."""
    return join(" ", Span((text,), "badge"))


def code(text: str) -> Span:
    return Span((text,), "code")


def link(text: str, href: str) -> Span:
    return Span((text,), "link", href=href)
